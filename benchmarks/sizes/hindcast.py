"""`frequency-magnitude` beside a separate `posterior` fit for each size, on years that neither saw.

python -m benchmarks.sizes.hindcast ERUPTIONS VOLCANOES
"""

from itertools import pairwise
from pathlib import Path

import numpy as np

import hazprobe
from benchmarks.sizes.lists import given_lists, print_row
from hazprobe.eruptions.checks.log_score import log_score
from hazprobe.processes.arguments import read_uploads
from hazprobe.processes.eruptions import FREQUENCY_MAGNITUDE as PROCESS

END = 2019
SEPARATE_SIZES = (3, 4, 5, 6)
FIRST_YEARS = (1500, 1)


def separate(lists: dict[str, Path], min_vei: int, first_year: int, start: int) -> dict[str, float]:
    """Each volcano's chance of erupting from `start`, by `posterior` on the periods from `first_year`."""
    cuts = [cut for cut in PROCESS.request_model.CUTS if first_year <= cut < start]
    periods = [{"start": first, "end": after - 1} for first, after in pairwise([*cuts, start])]
    periods[-1]["recording"] = 1
    inputs = {"periods": periods, "catalogue": {"min_vei": min_vei}, "horizon_years": END + 1 - start}
    fitted = hazprobe.posterior(inputs | {"assume_steady": True}, **lists)
    return {each.id: each.eruption_probability for each in fitted.volcanoes}


def main() -> None:
    lists = given_lists(__doc__)
    for start in (1950, 1980):
        inputs = {"later": {"start": start, "end": END}, "seed": 1}
        volcanoes = PROCESS.prepare(inputs, read_uploads(lists)).volcanoes
        print_row(f"{start}-{END}", "recorded", "forecast", "P", "score", *(f"from {y}" for y in FIRST_YEARS))
        for size in hazprobe.frequency_magnitude(inputs, **lists).hindcast:
            erupted = np.array(
                [any((vei or 0) >= size.min_vei for _, vei in each.later) for each in volcanoes]
            )
            scores = [size.log_score]
            for first_year in FIRST_YEARS if size.min_vei in SEPARATE_SIZES else ():
                chances = separate(lists, size.min_vei, first_year, start)
                scores.append(log_score(np.array([chances[each.id] for each in volcanoes]), erupted))
            forecast = f"{size.expected:.4g}", f"{size.tails.p_value:.2g}"
            print_row(size.min_vei, size.observed, *forecast, *(f"{score:.1f}" for score in scores))


if __name__ == "__main__":
    main()
