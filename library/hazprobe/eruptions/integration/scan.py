"""Upper bounds on the log posterior density within one box, from a coarse grid.

A parabola rises above the nearer of two nodes by at most an eighth of its second difference. The
bound at a node is its own value plus twice that on each axis. It is a heuristic, since the log
density is no parabola, so the levels of `adaptive` also test that a deeper cut changes nothing.
"""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from hazprobe.arrays import Floats, Ints
from hazprobe.eruptions.integration.tiles import CV, RATE, SHARE, SHARED_AXES, Tile, log_integral
from hazprobe.quadrature import legendre_rule

RESOLVED_DEPTH = 11.0
"""`Region.nodes_needed` keeps aliasing below exp(-this) of the peak."""
_RISE_OF_A_RESOLVED_PEAK = 1.5
"""Nodes that allow no greater rise between them are close enough for their sum to be trusted."""


@dataclass(frozen=True)
class Region:
    """A scanned box. The lists have an array for each axis."""

    box: Floats
    """The least and the greatest coordinate on each axis, as (axes, 2)."""
    nodes: list[Floats]
    drops: list[Floats]
    """The slice through each node lies at least this far below the peak, in the log density."""
    nodes_needed: Floats
    """(axes,): how many Gauss nodes across the box resolve its sharpest conditional density."""

    @property
    def counts(self) -> Ints:
        return np.array([len(nodes) for nodes in self.nodes])

    @property
    def drop(self) -> float:
        """The whole box lies at least this far below the peak."""
        return float(self.drops[0].min())

    def within(self, depth: float, *, interpolate: bool) -> Floats:
        """The part of the box less than `depth` below the peak: out to the next node, or to the crossing."""
        box = self.box.copy()
        for axis, (nodes, drops) in enumerate(zip(self.nodes, self.drops, strict=True)):
            live = np.flatnonzero(drops <= max(depth, drops.min()))
            for side, inside, outside in ((0, live[0], live[0] - 1), (1, live[-1], live[-1] + 1)):
                if 0 <= outside < len(nodes):
                    # The root of the drop is linear in a normal tail, and errs outwards in a longer one.
                    near, far = max(drops[inside], 0) ** 0.5, drops[outside] ** 0.5
                    part = max((depth**0.5 - near) / (far - near), 0.1) if interpolate else 1
                    box[axis, side] = nodes[inside] + part * (nodes[outside] - nodes[inside])
        return box


@cache
def _concavity_matrix(size: int) -> Floats:
    """Return the matrix from values at Gauss nodes to minus their second derivative times the gap²."""
    nodes = legendre_rule(size)[0]
    gaps = np.diff(nodes)
    matrix = np.zeros((size, size))
    for row in range(size):
        centre = min(max(row, 1), size - 2)
        left, right = gaps[centre - 1], gaps[centre]
        stencil = np.array([-1 / left, 1 / left + 1 / right, -1 / right]) * 2 / (left + right)
        matrix[row, centre - 1 : centre + 2] = stencil * gaps[max(row - 1, 0) : row + 1].max() ** 2
    return matrix


def _concavity(values: Floats, axis: int) -> Floats:
    """Minus the second difference along an axis, or 0 where the values are convex."""
    size = values.shape[axis]
    if axis == values.ndim - 1:
        concavity = values.reshape(-1, size) @ _concavity_matrix(size).T
    else:
        concavity = _concavity_matrix(size) @ values.reshape(int(np.prod(values.shape[:axis])), size, -1)
    return np.maximum(concavity, 0, out=concavity).reshape(values.shape)


def _add_rise_to_edges(bound: Floats, values: Floats, axis: int) -> None:
    """The outer nodes stop a quarter of a gap short of the box, where the density may still be rising."""
    bound, values = bound.swapaxes(0, axis), values.swapaxes(0, axis)
    for outer, inner in ((0, 1), (-1, -2)):
        bound[outer] += 0.25 * np.maximum(values[outer] - values[inner], 0)


