"""One volcano's rate, given the posterior of the population.

At given parameters an active volcano with s eruptions in the exposure e has the rate
Gamma(α + s, β + e), and a quiet one is active with probability θp₀/(1 - θ + θp₀). A new
volcano has s = e = 0 [RSC15, eq. 10]. Rates are per year.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from hazprobe.arrays import Floats
from hazprobe.eruptions.exposure import RowExposures
from hazprobe.eruptions.gamma_mixture import GammaMixture
from hazprobe.eruptions.integration.plan import tiles_over
from hazprobe.eruptions.integration.tiles import CV, RATE, SHARED_AXES, Tile
from hazprobe.eruptions.likelihood import active_if_quiet, zero_probability
from hazprobe.eruptions.posterior import Posterior

_GAP_PER_WIDTH = 1.3
"""Bumps whose centres are this many of their sds apart add up to a smooth curve, to 1e-5."""
_REFINEMENTS = np.array([1, 1.4, 2, 3, 4, 6, 8, 12, 16, 24])


class SufficientStatistics(NamedTuple):
    """All that sets a volcano apart within its group: its exposure, fixed + slope × U, and its s."""

    fixed: float
    slope: float
    eruptions: float
    certainly_active: bool


NEW_VOLCANO = SufficientStatistics(fixed=0, slope=0, eruptions=0, certainly_active=True)


@dataclass(frozen=True)
class Rate:
    """A volcano's posterior rate. All but `if_active` include the point mass at zero."""

    active_probability: float
    mean: float
    sd: float
    quantiles: Floats
    eruption_probability: float
    if_active: GammaMixture


def _gaps(tile: Tile, axis: int) -> Floats:
    """The distance between nodes, in the logarithm of the parameter."""
    logs = tile.log_values[axis]
    return np.gradient(logs) if len(logs) > 1 else np.zeros(1)


def _rate_refinement(posterior: Posterior) -> float:
    """The least factor on the nodes of μ at which widening the Gammas to bridge their gaps is harmless."""
    widening = np.zeros(len(_REFINEMENTS))
    for mass, share in zip(posterior.masses, posterior.shares, strict=True):
        variances = np.exp(2 * mass.tile.log_values[CV])[:, None]
        needed = (_gaps(mass.tile, RATE) / _GAP_PER_WIDTH / _REFINEMENTS[:, None, None]) ** 2
        widening += (
            share * np.maximum(needed - variances, 0).reshape(len(needed), -1) @ mass.weights.sum(axis=0)
        )
    variance = (posterior.mean_rate.sd / posterior.mean_rate.mean) ** 2 + posterior.rate_cv.mean**2
    return float(_REFINEMENTS[min((widening > min(2e-4, 5e-4 * variance)).sum(), len(_REFINEMENTS) - 1)])


def resolved_for_rates(posterior: Posterior, rows: RowExposures) -> Posterior:
    """The same posterior, on more nodes where a volcano's Gamma is narrower than the gaps between them."""
    least_cv = float(posterior.rate_cv.quantile(np.array(0.01)))
    shapes = rows.counts.totals + least_cv**-2
    likelihood = posterior.likelihood
    factors = np.ones(SHARED_AXES + len(likelihood.classes.sizes))
    factors[RATE] = _rate_refinement(posterior)
    row_classes = np.take(likelihood.classes.of_group, rows.counts.group)
    masses = []
    for mass in posterior.masses:
        for number, group in enumerate(likelihood.classes.first_groups):
            axis, own = SHARED_AXES + number, row_classes == number
            exposure = rows.slope[own] * (mass.margins[axis] @ mass.tile.uncertain(group))
            leverage = exposure / (exposure + rows.fixed[own] + least_cv**-2 / posterior.mean_rate.mean)
            sharpness = (leverage * np.sqrt(shapes[own])).max(initial=0)
            factors[axis] = np.clip(
                sharpness * (mass.margins[axis] @ _gaps(mass.tile, axis)) / _GAP_PER_WIDTH, 1, 16
            )
        if factors.max() == 1:
            masses.append(mass)
        else:
            counts = np.ceil(mass.tile.counts * factors).astype(np.int64)
            masses += [tile.integrate() for tile in tiles_over(mass.tile.integrand, mass.tile.box, counts)]
    return replace(posterior, masses=masses)


