"""The later count's generating function, as a mixture over a few of the posterior's nodes.

At each of them the law is exact, with every group's U summed out.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from hazprobe.arrays import Floats, Ints
from hazprobe.eruptions.checks.later.cells import representatives
from hazprobe.eruptions.checks.later.complex_logs import Complexes, log_sum_exp
from hazprobe.eruptions.checks.later.conditional import Points, Term, cumulants, log_generating_function
from hazprobe.eruptions.checks.later.nodes import LaterTile
from hazprobe.eruptions.integration.tiles import SHARE, Block
from hazprobe.quadrature import gauss_rule

_TINY = 1e-100
_MOST_VALUES_AT_ONCE = 20_000


@dataclass(frozen=True)
class _Batch:
    """The representative nodes of one tile, which lie along the last axis."""

    weights: Floats
    groups: list[tuple[int, Floats, list[Term]]]
    """Each `LaterGroup`'s copies, the probabilities of its U as (U, node), and its terms there."""

    @classmethod
    def of(cls, later: LaterTile, nodes: Ints, weights: Floats, rescaling: Floats) -> Self:
        tile = later.mass.tile
        share, pair = np.divmod(nodes, len(tile.scale))
        block = Block(tile, (share, pair), tile.log_values[SHARE][share], tile.shape[pair], tile.scale[pair])
        points = Points(block.log_share, block.shape, block.scale, later.years * rescaling)
        mean, variance, _ = later.cumulants[:, share, pair]
        resolution = np.minimum(np.sqrt(mean + variance), mean / 2) + _TINY
        groups = []
        for number, group, copies in later.groups:
            probabilities, uncertain = block.conditional(number).T, tile.uncertain(number)
            means = cumulants(points.terms(group, uncertain, tile.integrand.order))[0]
            # Few values of U do, where it moves the count by little.
            order = 3 + int(np.minimum(np.ptp(means, axis=0) / resolution, len(uncertain)).max())
            if order < len(uncertain) and uncertain.all():
                logs, probabilities = gauss_rule(
                    np.tile(np.log(uncertain.T), (len(nodes), 1)), probabilities, order
                )
                uncertain = np.clip(np.exp(logs.T), uncertain.min(), uncertain.max())
            groups.append(
                (copies, probabilities.T, list(points.terms(group, uncertain, tile.integrand.order)))
            )
        return cls(weights, groups)

    def log_values(self, gaps: Complexes) -> Complexes:
        total = np.log(self.weights) + 0j
        for copies, probabilities, terms in self.groups:
            logs = log_generating_function(terms, gaps[:, None, None]) + np.log(probabilities + 1e-300)
            total = total + copies * log_sum_exp(logs, axis=1)
        return log_sum_exp(total, axis=1)


class Mixture:
    """G(z) = Σ_nodes weight Π_g Σ_U P(U) G_g(z; node, U), with the count's `mean` and `sd`."""

    def __init__(self, tiles: Sequence[LaterTile]) -> None:
        weights = np.concatenate([later.weights.ravel() for later in tiles])
        moments = np.hstack([later.cumulants.reshape(3, -1) for later in tiles])
        self.mean = float(weights @ moments[0])
        self.sd = float(np.sqrt(self.mean + weights @ (moments[1] + (moments[0] - self.mean) ** 2)))
        nodes, weights, rescaling = representatives(weights, moments)
        self._batches = []
        for later in tiles:
            own = (nodes >= 0) & (nodes < later.mass.weights.size)
            if own.any():
                self._batches.append(_Batch.of(later, nodes[own], weights[own], rescaling[own]))
            nodes -= later.mass.weights.size

    def log_generating_function(self, log_z: Complexes) -> Complexes:
        """log G, at a vector of log z with z within the unit circle."""
        gaps, logs = -np.expm1(log_z), []
        for batch in self._batches:
            size = len(gaps) * max(probabilities.size for _, probabilities, _ in batch.groups)
            parts = np.array_split(gaps, min(1 + size // _MOST_VALUES_AT_ONCE, len(gaps)))
            logs.append(np.concatenate([batch.log_values(part) for part in parts]))
        return log_sum_exp(np.array(logs), axis=0)
