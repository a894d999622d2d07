"""Several uncertain recordings on one axis, their weighted sum U = Σ window_j π_j.

The weight of U is the convolution of the periods' factors. A saddlepoint approximation covers its
whole range, and tells where the posterior lies; there, the true convolution corrects it.
"""

from collections.abc import Sequence
from copy import copy
from typing import Self

import numpy as np
from numpy.polynomial import Chebyshev
from scipy import fft, interpolate, special

from hazprobe.arrays import Floats
from hazprobe.errors import ComputationError
from hazprobe.eruptions.integration.convolution import TiltedConvolution
from hazprobe.eruptions.integration.margins import Margin
from hazprobe.eruptions.integration.saddlepoint import saddlepoint
from hazprobe.eruptions.integration.scales import Scale, arcsinh_map, log_sinh_slope, sinh_map
from hazprobe.eruptions.integration.tiles import TileMass, shares_of
from hazprobe.quadrature import Rule, product_weights, running_integral

_TILT_SPACING = 1.5
"""The distance between the means of neighbouring tilts, in standard deviations."""
_MOST_LATTICE_POINTS = 20_000_000
_LIGHT_NODE = 1e-4
"""The first level centres no tilt beyond the nodes of U that have this much mass."""
_RANGE = -5.0, 15.0
"""The weight is integrated finely only within this many e-folds of its smooth envelope."""


