"""The parts of a posterior job. Usually there is one.

Many distinct records or groups go to further parts. So do local records, which each need a fit of their own.
"""

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np

from hazprobe.analyses.eruptions.count_job import CountJob, RequestArrays, data_totals, fitted
from hazprobe.analyses.eruptions.population import Population, describe_population
from hazprobe.analyses.eruptions.steady_rates import dated_record
from hazprobe.analyses.parts import Part
from hazprobe.eruptions.expectation import expected_active, expected_eruptions, ranks
from hazprobe.eruptions.exposure import row_exposures
from hazprobe.eruptions.fit import fit
from hazprobe.eruptions.rates import Rate
from hazprobe.eruptions.volcanoes import distinct_records, local_rate, rate_model
from hazprobe.findings.eruptions.posterior import rates_change, sentences
from hazprobe.inputs.eruptions.count_requests import LocalRecord, PosteriorRequest
from hazprobe.inputs.eruptions.counts import CountRow
from hazprobe.notices import Notice, WarningCode, ignored_inputs
from hazprobe.results.distributions import Distribution
from hazprobe.results.eruptions import posterior as results
from hazprobe.schema import Model

PosteriorJob = CountJob[PosteriorRequest]

_RECORDS_A_PART = 400
_RECORDS_A_GROUP = 4
"""Each further group costs about as much as this many records."""
_MOST_RECORD_PARTS = 32
"""Each of these parts may have to repeat the fit."""
_LOCAL_RECORDS_A_PART = 20

_COPIED_FROM_ROW = [name for name in results.Volcano.model_fields if name in CountRow.model_fields]


class PosteriorPart(Model):
    population: Population | None = None
    rates: list[results.VolcanoRate] = []
    """The rates of this part's distinct records, in order."""
    local: list[results.LocalVolcano] = []


class PosteriorArrays(RequestArrays[PosteriorRequest]):
    """The request's arrays, and how its work is divided."""

    def __init__(self, request: PosteriorRequest) -> None:
        super().__init__(request)
        self.records, self.places = distinct_records(row_exposures(self.counts, self.priors), self.reported)

    def record_parts(self) -> int:
        work = len(self.records) + _RECORDS_A_GROUP * (self.counts.groups - 1)
        return min(1 + work // _RECORDS_A_PART, _MOST_RECORD_PARTS)

    @cached_property
    def local_batches(self) -> list[list[LocalRecord]]:
        """The local records of each of the last parts. A batch's size is part of the stored format."""
        records, size = self.request.local_records, max(_LOCAL_RECORDS_A_PART // self.counts.groups, 1)
        return [records[start : start + size] for start in range(0, len(records), size)]


def plan(job: PosteriorJob) -> int:
    arrays = PosteriorArrays(job.fitted)
    return arrays.record_parts() + len(arrays.local_batches)


def compute(job: PosteriorJob, part: Part) -> PosteriorPart:
    request, arrays = job.fitted, PosteriorArrays(job.fitted)
    record_parts = part.total - len(arrays.local_batches)
    if part.number >= record_parts:
        batch = arrays.local_batches[part.number - record_parts]
        return PosteriorPart(local=[_local(arrays, record) for record in batch])
    own_fit = partial(fit, arrays.counts, arrays.priors, method=request.method, quantiles=request.quantiles)
    posterior = fitted(own_fit, Part(part.number, record_parts))
    model = rate_model(posterior, arrays.counts, request.method)
    records = np.array_split(arrays.records, record_parts)[part.number]
    rates = model.of_rows(records, request.quantiles, request.horizon_years)
    population = describe_population(request, posterior, model, arrays.reported) if part.number == 0 else None
    return PosteriorPart(population=population, rates=[_volcano_rate(request, rate) for rate in rates])


def _volcano_rate(request: PosteriorRequest, rate: Rate) -> results.VolcanoRate:
    return results.VolcanoRate(
        active_probability=rate.active_probability,
        rate=Distribution.of(rate.mean, rate.sd, request.quantiles, rate.quantiles),
        eruption_probability=rate.eruption_probability,
    )


def _local(arrays: PosteriorArrays, record: LocalRecord) -> results.LocalVolcano:
    request = arrays.request
    others = np.array([row.id != record.id for row in request.counts])
    counts = arrays.counts.select(others).with_local_record(
        eruptions=record.eruptions, recorded_years=record.years * record.recording, known_active=record.active
    )
    rate = local_rate(counts, arrays.priors, request.method, request.quantiles, request.horizon_years)
    return results.LocalVolcano(
        id=record.id,
        eruptions=record.eruptions,
        left_out_row=None if others.all() else int(others.argmin()),
        **dict(_volcano_rate(request, rate)),
    )


def _volcanoes(arrays: PosteriorArrays, rates: Sequence[results.VolcanoRate]) -> list[results.Volcano]:
    indices = np.flatnonzero(arrays.reported)
    by_record = np.array([(rate.eruption_probability, rate.rate.mean) for rate in rates])
    chances, means = by_record[arrays.places].T
    ranked = ranks(chances, means, arrays.counts.volcanoes[indices])
    return [
        results.Volcano(
            row=index,
            rank=int(rank),
            **{name: getattr(arrays.request.counts[index], name) for name in _COPIED_FROM_ROW},
            **dict(rates[place]),
        )
        for index, place, rank in zip(indices.tolist(), arrays.places, ranked, strict=True)
    ]


def _forecast(horizon: float, rows: Sequence[results.Volcano], population: Population) -> results.Forecast:
    volcanoes = np.array([row.volcanoes for row in rows])
    quiet = np.array([not any(row.eruptions) for row in rows])
    chances, means = np.array([(row.active_probability, row.rate.mean) for row in rows]).T
    active, rate_if_active = expected_active(volcanoes[quiet], chances[quiet], means[quiet])
    return results.Forecast(
        horizon_years=horizon,
        volcanoes=int(volcanoes.sum()),
        expected_eruptions=float(expected_eruptions(volcanoes, means, horizon).sum()),
        any_probability=population.any_probability,
        quiet=results.QuietForecast(
            volcanoes=int(volcanoes[quiet].sum()),
            expected_active=active,
            rate_if_active=rate_if_active,
            any_probability=population.quiet_any_probability,
        ),
        rate=population.total_rate,
        return_period_years=population.return_period_years,
        rate_at_most=population.rate_at_most,
    )


def merge(job: PosteriorJob, parts: Sequence[PosteriorPart]) -> results.PosteriorResult:
    request, arrays = job.fitted, PosteriorArrays(job.fitted)
    (population,) = (part.population for part in parts if part.population)
    volcanoes = _volcanoes(arrays, [rate for part in parts for rate in part.rates])
    result = results.PosteriorResult(
        **job.shared_fields(population.warnings + ignored_inputs([" ".join(request.idle_inputs())])),
        data=data_totals(arrays.counts),
        parameters=population.parameters,
        groups=population.groups,
        new_volcano=population.new_volcano,
        volcanoes=volcanoes,
        local=[record for part in parts for record in part.local],
        forecast=_forecast(request.horizon_years, volcanoes, population),
        log_evidence=population.log_evidence,
        numerical_error=population.numerical_error,
        # A job that was stored without its record has it made here.
        record=job.record or dated_record(job.request),
    )
    if (unsteady := " ".join(rates_change(result))) and not job.refit:
        result.warnings.insert(0, Notice(code=WarningCode.RATES_CHANGE, message=unsteady))
    return result.stating(sentences(result, job.refit))
