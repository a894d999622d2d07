"""How often the tests of dates reject made-up records: steady ones, and ones whose rates change.

python -m benchmarks.steadiness
"""

from typing import Any, NamedTuple

import numpy as np

import hazprobe
from hazprobe.analyses.eruptions.steady_rates import dated_record
from hazprobe.inputs.eruptions.count_requests import PosteriorRequest


class World(NamedTuple):
    name: str
    volcanoes: int
    years: int
    mean_rate: float
    whole_years: bool = True
    rise: float = 1
    """The rate at the end, over that at the start."""
    awake: float = 1
    """The share of the years in which a volcano erupts, in one spell."""

    def inputs(self, generator: np.random.Generator) -> dict[str, Any]:
        counts = []
        for count in generator.poisson(generator.exponential(self.mean_rate, self.volcanoes) * self.years):
            places = generator.random(count)
            if self.rise != 1:
                places = np.log1p(places * (self.rise - 1)) / np.log(self.rise)
            elif self.awake < 1:
                places = (generator.random() + self.awake * places) % 1
            years = 2000 - self.years * (1 - places)
            dates = np.floor(years) if self.whole_years else years
            counts.append({"eruptions": [int(count)], "event_years": dates.tolist()})
        return {"periods": [{"start": 2000 - self.years, "end": 1999, "recording": 1}], "counts": counts}


WORLDS = [
    World("steady, 20 eruptions at 30 volcanoes", 30, 200, 1 / 300),
    World("steady, 100 at 3", 3, 200, 1 / 6),
    World("steady, 200 at 50", 50, 200, 0.02),
    World("the same, with exact dates", 50, 200, 0.02, whole_years=False),
    World("steady, 200 at 20 within 5 years", 20, 5, 2),
    World("200 at 50, and the rate doubles", 50, 200, 0.02, rise=2),
    World("200 at 50, each awake half the time", 50, 200, 0.02, awake=0.5),
]


def posterior_rejections(world: World, records: int, generator: np.random.Generator) -> list[float]:
    """The shares that the trend, waking and sleeping, and either reject."""
    rejected = np.zeros(3)
    for _ in range(records):
        if record := dated_record(PosteriorRequest(**world.inputs(generator))):
            tests = (record.trend, record.wake_and_sleep)
            rejected += [*(bool(test and test.decision.rejected) for test in tests), record.rejected]
    return list(rejected / records)


def model_check_rejections(world: World, records: int, generator: np.random.Generator) -> list[float]:
    """The same, where the last is of all the checks together."""
    rejected = np.zeros(3)
    for seed in range(records):
        more = {"seed": seed, "check_replications": 199, "priors": {"active_share": 1, "rate_cv": 1}}
        result = hazprobe.model_check(world.inputs(generator) | more)
        failed = [check.name for check in result.checks if check.decision.rejected]
        rejected += ["trend" in failed, "wake_and_sleep" in failed, result.rejected]
    return list(rejected / records)


if __name__ == "__main__":
    for each in WORLDS:
        random = np.random.default_rng(1)
        shares = posterior_rejections(each, 4000, random) + model_check_rejections(each, 400, random)
        print(f"| {each.name} | {' | '.join(f'{share:.1%}' for share in shares)} |", flush=True)
