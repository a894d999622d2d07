"""The paper's own computation [RSC15, section 4.5]: a Sobol refinement, then a midpoint grid."""

import numpy as np
from scipy import special

from hazprobe.arrays import Floats
from hazprobe.errors import ComputationError
from hazprobe.eruptions.integration.margins import cell_pieces, margin_of
from hazprobe.eruptions.integration.scales import FixedScale, RecordingScale, Scale
from hazprobe.eruptions.integration.tiles import CV, RATE, SHARE, SHARED_AXES, Integrand, Tile
from hazprobe.eruptions.likelihood import FULL_ORDER, Likelihood, Parameters
from hazprobe.eruptions.posterior import Posterior, recording_margins
from hazprobe.eruptions.priors import Fixed, Prior, Priors
from hazprobe.quadrature import Rule

SOBOL_POINTS = 10_000
GRID_POINTS = 15
KEPT_PROBABILITY = 0.999


class PriorProbabilityScale(Scale):
    """The paper's change of variables for a prior that is not uniform."""

    def __init__(self, prior: Prior) -> None:
        self.prior, self.low, self.high = prior, 0.0, 1.0

    def log_value(self, coordinate: Floats) -> Floats:
        return np.log(np.maximum(self.prior.quantile(coordinate), 1e-300))

    def log_weight(self, coordinate: Floats) -> Floats:
        return np.zeros_like(coordinate)

    def coordinate(self, value: Floats) -> Floats:
        return self.prior.cdf(value)


def _refined_box(likelihood: Likelihood, priors: Priors, scales: list[Scale]) -> Floats:
    from scipy.stats import qmc  # Slow to load, and needed by this method alone.

    free = [axis for axis, scale in enumerate(scales) if scale.high > scale.low]
    points = np.zeros((SOBOL_POINTS, len(scales)))
    if not free:
        return points[:2].T
    # The sequence starts at a corner, where the likelihood can be zero.
    points[:, free] = qmc.Sobol(len(free), scramble=False).random_base2(14)[1 : SOBOL_POINTS + 1]
    values = [scale.value(column) for scale, column in zip(scales, points.T, strict=True)]
    recording = np.tile(priors.fixed_recording, (SOBOL_POINTS, 1, 1))
    recording[:, 0, likelihood.groups[0].periods] = values[SHARED_AXES][:, None]
    heights = likelihood.log_at(Parameters(values[SHARE], values[RATE], values[CV], recording))
    kept = points[heights >= heights.max() - special.chdtri(len(free), 1 - KEPT_PROBABILITY) / 2]
    if len(kept) <= len(free):
        raise ComputationError(
            f"the paper's refinement kept {len(kept)} of its {SOBOL_POINTS:,} Sobol points, so its box "
            'collapsed: the posterior is too narrow for these priors. Use "method": "adaptive"'
        )
    return np.column_stack([kept.min(axis=0), kept.max(axis=0)])


def _midpoints(low: float, high: float) -> Rule:
    count = GRID_POINTS if high > low else 1
    step = (high - low) / count
    return Rule(low, high, low + step * (np.arange(count) + 0.5), np.full(count, step or 1.0))


def integrate_as_published(likelihood: Likelihood, priors: Priors) -> Posterior:
    """Integrate on the paper's grid, for one group and at most one uncertain π. No error is known."""
    (group,) = likelihood.groups
    scales: list[Scale] = [
        FixedScale(prior.value) if isinstance(prior, Fixed) else PriorProbabilityScale(prior)
        for prior in (priors.active_share, priors.rate_cv, priors.mean_rate)
    ]
    if len(group.periods):
        plain = PriorProbabilityScale(priors.recording[group.periods.item()])
        scales.append(RecordingScale(plain, group.period_eruptions.item()))
    else:
        scales.append(FixedScale(1))
    rules = [_midpoints(low, high) for low, high in _refined_box(likelihood, priors, scales)]
    mass = Tile(Integrand(likelihood, scales, FULL_ORDER), rules).integrate()
    axes = [
        margin_of(scale, cell_pieces(rule.nodes[None], rule.weights[:1], masses[None]))
        for scale, rule, masses in zip(scales, rules, mass.margins, strict=True)
    ]
    recording = recording_margins(likelihood, priors, [axes[SHARED_AXES:] if len(group.periods) else []])
    return Posterior(priors, [mass], axes[SHARE], axes[RATE], axes[CV], recording, mass.log_mass, np.nan)
