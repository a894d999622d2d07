"""The result of `verification`."""

from hazprobe_jobs.schemas.catalogue import Intake
from hazprobe_jobs.schemas.fields import Model
from hazprobe_jobs.schemas.results import Result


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
    passed: bool
    """Whether its three checks pass at the verdict's level."""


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
    passed: bool
    trace: list[CoveragePoint]


class Design(Model):
    volcanoes: int
    groups: int
    """1 without `recording_by_group`."""


class VerificationResult(Result):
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
