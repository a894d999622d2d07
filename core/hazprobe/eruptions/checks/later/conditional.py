"""The later count T of some volcanoes, at given parameters.

An active volcano with s eruptions in the exposure e has the rate Gamma(α + s, β + e). In h more
recorded years its count is negative binomial, with the generating function

    (1 + c(1 - z))^-(α + s),  where c = h/(β + e).

A quiet volcano is active with probability a = θp₀/(1 - θ + θp₀), so it has 1 - a + a (1 + c(1 - z))^-α.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from hazprobe.arrays import Floats
from hazprobe.eruptions.exposure import Group
from hazprobe.eruptions.likelihood import zero_probability

Complexes = NDArray[np.complex128]


class Term(NamedTuple):
    """`copies` independent negative binomials, each of which is there with probability `active`."""

    shape: Floats
    scale: Floats
    """c."""
    copies: Floats | float = 1
    active: Floats | None = None
    """None where it is certain."""


@dataclass(frozen=True)
class Points:
    """Values of θ, α and 1/β, and of h, which all broadcast against a group's U."""

    log_share: Floats
    shape: Floats
    scale: Floats
    years: Floats | float

    def terms(self, group: Group, uncertain: Floats, order: int) -> Iterator[Term]:
        def later_scale(exposure: Floats) -> Floats:
            return self.years * self.scale / (1 + exposure * self.scale)

        for exposure, volcanoes, eruptions in zip(*group.active.terms(uncertain, order), strict=True):
            yield Term(volcanoes * self.shape + eruptions, later_scale(exposure))
        for exposure, volcanoes, _ in zip(*group.quiet.terms(uncertain, order), strict=True):
            active = np.exp(self.log_share) * zero_probability(self.shape, self.scale, exposure)
            yield Term(
                self.shape, later_scale(exposure), volcanoes, active / (active - np.expm1(self.log_share))
            )


def cumulants(terms: Iterator[Term], shape: tuple[int, ...]) -> Floats:
    """The first three of T's Poisson mean, on a new first axis. T's own variance is the first two's sum."""
    total = np.zeros((3, *shape))
    for term in terms:
        mean = term.shape * term.scale
        if term.active is None:
            total[0] += mean
            total[1] += mean * term.scale
            total[2] += 2 * mean * term.scale**2
        else:
            first, lost = term.copies * term.active * mean, (1 - term.active) * mean
            total[0] += first
            total[1] += first * (term.scale + lost)
            total[2] += first * (2 * term.scale**2 + lost * (3 * term.scale + 2 * lost - mean))
    return total


def mixed_cumulants(conditional: Floats, given: Floats) -> Floats:
    """Sum out U, the last axis but one, by the law of total cumulance."""
    mean = (conditional * given[0]).sum(axis=-2)
    offset = given[0] - mean[..., None, :]
    second, third = given[1] + offset**2, given[2] + offset * (3 * given[1] + offset**2)
    return np.array([mean, (conditional * second).sum(axis=-2), (conditional * third).sum(axis=-2)])


def log_generating_function(terms: list[Term], gap: Complexes) -> Complexes:
    """log E z^T, where `gap` is 1 - z and broadcasts against the terms."""
    total = np.zeros((), complex)
    for term in terms:
        log_value = -term.shape * special.log1p(term.scale * gap)
        if term.active is not None:
            # Kept off -1, where a volcano that is sure to erupt would give the logarithm of 0.
            change = np.minimum(term.active, 1 - 1e-15) * special.expm1(log_value)
            log_value = term.copies * special.log1p(change)
        total = total + log_value
    return total
