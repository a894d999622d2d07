"""When a station ran, from the periods of its instruments. Times are in years: 2019 is 2019.0 to 2020.0."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import ceil, floor

Period = tuple[float, float]

_ROUNDING = 1e-9


def merged(periods: Iterable[Period]) -> list[Period]:
    """Merge the periods that overlap or touch, and sort them.

    >>> merged([(2005, 2007), (2001.5, 2003), (2002, 2002.5), (2003, 2004)])
    [(2001.5, 2004), (2005, 2007)]
    """
    apart: list[Period] = []
    for start, end in sorted(periods):
        if apart and start <= apart[-1][1]:
            apart[-1] = apart[-1][0], max(apart[-1][1], end)
        else:
            apart.append((start, end))
    return apart


def covered_years(periods: Sequence[Period], least: float) -> list[int]:
    """Return the calendar years of which these disjoint periods cover a share of `least` or more.

    >>> covered_years([(2001.5, 2003.4), (2003.42, 2004.96)], 0.95)
    [2002, 2003, 2004]
    """
    shares: dict[int, float] = defaultdict(float)
    for start, end in periods:
        for year in range(floor(start), ceil(end)):
            shares[year] += min(end, year + 1) - max(start, year)
    return [year for year, share in shares.items() if share >= least - _ROUNDING]
