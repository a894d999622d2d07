"""The integrated likelihood [RSC15, eq. 6 to 9], for any periods, windows and groups.

With α = 1/κ², b = μ/α and exposure e, a volcano with x_j recorded eruptions, s in all, contributes

    θ Γ(α + s)/Γ(α) b^s (1 + e b)^-(α + s) Π_j (Δ_j π_j)^x_j / x_j!

and a quiet one 1 - θ + θ (1 + e b)^-α, which is the sum of eq. 9 in closed form.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from hazprobe.arrays import Floats
from hazprobe.eruptions.counts import Counts
from hazprobe.eruptions.exposure import Classes, GroupStatistics, GroupTerms, row_exposures
from hazprobe.eruptions.priors import Priors

LOG_TINY = -690.0
FULL_ORDER = 48
"""The number of Gauss nodes that stand for any distinct exposures, outside the refinement."""


class Parameters(NamedTuple):
    """Points in parameter space, one for each index of the first axis."""

    active_share: Floats
    mean_rate: Floats
    rate_cv: Floats
    recording: Floats
    """The recording probabilities, fixed ones included, as (points, groups, periods)."""


def log_rising_ratio(shape: Floats, steps: Floats) -> Floats:
    """log Γ(α + s)/(Γ(α) α^s). A difference of `gammaln` loses every digit near the Poisson limit.

    >>> float(log_rising_ratio(np.array(2.0), np.array(3.0)).round(12)), float(np.log(3).round(12))
    (1.098612288668, 1.098612288668)
    """

    def stirling_remainder(x: Floats) -> Floats:
        inverse_square = (1 / x) ** 2
        return (1 / 12 - inverse_square * (1 / 360 - inverse_square * (1 / 1260 - inverse_square / 1680))) / x

    small, large = np.minimum(shape, 30), np.maximum(shape, 30)
    direct = special.gammaln(small + steps) - special.gammaln(small) - steps * np.log(small)
    series = (large + steps - 0.5) * np.log1p(steps / large) - steps
    return np.where(
        shape < 30, direct, series + stirling_remainder(large + steps) - stirling_remainder(large)
    )


def zero_probability(shape: Floats, scale: Floats, exposure: Floats) -> Floats:
    """p₀ = (1 + e b)^-α: the chance that an active volcano has no recorded eruption [RSC15, eq. 7].

    `shape` is α, `scale` is b, per year, and `exposure` is e, in years. They broadcast. It is kept above 0.
    """
    return np.exp(np.maximum(-shape * np.log1p(exposure * scale), LOG_TINY))


def active_if_quiet(log_share: Floats, zero: Floats) -> Floats:
    """θp₀/(1 - θ + θp₀): the chance that a volcano with no recorded eruption is active, by Bayes's rule.

    `log_share` is log θ and `zero` is p₀. They broadcast.
    """
    active = np.exp(log_share) * zero
    active /= active - np.expm1(log_share)
    return active


def group_term(terms: GroupTerms, offset: Floats, log_share: Floats, shape: Floats, scale: Floats) -> Floats:
    """The part of the log-likelihood that depends on a group's U, through e = fixed + slope × U:

        offset - Σ_active (n α + s) log(1 + e b) + Σ_quiet n log(1 - θ + θ (1 + e b)^-α).

    The sums run over `terms`, each for n volcanoes with s eruptions among them in e years [RSC15, eq. 6
    to 9]. `log_share` is log θ, `shape` is α and `scale` is b, per year. Each term, `offset` and these
    three broadcast, usually as (U, 1), (U, 1), (θ, 1, 1), (pair,) and (pair,), to give (θ, U, pair).
    """
    smooth = offset + np.zeros_like(scale)
    for exposure, volcanoes, eruptions in zip(*terms.active, strict=True):
        smooth -= (volcanoes * shape + eruptions) * np.log1p(exposure * scale)
    share, inactive_share = np.exp(log_share), -np.expm1(log_share)
    total = smooth
    for exposure, volcanoes, _ in zip(*terms.quiet, strict=True):
        quiet = share * zero_probability(shape, scale, exposure)
        quiet += inactive_share
        np.log(quiet, out=quiet)
        quiet *= volcanoes
        total = np.add(quiet, total, out=quiet)
    return total if total is not smooth else smooth + np.zeros_like(log_share)


@dataclass(frozen=True)
class Likelihood:
    """The likelihood. Its log sums `rate_term`, `share_term`, each `group_term` and Σ X_j log π_j."""

    groups: list[GroupStatistics]
    totals: Floats
    """The distinct values of s, a volcano's total of eruptions."""
    frequencies: Floats
    """How many volcanoes have each of those totals."""
    shown_active: float
    """The volcanoes whose eruptions are evidence about θ."""
    constant: float
    """Σ log(Δ_j^x_j / x_j!) over volcanoes and periods, with the fixed π_j^x_j."""
    shape_factor: float

    @cached_property
    def classes(self) -> Classes:
        return Classes.by(group.key for group in self.groups)

    def shape(self, rate_cv: Floats) -> Floats:
        """α = 1/κ², times any planted `shape_factor`."""
        return self.shape_factor / rate_cv**2

    def rate_term(self, rate_cv: Floats, log_mean_rate: Floats) -> Floats:
        """Σ log(Γ(α + s)/Γ(α) b^s) over volcanoes, plus the constant. κ and log μ (per year) broadcast."""
        rising = log_rising_ratio(self.shape(rate_cv)[..., None], self.totals) @ self.frequencies
        eruptions = self.totals @ self.frequencies
        term: Floats = rising + self.constant + eruptions * (log_mean_rate + np.log(self.shape_factor))
        return term

    def share_term(self, log_share: Floats) -> Floats:
        """log θ for each volcano that is `shown_active`."""
        return self.shown_active * log_share if self.shown_active else np.zeros_like(log_share)

    def log_at(self, points: Parameters) -> Floats:
        """The log-likelihood, factorials included, as (points,)."""
        with np.errstate(divide="ignore"):
            log_share = np.log(points.active_share)
        shape, scale = self.shape(points.rate_cv), points.mean_rate * points.rate_cv**2
        total = self.rate_term(points.rate_cv, np.log(points.mean_rate)) + self.share_term(log_share)
        for index, group in enumerate(self.groups):
            recording = points.recording[:, index, group.periods]
            recorded = special.xlogy(group.period_eruptions, recording).sum(axis=1)
            terms = group.terms(recording @ group.window, FULL_ORDER)
            total += group_term(terms, recorded, log_share, shape, scale)
        return total


def likelihood_of(counts: Counts, priors: Priors, *, shape_factor: float = 1) -> Likelihood:
    """Reduce the table to its sufficient statistics. Of the priors, only the fixed recordings are used.

    `shape_factor` plants the error of [RSC15]'s appendix: α times that, with β unchanged.
    """
    known_factor = priors.fixed_recording
    known_factor[priors.uncertain_periods] = 1
    eruptions = np.column_stack([counts.eruptions, counts.outside_eruptions])
    years = np.column_stack([counts.years * known_factor, counts.outside_years])
    row_constants = (special.xlogy(eruptions, years) - special.gammaln(eruptions + 1)).sum(axis=1)
    totals, index = np.unique(counts.totals, return_inverse=True)
    return Likelihood(
        groups=row_exposures(counts, priors).groups(),
        totals=totals.astype(float),
        frequencies=np.bincount(index, counts.volcanoes).astype(float),
        shown_active=float(counts.volcanoes[(counts.totals > 0) & ~counts.known_active].sum()),
        constant=float(row_constants @ counts.volcanoes),
        shape_factor=shape_factor,
    )
