"""The later count's generating function, as a mixture over a few of the posterior's nodes.

Nodes at which the count has nearly the same mean, variance and skewness are merged into one of
them, which is stretched to their common mean. Its law is then used exactly, with every group's U.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from hazprobe.arrays import Floats, Ints
from hazprobe.eruptions.checks.later.conditional import (
    Complexes,
    Points,
    Term,
    cumulants,
    log_generating_function,
)
from hazprobe.eruptions.checks.later.nodes import LaterTile
from hazprobe.eruptions.integration.tiles import SHARE
from hazprobe.quadrature import gauss_rule

_NEGLIGIBLE_MASS = 1e-9
_TINY = 1e-100
_MOST_VALUES_AT_ONCE = 500_000


def _cells(weights: Floats, moments: Floats) -> tuple[Ints, Floats]:
    """The cell that each node falls in, and the logarithm of its squared coefficient of variation.

    `moments` holds three cumulants for each node.
    """
    mean, variance, third = np.maximum(moments[0], _TINY), np.maximum(moments[1], _TINY), moments[2]
    log_mean = np.log(mean)
    # What is small beside the Poisson's own variance need not be told apart.
    log_variation = np.log(variance / mean**2 + 0.01 / (1 + mean))
    skew = np.arcsinh(third / np.exp(2 * log_variation + 3 * log_mean))
    # A cell's width in the mean is a fraction of its own sd, or too little to hold much of the posterior.
    overall_sd = np.sqrt(weights @ (log_mean - weights @ log_mean) ** 2)
    width = np.minimum(np.maximum(0.1 * np.sqrt(mean + variance) / mean, 0.002 * overall_sd), 0.15)
    octave = np.floor(np.log2(width / 0.15))
    keys = np.floor([log_mean / (0.15 * 2**octave), octave, log_variation / 0.1, skew / 0.15]).astype(
        np.int64
    )
    keys -= keys.min(axis=1, keepdims=True)
    return np.unique(np.ravel_multi_index(tuple(keys), keys.max(axis=1) + 1), return_inverse=True)[
        1
    ], log_variation


def _representatives(weights: Floats, moments: Floats) -> tuple[Ints, Floats, Floats]:
    """For each cell: a heavy node near its centre, the cell's weight, and its mean over that node's."""
    cells, log_variation = _cells(weights, moments)
    cell_weights = np.bincount(cells, weights)
    centre, mean = (np.bincount(cells, weights * x) / cell_weights for x in (log_variation, moments[0]))
    order = np.lexsort((np.abs(log_variation - centre[cells]) / 0.005 - np.log(weights), cells))
    chosen = order[np.searchsorted(cells[order], np.arange(len(cell_weights)))]
    return chosen, cell_weights.astype(float), mean / np.maximum(moments[0, chosen], _TINY)


def _heavy(weights: Floats) -> Ints:
    """All but the lightest, which together are negligible."""
    order = np.argsort(weights)
    return np.sort(order[weights[order].cumsum() > _NEGLIGIBLE_MASS])


@dataclass(frozen=True)
class _Batch:
    """Representatives from one tile, on the last axis."""

    weights: Floats
    groups: list[tuple[Floats, list[Term]]]
    """For each group, the probabilities of its U, on the first axis, and its terms there."""

    @classmethod
    def of(cls, later: LaterTile, nodes: Ints, weights: Floats, stretch: Floats) -> Self:
        tile = later.mass.tile
        share, pair = np.divmod(nodes, len(tile.scale))
        points = Points(
            tile.log_values[SHARE][share], tile.shape[pair], tile.scale[pair], later.years * stretch
        )
        mean, variance, _ = later.cumulants[:, share, pair]
        yardstick = np.minimum(np.sqrt(mean + variance), mean / 2) + _TINY
        groups = []
        for index, group in later.groups.items():
            probabilities, uncertain = tile.conditional(index)[share, :, pair], tile.uncertain(index)
            means = cumulants(points.terms(group, uncertain, tile.integrand.order))[0]
            # Few values of U do, where it moves the count by little.
            order = 3 + int(np.minimum(np.ptp(means, axis=0) / yardstick, len(uncertain)).max())
            if order < len(uncertain) and uncertain.all():
                logs, probabilities = gauss_rule(
                    np.tile(np.log(uncertain.T), (len(nodes), 1)), probabilities, order
                )
                uncertain = np.clip(np.exp(logs.T), uncertain.min(), uncertain.max())
            groups.append((probabilities.T, list(points.terms(group, uncertain, tile.integrand.order))))
        return cls(weights, groups)

    def log_values(self, gaps: Complexes) -> Complexes:
        total = np.log(self.weights) + 0j
        for probabilities, terms in self.groups:
            logs = log_generating_function(terms, gaps[:, None, None]) + np.log(probabilities + 1e-300)
            total = total + _log_sum(logs, axis=1)
        return _log_sum(total, axis=1)


def _log_sum(logs: Complexes, axis: int) -> Complexes:
    if logs.shape[axis] == 1:
        return logs.squeeze(axis)
    peak = logs.real.max(axis=axis, keepdims=True)
    total: Complexes = np.log(np.exp(logs - peak).sum(axis=axis) + 1e-300) + peak.squeeze(axis)
    return total


class Mixture:
    def __init__(self, tiles: Sequence[LaterTile]) -> None:
        weights = np.concatenate([later.weights.ravel() for later in tiles])
        moments = np.hstack([later.cumulants.reshape(3, -1) for later in tiles])
        self.mean = float(weights @ moments[0])
        self.sd = float(np.sqrt(self.mean + weights @ (moments[1] + (moments[0] - self.mean) ** 2)))
        nodes = _heavy(weights)
        chosen, weights, stretch = _representatives(weights[nodes], moments[:, nodes])
        kept = _heavy(weights)
        nodes, weights, stretch = nodes[chosen[kept]], weights[kept] / weights[kept].sum(), stretch[kept]
        self._batches = []
        for later in tiles:
            own = (nodes >= 0) & (nodes < later.mass.weights.size)
            if own.any():
                self._batches.append(_Batch.of(later, nodes[own], weights[own], stretch[own]))
            nodes -= later.mass.weights.size

    def log_generating_function(self, log_z: Complexes) -> Complexes:
        """log E z^T, for z within the unit circle."""
        gaps, logs = -np.expm1(log_z), []
        for batch in self._batches:
            size = len(gaps) * max(probabilities.size for probabilities, _ in batch.groups)
            parts = np.array_split(gaps, min(1 + size // _MOST_VALUES_AT_ONCE, len(gaps)))
            logs.append(np.concatenate([batch.log_values(part) for part in parts]))
        return _log_sum(np.array(logs), axis=0)
