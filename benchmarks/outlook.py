"""How well `eruption-outlook` forecasts: the tables of docs/methods-dates.md.

python -m benchmarks.outlook [ERUPTIONS VOLCANOES]

With the Smithsonian's two lists it prints the hindcasts, and without them the made-up catalogues.
"""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import stats

import hazprobe
from hazprobe.arrays import Floats
from hazprobe.eruptions.checks.log_score import log_score
from hazprobe.results.eruptions.eruption_outlook import BUSY

_YEARS = np.arange(1800, 2030)
"""A made-up world gives each volcano a rate in each of these."""


def steady(volcanoes: int, random: np.random.Generator) -> Floats:
    return np.outer(random.gamma(0.3, 0.1, volcanoes), np.ones(len(_YEARS)))


def wandering(volcanoes: int, random: np.random.Generator) -> Floats:
    """Log-normal rates that change a little every year, with a memory of 150 years."""
    kept, logs = np.exp(-1 / 150), random.standard_normal((len(_YEARS), volcanoes))
    for year in range(1, len(logs)):
        logs[year] = kept * logs[year - 1] + np.sqrt(1 - kept**2) * logs[year]
    return 0.01 * np.exp(1.4 * logs.T)


def switching(volcanoes: int, random: np.random.Generator) -> Floats:
    """Awake or asleep, for 80 years on average. Asleep, the rate is a twentieth."""
    switches = (random.random((volcanoes, len(_YEARS))) < 1 / 80).cumsum(axis=1)
    asleep = (switches + random.integers(2, size=(volcanoes, 1))) % 2
    return 2 * steady(volcanoes, random) / 20.0**asleep


def simulated(rates: Floats, random: np.random.Generator) -> Floats:
    """Fitted to 1999, with half of the eruptions before 1900 unrecorded.

    It gives the busy volcanoes, and of how many the 90% intervals held the later count and the present
    rate; then the later eruptions at all the volcanoes, and those expected.
    """
    counts = random.poisson(rates * np.where(_YEARS < 1900, 0.5, 1))
    volcanoes = [
        {
            "id": f"V{number}",
            "eruptions": [{"year": year, "vei": 2} for year in np.repeat(_YEARS, each).tolist()],
        }
        for number, each in enumerate(counts)
    ]
    later = {"start": 2000, "end": 2029}
    result = hazprobe.eruption_outlook(
        {"volcanoes": volcanoes, "catalogue": {"min_vei": 2}, "later": later, "seed": 1}
    )
    present = rates[:, (_YEARS >= 1990) & (_YEARS < 2000)].mean(axis=1)
    held = sum(
        volcano.rate.quantiles[0].value <= rate <= volcano.rate.quantiles[2].value
        for volcano, rate in zip(result.volcanoes, present, strict=True)
        if volcano.eruptions >= BUSY
    )
    found = result.hindcast
    assert found is not None
    busy = found.busy_volcanoes
    return np.array([busy, busy * (found.busy_coverage or 0), held, found.observed, found.expected])


def simulated_rows() -> Iterator[str]:
    for world in (steady, wandering, switching):
        random = np.random.default_rng(1)
        busy, counts, rates, observed, expected = np.sum(
            [simulated(world(300, random), random) for _ in range(25)], axis=0
        )
        yield f"| {world.__name__} | {counts / busy:.0%} | {rates / busy:.0%} | {observed / expected:.2f} |"


def hindcast_row(files: dict[str, Any], min_vei: int, start: int, end: int) -> str:
    """`posterior` gets the same periods. Its intervals mix Poisson laws over 100 quantiles of each rate."""
    inputs: dict[str, Any] = {"catalogue": {"min_vei": min_vei}}
    outlook = hazprobe.eruption_outlook(inputs | {"later": {"start": start, "end": end}, "seed": 1}, **files)
    *early, last = outlook.settings["periods"]
    inputs |= {"assume_steady": True}
    years, levels = end + 1 - start, ((np.arange(100) + 0.5) / 100).tolist()
    asked = {"periods": [*early, last | {"recording": 1}], "horizon_years": years, "quantiles": levels}
    fitted = hazprobe.posterior(inputs | asked, **files)
    later = hazprobe.posterior(inputs | {"periods": [{"start": start, "end": end, "recording": 1}]}, **files)
    counts = np.array([volcano.eruptions[0] for volcano in later.volcanoes])
    busy = np.array([sum(volcano.eruptions) >= BUSY for volcano in fitted.volcanoes])
    means = years * np.array(
        [[each.value for each in volcano.rate.quantiles] for volcano in fitted.volcanoes]
    )
    at_most, below = (stats.poisson.cdf(counts[:, None] - less, means).mean(axis=1) for less in (0, 1))
    score = log_score(np.array([volcano.eruption_probability for volcano in fitted.volcanoes]), counts > 0)
    found = outlook.hindcast
    assert found is not None
    held = ((at_most >= 0.05) & (below < 0.95))[busy]
    coverage = f"{found.busy_coverage:.0%}; {held.mean():.0%}" if busy.any() else ""
    return (
        f"| {min_vei} | {start}-{end} | {found.observed:,} | {found.expected:,.0f}; "
        f"{fitted.forecast.expected_eruptions:,.0f} | {found.log_score:.0f}; {score:.0f} "
        f"| {busy.sum()} | {coverage} |"
    ).replace(" -", " −")


if __name__ == "__main__":
    lists = dict(zip(("eruptions", "volcanoes"), sys.argv[1:], strict=False))
    cases = [(vei, *span) for span in ((1950, 2019), (2000, 2019)) for vei in (0, 2, 3, 4)]
    for row in (hindcast_row(lists, *case) for case in cases) if lists else simulated_rows():
        print(row, flush=True)
