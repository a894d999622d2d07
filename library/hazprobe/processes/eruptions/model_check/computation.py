"""The parts of a model check, usually one. Each simulates a run of replicates from the fit."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from hazprobe.eruptions.checks.replicates import Statistics, most_active, replicates
from hazprobe.eruptions.checks.simulation import Dataset, Design
from hazprobe.eruptions.fit import fit
from hazprobe.processes.definition import Part
from hazprobe.processes.eruptions.checks import CheckJob
from hazprobe.processes.eruptions.fit import bound_warnings
from hazprobe.processes.eruptions.kept_fits import fitted
from hazprobe.processes.eruptions.model_check.dates import checked_dates, replicated_dates
from hazprobe.processes.eruptions.model_check.models import ModelCheckRequest
from hazprobe.schemas.fields import Model
from hazprobe.schemas.results import Notice

ModelCheckJob = CheckJob[ModelCheckRequest]

_COUNTS_A_PART = 10_000_000
"""Volcanoes times periods, over its replicates: about a second."""
_OVERHEAD_A_REPLICATE = 2_000
"""In the same unit."""
_DRAWS_OF_A_RECORDING, _MOST_FOR_DRAWS = 160, 40_000
"""Likewise, for each further group. Any part makes the draws of 250 replicates, so it should use them."""


class Leader(Model):
    """The most active volcano of a data set."""

    row: int
    """Its index in `counts`."""
    eruptions: list[int]


class ModelCheckPart(Model):
    observed: dict[str, float]
    replicated: list[dict[str, float]]
    leaders: list[Leader]
    """Of those of its replicates that stand in the line-up."""
    warnings: list[Notice]
    replicated_dates: list[dict[str, float]] | None = None
    """Null in a part of format 1."""


@dataclass
class Layout:
    """A request as arrays."""

    request: ModelCheckRequest

    def __post_init__(self) -> None:
        self.counts = self.request.core_counts(self.request.counts)
        self.rows = np.flatnonzero(self.request.reported())
        self.checked = self.counts.select(self.rows)
        self.dataset = Dataset(np.arange(len(self.rows)), self.checked.eruptions, self.checked.volcanoes)
        self.replications = max(self.request.replications, self.request.check_replications)
        self.dates = checked_dates(self.request)

    def leader(self, dataset: Dataset) -> Leader:
        row, eruptions = most_active(dataset)
        return Leader(row=int(self.rows[row]), eruptions=eruptions.tolist())

    def replicated_dates(self, part: Part) -> list[dict[str, float]]:
        return replicated_dates(self.dates, self.replications, self.request.seed, part)

    def generator(self, stream: int) -> np.random.Generator:
        """Each part has the stream of its number, and the line-up the one after them."""
        return np.random.default_rng(np.random.SeedSequence(self.request.seed, spawn_key=[stream]))


def plan(job: ModelCheckJob) -> int:
    layout = Layout(job.fitted)
    size = int(layout.checked.volcanoes.sum()) * len(job.fitted.periods) + _OVERHEAD_A_REPLICATE
    size += len(layout.dates.year) + _OVERHEAD_A_REPLICATE * len(np.unique(layout.dates.first_year))
    recordings = (layout.counts.groups - 1) * len(job.fitted.core_priors().uncertain_periods)
    size += min(_DRAWS_OF_A_RECORDING * recordings, _MOST_FOR_DRAWS)
    return min(math.ceil(layout.replications * size / _COUNTS_A_PART), layout.replications)


def compute(job: ModelCheckJob, part: Part) -> ModelCheckPart:
    request, layout = job.fitted, Layout(job.fitted)
    posterior = fitted(partial(fit, layout.counts, request.core_priors(), method=request.method), part)
    design = Design.of(layout.checked)
    statistics = Statistics.of(posterior, design)
    own = part.share(layout.replications)
    replicated, leaders = [], []
    for number, dataset in zip(
        own, replicates(posterior, design, len(own), layout.generator(part.number)), strict=True
    ):
        replicated.append(statistics(dataset))
        if number < request.replications:
            leaders.append(layout.leader(dataset))
    return ModelCheckPart(
        observed=statistics(layout.dataset),
        replicated=replicated,
        leaders=leaders,
        warnings=bound_warnings(posterior, request.periods, request.group_names(request.counts)),
        replicated_dates=layout.replicated_dates(part),
    )
