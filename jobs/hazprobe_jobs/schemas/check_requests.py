"""The inputs of `verification`, `model-check` and `forecast-test`."""

from collections.abc import Sequence
from typing import Annotated, Self

from pydantic import Field, model_validator

from hazprobe.errors import InputError
from hazprobe.eruptions.checks.scores import free_parameters
from hazprobe.significance.tails import Alternative
from hazprobe_jobs.limits import check_limit
from hazprobe_jobs.schemas.counts import CountRow, LaterCountRow, LaterWindow
from hazprobe_jobs.schemas.eruption_requests import EruptionModel, PosteriorRequest
from hazprobe_jobs.schemas.fields import Model, OpenProbability, PositiveCount, Seed
from hazprobe_jobs.schemas.significance import Significance


def _check_can_be_simulated(volcanoes: int, periods: int, location: str) -> None:
    check_limit(
        "max_simulated_counts", volcanoes * periods, "simulated counts (volcanoes × periods)", location
    )


class Fault(Model):
    """An error planted on purpose, to show what the verification would notice."""

    shape_factor: Annotated[float, Field(strict=True, ge=0.01, le=100)]
    """α times this in the likelihood, with β unchanged. The paper's appendix has 1.1."""


class VerificationRequest(EruptionModel):
    volcanoes: PositiveCount | None = None
    """This many, all observed throughout. Give this or `counts`."""
    counts: Sequence[CountRow] | None = Field(default=None, min_length=1)
    """Only their design is used: the volcanoes, their groups and their `years_observed`."""
    replications: PositiveCount = 1000
    levels: list[OpenProbability] = Field(default=[0.5, 0.8, 0.95], min_length=1, max_length=20)
    """Of the snug credible sets."""
    significance: Significance = 0.01
    """A right fit fails with at most this chance."""
    seed: Seed
    fault: Fault | None = None

    @model_validator(mode="after")
    def _verifiable(self) -> Self:
        check_limit("max_replications", self.replications, "replications", "replications")
        if (self.volcanoes is None) == (self.counts is None):
            raise InputError.at("volcanoes", "give either this number or counts, whose design is then used")
        if self.counts is None and self.recording_by_group:
            raise InputError.at("recording_by_group", "needs counts with a group on every row, not volcanoes")
        self.check_rows(self.rows)
        volcanoes = sum(row.volcanoes for row in self.rows)
        _check_can_be_simulated(volcanoes, len(self.periods), "counts" if self.counts else "volcanoes")
        quantities = len(self.quantity_names())
        if quantities == 1:
            raise InputError.at("priors", "every parameter is fixed, so nothing is left to verify. Free one")
        scores = f"scores ({quantities:,} quantities × replications)"
        check_limit("max_scores", quantities * self.replications, scores, "replications")
        return self

    @property
    def rows(self) -> Sequence[CountRow]:
        return self.counts or [CountRow(eruptions=[0] * len(self.periods), volcanoes=self.volcanoes or 1)]

    def quantity_names(self) -> list[str]:
        """In the order of a replication's scores."""
        priors = self.core_priors()
        recordings = [
            f"recording {self.periods[period].label}{group and f' ({group})'}"
            for group in self.group_names(self.rows) or [""]
            for period in priors.uncertain_periods
        ]
        return [*free_parameters(priors), *recordings, "log_likelihood"]


class ModelCheckRequest(PosteriorRequest):
    """`report_on` narrows what is checked, and `quantiles` are those of each check's replicates.

    `horizon_years` and `local_records` have no effect, and a warning says so.
    """

    replications: PositiveCount = 9
    """The replicates that stand in the line-up with the data."""
    check_replications: Annotated[PositiveCount, Field(ge=100)] = 2000
    """The replicates behind the numeric checks. Never fewer than `replications` are used."""
    significance: Significance = 0.05
    seed: Seed

    @model_validator(mode="after")
    def _not_too_large(self) -> Self:
        for name in ("replications", "check_replications"):
            check_limit("max_replications", getattr(self, name), "replications", name)
        volcanoes = sum(row.volcanoes for row, kept in zip(self.counts, self.reported(), strict=True) if kept)
        _check_can_be_simulated(volcanoes, len(self.periods), "counts")
        return self


class ForecastTestRequest(PosteriorRequest):
    """`report_on` narrows what is tested, and `quantiles` are those of the predicted counts.

    `horizon_years` and `local_records` have no effect, and a warning says so.
    """

    counts: Sequence[LaterCountRow] = Field(min_length=1)
    later: LaterWindow
    alternative: Alternative = "two-sided"
    """`greater` looks only for more eruptions than were forecast, `less` only for fewer."""
    significance: Annotated[float, Field(strict=True, ge=1e-5, lt=1)] = 0.05

    @model_validator(mode="after")
    def _unseen(self) -> Self:
        later = self.later
        check_limit("max_years", later.years, "years", "later")
        for period in self.periods:
            if later.start <= period.end and period.start <= later.end:
                raise InputError.at(
                    "later",
                    f"{later.label} overlaps the period {period.label}, and a forecast is tested on years "
                    "that the fit has not seen. Both end years belong to a period",
                )
        if later.recording < 1e-15:
            raise InputError.at("later.recording", "must be above 0, or nothing is recorded to test on")
        return self
