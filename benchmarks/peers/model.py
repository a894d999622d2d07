"""The model as the samplers see it: latent variables summed out, and sufficient statistics."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from hazprobe.arrays import Floats
from hazprobe.eruptions.priors import LogUniform
from hazprobe.inputs.eruptions.count_requests import PosteriorRequest

CHAINS, WARM_UP, DRAWS = 4, 1000, 1000


@dataclass(frozen=True)
class Statistics:
    """The data block of eruptions.stan."""

    totals: Floats
    frequencies: Floats
    quiet: float
    years: Floats
    period_eruptions: Floats
    most_recording: Floats
    known_exposure: float
    on_log_scale: bool
    rate_bounds: Floats
    cv_bounds: Floats

    def log_likelihood(self, share: Any, rate: Any, cv: Any, recording: Any, math: Any, gammaln: Any) -> Any:
        """The model block of eruptions.stan, for any array library."""
        mean, variation = (math.exp(rate), math.exp(cv)) if self.on_log_scale else (rate, cv)
        shape, scale = variation**-2, mean * variation**2
        erupted, eruptions = self.frequencies.sum(), self.frequencies @ self.totals
        spread = math.log1p((self.known_exposure + math.dot(recording, self.years)) * scale)
        return (
            math.dot(gammaln(shape + self.totals), self.frequencies)
            + erupted * (math.log(share) - gammaln(shape))
            + eruptions * math.log(scale)
            - (erupted * shape + eruptions) * spread
            + math.dot(math.log(recording), self.period_eruptions)
            + self.quiet * math.log1p(share * math.expm1(-shape * spread))
        )


def statistics_of(request: PosteriorRequest) -> Statistics:
    counts, priors = request.core_counts(request.counts), request.core_priors()
    totals, index = np.unique(counts.totals, return_inverse=True)
    frequencies, uncertain = np.bincount(index, counts.volcanoes), priors.uncertain_periods
    on_log_scale = isinstance(priors.mean_rate, LogUniform)
    bounds = np.array([(prior.low, prior.high) for prior in (priors.mean_rate, priors.rate_cv)])
    rate_bounds, cv_bounds = np.log(bounds) if on_log_scale else bounds
    return Statistics(
        totals=totals[totals > 0].astype(float),
        frequencies=frequencies[totals > 0],
        quiet=float(frequencies[totals == 0].sum()),
        years=counts.years[0, uncertain],
        period_eruptions=(counts.volcanoes @ counts.eruptions)[uncertain].astype(float),
        most_recording=np.array([priors.recording[period].high for period in uncertain], float),
        known_exposure=float(counts.years[0] @ priors.fixed_recording),
        on_log_scale=on_log_scale,
        rate_bounds=rate_bounds,
        cv_bounds=cv_bounds,
    )


class Run(NamedTuple):
    draws: Floats
    """A column each for share, rate, cv and the recordings."""
    cpu_seconds: float
    """Of all chains, warm-up included and compilation not."""


Sampler = Callable[[int, int], Run]
"""From a seed and the number of draws a chain."""
