"""The one fit behind `eruption-outlook` and `frequency-magnitude`. Each part of a job runs one chain."""

import math
from collections.abc import Sequence
from enum import IntEnum
from functools import cache
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache, cached
from pydantic import ConfigDict

from hazprobe.analyses.eruptions import kept_fit
from hazprobe.analyses.eruptions.dated_job import OUTER_LEVELS, DatedJob
from hazprobe.analyses.eruptions.kept_fit import Arrays
from hazprobe.analyses.parts import PackedArray, Part
from hazprobe.arrays import Floats, Ints
from hazprobe.eruptions.activity.fit import (
    Chain,
    Draw,
    Fit,
    Pooled,
    draws_of,
    predict,
    rows_of,
    sample_effects,
    topic_of,
)
from hazprobe.eruptions.activity.history import SIZES, UNKNOWN, History
from hazprobe.eruptions.activity.likelihood import ActivityModel
from hazprobe.eruptions.sampling import LARGEST_ERROR, Laplace, check_error, laplace
from hazprobe.results.distributions import SampledDistribution
from hazprobe.schema import Model

_DRAWS_A_CHAIN = 100
_LEAST_CHAINS = 4
_DRAWS_A_REFIT = 50
_MOST_EXTRA_CHAINS = 12
_SECONDS_A_CHAIN, _SECONDS_A_VOLCANO = 1, 0.01
"""A rough timing of one chain. No number in a result depends on it."""


class Variant(IntEnum):
    MAIN = 0
    WIDER_PRIORS = 1
    SHORTER_RECORD = 2


class Task(NamedTuple):
    variant: Variant
    chain: int

    @property
    def name(self) -> str:
        return f"{self.variant.name.lower()}.{self.chain}"


class DatedPart(Model):
    # A part of an earlier model has other fields. It is taken as empty, and its work is done again.
    model_config = ConfigDict(extra="ignore")

    chains: dict[int, Arrays] = {}
    """The arrays of each chain, by its place among the job's tasks."""


def first_of_shorter_record(history: History) -> int:
    return max(int(history.is_ancient.sum()), 1)


def _main_chains(job: DatedJob[Any]) -> int:
    return max(math.ceil(job.request.draws / _DRAWS_A_CHAIN), _LEAST_CHAINS)


def _tasks(job: DatedJob[Any]) -> list[Task]:
    """Return the chains to run. This order is part of the stored format."""
    refits = [Variant.WIDER_PRIORS, Variant.SHORTER_RECORD][: len(job.periods) * job.request.HAS_REFITS]
    main = [Task(Variant.MAIN, chain) for chain in range(_main_chains(job))]
    return main + [Task(variant, 0) for variant in refits]


def _digest(job: DatedJob[Any], variant: Variant) -> tuple[str, Variant]:
    return kept_fit.key(job), variant


def _model(job: DatedJob[Any], variant: Variant) -> ActivityModel:
    history = job.history
    if variant is Variant.SHORTER_RECORD:
        history = history.from_period(first_of_shorter_record(history))
    return ActivityModel(history, 2 if variant is Variant.WIDER_PRIORS else 1)


@cached(LRUCache(1), key=_digest, lock=Lock())
def _normal(job: DatedJob[Any], variant: Variant) -> Laplace:
    """Return the normal approximation, which the next chain of the job will need too."""
    model = _model(job, variant)
    return laplace(model.log_density, np.zeros(model.priors.size))


def _topics(job: DatedJob[Any], variant: Variant) -> set[str]:
    """Return what the job reads of a chain. The world's figures are kept for any later outlook."""
    if variant is not Variant.MAIN:
        return {"long_run", "window.0"}
    unread = "present" if job.request.HAS_REFITS else "record"
    return set(job.question.topics()) - {"effects", unread}


def _run(job: DatedJob[Any], task: Task) -> Arrays:
    """Return a chain's arrays. Only those that the job was not given are computed."""
    request, model, seed = job.request, _model(job, task.variant), [job.request.seed, *task]
    names = kept_fit.topic_names(job).values()
    chain = {array: each for name in names for array, each in job.kept.get(f"{task.name}/{name}", {}).items()}
    if "effects" not in chain:
        draws = (
            math.ceil(request.draws / _main_chains(job)) if task.variant is Variant.MAIN else _DRAWS_A_REFIT
        )
        chain["effects"] = PackedArray.of(sample_effects(model, _normal(job, task.variant), draws, seed))
    if missing := _topics(job, task.variant) - set(map(topic_of, chain)):
        for array, values in predict(model, chain["effects"].array(), job.question, missing, seed).items():
            # The tables behind them have single precision, but a total's chance can be closer to 1 than that.
            chain[array] = PackedArray.of(values, "<f8" if "/total" in array else "<f4")
    return chain


