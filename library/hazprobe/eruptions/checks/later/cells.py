"""A few nodes in place of many.

Nodes at which the later count has nearly the same mean, variance and skewness share a cell. One
of them stands for all, rescaled to their common mean. Light cells are made wider, since an
error in one weighs little.
"""

import numpy as np

from hazprobe.arrays import Floats, Ints

NEGLIGIBLE_MASS = 1e-9
_COARSENESS = (1, 2, 4)
_CELLS_A_LEVEL = 1500
_WIDEST_IN_LOG_MEAN = 0.25
_TINY = 1e-100


def _heavy(weights: Floats) -> Ints:
    """Return the indices of all weights but the lightest, which together are negligible."""
    kept = np.flatnonzero(weights)
    order = kept[np.argsort(weights[kept])]
    return np.sort(order[weights[order].cumsum() > NEGLIGIBLE_MASS])


def _log_variation(mean: Floats, variance: Floats) -> Floats:
    """Return log CV², floored so that variation far below a Poisson count's own is ignored."""
    return np.log(variance / mean**2 + 0.01 / (1 + mean))


def _cells(keys: Floats) -> Ints:
    """A number for each column, the same for those whose keys have the same whole parts."""
    whole = np.floor(keys).astype(np.int64)
    whole -= whole.min(axis=1, keepdims=True)
    return np.unique(np.ravel_multi_index(tuple(whole), whole.max(axis=1) + 1), return_inverse=True)[1]


def _grouped(weights: Floats, mean: Floats, variance: Floats, log_variation: Floats, skew: Floats) -> Ints:
    """Each node's cell. The heaviest cells of one level stay, and the rest are merged at the next."""
    log_mean = np.log(mean)
    # A cell's width in the mean is a fraction of its own sd, or too little to hold much of the posterior.
    least_width = 0.002 * np.sqrt(weights @ (log_mean - weights @ log_mean) ** 2)
    own_width = 0.1 * np.minimum(np.sqrt(mean + variance) / mean, 1.5)
    cells, left = np.zeros(len(weights), np.int64), np.arange(len(weights))
    for coarseness in _COARSENESS:
        octave = np.floor(np.log2(np.clip(coarseness * own_width[left], least_width, _WIDEST_IN_LOG_MEAN)))
        shape_keys = log_variation[left] / (0.1 * coarseness), skew[left] / (0.15 * coarseness)
        found = _cells(np.array([log_mean[left] / 2**octave, octave, *shape_keys]))
        cells[left] = found + cells.max() + 1
        places = np.argsort(np.argsort(-np.bincount(found, weights[left])))
        left = left[places[found] >= _CELLS_A_LEVEL]
        if not len(left):
            break
    return np.unique(cells, return_inverse=True)[1]


def representatives(weights: Floats, cumulants: Floats) -> tuple[Ints, Floats, Floats]:
    """Return a heavy node near each cell's centre, the cell's weight, and its mean over that node's.

    `weights` is (nodes,). `cumulants` is (3, nodes), and is of the Poisson count's mean at each node.
    """
    nodes = _heavy(weights)
    weights, third = weights[nodes], cumulants[2, nodes]
    mean, variance = np.maximum(cumulants[:2, nodes], _TINY)
    log_variation = _log_variation(mean, variance)
    skew = np.arcsinh(third / np.exp(2 * log_variation + 3 * np.log(mean)))
    cells = _grouped(weights, mean, variance, log_variation, skew)
    cell_weights = np.bincount(cells, weights).astype(float)
    cell_mean = np.bincount(cells, weights * mean) / cell_weights
    cell_variance = np.bincount(cells, weights * (variance + (mean - cell_mean[cells]) ** 2)) / cell_weights
    centre = _log_variation(cell_mean, cell_variance)
    order = np.lexsort((np.abs(log_variation - centre[cells]) / 0.005 - np.log(weights), cells))
    kept = _heavy(cell_weights)
    chosen = order[np.searchsorted(cells[order], kept)]
    return nodes[chosen], cell_weights[kept] / cell_weights[kept].sum(), cell_mean[kept] / mean[chosen]
