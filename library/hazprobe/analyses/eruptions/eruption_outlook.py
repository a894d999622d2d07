"""The view of the dated fit that looks ahead: which volcanoes will erupt in the coming years."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from hazprobe.analyses.eruptions.dated_fit import DatedPart, Fitted, Variant, any_cells, drawn
from hazprobe.analyses.eruptions.dated_job import OUTER_LEVELS, DatedJob, check_simulated_eruptions
from hazprobe.arrays import Floats, Ints
from hazprobe.eruptions.activity.checks import count_tails
from hazprobe.eruptions.activity.history import UNKNOWN
from hazprobe.eruptions.activity.joint import futures
from hazprobe.eruptions.checks.log_score import log_score
from hazprobe.eruptions.expectation import ranks
from hazprobe.findings.eruptions.eruption_outlook import sentences
from hazprobe.inputs.eruptions.counts import Span
from hazprobe.inputs.eruptions.dated_requests import EruptionOutlookRequest
from hazprobe.results.eruptions import eruption_outlook as results
from hazprobe.results.outputs import EVENTS, FIT, write_events
from hazprobe.results.result import settings_of
from hazprobe.results.significance import Decision, Tails
from hazprobe.significance.verdict import decide

OutlookJob = DatedJob[EruptionOutlookRequest]

_COPIED = {"id", "name", "country", "group", "lon", "lat", "last_eruption", "erupting"}
_BIN_EDGES = (0, 0.01, 0.05, 0.2, 0.4, 0.6, 0.8, 0.95, 1)


def _volcanoes(fitted: Fitted, asked: int) -> list[results.VolcanoOutlook]:
    job, rows, counts = fitted.job, fitted.rows, fitted.pooled("expected.0")
    scale = job.request.catalogue.scale
    ranked = ranks(fitted.chance.mean[rows, asked], counts.mean[rows, asked], np.ones_like(rows))
    return [
        results.VolcanoOutlook(
            **job.volcanoes[index].model_dump(include=_COPIED),
            eruptions=eruptions,
            **fitted.chance_cells(row, asked),
            sizes=[
                results.SizeChance(
                    **{f"min_{scale}": round(size + job.size_origin, 9)}, **fitted.chance_cells(row, size)
                )
                for size in fitted.sizes
            ],
            rate=fitted.distribution(fitted.pooled("present"), row, asked),
            forecast_eruptions=fitted.distribution(counts, row, asked),
            rank=rank,
        )
        for index, row, eruptions, rank in zip(
            job.reported, rows, fitted.eruptions(asked), ranked, strict=True
        )
    ]


def _parameters(fitted: Fitted, asked: int) -> results.DriftParameters:
    job, levels = fitted.job, fitted.job.request.quantiles
    mean, sd = fitted.fit.draws("world/population")[..., asked].T
    move, width = fitted.fit.draws("world/move_and_width").T
    recorded, true = fitted.fit.draws("world/recorded")[..., asked].swapaxes(0, 1)
    shares = np.minimum(recorded / np.maximum(true, 1e-300), 1)
    of_size = job.history.period_of[job.history.eruptions.size >= (asked or UNKNOWN)]
    return results.DriftParameters(
        mean_rate=drawn(mean, levels),
        rate_cv=drawn(sd / mean, levels),
        move=drawn(move, levels),
        width=drawn(width, levels),
        recording=[
            results.PeriodRecording(
                **dict(period), eruptions=(of_size == j).sum(), probability=drawn(draws, levels)
            )
            for j, (period, draws) in enumerate(zip(job.periods, shares.T, strict=True))
        ],
    )


def _hindcast(fitted: Fitted, asked: int, later: Span) -> results.OutlookHindcast:
    counts, expected = fitted.later_eruptions(asked), fitted.pooled("expected.1")
    chances, busy = (
        fitted.pooled("chance.1").mean[fitted.rows, asked],
        fitted.eruptions(asked) >= results.BUSY,
    )
    low, high = expected.quantiles[-len(OUTER_LEVELS) :, fitted.rows, asked]
    covered, bins = (low <= counts) & (counts <= high), np.digitize(chances, _BIN_EDGES[1:-1])
    tails = Tails.of(count_tails(int(counts.sum()), expected.total_draws[:, asked]), "two-sided")
    return results.OutlookHindcast(
        **dict(later),
        observed=int(counts.sum()),
        expected=expected.total_mean[asked],
        tails=tails,
        decision=Decision.of(decide(tails.p_value, 1, results.SIGNIFICANCE)),
        log_score=log_score(chances, counts > 0),
        coverage=covered.mean(),
        busy_volcanoes=int(busy.sum()),
        busy_coverage=covered[busy].mean() if busy.any() else None,
        calibration=[
            results.CalibrationBin(
                low=edges[0],
                high=edges[1],
                volcanoes=int(own.sum()),
                expected=chances[own].sum(),
                observed=int((counts[own] > 0).sum()),
            )
            for index, edges in enumerate(pairwise(_BIN_EDGES))
            if (own := bins == index).any()
        ],
    )


def _events(fitted: Fitted) -> dict[str, Ints | Floats]:
    job, request, question = fitted.job, fitted.job.request, fitted.job.question
    random = np.random.default_rng([request.seed, len(Variant)])
    events = futures(
        fitted.shared_draws(),
        question.volcanoes,
        question.windows[0],
        job.asked_size,
        request.simulations,
        random,
    )
    return {
        "simulation": events.repeat + 1,
        "year": job.first_year + events.time.astype(np.int64),
        "volcano": events.volcano,
        request.catalogue.scale: np.round(events.size + job.size_origin, 9),
    }


def merge(job: OutlookJob, parts: Sequence[DatedPart]) -> results.EruptionOutlookResult:
    request, asked, fitted = job.request, job.asked_size, Fitted(job, parts)
    expected = fitted.pooled("expected.0")
    result = results.EruptionOutlookResult(
        summary="",
        warnings=job.warnings,
        settings=settings_of(request, bulk=["volcanoes"], files=job.files),
        last_year=job.periods[-1].end,
        first_year=job.first_year,
        asked_in=job.this_year,
        forecast=results.OutlookTotal(
            horizon_years=request.horizon_years,
            expected_eruptions=expected.total_mean[asked],
            sd=math.sqrt(expected.total_sd[asked] ** 2 + expected.total_mean[asked]),
            expected_volcanoes=fitted.chance.mean[fitted.rows, asked].sum(),
            **any_cells(fitted.chance, asked),
        ),
        volcanoes=_volcanoes(fitted, asked),
        parameters=_parameters(fitted, asked),
        hindcast=_hindcast(fitted, asked, request.later) if request.later else None,
        numerical_error=fitted.numerical_error,
        chance_error=fitted.chance_error,
        intake=job.intake,
    )
    if len(result.volcanoes) == 1:
        # The total's interval is from draws, and would differ a little from the same one of the volcano.
        result.forecast.any_interval = result.volcanoes[0].interval
    if request.simulations:
        check_simulated_eruptions(request.simulations * result.forecast.expected_eruptions)
        result.add_output(EVENTS, write_events(_events(fitted), result.volcanoes))
    result.attachments[FIT] = fitted.kept()
    return result.stating(sentences(result))
