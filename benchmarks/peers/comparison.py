"""How long each sampler would take to reach the accuracy that hazprobe promises."""

import statistics
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.in_process import summaries
from benchmarks.peers.model import DRAWS, Run, Sampler, statistics_of
from benchmarks.peers.samplers import SAMPLERS
from hazprobe.arrays import Floats
from hazprobe.inputs.eruptions.count_requests import PosteriorRequest

_LONG_RUN = 10


class Peer(NamedTuple):
    name: str
    seconds: float
    error: float
    """The root mean square, over seeds, of the largest error in a mean, in sds. Quantiles are worse."""
    long_run_error: float
    """With ten times the draws: a check that the error falls as the extrapolation assumes."""
    seconds_to_tolerance: float


def _error(run: Run, request: PosteriorRequest, exact: Floats) -> float:
    draws = run.draws.copy()
    if statistics_of(request).on_log_scale:
        draws[:, 1:3] = np.exp(draws[:, 1:3])
    return float((np.abs(draws.mean(axis=0) - exact[:, 0]) / exact[:, 1]).max())


def _measure(name: str, sample: Sampler, request: PosteriorRequest, tolerance: float) -> Peer:
    exact = summaries(request)
    seconds, errors = [], []
    for draws, seeds in ((DRAWS, range(1, 13)), (_LONG_RUN * DRAWS, range(13, 17))):
        sample(0, draws)  # Compiles whatever is compiled on first use.
        runs = [sample(seed, draws) for seed in seeds]
        seconds.append(statistics.median(run.cpu_seconds for run in runs))
        errors.append(float(np.sqrt(np.mean([_error(run, request, exact) ** 2 for run in runs]))))
    # Warm-up is paid once. After it the error falls as the root of the number of draws.
    sampling = (seconds[1] - seconds[0]) / (_LONG_RUN - 1)
    return Peer(name, seconds[0], *errors, seconds[0] + sampling * ((errors[0] / tolerance) ** 2 - 1))


def compare(request: PosteriorRequest, tolerance: float, folder: Path) -> list[Peer]:
    samplers = SAMPLERS.items()
    return [
        _measure(name, build(statistics_of(request), folder), request, tolerance) for name, build in samplers
    ]
