"""The unnormalised posterior on one tensor grid, a tile.

The axes are θ, κ and μ, then one U for each class of groups with equal statistics. Given the first
three the groups are independent, so each U is summed out alone and their costs add:

    p(θ, κ, μ) ∝ shared(θ, κ, μ) Π_g ∫ factor_g(U; θ, κ, μ) dU.

Arrays are indexed (θ, pair) or (θ, U, pair), where a pair is a (κ, μ) with μ running fastest.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hazprobe.arrays import Bools, Floats, Ints
from hazprobe.eruptions.exposure import GroupTerms
from hazprobe.eruptions.integration.scales import Scale
from hazprobe.eruptions.likelihood import Likelihood, group_term
from hazprobe.quadrature import Rule, gauss_legendre, sparse_interpolation

SHARE, CV, RATE = range(3)
SHARED_AXES = 3
_NODES_A_BLOCK = 100_000
"""Small enough that a few arrays of them stay in the processor's cache."""
_NODES_OF_ALL_GROUPS = 2_000_000
_FEWEST_PAIRS_A_BLOCK = 32
_FEWEST_NODES_TO_SKIP = 500_000
_MOST_INTERPOLATION_ERROR = 2.0
"""No node is skipped if the interpolated log mass is off by more than this."""


@dataclass(frozen=True)
class Integrand:
    """The likelihood, and a coordinate with its prior weight for each axis."""

    likelihood: Likelihood
    scales: Sequence[Scale]
    order: int
    """How many Gauss nodes stand for a group's distinct exposures, where they are many."""
    depth: float = np.inf
    """Nodes that lie this far below their tile's peak, in log mass, may be skipped."""

    @property
    def bounds(self) -> Floats:
        return np.array([(scale.low, scale.high) for scale in self.scales])

    def tile(self, box: Floats, counts: Ints) -> "Tile":
        """Gauss rules of `counts` (axes,) nodes over `box` (axes, 2)."""
        pairs = zip(box.tolist(), counts.tolist(), strict=True)
        return Tile(self, [gauss_legendre(low, high, count) for (low, high), count in pairs])


