"""Integrate the surveyed regions, level after level, until two levels agree.

Each level has more nodes and also reaches further down the tails, because more nodes alone
never reveal mass that was cut off. The gap between the last two levels measures the error of
the rougher one, and the finer one is returned.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hazprobe.arrays import Floats, Ints
from hazprobe.errors import ComputationError
from hazprobe.eruptions.integration.margins import Margin, disagreement, gauss_piece, margin_of
from hazprobe.eruptions.integration.scales import FixedScale, RecordingScale, Scale, scale_of
from hazprobe.eruptions.integration.summed import SummedScale
from hazprobe.eruptions.integration.survey import RESOLVED_DEPTH, Region, survey
from hazprobe.eruptions.integration.tiles import (
    CV,
    RATE,
    SHARE,
    SHARED_AXES,
    Integrand,
    Tile,
    TileMass,
    shares_of,
)
from hazprobe.eruptions.likelihood import Likelihood
from hazprobe.eruptions.posterior import Posterior, recording_margins
from hazprobe.eruptions.priors import Priors
from hazprobe.quadrature import legendre_moments

_ALWAYS_CHECKED = (0.05, 0.25, 0.5, 0.75, 0.95)
_SAFETY = 2
_KNOT_ERROR = 5e-5
"""In sds: what linear interpolation between a margin's knots can add to a quantile, at any level."""
_LATTICE_ERROR = 1e-3
"""Likewise for a convolution's lattice, whose error does not fall steadily from level to level."""
_DEPTH_STEP = 2.5
_GROWTH = 1.15
_MOST_LEVELS = 10
_MOST_NODES = 1_500_000_000
_MOST_NODES_A_TILE = 3_000_000
_MOST_NODES_AN_AXIS = 128


@dataclass(frozen=True)
class Tolerance:
    sd: float
    """For every mean, sd and quantile, in posterior standard deviations."""
    probability: float
    """For the probability below every quantile."""


FINE = Tolerance(sd=0.001, probability=0.001)
COARSE = Tolerance(sd=0.01, probability=0.005)


def _scales(likelihood: Likelihood, priors: Priors) -> list[Scale]:
    scales = [scale_of(prior) for prior in (priors.active_share, priors.rate_cv, priors.mean_rate)]
    eruptions = float(likelihood.totals @ likelihood.frequencies)
    for group in likelihood.groups:
        pairs = zip(group.periods, group.period_eruptions, strict=True)
        factors = [RecordingScale(scale_of(priors.recording[period]), count) for period, count in pairs]
        if len(factors) > 1:
            scales.append(SummedScale(factors, group.window, eruptions))
        else:
            scales.append(factors[0] if factors else FixedScale(1))
    return scales


def _convolved(
    integrand: Integrand,
    regions: Sequence[Region],
    depth: float,
    fineness: float,
    *,
    for_survey: bool = False,
) -> Integrand:
    """The integrand with the true weight on each summed axis, wherever the regions reach."""
    if not any(isinstance(scale, SummedScale) for scale in integrand.scales):
        return integrand
    boxes = np.array([region.within(depth, interpolate=True) for region in regions if region.drop < depth])
    reach = zip(integrand.scales, boxes[:, :, 0].min(axis=0), boxes[:, :, 1].max(axis=0), strict=True)
    scales = [
        s.convolved(low, high, fineness, for_survey=for_survey) if isinstance(s, SummedScale) else s
        for s, low, high in reach
    ]
    return replace(integrand, scales=scales)


def _regions(integrand: Integrand, depth: float) -> list[Region]:
    regions = survey(integrand, depth)
    exact = _convolved(integrand, regions, depth, 1, for_survey=True)
    corrections = [scale.correction[1] for scale in exact.scales if isinstance(scale, SummedScale)]
    return (
        survey(exact, depth) if sum(np.ptp(np.log(correction)) for correction in corrections) > 2 else regions
    )


def tiles_over(integrand: Integrand, box: Floats, counts: Ints) -> Iterator[Tile]:
    """One tile, or several where one would be too large to hold."""
    counts = np.where(box[:, 1] > box[:, 0], counts, 1)
    longest = int(counts[:SHARED_AXES].argmax())
    size = counts[:SHARED_AXES].prod() * counts[SHARED_AXES:].max()
    if counts[longest] <= 16 or (size <= _MOST_NODES_A_TILE and counts[longest] <= _MOST_NODES_AN_AXIS):
        yield integrand.tile(box, counts)
        return
    counts[longest] = counts[longest] // 2 + 3
    for side in range(2):
        half = box.copy()
        half[longest, side] = box[longest].mean()
        yield from tiles_over(integrand, half, counts)


