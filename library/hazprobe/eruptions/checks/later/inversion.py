"""A count's tails from its generating function G, at any count, however large.

G(z)/(1 - z) generates P(T ≤ k), and (1 - G(z))/(1 - z) generates P(T > k). The trapezoidal rule
on a circle inside the unit one picks out a coefficient, and the radius damps the aliasing.
Counts are served in blocks that double in length, so a heavy tail costs its logarithm. In a long
block the law is smooth, and low frequencies, tapered off, are enough.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from hazprobe.arrays import Floats
from hazprobe.errors import ComputationError
from hazprobe.eruptions.checks.later.complex_logs import Complexes
from hazprobe.significance.tails import Tails

LEAST_TAIL = 1e-10
"""Smaller tails are lost in rounding, and are reported as this."""
_LOG_DAMPING = float(np.log(1e-11))
_LOG_IMPOSSIBLE = -55.0
_SHORTEST_BLOCK = 16
_SDS_OF_THE_BULK = 6
_FIRST_FREQUENCIES = 128
_MOST_FREQUENCIES = 16_384
_PROBES = 257


@dataclass(frozen=True)
class _Block:
    """The generating function on a circle. It serves shifted counts below half the `period`."""

    period: int
    log_z: Complexes
    values: Complexes
    """The generating function G at each `log_z`, for the count minus its least possible value."""

    def tails(self, counts: Floats, share: float = 1) -> Floats:
        """P(T ≤ k) and P(T > k), as rows, from this `share` of the frequencies."""
        weights = np.r_[1.0, np.full(len(self.log_z) - 1, 2.0)]
        if self.is_whole:
            weights[-1] = 1
        else:
            weights *= special.erfc(10 * (np.arange(len(weights)) / (share * len(weights)) - 0.5)) / 2
        series = np.array([self.values, 1 - self.values]) * weights / -np.expm1(self.log_z)
        tails: Floats = (series @ np.exp(-self.log_z[:, None] * counts)).real / self.period
        return tails

    @property
    def is_whole(self) -> bool:
        return len(self.log_z) > self.period // 2

    def has_settled(self, start: int) -> bool:
        if self.is_whole:
            return True
        probes = np.linspace(start, self.period // 2 - 1, _PROBES).round()
        fine, rough = self.tails(probes), self.tails(probes, share=0.7)
        return bool((np.abs(fine - rough) <= np.clip(0.01 * fine, 1e-8, 2e-4)).all())


class InvertedLaw:
    """A `CountLaw` found by inverting a generating function. `log_g` maps log z to log G(z)."""

    def __init__(self, log_g: Callable[[Complexes], Complexes], mean: float, sd: float) -> None:
        self._log_g, self._blocks = log_g, dict[int, _Block]()
        self._least, self._first_length = 0, _SHORTEST_BLOCK
        if mean > -_LOG_IMPOSSIBLE:
            # Chernoff's bound, P(T ≤ k) ≤ G(z)/z^k, spares the counts far below a narrow law.
            tilts = np.geomspace(-_LOG_IMPOSSIBLE / mean, 2, 24)
            bounds = (_LOG_IMPOSSIBLE - log_g(-tilts.astype(np.complex128)).real) / tilts
            if bounds.max() >= 1:
                self._least = int(bounds.max())
                # What lies below is magnified by the damping, so that must be gentler than the bound's decay.
                self._first_length = max(int(-_LOG_DAMPING / tilts[bounds.argmax()]), _SHORTEST_BLOCK)
        # One block for the bulk of a short law takes half the frequencies of several that double.
        if (bulk := int(mean + _SDS_OF_THE_BULK * sd) - self._least) <= 2 * _FIRST_FREQUENCIES:
            self._first_length = max(self._first_length, bulk)

    def __call__(self, count: int) -> Tails:
        tails = np.clip([self._split(count - 1)[1], self._split(count)[0]], LEAST_TAIL, 1)
        return Tails(*tails.tolist())

    def _split(self, count: int) -> Floats:
        """P(T ≤ count) and P(T > count)."""
        if count < self._least:
            return np.array([0.0, 1.0])
        number = ((count - self._least) // self._first_length).bit_length()
        if number not in self._blocks:
            self._blocks[number] = self._block(number)
        return self._blocks[number].tails(np.array([float(count - self._least)]))[:, 0]

    def _block(self, number: int) -> _Block:
        period = self._first_length << (number + 1)
        values = np.zeros(0, complex)
        while len(values) < _MOST_FREQUENCIES:
            wanted = max(2 * len(values), _FIRST_FREQUENCIES)
            steps = np.arange(wanted if wanted < period // 2 else period // 2 + 1)
            log_z = (_LOG_DAMPING + 2j * np.pi * steps.astype(np.complex128)) / float(period)
            added = log_z[len(values) :]
            values = np.r_[values, np.exp(self._log_g(added) - self._least * added)]
            if (block := _Block(period, log_z, values)).has_settled(period // 4 if number else 0):
                return block
        raise ComputationError(
            "the forecast's distribution has peaks too narrow to resolve. Shorten the later window"
        )
