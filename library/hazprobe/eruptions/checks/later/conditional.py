"""The later count T of some volcanoes, at given parameters.

An active volcano with s eruptions in the exposure e has the rate Gamma(α + s, β + e). In h more
recorded years its count is negative binomial, with the generating function

    (1 + c(1 - z))^-(α + s),  where c = h/(β + e).

A quiet volcano is active with probability a = θp₀/(1 - θ + θp₀), so it has 1 - a + a (1 + c(1 - z))^-α.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hazprobe.arrays import Floats
from hazprobe.eruptions.checks.later.complex_logs import Complexes, expm1, log1p
from hazprobe.eruptions.exposure import GroupStatistics
from hazprobe.eruptions.likelihood import active_if_quiet, zero_probability


class Term(NamedTuple):
    """`copies` independent negative binomials, each of which is there with probability `active`."""

    shape: Floats
    scale: Floats
    """The scale c = h/(β + e)."""
    copies: Floats | float = 1
    active: Floats | None = None
    """The probability of being active, or None where that is certain."""


@dataclass(frozen=True)
class Points:
    """Values of θ, α and 1/β, and of h, which all broadcast against a group's U."""

    log_share: Floats
    shape: Floats
    scale: Floats
    years: Floats | float

    def terms(self, group: GroupStatistics, uncertain: Floats, order: int) -> Iterator[Term]:
        """The negative binomials whose sum is the group's count, at each U in `uncertain`."""

        def later_scale(exposure: Floats) -> Floats:
            return self.years * self.scale / (1 + exposure * self.scale)

        for exposure, volcanoes, eruptions in zip(*group.active.terms(uncertain, order), strict=True):
            yield Term(volcanoes * self.shape + eruptions, later_scale(exposure))
        for exposure, volcanoes, _ in zip(*group.quiet.terms(uncertain, order), strict=True):
            active = active_if_quiet(self.log_share, zero_probability(self.shape, self.scale, exposure))
            yield Term(self.shape, later_scale(exposure), volcanoes, active)


def cumulants(terms: Iterable[Term]) -> list[Floats]:
    """Return three cumulants of T's Poisson mean. T's variance is the sum of the first two.

    A certain term adds k c, k c² and 2 k c³, with k its shape: the cumulants of a Gamma.
    """
    total = [np.zeros(())] * 3
    for term in terms:
        mean, scale = term.shape * term.scale, term.scale
        if term.active is None:
            own = [mean, mean * scale, 2 * mean * scale**2]
        else:
            first, lost = term.active * (term.copies * mean), (1 - term.active) * mean
            own = [
                first,
                first * (scale + lost),
                first * (2 * scale**2 + lost * (3 * scale - mean + 2 * lost)),
            ]
        total = [sum_so_far + part for sum_so_far, part in zip(total, own, strict=True)]
    return total


def log_generating_function(terms: list[Term], gap: Complexes) -> Complexes:
    """log E z^T = Σ copies × log(1 - a + a (1 + c gap)^-shape).

    Here `gap` is 1 - z and broadcasts against the terms.
    """
    total = np.zeros((), complex)
    for term in terms:
        log_value = -term.shape * log1p(term.scale * gap)
        if term.active is not None:
            # Kept off -1, where a volcano that is sure to erupt would give the logarithm of 0.
            change = np.minimum(term.active, 1 - 1e-15) * expm1(log_value)
            log_value = term.copies * log1p(change)
        total = total + log_value
    return total
