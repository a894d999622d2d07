"""From the parts of a forecast test to its result."""

import math
from collections.abc import Sequence

import numpy as np

from hazprobe.arrays import Floats
from hazprobe.eruptions.checks.later.prediction import information_gains
from hazprobe.eruptions.expectation import expected_eruptions
from hazprobe.processes.eruptions.fit import data_totals
from hazprobe.processes.eruptions.forecast_test.computation import ForecastTestJob, ForecastTestPart, Layout
from hazprobe.processes.eruptions.forecast_test.models import CountTest, ForecastTestResult, LaterEruptions
from hazprobe.processes.eruptions.forecast_test.summary import notices, summary
from hazprobe.significance.verdict import verdict_of


def _erupted(layout: Layout, rates: Floats, total: CountTest) -> list[LaterEruptions]:
    chosen, years = layout.erupted, layout.years
    expected = expected_eruptions(layout.counts.volcanoes[chosen], rates, years)
    gains = information_gains(layout.later[chosen], rates, total.expected / total.volcanoes / years or 1)
    return [
        LaterEruptions(
            row=index,
            **layout.request.counts[index].model_dump(include={"id", "name", "volcanoes", "eruptions"}),
            observed=int(layout.later[index]),
            expected=each,
            information_gain=gain if math.isfinite(gain) else None,
        )
        for index, each, gain in zip(np.flatnonzero(chosen).tolist(), expected, gains, strict=True)
    ]


def merge(job: ForecastTestJob, parts: Sequence[ForecastTestPart]) -> ForecastTestResult:
    request, layout = job.fitted, Layout(job.fitted)
    total, quiet = (test for part in parts for test in part.tests)
    rates = np.array([rate for part in parts for rate in part.mean_rates])
    erupted = _erupted(layout, rates[layout.places], total)
    gains = [row.information_gain for row in erupted if row.information_gain is not None]
    gain = sum(gains) if gains and len(gains) == len(erupted) else None
    verdict = verdict_of([total.decision, quiet.decision])
    result = ForecastTestResult(
        summary="",
        warnings=job.warnings + parts[0].warnings,
        settings=job.settings,
        refitted_periods=job.refitted_periods,
        data=data_totals(layout.counts),
        later=request.later,
        total=total,
        quiet=quiet,
        p_value=verdict.p_value,
        rejected=verdict.rejected,
        information_gain=gain,
        information_gain_per_eruption=None if gain is None else gain / total.observed,
        erupted=erupted,
        intake=job.intake,
    )
    result.summary = " ".join([*summary(request, result), *job.refit])
    result.warnings += notices(request, result)
    return result
