"""The placing of each level's nodes: the surveyed regions, and the effort spent on each axis."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from hazprobe.arrays import Floats, Ints
from hazprobe.eruptions.exposure import GroupStatistics
from hazprobe.eruptions.integration.scales import FixedScale, RecordingScale, Scale, scale_of
from hazprobe.eruptions.integration.scan import RESOLVED_DEPTH, Region
from hazprobe.eruptions.integration.summed import SummedScale
from hazprobe.eruptions.integration.survey import survey
from hazprobe.eruptions.integration.tiles import SHARED_AXES, Integrand, Tile, TileMass
from hazprobe.eruptions.likelihood import Likelihood
from hazprobe.eruptions.posterior import Posterior
from hazprobe.eruptions.priors import Priors
from hazprobe.quadrature import legendre_moments

_DEPTH_STEP = 2.5
_SKIP_MARGIN = 6.0
"""Single nodes are skipped this much deeper than whole slices are cut off."""
_LEVELS_OF_FIRST_SURVEY, _LEVELS_OF_LATER_SURVEY = 4, 10
# These set the speed alone. They are tuned with benchmarks/sweep.py, so that two levels usually suffice.
_SPARE_NODES = 1.3
_FEWEST_NODES, _NODES_FOR_A_MARGIN = 4, 12
_EFFORT_POWER_OF_DEPTH, _EFFORT_POWER_OF_GROUPS = 0.8, 0.07
_GROWTH, _LATE_GROWTH, _ROUGH_GROWTH = 1.15, 1.08, 1.5
_SUMMED_GROWTH, _MOST_GROUP_EFFORT = 1.6, 8
_MOST_NODES_A_TILE = 3_000_000
_MOST_NODES_AN_AXIS = 128


def _scale_of_group(group: GroupStatistics, priors: Priors, all_eruptions: float) -> Scale:
    pairs = zip(group.periods, group.period_eruptions, strict=True)
    factors = [RecordingScale(scale_of(priors.recording[period]), count) for period, count in pairs]
    if len(factors) > 1:
        return SummedScale(factors, group.window, all_eruptions)
    return factors[0] if factors else FixedScale(1)


def _scales(likelihood: Likelihood, priors: Priors) -> list[Scale]:
    scales = [scale_of(prior) for prior in (priors.active_share, priors.rate_cv, priors.mean_rate)]
    eruptions = float(likelihood.totals @ likelihood.frequencies)
    shared: dict[tuple[bytes, ...], Scale] = {}
    for group in (likelihood.groups[index] for index in likelihood.classes.first_groups):
        if group.recording_key not in shared:
            shared[group.recording_key] = _scale_of_group(group, priors, eruptions)
        scales.append(shared[group.recording_key])
    return scales


def _convolved(integrand: Integrand, boxes: Floats, fineness: float) -> Integrand:
    """The integrand with the true weight on each summed axis, wherever the boxes reach."""
    exact: dict[Scale, Scale] = {}
    for scale in integrand.scales:
        if isinstance(scale, SummedScale) and scale not in exact:
            ends = boxes[:, [other is scale for other in integrand.scales]]
            exact[scale] = scale.convolved(ends.min(), ends.max(), fineness)
    return replace(integrand, scales=[exact.get(scale, scale) for scale in integrand.scales])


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
    for_margin = _FEWEST_NODES + _NODES_FOR_A_MARGIN * np.clip(1 - region.drop / depth, 0, 1)
    for_conditional = _SPARE_NODES * region.nodes_needed * kept
    counts: Ints = np.ceil(effort * np.maximum(for_conditional, for_margin)).astype(np.int64)
    return counts


def _roughness(mass: TileMass) -> Floats:
    """The last Legendre moments of each margin: about the error of its distribution function."""
    return np.array([np.abs(legendre_moments(len(m))[-2:] @ m).max() * (len(m) > 1) for m in mass.margins])


class Plan:
    """The nodes of each level. The first keeps all within `depth` of the log density's peak."""

    def __init__(self, likelihood: Likelihood, priors: Priors, depth: float) -> None:
        self._integrand = Integrand(likelihood, _scales(likelihood, priors), order=12)
        self._level, self._depth = 0, depth
        self._first_effort = (depth / RESOLVED_DEPTH) ** _EFFORT_POWER_OF_DEPTH
        # The worst of many groups' margins decides, so each must be better.
        self._group_effort = len(likelihood.groups) ** _EFFORT_POWER_OF_GROUPS
        self._survey(_LEVELS_OF_FIRST_SURVEY)

    def _survey(self, levels: int) -> None:
        self._surveyed = self._depth + levels * _DEPTH_STEP
        self._regions = survey(self._integrand, self._surveyed)
        shape = len(self._regions), len(self._integrand.scales)
        self._efforts = np.full(shape, self._first_effort * _GROWTH**self._level)

    def tiles(self) -> list[tuple[int, Tile]]:
        """This level's tiles, each with the number of its region."""
        level, depth = self._level, self._depth
        boxes = {i: r.within(depth, interpolate=True) for i, r in enumerate(self._regions) if r.drop < depth}
        integrand = replace(
            self._integrand, order=self._integrand.order + 6 * level, depth=depth + _SKIP_MARGIN
        )
        integrand = _convolved(integrand, np.array([*boxes.values()]), 1.4**level)
        efforts = self._efforts.copy()
        efforts[:, SHARED_AXES:] *= self._group_effort
        tiles = []
        for index, box in boxes.items():
            counts = _node_counts(self._regions[index], box, depth, efforts[index])
            tiles += [(index, tile) for tile in tiles_over(integrand, box, counts)]
        return tiles

    def refine(self, regions: Sequence[int], posterior: Posterior, negligible: float) -> None:
        """Go deeper, with more nodes everywhere, and most where the last error was not `negligible`."""
        roughness = np.zeros_like(self._efforts)
        for region, mass, share in zip(regions, posterior.masses, posterior.shares, strict=True):
            roughness[region] += share * _roughness(mass)
        smooth_growth = _GROWTH if self._level < 2 else _LATE_GROWTH
        self._efforts *= np.where(roughness > negligible, _ROUGH_GROWTH, smooth_growth)
        if posterior.numerical_error > negligible:
            self._group_effort = min(_SUMMED_GROWTH * self._group_effort, _MOST_GROUP_EFFORT)
        self._level, self._depth = self._level + 1, self._depth + _DEPTH_STEP
        if self._depth > self._surveyed:
            self._survey(_LEVELS_OF_LATER_SURVEY)
