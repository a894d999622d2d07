"""The result of `model-check`."""

from collections.abc import Iterator

from hazprobe.data.eruptions.intake import Intake
from hazprobe.inputs.eruptions.counts import Span
from hazprobe.results.distributions import DrawnDistribution
from hazprobe.results.eruptions.fit import DataTotals, FitResult
from hazprobe.results.result import TableRow
from hazprobe.results.significance import Decision, Tails
from hazprobe.schema import Model


class Suspect(Model):
    """The most active volcano of the data, or of one replicate. Nothing here tells which."""

    event_years: list[float]
    """Its recorded eruptions in order: all of them or, where there are thousands, a random sample."""
    eruptions: list[int]
    """Its recorded eruptions in each period."""


class ObservedVolcano(Model):
    row: int
    """The index of the volcano's row in `counts`."""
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
    """The tails among the replicates and the data together, so never below 1 in `check_replications` + 1."""
    decision: Decision
    replicated: DrawnDistribution


class ModelCheckResult(FitResult):
    data: DataTotals
    """The totals of the volcanoes that were checked: those of `report_on`, or all."""
    periods: list[Span]
    lineup: list[Suspect]
    observed_position: int
    """The index in `lineup` of the real volcano."""
    observed_volcano: ObservedVolcano
    checks: list[Check]
    check_replications: int
    p_value: float
    """The smallest of the checks' adjusted P values. It is conservative, as the fit saw the same data."""
    rejected: bool
    intake: Intake | None

    def table_rows(self) -> Iterator[TableRow]:
        for check in self.checks:
            yield {
                **check.model_dump(include={"name", "description", "observed"}),
                **check.replicated.cells("replicated"),
                **dict(check.tails),
                "passed": not check.decision.rejected,
                **check.decision.cells(),
                **self.subject.cells(),
            }