class GroupRates:
    """The nodes of (κ, μ, U) that matter for one group, or of (κ, μ) alone for a new volcano."""

    def __init__(
        self, posterior: Posterior, group: int | None, probabilities: Floats, horizon: float
    ) -> None:
        self.probabilities, self.horizon = probabilities, horizon
        least_tail = np.minimum(probabilities, 1 - probabilities).min(initial=0.5)
        self.step = min(0.2, 0.7 / -np.log(least_tail))
        negligible = 1e-4 * least_tail
        columns = []
        self.by_share: list[tuple[Floats, Floats]] = []
        for block, pair_weights in posterior.heavy_blocks(negligible):
            tile, joint = block.tile, pair_weights[:, None]
            uncertain, uncertain_gaps = np.zeros(1), np.zeros(1)
            if group is not None:
                joint = joint * block.conditional(group)
                uncertain, uncertain_gaps = tile.uncertain(group)[:, 0], _gaps(tile, tile.axis(group))
            weights = joint.sum(axis=0)
            node, pair = np.nonzero(weights > negligible / len(weights) * weights.sum(axis=0))
            rate_node = np.asarray(block.index[1])[pair] % tile.counts[RATE]
            gaps = _gaps(tile, RATE)[rate_node], uncertain_gaps[node]
            columns.append(
                [weights[node, pair], block.shape[pair], block.scale[pair], uncertain[node], *gaps]
            )
            self.by_share.append((block.log_share[:, 0], joint[:, node, pair]))
        self.weights, self.shape, self.scale, self.uncertain, self.rate_gap, self.uncertain_gap = np.hstack(
            columns
        )
        # The nodes of one κ are a line: their Gammas differ in scale alone.
        self.line_shapes, self.lines = np.unique(self.shape, return_inverse=True)

    def _active_weights(self, exposure: Floats) -> Floats:
        zero = zero_probability(self.shape, self.scale, exposure)
        ends = np.cumsum([joint.shape[1] for _, joint in self.by_share])
        weights = []
        for (log_share, joint), block_zero in zip(self.by_share, np.split(zero, ends[:-1]), strict=True):
            weights.append(np.einsum("tn,tn->n", joint, active_if_quiet(log_share, block_zero)))
        return np.concatenate(weights)

    def rate(self, statistics: SufficientStatistics) -> Rate:
        """The posterior mixture, over the nodes, of Gamma(α + s, β + e) and a lump at zero.

        The chance of an eruption in h years is the mean of a (1 - (1 + h/(β + e))^-(α + s)), with a the
        chance of being active and h the horizon.
        """
        uncertain_exposure = statistics.slope * self.uncertain
        exposure = statistics.fixed + uncertain_exposure
        weights = self.weights if statistics.certainly_active else self._active_weights(exposure)
        active = min(float(weights.sum() / self.weights.sum()), 1.0)
        weights = weights / weights.sum() if active > 1e-290 else self.weights
        shrinkage = 1 / (1 + exposure * self.scale)
        shape, scale = self.shape + statistics.eruptions, self.scale * shrinkage
        means = shape * scale
        mean = weights @ means
        variance = weights @ ((means - mean) ** 2 + means * scale)
        # Gammas narrower than the gaps between nodes would add up to a staircase, so they are widened.
        square_gaps = (self.rate_gap * shrinkage) ** 2 + (
            self.uncertain_gap * uncertain_exposure * scale
        ) ** 2
        line_weights = np.bincount(self.lines, weights) + 1e-300
        least_variance = np.bincount(self.lines, weights * square_gaps) / line_weights / _GAP_PER_WIDTH**2
        own_shapes = self.line_shapes + statistics.eruptions
        shapes = np.minimum(own_shapes, np.maximum(1 / (least_variance + 1e-300), 1))
        mixture = GammaMixture.compressed(weights, np.log(means), self.lines, shapes, self.step)
        quantiles = np.zeros(len(self.probabilities))
        above_lump = self.probabilities > 1 - active
        if above_lump.any():
            quantiles[above_lump] = mixture.quantile((self.probabilities[above_lump] - (1 - active)) / active)
        return Rate(
            active_probability=active,
            mean=active * mean,
            sd=float(np.sqrt(active * (variance + (1 - active) * mean**2))),
            quantiles=quantiles,
            eruption_probability=min(
                active * -(weights @ np.expm1(-shape * np.log1p(self.horizon * scale))), active
            ),
            if_active=mixture,
        )
