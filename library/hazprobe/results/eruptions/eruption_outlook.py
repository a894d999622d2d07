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
"""So many counted eruptions make a volcano's interval worth testing. Most others' hold only 0."""
SIGNIFICANCE = 0.05


class VolcanoOutlook(Model):
    id: str | None
    """Null for the quiet volcanoes that `catalogue.population_size` adds."""
    name: str | None
    country: str | None
    group: str | None
    lon: float | None
    lat: float | None
    eruptions: int
    """Those that the fit counts."""
    last_eruption: float | None
    """The year in which its last eruption of any size began, up to `last_year`."""
    erupting: bool | None
    """Whether an eruption of any size was going on at the end of `last_year`. Null without end years."""
    eruption_probability: float
    """That at least one new eruption starts within the horizon."""
    rate: Distribution
    """Per year, in the last ten years of the record."""
    forecast_eruptions: Distribution
    """How many start within the horizon."""
    rank: int
    """By `eruption_probability`, among the reported volcanoes. Equal histories share a rank."""

    @property
    def volcanoes(self) -> int:
        return 1


class OutlookTotal(Model):
    """Within the horizon, at the reported volcanoes."""

    horizon_years: float
    expected_eruptions: float
    sd: float
    """Of the number of eruptions."""
    expected_volcanoes: float
    """How many of them are expected to erupt."""
    any_probability: float


class PeriodRecording(Span):
    eruptions: int
    """At all the volcanoes."""
    probability: Distribution
    """That an eruption was recorded. It is 1 in the last period."""


class DriftParameters(Model):
    """What all the volcanoes share."""

    mean_rate: Distribution
    rate_cv: Distribution
    """The sd of the rates over their mean."""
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
    """Eruptions."""
    expected: float
    tails: Tails
    decision: Decision
    """Of the total, at 0.05."""
    log_score: float
    """The sum, over the volcanoes, of the log probability given to whether each erupted."""
    coverage: float
    """The share of the volcanoes whose count lay within its 90% interval, ends included."""
    busy_volcanoes: int
    """Those with five or more eruptions in the fit."""
    busy_coverage: float | None
    """The same share among those, which is the harder test."""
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
