"""The fit of `frequency-magnitude`. Each part is one chain, of the main fit or of a refit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from hazprobe.analyses.eruptions.dated_job import DatedJob, dated_job
from hazprobe.analyses.parts import PackedArray, Part
from hazprobe.arrays import Ints
from hazprobe.data.eruptions.catalogue import Catalogue, VolcanoRecord
from hazprobe.data.eruptions.coverage import MANY_UNSIZED
from hazprobe.data.names import type_key
from hazprobe.errors import InputError
from hazprobe.eruptions.sizes.counts import CLASSES, SizeCounts, size_class
from hazprobe.eruptions.sizes.fit import Chain, SizeFit, run_chain
from hazprobe.eruptions.sizes.likelihood import SizeModel
from hazprobe.inputs.eruptions.counts import Span
from hazprobe.inputs.eruptions.dated_requests import FrequencyMagnitudeRequest
from hazprobe.limits import check_limit
from hazprobe.notices import Notice, WarningCode
from hazprobe.schema import Model

SizesJob = DatedJob[FrequencyMagnitudeRequest]

WRITTEN_FROM = 1500
"""Small eruptions before this year are known from the deposits of a few well-studied volcanoes."""
SMALL_CLASSES = 2
_KINDS = {
    "stratovolcano": ("strato", "composite", "complex", "compound"),
    "caldera": ("caldera",),
    "shield": ("shield",),
    "submarine": ("submarine",),
    "dome": ("lavadome", "dome"),
}

_DRAWS_A_CHAIN = 200
_LEAST_CHAINS = 4


def kind_of(volcano: VolcanoRecord) -> str:
    key = type_key(volcano.type or "")
    return next((kind for kind, keys in _KINDS.items() if key in keys), "other")


def group_of(volcano: VolcanoRecord) -> str | None:
    return volcano.group or volcano.region


def _numbered(labels: Sequence[str]) -> Ints:
    return np.unique(labels, return_inverse=True)[1]


@dataclass(frozen=True)
class Arrays:
    counts: SizeCounts
    unknown_size: Ints
    """(V, J) The eruptions of the first class that have no VEI."""
    later: Ints
    """(V, K) The eruptions in the later window."""
    old_periods: int
    """How many periods do not count the small classes."""


def arrays_of(job: SizesJob) -> Arrays:
    volcanoes, periods = job.volcanoes, job.periods
    region = _numbered([group_of(volcano) or "" for volcano in volcanoes])
    starts, ends = np.array([(period.start, period.end + 1) for period in periods]).T
    years = np.zeros((region.max() + 1, len(periods), CLASSES))
    # The last column is for the eruptions of unknown size, which the first has too.
    tally = np.zeros((len(volcanoes), len(periods), CLASSES + 1), np.int64)
    later = np.zeros((len(volcanoes), CLASSES), np.int64)
    for index, volcano in enumerate(volcanoes):
        first = starts if volcano.recorded_from is None else np.clip(volcano.recorded_from, starts, ends)
        years[region[index]] = (ends - first)[:, None]
        for year, size in volcano.eruptions:
            cell = tally[index, next(j for j, period in enumerate(periods) if period.holds(year))]
            cell[size_class(size)] += 1
            cell[-1] += size is None
        for _, size in volcano.later:
            later[index, size_class(size)] += 1
    old = int((starts[:-1] < WRITTEN_FROM).sum())
    years[:, :old, :SMALL_CLASSES] = tally[:, :old, :SMALL_CLASSES] = tally[:, :old, -1] = 0
    counts = SizeCounts(tally[..., :-1], years, _numbered(list(map(kind_of, volcanoes))), region)
    return Arrays(counts, tally[..., -1], later, old)


def prepare(request: FrequencyMagnitudeRequest, catalogue: Catalogue) -> SizesJob:
    job, selection = dated_job(request, catalogue)
    check_limit("max_groups", len(set(map(group_of, job.volcanoes))), "regions or groups", "volcanoes")
    arrays = arrays_of(job)
    fitted = int(arrays.counts.eruptions.sum())
    if not fitted:
        raise InputError.at(
            "periods", "no eruption counts in them, so the priors alone would give the answer"
        )
    job.intake = selection.intake(request.report_on, old_and_small=job.intake.counted - fitted)
    job.warnings += _warn_of_unknown_sizes(arrays, job.periods[-1])
    return job


def _warn_of_unknown_sizes(arrays: Arrays, complete: Span) -> list[Notice]:
    unknown, every = arrays.unknown_size[:, -1].sum(), arrays.counts.eruptions[:, -1].sum()
    message = (
        f"{unknown:,} of the {every:,} eruptions of {complete.label} have no VEI, and count as VEI 2 or "
        "less. If some were larger, the rates from VEI 3 up are too low."
    )
    return [Notice(code=WarningCode.MISSING_SIZES, message=message)] if unknown > MANY_UNSIZED * every else []


class Variant(IntEnum):
    MAIN = 0
    WIDER_PRIORS = 1
    SHORTER_RECORD = 2


class SizesPart(Model):
    variant: Variant
    chain: dict[str, PackedArray]
    """The arrays of one chain, under the names of the fields of `Chain`."""


def pooled(variant: Variant, parts: Sequence[SizesPart]) -> SizeFit:
    chains = (part.chain for part in parts if part.variant is variant)
    return SizeFit([Chain._make(chain[name].array() for name in Chain._fields) for chain in chains])


def _main_chains(job: SizesJob) -> int:
    return max(math.ceil(job.request.draws / _DRAWS_A_CHAIN), _LEAST_CHAINS)


def _variants(job: SizesJob) -> list[Variant]:
    """Return the variant that each part fits. This order is part of the stored format."""
    refits = [Variant.WIDER_PRIORS] + [Variant.SHORTER_RECORD] * (len(job.periods) > 1)
    return refits * (_main_chains(job) // 2) + [Variant.MAIN] * _main_chains(job)


@dataclass
class Fitting:
    job: SizesJob

    def __post_init__(self) -> None:
        self.arrays = arrays_of(self.job)
        self.reported = np.array(self.job.reported)
        self.shorter_from = max(self.arrays.old_periods, 1)
        """The first period of the shorter record."""

    def model(self, variant: Variant) -> SizeModel:
        counts = self.arrays.counts.from_period(self.shorter_from if variant is Variant.SHORTER_RECORD else 0)
        return SizeModel(counts, 2 if variant is Variant.WIDER_PRIORS else 1)


def plan(job: SizesJob) -> int:
    return len(_variants(job))


def compute(job: SizesJob, part: Part) -> SizesPart:
    request, fitting, variant = job.request, Fitting(job), _variants(job)[part.number]
    horizons = [request.horizon_years, *([request.later.years] if request.later else [])]
    draws = math.ceil(request.draws / _main_chains(job))
    random = np.random.default_rng([request.seed, part.number])
    chain = run_chain(fitting.model(variant), fitting.reported, horizons, draws, random)
    return SizesPart(
        variant=variant, chain={name: PackedArray.of(each) for name, each in chain._asdict().items()}
    )
