"""The histograms that the checks draw of a predicted quantity."""

from collections.abc import Callable

import numpy as np

from hazprobe.arrays import Floats
from hazprobe.results.distributions import Histogram

MOST_BINS = 60
DRAWN_TAIL = 0.001
"""A histogram leaves out at most this much on each side."""


def count_edges(least: float, most: float) -> Floats:
    """Return equal bins that each hold the same number of whole numbers."""
    width = (most - least) // MOST_BINS + 1
    return least - 0.5 + width * np.arange((most - least) // width + 2)


def histogram(edges: Floats, below: Callable[[float], float]) -> Histogram:
    """`below` gives the probability below an edge."""
    masses = np.maximum(np.diff([below(edge) for edge in edges.tolist()]), 0)
    return Histogram(edges=edges.tolist(), probability=masses.tolist())
