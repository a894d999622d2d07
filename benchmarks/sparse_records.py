"""How often what `posterior` reports holds the true total rate of a made-up list with few eruptions.

python -m benchmarks.sparse_records [LISTS]
"""

import sys
from functools import cache

import numpy as np

import hazprobe
from benchmarks.false_alarms import print_header, print_row

VOLCANOES, YEARS = 15, 220
WORLDS = [(0.7, 0.0005, 1), (0.8, 0.001, 1), (1, 0.001, 0.3), (1, 0.0018, 0.3), (0.5, 0.003, 1.5)]
"""Each has its active share, its mean rate and the rates' coefficient of variation."""


@cache
def ranges(counts: tuple[int, ...]) -> tuple[tuple[float, float], tuple[float, float]]:
    """The posterior's 90% interval, and the range that the summary reports."""
    periods = [{"start": 1, "end": YEARS, "recording": 1}]
    forecast = hazprobe.posterior(
        {"periods": periods, "counts": [{"eruptions": [each]} for each in counts]}
    ).forecast
    low, _, high = (quantile.value for quantile in forecast.rate.quantiles)
    return (low, high), (low if forecast.return_period_years else 0, forecast.rate_at_most or high)


def main(lists: int) -> None:
    print_header("θ, μ, κ", "eruptions a list", "the 90% interval holds", "what is reported holds")
    rng = np.random.default_rng(1)
    for share, mean, cv in WORLDS:
        rates = rng.gamma(cv**-2, mean * cv**2, (lists, VOLCANOES)) * (rng.random((lists, VOLCANOES)) < share)
        counts, totals = np.sort(rng.poisson(YEARS * rates)), rates.sum(axis=1, keepdims=True)
        ends = np.array([ranges(tuple(own)) for own in counts.tolist()])
        held = ((ends[..., 0] <= totals) & (totals <= ends[..., 1])).mean(axis=0)
        print_row(
            f"{share}, {mean}, {cv}", f"{counts.sum(axis=1).mean():.1f}", *(f"{each:.0%}" for each in held)
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
