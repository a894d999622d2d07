"""The result of `posterior`."""

from hazprobe_jobs.schemas.catalogue import Intake
from hazprobe_jobs.schemas.fields import Model
from hazprobe_jobs.schemas.results import Curve, Result


class Quantile(Model):
    probability: float
    value: float


class Distribution(Model):
    mean: float
    sd: float
    quantiles: list[Quantile]


class Margin(Distribution):
    """A distribution with its distribution function, after the data and before."""

    cdf: Curve
    prior_cdf: Curve


class DataTotals(Model):
    volcanoes: int
    quiet_volcanoes: int
    """Those with no recorded eruption."""
    eruptions: list[int]
    """One total a period."""


class Parameters(Model):
    active_share: Margin
    mean_rate: Margin
    rate_cv: Margin
    recording: list[Margin] | None
    """One a period. Null with `recording_by_group`: see `groups`."""


class Group(Model):
    name: str
    volcanoes: int
    recording: list[Margin]


class ReturnPeriod(Model):
    probability: float
    value: float | None
    """Null where the rate is too close to zero to have an inverse."""


class NewVolcano(Model):
    """An active volcano outside the data (eq. 10)."""

    rate: Margin
    return_period_years: list[ReturnPeriod]


class VolcanoRate(Model):
    active_probability: float
    rate: Distribution
    """True eruptions a year, with the lump at zero."""
    eruption_probability: float
    """Of at least one true eruption within the horizon."""


class Volcano(VolcanoRate):
    """One input row. The figures are those of each of its volcanoes."""

    row: int
    """Its index in `counts`."""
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


class PosteriorResult(Result):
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
