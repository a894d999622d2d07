"""The inputs and the result of `verification`."""

from collections.abc import Sequence
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from hazprobe.errors import InputError
from hazprobe.eruptions.checks.scores import free_parameters
from hazprobe.limits import check_limit
from hazprobe.processes.eruptions.models.catalogue import Intake
from hazprobe.processes.eruptions.models.counts import CountRow
from hazprobe.processes.eruptions.models.requests import EruptionModel, check_can_be_simulated
from hazprobe.processes.eruptions.models.results import FitResult
from hazprobe.processes.eruptions.verification import format_1
from hazprobe.schemas.fields import Model, OpenProbability, PositiveCount, Seed
from hazprobe.schemas.significance import Decision, Significance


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
        check_can_be_simulated(volcanoes, len(self.periods), "counts" if self.counts else "volcanoes")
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


class Band(Model):
    """The scores' distribution function, and limits that hold at all of its points at once.

    Plot `ecdf`, `lower` and `upper`, each minus `probability`, against `probability`.
    """

    level: float
    """The chance that uniform scores stay inside. It is the verdict's own, so leaving the band fails."""
    probability: list[float]
    ecdf: list[float]
    """The share of the scores at or below each `probability`."""
    lower: list[float]
    upper: list[float]
    inside: bool
    p_value: float


class QuantilePlot(Model):
    """Sorted scores against the uniform's quantiles, thinned for drawing."""

    expected: list[float]
    observed: list[float]


class Quantity(Model):
    name: str
    """`active_share`, `mean_rate`, `rate_cv`, `log_likelihood`, or such as `recording 1600-1799 (Japan)`."""
    scores: list[float]
    """For each replication, the posterior probability below the true value. Uniform if the fit is right."""
    ks_p_value: float
    cook_p_value: float
    """Two-sided."""
    cook_ratio: float
    """Cook's chi-square over its degrees of freedom: above 1 for a fit too narrow, below for one too wide."""
    band: Band
    qq: QuantilePlot
    decision: Decision
    """By the least likely of its three checks."""
    passed: bool


class CoveragePoint(Model):
    replications: int
    estimate: float
    interval: list[float]
    """A 95% Wilson interval."""


class Coverage(Model):
    """How often the snug credible set of this level held the true parameters."""

    level: float
    estimate: float
    interval: list[float]
    """A 95% Wilson interval."""
    p_value: float
    """Of the exact binomial test, two-sided."""
    decision: Decision
    passed: bool
    trace: list[CoveragePoint]


class Design(Model):
    volcanoes: int
    groups: int
    """1 without `recording_by_group`."""


class VerificationResult(FitResult):
    passed: bool
    p_value: float
    """The smallest P value of all the checks, times their number."""
    checks: int
    """That number: three for each quantity, and one for each level."""
    replications: int
    tolerance: float | None
    """Of each fit, in posterior standard deviations. Null for the paper's method, which has none."""
    design: Design
    quantities: list[Quantity]
    coverage: list[Coverage]
    intake: Intake | None

    @staticmethod
    def upgrade_format_1(fields: dict[str, Any]) -> None:
        format_1.upgrade_result(fields)
