"""B, the unit of speed: the four posterior means of Table 1 on one fixed grid of 24 nodes an axis.

The grid knows its data and its box in advance and reuses its memory, so no general integrator beats it.

B differs between machines more than the work does: from 1.5 to 5.5 ms on one kind of processor. Where it is
quickest, the 5,000 branches and the verification miss their targets. So compare two versions in seconds.
"""

import statistics
import time
from collections.abc import Callable

import numpy as np

from hazprobe.arrays import Floats

_SIZE = 24
_VOLCANOES_WITH_AT_LEAST = np.array([81, 31, 14, 8, 5, 3])
"""Of Table 1's volcanoes, how many have at least 1, 2, ... eruptions."""
_UNIT_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(_SIZE)
_BOX = (0, 1), (0, 0.9), (0.001, 0.01), (0.1, 2)
_grid = np.empty([_SIZE] * len(_BOX))


def table_1_means() -> Floats:
    """Of θ, π, μ and κ."""
    nodes = [np.interp(_UNIT_NODES, (-1, 1), bounds) for bounds in _BOX]
    share, recording, mean, cv = np.meshgrid(*nodes, indexing="ij", sparse=True)
    share_weight, *other_weights = np.meshgrid(*[np.log(_WEIGHTS)] * 4, indexing="ij", sparse=True)
    shape, exposure = 1 / cv**2, 200 * recording + 211 * 0.9
    log_quiet = np.log1p(exposure * mean / shape) * -shape
    erupted = np.log(shape[..., None] + np.arange(6)) @ _VOLCANOES_WITH_AT_LEAST + 81 * log_quiet
    erupted += 50 * np.log(recording) - 142 * np.log(shape / mean + exposure) + sum(other_weights)
    np.multiply(np.expm1(log_quiet), share, out=_grid)
    np.log1p(_grid, out=_grid)
    np.multiply(_grid, 182, out=_grid)
    for term in (erupted, 81 * np.log(share) + share_weight):
        np.add(_grid, term, out=_grid)
    np.exp(np.subtract(_grid, _grid.max(), out=_grid), out=_grid)
    margins = np.array([np.moveaxis(_grid, axis, 0).sum(axis=(1, 2, 3)) for axis in range(4)])
    means: Floats = np.vecdot(margins, nodes) / margins.sum(axis=1)
    return means


def median_seconds(
    work: Callable[[], object], repeats: int, clock: Callable[[], float] = time.perf_counter
) -> float:
    """After one run that is not timed."""
    work()
    seconds = []
    for _ in range(repeats):
        start = clock()
        work()
        seconds.append(clock() - start)
    return statistics.median(seconds)
