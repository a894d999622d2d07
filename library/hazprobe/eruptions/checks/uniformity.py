"""Whether a verification's scores are uniform: each check, and the one verdict of them all."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from hazprobe.arrays import Floats, Ints
from hazprobe.eruptions.checks.bands import Bands, binomial_tails
from hazprobe.significance.tails import Tails
from hazprobe.significance.verdict import bonferroni

_LEAST_SCORE = 1e-7
"""The integration leaves out about this much of each tail, so a right fit can score 0 or 1."""
_NORMAL_95 = float(special.ndtri(0.975))


def kolmogorov_smirnov(scores: Floats) -> float:
    """The two-sided P value. `scipy.stats` has it too, but takes longer to load than a merge takes to run.

    Up to 0.2, twice the exact one-sided value is within 0.2% of it, and never below. Elsewhere no
    verdict hangs on it, and Kolmogorov's limit with two correction terms adds at most 0.1/n.
    """
    size = len(scores)
    gaps = np.sort(scores) - np.arange(size) / size
    distance = max(gaps.max(), 1 / size - gaps.min())
    scaled = np.sqrt(size) * distance
    if scaled > 1.05 - 0.2 / np.sqrt(size) or distance >= 0.5:
        return min(2 * float(special.smirnov(size, distance)), 1.0)
    return float(special.kolmogorov(scaled + 1 / (6 * np.sqrt(size)) + (scaled - 1) / (4 * size)))


def cook(scores: Floats) -> tuple[float, float]:
    """Σ Φ⁻¹(s)² over its degrees of freedom, and its two-sided P value as a chi-square [CGR06]."""
    statistic = float((special.ndtri(np.clip(scores, _LEAST_SCORE, 1 - _LEAST_SCORE)) ** 2).sum())
    tails = Tails(float(special.chdtrc(len(scores), statistic)), float(special.chdtr(len(scores), statistic)))
    return statistic / len(scores), tails.p_value("two-sided")


def wilson_interval(hits: int, trials: int) -> tuple[float, float]:
    """The 95% interval of a binomial probability that [BCD01] recommend.

    >>> [round(end, 4) for end in wilson_interval(0, 10)]
    [0.0, 0.2775]
    """
    square = _NORMAL_95**2
    centre = (hits + square / 2) / (trials + square)
    half = _NORMAL_95 * (hits * (trials - hits) / trials + square / 4) ** 0.5 / (trials + square)
    return centre - half if hits else 0.0, centre + half if hits < trials else 1.0


@dataclass(frozen=True)
class Uniformity:
    """The checks of one quantity."""

    ks_p_value: float
    cook_ratio: float
    cook_p_value: float
    band_p_value: float
    counts: Ints
    """How many scores are at most each of the band's points."""

    @property
    def p_values(self) -> list[float]:
        return [self.ks_p_value, self.cook_p_value, self.band_p_value]


@dataclass(frozen=True)
class Coverage:
    """How often the snug sets of one level held the truth, and the binomial P value of that."""

    hits: Ints
    """The running count of replications whose snug set held the truth."""
    p_value: float


@dataclass(frozen=True)
class Assessment:
    """Every check of a verification. `p_value` is Bonferroni's over them all."""

    bands: Bands
    quantities: list[Uniformity]
    coverage: list[Coverage]

    @property
    def p_values(self) -> list[float]:
        of_quantities = [p_value for quantity in self.quantities for p_value in quantity.p_values]
        return of_quantities + [coverage.p_value for coverage in self.coverage]

    @property
    def p_value(self) -> float:
        return bonferroni(self.p_values)


def _uniformity(scores: Floats, bands: Bands) -> Uniformity:
    counts = bands.counts(scores)
    return Uniformity(kolmogorov_smirnov(scores), *cook(scores), bands.p_value(counts), counts)


def _coverage(log_likelihood_scores: Floats, level: float) -> Coverage:
    """The snug set is the `level` of the posterior with the highest likelihood [RSC15, section 3]."""
    hits = np.cumsum(log_likelihood_scores >= 1 - level, dtype=np.int64)
    tails = Tails(*map(float, binomial_tails(hits[-1], len(hits), np.array(level))))
    return Coverage(hits, tails.p_value("two-sided"))


def assess(scores: Floats, levels: Sequence[float]) -> Assessment:
    """`scores` has a row for each replication and a column for each quantity, the log-likelihood last."""
    bands = Bands(len(scores))
    quantities = [_uniformity(column, bands) for column in scores.T]
    return Assessment(bands, quantities, [_coverage(scores[:, -1], level) for level in levels])
