"""An experimental concept: every record's test, the tests of their totals, and one verdict [MJ14]."""

from collections.abc import Sequence

from hazprobe.significance.verdict import Decision, decide, holm, verdict_of

HALF = 0.5
_OF_SEVERAL_TOTALS = 0.9


def share_of_totals(network_totals: int) -> float:
    """The share of the significance that goes to totals, given how many of them allow for shared events.

    Totals at several thresholds carry nearly all of a network's power. One alone gets no more than half,
    because its law is approximate, and the records' cautious half is what keeps the verdict at its level.
    """
    return _OF_SEVERAL_TOTALS if network_totals > 1 else HALF


def decisions(
    tests: Sequence[float], pooled: Sequence[float], significance: float, share: float = HALF
) -> list[Decision]:
    """Decide each test from the P values of the records (test 2), then of their totals (test 1).

    The totals get `share` of the significance and the records the rest, and Holm's method divides it within
    each kind. Records share φ or a branch, so their tests are dependent, and Fisher's product would reject
    too often.

    >>> [each.p_value for each in decisions([0.4, 0.01], [0.2], significance=0.05)]
    [0.8, 0.04, 0.4]
    """
    kinds = [(tests, 1 - share), (pooled, share)] if pooled else [(tests, 1)]
    return [decide(p_value, 1 / own, significance) for kind, own in kinds for p_value in holm(kind)]


def verdict(
    tests: Sequence[float], pooled: Sequence[float], significance: float, share: float = HALF
) -> Decision:
    """Decide the ontological hypothesis, that nature's hazard is a draw from the experts' distribution."""
    return verdict_of(decisions(tests, pooled, significance, share))


def verdict_levels(records: int, totals: int, significance: float, share: float) -> tuple[float, float]:
    """The P value at which a record's test, and a total's, rejects the ensemble by itself."""
    if not totals:
        return significance, significance
    return significance * (1 - share) / records, significance * share / totals
