"""The posterior's nodes, close enough together for the later count's laws at them to blend.

If the later window says more than the record did, the law at one node is narrower than the gap
to the next node's, and their mixture would be a staircase.
"""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from hazprobe.arrays import Bools, Floats
from hazprobe.errors import ComputationError
from hazprobe.eruptions.checks.later.cells import NEGLIGIBLE_MASS
from hazprobe.eruptions.checks.later.conditional import Points, cumulants
from hazprobe.eruptions.exposure import GroupStatistics
from hazprobe.eruptions.integration.plan import tiles_over
from hazprobe.eruptions.integration.tiles import CV, RATE, SHARE, SHARED_AXES, Block, TileMass
from hazprobe.eruptions.posterior import Posterior

_FACTORS = 1.4 ** np.arange(19)
_MOST_RIPPLE = 3e-4
_MOST_RELATIVE_RIPPLE = 0.02
_LEAST_TAIL = 1e-6
_FAR_TAIL_WIDTH = 0.25
"""The sd in log c of the nodes that make a tail of 1e-6, where k/c is about 14."""
_HARMLESS_SHARE = 0.05
"""A U that gives less of the variance than this has nodes to spare."""
_MOST_NODES = 400_000_000


class LaterGroup(NamedTuple):
    """The volcanoes of one group whose later eruptions count. `copies` groups are just like it."""

    number: int
    statistics: GroupStatistics
    copies: int


class LaterTile:
    """A tile, and the later count at the nodes that matter. Arrays are indexed as the tile's are."""

    def __init__(
        self, mass: TileMass, share: float, heavy: Bools, groups: list[LaterGroup], years: float
    ) -> None:
        self.mass, self.groups, self.years = mass, groups, years
        self.weights = np.zeros_like(mass.weights)
        """The posterior probabilities, or 0 at the nodes that are left out."""
        self.cumulants = np.zeros((3, *heavy.shape))
        """The later count's first three cumulants at each node, with every U summed out."""
        self._blocks = mass.tile.blocks(heavy)
        self._swayed = np.zeros(len(groups))
        """Each group's probability that its U gives more than a harmless share of the variance."""
        for block in self._blocks:
            self.weights[block.index] = weights = share * mass.weights[block.index]
            parts = np.array([self._summed_over_u(block, group) for group in groups])
            total = np.tensordot([group.copies for group in groups], parts[:, :3], 1)
            self.cumulants[:, *block.index] = total
            self._swayed += np.tensordot(parts[:, 3] > _HARMLESS_SHARE * (total[0] + total[1]), weights)

    def _given_u(self, block: Block, group: LaterGroup) -> list[Floats]:
        """The probability of each node of the group's U, then the cumulants of the group's count there."""
        points, tile = Points(block.log_share, block.shape, block.scale, self.years), block.tile
        terms = points.terms(group.statistics, tile.uncertain(group.number), tile.integrand.order)
        return list(np.broadcast_arrays(block.conditional(group.number), *cumulants(terms)))

    def _summed_over_u(self, block: Block, group: LaterGroup) -> list[Floats]:
        """The group's three cumulants, by the law of total cumulance, and U's own part of the second."""
        conditional, first, second, third = self._given_u(block, group)
        over_u = partial(np.einsum, "tup,tup->tp")
        mean = over_u(conditional, first)
        offset = first - mean[:, None]
        moment = conditional * offset
        from_u = over_u(moment, offset)
        moment_terms = 3 * over_u(moment, second) + over_u(moment * offset, offset)
        return [mean, over_u(conditional, second) + from_u, over_u(conditional, third) + moment_terms, from_u]

    def _refinement_of_u(self, group: LaterGroup) -> float:
        weights, sharpness = [], []
        for block in self._blocks:
            conditional, first, second, _ = self._given_u(block, group)
            mean, excess, _ = self.cumulants[:, *block.index]
            rest = mean + np.maximum(excess - _spread(conditional, first, 1)[:, 0], 0)
            of_scale = _sharpness(np.log(second + 1e-300) / 2, _FAR_TAIL_WIDTH**2, 1)
            sharpness.append(np.hstack([*np.maximum(_sharpness(first, rest[:, None], 1), of_scale)]))
            weights.append(np.hstack([*self.weights[block.index][:, None] * conditional]))
        return _refinement(np.hstack(weights), np.hstack(sharpness), 0)

    def refinements(self) -> Floats:
        """Return the factor by which each axis needs more nodes. One with enough smooths the later ones."""
        counts = self.mass.tile.counts
        factors = np.ones(len(counts))
        for group, swayed in zip(self.groups, self._swayed, strict=True):
            if swayed > _MOST_RELATIVE_RIPPLE * _LEAST_TAIL:
                axis = self.mass.tile.axis(group.number)
                factors[axis] = max(factors[axis], self._refinement_of_u(group))
        weights, mean, variance = (
            values.reshape(counts[:SHARED_AXES])
            for values in (self.weights, self.cumulants[0], self.cumulants[0] + self.cumulants[1])
        )
        for axis in (axis for axis in (RATE, SHARE, CV) if counts[axis] > 1):
            # A node beside one that is left out has no known gap, and next to no weight.
            of_mean = _sharpness(np.where(weights > 0, mean, np.nan), variance, axis)
            factors[axis] = _refinement(weights, np.fmax(of_mean, self._far_tail_sharpness(axis)), axis)
            variance = variance + np.minimum(_spread(weights, mean, axis), mean**2)
        return factors

    def _far_tail_sharpness(self, axis: int) -> Floats:
        """The far upper tail comes from large values of μκ², however broad the law at each node is."""
        power = {SHARE: 0, CV: 2, RATE: 1}[axis]
        sharpness = _sharpness(power * self.mass.tile.log_values[axis], _FAR_TAIL_WIDTH**2, 0)
        sharpness *= self.mass.margins[axis].cumsum() > 0.5
        return sharpness.reshape(-1, *[1] * (SHARED_AXES - 1 - axis))


