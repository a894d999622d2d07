"""Counts of exceedances, checked, with the place where each was given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from hazprobe.arrays import Bools, Floats, Ints
from hazprobe.errors import InputError
from hazprobe.limits import check_limit, limits
from hazprobe.ontology.coverage import Period
from hazprobe.ontology.laws import Counting
from hazprobe.ontology.sharing import Peaks
from hazprobe.processes.hazard.models.records import Observation, StationRow
from hazprobe.processes.hazard.readers.records import Records
from hazprobe.schemas.fields import Model


class Exceedance(Model):
    year: int
    event: str | None
    """The earthquake's id, where the series gives one."""


class Chronicle(Model):
    """When a station ran, and when its series had exceedances."""

    years: list[int]
    """The distinct years with an exceedance."""
    positions: list[int]
    """Of those years among the whole years, from 0. A year that the station ran only part of has none."""
    whole_years: int | None = None
    """How many calendar years the station ran through. Format 1 has none: they are the row's years."""
    periods: list[tuple[float, float]] = []
    """Each from its start up to its end, in order: 2001 to 2010 is (2001, 2011). Format 1 has none."""
    exceedances: list[Exceedance] = []
    """Every peak above the threshold, whatever is counted."""


def chronicle_of(periods: list[Period], whole_years: Ints, exceedances: list[Exceedance]) -> Chronicle:
    years = sorted({exceedance.year for exceedance in exceedances})
    return Chronicle(
        years=years,
        positions=np.flatnonzero(np.isin(whole_years, years)).tolist() if years else [],
        whole_years=len(whole_years),
        periods=periods,
        exceedances=exceedances,
    )


def exceeds(values: Floats, threshold: float) -> Bools:
    """A value that equals the threshold must not exceed it because its unit was converted."""
    return values > threshold * (1 + 1e-12)


# All rows together may have this many times the years of one.
YEARS_IN_ALL = 10


@dataclass(frozen=True, slots=True)
class Count:
    source: StationRow
    locate: Callable[[str], str]
    """Where a field of `source` was given."""
    threshold: float | None
    exceedances: int
    years: float
    chronicle: Chronicle | None = None
    recorded: Sequence[tuple[Ints, Floats]] = ()
    """The years and values of a series' records, in pieces, those below the threshold too."""

    def peaks(self, counting: Counting) -> Peaks:
        assert self.threshold
        years, values = (np.concatenate(pieces) for pieces in zip(*self.recorded, strict=True))
        if counting == "years":
            largest_first = np.argsort(-values)
            years, first = np.unique(years[largest_first], return_index=True)
            values = values[largest_first[first]]
        # Rounded, so that equal values stay equal when their unit was converted.
        return Peaks(years, (values / self.threshold).round(12))

    @property
    def threshold_location(self) -> str:
        return "threshold" if self.source.threshold is None else self.locate("threshold")


def observed_counts(
    observations: Records[Observation], thresholds: Sequence[float], counting: Counting
) -> list[Count]:
    counts = []
    for index, row in enumerate(observations.rows):
        locate = partial(observations.locate, index)
        check_limit("max_years", row.years, "years", locate("years"))
        if counting == "years" and row.years % 1:
            raise InputError.at(
                locate("years"), f'must be a whole number, not {row.years:g}, unless counting is "events"'
            )
        if counting == "years" and row.exceedances > row.years:
            raise InputError.at(
                locate("exceedances"),
                f"{row.exceedances} exceedances are more than the {row.years:g} years. Count years with an "
                'exceedance, or set counting to "events"',
            )
        if row.threshold is None and len(thresholds) > 1:
            raise InputError.at(
                "threshold", "a list needs a series. With observations, give each row its own threshold"
            )
        threshold = row.threshold or next(iter(thresholds), None)
        counts.append(Count(row, locate, threshold, row.exceedances, row.years))
    check_years_in_all(sum(count.years for count in counts), "observations")
    return counts


def check_years_in_all(years: float, location: str) -> None:
    if years > (most := YEARS_IN_ALL * limits().max_years):
        raise InputError.at(
            location,
            f"{years:,.0f} years, over all rows and thresholds, are more than the limit of {most:,} "
            f"({YEARS_IN_ALL} times HAZPROBE_MAX_YEARS)",
        )
