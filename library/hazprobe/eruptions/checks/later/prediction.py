"""What a fitted model says of years that it has not seen, and how well it placed their eruptions."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from hazprobe.arrays import Bools, Floats, Ints
from hazprobe.eruptions.checks.later.inversion import InvertedLaw
from hazprobe.eruptions.checks.later.mixture import Mixture
from hazprobe.eruptions.checks.later.nodes import LaterGroup, blended_tiles, later_tiles
from hazprobe.eruptions.counts import Counts
from hazprobe.eruptions.exposure import Classes, RowExposures
from hazprobe.eruptions.fit import Method, fit
from hazprobe.eruptions.integration.adaptive import COARSE
from hazprobe.eruptions.posterior import Posterior
from hazprobe.eruptions.priors import Fixed, Priors
from hazprobe.eruptions.volcanoes import RateModel
from hazprobe.significance.power import Power, power_of
from hazprobe.significance.tails import Alternative, CountLaw, Tails, poisson_tails, tabulated_law


def fit_into_the_tails(counts: Counts, priors: Priors, method: Method) -> Posterior:
    """Asking for these quantiles takes the integration down to about 1e-8 of the posterior's mass."""
    return fit(counts, priors, method=method, quantiles=[1e-4, 1 - 1e-4], tolerance=COARSE)


@dataclass(frozen=True)
class Prediction:
    """The distribution of a count."""

    mean: float
    sd: float
    law: CountLaw

    def power(self, alternative: Alternative, significance: float) -> Power:
        """Return the power against a Poisson count whose mean is a multiple of the expected one."""

        def nature(count: int, factor: float) -> Tails:
            return Tails(*map(float, poisson_tails(count, np.array(factor * self.mean))))

        return power_of(
            self.law, nature, expected=self.mean, alternative=alternative, significance=significance
        )


def predict(
    posterior: Posterior, rows: RowExposures, chosen: Bools, years: float, method: Method
) -> Prediction:
    """The posterior predictive law of the eruptions recorded at the `chosen` rows, (rows,) [MJ14].

    Its generating function is the posterior mean of the product of the volcanoes' own (see `conditional`).
    `years` is h, the window's length times its recording probability.
    """
    if not chosen.any() or posterior.priors.active_share == Fixed(0):
        return Prediction(0, 0, tabulated_law(np.ones(1)))
    every, of_group = rows.groups(chosen), posterior.likelihood.classes.of_group
    numbers = np.unique(rows.counts.group[chosen]).tolist()
    _, firsts, sizes = Classes.by((of_group[number], every[number].key) for number in numbers)
    groups = [LaterGroup(numbers[i], every[numbers[i]], size) for i, size in zip(firsts, sizes, strict=True)]
    mixture = Mixture((later_tiles if method == "paper" else blended_tiles)(posterior, groups, years))
    return Prediction(
        mixture.mean, mixture.sd, InvertedLaw(mixture.log_generating_function, mixture.mean, mixture.sd)
    )


def mean_rates(posterior: Posterior, rows: RowExposures, indices: Ints) -> Floats:
    """The posterior mean rate, per year, of one volcano of each of these rows."""
    model = RateModel(posterior.on_fewer_nodes(), rows)
    return np.array([rate.mean for rate in model.of_rows(indices, quantiles=[], horizon=1)])


def information_gains(eruptions: Ints, rates: Floats, average_rate: float) -> Floats:
    """Each row's log score, in nats, less that of equal rates.

    An eruption falls at a volcano with a probability in proportion to its mean rate, so the total
    is of no account, and neither is the way in which volcanoes are gathered into rows.

    >>> information_gains(np.array([3, 1]), np.array([2.0, 0.5]), 1.0) / np.log(2)
    array([ 3., -1.])
    """
    return np.asarray(special.xlogy(eruptions, rates / average_rate), float)
