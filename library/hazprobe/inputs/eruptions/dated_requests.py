"""The requests of `frequency-magnitude` and `eruption-outlook`, which fit dated eruptions."""

from itertools import pairwise
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, model_validator

from hazprobe.errors import InputError
from hazprobe.inputs.eruptions.catalogue import AnySizeOptions, DatedVolcano, OutlookOptions, ReportOn
from hazprobe.inputs.eruptions.counts import Span, check_periods
from hazprobe.inputs.notations import SPAN
from hazprobe.inputs.options import QUANTILES_OPTION, Fold, Horizon, Option, Seed
from hazprobe.inputs.tables import Tables
from hazprobe.limits import check_limit, limits
from hazprobe.schema import Model, Year, whole_number

SampledLevel = Annotated[float, Field(strict=True, ge=0.005, le=0.995)]
"""Draws do not reach further into a tail."""

MOST_YEARS = 1000
"""An outlook ends within so many years of the last one that is fitted."""


class DatedRequest(Model):
    HAS_REFITS: ClassVar[bool] = False
    """Whether the result says how it moves with the priors and with the length of the record."""

    volcanoes: list[DatedVolcano] | None = Field(default=None, min_length=1)
    """The volcanoes with their eruptions, in place of both files."""
    catalogue: AnySizeOptions = Field(default_factory=AnySizeOptions)
    tables: Tables = {}
    report_on: ReportOn | None = None
    horizon_years: Horizon = 10
    first_year: Annotated[
        Year | None,
        *Option(
            "The first year of the horizon. Years between it and the last that is fitted are unobserved.",
            "YEAR",
            unset="the year after the last that is fitted",
            fold=Fold.REPORT,
        ),
    ] = None
    quantiles: Annotated[list[SampledLevel], *QUANTILES_OPTION] = Field(
        default=[0.05, 0.5, 0.95], min_length=1, max_length=21
    )
    draws: Annotated[
        int,
        *whole_number(400, 20_000),
        *Option(
            "The number of draws of the shared parameters. Four times as many halve the numerical error.",
            flag="draw-count",
            label="Number of draws",
            fold=Fold.COMPUTING,
        ),
    ] = 400
    seed: Seed
    last_year: Annotated[
        Year | None,
        *Option(
            "The last year that is fitted.",
            "YEAR",
            unset="the year before the later years, or else before the catalogue's download",
        ),
    ] = None
    periods: Annotated[
        list[Span] | None,
        *Option(
            "Years with one standard of recording each, in order. The last is complete.",
            "START-END",
            flag="period",
            label="Periods",
            unset="cut where recording improved, up to the last year",
            notation=SPAN,
            typing="Type them as 1800-1949.",
        ),
    ] = Field(default=None, min_length=1)
    later: Annotated[
        Span | None,
        *Option(
            "Years that are kept from the fit, and on which its forecast is scored.",
            "START-END",
            label="Later years",
            notation=SPAN,
            typing="Type them as 1990-2020.",
        ),
    ] = None

    @model_validator(mode="before")
    @classmethod
    def _not_too_many_rows(cls, inputs: Any) -> Any:
        """The limit is on the volcanoes that are chosen, so a list is refused here only far past it."""
        rows = inputs.get("volcanoes") if isinstance(inputs, dict) else None
        if isinstance(rows, list) and len(rows) > limits().max_count_rows:
            check_limit("max_dated_volcanoes", len(rows), "volcanoes", "volcanoes")
        return inputs

    @model_validator(mode="after")
    def _years_agree(self) -> Self:
        last_year = self.last_year
        if self.periods:
            check_periods(self.periods)
            if any(earlier.start > period.start for earlier, period in pairwise(self.periods)):
                raise InputError.at("periods", "must be in order of time. The last is taken as complete")
            if last_year not in (None, last_year := self.periods[-1].end):
                raise InputError.at(
                    "last_year", f"is {self.last_year}, but the last period ends in {last_year}. Give one"
                )
        if self.later:
            check_limit("max_years", self.later.years, "years", "later")
            if last_year is not None and self.later.start <= last_year:
                raise InputError.at(
                    "later",
                    f"starts in {self.later.start}, but the fit runs to the end of {last_year}. "
                    "A forecast is scored on years that the fit has not seen",
                )
        return self

    def check_windows(self) -> None:
        """Check the years of the forecast, once `last_year` is known."""
        if self.first_year is not None and self.last_year is not None and self.first_year <= self.last_year:
            raise InputError.at(
                "first_year",
                f"is {self.first_year}, but the fit runs to the end of {self.last_year}. To forecast years "
                "that are on record, give an earlier last_year",
            )


class FrequencyMagnitudeRequest(DatedRequest):
    HAS_REFITS = True

    keep_draws: Annotated[
        int,
        *whole_number(0, 100_000),
        *Option(
            "The number of joint draws of the volcanoes' long-run rates to keep, as draws.nc.",
            label="Joint draws to keep",
            fold=Fold.COMPUTING,
        ),
    ] = 0


class EruptionOutlookRequest(DatedRequest):
    catalogue: OutlookOptions = Field(default_factory=OutlookOptions)
    horizon_years: Annotated[Horizon, Field(ge=0.01, le=MOST_YEARS)] = 10
    simulations: Annotated[
        int,
        *whole_number(0, 100_000),
        *Option(
            "The number of futures to simulate, eruption by eruption, as events.csv.",
            label="Simulated futures",
            fold=Fold.COMPUTING,
        ),
    ] = 0

    def check_windows(self) -> None:
        super().check_windows()
        now = (self.last_year or 0) + 1
        ends = {
            "first_year": (now if self.first_year is None else self.first_year) + self.horizon_years,
            "later": self.later.end + 1 if self.later else now,
        }
        for name, end in ends.items():
            if end - now > MOST_YEARS:
                raise InputError.at(
                    name,
                    f"must let the forecast end within {MOST_YEARS:,} years of the last one that is fitted",
                )
