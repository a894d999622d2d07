"""Periods, and the rows of a table of eruption counts."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Self

from pydantic import Field, StrictBool, model_validator

from hazprobe.errors import InputError
from hazprobe.inputs.eruptions.priors import ProbabilityPrior, any_probability
from hazprobe.limits import check_limit
from hazprobe.schema import (
    Count,
    Label,
    Latitude,
    Longitude,
    Model,
    NonNegative,
    Number,
    PositiveCount,
    Probability,
    Year,
)


class Span(Model):
    """Whole years. Both end years belong to it."""

    start: Year
    end: Year

    @model_validator(mode="after")
    def _forwards(self) -> Self:
        if self.end < self.start:
            raise ValueError(f"ends in {self.end}, before it starts in {self.start}")
        return self

    @property
    def years(self) -> int:
        return self.end - self.start + 1

    @property
    def label(self) -> str:
        return f"{self.start}-{self.end}"

    def holds(self, year: float) -> bool:
        return self.start <= year < self.end + 1


class Period(Span):
    """Years with one standard of recording. Both end years belong to it."""

    recording: ProbabilityPrior = Field(default_factory=any_probability)
    """π, the probability that an eruption of this period was recorded. By default, uniform on 0 to 1."""


class LaterWindow(Span):
    """Years that the fit does not see."""

    recording: Probability


class CountRow(Model):
    """One volcano, or several with the same record."""

    eruptions: list[Count]
    """Recorded eruptions of each of the row's volcanoes, one number a period."""
    volcanoes: PositiveCount = 1
    id: Label | None = None
    name: Label | None = None
    country: Label | None = None
    lon: Longitude | None = None
    lat: Latitude | None = None
    group: Label | None = None
    years_observed: list[NonNegative] | None = None
    """One number a period. By default, the whole period."""
    event_years: list[Number] | None = None
    """The date of each recorded eruption."""
    erupting: StrictBool | None = None
    """Whether an eruption of any size was going on at the end of the last period. The fit does not use it."""


class LaterCountRow(CountRow):
    later_eruptions: Count = 0
    """Recorded eruptions in the later window: the total of all the row's volcanoes."""


def check_periods(periods: Sequence[Span]) -> None:
    check_limit("max_periods", len(periods), "periods", "periods")
    check_limit("max_years", sum(period.years for period in periods), "years", "periods")
    by_start = sorted(enumerate(periods), key=lambda item: item[1].start)
    for (_, earlier), (index, later) in pairwise(by_start):
        if later.start <= earlier.end:
            raise InputError.at(
                f"periods[{index}]",
                f"{later.label} overlaps {earlier.label}. Both end years belong to a period, "
                f"so the next can start in {earlier.end + 1}",
            )


def check_row(row: CountRow, periods: Sequence[Period], locate: Callable[[str], str]) -> None:
    """Refuse a row that does not fit the periods, or that the model calls impossible."""
    for field, values in (("eruptions", row.eruptions), ("years_observed", row.years_observed)):
        if values is not None and len(values) != len(periods):
            raise InputError.at(
                locate(field), f"has {len(values)} numbers, but there are {len(periods)} periods"
            )
    for index, (period, count) in enumerate(zip(periods, row.eruptions, strict=True)):
        years = period.years if row.years_observed is None else row.years_observed[index]
        if years > period.years:
            raise InputError.at(
                locate(f"years_observed[{index}]"),
                f"{years:g} years are more than the {period.years} of the period {period.label}",
            )
        if count and (years == 0 or period.recording == 0):
            cause = "years_observed" if years == 0 else "recording"
            raise InputError.at(
                locate(f"eruptions[{index}]"),
                f"an eruption is recorded in {period.label}, where {cause} is 0",
            )
    if row.event_years is not None:
        dated = [sum(map(period.holds, row.event_years)) for period in periods]
        if dated != row.eruptions or len(row.event_years) != sum(dated):
            raise InputError.at(
                locate("event_years"),
                f"of its {len(row.event_years)} dates, the periods hold {dated}, "
                f"but eruptions is {row.eruptions}",
            )
