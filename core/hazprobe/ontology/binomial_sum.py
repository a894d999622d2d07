"""The total of independent binomials with unequal probabilities, for many branches at once.

Convolving the sites' laws would cost the square of the total. Instead each branch's law is tilted by
exp(θx) until its mean is the observed count, which turns a far tail into a central probability, and that
is read from the characteristic function φ. The sum over frequencies is exact but for terms below
exp(−30), and has at most about forty terms however long the records are.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import special

from hazprobe.arrays import Floats

_NEGLIGIBLE = 30.0
# Log odds this far out stand for 0 and 1: whatever needs them underflows to a probability of zero.
_CERTAIN = 800.0
_VALUES_AT_ONCE = 2**15


@dataclass(frozen=True)
class _Spectrum:
    """φ of each branch's total, at the frequencies t_m = 2πm / (2·reach + 1) for m = 1, 2, ..."""

    mean: Floats
    reach: Floats
    """The total lies within this many counts of its mean, but for a negligible chance."""
    values: NDArray[np.complex128]

    @classmethod
    def of(cls, log_odds: Floats, years: Floats) -> "_Spectrum":
        yes = special.expit(log_odds)
        spread = yes * special.expit(-log_odds)
        variance = spread @ years
        # Bernstein's inequality, with room for a count that is a standard deviation off the mean.
        third = _NEGLIGIBLE / 3
        reach = np.ceil(third + np.sqrt(third**2 + 2 * _NEGLIGIBLE * variance) + np.sqrt(variance) + 1)
        # |φ(t)| ≤ exp(−2σ² sin²(t/2)) tells where the frequencies may stop.
        widest = 2 * np.arcsin(np.sqrt(_NEGLIGIBLE / np.maximum(2 * variance, _NEGLIGIBLE)))
        last = np.floor(widest * (2 * reach + 1) / (2 * np.pi))
        values = np.empty((len(yes), int(last.max())), dtype=np.complex128)
        for m in range(1, values.shape[1] + 1):
            t = (2 * np.pi * m / (2 * reach + 1))[:, None]
            versine = 2 * np.sin(t / 2) ** 2
            log_size = np.log1p(np.maximum(-2 * versine * spread, -1 + 1e-16)) @ years / 2
            phase = np.arctan2(yes * np.sin(t), 1 - yes * versine) @ years
            values[:, m - 1] = np.where(m <= last, np.exp(log_size + 1j * phase), 0)
        return cls(yes @ years, reach, values)

    def damped_sum(self, start: int, direction: Floats, damping: Floats, terms: Floats) -> Floats:
        """Σ exp(−damping·j) P(X = start + direction·j), over j from 0 to terms − 1."""
        period = 2 * self.reach + 1
        t = 2 * np.pi * np.arange(1, self.values.shape[1] + 1) / period[:, None]
        step = damping[:, None] + 1j * direction[:, None] * t
        # Frequencies past a branch's last one carry a zero, and may fall on a pole of the series.
        step = np.where(self.values == 0, 1, step)
        series = np.expm1(-step * terms[:, None]) / np.expm1(-step)
        waves = (self.values * np.exp(-1j * t * start) * series).real.sum(axis=1)
        constant = terms * special.exprel(-damping * terms) / special.exprel(-damping)
        return np.asarray((constant + 2 * waves) / period)


@dataclass(frozen=True)
class BinomialSum:
    """Years with an exceedance, totalled over sites: `rates[site, branch]` and `years[site]`."""

    rates: Floats
    years: Floats

    def tails(self, count: int) -> tuple[Floats, Floats]:
        """P(X ≥ k) and P(X ≤ k) for each branch, with small relative error."""
        blocks = [_tilted_tails(count, log_odds, self.years) for log_odds in self._log_odds()]
        at_least, at_most = np.clip(np.concatenate(blocks, axis=1), 0, 1)
        return (
            at_least if count > 0 else np.ones_like(at_least),
            at_most if count < self.years.sum() else np.ones_like(at_most),
        )

    def coarse_at_least(self, count: int) -> Floats:
        """P(X ≥ k) for each branch to an absolute 1e-12. After the first count, others cost little."""
        blocks = []
        for spectrum in self._spectra:
            one, terms = np.ones_like(spectrum.mean), np.round(spectrum.mean) + spectrum.reach - count + 1
            inside = (terms > 0) & (terms <= 2 * spectrum.reach)
            tail = spectrum.damped_sum(count, one, 0 * one, terms) if inside.any() else one
            blocks.append(np.where(inside, tail, terms > 0))
        return np.asarray(np.clip(np.concatenate(blocks), 0, 1))

    @cached_property
    def _spectra(self) -> list[_Spectrum]:
        return [_Spectrum.of(log_odds, self.years) for log_odds in self._log_odds()]

    def _log_odds(self) -> Iterator[Floats]:
        """Blocks of branches, as [branch, site], small enough to stay in the processor's cache."""
        size = max(1, _VALUES_AT_ONCE // max(len(self.years), 8))
        for start in range(0, self.rates.shape[1], size):
            rates = np.ascontiguousarray(self.rates[:, start : start + size].T)
            with np.errstate(divide="ignore"):
                log_odds = rates + np.log(-np.expm1(-rates))
            yield np.clip(log_odds, -_CERTAIN, _CERTAIN)


def _tilted_tails(count: int, log_odds: Floats, years: Floats) -> Floats:
    """Both tails. The one away from the mean is Σ_j P_θ(k ± j) exp(−|θ|j), times E[exp(θ(X − k))]."""
    upper = (special.expit(log_odds) @ years < count) | (count == years.sum())
    direction = np.where(upper, 1.0, -1.0)
    # Half a count short of k is always inside the support, so the tilt is finite.
    tilt = direction * np.maximum(direction * _tilt_to(count - direction / 2, log_odds, years), 0)
    tilted = log_odds + tilt[:, None]
    log_scale = (np.logaddexp(0, tilted) - np.logaddexp(0, log_odds)) @ years - tilt * count
    spectrum, scale = _Spectrum.of(tilted, years), np.exp(log_scale)
    far = scale * spectrum.damped_sum(count, direction, np.abs(tilt), spectrum.reach + 1)
    near = 1 - far + scale * spectrum.damped_sum(count, direction, np.abs(tilt), np.ones_like(tilt))
    return np.where(upper, [far, near], [near, far])


def _tilt_to(target: Floats, log_odds: Floats, years: Floats) -> Floats:
    """θ that brings each branch's mean close to its target: Newton's steps, kept inside a bracket."""
    total = years.sum()
    wanted = special.logit(target / total)
    low, high = wanted - log_odds.max(axis=1), wanted - log_odds.min(axis=1)
    tilt = np.clip(0, low, high)
    active = np.arange(len(tilt))
    while active.size:
        yes = special.expit(log_odds[active] + tilt[active, None])
        mean, variance = yes @ years, (yes * (1 - yes)) @ years
        miss = mean - target[active]
        high[active[miss > 0]], low[active[miss < 0]] = tilt[active[miss > 0]], tilt[active[miss < 0]]
        with np.errstate(all="ignore"):
            step = (wanted[active] - special.logit(mean / total)) * mean * (1 - mean / total) / variance
        unsettled = np.abs(miss) > np.maximum(0.25, np.sqrt(variance) / 4)
        active, newton = active[unsettled], (tilt[active] + step)[unsettled]
        margin = (high - low)[active] / 100
        usable = (newton > low[active] + margin) & (newton < high[active] - margin)
        tilt[active] = np.where(usable, newton, (low + high)[active] / 2)
    return np.asarray(tilt)
