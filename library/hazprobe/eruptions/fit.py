"""The fit of the posterior to counts and priors. Every process calls this one function."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from hazprobe.eruptions.counts import Counts
from hazprobe.eruptions.integration.adaptive import COARSE, FINE, Tolerance, integrate
from hazprobe.eruptions.integration.paper import integrate_as_published
from hazprobe.eruptions.likelihood import likelihood_of
from hazprobe.eruptions.posterior import Posterior
from hazprobe.eruptions.priors import Priors

Method = Literal["adaptive", "paper"]


def promised_tolerance(counts: Counts, priors: Priors) -> Tolerance:
    """`FINE` with at most one uncertain recording probability in all, and otherwise `COARSE`."""
    return FINE if len(priors.uncertain_periods) * counts.groups <= 1 else COARSE


def fit(
    counts: Counts,
    priors: Priors,
    *,
    method: Method = "adaptive",
    quantiles: Sequence[float] = (),
    tolerance: Tolerance | None = None,
    shape_factor: float = 1,
) -> Posterior:
    """The posterior of θ, μ, κ and π [RSC15, section 2], or `ComputationError`.

    The tolerance holds for means, sds, the quartiles, the 5% and 95% points and any other `quantiles`.
    A `shape_factor` other than 1 plants the error of the paper's appendix.

    >>> from hazprobe.eruptions.priors import Fixed, Uniform
    >>> two_erupted = Counts.of(np.array([[900], [0]]), np.array([100.0]), np.array([2, 6]))
    >>> priors = Priors(Uniform(0, 1), Fixed(9), Fixed(0.1), recording=(Fixed(1),))
    >>> round(fit(two_erupted, priors).active_share.mean, 4)  # Laplace's rule: (2 + 1)/(8 + 2)
    0.3
    """
    likelihood = likelihood_of(counts, priors, shape_factor=shape_factor)
    if method == "paper":
        return integrate_as_published(likelihood, priors)
    return integrate(likelihood, priors, np.array(quantiles), tolerance or promised_tolerance(counts, priors))
