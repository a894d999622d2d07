"""The parts of a verification: runs of replications, sized from the design alone."""

import math
from functools import partial

from hazprobe.eruptions.checks.scores import Experiment, draws_for
from hazprobe.eruptions.checks.simulation import Design
from hazprobe.eruptions.fit import fit
from hazprobe.eruptions.integration.adaptive import COARSE
from hazprobe_jobs.processes.eruption_job import EruptionJob
from hazprobe_jobs.schemas.check_requests import VerificationRequest
from hazprobe_jobs.schemas.fields import Model

VerificationJob = EruptionJob[VerificationRequest]

TOLERANCE = COARSE
_LEAST_SHARED_WORK = 10
"""A small job is still cut into parts, for other workers to take, but none smaller than this."""
_PARTS_OF_A_SMALL_JOB = 8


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
    return 0.01


def _part_count(experiment: Experiment, replications: int) -> int:
    by_time = math.ceil(replications * _seconds_a_replication(experiment))
    return min(max(by_time, min(replications // _LEAST_SHARED_WORK, _PARTS_OF_A_SMALL_JOB)), replications)


def plan(job: VerificationJob) -> int:
    return _part_count(experiment_of(job.request), job.request.replications)


def compute(job: VerificationJob, part: int) -> VerificationPart:
    request, experiment = job.request, experiment_of(job.request)
    parts = _part_count(experiment, request.replications)
    own = range(request.replications * part // parts, request.replications * (part + 1) // parts)
    return VerificationPart(scores=experiment.scores(request.seed, own).tolist())
