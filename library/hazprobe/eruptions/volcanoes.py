"""The rates of all that a user asks about: the table's rows, a new volcano and local records."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from hazprobe.arrays import Bools, Floats, Ints
from hazprobe.eruptions.counts import Counts
from hazprobe.eruptions.exposure import RowExposures, row_exposures
from hazprobe.eruptions.fit import Method, fit
from hazprobe.eruptions.integration.adaptive import COARSE
from hazprobe.eruptions.posterior import Posterior
from hazprobe.eruptions.priors import Fixed, Priors
from hazprobe.eruptions.rates import NEW_VOLCANO, GroupRates, Rate, SufficientStatistics, resolved_for_rates

_CURVE_POINTS_A_DECADE = 8
_FEWEST_CURVE_POINTS = 36


def distinct_records(rows: RowExposures, chosen: Bools) -> tuple[Ints, Ints]:
    """One row for each distinct record among the chosen, and each chosen row's place in that list."""
    keys = np.column_stack(
        [rows.counts.group, rows.fixed, rows.slope, rows.counts.totals, rows.certainly_active]
    )
    _, first, places = np.unique(keys[chosen], axis=0, return_index=True, return_inverse=True)
    return np.flatnonzero(chosen)[first], places.astype(np.int64)


@dataclass(frozen=True)
class RateModel:
    """A posterior that is ready to be asked about single volcanoes."""

    posterior: Posterior
    rows: RowExposures

    def of_rows(self, indices: Ints, quantiles: Sequence[float], horizon: float) -> list[Rate]:
        """The rate, per year, of one volcano of each of these rows, and its chance in `horizon` years."""
        rows, totals = self.rows, self.rows.counts.totals
        classes = self.posterior.likelihood.classes
        row_classes, rates = np.take(classes.of_group, rows.counts.group[indices]), {}
        for number in np.unique(row_classes):
            rate = cache(
                GroupRates(self.posterior, classes.first_groups[number], np.array(quantiles), horizon).rate
            )
            for row in indices[row_classes == number]:
                own = rows.fixed[row], rows.slope[row], totals[row], rows.certainly_active[row]
                rates[row] = rate(SufficientStatistics(*own))
        return [rates[row] for row in indices]

    def of_new_volcano(self, quantiles: Sequence[float]) -> tuple[Rate, Floats, Floats]:
        """Return a new volcano's rate [RSC15, eq. 10], a grid of rates per year, and the CDF there."""
        rate = GroupRates(self.posterior, None, np.array([*quantiles, 0.01, 0.999]), 1).rate(NEW_VOLCANO)
        high = max(rate.quantiles[-1], 1e-290)
        low = max(rate.quantiles[-2], high * 1e-12)
        values = np.geomspace(
            low, high, max(int(_CURVE_POINTS_A_DECADE * np.log10(high / low)), _FEWEST_CURVE_POINTS)
        )
        below = np.maximum.accumulate(rate.if_active.cdf(values))
        return replace(rate, quantiles=rate.quantiles[:-2]), values, below


def rate_model(posterior: Posterior, counts: Counts, method: Method) -> RateModel:
    """Return the rate model of `counts`. The paper's grid is kept, and ours is refined as needed."""
    rows = row_exposures(counts, posterior.priors)
    return RateModel(
        posterior if method == "paper" else resolved_for_rates(posterior.on_fewer_nodes(), rows), rows
    )


def prior_rate_model(priors: Priors) -> RateModel:
    """The prior, as the posterior of one volcano that nobody watched."""
    unwatched = Counts.of(np.zeros((1, 1), np.int64), np.zeros(1), np.ones(1, np.int64))
    priors = replace(priors, active_share=Fixed(1), recording=(Fixed(1),))
    return rate_model(fit(unwatched, priors, tolerance=COARSE), unwatched, "adaptive")


def local_rate(
    with_record: Counts, priors: Priors, method: Method, quantiles: Sequence[float], horizon: float
) -> Rate:
    """The rate, per year, of the last row, a local record [RSC15, section 4.1].

    Taking the population's posterior as that volcano's prior is the same as fitting both at once.
    A fresh fit stays accurate where the record pulls the posterior off its old nodes.
    """
    model = rate_model(fit(with_record, priors, method=method), with_record, method)
    return model.of_rows(np.array([len(with_record.volcanoes) - 1]), quantiles, horizon)[0]
