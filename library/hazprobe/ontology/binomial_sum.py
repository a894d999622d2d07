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
    """The characteristic function φ of each branch's total, at t_m = 2πm / (2·reach + 1), m = 1, 2, ..."""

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

    def frequencies(self) -> Floats:
        """Return each t_m. Those past a branch's last have a φ of 0, and are held at π to avoid a pole."""
        multiples = np.arange(1, self.values.shape[1] + 1)
        return np.asarray(np.minimum(2 * np.pi * multiples / (2 * self.reach[:, None] + 1), np.pi))

    def tail_and_mass(self, count: int, direction: Floats, damping: Floats) -> tuple[Floats, Floats]:
        """Σ exp(−damping·j) P(X = k + direction·j) over j from 0 to the reach, and P(X = k)."""
        t, terms, period = self.frequencies(), self.reach + 1, 2 * self.reach + 1
        step = damping[:, None] + 1j * direction[:, None] * t
        at_count = self.values * np.exp(-1j * t * count)
        waves = (at_count * np.expm1(-step * terms[:, None]) / np.expm1(-step)).real.sum(axis=1)
        constant = terms * special.exprel(-damping * terms) / special.exprel(-damping)
        return (constant + 2 * waves) / period, (1 + 2 * at_count.real.sum(axis=1)) / period


@dataclass(frozen=True)
class _Survival:
    """P(X ≥ k) within each branch's window: a straight line, plus a polynomial in exp(−i t₁ k)."""

    end: Floats
    """The first count above the window."""
    period: Floats
    coefficients: NDArray[np.complex128]
    """The polynomial's coefficients, by power and branch."""

    @classmethod
    def of(cls, spectrum: _Spectrum) -> "_Survival":
        end, period = np.round(spectrum.mean) + spectrum.reach + 1, 2 * spectrum.reach + 1
        t = spectrum.frequencies()
        waves = spectrum.values / -np.expm1(-1j * t)
        at_end = (waves * np.exp(-1j * t * end[:, None])).sum(axis=1)
        return cls(end, period, np.vstack([-at_end, waves.T]))

    def at_least(self, count: int) -> Floats:
        turn = np.exp(-2j * np.pi * (count % self.period) / self.period)
        waves = np.polynomial.polynomial.polyval(turn, self.coefficients, tensor=False).real
        terms = self.end - count
        inside = (terms > 0) & (terms < self.period)
        return np.where(inside, np.clip((terms + 2 * waves) / self.period, 0, 1), terms > 0)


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
        return np.concatenate([survival.at_least(count) for survival in self._survivals])

    @cached_property
    def _survivals(self) -> list[_Survival]:
        return [_Survival.of(_Spectrum.of(log_odds, self.years)) for log_odds in self._log_odds()]

    def _log_odds(self) -> Iterator[Floats]:
        """Yield the log odds as [branch, site], in blocks small enough to stay in the processor's cache."""
        size = max(1, _VALUES_AT_ONCE // max(len(self.years), 8))
        for start in range(0, self.rates.shape[1], size):
            rates = np.ascontiguousarray(self.rates[:, start : start + size].T)
            with np.errstate(divide="ignore"):
                log_odds = rates + np.log(-np.expm1(-rates))
            yield np.clip(log_odds, -_CERTAIN, _CERTAIN)


def _tilted_tails(count: int, log_odds: Floats, years: Floats) -> Floats:
    """Return both tails. The far one is Σ_j P_θ(k ± j) exp(−|θ|j), times E[exp(θ(X − k))]."""
    upper = (special.expit(log_odds) @ years < count) | (count == years.sum())
    direction = np.where(upper, 1.0, -1.0)
    # Half a count short of k is always inside the support, so the tilt is finite.
    tilt = direction * np.maximum(direction * _tilt_to(count - direction / 2, log_odds, years), 0)
    tilted = log_odds + tilt[:, None]
    log_scale = (np.logaddexp(0, tilted) - np.logaddexp(0, log_odds)) @ years - tilt * count
    far, mass = np.exp(log_scale) * _Spectrum.of(tilted, years).tail_and_mass(count, direction, np.abs(tilt))
    near = 1 - far + mass
    return np.where(upper, [far, near], [near, far])


def _tilt_to(target: Floats, log_odds: Floats, years: Floats) -> Floats:
    """Find the θ that brings each branch's mean close to its target, by bracketed Newton steps."""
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
