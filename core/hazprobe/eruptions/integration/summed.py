"""Several uncertain recordings on one axis, their weighted sum U = Σ window_j π_j.

The weight of U is the convolution of the factors prior(π_j) π_j^X_j. It spans thousands of
e-folds, so it is computed in overlapping stretches, each exponentially tilted until it is a
plain bump that an FFT convolves. A saddlepoint approximation covers the whole range first, to
tell which stretches matter. Leaving one factor out of the convolution gives that period's margin.
"""

from collections.abc import Sequence
from copy import copy
from typing import Self

import numpy as np
from scipy import fft, special

from hazprobe.arrays import Floats
from hazprobe.errors import ComputationError
from hazprobe.eruptions.integration.margins import Margin
from hazprobe.eruptions.integration.scales import Scale
from hazprobe.eruptions.integration.tilting import interpolate_rows, tilted

_TILT_SPACING = 1.5
"""Between the means of neighbouring tilts, in standard deviations."""
_MOST_LATTICE_POINTS = 20_000_000
_FFT_NOISE = 1e-12
_BEND = 3.0


class SummedScale(Scale):
    """U, in log-odds of its range. Its weight is the saddlepoint's until `convolved` corrects it."""

    def __init__(self, factors: Sequence[Scale], window: Floats, eruptions: float) -> None:
        self.factors, self.window = factors, window
        ends = window @ np.array([factor.value(np.array([factor.low, factor.high])) for factor in factors])
        self.least, self.span = float(ends[0]), float(ends[1] - ends[0])
        reach = np.log(1e4 * (eruptions + 1e4))
        upward, downward = -np.exp(np.arange(reach, -2, -0.5)), np.exp(np.arange(-2, reach + 10, 0.125))
        tilts = np.r_[upward, 0, downward][::-1] / self.span
        parts = [
            tilted(f, tilts * years, cells=48, depth=14) for f, years in zip(factors, window, strict=True)
        ]
        means = window @ np.array([part.mean for part in parts])
        sds = np.sqrt(window**2 @ np.array([part.variance for part in parts]))
        distinct = np.r_[True, means[1:] > np.maximum.accumulate(means)[:-1] * (1 + 1e-12)]
        usable = distinct & (means > self.least * (1 + 1e-10)) & (means < ends[1] * (1 - 1e-10)) & (sds > 0)
        self.tilts, self.means, self.sds = tilts[usable], means[usable], sds[usable]
        self.exponents = np.sum([part.log_total for part in parts], axis=0)[usable] + self.tilts * self.means
        self.low, self.high = -np.inf, np.inf
        self.knots = self.coordinate(self.means)
        self.low, self.high = float(self.knots[0]), float(self.knots[-1])
        self.correction = np.zeros(1), np.zeros(1)
        self.stretches: Stretches | None = None

    def log_value(self, coordinate: Floats) -> Floats:
        return np.log(self.least + self.span * special.expit(_BEND * np.sinh(coordinate / _BEND)))

    def coordinate(self, value: Floats) -> Floats:
        odds = special.logit(np.clip((value - self.least) / self.span, 0, 1))
        return np.clip(_BEND * np.arcsinh(odds / _BEND), self.low, self.high)

    def log_weight(self, coordinate: Floats) -> Floats:
        odds = _BEND * np.sinh(coordinate / _BEND)
        log_slope = special.log_expit(odds) + special.log_expit(-odds) + np.log(np.cosh(coordinate / _BEND))
        log_density = self._saddlepoint(coordinate) + np.interp(coordinate, *self.correction)
        return log_density + log_slope + float(np.log(self.span))

    def _saddlepoint(self, coordinate: Floats) -> Floats:
        """The exponent's slope in U is the tilt, so cubics in log U follow it, and a power law exactly."""
        log_means, log_value = np.log(self.means), self.log_value(coordinate)
        left = np.clip(np.searchsorted(self.knots, coordinate) - 1, 0, len(self.knots) - 2)
        width = log_means[left + 1] - log_means[left]
        rise, part = self.exponents[left + 1] - self.exponents[left], (log_value - log_means[left]) / width
        start, end = ((self.tilts * self.means)[index] * width - rise for index in (left, left + 1))
        exponent = self.exponents[left] + part * (rise + (1 - part) * ((1 - part) * start - part * end))
        log_density: Floats = exponent - np.interp(
            coordinate, self.knots, np.log(self.sds * np.sqrt(2 * np.pi))
        )
        return log_density

    def convolved(self, low: float, high: float, fineness: float) -> Self:
        """This scale with the true weight between the coordinates `low` and `high`, and a little beyond."""
        # Rates are positive, so no upward tilt is ever needed: the level one covers all above its mean.
        last = min(int(np.searchsorted(self.knots, high)) + 1, int((self.tilts >= 0).sum()) - 1)
        first = max(min(int(np.searchsorted(self.knots, low)) - 2, last - 1), 0)
        tilts, sds = self.tilts[first : last + 1], self.sds[first : last + 1]
        distance = np.r_[0, np.cumsum(-np.diff(tilts) * np.maximum(sds[1:], sds[:-1]))]
        count = int(distance[-1] / _TILT_SPACING) + 2
        points = fft.next_fast_len(int(128 * fineness * (len(self.factors) + 1)), real=True)
        if count * points * len(self.factors) > _MOST_LATTICE_POINTS:
            raise ComputationError(
                "the counts are too large for so many uncertain recordings; fix some, or merge periods"
            )
        exact = copy(self)
        chosen = np.interp(np.linspace(0, distance[-1], count), distance, tilts)
        exact.stretches = Stretches(self.factors, self.window, chosen, points, int(192 * fineness))
        values, log_density = exact.stretches.log_density(self.least, self.least + self.span)
        coordinates = self.coordinate(values)
        exact.correction = coordinates, log_density - self._saddlepoint(coordinates)
        return exact


