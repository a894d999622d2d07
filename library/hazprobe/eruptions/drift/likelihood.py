"""The posterior density of the shared parameters, with every volcano's path of rates summed out.

A volcano's rate is one of K nodes, evenly spaced in its logarithm, and holds for a decade. The nodes have
the probabilities p of a Gamma with mean μ and shape α. Between decades the rate moves by the matrix P,
which keeps p. With x_t recorded eruptions in the exposure e_t = Σ_j Δ_tj π_j, a volcano contributes

    p D_1 P D_2 ... P D_T 1 × Π_j π_j^x_j,   where D_t = diag(λ^x_t exp(−λ e_t)),

up to a constant. That is the forward algorithm of a hidden Markov model. Rates are per year.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from hazprobe.arrays import Floats, Ints

DECADE = 10
NODES = 32
_PRIORS = np.array([(np.log(0.003), 3), (np.log(0.3), 1.2), (0, 1.5), (np.log(1.5), 0.6)])
"""The mean and sd of the normal priors of log μ, log α, the logit of `move` and the log of `width`."""
_RECORDING_PRIOR = (0.5, 1.7)
"""The mean and sd of the normal prior of each logit π. The last π is fixed at 1."""
_DIFFERENCE = 1e-5


@dataclass(frozen=True)
class Histories:
    """What was recorded in each decade, up to the present one."""

    eruptions: Ints
    """The recorded eruptions, as (volcanoes, decades)."""
    window: Ints
    """Each volcano's index into `years`."""
    years: Floats
    """(windows, decades, periods): Δ, the years that were watched."""
    period_eruptions: Floats
    """The eruptions at all the volcanoes in each period."""

    def rates(self, nodes: int = NODES) -> Floats:
        """Return a grid of rates, from a hundredth of the average to well above the busiest decade's."""
        years, most = self.years.sum(axis=(1, 2)), self.eruptions.max()
        average = (self.eruptions.sum() + 1) / years[self.window].sum()
        highest = 2 * (most + 3 * np.sqrt(most) + 3) / min(years.max(), DECADE)
        return np.geomspace(average / 100, highest, nodes)


class Shared(NamedTuple):
    """The shared parameters. Any leading axes run over points."""

    mean_rate: Floats
    shape: Floats
    move: Floats
    """The chance that a new rate is proposed."""
    width: Floats
    """The sd of the proposed change in log rate."""
    recording: Floats
    """The recording probabilities, as (..., periods)."""

    @classmethod
    def at(cls, point: Floats) -> "Shared":
        """Return the parameters at `point` (..., 3 + periods), given in prior sds from the prior means."""
        free = _PRIORS[:, 0] + _PRIORS[:, 1] * point[..., :4]
        mean_rate, shape, odds, width = np.exp(np.moveaxis(free, -1, 0))
        recording = special.expit(_RECORDING_PRIOR[0] + _RECORDING_PRIOR[1] * point[..., 4:])
        complete = np.ones((*point.shape[:-1], 1))
        return cls(mean_rate, shape, odds / (1 + odds), width, np.concatenate([recording, complete], axis=-1))


def markov_chain(shared: Shared, rates: Floats) -> tuple[Floats, Floats]:
    """Return the stationary law p (..., K) and the transitions P (..., K, K) of the rate.

    The lowest node also stands for all the rates below it.
    A proposal from node i to node j is accepted with Barker's chance p_j/(p_i + p_j), which keeps p as
    Metropolis's does, and is smooth. A decade has two such steps.
    """
    logs, (mean_rate, shape, move, width) = (
        np.log(rates),
        (np.asarray(each)[..., None] for each in shared[:4]),
    )
    gap, scaled = logs[1] - logs[0], shape * rates / mean_rate
    log_masses = shape * np.log(scaled) - scaled - special.gammaln(shape) + np.log(gap)
    below = special.gammainc(shape, scaled[..., :1] * np.exp(-gap / 2))
    log_masses[..., :1] = np.logaddexp(log_masses[..., :1], np.log(below + 1e-300))
    masses = np.exp(log_masses - log_masses.max(axis=-1, keepdims=True)) + 1e-150
    masses /= masses.sum(axis=-1, keepdims=True)
    nodes = np.arange(len(rates))
    proposals = move * gap / width * np.exp(-((gap * nodes / width) ** 2) / 2) / np.sqrt(2 * np.pi)
    step = proposals[..., abs(nodes[:, None] - nodes)] * masses[..., None, :]
    step /= masses[..., :, None] + masses[..., None, :]
    step[..., nodes, nodes] += 1 - step.sum(axis=-1)
    return masses, step @ step


