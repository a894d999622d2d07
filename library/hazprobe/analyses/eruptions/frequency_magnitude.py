"""The long-run view of the dated fit: how often each size of eruption happens."""

import math
from collections.abc import Sequence

import numpy as np

from hazprobe.analyses.eruptions import dated_fit
from hazprobe.analyses.eruptions.dated_fit import DatedPart, Fitted, Variant, any_cells, drawn
from hazprobe.analyses.eruptions.dated_job import DatedJob, group_of, kind_of
from hazprobe.eruptions.activity.checks import count_tails, lumpy_tails, poisson_interval
from hazprobe.eruptions.activity.fit import Fit
from hazprobe.eruptions.activity.history import SIZES, UNKNOWN
from hazprobe.eruptions.activity.joint import long_run_rates
from hazprobe.eruptions.checks.log_score import log_score
from hazprobe.eruptions.expectation import ranks
from hazprobe.findings.eruptions.frequency_magnitude import disagreement, sentences
from hazprobe.inputs.eruptions.dated_requests import FrequencyMagnitudeRequest
from hazprobe.results.distributions import return_periods
from hazprobe.results.eruptions import frequency_magnitude as results
from hazprobe.results.eruptions.frequency_magnitude import MIN_VEI
from hazprobe.results.outputs import DRAWS, FIT, write_draws
from hazprobe.results.result import settings_of
from hazprobe.results.significance import Decision, Tails
from hazprobe.significance.verdict import decide

SizesJob = DatedJob[FrequencyMagnitudeRequest]

_TELLING_ERRORS = 2.5
"""Two standard errors of a median, in those of a mean."""


def _totals(fit: Fit, levels: Sequence[float]) -> list[results.SizeTotal]:
    rates, chance = fit.pooled("long_run"), fit.pooled("chance.0")
    return [
        results.SizeTotal(
            min_vei=size,
            rate=drawn(draws := rates.total_draws[:, size], levels, rates.total_mean[size]),
            return_period_years=return_periods(levels, np.quantile(draws, 1 - np.array(levels))),
            **any_cells(chance, size),
        )
        for size in MIN_VEI
    ]


def _curves(fitted: Fitted) -> list[results.VolcanoCurve]:
    job, rows, rates = fitted.job, fitted.rows, fitted.pooled("long_run")
    eruptions = {size: fitted.eruptions(size) for size in MIN_VEI}
    ranked = {k: ranks(fitted.chance.mean[rows, k], rates.mean[rows, k], np.ones_like(rows)) for k in MIN_VEI}
    return [
        results.VolcanoCurve(
            **volcano.model_dump(include={"id", "name", "country", "lon", "lat", "erupting"}),
            group=group_of(volcano),
            kind=kind_of(volcano),
            sizes=[
                results.VolcanoSize(
                    min_vei=size,
                    rate=fitted.distribution(rates, rows[place], size),
                    **fitted.chance_cells(rows[place], size),
                    eruptions=eruptions[size][place],
                    rank=ranked[size][place],
                )
                for size in MIN_VEI
            ],
        )
        for place, volcano in enumerate(job.volcanoes[index] for index in job.reported)
    ]


def _recording(fitted: Fitted) -> list[results.SizeRecording]:
    history, rows = fitted.job.history, []
    recorded, true = -np.diff(fitted.fit.draws("record/recorded")[..., MIN_VEI], append=0).swapaxes(0, 1)
    for j, period in enumerate(fitted.job.periods):
        within = history.period_of == j
        eruptions = -np.diff([fitted.eruptions(size, within).sum() for size in MIN_VEI], append=0)
        unknown = fitted.eruptions(0, within & (history.eruptions.size == UNKNOWN)).sum()
        for k, (size, above) in enumerate(zip(MIN_VEI, [*MIN_VEI[1:], SIZES], strict=True)):
            shares = np.minimum(recorded[:, j, k] / np.maximum(true[:, j, k], 1e-300), 1)
            rows.append(
                results.SizeRecording(
                    **dict(period),
                    min_vei=size,
                    max_vei=above - 1,
                    eruptions=eruptions[k],
                    unknown_size=0 if size else unknown,
                    probability=drawn(shares, fitted.job.request.quantiles) if true[:, j, k].any() else None,
                )
            )
    return rows


