"""Gauss rules, and what can be read from the values at their nodes."""

from functools import cache

import numpy as np
from numpy.polynomial import legendre
from scipy import special

from hazprobe.arrays import Floats


@cache
def legendre_rule(count: int) -> tuple[Floats, Floats]:
    """Gauss-Legendre nodes and weights on 0 to 1."""
    nodes, weights = special.roots_legendre(count)
    return (nodes + 1) / 2, weights / 2


@cache
def legendre_moments(count: int) -> Floats:
    """The matrix from the masses at a rule's nodes to the expectations of P₀, P₁, ..."""
    return np.ascontiguousarray(legendre.legvander(2 * legendre_rule(count)[0] - 1, count - 1).T)


@cache
def running_integral(count: int) -> tuple[Floats, Floats]:
    """Many knots on 0 to 1, and the matrix from a rule's masses to the interpolant's mass below each."""
    knots = (1 - np.cos(np.linspace(0, np.pi, min(64 * count, 4096) + 1))) / 2
    coefficients = (np.arange(count)[:, None] + 0.5) * legendre_moments(count)
    return knots, legendre.legvander(2 * knots - 1, count) @ legendre.legint(coefficients, lbnd=-1)


def gauss_rule(points: Floats, weights: Floats, order: int) -> tuple[Floats, Floats]:
    """The `order` nodes and weights that match 2 × `order` moments of weighted points [GW69].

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
