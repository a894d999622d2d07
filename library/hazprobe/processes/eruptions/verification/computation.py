"""The parts of a verification: runs of replications, sized from the design alone."""

import math
from functools import partial

from hazprobe.eruptions.checks.scores import Experiment, draws_for
from hazprobe.eruptions.checks.simulation import Design
from hazprobe.eruptions.fit import fit
from hazprobe.eruptions.integration.adaptive import COARSE
from hazprobe.processes.definition import Part
from hazprobe.processes.eruptions.job import EruptionJob
from hazprobe.processes.eruptions.verification.models import VerificationRequest
from hazprobe.schemas.fields import Model

VerificationJob = EruptionJob[VerificationRequest]

TOLERANCE = COARSE
_SECONDS_A_PART = 0.6
"""Another job may have to wait for two parts, and the estimate can be out by half."""
_PARTS_OF_A_SHORT_JOB = 8
"""A short job is still cut into parts, for other workers to take."""
_LEAST_IN_A_SHORT_PART = 8


class VerificationPart(Model):
    scores: list[list[float]]
    """A row for each of its replications."""


def experiment_of(request: VerificationRequest) -> Experiment:
    priors, factor = request.core_priors(), request.fault.shape_factor if request.fault else 1
    return Experiment(
        design=Design.of(request.core_counts(request.rows)).merged(),
        priors=priors,
        fit=partial(fit, priors=priors, method=request.method, tolerance=TOLERANCE, shape_factor=factor),
        draws=draws_for(request.replications),
        shape_factor=factor,
    )


def _seconds_a_replication(experiment: Experiment) -> float:
    """A rough fit to timings. It only sizes the parts: no number in a result depends on it."""
    design, priors = experiment.design, experiment.priors
    volcanoes, uncertain = int(design.volcanoes.sum()), len(priors.uncertain_periods)
    width = 2 if priors.mean_rate.high > 1000 * priors.mean_rate.low else 1
    sharpness = max(volcanoes / 263, 0.1) ** 0.25
    axes = design.groups**1.2 * (2 * uncertain if uncertain > 1 else 1)
    windows = 1 + min(len(design.volcanoes) / design.groups - 1, 24) / 6
    fitting = 0.008 * width * sharpness * axes * windows
    scoring = 1e-5 * experiment.draws * (design.groups * max(uncertain, 1) + len(design.volcanoes) / 8)
    return float(fitting + scoring + 1e-7 * volcanoes * len(priors.recording))


def plan(job: VerificationJob) -> int:
    replications = job.fitted.replications
    by_time = math.ceil(replications * _seconds_a_replication(experiment_of(job.fitted)) / _SECONDS_A_PART)
    return min(max(by_time, min(replications // _LEAST_IN_A_SHORT_PART, _PARTS_OF_A_SHORT_JOB)), replications)


def compute(job: VerificationJob, part: Part) -> VerificationPart:
    request, experiment = job.fitted, experiment_of(job.fitted)
    return VerificationPart(scores=experiment.scores(request.seed, part.share(request.replications)).tolist())
