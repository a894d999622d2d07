"""The density of U = Σ window_j π_j to within a small factor, over its whole range.

With w the density, let Z(t) = ∫ w(U) exp(-t U) dU, which is the product of the periods' own Z_j. The
tilted density w(U) exp(-t U)/Z(t) has a mean m and an sd s, which are sums over the periods too.
Taking it as normal at its own mean gives the saddlepoint approximation

    w(m) ≈ exp(I(m))/(s √2π),   I(m) = log Z(t) + t m.

Running through t spares solving m(t) = U. Since dI/dm = t, cubic Hermite pieces in log m join the
tilts, and follow a power law exactly.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hazprobe.arrays import Floats
from hazprobe.eruptions.integration.scales import Scale
from hazprobe.eruptions.integration.tilting import tilted

_MOST_MISS = 0.2
"""The largest error allowed in the exponent, halfway between two tilts."""
_MOST_LOG_SD_STEP = 0.6
_MOST_HALVINGS = 24


class Saddlepoint(NamedTuple):
    """t, m, s and I(m), each (tilts,), by rising mean and so by falling tilt."""

    tilts: Floats
    means: Floats
    sds: Floats
    exponents: Floats

    def exponent(self, log_value: Floats) -> Floats:
        """Return the exponent I at these values of log U."""
        log_means, slopes = np.log(self.means), self.tilts * self.means
        left = np.clip(np.searchsorted(log_means, log_value) - 1, 0, len(log_means) - 2)
        width = log_means[left + 1] - log_means[left]
        rise, part = self.exponents[left + 1] - self.exponents[left], (log_value - log_means[left]) / width
        start, end = slopes[left] * width - rise, slopes[left + 1] * width - rise
        cubic: Floats = self.exponents[left] + part * (rise + (1 - part) * ((1 - part) * start - part * end))
        return cubic

    def between(self) -> Floats:
        """Each pair of neighbouring tilts' distance, in standard deviations."""
        return -np.diff(self.tilts) * np.maximum(self.sds[1:], self.sds[:-1])


def _at(factors: Sequence[Scale], window: Floats, tilts: Floats) -> Saddlepoint:
    parts = [tilted(f, tilts * years, cells=48, depth=14) for f, years in zip(factors, window, strict=True)]
    means = window @ np.array([part.mean for part in parts])
    sds = np.sqrt(window**2 @ np.array([part.variance for part in parts]))
    return Saddlepoint(tilts, means, sds, np.sum([part.log_total for part in parts], axis=0) + tilts * means)


def _usable(table: Floats, least: float, most: float) -> Saddlepoint:
    """Sort the tilts, and drop those whose means round to a neighbour's or to an end."""
    table = table[:, np.argsort(-table[0])]
    _, means, sds, _ = table
    distinct = np.r_[True, means[1:] > np.maximum.accumulate(means)[:-1] * (1 + 1e-12)]
    inside = (means > least * (1 + 1e-10)) & (means < most * (1 - 1e-10))
    return Saddlepoint(*table[:, distinct & inside & (sds > 0)])


def saddlepoint(
    factors: Sequence[Scale], window: Floats, ends: tuple[float, float], eruptions: float
) -> Saddlepoint:
    """The table for these `factors` and their `window` (periods,), in years, between U's two `ends`.

    The tilts reach beyond any that so many `eruptions` can call for. I(m) bends sharply where a factor
    meets a bound, so tilts are added until the cubics hold.
    """
    reach = np.log(1e4 * (eruptions + 1e4))
    upward, downward = -np.exp(np.arange(reach, -2, -0.5)), np.exp(np.arange(-2, reach + 10, 0.25))
    table = _usable(np.array(_at(factors, window, np.r_[upward, 0, downward] / (ends[1] - ends[0]))), *ends)
    unsettled = np.ones(len(table.tilts), bool)
    for _ in range(_MOST_HALVINGS):
        # A cubic can pass through one test point by chance, but a bend also shows as a jump in the sd.
        bent = np.abs(np.diff(np.log(table.sds))) > _MOST_LOG_SD_STEP
        halved = (table.between() > 2) & (unsettled[1:] | unsettled[:-1] | bent)
        if not halved.any():
            break
        added = _at(factors, window, (table.tilts[1:] + table.tilts[:-1])[halved] / 2)
        missed = np.abs(table.exponent(np.log(added.means)) - added.exponents) > _MOST_MISS
        table = _usable(np.hstack([table, added]), *ends)
        unsettled = np.isin(table.tilts, added.tilts[missed])
    return table
