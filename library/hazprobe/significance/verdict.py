"""One verdict from several P values. Both rules hold under any dependence between the tests."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

import numpy as np


def bonferroni(p_values: Sequence[float]) -> float:
    """The smallest P value times their number, at most 1.

    >>> bonferroni([0.01, 0.4])
    0.02
    """
    return min(1.0, len(p_values) * min(p_values))


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust each P value so that rejecting all the small ones keeps the family's level.

    >>> holm([0.04, 0.01, 0.03])
    [0.06, 0.03, 0.06]
    """
    order = np.argsort(p_values)
    stepped = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(np.maximum.accumulate(stepped), 1)
    return [float(value) for value in adjusted]


def rejects(p_value: float, significance: float) -> bool:
    return p_value <= significance


@dataclass(frozen=True, slots=True)
class Decision:
    """A P value that already allows for the other tests of its verdict, and what it means."""

    p_value: float
    rejected: bool

    @classmethod
    def at(cls, p_value: float, significance: float) -> "Decision":
        return cls(p_value, rejects(p_value, significance))


def decide(p_value: float, tests: float, significance: float) -> Decision:
    """Decide one of `tests` tests that share the significance equally. Its P becomes min(1, tests × p).

    >>> decide(0.03, 2, significance=0.05)
    Decision(p_value=0.06, rejected=False)
    """
    return Decision.at(min(1.0, tests * p_value), significance)


class _Decided(Protocol):
    @property
    def p_value(self) -> float: ...


DecidedT = TypeVar("DecidedT", bound=_Decided)


def verdict_of(decisions: Iterable[DecidedT]) -> DecidedT:
    """The verdict is that of the least likely test."""
    return min(decisions, key=lambda decision: decision.p_value)
