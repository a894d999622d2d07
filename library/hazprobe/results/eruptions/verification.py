"""The result of `verification`."""

from collections.abc import Iterator

from hazprobe.data.eruptions.intake import Intake
from hazprobe.results.eruptions.fit import FitResult
from hazprobe.results.result import TableRow
from hazprobe.results.significance import Decision
from hazprobe.schema import Model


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
    """Each replication's posterior probability below the true value. A right fit makes them uniform."""
    ks_p_value: float
    cook_p_value: float
    """The two-sided P value of Cook's chi-square test."""
    cook_ratio: float
    """Cook's chi-square over its degrees of freedom: above 1 for a fit too narrow, below for one too wide."""
    band: Band
    qq: QuantilePlot
    decision: Decision
    """The decision by the least likely of the quantity's three checks."""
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
    """The two-sided P value of the exact binomial test."""
    decision: Decision
    passed: bool
    trace: list[CoveragePoint]


class Design(Model):
    volcanoes: int
    groups: int
    """The number of recording groups, which is 1 without `recording_by_group`."""


class VerificationResult(FitResult):
    passed: bool
    p_value: float
    """The smallest P value of all the checks, times their number."""
    checks: int
    """The number of checks: three for each quantity, and one for each level."""
    replications: int
    tolerance: float | None
    """Each fit's tolerance, in posterior standard deviations. Null for the paper's method, which has none."""
    design: Design
    quantities: list[Quantity]
    coverage: list[Coverage]
    intake: Intake | None

    def table_rows(self) -> Iterator[TableRow]:
        about = self.subject.cells()
        for quantity in self.quantities:
            yield {
                "name": quantity.name,
                "passed": quantity.passed,
                **quantity.decision.cells(),
                **{name: getattr(quantity, name) for name in ("ks_p_value", "cook_p_value", "cook_ratio")},
                "band_p_value": quantity.band.p_value,
                **dict.fromkeys(("level", "coverage", "coverage_low", "coverage_high", "coverage_p_value")),
                **about,
            }
        for coverage in self.coverage:
            yield {
                "name": "coverage",
                "passed": coverage.passed,
                **coverage.decision.cells(),
                "level": coverage.level,
                "coverage": coverage.estimate,
                **dict(zip(("coverage_low", "coverage_high"), coverage.interval, strict=True)),
                "coverage_p_value": coverage.p_value,
                **about,
            }
