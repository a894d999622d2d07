"""The shared parameters, as sums of independent normal effects."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from hazprobe.arrays import Floats
from hazprobe.eruptions.sizes.counts import CLASSES, SizeCounts


class Shared(NamedTuple):
    """The shared parameters on their unbounded scales, or a gradient with respect to them."""

    log_rate: Floats
    """(T, K) The log of the mean rates μ."""
    logit_recording: Floats
    """(G, J − 1, K) The logit of the recording probabilities π."""
    log_power: Floats
    """(K,) The log of the powers b."""
    log_variance: Floats
    """(K + 1,) log(1/shape − LEAST_VARIANCE), for each a_k and then α"""


LEAST_VARIANCE = 0.1
"""No Gamma is narrower than this, so that the nodes in log u resolve every record."""

_EVEN_ODDS_YEARS = 250
"""An eruption of VEI 4 so long before the complete period is as likely to be on record as not."""
_SIZE = np.arange(CLASSES)
_FROM_SIZE = np.tri(CLASSES)
"""Column k is 1 for class k and those above, so its effect is the step from class k − 1."""
_FROM_VEI_4 = (_FROM_SIZE - _FROM_SIZE[2])[:, 1:]
"""The same steps, taken outwards from VEI 4."""


class Priors:
    """`Shared` = centre + design @ effects, where the effects are independent standard normals.

    `width` multiplies every standard deviation but that of a period's recording.
    """

    def __init__(self, counts: SizeCounts, width: float = 1) -> None:
        blocks = [
            _rates(int(counts.type.max()) + 1),
            _recording(counts.years, width),
            _powers(),
            _variances(),
        ]
        self._shapes = [centre.shape for centre, _ in blocks]
        self._ends = np.cumsum([centre.size for centre, _ in blocks]).tolist()
        self._centre = np.concatenate([centre.ravel() for centre, _ in blocks])
        self._design = width * sparse.csr_array(sparse.block_diag([_columns(*block) for block in blocks]))
        self._transposed = sparse.csr_array(self._design.T)
        self.size: int = self._design.shape[1]

    def shared(self, effects: Floats) -> Shared:
        flat = self._centre + self._design @ effects
        pieces = zip([0, *self._ends], self._ends, self._shapes, strict=False)
        return Shared(*(flat[start:end].reshape(shape) for start, end, shape in pieces))

    def pull_back(self, gradient: Shared) -> Floats:
        """Convert a gradient with respect to `Shared` into one with respect to the effects."""
        return np.asarray(self._transposed @ np.concatenate([piece.ravel() for piece in gradient]))


_Block = tuple[Floats, list[Floats]]
"""A centre, and terms that broadcast to its shape with one more axis, of effects."""


def _columns(centre: Floats, terms: list[Floats]) -> sparse.coo_array:
    spread = (np.broadcast_to(term, (*centre.shape, term.shape[-1])) for term in terms)
    return sparse.coo_array(np.hstack([term.reshape(centre.size, term.shape[-1]) for term in spread]))


def _rates(types: int) -> _Block:
    """Each class is about a sixth as frequent as the one below. From VEI 4 up the steps are alike."""
    steps = _FROM_SIZE * [2, 1.5, 1, 0.4, 0.4, 0.4]
    slope = 0.4 * np.maximum(_SIZE - 2.0, 0)[:, None]
    of_type = (np.eye(types) - 1 / types)[:, None, :]
    centre = np.tile(np.log(0.02) - 1.8 * _SIZE, (types, 1))
    return centre, [steps, slope, of_type, 0.4 * of_type * (_SIZE - 1.0)[:, None]]


def _recording(years: Floats, width: float) -> _Block:
    """The odds that an eruption is on record rise with its size, and fall in proportion to its age."""
    regions, lengths = len(years), years[:, :-1].max(axis=(0, 2))
    periods, age = len(lengths), np.cumsum(lengths[::-1])[::-1] - lengths / 2
    centre = np.log(_EVEN_ODDS_YEARS / np.maximum(age, 25))[:, None] + 0.7 * (_SIZE - 2.0)
    # This one spans all shares already. Any wider, it would crowd them at 0 and 1.
    of_period = 2 / width * np.eye(periods)[:, None, :]
    of_region = (np.eye(regions) - 1 / regions)[:, None, None, :]
    of_period_and_size = 0.7 * np.eye(periods * CLASSES).reshape(periods, CLASSES, periods * CLASSES)
    return np.tile(centre, (regions, 1, 1)), [of_period, 0.7 * _FROM_VEI_4, of_region, of_period_and_size]


def _powers() -> _Block:
    return np.zeros(CLASSES), [0.3 * _FROM_VEI_4]


def _variances() -> _Block:
    of_sizes = np.append(np.ones(CLASSES), 0)
    return 0.5 - 1.2 * of_sizes, [0.7 * of_sizes[:, None], 0.7 * np.eye(CLASSES + 1)]
