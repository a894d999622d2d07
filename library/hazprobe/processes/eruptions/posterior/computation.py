"""The parts of a posterior job. Usually there is one.

Many distinct records or groups go to further parts. So do local records, which each need a fit of their own.
"""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from hazprobe.arrays import Bools
from hazprobe.eruptions.exposure import row_exposures
from hazprobe.eruptions.fit import fit
from hazprobe.eruptions.rates import Rate
from hazprobe.eruptions.volcanoes import distinct_records, local_rate, rate_model
from hazprobe.processes.definition import Part
from hazprobe.processes.eruptions.job import EruptionJob
from hazprobe.processes.eruptions.kept_fits import fitted
from hazprobe.processes.eruptions.posterior.models import (
    LocalRecord,
    LocalVolcano,
    PosteriorRequest,
    VolcanoRate,
)
from hazprobe.processes.eruptions.posterior.population import Population, describe_population
from hazprobe.schemas.distributions import distribution_fields
from hazprobe.schemas.fields import Model

PosteriorJob = EruptionJob[PosteriorRequest]

_RECORDS_A_PART = 400
_RECORDS_A_GROUP = 4
"""Each further group's nodes cost about as much as these."""
_MOST_RECORD_PARTS = 32
"""Each of these parts may have to repeat the fit."""
_LOCAL_RECORDS_A_PART = 20


class PosteriorPart(Model):
    population: Population | None = None
    rates: list[VolcanoRate] = []
    """Of this part's distinct records, in order."""
    local: list[LocalVolcano] = []


@dataclass
class Layout:
    """A request as arrays, and how its work is divided."""

    request: PosteriorRequest

    def __post_init__(self) -> None:
        self.priors = self.request.core_priors()
        self.counts = self.request.core_counts(self.request.counts)
        self.reported: Bools = np.array(self.request.reported())
        self.records, self.places = distinct_records(row_exposures(self.counts, self.priors), self.reported)

    def record_parts(self) -> int:
        work = len(self.records) + _RECORDS_A_GROUP * (self.counts.groups - 1)
        return min(1 + work // _RECORDS_A_PART, _MOST_RECORD_PARTS)

    @cached_property
    def local_batches(self) -> list[list[LocalRecord]]:
        """They take the last parts, so their size is part of the stored format."""
        records, size = self.request.local_records, max(_LOCAL_RECORDS_A_PART // self.counts.groups, 1)
        return [records[start : start + size] for start in range(0, len(records), size)]


def plan(job: PosteriorJob) -> int:
    layout = Layout(job.fitted)
    return layout.record_parts() + len(layout.local_batches)


def compute(job: PosteriorJob, part: Part) -> PosteriorPart:
    request, layout = job.fitted, Layout(job.fitted)
    record_parts = part.total - len(layout.local_batches)
    if part.number >= record_parts:
        batch = layout.local_batches[part.number - record_parts]
        return PosteriorPart(local=[_local(layout, record) for record in batch])
    own_fit = partial(fit, layout.counts, layout.priors, method=request.method, quantiles=request.quantiles)
    posterior = fitted(own_fit, Part(part.number, record_parts))
    model = rate_model(posterior, layout.counts, request.method)
    records = np.array_split(layout.records, record_parts)[part.number]
    rates = model.of_rows(records, request.quantiles, request.horizon_years)
    return PosteriorPart(
        population=describe_population(request, posterior, model, layout.reported)
        if part.number == 0
        else None,
        rates=[VolcanoRate(**_rate_fields(request, rate)) for rate in rates],
    )


def _rate_fields(request: PosteriorRequest, rate: Rate) -> dict[str, Any]:
    return {
        "active_probability": rate.active_probability,
        "rate": distribution_fields(rate.mean, rate.sd, request.quantiles, rate.quantiles),
        "eruption_probability": rate.eruption_probability,
    }


def _local(layout: Layout, record: LocalRecord) -> LocalVolcano:
    request = layout.request
    others = np.array([row.id != record.id for row in request.counts])
    counts = layout.counts.select(others).with_local_record(
        eruptions=record.eruptions, recorded_years=record.years * record.recording, known_active=record.active
    )
    rate = local_rate(counts, layout.priors, request.method, request.quantiles, request.horizon_years)
    return LocalVolcano(
        id=record.id,
        eruptions=record.eruptions,
        left_out_row=None if others.all() else int(others.argmin()),
        **_rate_fields(request, rate),
    )
