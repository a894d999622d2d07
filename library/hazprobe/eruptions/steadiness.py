"""Tests of steady rates against the eruptions' dates.

Given how many eruptions a volcano had, steady rates spread them evenly over its recorded time, whatever
the rates are. So these tests need no fit. Only the year of a date is used, so whole years and ties are no
special case. docs/methods-eruptions.md has their false-alarm rates and their power.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy import special

from hazprobe.arrays import Floats, Ints

_STRETCHES = 20
_FEWEST_REPEATS = 10
"""Fewer eruptions give the statistic too few values for a Gamma to approximate its law."""


@dataclass(frozen=True)
class Clock:
    """Recorded time: years, each weighted by its period's recording. It stands still between periods."""

    years: Floats
    """Each period's start and end in turn, in order."""
    times: Floats

    @classmethod
    def of(cls, starts: Floats, ends: Floats, recording: Floats) -> Self:
        """The periods are in order, and each runs up to its end, which is the year after its last."""
        passed = np.r_[0, np.cumsum((ends - starts) * recording)]
        return cls(np.column_stack([starts, ends]).ravel(), np.repeat(passed, 2)[1:-1])

    def at(self, years: Floats) -> Floats:
        return np.interp(years, self.years, self.times)


class Departure(NamedTuple):
    statistic: float
    """The departure from what steady rates expect, in standard deviations."""
    p_value: float


@dataclass(frozen=True)
class Dates:
    """The dates of eruptions, with one entry for each. All lie within the clock's periods."""

    clock: Clock
    volcano: Ints
    year: Floats
    """The whole year of each eruption."""
    first_year: Floats
    """The first year of the volcano's record, which runs on to the clock's end."""

    def since(self, year: float) -> Self:
        kept = self.year >= year
        return type(self)(
            self.clock, self.volcano[kept], self.year[kept], np.maximum(self.first_year[kept], year)
        )

    def places(self) -> tuple[Floats, Floats]:
        """Return the middle of each eruption's year as a share of its record, and the record's length."""
        start = self.clock.at(self.first_year)
        length = self.clock.times[-1] - start
        return (self.clock.at(self.year + 0.5) - start) / length, length

    def expected(self, starts: Floats, ends: Floats) -> Floats:
        """How many of the eruptions steady rates put from each start up to its end."""
        first_years, counts = np.unique(self.first_year, return_counts=True)
        first = self.clock.at(first_years)
        shared = self.clock.at(ends)[:, None] - np.maximum(self.clock.at(starts)[:, None], first)
        expected: Floats = np.maximum(shared, 0) @ (counts / (self.clock.times[-1] - first))
        return expected

    def redrawn(self, generator: np.random.Generator) -> Self:
        """Simulate new dates at steady rates, with as many eruptions at each volcano."""
        times = generator.uniform(self.clock.at(self.first_year), self.clock.times[-1])
        return replace(self, year=np.floor(np.interp(times, self.clock.times, self.clock.years)))


def trend(dates: Dates) -> Departure | None:
    """Laplace's test, z = Σ L (u − 1/2) / √(Σ L²/12), for places u in records of lengths L. Two-sided.

    It is above 0 where eruptions grow more frequent, and None with no eruption.
    """
    if not len(dates.year):
        return None
    places, lengths = dates.places()
    statistic = float(lengths @ (places - 0.5) / np.sqrt(lengths @ lengths / 12))
    return Departure(statistic, float(2 * special.ndtr(-abs(statistic))))


def wake_and_sleep(dates: Dates) -> Departure | None:
    """Whether eruptions of one volcano lie closer together in time than those of different volcanoes.

    It is the Cramér-von Mises statistic of many samples, so a trend that all volcanoes share does not
    count. The P value is the upper tail of the Gamma with its first three cumulants. It is None without
    ten eruptions at two or more volcanoes that erupted repeatedly, and were watched over the same years.
    """
    stretch = (_STRETCHES * dates.places()[0]).astype(np.int64)
    repeats = np.bincount(dates.volcano)[dates.volcano] > 1
    sums = np.zeros(3)
    for first_year in np.unique(dates.first_year):
        own = repeats & (dates.first_year == first_year)
        cells = dates.volcano[own] * _STRETCHES + stretch[own]
        table = np.bincount(cells, minlength=(dates.volcano.max() + 1) * _STRETCHES).reshape(-1, _STRETCHES)
        table = table[table.any(axis=1)]
        if len(table) > 1 and table.sum() >= _FEWEST_REPEATS:
            sums += _closeness(table.astype(float))
    excess, variance, third = sums.tolist()
    if variance < 1e-12:
        return None
    statistic, shape = excess / variance**0.5, 4 / max(third / variance**1.5, 0.01) ** 2
    return Departure(statistic, float(special.gammaincc(shape, max(shape + statistic * shape**0.5, 0))))


def _closeness(table: Floats) -> Floats:
    """U = Σ_i Σ_{a ≠ b} h(a, b)/n_i less its mean, then its variance and third cumulant.

    `table` counts eruptions by volcano i and stretch. With F the share of them all up to each stretch,
    h(a, b) is the mean over all eruptions c of (1[a ≤ c] − F_c)(1[b ≤ c] − F_c).
    """
    counts, shares = table.sum(axis=1), table.sum(axis=0) / table.sum()
    steps = np.tri(_STRETCHES).T - shares.cumsum()
    kernel = steps * shares @ steps.T
    statistic = (((table @ kernel) * table).sum(axis=1) - table @ kernel.diagonal()) @ (1 / counts)
    others, weighted = counts - 1, kernel * shares
    mean = -others.sum() * weighted.trace() / (counts.sum() - 1)
    pairs, triples = (others / counts**2).sum(), (others * (counts - 2) / counts**2).sum()
    variance = 2 * (others / counts).sum() * (shares @ kernel**2 @ shares)
    third = 4 * pairs * (shares @ kernel**3 @ shares) + 8 * triples * (weighted @ weighted @ weighted).trace()
    free = 1 - 1 / len(table)  # One volcano's worth is spent on F.
    return np.array([statistic - mean, free * variance, free * third])


def steady_from(dates: Dates, years: Floats, level: float) -> int | None:
    """The first of these years from which the `trend` has a P value above `level`."""
    for year in years.tolist():
        found = trend(dates.since(year))
        if found is None or found.p_value > level:
            return int(year)
    return None
