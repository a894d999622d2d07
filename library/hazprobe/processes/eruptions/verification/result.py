"""From the scores of a verification to its result."""

from collections.abc import Iterator, Sequence

import numpy as np

from hazprobe.arrays import Floats, Ints
from hazprobe.eruptions.checks import uniformity
from hazprobe.processes.eruptions.verification.computation import TOLERANCE, VerificationJob, VerificationPart
from hazprobe.processes.eruptions.verification.models import (
    Band,
    Coverage,
    CoveragePoint,
    Design,
    QuantilePlot,
    Quantity,
    VerificationResult,
)
from hazprobe.processes.eruptions.verification.summary import (
    notices,
    summary,
)
from hazprobe.schemas.significance import Decision
from hazprobe.significance.verdict import decide, verdict_of

_PLOTTED_SCORES = 200
_TRACE_POINTS = 40


def _quantile_plot(scores: Floats) -> QuantilePlot:
    ranks = np.unique(np.linspace(0, len(scores) - 1, _PLOTTED_SCORES).round().astype(int))
    return QuantilePlot(
        expected=((ranks + 1) / (len(scores) + 1)).tolist(), observed=np.sort(scores)[ranks].tolist()
    )


def _quantities(
    names: Sequence[str], scores: Floats, assessment: uniformity.Assessment, significance: float
) -> Iterator[Quantity]:
    bands, tests = assessment.bands, len(assessment.p_values)
    check_level = significance / tests
    lower, upper = bands.limits(bands.tail_for(check_level))
    for name, column, checks in zip(names, scores.T, assessment.quantities, strict=True):
        decision = decide(min(checks.p_values), tests, significance)
        yield Quantity(
            name=name,
            scores=column.tolist(),
            ks_p_value=checks.ks_p_value,
            cook_p_value=checks.cook_p_value,
            cook_ratio=checks.cook_ratio,
            band=Band(
                level=1 - check_level,
                probability=bands.points.tolist(),
                ecdf=(checks.counts / bands.size).tolist(),
                lower=(lower / bands.size).tolist(),
                upper=(upper / bands.size).tolist(),
                inside=bool(((lower <= checks.counts) & (checks.counts <= upper)).all()),
                p_value=checks.band_p_value,
            ),
            qq=_quantile_plot(column),
            decision=Decision.of(decision),
            passed=not decision.rejected,
        )


def _trace(hits: Ints) -> list[CoveragePoint]:
    sizes = np.unique(np.ceil(len(hits) * np.arange(1, _TRACE_POINTS + 1) / _TRACE_POINTS).astype(int))
    return [
        CoveragePoint(
            replications=size, estimate=count / size, interval=list(uniformity.wilson_interval(count, size))
        )
        for size, count in zip(sizes.tolist(), hits[sizes - 1].tolist(), strict=True)
    ]


def _coverage(level: float, found: uniformity.Coverage, tests: int, significance: float) -> Coverage:
    trace, decision = _trace(found.hits), decide(found.p_value, tests, significance)
    return Coverage(
        level=level,
        estimate=trace[-1].estimate,
        interval=trace[-1].interval,
        p_value=found.p_value,
        decision=Decision.of(decision),
        passed=not decision.rejected,
        trace=trace,
    )


def merge(job: VerificationJob, parts: Sequence[VerificationPart]) -> VerificationResult:
    request, scores = job.fitted, np.concatenate([part.scores for part in parts])
    assessment = uniformity.assess(scores, request.levels)
    tests, significance = len(assessment.p_values), request.significance
    quantities = list(_quantities(request.quantity_names(), scores, assessment, significance))
    coverage = [
        _coverage(*pair, tests, significance)
        for pair in zip(request.levels, assessment.coverage, strict=True)
    ]
    verdict = verdict_of([each.decision for each in quantities] + [each.decision for each in coverage])
    passed = not verdict.rejected
    result = VerificationResult(
        summary="",
        warnings=[*job.warnings, *notices(request, passed)],
        settings=job.settings,
        refitted_periods=job.refitted_periods,
        passed=passed,
        p_value=verdict.p_value,
        checks=tests,
        replications=len(scores),
        tolerance=None if request.method == "paper" else TOLERANCE.sd,
        design=Design(
            volcanoes=sum(row.volcanoes for row in request.rows),
            groups=len(request.group_names(request.rows)) or 1,
        ),
        quantities=quantities,
        coverage=coverage,
        intake=job.intake,
    )
    result.summary = " ".join([*summary(request, result), *job.refit])
    return result