def estimate(job: DatedJob[Any]) -> float:
    """A kept fit may have answered the question already."""
    return 0 if job.kept else plan(job) * (_SECONDS_A_CHAIN + len(job.history.type) * _SECONDS_A_VOLCANO)


def plan(job: DatedJob[Any]) -> int:
    return len(_tasks(job))


def compute(job: DatedJob[Any], part: Part) -> DatedPart:
    tasks = _tasks(job)
    return DatedPart(chains={place: _run(job, tasks[place]) for place in part.share(len(tasks))})


class Fitted:
    """A job's chains, pooled. While the numerical error is too large, more are run; then the job fails.

    Both processes judge the same quantities, so that they run the same chains and give the same chances.
    """

    def __init__(self, job: DatedJob[Any], parts: Sequence[DatedPart]) -> None:
        self.job, self.rows = job, rows_of(job.history, np.array(job.reported))
        self.sizes = sizes = list(range(job.history.smallest, max(SIZES - 1, job.asked_size + 1)))
        """The sizes that can be reported: from the catalogue's smallest to VEI 7, or to the one asked for."""
        done = {place: chain for part in parts for place, chain in part.chains.items()}
        self.chains: dict[Variant, list[Chain]] = {}
        self._packed: dict[str, Arrays] = {}
        for place, task in enumerate(_tasks(job)):
            self._add(task, done.get(place))

        main = self.chains[Variant.MAIN]
        while True:
            self.fit = Fit(main)
            self.pooled = cache(self.fit.pooled)
            self.chance = self.pooled("chance.0")
            totals = map(self.pooled, ("chance.0", "expected.0", "long_run"))
            errors = self.chance.error, *(each.total_error for each in totals)
            self.numerical_error = max(float(each[..., sizes].max()) for each in errors)
            if self.numerical_error <= LARGEST_ERROR or len(main) >= _main_chains(job) + _MOST_EXTRA_CHAINS:
                break
            self._add(Task(Variant.MAIN, len(main)))
        check_error(self.numerical_error, "Raise draws: four times as many halve it.")
        self.chance_error = float(self.chance.standard_error[:, sizes].max())

    def _add(self, task: Task, done: Arrays | None = None) -> None:
        packed = self._packed[task.name] = done or _run(self.job, task)
        self.chains.setdefault(task.variant, []).append({name: each.array() for name, each in packed.items()})

    def kept(self) -> bytes:
        """Return the fit, for a later job."""
        return kept_fit.written(self.job, self._packed)

    def shared_draws(self) -> list[Draw]:
        """Return the draws of the shared effects that are behind the result."""
        model, seed = _model(self.job, Variant.MAIN), self.job.request.seed
        return [
            draw
            for number, chain in enumerate(self.chains[Variant.MAIN])
            for draw in draws_of(model, chain["effects"], [seed, *Task(Variant.MAIN, number)])
        ]

    def distribution(self, of: Pooled, row: int, size: int) -> SampledDistribution:
        """Return the distribution of one record's quantity."""
        levels, values = self.job.request.quantiles, of.quantiles[:, row, size]
        mean, sd, median = of.mean[row, size], of.sd[row, size], values[len(levels)]
        return SampledDistribution.of(mean, sd, levels, values[: len(levels)], median=median)

    def chance_cells(self, row: int, size: int) -> dict[str, Any]:
        """Return a record's chance of erupting within the horizon, with its interval."""
        low, high = self.chance.quantiles[-len(OUTER_LEVELS) :, row, size].tolist()
        return {"eruption_probability": self.chance.mean[row, size], "interval": (low, high)}

    def eruptions(self, size: int, chosen: Any = True) -> Ints:
        """Count each reported volcano's eruptions of this size or more, among the `chosen` of the fit's."""
        eruptions = self.job.history.eruptions
        counts = np.bincount(
            eruptions.volcano[(eruptions.size >= (size or UNKNOWN)) & chosen],
            minlength=len(self.job.volcanoes),
        )
        return counts[self.job.reported]

    def later_eruptions(self, size: int) -> Ints:
        """Count each reported volcano's eruptions of this size or more in the later window."""
        job = self.job
        later = (job.volcanoes[index].later for index in job.reported)
        return np.array([sum(job.size_of(onset) >= (size or UNKNOWN) for onset in own) for own in later])


def any_cells(chance: Pooled, size: int) -> dict[str, Any]:
    """Return the chance of an eruption at one or more of the reported volcanoes, with its interval."""
    low, high = np.quantile(chance.total_draws[:, size], OUTER_LEVELS).tolist()
    return {"any_probability": chance.total_mean[size], "any_interval": (low, high)}


def drawn(draws: Floats, levels: Sequence[float], mean: float | None = None) -> SampledDistribution:
    """Return the distribution of `draws`, with their own mean unless an exact one is given."""
    median, *values = np.quantile(draws, [0.5, *levels])
    mean = draws.mean() if mean is None else mean
    return SampledDistribution.of(mean, draws.std(), levels, np.array(values), median=median)
