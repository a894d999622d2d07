"""How long each sampler would take to reach the accuracy that hazprobe promises."""

import statistics
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.in_process import summaries
from benchmarks.peers.model import DRAWS, Run, Sampler, statistics_of
from benchmarks.peers.samplers import SAMPLERS
from hazprobe.arrays import Floats
from hazprobe_jobs.schemas.eruption_requests import PosteriorRequest

_SEEDS = range(1, 9)
_LONG_RUN = 10


class Peer(NamedTuple):
    name: str
    seconds: float
    error: float
    """The root mean square, over seeds, of the largest error in any mean, sd or quantile, in sds."""
    long_run_error: float
    """Of one run with ten times the draws: a check that the error falls as the extrapolation assumes."""
    seconds_to_tolerance: float


def _error(run: Run, request: PosteriorRequest, exact: Floats) -> float:
    draws = run.draws.copy()
    if statistics_of(request).on_log_scale:
        draws[:, 1:3] = np.exp(draws[:, 1:3])
    found = np.vstack([draws.mean(axis=0), draws.std(axis=0), np.quantile(draws, request.quantiles, axis=0)])
    return float((np.abs(found.T - exact) / exact[:, 1:2]).max())


def _measure(name: str, sample: Sampler, request: PosteriorRequest, tolerance: float) -> Peer:
    exact = summaries(request)
    for draws in (DRAWS, _LONG_RUN * DRAWS):
        sample(0, draws)  # Compiles whatever is compiled on first use.
    runs, long_run = [sample(seed, DRAWS) for seed in _SEEDS], sample(_SEEDS.stop, _LONG_RUN * DRAWS)
    seconds = statistics.median(run.cpu_seconds for run in runs)
    error = float(np.sqrt(np.mean([_error(run, request, exact) ** 2 for run in runs])))
    # Warm-up is paid once. After it the error falls as the root of the number of draws.
    sampling = (long_run.cpu_seconds - seconds) / (_LONG_RUN - 1)
    needed = seconds + sampling * ((error / tolerance) ** 2 - 1)
    return Peer(name, seconds, error, _error(long_run, request, exact), needed)


def compare(request: PosteriorRequest, tolerance: float, folder: Path) -> list[Peer]:
    samplers = SAMPLERS.items()
    return [
        _measure(name, build(statistics_of(request), folder), request, tolerance) for name, build in samplers
    ]
