"""The inputs of the processes that fit the eruption model."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, StrictBool, model_validator

from hazprobe.errors import InputError
from hazprobe.eruptions import priors as core
from hazprobe.eruptions.counts import Counts
from hazprobe.eruptions.exposure import row_exposures
from hazprobe_jobs.limits import check_limit
from hazprobe_jobs.schemas.catalogue import CatalogueOptions
from hazprobe_jobs.schemas.counts import CountRow, Period, check_periods, check_row
from hazprobe_jobs.schemas.fields import Count, Label, Model, NonNegative, Positive, Probability
from hazprobe_jobs.schemas.priors import Priors, core_prior

QuantileLevel = Annotated[float, Field(strict=True, ge=1e-6, le=1 - 1e-6)]


class EruptionModel(Model):
    """The model, without its data."""

    periods: list[Period] = Field(min_length=1)
    priors: Priors = Field(default_factory=Priors)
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
        if not self._anchors():
            raise InputError.at(
                "periods",
                "one period's recording must be fixed, or bounded at 0.5 or more; "
                "otherwise rate and recording cannot be told apart",
            )
        if self.method == "paper" and (
            self.recording_by_group or len(self.core_priors().uncertain_periods) > 1
        ):
            raise InputError.at("method", "paper takes one uncertain recording and no groups; use adaptive")
        return self

    def _anchors(self) -> list[int]:
        """The periods whose recording is known well enough to fix the scale of the rates."""
        recording = enumerate(self.core_priors().recording)
        return [index for index, prior in recording if prior.low >= 0.5 or prior.low == prior.high > 0]

    def core_priors(self) -> core.Priors:
        return core.Priors(
            active_share=core_prior(self.priors.active_share),
            mean_rate=core_prior(self.priors.mean_rate),
            rate_cv=core_prior(self.priors.rate_cv),
            recording=tuple(core_prior(period.recording) for period in self.periods),
        )

    def group_names(self, rows: Sequence[CountRow]) -> list[str]:
        """In the order of the core's group numbers. Empty without `recording_by_group`."""
        return sorted({row.group or "" for row in rows}) if self.recording_by_group else []

    def core_counts(self, rows: Sequence[CountRow]) -> Counts:
        whole = [float(period.years) for period in self.periods]
        numbers = {name: number for number, name in enumerate(self.group_names(rows))}
        return Counts.of(
            eruptions=np.array([row.eruptions for row in rows]),
            years=np.array([row.years_observed or whole for row in rows]),
            volcanoes=np.array([row.volcanoes for row in rows]),
            group=np.array([numbers.get(row.group or "", 0) for row in rows]),
        )

    def check_rows(self, rows: Sequence[CountRow]) -> None:
        for index, row in enumerate(rows):
            check_row(row, self.periods, f"counts[{index}]")
            if self.recording_by_group and row.group is None:
                raise InputError.at(f"counts[{index}].group", "recording_by_group needs a group on every row")
            if self.priors.active_share == 0 and any(row.eruptions):
                raise InputError.at(
                    "priors.active_share", f"is 0, so nothing can erupt, but counts[{index}] has an eruption"
                )
        check_limit("max_groups", len(self.group_names(rows)), "groups", "counts")
        if any(row.years_observed for row in rows):
            counts = self.core_counts(rows)
            row_exposures(counts, self.core_priors())
            if counts.years.any() and not counts.years[:, self._anchors()].any():
                raise InputError.at(
                    "counts",
                    "years_observed is 0 in every period whose recording is known, "
                    "so rate and recording cannot be told apart",
                )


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


class ReportOn(Model):
    """Rows that match any of these are reported. The fit uses all rows."""

    countries: list[Label] = []
    groups: list[Label] = []
    ids: list[Label] = []

    def terms(self) -> dict[tuple[str, str], str]:
        """What is asked for, as it is compared and as it was typed."""
        return {(field, text.strip().casefold()): text for field, texts in self for text in texts}


def terms_of(row: CountRow) -> set[tuple[str, str]]:
    """What a row answers to in `report_on`. A volcano on a border, "Chile-Argentina", is in both."""
    countries = [row.country, *row.country.split("-")] if row.country else []
    pairs = [("groups", row.group), ("ids", row.id), *(("countries", country) for country in countries)]
    return {(field, text.strip().casefold()) for field, text in pairs if text}


class PosteriorRequest(EruptionModel):
    counts: Sequence[CountRow] = Field(min_length=1)
    horizon_years: Annotated[Positive, Field(le=1e9)] = 10
    quantiles: list[QuantileLevel] = Field(default=[0.05, 0.5, 0.95], min_length=1, max_length=101)
    local_records: list[LocalRecord] = Field(default=[], max_length=1000)
    report_on: ReportOn | None = None

    @model_validator(mode="after")
    def _rows_fit(self) -> Self:
        self.check_rows(self.counts)
        if not any(self.reported()):
            raise InputError.at("report_on", "matches no row of counts by its country, group or id")
        ids = Counter(row.id for row in self.counts)
        for index, record in enumerate(self.local_records):
            if ids[record.id] > 1:
                raise InputError.at(
                    f"local_records[{index}].id", f"{ids[record.id]} rows of counts have this id"
                )
            if record.eruptions and not record.active and self.priors.active_share == 0:
                raise InputError.at(f"local_records[{index}]", "has an eruption, but active_share is 0")
        return self

    def reported(self) -> list[bool]:
        """For each row, whether `report_on` asks for it."""
        wanted = self.report_on.terms().keys() if self.report_on else None
        return [not wanted or not wanted.isdisjoint(terms_of(row)) for row in self.counts]
