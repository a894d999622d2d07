"""How often `model-comparison` names a winner, among equals and against a doubled rate.

python -m benchmarks.comparisons [HISTORIES]
"""

import sys
from collections import Counter
from typing import Any

import numpy as np

from benchmarks.earthquakes import Region
from benchmarks.false_alarms import REGIONS, WIDE, histories
from hazprobe.arrays import Floats
from hazprobe.processes.hazard import MODEL_COMPARISON as PROCESS


def scaled(region: Region, factors: Floats | float) -> dict[str, Any]:
    """The region's model, with each station's rates multiplied."""
    pairs = zip(region.ensemble["sites"], np.broadcast_to(factors, region.stations), strict=True)
    return region.ensemble | {
        "sites": [site | {"curves": (factor * np.array(site["curves"])).tolist()} for site, factor in pairs]
    }


def results(
    region: Region, ensemble: Floats | float, rival: Floats | float, count: int, *, as_series: bool
) -> list[Any]:
    """Nature is the tree's middle branch, so that one true difference holds in every history."""
    models = {
        "ensemble": scaled(region, ensemble),
        "rival": scaled(region, rival),
        "threshold": region.threshold,
    }
    found = []
    for series in histories(region, count, branch=len(region.tree[0]) // 2):
        records = region.as_series(series) if as_series else {"observations": region.counts(series)}
        found.append(PROCESS.run(PROCESS.prepare(models | records, {})))
    return found


def missed_share(found: list[Any]) -> float:
    """Of the intervals, those without the mean difference. Where that is 0, these name a false winner."""
    truth = np.mean([result.difference.value for result in found])
    return float(
        np.mean([not each.difference.interval[0] <= truth <= each.difference.interval[1] for each in found])
    )


def contests(region: Region) -> dict[str, tuple[Floats | float, Floats | float]]:
    """The first two are between near equals: Poisson models at 0.69 and 1.39 times the truth tie."""
    errors = np.where(np.arange(region.stations) % 2, 1.6, 1 / 1.6)
    return {
        "too low against too high": (0.69, 1.39),
        "opposite errors by station": (errors, 1 / errors),
        "right against twice the rate": (1, 2),
        "right against four times the rate": (1, 4),
    }


def main(count: int) -> None:
    print(
        "| region | contest | records | mean difference | the ensemble wins | the rival wins | the "
        "interval misses |\n" + "|---" * 7 + "|"
    )
    for name in (next(iter(REGIONS)), *WIDE):
        for contest, factors in contests(REGIONS[name]).items():
            for records in ("counts", "series"):
                found = results(REGIONS[name], *factors, count, as_series=records == "series")
                wins = Counter(result.better for result in found)
                shares = wins["ensemble"] / count, wins["rival"] / count, missed_share(found)
                print(
                    f"| {name} | {contest} | {records} | "
                    f"{np.mean([each.difference.value for each in found]):.1f} |",
                    " | ".join(f"{share:.1%}" for share in shares),
                    "|",
                    flush=True,
                )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
