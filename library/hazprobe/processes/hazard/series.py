"""From recorded peaks and operating periods to counts of exceedances."""

from collections.abc import Iterator, Sequence
from datetime import date
from functools import partial
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from hazprobe.arrays import Floats, Ints
from hazprobe.errors import InputError
from hazprobe.limits import check_limit
from hazprobe.ontology.laws import Counting
from hazprobe.processes.hazard.counts import Count, Exceedance, check_years_in_all, chronicle_of, exceeds
from hazprobe.processes.hazard.models.records import AnnualPeak, WholeYears
from hazprobe.processes.hazard.readers.records import Records
from hazprobe.tables.cells import quoted


def series_counts(
    series: Records[AnnualPeak],
    operating: Records[WholeYears],
    thresholds: Sequence[float],
    counting: Counting,
    conversion: float,
) -> list[Count]:
    """One count for each site, stratum and threshold, in that order. `conversion` multiplies the values."""
    periods = operating.rows
    wanted = [[period.threshold] if period.threshold else thresholds for period in periods]
    if not all(wanted):
        raise InputError.at("threshold", "is required with a series, at the top or on each operating period")
    check_limit("max_count_rows", sum(map(len, wanted)), "operating periods times thresholds", "operating")
    lengths = [period.end - period.start + 1 for period in periods]
    check_years_in_all(sum(years * len(own) for years, own in zip(lengths, wanted, strict=True)), "operating")
    sites: dict[str | None, list[int]] = {}
    for index, name in enumerate(_site_keys(periods, periods)):
        sites.setdefault(name, []).append(index)
    if len(sites) > 1 and None in sites and all(periods[index].lon is None for index in sites[None]):
        raise InputError.at(
            operating.locate(sites[None][0], "site"), "is missing. Name the station of every period"
        )
    peaks: dict[str | None, list[int]] = {name: [] for name in sites}
    for index, name in enumerate(_site_keys(series.rows, periods)):
        if name not in peaks:
            site = series.rows[index].site
            problem = f"{quoted(site)} is the site of no operating period" if site else "is missing"
            raise InputError.at(
                series.locate(index, "site"), f"{problem}. Each record needs a site that operating has too"
            )
        peaks[name].append(index)
    counts: list[Count] = []
    for name, own in sites.items():
        years = np.array([series.rows[index].year for index in peaks[name]], dtype=np.int64)
        values = np.array([series.rows[index].value * conversion for index in peaks[name]])
        _check_operating(operating, own, years, series, peaks[name])
        order = np.argsort(years, kind="stable")
        events = np.array([series.rows[index].event for index in peaks[name]], dtype=object)
        counts += _site_counts(operating, own, wanted, years[order], values[order], events[order], counting)
    _check_past(operating, series)
    return counts


def _check_past(operating: Records[WholeYears], series: Records[AnnualPeak]) -> None:
    """Inventories end a running station in 2599 or 9999, and those years would count as quiet."""
    this_year = date.today().year
    simulated = any(peak.year > this_year for peak in series.rows)
    for index, period in enumerate(operating.rows):
        if period.end > this_year and not simulated:
            raise InputError.at(
                operating.locate(index, "end"),
                f"{period.end} is in the future. Give the records' last year, or records.window",
            )


def _site_keys(rows: Sequence[AnnualPeak | WholeYears], periods: Sequence[WholeYears]) -> list[str | None]:
    """Names, whatever their case. With one site, the records or the periods need not name it."""
    own = [row.site and row.site.casefold() for row in rows]
    operated = {period.site and period.site.casefold() for period in periods}
    if len(operated) == len(set(own)) == 1 and None in {*operated, *own}:
        return [*operated] * len(rows)
    return own


def _check_operating(
    operating: Records[WholeYears], own: list[int], years: Ints, series: Records[AnnualPeak], peaks: list[int]
) -> None:
    """Every record must fall in one of its site's periods."""
    ordered = sorted((operating.rows[index].start, operating.rows[index].end) for index in own)
    starts, ends = np.array(ordered).T
    before = np.searchsorted(starts, years, side="right") - 1
    outside = (before < 0) | (years > np.maximum.accumulate(ends)[before])
    if outside.any():
        raise InputError.at(
            series.locate(peaks[int(outside.argmax())], "year"),
            f"{years[outside][0]} is in no operating period of its site. "
            "Extend the periods, or remove the record",
        )


def _check_calibration_apart(operating: Records[WholeYears], own: list[int]) -> None:
    """Counts at two thresholds are nested, so a year that served for both would be used twice."""
    last_end: dict[bool, int] = {}
    for index in sorted(own, key=lambda index: operating.rows[index].start):
        period = operating.rows[index]
        if period.start <= last_end.get(not period.calibration, period.start - 1):
            raise InputError.at(
                operating.locate(index, "start"),
                f"{period.start} is both tested and used for calibration here. Give each its own years",
            )
        last_end[period.calibration] = max(period.end, last_end.get(period.calibration, period.end))


def _site_counts(
    operating: Records[WholeYears],
    own: list[int],
    wanted: Sequence[Sequence[float]],
    years: Ints,
    values: Floats,
    events: NDArray[np.object_],
    counting: Counting,
) -> Iterator[Count]:
    periods = operating.rows
    places = {
        (periods[index].lon, periods[index].lat): index for index in own if periods[index].lon is not None
    }
    if len(places) > 1:
        raise InputError.at(
            operating.locate(max(places.values()), "lon"),
            "this station has another place in another period. Give each place its own name in site",
        )
    by_threshold: dict[float, list[int]] = {}
    rows: dict[tuple[str | None, bool, float, float | None, float], list[int]] = {}
    strata: dict[str, str] = {}
    for index in own:
        period = periods[index]
        stratum = period.stratum and strata.setdefault(period.stratum.casefold(), period.stratum)
        for threshold in wanted[index]:
            by_threshold.setdefault(threshold, []).append(index)
            rows.setdefault(
                (stratum, period.calibration, period.site_factor, period.vs30, threshold), []
            ).append(index)
    for indices in by_threshold.values():
        for earlier, later in pairwise(sorted(indices, key=lambda index: periods[index].start)):
            if periods[later].start <= periods[earlier].end:
                raise InputError.at(
                    operating.locate(later, "start"),
                    f"{periods[later].start} is also in {periods[earlier].start} to {periods[earlier].end} "
                    "at this site. Both end years belong to a period, and periods must not overlap",
                )
    _check_calibration_apart(operating, own)
    lon, lat = next(iter(places), (None, None))
    for (*_, threshold), indices in rows.items():
        spans = sorted((periods[index].start, periods[index].end + 1) for index in indices)
        whole_years = np.concatenate([np.arange(*span) for span in spans])
        exceedances, recorded = [], []
        for span in spans:
            inside = slice(*np.searchsorted(years, span))
            recorded.append((years[inside], values[inside]))
            above = exceeds(values[inside], threshold)
            exceeding = zip(years[inside][above].tolist(), events[inside][above], strict=True)
            exceedances += [Exceedance(year=year, event=event) for year, event in exceeding]
        chronicle, length = chronicle_of([*spans], whole_years, exceedances), len(whole_years)
        locate = partial(operating.locate, indices[0])
        check_limit("max_years", length, "years", locate("end"))
        source = periods[indices[0]].model_copy(update={"site": periods[own[0]].site, "lon": lon, "lat": lat})
        yield Count(
            source,
            locate,
            threshold,
            len(chronicle.exceedances if counting == "events" else chronicle.years),
            length,
            chronicle,
            recorded,
        )
