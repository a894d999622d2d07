"""The result of `frequency-magnitude`, from its chains."""

from collections.abc import Sequence

import numpy as np

from hazprobe.analyses.eruptions import size_fit
from hazprobe.arrays import Floats, Ints
from hazprobe.eruptions.checks.log_score import log_score
from hazprobe.eruptions.expectation import ranks
from hazprobe.eruptions.sampling import checked_error
from hazprobe.eruptions.sizes.checks import count_tails, poisson_interval
from hazprobe.eruptions.sizes.counts import CLASSES, MAX_VEI, MIN_VEI, or_larger
from hazprobe.eruptions.sizes.fit import Rates, SizeFit
from hazprobe.findings.eruptions.frequency_magnitude import disagreement, sentences
from hazprobe.results.distributions import return_periods
from hazprobe.results.eruptions import frequency_magnitude as results
from hazprobe.results.result import settings_of
from hazprobe.results.significance import Decision, Tails
from hazprobe.significance.verdict import decide


def _distributions(
    mean: Floats, sd: Floats, draws: Floats, levels: Sequence[float]
) -> list[results.SampledDistribution]:
    """Return the distribution of each size class."""
    quantiles = np.quantile(draws, [0.5, *levels], axis=0).T
    return [
        results.SampledDistribution.of(mean[k], sd[k], levels, values[1:], median=values[0])
        for k, values in enumerate(quantiles)
    ]


def _totals(total: Rates, levels: Sequence[float]) -> list[results.SizeTotal]:
    opposite = np.quantile(total.draws, 1 - np.array(levels), axis=0).T
    return [
        results.SizeTotal(
            min_vei=MIN_VEI[k],
            rate=rate,
            return_period_years=return_periods(levels, opposite[k]),
            any_probability=total.chance[0, k],
        )
        for k, rate in enumerate(_distributions(total.mean, total.sd, total.draws, levels))
    ]


def _curves(fitting: size_fit.Fitting, rates: Rates, rows: Ints) -> list[results.VolcanoCurve]:
    job = fitting.job
    eruptions = or_larger(fitting.arrays.counts.eruptions[fitting.reported].sum(axis=1))
    by_row = [
        _distributions(*fields, job.request.quantiles)
        for fields in zip(rates.mean, rates.sd, rates.draws.swapaxes(0, 1), strict=True)
    ]
    chances = rates.chance[0, rows]
    ranked = [ranks(chances[:, k], rates.mean[rows, k], np.ones_like(rows)) for k in range(CLASSES)]
    return [
        results.VolcanoCurve(
            **volcano.model_dump(include={"id", "name", "country", "lon", "lat", "erupting"}),
            group=size_fit.group_of(volcano),
            kind=size_fit.kind_of(volcano),
            sizes=[
                results.VolcanoSize(
                    min_vei=MIN_VEI[k],
                    rate=rate,
                    eruption_probability=chances[place, k],
                    eruptions=eruptions[place, k],
                    rank=ranked[k][place],
                )
                for k, rate in enumerate(by_row[rows[place]])
            ],
        )
        for place, volcano in enumerate(job.volcanoes[index] for index in job.reported)
    ]


def _recording(fitting: size_fit.Fitting, fit: SizeFit) -> list[results.SizeRecording]:
    counts, reported = fitting.arrays.counts, fitting.reported
    eruptions = counts.eruptions[reported].sum(axis=0)
    is_counted = counts.years[counts.region[reported]].any(axis=0)
    rows = []
    for j, period in enumerate(fitting.job.periods):
        draws = fit.recording[:, j]
        shares = _distributions(draws.mean(axis=0), draws.std(axis=0), draws, fitting.job.request.quantiles)
        rows += [
            results.SizeRecording(
                **dict(period),
                min_vei=MIN_VEI[k],
                max_vei=MAX_VEI[k],
                eruptions=eruptions[j, k],
                unknown_size=0 if k else fitting.arrays.unknown_size[reported, j].sum(),
                probability=share if is_counted[j, k] else None,
            )
            for k, share in enumerate(shares)
        ]
    return rows


