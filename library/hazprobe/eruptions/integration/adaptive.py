"""Integrate the surveyed regions, level after level, until two levels agree.

Each level has more nodes and also reaches further down the tails, because more nodes alone
never reveal mass that was cut off. The gap between the last two levels measures the error of
the rougher one, and the finer one is returned.
"""

from dataclasses import dataclass, replace

import numpy as np

from hazprobe.arrays import Floats
from hazprobe.errors import ComputationError
from hazprobe.eruptions.integration.margins import Margin, disagreement, gauss_piece, margin_of
from hazprobe.eruptions.integration.plan import Plan
from hazprobe.eruptions.integration.scales import FixedScale
from hazprobe.eruptions.integration.summed import SummedScale
from hazprobe.eruptions.integration.tiles import CV, RATE, SHARE, SHARED_AXES, TileMass, shares_of
from hazprobe.eruptions.likelihood import Likelihood
from hazprobe.eruptions.posterior import Posterior, recording_margins
from hazprobe.eruptions.priors import Priors

_ALWAYS_CHECKED = (0.05, 0.25, 0.5, 0.75, 0.95)
_SAFETY = 2
_KNOT_ERROR = 5e-5
"""The error in sds that interpolating between a margin's knots can add to a quantile."""
_LATTICE_ERROR = 1e-3
"""The error in sds that a convolution's lattice can add. It does not fall steadily with the level."""
_MOST_LEVELS = 10
_MOST_NODES = 1_500_000_000


@dataclass(frozen=True)
class Tolerance:
    """The largest errors that a fit may have."""

    sd: float
    """The error in any mean, sd or quantile, in posterior standard deviations."""
    probability: float
    """The error in any quantile's probability and in the log evidence, and the relative one in E μ."""


FINE = Tolerance(sd=0.001, probability=0.001)
COARSE = Tolerance(sd=0.01, probability=0.005)


def _posterior(masses: list[TileMass], priors: Priors) -> Posterior:
    """Return one level's posterior. Its `numerical_error` is only what that level can tell alone."""
    shares, log_evidence = shares_of(masses)
    integrand = masses[0].tile.integrand

    def margin(axis: int) -> Margin:
        weighted = zip(masses, shares, strict=True)
        pieces = [gauss_piece(mass.tile.rules[axis], share * mass.margins[axis]) for mass, share in weighted]
        return margin_of(integrand.scales[axis], pieces)

    classes, by_class, error = integrand.likelihood.classes, [], 0.0
    for axis, size in enumerate(classes.sizes, start=SHARED_AXES):
        if isinstance(scale := integrand.scales[axis], SummedScale):
            margins, total = scale.recording_margins(masses, axis)
            error = max(error, abs(total - 1) + _LATTICE_ERROR)
            log_evidence += size * float(np.log(total))
        else:
            margins = [] if isinstance(scale, FixedScale) else [margin(axis)]
        by_class.append(margins)
    recording = recording_margins(integrand.likelihood, priors, [by_class[c] for c in classes.of_group])
    return Posterior(priors, masses, margin(SHARE), margin(RATE), margin(CV), recording, log_evidence, error)


def _errors(rough: Posterior, fine: Posterior, probabilities: Floats) -> tuple[float, float]:
    """Bounds on the finer level's errors: in the parameters' sds, and in probabilities and ratios."""
    pairs = zip(rough.margins, fine.margins, strict=True)
    in_sds, in_probability = np.max([disagreement(*pair, probabilities) for pair in pairs], axis=0).tolist()
    # Forecasts are proportional to the mean rate, whose sd can dwarf it.
    ratios = rough.mean_rate.mean / fine.mean_rate.mean - 1, rough.log_evidence - fine.log_evidence
    in_others = max(in_probability, *map(abs, ratios))
    return _SAFETY * (in_sds + fine.numerical_error) + _KNOT_ERROR, _SAFETY * in_others


def integrate(
    likelihood: Likelihood, priors: Priors, probabilities: Floats, tolerance: Tolerance
) -> Posterior:
    """The posterior, with its means, its sds and its quantiles at `probabilities` within `tolerance`."""
    probabilities = np.r_[probabilities, _ALWAYS_CHECKED]
    least_tail = np.minimum(probabilities, 1 - probabilities).min()
    plan = Plan(likelihood, priors, depth=1.0 - np.log(tolerance.sd * least_tail))
    spent, computed, rough, error, other_error = 0.0, 1.0, None, np.inf, np.inf
    for _ in range(_MOST_LEVELS):
        regions, tiles = zip(*plan.tiles(), strict=True)
        nodes = sum(int(t.counts[:SHARED_AXES].prod() * t.counts[SHARED_AXES:].sum()) for t in tiles)
        spent += nodes * computed
        if spent > _MOST_NODES:
            break
        fine = _posterior([tile.integrate() for tile in tiles], priors)
        if rough is not None:
            error, other_error = _errors(rough, fine, probabilities)
            if error <= tolerance.sd and other_error <= tolerance.probability:
                return replace(fine, numerical_error=error, rough_masses=rough.masses)
        plan.refine(regions, fine, negligible=tolerance.sd / 4)
        # The next level will skip about the same share of its nodes.
        rough, computed = fine, float(np.concatenate([m.weights.ravel() > 0 for m in fine.masses]).mean())
    if error > tolerance.sd:
        aim, reached = f"{tolerance.sd:g} posterior standard deviations", error
    else:
        aim = f"{tolerance.probability:g} in probabilities, the relative mean rate and the log evidence"
        reached = other_error
    progress = f"; it had reached {reached:.2g}" if np.isfinite(reached) else ""
    raise ComputationError(
        f"the integration ran out of nodes before its error fell to {aim}{progress}. "
        "Try narrower priors, fewer uncertain recordings or less extreme quantiles"
    )