def _upper_bound(values: Floats, axes: list[int]) -> tuple[Floats, list[Floats]]:
    """The most that the function can be near each node, and its concavity along each of `axes`."""
    concavities = [_concavity(values, axis) for axis in axes]
    bound = np.zeros_like(values)
    for concavity in concavities:
        bound += concavity
    bound *= 0.25
    bound += values
    for axis in axes:
        _add_rise_to_edges(bound, values, axis)
    return bound, concavities


def _log_integral_error(factor: Floats) -> Floats:
    """Return the possible error of `log_integral`, where a narrow peak in U falls between nodes."""
    if factor.shape[1] == 1:
        return np.zeros_like(factor[:, 0])
    rise = _upper_bound(factor, [1])[0].max(axis=1) - factor.max(axis=1)
    error: Floats = np.maximum(rise - _RISE_OF_A_RESOLVED_PEAK, 0)
    return error


def _offset_to_peaks(tile: Tile, lower_bound: Floats, peaks: Floats) -> Floats:
    """What to add to the log density to measure it from the nearest of the `peaks`, which are updated."""
    moments = tile.log_moments()
    np.maximum(peaks, [(lower_bound + moment).max() for moment in moments], out=peaks)
    offset = np.full(lower_bound.shape, -np.inf)
    for moment, peak in zip(moments, peaks, strict=True):
        np.maximum(offset, moment - peak, out=offset)
    return offset


def _nodes_needed(bound: Floats, concavities: list[Floats], axes: list[int]) -> Floats:
    """A normal bump of sd σ, on nodes a gap g apart, aliases by exp(-2π²σ²/g²) of its own height.

    The concavity is g²/σ² at the scan's gap. `bound` is the height, measured from the peak.
    """
    e_folds = np.clip(bound + RESOLVED_DEPTH, 0, RESOLVED_DEPTH)
    greatest = np.array([np.multiply(each, e_folds, out=each).max() for each in concavities])
    needed: Floats = np.array(bound.shape)[axes] * np.sqrt(greatest / 2) / np.pi
    return needed


def scan(tile: Tile, peaks: Floats) -> Region:
    """Bound the density on a tile, one group's U at a time with the others summed out.

    `peaks`, of shape (4,), holds the greatest values yet seen of the log density plus each of
    `Tile.log_moments`. It is raised in place, and the region's drops are from the nearest of them.
    """
    shared = tile.log_shared_factor()
    classes, rules = tile.integrand.likelihood.classes, tile.rules[SHARED_AXES:]
    block = tile.block(slice(None), slice(None))

    @lru_cache(maxsize=1)  # All the groups' factors together could fill the memory.
    def factor(number: int) -> Floats:
        return block.log_group_factor(classes.first_groups[number])

    integrals, errors = np.empty((2, len(rules), *shared.shape))
    for number, rule in enumerate(rules):
        integrals[number] = log_integral(factor(number), rule).reshape(shared.shape)
        errors[number] = _log_integral_error(factor(number)).reshape(shared.shape)
    density = shared + np.einsum("c,ctkm->tkm", classes.sizes, integrals)
    error = np.einsum("c,ctkm->tkm", classes.sizes, errors)
    offset = _offset_to_peaks(tile, density - error, peaks) + error

    height = np.full(shared.shape, -np.inf)
    group_drops, needed = [], np.zeros(len(tile.rules))
    for number, rule in enumerate(rules):
        joint = (
            factor(number).reshape(len(shared), -1, *shared.shape[1:])
            + (density - integrals[number])[:, None]
        )
        free = np.flatnonzero(np.array(joint.shape) > 1).tolist()
        bound, concavities = _upper_bound(joint, free)
        # A density in U becomes a mass when multiplied by a typical width of its peak.
        bound += (offset - errors[number] + np.log((rule.high - rule.low) / 4 or 1))[:, None]
        axes = np.array([SHARE, SHARED_AXES + number, CV, RATE])[free]
        needed[axes] = np.maximum(needed[axes], _nodes_needed(bound, concavities, free))
        np.maximum(height, bound.max(axis=1), out=height)
        group_drops.append(-bound.max(axis=0).max(axis=(1, 2)))
    drops = [-height.max(axis=others) for others in ((CV, RATE), (SHARE, RATE), (SHARE, CV))]
    return Region(tile.box, [rule.nodes for rule in tile.rules], drops + group_drops, needed)
