"""The inputs and the result of `model-check`."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from hazprobe.limits import check_limit
from hazprobe.processes.eruptions.model_check import format_1
from hazprobe.processes.eruptions.models.catalogue import Intake
from hazprobe.processes.eruptions.models.counts import Span
from hazprobe.processes.eruptions.models.requests import FitRequest, check_can_be_simulated
from hazprobe.processes.eruptions.models.results import DataTotals, FitResult
from hazprobe.schemas.distributions import DrawnDistribution
from hazprobe.schemas.fields import Model, PositiveCount, Seed
from hazprobe.schemas.significance import Decision, Significance, Tails


class ModelCheckRequest(FitRequest):
    """`report_on` narrows what is checked, and `quantiles` are those of each check's replicates."""

    replications: PositiveCount = 9
    """The replicates that stand in the line-up with the data."""
    check_replications: Annotated[PositiveCount, Field(ge=100)] = 2000
    """The replicates behind the numeric checks. Never fewer than `replications` are used."""
    significance: Significance = 0.05
    seed: Seed

    @model_validator(mode="after")
    def _not_too_large(self) -> Self:
        for name in ("replications", "check_replications"):
            check_limit("max_replications", getattr(self, name), "replications", name)
        volcanoes = sum(row.volcanoes for row, kept in zip(self.counts, self.reported(), strict=True) if kept)
        check_can_be_simulated(volcanoes, len(self.periods), "counts")
        return self


class Suspect(Model):
    """The most active volcano of the data, or of one replicate. Nothing here tells which."""

    event_years: list[float]
    """Its recorded eruptions in order: all of them or, where there are thousands, a random sample."""
    eruptions: list[int]
    """One number a period."""


class ObservedVolcano(Model):
    row: int
    """Its index in `counts`."""
    id: str | None
    name: str | None
    dates_drawn: bool
    """True where the data have no dates, so that its `event_years` are made up too."""


class Check(Model):
    name: str
    """`quiet_volcanoes`, `largest_count`, `dispersion`; with several periods, `period_split`; and with
    dates, `trend` and `wake_and_sleep`."""
    description: str
    observed: float
    tails: Tails
    """Among the replicates and the data together, so never below 1 in `check_replications` + 1."""
    decision: Decision
    replicated: DrawnDistribution


class ModelCheckResult(FitResult):
    data: DataTotals
    """Of the volcanoes that were checked: those of `report_on`, or all."""
    periods: list[Span]
    lineup: list[Suspect]
    observed_position: int
    """The index in `lineup` of the real volcano."""
    observed_volcano: ObservedVolcano
    checks: list[Check]
    check_replications: int
    p_value: float
    """The smallest of the checks' decisions. Conservative, as the fit saw the same data."""
    rejected: bool
    intake: Intake | None

    @staticmethod
    def upgrade_format_1(fields: dict[str, Any]) -> None:
        format_1.upgrade_result(fields)
