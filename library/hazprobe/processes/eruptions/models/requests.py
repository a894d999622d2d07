"""The inputs of the processes that fit the eruption model."""

import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Protocol, Self

import numpy as np
from pydantic import Field, StrictBool, model_validator

from hazprobe.errors import InputError
from hazprobe.eruptions import priors as core
from hazprobe.eruptions.counts import Counts
from hazprobe.eruptions.exposure import row_exposures
from hazprobe.limits import check_limit
from hazprobe.processes.eruptions.models.catalogue import CatalogueOptions
from hazprobe.processes.eruptions.models.counts import (
    CountRow,
    Period,
    check_periods,
    check_row,
)
from hazprobe.processes.eruptions.models.priors import Priors, core_prior
from hazprobe.schemas.fields import Label, Model
from hazprobe.schemas.tables import Tables

_BETWEEN_COUNTRIES = re.compile(r"[-–]\s*(?:(?:administered|claimed) by)?", re.IGNORECASE)

QuantileLevel = Annotated[float, Field(strict=True, ge=1e-6, le=1 - 1e-6)]


class EruptionModel(Model):
    """The model, without its data."""

    periods: list[Period] = Field(min_length=1)
    priors: Priors = Field(default_factory=Priors)
    method: Literal["adaptive", "paper"] = "adaptive"
    """`paper` computes as section 4.5 does: a Sobol refinement, then a 15-point midpoint grid."""
    recording_by_group: StrictBool = False
    """Give each group of rows its own value of every uncertain recording."""
    assume_steady: StrictBool = False
    """Keep the periods as they are given. Otherwise, where the dates of known recording show a trend
    (P < 0.001), the recording before the year from which they are steady is estimated."""
    catalogue: CatalogueOptions | None = None
    tables: Tables = {}

    @model_validator(mode="before")
    @classmethod
    def _not_too_many_rows(cls, inputs: Any) -> Any:
        if isinstance(inputs, dict) and isinstance(rows := inputs.get("counts"), list):
            check_limit("max_count_rows", len(rows), "rows", "counts")
        return inputs

    @model_validator(mode="after")
    def _identifiable(self) -> Self:
        check_periods(self.periods)
        if not self.anchors():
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

    @property
    def given_rows(self) -> Sequence[CountRow]:
        """The rows of `counts`, where the request has any."""
        return getattr(self, "counts", None) or []

    def anchors(self) -> list[int]:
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
        groups, uncertain = len(self.group_names(rows)), len(self.core_priors().uncertain_periods)
        check_limit("max_groups", groups, "groups", "counts")
        check_limit("max_recordings", groups * uncertain, "uncertain recordings (groups × periods)", "counts")
        if any(row.years_observed for row in rows):
            counts = self.core_counts(rows)
            row_exposures(counts, self.core_priors())
            if counts.years.any() and not counts.years[:, self.anchors()].any():
                raise InputError.at(
                    "counts",
                    "years_observed is 0 in every period whose recording is known, "
                    "so rate and recording cannot be told apart",
                )


class Placed(Protocol):
    id: str | None
    country: str | None
    group: str | None


class ReportOn(Model):
    """Rows that match any of these are reported. The fit uses all rows."""

    countries: list[Label] = []
    groups: list[Label] = []
    ids: list[Label] = []

    def terms(self) -> dict[tuple[str, str], str]:
        """What is asked for, as it is compared and as it was typed."""
        return {(field, text.strip().casefold()): text for field, texts in self for text in texts}

    def matches(self, rows: Sequence[Placed]) -> list[bool]:
        wanted = self.terms().keys()
        return [not wanted or not wanted.isdisjoint(terms_of(row)) for row in rows]

    def unmatched(self, rows: Sequence[Placed]) -> list[str]:
        """A sentence for each term that no row answers to."""
        present = set().union(*map(terms_of, rows))
        absent = (text for term, text in self.terms().items() if term not in present)
        return [f'In report_on, no volcano matches "{text}".' for text in absent]


def terms_of(row: Placed) -> set[tuple[str, str]]:
    """What a row answers to in `report_on`.

    "Chile-Argentina" is in both countries, and so is "Japan - administered by Russia".
    """
    countries = [row.country, *_BETWEEN_COUNTRIES.split(row.country)] if row.country else []
    pairs = [("groups", row.group), ("ids", row.id), *(("countries", country) for country in countries)]
    return {(field, text.strip().casefold()) for field, text in pairs if text}


class FitRequest(EruptionModel):
    """The model with its data."""

    counts: Sequence[CountRow] = Field(min_length=1)
    quantiles: list[QuantileLevel] = Field(default=[0.05, 0.5, 0.95], min_length=1, max_length=101)
    report_on: ReportOn | None = None

    @model_validator(mode="after")
    def _rows_fit(self) -> Self:
        self.check_rows(self.counts)
        if not any(self.reported()):
            raise InputError.at("report_on", "matches no row of counts by its country, group or id")
        return self

    def reported(self) -> list[bool]:
        """For each row, whether `report_on` asks for it."""
        return (self.report_on or ReportOn()).matches(self.counts)


def check_can_be_simulated(volcanoes: int, periods: int, location: str) -> None:
    check_limit(
        "max_simulated_counts", volcanoes * periods, "simulated counts (volcanoes × periods)", location
    )
