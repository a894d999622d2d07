"""Simultaneous bands for the distribution function of uniform scores [SBV22].

At each of K points z, the number of scores up to z is Binomial(n, z). A band cuts the same tail γ
from both sides of each. The chance that some point leaves it follows from a recursion: the
counts between points are independent Poisson variables, given that they add up to n.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import fft, special

from hazprobe.arrays import Floats, Ints

MOST_INTERVALS = 100
_LEAST_TAIL = 1e-12
"""A smaller tail is lost in rounding, so the sum over the points serves as a bound."""
_LONGEST_DIRECT_CONVOLUTION = 400_000


def binomial_tails(count: Ints, trials: int, probability: Floats) -> tuple[Floats, Floats]:
    """P(X ≥ count) and P(X ≤ count), for counts from 0 to `trials`."""
    at_least = special.betainc(np.maximum(count, 1), trials - count + 1, probability)
    at_most = special.betainc(np.maximum(trials - count, 1), count + 1, 1 - probability)
    return np.where(count > 0, at_least, 1), np.where(count < trials, at_most, 1)


def _convolve(first: Floats, second: Floats) -> Floats:
    if len(first) * len(second) < _LONGEST_DIRECT_CONVOLUTION:
        return np.convolve(first, second)
    size = len(first) + len(second) - 1
    padded = fft.next_fast_len(size, real=True)
    return fft.irfft(fft.rfft(first, padded) * fft.rfft(second, padded), padded)[:size]


def _poisson(counts: Ints, mean: float) -> Floats:
    return np.exp(special.xlogy(counts, mean) - mean - special.gammaln(counts + 1))


@dataclass(frozen=True)
class Bands:
    """The simultaneous bands for a sample of `size` scores."""

    size: int

    @cached_property
    def points(self) -> Floats:
        """The z at which the scores are counted: equally spaced within 0 to 1."""
        intervals = min(self.size + 1, MOST_INTERVALS)
        return np.arange(1, intervals) / intervals

    def counts(self, scores: Floats) -> Ints:
        """How many of the `size` scores are at most each of the `points`."""
        return np.searchsorted(np.sort(scores), self.points, side="right")

    def p_value(self, counts: Ints) -> float:
        """The chance that uniform scores have, at some point, a tail as small as the smallest of these."""
        return self.escape_probability(float(np.min(binomial_tails(counts, self.size, self.points))))

    def limits(self, tail: float) -> tuple[Ints, Ints]:
        """The least and the most count at each point whose tails both exceed `tail`."""
        low, high = np.full(len(self.points), -1), np.full(len(self.points), self.size)
        while (high - low > 1).any():
            middle = (low + high + 1) // 2
            # The allowance keeps mirror images, whose tails differ by rounding, on the same side.
            inside = binomial_tails(middle, self.size, self.points)[1] > tail * (1 + 1e-9)
            low, high = np.where(inside, low, middle), np.where(inside, middle, high)
        return high, self.size - high[::-1]

    def escape_probability(self, tail: float) -> float:
        """The chance that uniform scores leave `limits(tail)`, summed over the point where they first do."""
        if tail < _LEAST_TAIL:
            return 2 * len(self.points) * tail
        mean = self.size * self.points[0]
        reach = 10 * np.sqrt(mean) + 20
        steps = np.arange(max(int(mean - reach), 0), int(mean + reach))
        kernel = _poisson(steps, mean)
        masses, least, escaped = 1 / _poisson(np.array([self.size]), self.size), 0, 0.0
        for point, low, high in zip(self.points, *self.limits(tail), strict=True):
            least += steps[0]
            masses = _convolve(masses, kernel)[: self.size + 1 - least]
            counts = least + np.arange(len(masses))
            outside = (counts < low) | (counts > high)
            escaped += masses[outside] @ _poisson(self.size - counts[outside], self.size * (1 - point))
            masses, least = masses[~outside], max(least, low)
            if not len(masses):
                return 1.0
        return float(np.clip(escaped, 0, 1))

    def tail_for(self, significance: float) -> float:
        """The largest tail, to four digits, whose limits uniform scores leave with at most this chance."""
        safe, unsafe = significance / (2 * len(self.points)), 0.5
        while unsafe > 1.0001 * safe:
            middle = float(np.sqrt(safe * unsafe))
            holds = self.escape_probability(middle) <= significance
            safe, unsafe = (middle, unsafe) if holds else (safe, middle)
        return safe
