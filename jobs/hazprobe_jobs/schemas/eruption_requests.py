"""The inputs of the processes that fit the eruption model."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StrictBool, model_validator

from hazprobe.errors import InputError
from hazprobe_jobs.limits import check_limit
from hazprobe_jobs.schemas.catalogue import CatalogueOptions
from hazprobe_jobs.schemas.counts import CountRow, Period, check_periods, check_row
from hazprobe_jobs.schemas.fields import Count, Label, Model, NonNegative, Positive, Probability
from hazprobe_jobs.schemas.priors import Priors, bounds_of

QuantileLevel = Annotated[float, Field(strict=True, ge=1e-6, le=1 - 1e-6)]


class EruptionModel(Model):
    """The model, without its data."""

    periods: list[Period] = Field(min_length=1)
    priors: Priors = Priors()
    method: Literal["adaptive", "paper"] = "adaptive"
    """`paper` computes as section 4.5 does: a Sobol refinement, then a 15-point midpoint grid."""
    recording_by_group: StrictBool = False
    """Give each group of rows its own value of every uncertain recording."""
    catalogue: CatalogueOptions | None = None

    @model_validator(mode="before")
    @classmethod
    def _not_too_many_rows(cls, inputs: Any) -> Any:
        if isinstance(inputs, dict) and isinstance(rows := inputs.get("counts"), list):
            check_limit("max_count_rows", len(rows), "rows", "counts")
        return inputs

    @model_validator(mode="after")
    def _identifiable(self) -> Self:
        check_periods(self.periods)
        bounds = [bounds_of(period.recording) for period in self.periods]
        if not any(low >= 0.5 or low == high > 0 for low, high in bounds):
            raise InputError.at(
                "periods",
                "one period's recording must be fixed, or bounded at 0.5 or more; "
                "otherwise rate and recording cannot be told apart",
            )
        if self.method == "paper" and (
            self.recording_by_group or sum(low < high for low, high in bounds) > 1
        ):
            raise InputError.at("method", "paper takes one uncertain recording and no groups; use adaptive")
        return self

    def check_rows(self, rows: Sequence[CountRow]) -> None:
        for index, row in enumerate(rows):
            check_row(row, self.periods, f"counts[{index}]")
            if self.recording_by_group and row.group is None:
                raise InputError.at(f"counts[{index}].group", "recording_by_group needs a group on every row")
            if self.priors.active_share == 0 and any(row.eruptions):
                raise InputError.at(
                    "priors.active_share", f"is 0, so nothing can erupt, but counts[{index}] has an eruption"
                )
        if self.recording_by_group:
            check_limit("max_groups", len({row.group for row in rows}), "groups", "counts")


class LocalRecord(Model):
    """One volcano's own record, read with the population's posterior as its prior."""

    id: Label
    """If a row of `counts` has this id, that row is left out of this volcano's prior."""
    eruptions: Count
    years: NonNegative
    recording: Probability = 1
    active: StrictBool = False
    """Whether the volcano is known to be active. If not, its prior has the lump at zero."""


class ReportOn(Model):
    """Rows that match any of these are reported. The fit uses all rows."""

    countries: list[Label] = []
    groups: list[Label] = []
    ids: list[Label] = []


class PosteriorRequest(EruptionModel):
    counts: Sequence[CountRow] = Field(min_length=1)
    horizon_years: Positive = 10
    quantiles: list[QuantileLevel] = Field(default=[0.05, 0.5, 0.95], min_length=1, max_length=101)
    local_records: list[LocalRecord] = Field(default=[], max_length=1000)
    report_on: ReportOn | None = None

    @model_validator(mode="after")
    def _rows_fit(self) -> Self:
        self.check_rows(self.counts)
        return self
