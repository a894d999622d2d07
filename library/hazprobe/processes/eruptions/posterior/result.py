"""From the parts of a posterior job to its result."""

from collections.abc import Sequence

import numpy as np

from hazprobe.eruptions.expectation import expected_active, expected_eruptions, ranks
from hazprobe.processes.eruptions.fit import data_totals, unmatched_terms
from hazprobe.processes.eruptions.models.counts import CountRow
from hazprobe.processes.eruptions.posterior.computation import Layout, PosteriorJob, PosteriorPart
from hazprobe.processes.eruptions.posterior.models import (
    Forecast,
    PosteriorRequest,
    PosteriorResult,
    QuietForecast,
    Volcano,
    VolcanoRate,
)
from hazprobe.processes.eruptions.posterior.population import Population
from hazprobe.processes.eruptions.posterior.summary import rates_change, summary
from hazprobe.processes.eruptions.steady_rates import dated_record
from hazprobe.schemas.results import Notice, WarningCode

_COPIED_FROM_ROW = [name for name in Volcano.model_fields if name in CountRow.model_fields]


def _volcanoes(layout: Layout, rates: Sequence[VolcanoRate]) -> list[Volcano]:
    indices = np.flatnonzero(layout.reported)
    chances, means = np.array([(rate.eruption_probability, rate.rate.mean) for rate in rates])[
        layout.places
    ].T
    ranked = ranks(chances, means, layout.counts.volcanoes[indices])
    return [
        Volcano(
            row=index,
            rank=int(rank),
            **{name: getattr(layout.request.counts[index], name) for name in _COPIED_FROM_ROW},
            **dict(rates[place]),
        )
        for index, place, rank in zip(indices.tolist(), layout.places, ranked, strict=True)
    ]


def _forecast(horizon: float, rows: Sequence[Volcano], population: Population) -> Forecast:
    volcanoes, quiet = (
        np.array([row.volcanoes for row in rows]),
        np.array([not any(row.eruptions) for row in rows]),
    )
    chances, means = np.array([(row.active_probability, row.rate.mean) for row in rows]).T
    active, rate_if_active = expected_active(volcanoes[quiet], chances[quiet], means[quiet])
    return Forecast(
        horizon_years=horizon,
        volcanoes=int(volcanoes.sum()),
        expected_eruptions=float(expected_eruptions(volcanoes, means, horizon).sum()),
        any_probability=population.any_probability,
        quiet=QuietForecast(
            volcanoes=int(volcanoes[quiet].sum()),
            expected_active=active,
            rate_if_active=rate_if_active,
            any_probability=population.quiet_any_probability,
        ),
        rate=population.total_rate,
        return_period_years=population.return_period_years,
        rate_at_most=population.rate_at_most,
    )


def _unmatched(request: PosteriorRequest) -> list[Notice]:
    message = " ".join(unmatched_terms(request))
    return [Notice(code=WarningCode.IGNORED_INPUT, message=message)] if message else []


def merge(job: PosteriorJob, parts: Sequence[PosteriorPart]) -> PosteriorResult:
    request, layout = job.fitted, Layout(job.fitted)
    (population,) = (part.population for part in parts if part.population)
    volcanoes = _volcanoes(layout, [rate for part in parts for rate in part.rates])
    result = PosteriorResult(
        summary="",
        warnings=job.warnings + population.warnings + _unmatched(request),
        settings=job.settings,
        refitted_periods=job.refitted_periods,
        data=data_totals(layout.counts),
        parameters=population.parameters,
        groups=population.groups,
        new_volcano=population.new_volcano,
        volcanoes=volcanoes,
        local=[record for part in parts for record in part.local],
        forecast=_forecast(request.horizon_years, volcanoes, population),
        log_evidence=population.log_evidence,
        numerical_error=population.numerical_error,
        intake=job.intake,
        # A job that was stored without its record has it made here.
        record=job.record or dated_record(job.request),
    )
    unsteady = list(rates_change(result))
    result.summary = " ".join([*job.refit, *unsteady, *summary(result)])
    if unsteady and not job.refit:
        result.warnings.insert(0, Notice(code=WarningCode.RATES_CHANGE, message=" ".join(unsteady)))
    return result
