"""The result of `posterior`."""

from collections.abc import Iterator

from hazprobe.data.eruptions.intake import Intake
from hazprobe.eruptions.expectation import eruption_chance
from hazprobe.results.distributions import Distribution, ReturnPeriod
from hazprobe.results.eruptions.fit import DataTotals, DatedRecord, FitResult
from hazprobe.results.eruptions.ranking import Ranking
from hazprobe.results.result import Curve, TableRow
from hazprobe.schema import Model


class Margin(Distribution):
    """A distribution with its distribution function, after the data and before."""

    cdf: Curve
    prior_cdf: Curve


class Parameters(Model):
    active_share: Margin
    mean_rate: Margin
    rate_cv: Margin
    recording: list[Margin] | None
    """The chance that an eruption was recorded, by period. Null with `recording_by_group`: see `groups`."""


class Group(Model):
    name: str
    volcanoes: int
    recording: list[Margin]


class NewVolcano(Model):
    """An active volcano outside the data (eq. 10)."""

    rate: Margin
    return_period_years: list[ReturnPeriod]


class VolcanoRate(Model):
    active_probability: float
    rate: Distribution
    """The true eruptions a year, including the point mass at zero for an inactive volcano."""
    eruption_probability: float
    """The chance of at least one true eruption within the horizon."""


class Volcano(VolcanoRate):
    """One input row. The figures are those of each of its volcanoes."""

    row: int
    """The row's index in `counts`."""
    id: str | None
    name: str | None
    country: str | None
    group: str | None
    lon: float | None
    lat: float | None
    volcanoes: int
    eruptions: list[int]
    event_years: list[float] | None
    rank: int
    """1 is the most likely to erupt among the reported volcanoes. Equal records share a rank."""
    erupting: bool | None = None
    """Whether an eruption of any size was going on at the end of the last period. Null without end years.
    The chance and the rank are those of a new eruption, and say nothing of that one."""


class LocalVolcano(VolcanoRate):
    id: str
    eruptions: int
    left_out_row: int | None
    """The row of `counts` that has this id, and so was left out of the prior."""


class QuietForecast(Model):
    """The volcanoes with no recorded eruption."""

    volcanoes: int
    expected_active: float
    rate_if_active: float | None
    """The mean rate of one of them, given that it is active."""
    any_probability: float


class Forecast(Model):
    """True eruptions within the horizon, recorded or not, at the reported volcanoes."""

    horizon_years: float
    volcanoes: int
    expected_eruptions: float
    any_probability: float
    quiet: QuietForecast
    rate: Distribution | None = None
    """The volcanoes' total rate per year. Null in a result that release 0.1.0 began."""
    return_period_years: list[ReturnPeriod] | None = None
    """The quantiles of 1 / `rate`. Null if `rate` is, or if a prior's bound decides the total rate."""
    rate_at_most: float | None = None
    """A 95% upper limit of that rate, from the years of known recording and no prior. It is given where a
    bound decides the rate, and where the whole record has fewer than five eruptions."""


class PosteriorResult(FitResult):
    data: DataTotals
    parameters: Parameters
    groups: list[Group] | None
    new_volcano: NewVolcano
    volcanoes: list[Volcano]
    local: list[LocalVolcano]
    forecast: Forecast
    log_evidence: float
    """The log marginal likelihood of the volcanoes' count vectors, factorials included."""
    numerical_error: float
    """An estimate of the largest error in `parameters`, in posterior standard deviations."""
    intake: Intake | None
    record: DatedRecord | None = None
    """The tests of steady rates. Null if the eruptions have no dates."""

    @property
    def last_year(self) -> int:
        return max(period.end for period in self.asked.periods)

    def chance_at(self, rate: float) -> float:
        """Return the chance of an eruption within the horizon, if the rate were known to be this."""
        return eruption_chance(rate, self.forecast.horizon_years)

    def table_rows(self) -> Iterator[TableRow]:
        periods = [f"eruptions_{period.start}_{period.end}" for period in self.fitted_periods]
        copied = ("rank", "id", "name", "country", "group", "lon", "lat", "volcanoes")
        ranking, about = Ranking(self.volcanoes), self.subject.cells()
        for volcano in ranking.erupting + ranking.others:
            yield {
                **{name: getattr(volcano, name) for name in copied},
                "input_row": volcano.row + 1,
                **dict(zip(periods, volcano.eruptions, strict=True)),
                "horizon_years": self.forecast.horizon_years,
                "eruption_probability": volcano.eruption_probability,
                **volcano.rate.quantile_cells("eruption_probability", self.chance_at),
                "active_probability": volcano.active_probability,
                **volcano.rate.cells("rate"),
                **ranking.cells(volcano),
                **about,
            }
