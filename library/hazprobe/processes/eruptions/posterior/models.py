"""The inputs and the result of `posterior`."""

from collections import Counter
from typing import Annotated, Self

from pydantic import Field, StrictBool, model_validator

from hazprobe.errors import InputError
from hazprobe.processes.eruptions.models.catalogue import Intake
from hazprobe.processes.eruptions.models.requests import FitRequest
from hazprobe.processes.eruptions.models.results import DataTotals, DatedRecord, FitResult
from hazprobe.schemas.distributions import Distribution, ReturnPeriod
from hazprobe.schemas.fields import Count, Label, Model, NonNegative, Positive, Probability
from hazprobe.schemas.results import Curve


class LocalRecord(Model):
    """One volcano's own record, read with the population's posterior as its prior."""

    id: Label
    """If a row of `counts` has this id, that row is left out of this volcano's prior."""
    eruptions: Count
    years: Annotated[NonNegative, Field(le=1e9)]
    recording: Probability = 1
    active: StrictBool = False
    """Whether the volcano is known to be active. If not, its prior has the lump at zero."""

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if self.eruptions and not self.years * self.recording:
            raise ValueError("an eruption is recorded where years or recording is 0")
        return self


class PosteriorRequest(FitRequest):
    horizon_years: Annotated[Positive, Field(le=1e9)] = 10
    local_records: list[LocalRecord] = Field(default=[], max_length=1000)

    @model_validator(mode="after")
    def _local_records_fit(self) -> Self:
        ids = Counter(row.id for row in self.counts)
        for index, record in enumerate(self.local_records):
            if ids[record.id] > 1:
                raise InputError.at(
                    f"local_records[{index}].id", f"{ids[record.id]} rows of counts have this id"
                )
            if record.eruptions and not record.active and self.priors.active_share == 0:
                raise InputError.at(f"local_records[{index}]", "has an eruption, but active_share is 0")
        return self


class Margin(Distribution):
    """A distribution with its distribution function, after the data and before."""

    cdf: Curve
    prior_cdf: Curve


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
    """Their total rate, per year. Null in a result that release 0.1.0 began."""
    return_period_years: list[ReturnPeriod] | None = None
    """Null too where a prior's bound decides the total rate."""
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
    """Null without dates."""
