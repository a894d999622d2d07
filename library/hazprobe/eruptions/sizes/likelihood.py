"""The posterior density of the shared parameters, with every volcano's u and v integrated out.

Let n_k be a volcano's total in class k, E_k = Σ_j Δ_j π_jk its recorded years, and f_k = u^b_k / E[u^b_k].
Given u, each v integrates to a negative binomial, so that up to a constant

    p(x | u) = Π_jk π_jk^x_jk · Π_k Γ(a_k + n_k) / Γ(a_k) · (μ_k f_k / a_k)^n_k · (1 + y_k)^−(a_k + n_k)

with y_k = E_k μ_k f_k / a_k. What is left is a sum over nodes in log u. y depends on the volcano only through
its type and region, its *cell*, so log p(x | u) is a sparse matrix of counts times a table of C cells.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from hazprobe.arrays import Floats
from hazprobe.eruptions.sizes.counts import CLASSES, SizeCounts
from hazprobe.eruptions.sizes.priors import LEAST_VARIANCE, Priors, Shared

# The trapezoid rule, stretched to the left, where a Gamma of small shape has a long tail in log u.
_EVEN = np.arange(-7.8, 4.3, 0.3)
_LOG_U = _EVEN - np.exp(-3 - _EVEN)
_LOG_WEIGHT = np.log1p(np.exp(-3 - _EVEN)) - np.exp(_LOG_U)


class Conditional(NamedTuple):
    """What one value of the shared parameters implies."""

    recording: Floats
    """(G, J, K) The recording probabilities π."""
    recorded_years: Floats
    """(G, K) The recorded years E."""
    shape: Floats
    """(K,) The Gamma shapes a."""
    prior_weight: Floats
    """(N,) The prior probability of each node in log u."""
    factor: Floats
    """(K, N) The factors f by which a volcano's activity raises its rates."""
    odds: Floats
    """(C, K, N) The negative binomial's odds y."""
    log_odds: Floats
    """(C, K, N) log(1 + y)"""
    scale: Floats
    """(C, K) The Gamma scales μ / a."""
    weight: Floats
    """(R, N) The posterior probability of each node, given a record."""
    log_sum: Floats
    """(R,) The log of the sum over nodes."""