class _Decade(NamedTuple):
    """The distinct histories up to one decade. Those that began alike share the work of their beginning.

    The first ones go on from those of the decade before, in order. The rest branch off here.
    """

    branched_from: Ints
    record: Ints
    """The index of each one's window and count in this decade."""
    volcanoes: Floats


class DriftModel:
    def __init__(self, histories: Histories, rates: Floats) -> None:
        self.histories, self.rates = histories, rates
        self.size = 3 + len(histories.period_eruptions)
        """The number of shared parameters."""
        volcanoes, decades = histories.eruptions.shape
        cells = np.arange(decades) + decades * histories.window[:, None]
        kinds = int(histories.eruptions.max()) + 1
        keys, records = np.unique(cells * kinds + histories.eruptions, return_inverse=True)
        self._counts, self._years = keys % kinds, np.vstack(list(histories.years))[keys // kinds]
        self._decades = []
        self.of_volcano = np.zeros(volcanoes, np.int64)
        """Each volcano's index among the distinct histories."""
        for column in records.T:
            distinct, places = np.unique(self.of_volcano * len(keys) + column, return_inverse=True)
            parent, record = np.divmod(distinct, len(keys))
            branches = np.diff(parent, prepend=-1) == 0
            order = np.argsort(branches, kind="stable")
            self.of_volcano = np.argsort(order)[places]
            self._decades.append(
                _Decade(parent[branches], record[order], np.bincount(self.of_volcano).astype(float))
            )

    def _forward(
        self, masses: Floats, matrix: Floats, recording: Floats
    ) -> tuple[float, list[Floats], list[Floats]]:
        """Return the log-likelihood and, by decade, the rate's filtered law and the normalised D."""
        logs = self._counts[:, None] * np.log(self.rates) - (self._years @ recording)[:, None] * self.rates
        peaks = logs.max(axis=1)
        chances = np.exp(logs - peaks[:, None])
        total = float(self.histories.period_eruptions @ np.log(recording))
        laws: list[Floats] = []
        factors = []
        for decade in self._decades:
            law = laws[-1] @ matrix if laws else masses[None]
            law = np.concatenate([law, law[decade.branched_from]])
            factor = chances.take(decade.record, axis=0)
            sums = np.einsum("hk,hk->h", law, factor)
            factor *= (1 / sums)[:, None]
            law *= factor
            total += decade.volcanoes @ (np.log(sums) + peaks[decade.record])
            laws.append(law)
            factors.append(factor)
        return total, laws, factors

    def present(self, shared: Shared) -> tuple[Floats, Floats]:
        """The law of the last decade's rate (distinct histories, K), and P."""
        masses, matrix = markov_chain(shared, self.rates)
        return self._forward(masses, matrix, shared.recording)[1][-1], matrix

    def log_density(self, point: Floats) -> tuple[float, Floats]:
        """Return the unnormalised log posterior and its gradient, by a backward pass and differences."""
        steps = _DIFFERENCE * np.eye(4, self.size)
        nearby = Shared.at(point + np.vstack([0 * point, steps, -steps]))
        (masses, matrices), recording = markov_chain(nearby, self.rates), nearby.recording[0]
        total, laws, factors = self._forward(masses[0], matrices[0], recording)
        by_matrix, by_exposure = np.zeros_like(matrices[0]), np.zeros(len(self._years))
        behind = np.outer(self._decades[-1].volcanoes, np.ones_like(self.rates))
        for decade in self._decades[::-1]:
            by_exposure -= np.bincount(decade.record, (laws.pop() * behind) @ self.rates, len(by_exposure))
            behind *= factors.pop()
            older = len(behind) - len(decade.branched_from)
            np.add.at(behind[:older], decade.branched_from, behind[older:].copy())
            behind = behind[:older]
            if laws:
                by_matrix += laws[-1].T @ behind
                behind = behind @ matrices[0].T
        changes = masses @ behind[0] + matrices.reshape(len(masses), -1) @ by_matrix.ravel()
        by_logit = (self.histories.period_eruptions + by_exposure @ self._years * recording) * (1 - recording)
        gradient = np.r_[
            (changes[1:5] - changes[5:]) / (2 * _DIFFERENCE), _RECORDING_PRIOR[1] * by_logit[:-1]
        ]
        return float(total - point @ point / 2), gradient - point
