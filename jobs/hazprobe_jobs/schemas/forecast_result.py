"""The result of `forecast-test`."""

from hazprobe_jobs.schemas.catalogue import Intake
from hazprobe_jobs.schemas.counts import LaterWindow
from hazprobe_jobs.schemas.fields import Model
from hazprobe_jobs.schemas.model_check_result import DrawnDistribution
from hazprobe_jobs.schemas.posterior_result import DataTotals
from hazprobe_jobs.schemas.results import Result
from hazprobe_jobs.schemas.significance import Power, Tails


class CountTest(Model):
    """Recorded eruptions in the later window, at a set of volcanoes."""

    volcanoes: int
    observed: int
    expected: float
    tails: Tails
    """To 0.001, and to 10% of themselves down to 1e-6. None is given as less than 1e-10, unless it is 0."""
    power: Power
    """At half of `significance`, which is this test's share of the verdict."""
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


class ForecastTestResult(Result):
    data: DataTotals
    """What the fit saw."""
    later: LaterWindow
    total: CountTest
    quiet: CountTest
    """At the volcanoes with no recorded eruption in the periods."""
    p_value: float
    """Twice the smaller of the two tests', at most 1."""
    rejected: bool
    information_gain: float | None
    """The log score of where the eruptions fell, in nats, less that of equal rates. Above 0, the
    ranking did better. Null with no later eruption, or with one that the model ruled out."""
    information_gain_per_eruption: float | None
    erupted: list[LaterEruptions]
    intake: Intake | None
