"""Whether strata share one rate, whatever the model says: the Fisher-Freeman-Halton test."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from hazprobe.arrays import Floats, Ints
from hazprobe.ontology.ensemble import Record
from hazprobe.ontology.laws import Counting

_MOST_STATES = 3_000_000
# Tables whose log probabilities are this close are ties, parted only by rounding.
_TIE = 1e-7
_SIMULATED_TABLES = 99_999
_SIMULATED_CELLS = 20_000_000


@dataclass(frozen=True)
class Homogeneity:
    p_value: float
    exact: bool
    """False where the tables were too many to list, and were sampled."""


def homogeneity(
    strata: Sequence[Record], counting: Counting, rng: np.random.Generator, *, effort: float = 1
) -> Homogeneity:
    """Find the chance that the total splits among the strata in a way no likelier than the observed one.

    A split has probability proportional to Π C(N_i, k_i) for years, and to Π N_i^k_i / k_i! for events.
    `effort` scales how many splits may be listed or sampled; at 1, they take about a second.
    """
    ordered = sorted(strata, key=lambda stratum: stratum.years)
    years = np.array([stratum.years for stratum in ordered], dtype=np.float64)
    counts = np.array([stratum.exceedances for stratum in ordered])
    if counting == "years" and 2 * counts.sum() > years.sum():
        counts = years.astype(np.int64) - counts
    total, half = int(counts.sum()), len(years) // 2
    if total == 0:
        return Homogeneity(1.0, exact=True)
    bar = float(_log_ways(counts, years, counting).sum()) + _TIE
    first = _partial_splits(years[:half], total, counting, effort)
    if first and (second := _partial_splits(years[half:], total, counting, effort)):
        return Homogeneity(_share_below(bar, first, second, total), exact=True)
    tables = math.ceil(effort * min(_SIMULATED_TABLES, _SIMULATED_CELLS / len(years)))
    left, ways = np.full(tables, total), np.zeros(tables)
    for own, rest in zip(years, np.cumsum(years[::-1])[::-1], strict=True):
        if counting == "years":
            drawn = rng.hypergeometric(int(own), int(rest - own), left)
        else:
            drawn = rng.binomial(left, own / rest)
        left, ways = left - drawn, ways + _log_ways(drawn, own, counting)
    return Homogeneity((int((ways <= bar).sum()) + 1) / (tables + 1), exact=False)


def _log_ways(counts: Ints, years: Floats | float, counting: Counting) -> Floats:
    if counting == "events":
        return np.asarray(counts * np.log(years) - special.gammaln(counts + 1))
    return np.asarray(-np.log1p(years) - special.betaln(counts + 1, years - counts + 1))


@dataclass(frozen=True)
class _Splits:
    """Ways to fill some strata, sorted by `used`, then `log_ways`. Equal ones are merged into `log_mass`."""

    used: Ints
    log_ways: Floats
    log_mass: Floats


def _partial_splits(years: Floats, total: int, counting: Counting, effort: float) -> _Splits | None:
    splits, work = _Splits(np.zeros(1, dtype=np.int64), np.zeros(1), np.zeros(1)), 0
    for own in years:
        choices = np.minimum(total - splits.used, int(own) if counting == "years" else total) + 1
        work += int(choices.sum())
        if work > effort * _MOST_STATES:
            return None
        parent = np.repeat(np.arange(len(choices)), choices)
        count = np.arange(len(parent)) - np.repeat(np.cumsum(choices) - choices, choices)
        added = _log_ways(np.arange(choices.max()), own, counting)[count]
        used, ways = splits.used[parent] + count, splits.log_ways[parent] + added
        order = np.lexsort((ways, used))
        used, ways, mass = used[order], ways[order], (splits.log_mass[parent] + added)[order]
        starts = np.flatnonzero(np.r_[True, (np.diff(used) > 0) | (np.diff(ways) > _TIE / 1000)])
        splits = _Splits(used[starts], ways[starts], np.logaddexp.reduceat(mass, starts))
    return splits


def _share_below(bar: float, first: _Splits, second: _Splits, total: int) -> float:
    """Join each split of the first half with those of the second that complete it and stay below the bar."""
    edges = np.searchsorted(second.used, np.arange(total + 2))
    running = second.log_mass.copy()
    for used in np.flatnonzero(np.diff(edges) > 1):
        block = slice(edges[used], edges[used + 1])
        running[block] = np.logaddexp.accumulate(running[block])
    needed = total - first.used

    def log_mass_up_to(ends: Ints) -> float:
        some = ends > edges[needed]
        return float(special.logsumexp(first.log_mass[some] + running[ends[some] - 1]))

    # Complex numbers sort by their real part, then by their imaginary one.
    ends = np.searchsorted(second.used + 1j * second.log_ways, needed + 1j * (bar - first.log_ways), "right")
    return min(1.0, float(np.exp(log_mass_up_to(ends) - log_mass_up_to(edges[needed + 1]))))
