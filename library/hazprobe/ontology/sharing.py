"""Shared events: one of them exceeds the threshold at many stations, so their total comes in lumps.

The dispersion D is the total's variance over its mean, given the hazard. It is 1 for a Poisson count, and
about the number of stations that an exceedance is shared by. Times are in years, and distances in km.

The default distances and the rule for lumps were chosen on the regions of benchmarks/false_alarms.py, and
are not derived.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from hazprobe.arrays import Floats, Ints
from hazprobe.ontology.laws import Counting
from hazprobe.ontology.network import pair_sum

NO_LIMIT_KM = 1e6
"""A correlation distance at which every event reaches every station."""
DEPTHS = (1.5, 2, 3, 4, 6, 9, 14, 20, 30, 50, 100, math.inf)
"""The factors of error in the rate at which a series' dispersion is predicted, to find the test's power."""

_WEAKEST = 0.1
"""A record below this share of its threshold may be noise, which no two stations share."""
_WHOLE_NETWORK = 0.4
"""The mean correlation of the stations from which a total is made of lumps of size D alone."""


@dataclass(frozen=True)
class Periods:
    """When stations ran, and what the mean hazard expects of them. Each array has an entry a period."""

    starts: Floats
    ends: Floats
    places: Floats
    """Longitude and latitude, in degrees."""
    means: Floats
    """The mean of a year's count: a probability, or for events a rate."""

    def select(self, chosen: Ints) -> "Periods":
        return Periods(self.starts[chosen], self.ends[chosen], self.places[chosen], self.means[chosen])

    @property
    def expected(self) -> float:
        return float((self.ends - self.starts) @ self.means)

    def yearly_sds(self, counting: Counting) -> Floats:
        return np.sqrt(self.means * (1 - self.means) if counting == "years" else self.means)

    def running_sum(self, values: Floats, changes: Floats) -> Floats:
        """Sum the periods' values over those that run, from each of the sorted `changes` to the next."""
        steps = np.searchsorted(changes, np.r_[self.starts, self.ends])
        return np.cumsum(np.bincount(steps, np.r_[values, -values], len(changes)), dtype=np.float64)[:-1]

    def calendar(self) -> tuple[Ints, Ints, Floats]:
        """Return each period's calendar years as the period's index, the year and the share covered."""
        first = np.floor(self.starts).astype(np.int64)
        lengths = np.ceil(self.ends).astype(np.int64) - first
        period = np.repeat(np.arange(len(first)), lengths)
        year = first[period] + np.arange(len(period)) - (np.cumsum(lengths) - lengths)[period]
        return period, year, np.minimum(self.ends[period], year + 1) - np.maximum(self.starts[period], year)


@dataclass(frozen=True)
class Correlation:
    """Two stations d km apart have the correlation w + (1 − w) / (1 + (d / ℓ)²) in a year that both ran."""

    km: float
    """The correlation distance ℓ."""
    widespread: float = 0
    """The share w of a station's variance that comes from events which reach the whole network."""


def covariance(
    one: Periods, other: Periods, correlation: Correlation, counting: Counting, factors: Floats | float = 1.0
) -> float:
    """The covariance of two totals is Σ_ij t_ij s_i s_j ρ_ij, over their periods i and j.

    t_ij is the time for which both ran, s the sd of a year's count, and ρ_ij their `correlation`.
    For the variance of a weighted total, `factors` multiply each period's count, on both sides.
    """
    own, others = factors * one.yearly_sds(counting), factors * other.yearly_sds(counting)
    # Fully correlated stations need no sum over pairs: their sds add up, between one change and the next.
    changes = np.unique(np.r_[one.starts, one.ends, other.starts, other.ends])
    whole = float(np.diff(changes) @ (one.running_sum(own, changes) * other.running_sum(others, changes)))
    if correlation.km >= NO_LIMIT_KM:
        return whole

    def shared_years(block: slice, squared_km: Floats) -> Floats:
        both = np.minimum(one.ends[block, None], other.ends) - np.maximum(
            one.starts[block, None], other.starts
        )
        return np.asarray(np.maximum(both, 0) / (1 + squared_km / correlation.km**2))

    near = pair_sum(own, one.places, others, other.places, shared_years)
    return near + correlation.widespread * (whole - near)


def implied_dispersion(
    periods: Periods, among: Periods, correlation: Correlation, counting: Counting
) -> float:
    """D = Cov(own total, total of all) / E(own total), and at least 1.

    `among` has these periods and any others that may share their events.
    """
    expected = periods.expected
    return max(covariance(periods, among, correlation, counting) / expected, 1.0) if expected else 1.0


@dataclass(frozen=True)
class YearlyTotals:
    """The observed and expected totals of each calendar year in which any station ran."""

    years: Ints
    observed: Ints
    expected: Floats

    @classmethod
    def of(cls, periods: Periods, exceedance_years: Ints) -> "YearlyTotals":
        """`exceedance_years` has the year of each thing that was counted."""
        period, year, running = periods.calendar()
        years, place = np.unique(np.r_[year, exceedance_years], return_inverse=True)
        return cls(
            years,
            np.bincount(place[len(year) :], minlength=len(years)),
            np.bincount(place[: len(year)], running * periods.means[period], len(years)).astype(np.float64),
        )

    def dispersion(self) -> float:
        """Σ (Y − Sp)² / (S (1 − Σp²)): Y are the totals, S their sum, and p each year's expected share.

        Given S, this has a mean of 1 for independent counts, whatever the level of the hazard.

        >>> YearlyTotals(np.arange(4), np.array([0, 8, 0, 0]), np.ones(4)).dispersion()
        8.0
        """
        total, expected = self.observed.sum(), self.expected.sum()
        if not (total and expected):
            return 1.0
        shares = self.expected / expected
        spread = 1 - shares @ shares
        return (
            float(((self.observed - total * shares) ** 2).sum() / (total * spread)) if spread > 1e-9 else 1.0
        )


