"""The data of the model of sizes."""

from bisect import bisect_right
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from hazprobe.arrays import Floats, Ints

MIN_VEI = (0, 3, 4, 5, 6, 7)
"""The smallest VEI of each size class. The first class also has the eruptions of unknown size."""
MAX_VEI = (2, 3, 4, 5, 6, 8)
CLASSES = len(MIN_VEI)

NumberT = TypeVar("NumberT", np.float64, np.int64)


def size_class(vei: float | None) -> int:
    return bisect_right(MIN_VEI, vei or 0) - 1


class Records(NamedTuple):
    """Volcanoes of one type and region, with the same total in each class, have the same posterior."""

    type: Ints
    region: Ints
    eruptions: Ints
    """(R, K) The eruptions in each size class."""
    volcanoes: Ints
    """(R,) How many have each record."""
    of_volcano: Ints
    """(V,) Each volcano's record."""


@dataclass(frozen=True)
class SizeCounts:
    eruptions: Ints
    """(V, J, K) Zero wherever `years` is."""
    years: Floats
    """(G, J, K) The years in which a class is counted."""
    type: Ints
    """(V,) Each volcano's type, numbered from 0."""
    region: Ints
    """(V,) Each volcano's region, numbered from 0."""

    @cached_property
    def records(self) -> Records:
        rows = np.column_stack([self.type, self.region, self.eruptions.sum(axis=1)])
        distinct, of_volcano, volcanoes = np.unique(rows, axis=0, return_inverse=True, return_counts=True)
        return Records(distinct[:, 0], distinct[:, 1], distinct[:, 2:], volcanoes, of_volcano)

    def from_period(self, first: int) -> Self:
        return replace(self, eruptions=self.eruptions[:, first:], years=self.years[:, first:])


def or_larger(by_class: NDArray[NumberT]) -> NDArray[NumberT]:
    """Sum each size class, on the last axis, with all the larger ones."""
    return np.cumsum(by_class[..., ::-1], axis=-1)[..., ::-1]
