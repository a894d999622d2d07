"""The posterior of the population's parameters."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from hazprobe.arrays import Floats
from hazprobe.eruptions.integration.margins import Margin, fixed_margin
from hazprobe.eruptions.integration.scales import FixedScale, scale_of
from hazprobe.eruptions.integration.tiles import TileMass, shares_of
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
    """By group, then by period."""
    log_evidence: float
    numerical_error: float
    """In posterior standard deviations; NaN where the method cannot tell."""

    @property
    def likelihood(self) -> Likelihood:
        return self.masses[0].tile.integrand.likelihood

    @cached_property
    def shares(self) -> Floats:
        """Each tile's posterior probability."""
        return shares_of(self.masses)[0]

    @property
    def margins(self) -> list[Margin]:
        return [
            self.active_share,
            self.mean_rate,
            self.rate_cv,
            *(m for group in self.recording for m in group),
        ]


@lru_cache(maxsize=64)
def prior_margin(prior: Prior) -> Margin:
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