def _sharpness(values: Floats, variance: Floats | float, axis: int) -> Floats:
    """The squared gap between neighbouring nodes' values, over the variance that has to bridge it."""
    sharpness: Floats = np.gradient(values, axis=axis) ** 2 / (variance + 1e-200)
    return sharpness


def _spread(weights: Floats, values: Floats, axis: int) -> Floats:
    """The variance of the values along one axis."""
    weights = weights / (weights.sum(axis=axis, keepdims=True) + 1e-300)
    offsets = values - (weights * values).sum(axis=axis, keepdims=True)
    spread: Floats = (weights * offsets**2).sum(axis=axis, keepdims=True)
    return spread


def _refinement(weights: Floats, sharpness: Floats, axis: int) -> float:
    """Bumps of weight w and sd σ, a gap g apart, leave a ripple of w exp(-2π²σ²/g²)/π in their tails."""
    others = tuple(other for other in range(weights.ndim) if other != axis)
    margin = weights.sum(axis=others)
    tails = np.minimum(margin.cumsum(), margin[::-1].cumsum()[::-1])
    allowed = np.minimum(_MOST_RIPPLE, _MOST_RELATIVE_RIPPLE * np.maximum(tails, _LEAST_TAIL))
    for factor in _FACTORS:
        ripples = weights * np.exp(-2 * (np.pi * factor) ** 2 / (sharpness + 1e-100))
        if (ripples.sum(axis=others) <= np.pi * factor * allowed).all():
            break
    return float(factor)


def later_tiles(posterior: Posterior, groups: list[LaterGroup], years: float) -> list[LaterTile]:
    """The cumulants of the groups' count in `years` recorded years, on each of the posterior's tiles."""
    tiles = zip(posterior.masses, posterior.shares, posterior.heavy_nodes(NEGLIGIBLE_MASS), strict=True)
    return [LaterTile(mass, share, heavy, groups, years) for mass, share, heavy in tiles]


def blended_tiles(posterior: Posterior, groups: list[LaterGroup], years: float) -> list[LaterTile]:
    """The `later_tiles`, with more nodes wherever the laws at neighbouring ones would not blend."""
    tiles = later_tiles(posterior, groups, years)
    finer = [np.ceil(later.mass.tile.counts * later.refinements()).astype(np.int64) for later in tiles]
    added = [
        counts for counts, later in zip(finer, tiles, strict=True) if (counts > later.mass.tile.counts).any()
    ]
    if not added:
        return tiles
    if sum(counts[:SHARED_AXES].prod() * counts[SHARED_AXES:].sum() for counts in added) > _MOST_NODES:
        raise ComputationError(
            "the later window says so much more than the periods that its forecast cannot be resolved. "
            "Shorten it, or narrow the priors"
        )
    masses = []
    for mass, counts in zip(posterior.masses, finer, strict=True):
        if (counts == mass.tile.counts).all():
            masses.append(mass)
        else:
            masses += [part.integrate() for part in tiles_over(mass.tile.integrand, mass.tile.box, counts)]
    return later_tiles(replace(posterior, masses=masses), groups, years)