def _complete_period(fitting: size_fit.Fitting, total: Rates) -> results.CompletePeriod:
    period = fitting.job.periods[-1]
    by_class = fitting.arrays.counts.eruptions[fitting.reported, -1].sum(axis=0)
    sizes = []
    for min_vei, observed, rate in zip(MIN_VEI, or_larger(by_class).tolist(), total.mean, strict=True):
        tails = Tails.of(count_tails(observed, np.array([rate * period.years])), "two-sided")
        sizes.append(
            results.SizeAgreement(
                min_vei=min_vei,
                observed=observed,
                expected=rate * period.years,
                recorded_rate=observed / period.years,
                recorded_interval=poisson_interval(observed, period.years, results.RECORDED_LEVEL),
                tails=tails,
                decision=Decision.of(decide(tails.p_value, CLASSES, results.AGREEMENT_SIGNIFICANCE)),
            )
        )
    return results.CompletePeriod(**dict(period), sizes=sizes)


def _sensitivity(
    fitting: size_fit.Fitting, parts: Sequence[size_fit.SizesPart], main: Sequence[results.SizeTotal]
) -> results.Sensitivity:
    def refit(variant: size_fit.Variant, description: str) -> results.Refit:
        fit, sizes = size_fit.pooled(variant, parts), []
        for size, before in zip(_totals(fit.total, fitting.job.request.quantiles), main, strict=True):
            ratio = size.rate.median / before.rate.median
            matters = not 1 / results.TELLING_RATIO < ratio < results.TELLING_RATIO
            sizes.append(results.ChangedTotal(**dict(size), ratio=ratio, matters=matters))
        error = (fit.standard_error / fit.total.sd).max()
        return results.Refit(description=description, sizes=sizes, numerical_error=error)

    wider, shorter = refit(size_fit.Variant.WIDER_PRIORS, "priors twice as wide"), None
    if periods := fitting.job.periods[fitting.shorter_from :]:
        shorter = refit(size_fit.Variant.SHORTER_RECORD, f"only the record from {periods[0].start}")
    return results.Sensitivity(wider_priors=wider, shorter_record=shorter)


def _hindcast(
    fitting: size_fit.Fitting, total: Rates, chances: Floats, years: int
) -> list[results.SizeHindcast]:
    later = or_larger(fitting.arrays.later[fitting.reported])
    return [
        results.SizeHindcast(
            min_vei=MIN_VEI[k],
            observed=observed,
            expected=years * total.mean[k],
            tails=Tails.of(count_tails(observed, years * total.draws[:, k]), "two-sided"),
            log_score=log_score(chances[:, k], later[:, k] > 0),
        )
        for k, observed in enumerate(later.sum(axis=0).tolist())
    ]


def merge(job: size_fit.SizesJob, parts: Sequence[size_fit.SizesPart]) -> results.FrequencyMagnitudeResult:
    request, fitting, later = job.request, size_fit.Fitting(job), job.request.later
    fit = size_fit.pooled(size_fit.Variant.MAIN, parts)
    error = checked_error(fit.standard_error, fit.total.sd, "Raise draws: four times as many halve it.")
    random = np.random.default_rng([request.seed, len(parts)])
    rates, rows = fit.of_records(fitting.model(size_fit.Variant.MAIN), fitting.reported, random)
    sizes, complete = _totals(fit.total, request.quantiles), _complete_period(fitting, fit.total)
    result = results.FrequencyMagnitudeResult(
        summary="",
        warnings=job.warnings + disagreement(complete),
        settings=settings_of(request, bulk=["volcanoes"], files=job.files),
        horizon_years=request.horizon_years,
        sizes=sizes,
        largest_vei=MIN_VEI[np.flatnonzero(fitting.arrays.counts.eruptions.any(axis=(0, 1)))[-1]],
        volcanoes=_curves(fitting, rates, rows),
        recording=_recording(fitting, fit),
        complete_period=complete,
        sensitivity=_sensitivity(fitting, parts, sizes),
        hindcast=_hindcast(fitting, fit.total, rates.chance[1, rows], later.years) if later else None,
        numerical_error=error,
        intake=job.intake,
    )
    return result.stating(sentences(result))
