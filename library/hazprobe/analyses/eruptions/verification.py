"""Verification of the posterior: runs of replications, sized from the design alone, and their scores."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from hazprobe.analyses.eruptions.count_job import CountJob
from hazprobe.analyses.parts import Part
from hazprobe.arrays import Floats, Ints
from hazprobe.eruptions.checks import simulation, uniformity
from hazprobe.eruptions.checks.scores import Experiment, draws_for
from hazprobe.eruptions.fit import fit
from hazprobe.eruptions.integration.adaptive import COARSE
from hazprobe.findings.eruptions.checks import verification_notices, verification_sentences
from hazprobe.inputs.eruptions.count_requests import VerificationRequest
from hazprobe.results.eruptions import verification as results
from hazprobe.results.significance import Decision
from hazprobe.schema import Model
from hazprobe.significance.verdict import decide, verdict_of

VerificationJob = CountJob[VerificationRequest]

TOLERANCE = COARSE
_SECONDS_A_PART = 0.6
"""Another job may have to wait for two parts, and the estimate can be out by half."""
_PARTS_OF_A_SHORT_JOB = 8
"""A short job is still cut into parts, for other workers to take."""
_LEAST_IN_A_SHORT_PART = 8

_PLOTTED_SCORES = 200
_TRACE_POINTS = 40


class VerificationPart(Model):
    scores: list[list[float]]
    """The scores, with a row for each of the part's replications."""


def experiment_of(request: VerificationRequest) -> Experiment:
    priors, factor = request.core_priors(), request.fault.shape_factor if request.fault else 1
    return Experiment(
        design=simulation.Design.of(request.core_counts(request.rows)).merged(),
        priors=priors,
        fit=partial(fit, priors=priors, method=request.method, tolerance=TOLERANCE, shape_factor=factor),
        draws=draws_for(request.replications),
        shape_factor=factor,
    )


def _seconds_a_replication(experiment: Experiment) -> float:
    """A rough fit to timings. No number in a result depends on it."""
    design, priors = experiment.design, experiment.priors
    volcanoes, uncertain = int(design.volcanoes.sum()), len(priors.uncertain_periods)
    width = 2 if priors.mean_rate.high > 1000 * priors.mean_rate.low else 1
    sharpness = max(volcanoes / design.groups / 263, 0.1) ** 0.25
    recordings = design.groups * max(uncertain, 1)
    axes = 2 * recordings if recordings > 1 else 1
    windows = 1 + min(len(design.volcanoes) / design.groups - 1, 24) / 6
    fitting = 0.008 * width * sharpness * axes * windows
    scoring = 1e-5 * experiment.draws * (recordings + len(design.volcanoes) / 8)
    return float(fitting + scoring + 4e-8 * volcanoes * len(priors.recording))


def estimate(job: VerificationJob) -> float:
    return job.fitted.replications * _seconds_a_replication(experiment_of(job.fitted))


def plan(job: VerificationJob) -> int:
    replications, by_time = job.fitted.replications, math.ceil(estimate(job) / _SECONDS_A_PART)
    return min(max(by_time, min(replications // _LEAST_IN_A_SHORT_PART, _PARTS_OF_A_SHORT_JOB)), replications)


def compute(job: VerificationJob, part: Part) -> VerificationPart:
    request, experiment = job.fitted, experiment_of(job.fitted)
    return VerificationPart(scores=experiment.scores(request.seed, part.share(request.replications)).tolist())


def _quantile_plot(scores: Floats) -> results.QuantilePlot:
    ranks = np.unique(np.linspace(0, len(scores) - 1, _PLOTTED_SCORES).round().astype(int))
    return results.QuantilePlot(
        expected=((ranks + 1) / (len(scores) + 1)).tolist(), observed=np.sort(scores)[ranks].tolist()
    )


def _quantities(
    names: Sequence[str], scores: Floats, assessment: uniformity.Assessment, significance: float
) -> Iterator[results.Quantity]:
    bands, tests = assessment.bands, len(assessment.p_values)
    check_level = significance / tests
    lower, upper = bands.limits(bands.tail_for(check_level))
    for name, column, checks in zip(names, scores.T, assessment.quantities, strict=True):
        decision = decide(min(checks.p_values), tests, significance)
        yield results.Quantity(
            name=name,
            scores=column.tolist(),
            ks_p_value=checks.ks_p_value,
            cook_p_value=checks.cook_p_value,
            cook_ratio=checks.cook_ratio,
            band=results.Band(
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


def _trace(hits: Ints) -> list[results.CoveragePoint]:
    sizes = np.unique(np.ceil(len(hits) * np.arange(1, _TRACE_POINTS + 1) / _TRACE_POINTS).astype(int))
    return [
        results.CoveragePoint(
            replications=size, estimate=count / size, interval=list(uniformity.wilson_interval(count, size))
        )
        for size, count in zip(sizes.tolist(), hits[sizes - 1].tolist(), strict=True)
    ]


def _coverage(level: float, found: uniformity.Coverage, tests: int, significance: float) -> results.Coverage:
    trace, decision = _trace(found.hits), decide(found.p_value, tests, significance)
    return results.Coverage(
        level=level,
        estimate=trace[-1].estimate,
        interval=trace[-1].interval,
        p_value=found.p_value,
        decision=Decision.of(decision),
        passed=not decision.rejected,
        trace=trace,
    )


def merge(job: VerificationJob, parts: Sequence[VerificationPart]) -> results.VerificationResult:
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
    result = results.VerificationResult(
        **job.shared_fields(list(verification_notices(request, passed))),
        passed=passed,
        p_value=verdict.p_value,
        checks=tests,
        replications=len(scores),
        tolerance=None if request.method == "paper" else TOLERANCE.sd,
        design=results.Design(
            volcanoes=sum(row.volcanoes for row in request.rows),
            groups=len(request.group_names(request.rows)) or 1,
        ),
        quantities=quantities,
        coverage=coverage,
    )
    return result.stating(job.with_refit(verification_sentences(request, result)))