class Peaks(NamedTuple):
    """A series' records, weak ones included. Where years are counted, each station-year has one at most."""

    years: Ints
    strengths: Floats
    """Each value divided by its station's threshold."""


class Reach(NamedTuple):
    """The shortest and the longest correlation distance that the test assumes."""

    least_km: float
    """The distance that gives the dispersion of counts. A series may show more sharing, but not less."""
    most_km: float
    """The distance that is used where a series has too few records to show the sharing."""


@dataclass(frozen=True)
class SharedEvents:
    """How far the stations of a total share their exceedances. docs/methods-networks.md has the evidence."""

    periods: Periods
    counting: Counting
    reach: Reach
    series: tuple[YearlyTotals, Peaks] | None = None

    @cached_property
    def dispersion(self) -> float:
        return self.dispersion_at(1)

    def dispersion_at(self, depth: float) -> float:
        """D is the largest of what the least distance implies and what a series shows in two ways.

        One is the dispersion of its yearly totals. But a window without a great event has a low total and
        calm yearly totals together. Its weaker records still show how events are shared, so the other is
        the yearly dispersion of the M largest records, where M is `depth` times the expected total.
        """
        if not self.series:
            return self._least
        if len(self.series[0].years) == 1:
            # One year has no other to differ from, and so shows no more of the sharing than counts do.
            return self._most
        return max(self._least, self.series[0].dispersion(), self._of_the_largest(depth)[0])

    @property
    def deeper_dispersions(self) -> list[float]:
        """The D that a series would show if nature's rate were off by each factor f in `DEPTHS`.

        The M largest records of such a window are like the f·M largest of this one. But those fill more of
        the station-years, which evens the yearly totals out, so their dispersion is divided by the share
        that they leave empty. Counts have none.
        """
        if not self.series:
            return []
        years = float((self.periods.ends - self.periods.starts).sum())

        def if_sparse(dispersion: float, filled: float) -> float:
            return dispersion / max(1 - filled / years, 1e-9) if self.counting == "years" else dispersion

        most = if_sparse(self._whole, self.periods.expected)
        found = [
            max(own, min(if_sparse(own, taken), most)) for own, taken in map(self._of_the_largest, DEPTHS)
        ]
        return list(accumulate(found, max, initial=self.dispersion))[1:]

    def _of_the_largest(self, depth: float) -> tuple[float, int]:
        """The yearly dispersion of the largest `depth` × M records, and how many there are.

        If there are only n of the N that are wanted, their dispersion is multiplied by N / n, as if the
        missing ones fell in the same years, but it is not raised past what the longest distance implies.
        """
        assert self.series
        (years, strengths), yearly = self._strongest_first, self.series[0]
        wanted = max(np.ceil(depth * self.periods.expected), 1) if depth < math.inf else math.inf
        taken = int(min(wanted, len(strengths)))
        if taken < len(strengths) and (last := strengths[taken - 1]) == strengths[taken]:
            # Equal weak values may be a filler for quiet years, so only exceedances keep their ties.
            taken = int(np.count_nonzero(strengths >= last if last > 1 else strengths > last))
        if not taken:
            return self._most, 0
        observed = np.bincount(np.searchsorted(yearly.years, years[:taken]), minlength=len(yearly.years))
        shown = max(replace(yearly, observed=observed).dispersion(), 1)
        return max(shown, min(shown * float(wanted) / taken, self._most)), taken

    @cached_property
    def _strongest_first(self) -> Peaks:
        assert self.series
        years, strengths = self.series[1]
        order = np.argsort(-strengths)[: np.count_nonzero(strengths >= _WEAKEST)]
        return Peaks(years[order], strengths[order])

    @property
    def lump(self) -> float:
        """The number of exceedances that a low total is counted in.

        Events that reach part of a network come in all sizes, as the negative binomial's lumps do. Those
        that reach all of it come in one size, and a window often has none. So by distance the lump is
        D · ρ / 0.4, up to the whole network's dispersion D∞, where ρ = D / D∞ is the stations' mean
        correlation. A series' own D is too low in just such a window, so its lump is at least D.
        """
        by_distance = min(self._least**2 / self._whole / _WHOLE_NETWORK, self._whole)
        return max(by_distance, self.dispersion if self.series else 1.0)

    def correlation_for(self, dispersion: float) -> Correlation:
        """Return the correlation whose widespread share comes closest to giving this dispersion."""
        excess, room = dispersion - self._least, self._whole - self._least
        return Correlation(self.reach.least_km, min(excess / room, 1) if room > 0 else 0)

    @cached_property
    def _least(self) -> float:
        return self._implied(self.reach.least_km)

    @cached_property
    def _most(self) -> float:
        return self._implied(self.reach.most_km)

    @cached_property
    def _whole(self) -> float:
        return self._implied(NO_LIMIT_KM)

    def _implied(self, km: float) -> float:
        return implied_dispersion(self.periods, self.periods, Correlation(km), self.counting)
