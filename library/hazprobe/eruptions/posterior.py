"""The posterior of the population's parameters."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from hazprobe.arrays import Bools, Floats
from hazprobe.eruptions.integration.margins import Margin, fixed_margin
from hazprobe.eruptions.integration.scales import FixedScale, scale_of
from hazprobe.eruptions.integration.tiles import Block, TileMass, shares_of
from hazprobe.eruptions.integration.tilting import tilted
from hazprobe.eruptions.likelihood import Likelihood
from hazprobe.eruptions.priors import Fixed, Prior, Priors


@dataclass(frozen=True)
class Posterior:
    """Each parameter's margin, and weighted nodes for the expectation of anything smooth."""

    priors: Priors
    masses: Sequence[TileMass]
    active_share: Margin
    mean_rate: Margin
    rate_cv: Margin
    recording: Sequence[Sequence[Margin]]
    """The margins of the recording probabilities, by group and then by period."""
    log_evidence: float
    """The log of the likelihood's mean under the prior."""
    numerical_error: float
    """The integration's error in posterior standard deviations, or NaN if it is not known."""
    rough_masses: Sequence[TileMass] = ()
    """The masses of the previous level of refinement, whose error `numerical_error` measured."""

    @property
    def likelihood(self) -> Likelihood:
        return self.masses[0].tile.integrand.likelihood

    @cached_property
    def shares(self) -> Floats:
        """Each tile's posterior probability."""
        return shares_of(self.masses)[0]

    def on_fewer_nodes(self) -> "Posterior":
        """Return a coarser posterior for smooth expectations, which need fewer nodes than quantiles.

        Where μ spans decades, though, a chance of eruption varies between nodes faster than the density.
        """
        is_narrow = self.mean_rate.sd < self.mean_rate.mean
        return replace(self, masses=self.rough_masses) if self.rough_masses and is_narrow else self

    def heavy_nodes(self, negligible: float) -> list[Bools]:
        """Return a mask of the nodes (θ, pair) that matter in each tile.

        What is left out holds less than `negligible` of the probability, and of a rate's mean square.
        """
        typical_square = (self.mean_rate.mean**2 + self.mean_rate.sd**2) * (1 + self.rate_cv.mean**2)
        importances = []
        for mass, share in zip(self.masses, self.shares, strict=True):
            squares = mass.tile.shape * (1 + mass.tile.shape) * mass.tile.scale**2
            importances.append(mass.weights * (share * (1 + squares / typical_square)))
        ordered = np.sort(np.concatenate([importance[importance > 0] for importance in importances]))
        least = ordered[np.searchsorted(ordered.cumsum(), negligible)]
        return [importance >= least for importance in importances]

    def heavy_blocks(self, negligible: float) -> list[tuple[Block, Floats]]:
        """Blocks that cover the `heavy_nodes`, each with its posterior probabilities as (θ, pair)."""
        tiles = zip(self.masses, self.shares, self.heavy_nodes(negligible), strict=True)
        return [
            (block, share * mass.weights[block.index])
            for mass, share, heavy in tiles
            for block in mass.tile.blocks(heavy)
        ]

    @property
    def margins(self) -> list[Margin]:
        """The margins of θ, μ and κ, and then of each group's recordings in turn."""
        return [
            self.active_share,
            self.mean_rate,
            self.rate_cv,
            *(m for group in self.recording for m in group),
        ]


@lru_cache(maxsize=64)
def prior_margin(prior: Prior) -> Margin:
    """A prior in the form of a posterior margin, for a parameter of which the data say nothing."""
    if isinstance(prior, Fixed):
        return fixed_margin(FixedScale(prior.value))
    factor = tilted(scale_of(prior), np.zeros(1), cells=16_384, depth=35)
    return factor.margin(factor.masses)


def recording_margins(
    likelihood: Likelihood, priors: Priors, observed: Sequence[Sequence[Margin]]
) -> list[list[Margin]]:
    """Fill in the prior for each period that is fixed, or in which a group was never observed."""
    complete = []
    for group, margins in zip(likelihood.groups, observed, strict=True):
        learnt = dict(zip(group.periods.tolist(), margins, strict=True))
        complete.append([learnt.get(j) or prior_margin(prior) for j, prior in enumerate(priors.recording)])
    return complete
