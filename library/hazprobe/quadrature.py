"""Gauss rules, and what can be read from the values at their nodes."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre
from scipy import special

from hazprobe.arrays import Floats, Ints

_SPREAD = 0.3


def _transplant(points: Floats) -> Floats:
    """Map -1..1 to 0..1 by a cubic that moves nodes from the crowded ends to the middle [HT08]."""
    return (1 + points * (1 + _SPREAD * points**2) / (1 + _SPREAD)) / 2


@cache
def legendre_rule(count: int) -> tuple[Floats, Floats]:
    """Transplanted Gauss-Legendre nodes and weights on 0 to 1, for an integrand that is a bump."""
    nodes, weights = special.roots_legendre(count)
    return _transplant(nodes), weights * (1 + 3 * _SPREAD * nodes**2) / (2 + 2 * _SPREAD)


class Rule(NamedTuple):
    """Nodes and weights in one coordinate. Each node has a cell as wide as its weight."""

    low: float
    high: float
    nodes: Floats
    weights: Floats


def gauss_legendre(low: float, high: float, count: int) -> Rule:
    """`legendre_rule` moved to low..high, so that ∫ f ≈ Σ weights × f(nodes). No width gives one node."""
    if low == high:
        return Rule(low, high, np.array([low]), np.ones(1))
    nodes, weights = legendre_rule(count)
    return Rule(low, high, low + (high - low) * nodes, (high - low) * weights)


@cache
def legendre_moments(count: int) -> Floats:
    """The matrix from the masses at a rule's nodes to the expectations of P₀, P₁, ..."""
    return np.ascontiguousarray(legendre.legvander(special.roots_legendre(count)[0], count - 1).T)


@cache
def sparse_interpolation(count: int) -> tuple[Ints, Floats]:
    """About a third of a rule's nodes, and the matrix (count, those) that interpolates them at all."""
    chosen = np.linspace(0, count - 1, min(count // 3 + 2, count)).round().astype(np.int64)
    polynomials = legendre_moments(count)[: len(chosen)]
    return chosen, np.linalg.solve(polynomials[:, chosen], polynomials).T.astype(float)


@cache
def running_integral(count: int) -> tuple[Floats, Floats]:
    """Many knots on 0 to 1, and the matrix from a rule's masses to the interpolant's mass below each."""
    knots = -np.cos(np.linspace(0, np.pi, min(64 * count, 4096) + 1))
    coefficients = (np.arange(count)[:, None] + 0.5) * legendre_moments(count)
    return _transplant(knots), legendre.legvander(knots, count) @ legendre.legint(coefficients, lbnd=-1)


def product_weights(rough: Floats, count: int) -> Floats:
    """Return node weights for a positive, rough factor, given between `running_integral`'s knots.

    Integrating it against each node's polynomial is exact, but rings around a pole or a cliff. Sharing
    its mass between the two nearest nodes does not, and is mixed in as far as keeps the result positive.
    """
    knots, integral = running_integral(count)
    exact = rough @ np.diff(integral, axis=0)
    left, part = np.divmod(
        np.interp((knots[1:] + knots[:-1]) / 2, legendre_rule(count)[0], np.arange(count)), 1
    )
    sides = np.r_[left, np.minimum(left + 1, count - 1)].astype(np.int64)
    shares = np.r_[1 - part, part] * np.tile(np.diff(knots), 2)
    safe = np.bincount(sides, shares * np.tile(rough, 2)) / np.bincount(sides, shares)
    mixed: Floats = safe + (exact - safe) / max(1.0, 1.1 * (1 - exact / safe).max())
    return mixed


def gauss_rule(points: Floats, weights: Floats, order: int) -> tuple[Floats, Floats]:
    """The `order` nodes and weights that match 2 × `order` moments of weighted points, by Lanczos.

    The points lie along the last axis; each index of the others gets its own rule.

    >>> nodes, weights = gauss_rule(np.arange(5.0), np.ones(5), 2)
    >>> float((weights @ nodes**3).round(9))
    100.0
    """
    total = weights.sum(axis=-1, keepdims=True)
    current = np.broadcast_to(np.sqrt(weights / total), points.shape)
    previous, coupling = np.zeros(points.shape), np.zeros((*points.shape[:-1], 1))
    jacobi = np.zeros((*points.shape[:-1], order, order))
    for degree in range(order):
        following = points * current - coupling * previous
        centre = np.vecdot(following, current)[..., None]
        following -= centre * current
        coupling = np.sqrt(np.vecdot(following, following))[..., None]
        jacobi[..., degree, degree] = centre[..., 0]
        if degree + 1 < order:
            jacobi[..., degree + 1, degree] = coupling[..., 0]
        previous, current = current, following / np.maximum(coupling, 1e-300)
    nodes, vectors = np.linalg.eigh(jacobi)
    return nodes, total * vectors[..., 0, :] ** 2