class Stretches:
    """The distribution of U under each of several falling tilts, on a lattice of its own."""

    def __init__(
        self, factors: Sequence[Scale], window: Floats, tilts: Floats, points: int, cells: int
    ) -> None:
        self.window, self.tilts = window, tilts
        self.parts = [
            tilted(f, tilts * years, cells=cells, depth=22) for f, years in zip(factors, window, strict=True)
        ]
        lows = window[:, None] * np.array([part.scale.value(part.low) for part in self.parts])
        highs = window[:, None] * np.array([part.scale.value(part.high) for part in self.parts])
        means = window[:, None] * np.array([part.mean for part in self.parts])
        self.step = (highs - lows).sum(axis=0)[:, None] / (points - len(factors) - 1)
        edges = self.step * np.arange(int(((highs - lows) / self.step.T).max()) + 3)
        rows = zip(self.parts, lows, window, strict=True)
        masses = np.array([np.diff(part.cdf((low[:, None] + edges) / years)) for part, low, years in rows])
        # Each lattice is placed by its mean, so that a factor narrower than a cell is not displaced.
        self.origins = means - np.vecdot(masses, edges[:, :-1])
        self.spectra = fft.rfft(masses, points)
        self.masses = fft.irfft(self.spectra.prod(axis=0), points)
        self.values = self.origins.sum(axis=0)[:, None] + self.step * np.arange(points)
        self.means = means.sum(axis=0)

    def _say(self) -> Floats:
        """Each stretch's say at its lattice points. The says at one U add up to 1."""
        position = np.interp(self.values, self.means, np.arange(len(self.means)))
        say: Floats = np.maximum(1 - np.abs(position - np.arange(len(self.means))[:, None]), 0)
        return say

    def log_density(self, least: float, most: float) -> tuple[Floats, Floats]:
        """Values of U, and the untilted convolution at each. The lattice blurs the very ends of the range."""
        blur = self.step * (len(self.parts) + 1) / 2
        inside = (self.values > least + blur) & (self.values < most - blur)
        sound = (self._say() > 0.5) & inside & (self.masses > 1e4 * _FFT_NOISE)
        rows = np.nonzero(sound)[0]
        offsets = np.sum([part.log_total for part in self.parts], axis=0) - np.log(self.step[:, 0])
        values = self.values[sound]
        return values, np.log(self.masses[sound]) + offsets[rows] + self.tilts[rows] * values

    def margins(self, total: Margin) -> tuple[list[Margin], float]:
        """Each recording's margin, given that of U; and the share of U's mass that no stretch reached."""
        edges = np.column_stack([self.values, self.values[:, -1:] + self.step]) - self.step / 2
        reached = self.masses > _FFT_NOISE
        posterior = np.diff(total.cdf(edges)) * self._say() * reached
        ratio = fft.rfft(posterior / np.where(reached, self.masses, 1))
        margins = []
        for index, part in enumerate(self.parts):
            others = np.delete(self.spectra, index, axis=0).prod(axis=0)
            support = np.maximum(fft.irfft(ratio * others.conj(), self.values.shape[1]), 0)
            positions = (self.window[index] * part.values - self.origins[index][:, None]) / self.step
            margins.append(part.margin(part.masses * interpolate_rows(support, positions)))
        return margins, abs(1 - float(posterior.sum()))
