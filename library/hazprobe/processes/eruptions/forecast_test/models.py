"""The inputs and the result of `forecast-test`."""

from collections.abc import Sequence
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from hazprobe.errors import InputError
from hazprobe.limits import check_limit
from hazprobe.processes.eruptions.forecast_test import format_1
from hazprobe.processes.eruptions.models.catalogue import Intake
from hazprobe.processes.eruptions.models.counts import LaterCountRow, LaterWindow
from hazprobe.processes.eruptions.models.requests import FitRequest
from hazprobe.processes.eruptions.models.results import DataTotals, FitResult
from hazprobe.schemas.distributions import DrawnDistribution
from hazprobe.schemas.fields import Model
from hazprobe.schemas.significance import Decision, Power, Tails
from hazprobe.significance.tails import Alternative


class ForecastTestRequest(FitRequest):
    """`report_on` narrows what is tested, and `quantiles` are those of the predicted counts."""

    counts: Sequence[LaterCountRow] = Field(min_length=1)
    later: LaterWindow
    alternative: Alternative = "two-sided"
    """`greater` looks only for more eruptions than were forecast, `less` only for fewer."""
    significance: Annotated[float, Field(strict=True, ge=1e-5, lt=1)] = 0.05

    @model_validator(mode="after")
    def _unseen(self) -> Self:
        later = self.later
        check_limit("max_years", later.years, "years", "later")
        for period in self.periods:
            if later.start <= period.end and period.start <= later.end:
                raise InputError.at(
                    "later",
                    f"{later.label} overlaps the period {period.label}, and a forecast is tested on years "
                    "that the fit has not seen. Both end years belong to a period",
                )
        if later.recording < 1e-15:
            raise InputError.at("later.recording", "must be above 0, or nothing is recorded to test on")
        return self


class CountTest(Model):
    """Recorded eruptions in the later window, at a set of volcanoes."""

    volcanoes: int
    observed: int
    expected: float
    tails: Tails
    """To 0.001, and to 10% of themselves down to 1e-6. None is given as less than 1e-10, unless it is 0."""
    decision: Decision
    power: Power
    """At this test's share of `significance`."""
    predictive: DrawnDistribution


class LaterEruptions(Model):
    """A row of `counts` that erupted in the later window. The figures are totals of its volcanoes."""

    row: int
    id: str | None
    name: str | None
    volcanoes: int
    eruptions: list[int]
    """What the fit saw at each of its volcanoes, one number a period."""
    observed: int
    expected: float
    information_gain: float | None
    """Its part of the sum. Null where the model ruled its eruptions out."""


class ForecastTestResult(FitResult):
    data: DataTotals
    """What the fit saw."""
    later: LaterWindow
    total: CountTest
    quiet: CountTest
    """At the volcanoes with no recorded eruption in the periods."""
    p_value: float
    """The smaller of the two decisions'. They are one test if no volcano is quiet, or all are."""
    rejected: bool
    information_gain: float | None
    """The log score of where the eruptions fell, in nats, less that of equal rates. Above 0, the
    ranking did better. Null with no later eruption, or with one that the model ruled out."""
    information_gain_per_eruption: float | None
    erupted: list[LaterEruptions]
    intake: Intake | None

    @staticmethod
    def upgrade_format_1(fields: dict[str, Any]) -> None:
        format_1.upgrade_result(fields)