def _node_counts(region: Region, box: Floats, depth: float, effort: Floats) -> Ints:
    """Enough nodes for the sharpest conditional density, and for a polynomial to follow the margin."""
    kept = (box[:, 1] - box[:, 0]) / np.maximum(region.box[:, 1] - region.box[:, 0], 1e-300)
    for_margin = 4 + 12 * np.clip(1 - region.drop / depth, 0, 1)
    counts: Ints = np.ceil(effort * np.maximum(1.3 * region.demand * kept, for_margin)).astype(np.int64)
    return counts


def _roughness(mass: TileMass) -> Floats:
    """The last Legendre moments of each margin: about the error of its distribution function."""
    return np.array([np.abs(legendre_moments(len(m))[-2:] @ m).max() * (len(m) > 1) for m in mass.margins])


def _posterior(masses: list[TileMass], priors: Priors) -> Posterior:
    """Its `numerical_error` is only what one level can tell of itself."""
    shares, log_evidence = shares_of(masses)
    integrand = masses[0].tile.integrand

    def margin(axis: int) -> Margin:
        weighted = zip(masses, shares, strict=True)
        pieces = [gauss_piece(mass.tile.rules[axis], share * mass.margins[axis]) for mass, share in weighted]
        return margin_of(integrand.scales[axis], pieces)

    observed, error = [], 0.0
    for axis, scale in enumerate(integrand.scales[SHARED_AXES:], start=SHARED_AXES):
        if isinstance(scale, SummedScale):
            margins, total = scale.recording_margins(masses, axis)
            error = max(error, abs(total - 1) + _LATTICE_ERROR)
            log_evidence += float(np.log(total))
        else:
            margins = [] if isinstance(scale, FixedScale) else [margin(axis)]
        observed.append(margins)
    recording = recording_margins(integrand.likelihood, priors, observed)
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
    depth = 1.0 - np.log(tolerance.sd * least_tail)
    first_effort = (depth / RESOLVED_DEPTH) ** 0.8
    rough_integrand = Integrand(likelihood, _scales(likelihood, priors), order=12)
    surveyed, spent, rough, error = 0.0, 0, None, np.inf
    # The worst of many groups' margins decides, so each must be better.
    group_effort = np.r_[
        np.ones(SHARED_AXES), np.full(len(likelihood.groups), len(likelihood.groups) ** 0.07)
    ]
    for level in range(_MOST_LEVELS):
        if depth > surveyed:
            surveyed = depth + (4 if level == 0 else _MOST_LEVELS) * _DEPTH_STEP
            regions = _regions(rough_integrand, surveyed)
            efforts = np.full((len(regions), len(rough_integrand.scales)), first_effort * _GROWTH**level)
        integrand = _convolved(replace(rough_integrand, order=12 + 6 * level), regions, depth, 1.4**level)
        plan = []
        for index, region in enumerate(regions):
            if region.drop < depth:
                box = region.within(depth, interpolate=True)
                counts = _node_counts(region, box, depth, efforts[index] * group_effort)
                plan += [(index, tile) for tile in tiles_over(integrand, box, counts)]
        spent += sum(int(t.counts[:SHARED_AXES].prod() * t.counts[SHARED_AXES:].sum()) for _, t in plan)
        if spent > _MOST_NODES:
            break
        fine = _posterior([tile.integrate() for _, tile in plan], priors)
        if rough is not None:
            error, other_error = _errors(rough, fine, probabilities)
            if error <= tolerance.sd and other_error <= tolerance.probability:
                return replace(fine, numerical_error=error, rough_masses=rough.masses)
        roughness = np.zeros_like(efforts)
        for (index, _), mass, share in zip(plan, fine.masses, fine.shares, strict=True):
            roughness[index] += share * _roughness(mass)
        efforts *= np.where(roughness > tolerance.sd / 4, 1.5, _GROWTH if level < 2 else 1.08)
        if fine.numerical_error > tolerance.sd / 4:
            group_effort[SHARED_AXES:] = np.minimum(1.6 * group_effort[SHARED_AXES:], 8)
        rough, depth = fine, depth + _DEPTH_STEP
    reached = f"; it had reached {error:.2g}" if np.isfinite(error) else ""
    raise ComputationError(
        f"the integration ran out of nodes before its error fell to {tolerance.sd:g} posterior standard "
        f"deviations{reached}. Try narrower priors, fewer uncertain recordings or less extreme quantiles"
    )
