"""The common inputs of the eruption processes, as people type them."""

import re
from typing import Any

from hazprobe.processes.definition import Flag, yes_or_no

_PERIOD = re.compile(r"(-?\d+)[-–](-?\d+)(?::(.+))?")


def period(text: str) -> dict[str, Any]:
    """
    >>> period("1600-1799:0..0.9")
    {'start': 1600, 'end': 1799, 'recording': {'uniform': [0.0, 0.9]}}
    """
    if not (match := _PERIOD.fullmatch(text.strip())):
        raise ValueError(f"{text!r} is not like 1600-1799, 1800-2010:0.9 or 1600-1799:0..0.9")
    fields: dict[str, Any] = {"start": int(match[1]), "end": int(match[2])}
    if match[3]:
        bounds = [float(bound) for bound in match[3].split("..")]
        fields["recording"] = bounds[0] if len(bounds) == 1 else {"uniform": bounds}
    return fields


def span(text: str) -> dict[str, Any]:
    """A period whose recording is not for the user to give."""
    if not (match := _PERIOD.fullmatch(text.strip())) or match[3]:
        raise ValueError(f"{text!r} is not like 1950-2019")
    return period(text)


MIN_VEI = Flag(
    "min-vei",
    "catalogue.min_vei",
    int,
    "N",
    "the smallest eruption of a catalogue that counts",
    label="Smallest VEI",
    unset="none; a catalogue needs one",
)
VOLCANO_TYPE = Flag(
    "volcano-type",
    "catalogue.volcano_types",
    str,
    "TYPE",
    "such as stratovolcano",
    True,
    label="Types of volcano",
    unset="all",
)
MODEL_FLAGS = (
    Flag(
        "period",
        "periods",
        period,
        "START-END[:P]",
        "such as 1600-1799 and 1800-2020:1. P is the share of eruptions that were recorded: 0.9, or uniform "
        "on 0..0.9. One period needs a known P",
        True,
        label="Periods",
    ),
    MIN_VEI,
    VOLCANO_TYPE,
    Flag(
        "assume-steady",
        "assume_steady",
        yes_or_no,
        "yes|no",
        "keep the periods as given, though their dates show a trend",
    ),
)
LATER = Flag(
    "later",
    "later",
    period,
    "START-END:P",
    "the years to test on, and their recording: 2011-2020:1",
    label="Later years",
)
COUNTRY = Flag(
    "country",
    "report_on.countries",
    str,
    "NAME",
    "report on this country; the fit uses all",
    True,
    label="Countries",
    unset="all",
)
HORIZON = Flag(
    "horizon", "horizon_years", float, "YEARS", "the length of the forecast", label="Horizon, in years"
)
REPLICATIONS = Flag("replications", "replications", int, "N", "how many data sets to simulate")
