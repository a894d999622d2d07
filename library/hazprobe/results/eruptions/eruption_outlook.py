"""The result of `eruption-outlook`. It forecasts true eruptions, recorded or not."""

from collections.abc import Iterator

from hazprobe.data.eruptions.intake import Intake
from hazprobe.inputs.eruptions.counts import Span
from hazprobe.results.distributions import Distribution
from hazprobe.results.eruptions.ranking import Ranking
from hazprobe.results.eruptions.subject import EruptionResult
from hazprobe.results.result import TableRow
from hazprobe.results.significance import Decision, Tails
from hazprobe.schema import Model

BUSY = 5
"""A volcano with this many counted eruptions has an interval worth testing. Most others hold only 0."""
SIGNIFICANCE = 0.05


class VolcanoOutlook(Model):
    id: str | None
    """The volcano's id. Null for the quiet volcanoes that `catalogue.population_size` adds."""
    name: str | None
    country: str | None
    group: str | None
    lon: float | None
    lat: float | None
    eruptions: int
    """The number of eruptions that the fit counts."""
    last_eruption: float | None
    """The year in which its last eruption of any size began, up to `last_year`."""
    erupting: bool | None
    """Whether an eruption of any size was going on at the end of `last_year`. Null without end years."""
    eruption_probability: float
    """The chance that at least one new eruption starts within the horizon."""
    rate: Distribution
    """The eruptions a year, in the last ten years of the record."""
    forecast_eruptions: Distribution
    """The number of eruptions that start within the horizon."""
    rank: int
    """The rank by `eruption_probability` among the reported volcanoes. Equal histories share a rank."""

    @property
    def volcanoes(self) -> int:
        return 1


class OutlookTotal(Model):
    """The forecast for all the reported volcanoes together, within the horizon."""

    horizon_years: float
    expected_eruptions: float
    sd: float
    """The standard deviation of the number of eruptions."""
    expected_volcanoes: float
    """The number of volcanoes that are expected to erupt."""
    any_probability: float


class PeriodRecording(Span):
    eruptions: int
    """The recorded eruptions at all the volcanoes."""
    probability: Distribution
    """The chance that an eruption was recorded. It is 1 in the last period."""


class DriftParameters(Model):
    """The parameters that all the volcanoes share."""

    mean_rate: Distribution
    rate_cv: Distribution
    """The standard deviation of the rates, divided by their mean."""
    move: Distribution
    """The chance that a new rate is proposed, twice a decade."""
    width: Distribution
    """The sd of the proposed change in log rate."""
    recording: list[PeriodRecording]


class CalibrationBin(Model):
    """The volcanoes whose chance of erupting in `later` was from `low` up to `high`."""

    low: float
    high: float
    volcanoes: int
    expected: float
    """The sum of their chances."""
    observed: int
    """How many of them erupted."""


class OutlookHindcast(Span):
    """The reported volcanoes in `later`, which is taken as complete."""

    observed: int
    """The number of eruptions that were recorded."""
    expected: float
    tails: Tails
    decision: Decision
    """The decision on the total count, at a significance of 0.05."""
    log_score: float
    """The sum, over the volcanoes, of the log probability given to whether each erupted."""
    coverage: float
    """The share of the volcanoes whose count lay within its 90% interval, ends included."""
    busy_volcanoes: int
    """The number of volcanoes with five or more eruptions in the fit."""
    busy_coverage: float | None
    """`coverage` among the busy volcanoes alone, which is the harder test."""
    calibration: list[CalibrationBin]


class EruptionOutlookResult(EruptionResult):
    last_year: int
    """The horizon starts when this year ends."""
    forecast: OutlookTotal
    volcanoes: list[VolcanoOutlook]
    parameters: DriftParameters
    hindcast: OutlookHindcast | None
    numerical_error: float
    """The largest standard error of a mean rate, count or total, in standard deviations of that quantity."""
    intake: Intake

    def table_rows(self) -> Iterator[TableRow]:
        ranking, about = Ranking(self.volcanoes), self.subject.cells()
        for volcano in ranking.erupting + ranking.others:
            yield {
                "rank": volcano.rank,
                **volcano.model_dump(exclude={"rate", "forecast_eruptions"}),
                **volcano.rate.cells("rate"),
                **volcano.forecast_eruptions.cells("forecast_eruptions"),
                **ranking.cells(volcano),
                "last_year": self.last_year,
                "horizon_years": self.forecast.horizon_years,
                **about,
            }