def _complete_period(fitted: Fitted, totals: Sequence[results.SizeTotal]) -> results.CompletePeriod:
    """Test the curve of the reported volcanoes against what they recorded in the last period."""
    periods, sizes = fitted.job.periods, []
    years, within = periods[-1].years, fitted.job.history.period_of == len(periods) - 1
    drift, level = (
        fitted.fit.draws("record/drift_variance").mean(axis=0),
        1 - results.AGREEMENT_SIGNIFICANCE / len(totals),
    )
    for total in totals:
        observed, expected = int(fitted.eruptions(total.min_vei, within).sum()), total.rate.median * years
        lump = 1 + drift[total.min_vei] / (total.rate.mean * years)
        tails = Tails.of(lumpy_tails(observed, expected, lump), "two-sided")
        sizes.append(
            results.SizeAgreement(
                min_vei=total.min_vei,
                observed=observed,
                expected=expected,
                recorded_rate=observed / years,
                recorded_interval=poisson_interval(observed, years, results.RECORDED_LEVEL),
                agreeing_rates=poisson_interval(observed / lump, years / lump, level),
                tails=tails,
                decision=Decision.of(decide(tails.p_value, len(totals), results.AGREEMENT_SIGNIFICANCE)),
            )
        )
    return results.CompletePeriod(**dict(periods[-1]), sizes=sizes)


def _sensitivity(fitted: Fitted, main: Sequence[results.SizeTotal]) -> results.Sensitivity:
    def refit(variant: Variant, description: str) -> results.Refit:
        fit, sizes = Fit(fitted.chains[variant]), []
        rates = fit.pooled("long_run")
        # A refit is short, so the median of a rare size can move by chance alone.
        errors = np.hypot(rates.total_error, fitted.pooled("long_run").total_error)
        noise = _TELLING_ERRORS * errors * np.log(np.maximum(rates.total_draws, 1e-300)).std(axis=0)
        for size, before in zip(_totals(fit, fitted.job.request.quantiles), main, strict=True):
            ratio = size.rate.median / before.rate.median
            matters = abs(math.log(ratio)) >= max(math.log(results.TELLING_RATIO), noise[size.min_vei])
            sizes.append(results.ChangedTotal(**dict(size), ratio=ratio, matters=matters))
        error = rates.total_error[list(MIN_VEI)].max()
        return results.Refit(description=description, sizes=sizes, numerical_error=error)

    wider, shorter = refit(Variant.WIDER_PRIORS, "priors twice as wide"), None
    if periods := fitted.job.periods[dated_fit.first_of_shorter_record(fitted.job.history) :]:
        shorter = refit(Variant.SHORTER_RECORD, f"only the record from {periods[0].start}")
    return results.Sensitivity(wider_priors=wider, shorter_record=shorter)


def _hindcast(fitted: Fitted, size: int) -> results.SizeHindcast:
    counts, expected = fitted.later_eruptions(size), fitted.pooled("expected.1")
    return results.SizeHindcast(
        min_vei=size,
        observed=counts.sum(),
        expected=expected.total_mean[size],
        tails=Tails.of(count_tails(int(counts.sum()), expected.total_draws[:, size]), "two-sided"),
        log_score=log_score(fitted.pooled("chance.1").mean[fitted.rows, size], counts > 0),
    )


def merge(job: SizesJob, parts: Sequence[DatedPart]) -> results.FrequencyMagnitudeResult:
    request, fitted = job.request, Fitted(job, parts)
    sizes = _totals(fitted.fit, request.quantiles)
    complete, largest = _complete_period(fitted, sizes), max(job.history.eruptions.size.max(), 0)
    result = results.FrequencyMagnitudeResult(
        summary="",
        warnings=job.warnings + disagreement(complete),
        settings=settings_of(request, bulk=["volcanoes"], files=job.files),
        first_year=job.first_year,
        asked_in=job.this_year,
        horizon_years=request.horizon_years,
        long_run_from=job.history.edges[0],
        sizes=sizes,
        largest_vei=max(size for size in MIN_VEI if size <= largest),
        volcanoes=_curves(fitted),
        recording=_recording(fitted),
        complete_period=complete,
        sensitivity=_sensitivity(fitted, sizes),
        hindcast=[_hindcast(fitted, size) for size in MIN_VEI] if request.later else None,
        numerical_error=fitted.numerical_error,
        chance_error=fitted.chance_error,
        intake=job.intake,
    )
    if request.keep_draws:
        rates = long_run_rates(fitted.shared_draws(), job.question.volcanoes, MIN_VEI, request.keep_draws)
        about = {
            "source": f"hazprobe {result.version}",
            "seed": request.seed,
            "long_run_from": result.long_run_from,
        }
        result.add_output(DRAWS, write_draws(rates, result.volcanoes, MIN_VEI, about))
    if len(result.volcanoes) == 1:
        # The totals' intervals are from draws, and would differ a little from the same ones of the volcano.
        for total, own in zip(result.sizes, result.volcanoes[0].sizes, strict=True):
            total.any_interval = own.interval
    result.attachments[FIT] = fitted.kept()
    return result.stating(sentences(result))