class SummedScale(Scale):
    """U, in log-odds of its range. Its weight is the saddlepoint's until `convolved` corrects it."""

    def __init__(self, factors: Sequence[Scale], window: Floats, eruptions: float) -> None:
        self.factors, self.window = factors, window
        ends = window @ np.array([factor.value(np.array([factor.low, factor.high])) for factor in factors])
        self.least, self.span = float(ends[0]), float(ends[1] - ends[0])
        self.saddlepoint = saddlepoint(factors, window, (ends[0], ends[1]), eruptions)
        self.low, self.high = -np.inf, np.inf
        self.knots = self.coordinate(self.saddlepoint.means)
        self.low, self.high = float(self.knots[0]), float(self.knots[-1])
        self.correction = np.zeros(1), np.ones(1)
        self.fineness: float | None = None

    def log_value(self, coordinate: Floats) -> Floats:
        return np.log(self.least + self.span * special.expit(sinh_map(coordinate)))

    def coordinate(self, value: Floats) -> Floats:
        odds = special.logit(np.clip((value - self.least) / self.span, 0, 1))
        return np.clip(arcsinh_map(odds), self.low, self.high)

    def log_weight(self, coordinate: Floats) -> Floats:
        odds = sinh_map(coordinate)
        log_slope = special.log_expit(odds) + special.log_expit(-odds) + log_sinh_slope(coordinate)
        log_density = self._log_saddlepoint(coordinate) + np.log(np.interp(coordinate, *self.correction))
        return log_density + log_slope + float(np.log(self.span))

    def log_weight_on(self, rule: Rule) -> Floats:
        """A convolution has kinks, and even poles, which a Gauss rule samples badly.

        So what a smooth envelope leaves of it is integrated finely against each node's own polynomial.
        """
        at_nodes = self.log_weight(rule.nodes)
        if self.fineness is None:
            return at_nodes
        count, width = len(rule.nodes), rule.high - rule.low
        knots = rule.low + width * running_integral(count)[0]
        lattice = self.correction[0]
        points = np.union1d(knots, lattice[(lattice > rule.low) & (lattice < rule.high)])
        fine, sample = self.log_weight(points), np.searchsorted(points, knots[8::16])
        envelope = Chebyshev.fit(points[sample], fine[sample], min(count // 3, 12))
        ratio = np.exp(np.clip(fine - envelope(points), *_RANGE))
        running = np.cumulative_sum((ratio[1:] + ratio[:-1]) / 2 * np.diff(points), include_initial=True)
        means = np.diff(np.interp(knots, points, running)) / np.maximum(np.diff(knots), 1e-300)
        sampled = np.clip(at_nodes - envelope(rule.nodes), *_RANGE)
        log_weight: Floats = at_nodes - sampled + np.log(product_weights(means, count))
        return log_weight

    def _log_saddlepoint(self, coordinate: Floats) -> Floats:
        log_width: Floats = np.interp(
            coordinate, self.knots, np.log(self.saddlepoint.sds * np.sqrt(2 * np.pi))
        )
        return self.saddlepoint.exponent(self.log_value(coordinate)) - log_width

    def recording_margins(self, masses: Sequence[TileMass], axis: int) -> tuple[list[Margin], float]:
        """Each period's margin, and their total: see `TiltedConvolution.margins`."""
        assert self.fineness is not None, "only a convolved scale has margins"
        shares = shares_of(masses)[0]

        def log_rest(values: Floats) -> Floats:
            """The posterior of U over its weight, which is smooth where the weight is not."""
            total, logs = np.full(len(values), -np.inf), np.log(np.maximum(values, 1e-300))
            for mass, share in zip(masses, shares, strict=True):
                rule, tile = mass.tile.rules[axis], mass.tile
                density = np.maximum(share * mass.margins[axis] / rule.weights, 1e-300)
                knots, distinct = np.unique(tile.log_values[axis], return_index=True)
                at_knots = (np.log(density) - tile.log_weights[axis])[distinct]
                curve = interpolate.make_interp_spline(knots, at_knots, k=5 if len(knots) > 5 else 1)
                low, high = self.log_value(np.array([rule.low, rule.high]))
                inside = (logs >= low) & (logs <= high)
                total[inside] = np.logaddexp(total[inside], curve(logs[inside]))
            return total

        # The lattices are made again, since those of all the groups together would not fit in memory.
        nodes = np.concatenate([mass.tile.rules[axis].nodes for mass in masses])
        weights = np.concatenate(
            [share * mass.margins[axis] for mass, share in zip(masses, shares, strict=True)]
        )
        heavy = nodes[weights > _LIGHT_NODE / self.fineness**8]
        return self._convolution(heavy.min(), heavy.max(), self.fineness).margins(log_rest)

    def _convolution(self, low: float, high: float, fineness: float) -> TiltedConvolution:
        """Return the convolution under tilts whose means span the coordinates `low` to `high`."""
        last = min(int(np.searchsorted(self.knots, high)), len(self.knots) - 1)
        first = max(min(int(np.searchsorted(self.knots, low)) - 1, last - 1), 0)
        tilts = self.saddlepoint.tilts[first : last + 1]
        distance = np.r_[0, self.saddlepoint.between()[first:last].cumsum()]
        count = int(distance[-1] / _TILT_SPACING) + 2
        points = fft.next_fast_len(int(128 * fineness * (len(self.factors) + 1)), real=True)
        if count * points * len(self.factors) > _MOST_LATTICE_POINTS:
            raise ComputationError(
                "the counts are too large for so many uncertain recordings; fix some, or merge periods"
            )
        chosen = np.interp(np.linspace(0, distance[-1], count), distance, tilts)
        return TiltedConvolution(self.factors, self.window, chosen, points, int(192 * fineness))

    def convolved(self, low: float, high: float, fineness: float) -> Self:
        """This scale with the true weight between the coordinates `low` and `high`.

        The lattices have `fineness` times the points of the first level's.
        """
        convolution = self._convolution(low, high, fineness)
        values, log_density = convolution.log_density(self.least, self.least + self.span)
        exact, coordinates = copy(self), self.coordinate(values)
        # A ratio, and not its logarithm, so that interpolation keeps the mass of a spike.
        exact.correction = coordinates, np.exp(log_density - self._log_saddlepoint(coordinates))
        exact.fineness = fineness
        return exact
