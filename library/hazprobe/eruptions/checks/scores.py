"""One replication of a verification [RSC15, section 3]: draw, simulate, fit and score.

A score is the posterior probability that a quantity is below its true value. If the fit is
right, it is uniform over the replications [CGR06].
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from hazprobe.arrays import Floats
from hazprobe.errors import ComputationError, HazprobeError
from hazprobe.eruptions.checks.simulation import Design, Truth, draw_truth, simulate
from hazprobe.eruptions.counts import Counts
from hazprobe.eruptions.draws import weighted_draws
from hazprobe.eruptions.integration.margins import Margin
from hazprobe.eruptions.likelihood import Likelihood, Parameters, likelihood_of
from hazprobe.eruptions.posterior import Posterior
from hazprobe.eruptions.priors import Beta, Fixed, Prior, Priors

_JITTER = 1e-3
"""Far above the rounding of a log-likelihood, and far below its posterior sd wherever data say anything."""
_NEARLY_ONE = 1 - 1e-12
_MOST_TERMS_AT_ONCE = 2_000_000


def draws_for(replications: int) -> int:
    """Return the draws per replication. Rank bias falls as 1/draws, and noise as 1/√replications.

    >>> draws_for(1000), draws_for(100_000)
    (79, 790)
    """
    return max(int(2.5 * replications**0.5), 64)


def weighted_rank(truth: float, values: Floats, weights: Floats, generator: np.random.Generator) -> float:
    """The share of the weight below `truth`, randomised so that few draws and ties leave it uniform.

    The truth counts as one more draw, and the score is uniform across that draw's own weight. Jitter
    puts tied values in random order. The truth's weight is not known, but it was drawn from the target
    and not from the proposal, so it stands at Σw²/Σw on average. With equal weights the score is exact.
    """
    jitter = generator.normal(0, _JITTER, len(values) + 1)
    below = weights[values + jitter[1:] < truth + jitter[0]].sum()
    own = weights @ weights / weights.sum()
    return float((below + generator.random() * own) / (weights.sum() + own))


def _margin_score(margin: Margin, prior: Prior, truth: float, generator: np.random.Generator) -> float:
    # A beta prior with a pole at 1 puts much of its mass where doubles cannot tell values apart.
    if isinstance(prior, Beta) and truth > _NEARLY_ONE:
        return generator.uniform(float(margin.cdf(np.array(_NEARLY_ONE))), 1)
    return float(margin.cdf(np.array(truth)))


def _log_likelihood_score(
    likelihood: Likelihood, posterior: Posterior, truth: Truth, count: int, generator: np.random.Generator
) -> float:
    draws, weights = weighted_draws(posterior, count, generator)
    points = [np.concatenate([[true], drawn]) for true, drawn in zip(truth, draws, strict=True)]
    step = max(_MOST_TERMS_AT_ONCE // len(likelihood.totals), 1)
    batches = (Parameters(*(axis[at : at + step] for axis in points)) for at in range(0, count + 1, step))
    values = np.concatenate([likelihood.log_at(batch) for batch in batches])
    return np.nan if np.isnan(values).any() else weighted_rank(values[0], values[1:], weights, generator)


def free_parameters(priors: Priors) -> dict[str, Prior]:
    """Return the priors of those of θ, μ and κ that are not fixed."""
    named = {name: getattr(priors, name) for name in ("active_share", "mean_rate", "rate_cv")}
    return {name: prior for name, prior in named.items() if not isinstance(prior, Fixed)}


@dataclass(frozen=True)
class Experiment:
    """Data simulated on `design` from `priors`, and `draws` posterior draws to rank each log-likelihood."""

    design: Design
    priors: Priors
    fit: Callable[[Counts], Posterior]
    """The fit that is being verified."""
    draws: int
    shape_factor: float = 1
    """The error that is planted in the likelihood, if `fit` has one."""

    def scores(self, seed: int, replications: Iterable[int]) -> Floats:
        """A row for each replication: the free of θ, μ and κ; each group's uncertain π; the log-likelihood.

        Replication r has the r-th child of one `SeedSequence`, so it is the same wherever it is run.
        """
        return np.array([self._replicate(seed, replication) for replication in replications])

    def _replicate(self, seed: int, replication: int) -> list[float]:
        generator = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=[replication]))
        truth = draw_truth(self.priors, self.design.groups, generator)
        try:
            return self._score(truth, generator)
        except (HazprobeError, ArithmeticError, LookupError, ValueError) as error:
            raise ComputationError(
                f"replication {replication + 1:,} of seed {seed}, with active_share {truth.active_share:.3g}"
                f", mean_rate {truth.mean_rate:.3g} and rate_cv {truth.rate_cv:.3g}, could not be scored, "
                f"and leaving it out would bias the verdict: {error}"
            ) from error

    def _score(self, truth: Truth, generator: np.random.Generator) -> list[float]:
        counts = simulate(self.design, truth, generator).counts(self.design)
        posterior, priors = self.fit(counts), self.priors
        scores = [
            _margin_score(getattr(posterior, name), prior, getattr(truth, name), generator)
            for name, prior in free_parameters(priors).items()
        ]
        for margins, recording in zip(posterior.recording, truth.recording, strict=True):
            for j in priors.uncertain_periods:
                scores.append(_margin_score(margins[j], priors.recording[j], recording[j], generator))
        # Not the posterior's own likelihood: a fit that lost the data would have lost them there too.
        likelihood = likelihood_of(counts, priors, shape_factor=self.shape_factor)
        scores.append(_log_likelihood_score(likelihood, posterior, truth, self.draws, generator))
        if not np.isfinite(scores).all():
            raise ComputationError("the posterior or the likelihood is not a number")
        return scores
