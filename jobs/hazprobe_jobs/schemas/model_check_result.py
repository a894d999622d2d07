"""The result of `model-check`."""

from hazprobe_jobs.schemas.catalogue import Intake
from hazprobe_jobs.schemas.counts import Span
from hazprobe_jobs.schemas.fields import Model
from hazprobe_jobs.schemas.posterior_result import DataTotals, Distribution
from hazprobe_jobs.schemas.results import Result
from hazprobe_jobs.schemas.significance import Tails


class Histogram(Model):
    """Bin i runs from `edges[i]` to `edges[i + 1]`. For a count, the edges lie halfway between integers."""

    edges: list[float]
    probability: list[float]
    """Of each bin. What is missing from 1 lies outside the edges."""


class DrawnDistribution(Distribution):
    histogram: Histogram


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
    """`quiet_volcanoes`, `largest_count`, `dispersion` or, with several periods, `period_split`."""
    description: str
    observed: float
    tails: Tails
    """Among the replicates and the data together, so never below 1 in `check_replications` + 1."""
    replicated: DrawnDistribution


class ModelCheckResult(Result):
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
    """The smallest P value of `checks`, times their number. Conservative, as the fit saw the same data."""
    rejected: bool
    intake: Intake | None
