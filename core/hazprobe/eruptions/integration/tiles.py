"""The unnormalised posterior on one tensor grid.

The axes are θ, κ and μ, then one U for each group. Given the first three the groups are
independent, so each U is summed out alone and their costs add.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hazprobe.arrays import Floats, Ints
from hazprobe.eruptions.integration.scales import Scale
from hazprobe.eruptions.likelihood import Likelihood
from hazprobe.quadrature import Rule, gauss_legendre

SHARE, CV, RATE = range(3)
SHARED_AXES = 3
_MOST_KEPT_NODES = 4_000_000


@dataclass(frozen=True)
class Integrand:
    likelihood: Likelihood
    scales: Sequence[Scale]
    order: int
    """How many Gauss nodes stand for a group's distinct exposures, where they are many."""

    @property
    def bounds(self) -> Floats:
        return np.array([(scale.low, scale.high) for scale in self.scales])

    def tile(self, box: Floats, counts: Ints) -> "Tile":
        pairs = zip(box.tolist(), counts.tolist(), strict=True)
        return Tile(self, [gauss_legendre(low, high, count) for (low, high), count in pairs])


@dataclass(frozen=True)
class Tile:
    """Arrays are indexed (θ, pair) or (θ, U, pair), where a pair is a (κ, μ) with μ running fastest."""

    integrand: Integrand
    rules: Sequence[Rule]

    @cached_property
    def log_values(self) -> list[Floats]:
        return [scale.log_value(rule.nodes) for scale, rule in self._axes]

    @cached_property
    def log_weights(self) -> list[Floats]:
        return [scale.log_weight_on(rule) for scale, rule in self._axes]

    @property
    def _axes(self) -> list[tuple[Scale, Rule]]:
        return list(zip(self.integrand.scales, self.rules, strict=True))

    @property
    def counts(self) -> Ints:
        return np.array([len(rule.nodes) for rule in self.rules])

    @property
    def box(self) -> Floats:
        return np.array([(rule.low, rule.high) for rule in self.rules])

    @cached_property
    def shape(self) -> Floats:
        """α, for each pair."""
        shapes = self.integrand.likelihood.shape(np.exp(self.log_values[CV]))
        return np.repeat(shapes, len(self.log_values[RATE]))

    @cached_property
    def scale(self) -> Floats:
        """1/β, for each pair."""
        return np.exp(2 * self.log_values[CV][:, None] + self.log_values[RATE]).ravel()

    def uncertain(self, group: int) -> Floats:
        """U, as a column."""
        return np.exp(self.log_values[SHARED_AXES + group])[:, None]

    def log_shared_factor(self) -> Floats:
        """The priors of θ, κ and μ and the likelihood's terms outside the groups, as (θ, κ, μ)."""
        likelihood, log_values = self.integrand.likelihood, self.log_values
        share, cv, rate = self.log_weights[:SHARED_AXES]
        pairs = likelihood.rate_term(np.exp(log_values[CV])[:, None], log_values[RATE]) + cv[:, None] + rate
        return (likelihood.share_term(log_values[SHARE]) + share)[:, None, None] + pairs

    def log_group_factor(self, group: int) -> Floats:
        """All that depends on the group's U, as a density in its coordinate."""
        likelihood, axis = self.integrand.likelihood, SHARED_AXES + group
        return likelihood.group_term(
            likelihood.groups[group],
            self.uncertain(group),
            self.log_weights[axis][:, None],
            self.log_values[SHARE][:, None, None],
            self.shape,
            self.scale,
            self.integrand.order,
        )

    def _sum_out(self, group: int) -> tuple[Floats, Floats, Floats]:
        """The group's factor over its peak in U, the integral of that, and the log of the peak."""
        factor = self.log_group_factor(group)
        peak = factor.max(axis=1)
        factor -= peak[:, None]
        np.exp(factor, out=factor)
        return factor, self.rules[SHARED_AXES + group].weights @ factor, peak

    def conditional(self, group: int) -> Floats:
        """The probability of each node of the group's U, given θ and the pair."""
        factor, integral, _ = self._sum_out(group)
        factor *= self.rules[SHARED_AXES + group].weights[:, None]
        factor /= integral[:, None]
        return factor

    def integrate(self) -> "TileMass":
        groups = range(len(self.rules) - SHARED_AXES)
        log_density = self.log_shared_factor()
        shape = log_density.shape
        keep = log_density.size * self.counts[SHARED_AXES:].sum() <= _MOST_KEPT_NODES or len(groups) == 1
        kept = {}
        for group in groups:
            factor, integral, peak = summed = self._sum_out(group)
            log_density += (np.log(integral) + peak).reshape(shape)
            if keep:
                kept[group] = summed
        top = log_density.max()
        share, cv, rate = (rule.weights for rule in self.rules[:SHARED_AXES])
        mass = np.exp(log_density - top) * (cv[:, None] * rate) * share[:, None, None]
        total = mass.sum()
        mass /= total
        pair_mass = mass.sum(axis=0)
        margins = [mass.sum(axis=(1, 2)), pair_mass.sum(axis=1), pair_mass.sum(axis=0)]
        weights = mass.reshape(len(share), -1)
        for group in groups:
            factor, integral, _ = kept[group] if keep else self._sum_out(group)
            density = (factor @ (weights / integral)[:, :, None]).sum(axis=0)[:, 0]
            margins.append(density * self.rules[SHARED_AXES + group].weights)
        return TileMass(self, float(top + np.log(total)), weights, margins)


@dataclass(frozen=True)
class TileMass:
    """A tile's integral, and how it is spread: `weights` and each of the `margins` sum to 1."""

    tile: Tile
    log_mass: float
    weights: Floats
    margins: list[Floats]


def shares_of(masses: Sequence[TileMass]) -> tuple[Floats, float]:
    """Each tile's share of the whole integral, and the log of that integral."""
    log_masses = np.array([mass.log_mass for mass in masses])
    total = float(np.logaddexp.reduce(log_masses))
    return np.exp(log_masses - total), total
