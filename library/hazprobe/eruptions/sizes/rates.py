"""The true rates of chosen volcanoes, given draws of the shared parameters.

Given those and u, a volcano's rate in class k is Gamma, with shape a_k + n_k and scale
s_k = μ_k f_k / (a_k (1 + y_k)), in the terms of `likelihood`. The classes are then independent. Rates are a
year, and are for a class *or larger*: they are sums over classes, so no curve can cross another.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hazprobe.arrays import Floats, Ints
from hazprobe.eruptions.sizes.counts import CLASSES, or_larger
from hazprobe.eruptions.sizes.likelihood import SizeModel

_SUM_LARGER = np.tri(CLASSES).T


class Moments(NamedTuple):
    """The moments of R records' rates, which are exact given the shared parameters."""

    mean: Floats
    """(R, K) The mean rate."""
    square: Floats
    """(R, K) The mean of the rate's square."""
    chance: Floats
    """(H, R, K) The chance of an eruption within each of H horizons."""


class ConditionalRates:
    """The rates given one value of the effects (P,). Records are chosen by their indices."""

    def __init__(self, model: SizeModel, effects: Floats) -> None:
        self._model = model
        self._at = model.given(model.priors.shared(effects))
        self._scales = self._at.scale[:, :, None] * self._at.factor / (1 + self._at.odds)
        self._shapes = self._at.shape + model.counts.records.eruptions

    def moments(self, records: Ints, horizons: Sequence[float]) -> Moments:
        """Return the moments. Given u, no eruption in h years has chance Π_k (1 + h s_k)^−(a_k + n_k)."""
        cell, weight = self._model.cell[records], self._at.weight[records]
        # Row k has the shapes of class k and of those above it.
        shapes, scales = _SUM_LARGER * self._shapes[records, None, :], self._scales[cell]

        def over_nodes(values: Floats) -> Floats:
            return np.asarray(np.matvec(values, weight))

        mean = shapes @ scales
        square = over_nodes(mean * mean) + np.matvec(shapes, over_nodes(scales * scales))
        chances = [-over_nodes(np.expm1(shapes @ -np.log1p(h * self._scales)[cell])) for h in horizons]
        return Moments(over_nodes(mean), square, np.minimum(chances, 1))

    def recording(self, records: Ints, weights: Floats) -> Floats:
        """(J, K) π, averaged over the years that count, with the `weights` (R, K) of the records."""
        years = self._model.counts.years
        by_region = np.zeros((len(years), 1, CLASSES))
        np.add.at(by_region[:, 0], self._model.counts.records.region[records], weights)
        true = by_region * years
        return np.asarray((true * self._at.recording).sum(axis=0) / np.maximum(true.sum(axis=0), 1e-300))

    def draws(self, records: Ints, repeats: int, random: np.random.Generator) -> Floats:
        """Draw rates, as (repeats, R, K). A record that is listed twice stands for two volcanoes."""
        below = np.cumsum(self._at.weight, axis=1)[records]
        node = (below > random.random((repeats, len(records), 1))).argmax(axis=2)
        gammas = random.standard_gamma(self._shapes[records], (repeats, len(records), CLASSES))
        return or_larger(gammas * self._scales[self._model.cell[records], :, node])
