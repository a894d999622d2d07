"""The file parts and the flags that every process on hazard curves has."""

import re

from hazprobe.processes.definition import FilePart, Flag, yes_or_no

FILE_PARTS = {
    "ensemble": FilePart(
        "OpenQuake's curve files and realizations.csv, loose or zipped; one table of branches; "
        "or a published mean with its fractiles, as curves or maps.",
        repeatable=True,
    ),
    "observations": FilePart("A table with the columns exceedances and years."),
    "series": FilePart(
        "Recorded peaks or annual maxima: a table with the columns site, year and value; or a flatfile."
    ),
    "operating": FilePart(
        "When each station recorded: tables with the columns site, start and end; or inventories.",
        repeatable=True,
    ),
    "stations": FilePart("A table with the column site, and any of lon, lat, vs30 and site_factor."),
}


def _window(text: str) -> dict[str, int]:
    if not (years := re.fullmatch(r"(\d+) ?[-:] ?(\d+)", text)):
        raise ValueError(f"{text!r} is not like 2003-2016")
    return {"start": int(years[1]), "end": int(years[2])}


FLAGS = [
    Flag(
        "threshold",
        "threshold",
        float,
        "LEVEL",
        "the shaking that counts, in the ensemble's unit",
        unset="none; curves need this or a return period",
    ),
    Flag(
        "return-period",
        "return_period_years",
        float,
        "YEARS",
        "in place of a threshold, on the mean curve",
        label="Return period, in years",
    ),
    Flag(
        "investigation-time",
        "ensemble.investigation_time",
        float,
        "YEARS",
        "of the ensemble's probabilities",
        label="Investigation time, in years",
        unset="as the files state it",
    ),
    Flag(
        "imt",
        "imt",
        str,
        "NAME",
        "the intensity measure, such as PGA",
        label="Intensity measure",
        unset="as the files state it",
    ),
    Flag(
        "unit",
        "unit",
        str,
        "UNIT",
        "of the values in the series, such as g or cm/s2",
        unset="as the series states it",
    ),
    Flag(
        "site-tolerance-km",
        "site_tolerance_km",
        float,
        "KM",
        "how far a station may be from its site",
        label="Site tolerance, in km",
    ),
    Flag("counting", "counting", str, "WHAT", "years with an exceedance, or events"),
    Flag(
        "window",
        "records.window",
        _window,
        "START-END",
        "the years in which the flatfile is complete",
        label="Flatfile's years",
        unset="none; a flatfile needs them",
    ),
    Flag(
        "min-magnitude",
        "records.min_magnitude",
        float,
        "M",
        "leave out the records of smaller earthquakes",
        label="Smallest magnitude",
    ),
    Flag(
        "decluster",
        "records.decluster",
        yes_or_no,
        "yes|no",
        "leave out foreshocks and aftershocks",
        unset="no; state it to count events",
    ),
    Flag(
        "component",
        "records.component",
        str,
        "NAME",
        "RotD50, RotD100, geometric_mean or larger",
        unset="RotD50",
    ),
    Flag("mean-only", "ensemble.mean_only", yes_or_no, "yes|no", "test a mean that has no uncertainty"),
    Flag(
        "assumed-cv",
        "ensemble.assumed_cv",
        float,
        "CV",
        "of a mean's unpublished branches: their sd over their mean",
        label="Spread of a mean alone",
        unset="0.4",
    ),
]
