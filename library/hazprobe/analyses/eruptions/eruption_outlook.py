"""The outlook: which volcanoes will erupt in the coming years, given that rates drift? It is one part."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from hazprobe.analyses.eruptions.dated_job import DatedJob, dated_job
from hazprobe.analyses.parts import Part
from hazprobe.arrays import Floats
from hazprobe.data.eruptions.catalogue import Catalogue, VolcanoRecord
from hazprobe.errors import InputError
from hazprobe.eruptions.checks.log_score import log_score
from hazprobe.eruptions.drift.forecast import Mixed, Outlook, Window, outlook
from hazprobe.eruptions.drift.likelihood import DECADE, DriftModel, Histories, Shared
from hazprobe.eruptions.expectation import ranks
from hazprobe.findings.eruptions.eruption_outlook import sentences
from hazprobe.inputs.eruptions.counts import Span
from hazprobe.inputs.eruptions.dated_requests import MOST_YEARS, EruptionOutlookRequest
from hazprobe.results.distributions import Distribution
from hazprobe.results.eruptions import eruption_outlook as results
from hazprobe.results.result import settings_of
from hazprobe.results.significance import Decision, Tails
from hazprobe.significance.verdict import decide

OutlookJob = DatedJob[EruptionOutlookRequest]

_MOST_ERUPTIONS_AHEAD = 5_000

_COPIED = {"id", "name", "country", "group", "lon", "lat", "last_eruption", "erupting"}
_BIN_EDGES = (0, 0.01, 0.05, 0.2, 0.4, 0.6, 0.8, 0.95, 1)


def histories_of(job: OutlookJob) -> Histories:
    """Decades are counted back from the last year, so only the first can be short."""
    starts, ends = np.array([(period.start, period.end + 1) for period in job.periods]).T
    edges = np.arange(ends[-1], starts[0] - DECADE, -DECADE)[::-1]
    firsts, window = np.unique(
        [starts[0] if each.recorded_from is None else each.recorded_from for each in job.volcanoes],
        return_inverse=True,
    )
    opening = np.maximum(np.maximum(edges[:-1, None], starts), firsts[:, None, None])
    volcano = np.repeat(np.arange(len(window)), [len(each.eruptions) for each in job.volcanoes])
    years = np.array([onset.year for each in job.volcanoes for onset in each.eruptions])
    eruptions = np.zeros((len(window), len(edges) - 1), np.int64)
    np.add.at(eruptions, (volcano, np.searchsorted(edges[1:], years, side="right")), 1)
    by_period = np.bincount(np.searchsorted(ends, years, side="right"), minlength=len(ends))
    watched = np.maximum(np.minimum(edges[1:, None], ends) - opening, 0)
    return Histories(eruptions, window, watched.astype(float), by_period.astype(float))


def windows_of(job: OutlookJob) -> dict[str, Window]:
    """Return the windows to forecast, each under the name of the input that asks for it."""
    windows = {"horizon_years": Window(0, job.request.horizon_years)}
    if later := job.request.later:
        windows["later"] = Window(later.start - job.periods[-1].end - 1, later.years)
    return windows


def prepare(request: EruptionOutlookRequest, catalogue: Catalogue) -> OutlookJob:
    job, _ = dated_job(request, catalogue)
    if (years := job.periods[-1].end + 1 - job.periods[0].start) > MOST_YEARS:
        raise InputError.at(
            "periods",
            f"span {years:,} years, and the outlook takes at most {MOST_YEARS:,}. Older years say little of "
            "the present rates; for long-term rates, use frequency-magnitude or posterior",
        )
    rates = histories_of(job).rates()
    for name, window in windows_of(job).items():
        if sum(window) > MOST_YEARS:
            raise InputError.at(name, f"must end within {MOST_YEARS:,} years of the last one that is fitted")
        if window.most_eruptions(rates) > _MOST_ERUPTIONS_AHEAD:
            raise InputError.at(
                name,
                f"is so long that a volcano could erupt over {_MOST_ERUPTIONS_AHEAD:,} times. Shorten it",
            )
    return job


def _volcanoes(
    reported: Sequence[VolcanoRecord], found: Outlook, levels: Sequence[float]
) -> list[results.VolcanoOutlook]:
    def distributions(law: Mixed, quantiles: Floats) -> list[Distribution]:
        rows = zip(law.mean.tolist(), law.sd.tolist(), quantiles, strict=True)
        return [Distribution.of(mean, sd, levels, values) for mean, sd, values in rows]

    counts, chances = found.coming[0].counts, found.coming[0].chances
    rates = distributions(found.rate, found.rate.smooth_quantiles(levels))
    forecasts = distributions(counts, counts.quantiles(levels))
    ranked = ranks(chances[found.places], counts.mean[found.places], np.ones_like(found.places))
    return [
        results.VolcanoOutlook(
            **volcano.model_dump(include=_COPIED),
            eruptions=len(volcano.eruptions),
            eruption_probability=chances[place],
            rate=rates[place],
            forecast_eruptions=forecasts[place],
            rank=rank,
        )
        for volcano, place, rank in zip(reported, found.places.tolist(), ranked.tolist(), strict=True)
    ]


def _parameters(job: OutlookJob, shared: Shared, period_eruptions: Floats) -> results.DriftParameters:
    def drawn(draws: Floats) -> Distribution:
        levels = job.request.quantiles
        return Distribution.of(draws.mean(), draws.std(), levels, np.quantile(draws, levels))

    return results.DriftParameters(
        mean_rate=drawn(shared.mean_rate),
        rate_cv=drawn(shared.shape**-0.5),
        move=drawn(shared.move),
        width=drawn(shared.width),
        recording=[
            results.PeriodRecording(**dict(period), eruptions=int(count), probability=drawn(draws))
            for period, count, draws in zip(job.periods, period_eruptions, shared.recording.T, strict=True)
        ],
    )


def _hindcast(later: Span, reported: Sequence[VolcanoRecord], found: Outlook) -> results.OutlookHindcast:
    coming, counts = found.coming[-1], np.array([len(volcano.later) for volcano in reported])
    chances, busy = (
        coming.chances[found.places],
        np.array([len(each.eruptions) >= results.BUSY for each in reported]),
    )
    low, high = coming.counts.quantiles([0.05, 0.95])[found.places].T
    covered, bins = (low <= counts) & (counts <= high), np.digitize(chances, _BIN_EDGES[1:-1])
    tails = Tails.of(coming.total_tails(int(counts.sum())), "two-sided")
    return results.OutlookHindcast(
        **dict(later),
        observed=int(counts.sum()),
        expected=coming.total_means.mean(),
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


def compute(job: OutlookJob, part: Part) -> results.EruptionOutlookResult:
    request, histories = job.request, histories_of(job)
    model, windows = DriftModel(histories, histories.rates()), list(windows_of(job).values())
    found, error = outlook(model, np.array(job.reported), windows, np.random.default_rng(request.seed))
    reported, coming = [job.volcanoes[index] for index in job.reported], found.coming[0]
    result = results.EruptionOutlookResult(
        summary="",
        warnings=job.warnings,
        settings=settings_of(request, bulk=["volcanoes"], files=job.files),
        last_year=job.periods[-1].end,
        forecast=results.OutlookTotal(
            horizon_years=request.horizon_years,
            expected_eruptions=coming.total_means.mean(),
            sd=coming.total_sd,
            expected_volcanoes=coming.chances[found.places].sum(),
            any_probability=coming.any_probability,
        ),
        volcanoes=_volcanoes(reported, found, request.quantiles),
        parameters=_parameters(job, found.shared, histories.period_eruptions),
        hindcast=_hindcast(request.later, reported, found) if request.later else None,
        numerical_error=error,
        intake=job.intake,
    )
    return result.stating(sentences(result))
