"""The posterior of chosen volcanoes' rates, from chains of the shared parameters.

Means, standard deviations and chances are exact given each draw, so only the shared parameters leave a Monte
Carlo error in them. Quantiles come from draws of the rates themselves.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hazprobe.arrays import Floats, Ints
from hazprobe.eruptions.sampling import hamiltonian_chain, laplace, standard_error
from hazprobe.eruptions.sizes.likelihood import SizeModel
from hazprobe.eruptions.sizes.rates import ConditionalRates

_CURVES = 1200
"""About so many curves are drawn for each draw of the shared parameters, over all the volcanoes."""
_MOST_REPEATS = 16
_MOST_REDRAWN = 1000


class Chain(NamedTuple):
    """D draws, and what they imply for the chosen volcanoes, whose R distinct records are in order."""

    effects: Floats
    """(D, P) The draws of the standard normal effects."""
    mean: Floats
    """(R, K) This and the next two are `Moments`, averaged over the draws."""
    square: Floats
    chance: Floats
    total_mean: Floats
    """(D, K) The mean of the sum of the volcanoes' rates, given each draw."""
    total_variance: Floats
    """(D, K) The variance of that sum."""
    total_chance: Floats
    """(D, H, K) The chance of an eruption at one or more of the volcanoes."""
    total_draws: Floats
    """(D, repeats, K) Draws of the sum of the rates."""
    recording: Floats
    """(D, J, K) The share of the volcanoes' eruptions, in each class alone, that a period's record holds."""


def _repeats(curves: int) -> int:
    return min(max(_CURVES // curves, 1), _MOST_REPEATS)


def run_chain(
    model: SizeModel, volcanoes: Ints, horizons: Sequence[float], draws: int, random: np.random.Generator
) -> Chain:
    """One chain, for the `volcanoes` by index and `horizons` in years. It needs no other chain."""
    normal = laplace(model.log_density, np.zeros(model.priors.size))
    chain = hamiltonian_chain(model.log_density, normal, draws, random)
    of_volcano = model.counts.records.of_volcano[volcanoes]
    records, copies = np.unique(of_volcano, return_counts=True)
    sums, by_draw = [np.zeros(())] * 3, []
    for effects in chain:
        rates = ConditionalRates(model, effects)
        mean, square, chance = moments = rates.moments(records, horizons)
        sums = [so_far + each for so_far, each in zip(sums, moments, strict=True)]
        with np.errstate(divide="ignore"):
            total_chance = -np.expm1(copies @ np.log1p(-chance))
        total_draws = rates.draws(of_volcano, _repeats(len(volcanoes)), random).sum(axis=1)
        recording = rates.recording(records, -np.diff(mean, append=0) * copies[:, None])
        by_draw.append((copies @ mean, copies @ (square - mean**2), total_chance, total_draws, recording))
    return Chain._make([chain, *(each / draws for each in sums), *map(np.array, zip(*by_draw, strict=True))])


class Rates(NamedTuple):
    """Posterior rates of eruptions of each size class or larger. The last axis is the class."""

    mean: Floats
    sd: Floats
    draws: Floats
    """Draws of the rates, along the first axis."""
    chance: Floats
    """The chance of an eruption within each horizon. The first axis is the horizon."""


@dataclass
class SizeFit:
    """Chains of one length, pooled."""

    chains: Sequence[Chain]

    def __post_init__(self) -> None:
        self._all = Chain._make(map(np.array, zip(*self.chains, strict=True)))
        means = np.concatenate(self._all.total_mean)
        self.total = Rates(
            mean=means.mean(axis=0),
            sd=np.sqrt(means.var(axis=0) + self._all.total_variance.mean(axis=(0, 1))),
            draws=self._all.total_draws.reshape(-1, means.shape[1]),
            chance=self._all.total_chance.mean(axis=(0, 1)),
        )
        self.standard_error = standard_error(self._all.total_mean)
        """(K,) The Monte Carlo standard error of `total.mean`."""
        self.recording: Floats = np.concatenate(self._all.recording)
        """(draws, J, K) Draws of the recording probabilities."""

    def of_records(
        self, model: SizeModel, volcanoes: Ints, random: np.random.Generator
    ) -> tuple[Rates, Ints]:
        """The rates (R, K) of the distinct records of the chains' `volcanoes`, and each volcano's row."""
        records, rows = np.unique(model.counts.records.of_volcano[volcanoes], return_inverse=True)
        draws = self.total.draws[:, None]
        if len(volcanoes) > 1:
            chain = np.concatenate(self._all.effects)
            chain = chain[:: max(len(chain) // _MOST_REDRAWN, 1)]
            draws = np.concatenate(
                [
                    ConditionalRates(model, each).draws(records, _repeats(len(records)), random)
                    for each in chain
                ]
            )
        mean = self._all.mean.mean(axis=0)
        sd = np.sqrt(self._all.square.mean(axis=0) - mean**2)
        return Rates(mean, sd, draws, self._all.chance.mean(axis=0)), rows
