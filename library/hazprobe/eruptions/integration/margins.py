"""One parameter's posterior, as a continuous distribution function."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hazprobe.arrays import Floats
from hazprobe.eruptions.integration.scales import FixedScale, Scale
from hazprobe.quadrature import Rule, running_integral

_MOST_KNOTS = 16_384


@dataclass(frozen=True)
class Margin:
    """Its distribution function is linear between `knots`, which are in the scale's coordinate."""

    scale: Scale
    knots: Floats
    below: Floats
    mean: float
    sd: float

    @property
    def is_fixed(self) -> bool:
        return isinstance(self.scale, FixedScale)

    def cdf(self, value: Floats) -> Floats:
        """The probability below each value, which is in the parameter's own unit."""
        return np.interp(self.scale.coordinate(value), self.knots, self.below)

    def quantile(self, probability: Floats) -> Floats:
        """The inverse of `cdf`."""
        return self.scale.value(np.interp(probability, self.below, self.knots))


class Piece(NamedTuple):
    """A part of a margin: masses at nodes for its moments, and the mass below each knot."""

    nodes: Floats
    masses: Floats
    knots: Floats
    below: Floats


def gauss_piece(rule: Rule, masses: Floats) -> Piece:
    """Return the piece whose density is the polynomial through a Gauss-Legendre rule's nodes."""
    knots, integral = running_integral(len(masses))
    return Piece(rule.nodes, masses, rule.low + (rule.high - rule.low) * knots, integral @ masses)


def cell_pieces(nodes: Floats, steps: Floats, masses: Floats) -> list[Piece]:
    """A piece for each row of midpoint nodes, with a flat density across each cell."""
    knots = np.column_stack([nodes - steps[:, None] / 2, nodes[:, -1] + steps / 2])
    below = np.column_stack([np.zeros(len(masses)), masses.cumsum(axis=1)])
    return list(map(Piece, nodes, masses, knots, below))


def fixed_margin(scale: FixedScale) -> Margin:
    """All the mass at the fixed value."""
    return Margin(scale, np.zeros(2), np.array([0.0, 1.0]), scale.fixed, 0.0)


def margin_of(scale: Scale, pieces: Sequence[Piece]) -> Margin:
    """Add up pieces, which may overlap."""
    if isinstance(scale, FixedScale):
        return fixed_margin(scale)
    if len(pieces) == 1:
        nodes, masses, knots, below = pieces[0]
    else:
        nodes, masses, knots = (np.concatenate([piece[field] for piece in pieces]) for field in range(3))
        knots.sort()
        knots = np.r_[knots[: -1 : 1 + len(knots) // _MOST_KNOTS], knots[-1]]
        below = np.zeros_like(knots)
        for piece in pieces:
            below += np.interp(knots, piece.knots, piece.below)
    values, masses = scale.value(nodes), masses / masses.sum()
    mean = masses @ values
    below = np.maximum.accumulate(np.clip(below / below[-1], 0, 1))
    return Margin(scale, knots, below, float(mean), float(np.sqrt(masses @ (values - mean) ** 2)))


def disagreement(rough: Margin, fine: Margin, probabilities: Floats) -> tuple[float, float]:
    """The largest gap in mean, sd or a quantile, in sds; and the largest in a quantile's probability."""
    if fine.is_fixed:
        return 0.0, 0.0
    coordinates = np.interp(probabilities, rough.below, rough.knots)
    quantile_gap = np.abs(rough.scale.value(coordinates) - fine.quantile(probabilities)).max()
    gap = max(abs(rough.mean - fine.mean), abs(rough.sd - fine.sd), quantile_gap) / fine.sd
    return float(gap), float(np.abs(np.interp(coordinates, fine.knots, fine.below) - probabilities).max())
