"""The total rate Λ = Σ λ_i of many volcanoes, per year.

Their rates share the population's parameters, so they are independent only at given parameters. There
Λ has an exact mean, variance and chance of being 0, and the rest of it is taken as a Gamma. The
posterior of Λ is the mixture of those laws.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import special

from hazprobe.arrays import Bools, Floats
from hazprobe.eruptions.counts import Counts
from hazprobe.eruptions.exposure import GroupStatistics, RowExposures
from hazprobe.eruptions.gamma_mixture import GammaMixture
from hazprobe.eruptions.integration.tiles import Block
from hazprobe.eruptions.likelihood import active_if_quiet, zero_probability
from hazprobe.eruptions.posterior import Posterior

_NEGLIGIBLE = 1e-5
_CELL = 0.5
"""Gammas are merged if they agree this well in the log of their shape, and in sds of their mean."""
_BROAD = 0.15
"""A lone group's U that moves the mean by more than this share is too skewed to be taken into a Gamma."""
_LARGEST_SHAPE = 1e10


class TotalRate(NamedTuple):
    mean: float
    sd: float
    quantiles: Floats


def _given_uncertain(block: Block, index: int, group: GroupStatistics, may_be_zero: bool) -> list[Floats]:
    """The mean and variance of a group's Λ, and the chance that it is above 0, at each (θ, U, pair)."""
    terms = group.terms(block.tile.uncertain(index), block.tile.integrand.order)
    mean = variance = log_zero = np.zeros((1, 1, 1))
    for exposure, volcanoes, eruptions in zip(*terms.active, strict=True):
        scale = block.scale / (1 + exposure * block.scale)
        own = (volcanoes * block.shape + eruptions) * scale
        mean, variance = mean + own, variance + own * scale
    for exposure, volcanoes, _ in zip(*terms.quiet, strict=True):
        scale = block.scale / (1 + exposure * block.scale)
        own = active_if_quiet(block.log_share, zero_probability(block.shape, block.scale, exposure))
        if may_be_zero:
            log_zero = log_zero + volcanoes * np.log1p(-np.minimum(own, 1 - 1e-16))
        # In place, as only these arrays are full-sized.
        spread = own * (-block.shape * scale)
        spread += (1 + block.shape) * scale
        own *= volcanoes * block.shape * scale
        spread *= own
        mean, variance = np.add(own, mean, out=own), np.add(spread, variance, out=spread)
    return [mean, variance, -np.expm1(log_zero) if may_be_zero else np.ones((1, 1, 1))]


def _nodes(block: Block, weights: Floats, groups: dict[int, GroupStatistics], may_be_zero: bool) -> Floats:
    """Rows of weights, and of the mean, the variance and the chance above 0 of the groups' joint Λ."""
    over_uncertain = partial(np.einsum, "tup,tup->tp")
    means, variances, above_zero = np.zeros((3, *weights.shape))
    for index, group in groups.items():
        conditional, given = block.conditional(index), _given_uncertain(block, index, group, may_be_zero)
        mean, variance = (over_uncertain(conditional, values) for values in given[:2])
        square = np.einsum("tup,tup,tup->tp", conditional, given[0], given[0])
        if (
            len(groups) == 1
            and (weights * (square - (1 + _BROAD**2) * mean**2) / (square + 1e-300)).sum() > 0
        ):
            return np.reshape(np.broadcast_arrays(weights[:, None] * conditional, *given), (4, -1))
        means += mean
        variances += variance + np.maximum(square - mean**2, 0)
        above_zero += (1 - above_zero) * (over_uncertain(conditional, given[2]) if may_be_zero else 1)
    return np.reshape([weights, means, variances, above_zero], (4, -1))


def _merged(weights: Floats, means: Floats, variances: Floats) -> GammaMixture:
    """Gammas that are nearly alike become one, which has their mean and variance."""
    variances = np.maximum(variances, means**2 / _LARGEST_SHAPE)
    line = np.floor(np.log(means**2 / variances) / _CELL)
    place = np.floor(np.log(means) * np.exp(np.maximum(line, 0) * _CELL / 2) / _CELL)
    cells = np.unique(place * 2**12 + line, return_inverse=True)[1]
    mass = np.bincount(cells, weights)
    mean = np.bincount(cells, weights * means) / mass
    variance = np.bincount(cells, weights * (variances + (means - mean[cells]) ** 2)) / mass
    return GammaMixture(mass / mass.sum(), mean**2 / variance, np.log(variance / mean))


def total_rate(posterior: Posterior, rows: RowExposures, chosen: Bools, probabilities: Floats) -> TotalRate:
    """Λ over the chosen rows, with exact moments. docs/methods-eruptions.md has its accuracy."""
    every, may_be_zero = rows.groups(chosen), not rows.certainly_active[chosen].any()
    groups = {index: every[index] for index in np.unique(rows.counts.group[chosen]).tolist()}
    nodes = [_nodes(*heavy, groups, may_be_zero) for heavy in posterior.heavy_blocks(_NEGLIGIBLE)]
    weights, means, variances, above_zero = np.hstack(nodes)
    weights /= weights.sum()
    mean, positive = weights @ means, min(weights @ above_zero, 1)
    quantiles, above_lump = np.zeros(len(probabilities)), probabilities > 1 - positive
    if above_lump.any():
        kept = weights * above_zero > _NEGLIGIBLE * positive / len(weights)
        share = above_zero[kept]
        given = means[kept] / share
        mixture = _merged(weights[kept] * share, given, variances[kept] / share - (1 - share) * given**2)
        quantiles[above_lump] = mixture.quantile((probabilities[above_lump] - (1 - positive)) / positive)
    return TotalRate(float(mean), float(np.sqrt(weights @ (variances + (means - mean) ** 2))), quantiles)


def upper_limit(counts: Counts, least_recording: Floats, chosen: Bools) -> float | None:
    """A 95% upper limit of Λ over the chosen rows, per year, that uses no prior of the rates.

    It is Garwood's for a Poisson count: the 95% point of Gamma(k + 1), over the volcanoes' mean recorded
    years. `least_recording` is by period, and only the periods where it is above 0 count towards the k
    eruptions and those years. Volcanoes that were not watched then take their share of all the others' limit.
    It is None if none was watched.

    >>> quiet = Counts.of(np.array([[0]]), np.array([100.0]), np.array([10]))
    >>> round(upper_limit(quiet, np.ones(1), np.ones(1, bool)), 5)
    0.02996
    """
    volcanoes = counts.volcanoes.astype(float)
    years, eruptions = counts.years @ least_recording, counts.eruptions @ (least_recording > 0)
    watched = volcanoes * chosen if years[chosen].any() else volcanoes
    if not years.any():
        return None
    return float(
        special.gammaincinv(watched @ eruptions + 1, 0.95) * (volcanoes @ chosen) / (watched @ years)
    )
