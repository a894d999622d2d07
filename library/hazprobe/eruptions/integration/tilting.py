"""A recording probability given the volcanoes' rates.

If the rates add up to Λ, a period's π has the density prior(π) π^X exp(-Λ Δ π), independently of
every other period's. So the posterior of the recordings is a mixture of products of these
exponentially tilted factors, whatever the rest of the model does.
"""

from dataclasses import dataclass

import numpy as np

from hazprobe.arrays import Floats, Ints
from hazprobe.eruptions.integration.margins import Margin, cell_pieces, margin_of
from hazprobe.eruptions.integration.scales import Scale

_SCAN = np.linspace(0, 1, 13)
_MOST_ZOOMS = 40
_END_WEIGHTS = 1 + np.array([2, -3, 1]) / 24
"""The outermost cells' weights, which add Euler and Maclaurin's h²f′/24 to the midpoint rule."""


@dataclass(frozen=True)
class Tilted:
    """One factor at several tilts, a row each, on equal cells of its scale's coordinate.

    `nodes`, `values`, `log_density` and `masses` are (tilts, cells), and the rest are (tilts,).
    """

    scale: Scale
    low: Floats
    step: Floats
    nodes: Floats
    values: Floats
    log_density: Floats
    masses: Floats
    log_total: Floats
    """log Z(t), the log of the tilted factor's integral."""
    mean: Floats
    variance: Floats

    @property
    def high(self) -> Floats:
        return self.low + self.step * float(self.masses.shape[1])

    def cdf(self, values: Floats) -> Floats:
        """Return the CDF at `values` (tilts, any), with the density taken as linear across a cell."""
        positions = (self.scale.coordinate(values) - self.low[:, None]) / self.step[:, None]
        slopes = np.clip(np.gradient(self.masses, axis=1), -2 * self.masses, 2 * self.masses)
        below = np.cumulative_sum(self.masses, axis=1, include_initial=True)
        cell, part = _cell_and_part(positions, self.masses.shape[1])
        curved: Floats = self.masses.take(cell) - slopes.take(cell) * (1 - part) / 2
        return below[:, :-1].take(cell) + part * curved

    def margin(self, masses: Floats) -> Margin:
        """The margin that has these masses in the cells."""
        return margin_of(self.scale, cell_pieces(self.nodes, self.step, masses))

    def draw(self, generator: np.random.Generator) -> Floats:
        """One value for each tilt, with the log density taken as linear across a cell."""
        slopes = np.clip(np.gradient(self.log_density, axis=1), -50, 50)
        slopes[np.abs(slopes) < 1e-6] = 1e-6
        below = self.masses.cumsum(axis=1)
        rows = np.arange(len(below))
        cells = (below < below[:, -1:] * generator.random((len(rows), 1))).sum(axis=1)
        slope = slopes[rows, cells]
        within = np.log1p(generator.random(len(rows)) * np.expm1(slope)) / slope
        return self.scale.value(self.low + self.step * (cells + within))


def _cell_and_part(positions: Floats, cells: int) -> tuple[Ints, Floats]:
    """Split each row's fractional columns into a flat index into (rows, `cells`) and a remainder."""
    positions = np.clip(positions, 0, cells)
    left = np.minimum(positions.astype(np.int64), cells - 1)
    return left + cells * np.arange(len(left))[:, None], positions - left


def interpolate_rows(table: Floats, positions: Floats) -> Floats:
    """Read each row of `table` at fractional column indices, flat beyond its ends."""
    cell, part = _cell_and_part(positions, table.shape[1] - 1)
    values: Floats = table[:, :-1].take(cell) + part * np.diff(table).take(cell)
    return values


def _cell_masses(heights: Floats) -> Floats:
    """Return the cells' masses from their central densities, with the midpoint rule's h²f″/24 added."""
    second = np.diff(heights, 2)
    masses = np.maximum(heights + np.column_stack([second[:, 0], second, second[:, -1]]) / 24, 0)
    masses /= masses.sum(axis=1, keepdims=True)
    return masses


def tilted(scale: Scale, tilts: Floats, *, cells: int, depth: float) -> Tilted:
    """weight(π) exp(-t π)/Z(t) for each of the `tilts` t, which have no unit.

    Each gets `cells` cells over the range where its log density is within `depth` of its peak.
    """
    low, high = np.full(len(tilts), scale.low), np.full(len(tilts), scale.high)
    zooming = np.arange(len(tilts))
    for _ in range(_MOST_ZOOMS):
        start, width = low[zooming], high[zooming] - low[zooming]
        nodes = start + width * _SCAN[:, None]
        heights = scale.log_weight(nodes) - tilts[zooming] * scale.value(nodes)
        live = heights >= heights.max(axis=0) - depth
        first = _SCAN[np.maximum(live.argmax(axis=0) - 1, 0)]
        last = _SCAN[np.minimum(len(_SCAN) - live[::-1].argmax(axis=0), len(_SCAN) - 1)]
        low[zooming], high[zooming] = start + width * first, start + width * last
        zooming = zooming[(last - first < 0.55) & (width > 1e-11)]
        if not len(zooming):
            break
    step = (high - low) / cells
    nodes = low[:, None] + step[:, None] * (np.arange(cells) + 0.5)
    values = scale.value(nodes)
    log_density = scale.log_weight(nodes) - tilts[:, None] * values
    peak = log_density.max(axis=1)
    heights = np.exp(log_density - peak[:, None])
    # The midpoint rule's error at a bound is small, but the evidence adds it up over all the groups.
    terms = heights * np.r_[_END_WEIGHTS, np.ones(cells - 6), _END_WEIGHTS[::-1]]
    total = terms.sum(axis=1)
    mean = np.vecdot(terms, values) / total
    variance = np.vecdot(terms, (values - mean[:, None]) ** 2) / total
    log_total = np.log(total * step) + peak
    return Tilted(
        scale, low, step, nodes, values, log_density, _cell_masses(heights), log_total, mean, variance
    )