@dataclass(frozen=True)
class Tile:
    integrand: Integrand
    rules: Sequence[Rule]

    @cached_property
    def log_values(self) -> list[Floats]:
        """The log of each axis's parameter at its nodes."""
        return [scale.log_value(rule.nodes) for scale, rule in self._axes]

    @cached_property
    def log_weights(self) -> list[Floats]:
        """The log of each axis's prior weight at its nodes."""
        return [scale.log_weight_on(rule) for scale, rule in self._axes]

    @property
    def _axes(self) -> list[tuple[Scale, Rule]]:
        return list(zip(self.integrand.scales, self.rules, strict=True))

    @cached_property
    def counts(self) -> Ints:
        return np.array([len(rule.nodes) for rule in self.rules])

    @property
    def box(self) -> Floats:
        return np.array([(rule.low, rule.high) for rule in self.rules])

    @cached_property
    def shape(self) -> Floats:
        """The Gamma shape α of each pair."""
        shapes = self.integrand.likelihood.shape(np.exp(self.log_values[CV]))
        return np.repeat(shapes, len(self.log_values[RATE]))

    @cached_property
    def scale(self) -> Floats:
        """The Gamma scale 1/β of each pair."""
        return np.exp(2 * self.log_values[CV][:, None] + self.log_values[RATE]).ravel()

    def axis(self, group: int) -> int:
        """Return the axis of the group's U."""
        return SHARED_AXES + self.integrand.likelihood.classes.of_group[group]

    def uncertain(self, group: int) -> Floats:
        """Return the nodes of the group's U, as a column."""
        return np.exp(self.log_values[self.axis(group)])[:, None]

    @cached_property
    def _terms(self) -> list[GroupTerms]:
        likelihood, order = self.integrand.likelihood, self.integrand.order
        return [likelihood.groups[g].terms(self.uncertain(g), order) for g in likelihood.classes.first_groups]

    def log_shared_factor(self) -> Floats:
        """The priors of θ, κ and μ and the likelihood's terms outside the groups, as (θ, κ, μ)."""
        likelihood, log_values = self.integrand.likelihood, self.log_values
        share, cv, rate = self.log_weights[:SHARED_AXES]
        pairs = likelihood.rate_term(np.exp(log_values[CV])[:, None], log_values[RATE]) + cv[:, None] + rate
        return (likelihood.share_term(log_values[SHARE]) + share)[:, None, None] + pairs

    def log_group_factor(self, group: int, log_share: Floats, shape: Floats, scale: Floats) -> Floats:
        """All that depends on the group's U, as a density in its coordinate. U is the last axis but one."""
        axis = self.axis(group)
        terms, log_weight = self._terms[axis - SHARED_AXES], self.log_weights[axis][:, None]
        return group_term(terms, log_weight, log_share, shape, scale)

    def block(self, shares: Ints | slice, pairs: Ints | slice) -> "Block":
        log_share = self.log_values[SHARE][shares, None, None]
        return Block(self, (shares, pairs), log_share, self.shape[pairs], self.scale[pairs])

    def blocks(self, wanted: Bools) -> list["Block"]:
        """Blocks that cover the `wanted` nodes, (θ, pair), and few others. No pair is in two.

        The mass lies along a ridge, so pairs that want about the same θ are put together.
        """
        pairs = np.flatnonzero(wanted.any(axis=0))
        starts, ends = wanted.argmax(axis=0), len(wanted) - wanted[::-1].argmax(axis=0)
        pairs = pairs[np.argsort((starts + ends)[pairs], kind="stable")]
        shares, nodes_of_u = (ends - starts)[pairs].max(initial=1), self.counts[SHARED_AXES:]
        step = min(_NODES_A_BLOCK // nodes_of_u.max(), _NODES_OF_ALL_GROUPS // nodes_of_u.sum()) // shares
        step = max(step, _FEWEST_PAIRS_A_BLOCK)
        runs = (pairs[at : at + step] for at in range(0, len(pairs), step))
        return [self.block(slice(starts[run].min(), ends[run].max()), run) for run in runs]

    def log_moments(self) -> list[Floats]:
        """The logs of 1, θ², κ² and μ². A far tail with no mass to speak of can still decide an sd."""
        squares = (2 * np.maximum(logs, -1e3) for logs in self.log_values[:SHARED_AXES])
        return [np.zeros(()), *np.ix_(*squares)]

    def _interpolated_groups(self) -> Floats:
        """Σ_g log ∫ factor_g dU, as (θ, κ, μ), from a third of the nodes of each axis."""
        chosen, matrices = zip(*map(sparse_interpolation, self.counts[:SHARED_AXES].tolist()), strict=True)
        block = self.block(chosen[SHARE], (chosen[CV][:, None] * self.counts[RATE] + chosen[RATE]).ravel())
        classes, rules = self.integrand.likelihood.classes, self.rules[SHARED_AXES:]
        sums = sum(
            size * log_integral(block.log_group_factor(group), rule)
            for group, size, rule in zip(classes.first_groups, classes.sizes, rules, strict=True)
        )
        by_pair = matrices[CV] @ np.reshape(sums, [*map(len, chosen)]) @ matrices[RATE].T
        return np.tensordot(matrices[SHARE], by_pair, 1)

    def integrate(self) -> "TileMass":
        """Most nodes of a large tile hold no mass, and the log density is smooth enough to foretell which."""
        share, cv, rate = np.ix_(*(np.log(rule.weights) for rule in self.rules[:SHARED_AXES]))
        log_shared, depth = self.log_shared_factor() + (cv + rate) + share, self.integrand.depth
        if log_shared.size * self.counts[SHARED_AXES:].sum() > _FEWEST_NODES_TO_SKIP and depth < np.inf:
            guess = log_shared + self._interpolated_groups()
            heights = [guess + moment for moment in self.log_moments()]
            wanted = np.any([height > height.max() - depth for height in heights], axis=0)
            mass = self._integrate(log_shared, wanted)
            found = np.log(mass.weights.reshape(guess.shape)[wanted] + 1e-300) + mass.log_mass
            if np.abs(found - guess[wanted]).max() < _MOST_INTERPOLATION_ERROR:
                return mass
        return self._integrate(log_shared, np.ones(log_shared.shape, bool))

    def _integrate(self, log_shared: Floats, wanted: Bools) -> "TileMass":
        counts = self.counts
        log_shared, blocks = log_shared.reshape(len(wanted), -1), self.blocks(wanted.reshape(len(wanted), -1))
        # One array holds every block's further classes: fresh memory would cost more than the arithmetic.
        largest = max(block.log_share.size * block.scale.size for block in blocks)
        memory = np.empty(largest * counts[SHARED_AXES + 1 :].sum())
        tops, masses, densities = zip(*(_masses(block, log_shared, memory) for block in blocks), strict=True)
        factors, weights = np.exp(np.array(tops) - max(tops)), np.zeros_like(log_shared)
        for block, factor, mass in zip(blocks, factors, masses, strict=True):
            weights[block.index] = factor * mass
        total = weights.sum()
        weights /= total
        pair_mass = weights.sum(axis=0).reshape(counts[CV], counts[RATE])
        margins = [weights.sum(axis=1), pair_mass.sum(axis=1), pair_mass.sum(axis=0)]
        by_class = np.split(factors @ np.array(densities) / total, counts[SHARED_AXES:-1].cumsum())
        margins += [
            density * rule.weights for density, rule in zip(by_class, self.rules[SHARED_AXES:], strict=True)
        ]
        return TileMass(self, float(max(tops) + np.log(total)), weights, margins)


@dataclass(frozen=True)
class Block:
    """Some of a tile's nodes. Its parameters broadcast against a column of U."""

    tile: Tile
    index: tuple[Ints | slice, Ints | slice]
    """Its place in an array of the tile's (θ, pair)."""
    log_share: Floats
    shape: Floats
    scale: Floats

    def log_group_factor(self, group: int) -> Floats:
        return self.tile.log_group_factor(group, self.log_share, self.shape, self.scale)

    def conditional(self, group: int) -> Floats:
        """The probability of each node of the group's U, given the other parameters."""
        factor = self.log_group_factor(group)
        factor -= factor.max(axis=-2, keepdims=True)
        np.exp(factor, out=factor)
        factor *= self.tile.rules[self.tile.axis(group)].weights[:, None]
        factor /= factor.sum(axis=-2, keepdims=True)
        return factor


def log_integral(log_factor: Floats, rule: Rule) -> Floats:
    """log ∫ factor dU, from (θ, U, pair) to (θ, pair)."""
    peak = log_factor.max(axis=1)
    integral: Floats = np.log(rule.weights @ np.exp(log_factor - peak[:, None])) + peak
    return integral


def _masses(block: Block, log_shared: Floats, memory: Floats) -> tuple[float, Floats, Floats]:
    """Return a block's peak log mass and, relative to it, its masses and each class's density of U."""
    tile, log_mass = block.tile, np.ascontiguousarray(log_shared[block.index])
    sums: list[tuple[Floats, Floats]] = []
    classes = tile.integrand.likelihood.classes
    for group, size, rule in zip(classes.first_groups, classes.sizes, tile.rules[SHARED_AXES:], strict=True):
        factor = log_factor = block.log_group_factor(group)
        peak = log_factor.max(axis=1)
        log_factor -= peak[:, None]
        if sums:
            factor, memory = memory[: factor.size].reshape(factor.shape), memory[factor.size :]
        integral = rule.weights @ np.exp(log_factor, out=factor)
        log_mass = log_mass + size * (np.log(integral) + peak)
        sums.append((factor, integral))
    top = log_mass.max()
    mass = np.exp(log_mass - top)
    densities = [(factor @ (mass / integral)[:, :, None]).sum(axis=0) for factor, integral in sums]
    return top, mass, np.concatenate(densities).ravel()


@dataclass(frozen=True)
class TileMass:
    """A tile's integral, and how it is spread: `weights` and each of the `margins` sum to 1."""

    tile: Tile
    log_mass: float
    weights: Floats
    """The share of the tile's mass at each node, as (θ, pair)."""
    margins: list[Floats]
    """The share of the mass at the nodes of each axis."""


def shares_of(masses: Sequence[TileMass]) -> tuple[Floats, float]:
    """Each tile's share of the whole integral, and the log of that integral."""
    log_masses = np.array([mass.log_mass for mass in masses])
    total = float(np.logaddexp.reduce(log_masses))
    return np.exp(log_masses - total), total
