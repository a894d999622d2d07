"""The exact law of a network's total, from the ground-motion fields of a branch's simulated earthquakes.

Time is cut into stretches, in each of which the same stations run. The laws are inverted by FFT, so
they are right to about 1e-13, and no tail is given as less than `LEAST_TAIL`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from hazprobe.arrays import Bools, Floats, Ints
from hazprobe.ontology.laws import Counting
from hazprobe.significance.tails import CountLaw, Tails, tabulated_law

if TYPE_CHECKING:
    from scipy.sparse import csr_array

LEAST_TAIL = 1e-15
_DEALT_YEARS = 20_000
"""A shorter simulation is dealt into its years several times, so that the dealing adds little noise."""
_DEALT_PAIRS = 2_000_000
_NEGLIGIBLE = 30.0


@dataclass(frozen=True)
class Stretches:
    years: Floats
    """The length of each stretch."""
    running: Bools
    """Whether a station was running, by record and stretch."""

    @classmethod
    def of(cls, periods: Sequence[Sequence[tuple[float, float]]]) -> "Stretches":
        """Cut time at the ends of the records' periods, and merge stretches that have the same records."""
        cuts = np.unique([end for own in periods for period in own for end in period])
        running = np.zeros((len(periods), len(cuts) - 1), dtype=bool)
        for record, own in zip(running, periods, strict=True):
            for period in own:
                record[slice(*np.searchsorted(cuts, period))] = True
        distinct, which = np.unique(running, axis=1, return_inverse=True)
        return cls(np.bincount(which.ravel(), np.diff(cuts)).astype(np.float64), distinct)


def total_masses(events: Ints, records: Ints, years: int, stretches: Stretches, counting: Counting) -> Floats:
    """P(total = 0, 1, 2, ...) under one branch, of whose `years` each pair (event, record) is an exceedance.

    Events are compound Poisson: with ν_k the expected number of earthquakes that exceed at k running
    stations, the generating function is exp Σ ν_k (z^k − 1).

    Years with an exceedance are not. The earthquakes are dealt into the simulated years at random, each
    year's stations are joined, and the function is Π_c G_c(z)^t_c, where G_c is that of one year's total
    in a stretch c of t_c years.
    """
    rounds = 1
    if counting == "years":
        rounds = max(min(-(-_DEALT_YEARS // years), _DEALT_PAIRS // (len(events) + 1)), 1)
        # The process takes no seed, so the dealing must repeat by itself.
        count, events = _ranked(events)
        dealt = np.random.default_rng(0).integers(years, size=(rounds, count))
        events, records = (
            (dealt + years * np.arange(rounds)[:, None])[:, events].ravel(),
            np.tile(records, rounds),
        )
    # By stretch and size: how many events, or years, of each size there are in a year.
    frequencies = _sizes(_incidence(events, records, len(stretches.running)), stretches) / (rounds * years)
    frequencies[:, 0] = 0
    sizes, expected = np.arange(frequencies.shape[1]), stretches.years @ frequencies
    # Bernstein's inequality bounds what would wrap around.
    reach = expected @ sizes + np.sqrt(2 * _NEGLIGIBLE * (expected @ sizes**2)) + _NEGLIGIBLE * sizes[-1]
    length = int(reach) + 2
    if counting == "events":
        transform = np.exp(np.fft.rfft(expected, length) - expected.sum())
    else:
        yearly = 1 + np.fft.rfft(frequencies, length) - frequencies.sum(axis=1, keepdims=True)
        transform = (yearly ** stretches.years.round().astype(np.int64)[:, None]).prod(axis=0)
    return np.maximum(np.fft.irfft(transform, length), 0)


def _ranked(events: Ints) -> tuple[int, Ints]:
    """Count the distinct events, and rank each. `return_inverse` would take four times the memory."""
    distinct = np.unique(events)
    return len(distinct), np.searchsorted(distinct, events)


def _incidence(events: Ints, records: Ints, record_count: int) -> "csr_array[np.bool_, tuple[int, int]]":
    from scipy.sparse import csr_array  # Slow to load, and few jobs have fields.

    count, events = _ranked(events)
    return csr_array((np.ones(len(events), dtype=bool), (events, records)), (count, record_count))


def _sizes(incidence: "csr_array[np.bool_, tuple[int, int]]", stretches: Stretches) -> Floats:
    """Count the rows that have k running records, by stretch and k."""
    counts = [
        np.bincount(incidence @ running.astype(np.int32), minlength=1) for running in stretches.running.T
    ]
    return stacked([each.astype(np.float64) for each in counts])


def stacked(rows: Sequence[Floats]) -> Floats:
    """Stack rows of unequal length, padding them with zeros."""
    table = np.zeros((len(rows), max(map(len, rows))))
    for line, row in zip(table, rows, strict=True):
        line[: len(row)] = row
    return table


@dataclass(frozen=True)
class FieldLaws:
    masses: Floats
    """The probability of each total, by branch and total."""

    def law(self, weights: Floats) -> CountLaw:
        mixed = tabulated_law(weights @ self.masses)

        def tails(count: int) -> Tails:
            found = mixed(count)
            return Tails(max(found.at_least, LEAST_TAIL), max(found.at_most, LEAST_TAIL))

        return tails

    def dispersion(self, weights: Floats) -> float:
        """The branches' mean variance over their mean total, and at least 1."""
        totals = np.arange(self.masses.shape[1])
        means = self.masses @ totals
        variance, mean = weights @ (self.masses @ totals**2 - means**2), weights @ means
        return max(float(variance / mean), 1.0) if mean > LEAST_TAIL else 1.0
