"""Whether a prior's bound, and not the data, decides where the posterior ends."""

from dataclasses import replace

import numpy as np

from hazprobe.arrays import Bools
from hazprobe.errors import ComputationError
from hazprobe.eruptions.counts import Counts
from hazprobe.eruptions.exposure import row_exposures
from hazprobe.eruptions.fit import fit
from hazprobe.eruptions.integration.adaptive import COARSE
from hazprobe.eruptions.integration.margins import Margin
from hazprobe.eruptions.posterior import Posterior
from hazprobe.eruptions.priors import Fixed, LogUniform, Prior, Priors, Uniform
from hazprobe.eruptions.total_rate import total_rate

_MOVED_BY = 1000.0
_DECIDING_FACTOR = 2.0
_FEW_ERUPTIONS = 5


def pressed_bounds(prior: Prior, margin: Margin, *, is_probability: bool) -> list[float]:
    """Return the bounds that the posterior piles up against, but for 0 and a probability's 1.

    At such a bound the posterior is a quarter denser than the prior, and about as dense as a
    normal distribution is within two standard deviations of its peak.
    """
    if margin.is_fixed:
        return []
    first, third = prior.cdf(margin.quantile(np.array([0.25, 0.75])))
    band = np.clip(0.1 * (third - first), 1e-12, 0.02)
    below = margin.cdf(prior.quantile(np.array([band, 1 - band])))
    densities = below[0] / band, (1 - below[1]) / band
    natural = (0, 1) if is_probability else (0,)
    return [
        bound
        for bound, density in zip((prior.low, prior.high), densities, strict=True)
        if bound not in natural and density > 1.25 and density * (third - first) > 0.07
    ]


def upper_bound_decides_mean(prior: Prior, margin: Margin) -> bool:
    """Whether values near the upper bound, though improbable, make up a good part of the mean.

    The mean would then follow that bound wherever it was put. Near is within a factor of ten.
    """
    if margin.is_fixed:
        return False
    edges = np.geomspace(max(prior.high / 10, prior.low), prior.high, 9)
    masses = np.diff(margin.cdf(edges))
    return bool(masses.sum() < 0.05 and masses @ np.sqrt(edges[:-1] * edges[1:]) > 0.2 * margin.mean)


def bound_decides_total(posterior: Posterior, counts: Counts, chosen: Bools) -> bool:
    """Whether a bound of μ's prior, and not the record, decides the total rate of the chosen rows.

    With no eruption on record it always does, since the likelihood is highest at a rate of 0. Otherwise
    it does if the posterior piles up against a bound, and the total's median or 95% point changes more than
    twofold when that bound is moved out a thousandfold.
    """
    prior = posterior.priors.mean_rate
    if not isinstance(prior, Uniform | LogUniform):
        return False
    if not counts.totals.any():
        return True
    if not (pressed := pressed_bounds(prior, posterior.mean_rate, is_probability=False)):
        return False
    low = prior.low / _MOVED_BY if prior.low in pressed else prior.low
    high = prior.high * _MOVED_BY if prior.high in pressed else prior.high
    try:
        wider = fit(counts, replace(posterior.priors, mean_rate=type(prior)(low, high)), tolerance=COARSE)
    except ComputationError:
        # Nothing then shows that the bound is harmless, and an upper limit holds either way.
        return True
    rows, points = row_exposures(counts, posterior.priors), np.array([0.5, 0.95])
    one, other = (total_rate(each, rows, chosen, points).quantiles for each in (posterior, wider))
    return bool((np.maximum(one, other) > _DECIDING_FACTOR * np.minimum(one, other)).any())


def prior_narrows_total(priors: Priors, counts: Counts) -> bool:
    """Whether the record has so few eruptions that the total rate's interval may stop short.

    A prior that is even in the logarithm puts the 95% point of k eruptions where the upper limit of k − 1
    is. For a few, that leaves out the truth up to one time in five.
    """
    return (
        not isinstance(priors.mean_rate, Fixed)
        and counts.volcanoes.astype(float) @ counts.totals < _FEW_ERUPTIONS
    )