class SizeModel:
    def __init__(self, counts: SizeCounts, width: float = 1) -> None:
        self.counts, self.priors, records = counts, Priors(counts, width), counts.records
        cells, self.cell = np.unique(np.column_stack(records[:2]), axis=0, return_inverse=True)
        self._type, self._region = cells.T
        self._sum_types = np.eye(self._type.max() + 1)[:, self._type]
        self._sum_regions = np.eye(len(counts.years))[:, self._region]
        # A record's row has its counts and a 1, in the K + 1 columns of its cell.
        entries = np.column_stack([records.eruptions, np.ones(len(self.cell))])
        rows, columns = np.nonzero(entries)
        self._records = sparse.csr_array(
            (entries[rows, columns], (rows, self.cell[rows] * (CLASSES + 1) + columns)),
            shape=(len(entries), len(cells) * (CLASSES + 1)),
        )
        self._volcanoes = sparse.csr_array(self._records.T * records.volcanoes)
        self._by_cell = self._volcanoes.sum(axis=1).reshape(-1, CLASSES + 1)[:, :CLASSES]
        self._by_region = np.zeros(counts.years.shape)
        np.add.at(self._by_region, counts.region, counts.eruptions)
        # Γ(a + n) / (Γ(a) a^n) = Π (1 + m/a) over m < n, so it is enough to know how many exceed each m.
        self._steps = np.arange(records.eruptions.max())
        tallies = [np.bincount(n, records.volcanoes, len(self._steps) + 1) for n in records.eruptions.T]
        self._exceeding = records.volcanoes.sum() - np.cumsum(tallies, axis=1)[:, :-1]

    def given(self, shared: Shared) -> Conditional:
        recording = np.ones(self.counts.years.shape)
        recording[:, :-1] = 1 / (1 + np.exp(-shared.logit_recording))
        recorded_years = (self.counts.years * recording).sum(axis=1)
        shapes = 1 / (LEAST_VARIANCE + np.exp(shared.log_variance))
        shape = shapes[:-1]
        log_prior = shapes[-1] * _LOG_U + _LOG_WEIGHT
        log_prior -= np.log(np.exp(log_prior).sum())
        prior_weight = np.exp(log_prior)
        log_factor = np.exp(shared.log_power)[:, None] * _LOG_U
        log_factor -= np.log(np.exp(log_factor) @ prior_weight)[:, None]
        factor = np.exp(log_factor)
        scale = np.exp(shared.log_rate)[self._type] / shape
        odds = (recorded_years[self._region] * scale)[:, :, None] * factor
        log_odds = np.log(1 + odds)
        table = np.empty((len(odds), CLASSES + 1, len(_LOG_U)))
        table[:, :-1] = log_factor - log_odds
        table[:, -1] = log_prior - shape @ log_odds
        weight = self._records @ table.reshape(-1, len(_LOG_U))
        top = weight.max(axis=1)
        weight -= top[:, None]
        # Underflow is slow, and e^-100 is as good as nothing.
        np.exp(np.maximum(weight, -100, out=weight), out=weight)
        total = weight.sum(axis=1)
        weight /= total[:, None]
        log_sum = top + np.log(total)
        return Conditional(
            recording, recorded_years, shape, prior_weight, factor, odds, log_odds, scale, weight, log_sum
        )

    def log_density(self, effects: Floats) -> tuple[float, Floats]:
        """The log posterior of the effects (P,), up to a constant, and its gradient."""
        shared = self.priors.shared(effects)
        at = self.given(shared)
        rising = self._steps / at.shape[:, None]
        value = (
            self.counts.records.volcanoes @ at.log_sum
            + np.vdot(self._by_region, np.log(at.recording))
            + np.vdot(self._by_cell, shared.log_rate[self._type])
            + np.vdot(self._exceeding, np.log1p(rising))
        )
        gradient = self.priors.pull_back(self._gradient(shared, at, rising))
        return float(value - effects @ effects / 2), gradient - effects

    def _gradient(self, shared: Shared, at: Conditional, rising: Floats) -> Shared:
        """The chain rule, backwards through `given`. `d_x` is the derivative of the log likelihood by x."""
        at_nodes = (self._volcanoes @ at.weight).reshape(len(at.odds), CLASSES + 1, -1)
        eruptions, volcanoes = at_nodes[:, :-1], at_nodes[:, -1:]
        expected = (eruptions + at.shape[:, None] * volcanoes) * (at.odds / (1 + at.odds))
        by_cell = expected.sum(axis=2)

        years = self.counts.years * at.recording
        rate = self._sum_regions @ by_cell / np.maximum(at.recorded_years, 1e-300)
        d_logit = (self._by_region - years * rate[:, None]) * (1 - at.recording)

        d_log_factor = eruptions.sum(axis=0) - expected.sum(axis=0)
        d_log_moment = d_log_factor.sum(axis=1)
        tilted_mean = at.factor @ (at.prior_weight * _LOG_U)
        d_power = d_log_factor @ _LOG_U - d_log_moment * tilted_mean
        centred = _LOG_U - at.prior_weight @ _LOG_U
        d_alpha = (volcanoes.sum(axis=(0, 1)) - d_log_moment @ at.factor * at.prior_weight) @ centred

        d_log_shape = by_cell.sum(axis=0) - (self._exceeding * rising / (1 + rising)).sum(axis=1)
        d_shape = d_log_shape / at.shape - np.einsum("cn,ckn->k", volcanoes[:, 0], at.log_odds)
        excess = np.exp(shared.log_variance)
        return Shared(
            log_rate=self._sum_types @ (self._by_cell - by_cell),
            logit_recording=d_logit[:, :-1],
            log_power=d_power * np.exp(shared.log_power),
            log_variance=-np.append(d_shape, d_alpha) * excess / (LEAST_VARIANCE + excess) ** 2,
        )
