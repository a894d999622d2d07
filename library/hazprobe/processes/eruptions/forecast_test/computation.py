"""The parts of a forecast test. A small one has one.

Otherwise the total and the quiet volcanoes have a part each, and the rest share the mean rates.
"""

from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from hazprobe.arrays import Bools
from hazprobe.eruptions.checks.later.prediction import Prediction, fit_into_the_tails, mean_rates, predict
from hazprobe.eruptions.exposure import row_exposures
from hazprobe.eruptions.posterior import Posterior
from hazprobe.eruptions.volcanoes import distinct_records
from hazprobe.processes.definition import Part
from hazprobe.processes.eruptions.checks import DRAWN_TAIL, CheckJob, count_edges, histogram
from hazprobe.processes.eruptions.fit import bound_warnings
from hazprobe.processes.eruptions.forecast_test.models import CountTest, ForecastTestRequest
from hazprobe.processes.eruptions.kept_fits import fitted
from hazprobe.schemas.distributions import DrawnDistribution, distribution_fields
from hazprobe.schemas.fields import Model
from hazprobe.schemas.results import Notice
from hazprobe.schemas.significance import Decision, Power, Tails
from hazprobe.significance.tails import first_count
from hazprobe.significance.verdict import decide

ForecastTestJob = CheckJob[ForecastTestRequest]

_MOST_WINDOWS_OF_ONE_PART = 8
"""Distinct windows, counted group by group. Each is about the work of an ordinary table."""
_RECORDS_A_PART = 2_000


class ForecastTestPart(Model):
    tests: list[CountTest]
    """Those of the total and the quiet volcanoes that fell to this part, in that order."""
    mean_rates: list[float]
    """Of this part's distinct records that erupted later, in order."""
    warnings: list[Notice]


@dataclass
class Layout:
    """A request as arrays."""

    request: ForecastTestRequest

    def __post_init__(self) -> None:
        request = self.request
        self.counts, self.priors = request.core_counts(request.counts), request.core_priors()
        self.rows = row_exposures(self.counts, self.priors)
        self.later = np.array([row.later_eruptions for row in request.counts])
        self.years = request.later.years * request.later.recording
        self.reported: Bools = np.array(request.reported())
        self.quiet, self.erupted = self.reported & (self.counts.totals == 0), self.reported & (self.later > 0)
        self.records, self.places = distinct_records(self.rows, self.erupted)


def plan(job: ForecastTestJob) -> int:
    layout = Layout(job.fitted)
    windows = len(np.unique(np.column_stack([layout.counts.group, layout.counts.years]), axis=0))
    further = len(layout.records) // _RECORDS_A_PART
    return 3 + further if further or windows > _MOST_WINDOWS_OF_ONE_PART else 1


def compute(job: ForecastTestJob, part: Part) -> ForecastTestPart:
    request, layout = job.fitted, Layout(job.fitted)
    posterior = fitted(partial(fit_into_the_tails, layout.counts, layout.priors, request.method), part)
    tested, records = [layout.reported, layout.quiet], layout.records
    if part.total > 1:
        shares = [records[:0]] * len(tested) + np.array_split(records, part.total - len(tested))
        tested, records = tested[part.number : part.number + 1], shares[part.number]
    return ForecastTestPart(
        tests=[_test(layout, posterior, chosen) for chosen in tested],
        mean_rates=mean_rates(posterior, layout.rows, records).tolist(),
        warnings=bound_warnings(posterior, request.periods, request.group_names(request.counts)),
    )


def _distribution(prediction: Prediction, quantiles: list[float]) -> DrawnDistribution:
    law = cache(prediction.law)

    def quantile(probability: float) -> float:
        return first_count(lambda count: law(count).at_most >= probability, prediction.mean)

    edges = count_edges(quantile(DRAWN_TAIL), quantile(1 - DRAWN_TAIL))
    return DrawnDistribution(
        **distribution_fields(
            prediction.mean, prediction.sd, quantiles, np.array([*map(quantile, quantiles)])
        ),
        histogram=histogram(edges, lambda edge: law(int(edge)).at_most if edge > 0 else 0),
    )


def _test(layout: Layout, posterior: Posterior, chosen: Bools) -> CountTest:
    request, observed = layout.request, int(layout.later[chosen].sum())
    tests = 2 if 0 < layout.quiet.sum() < layout.reported.sum() else 1
    prediction = predict(posterior, layout.rows, chosen, layout.years, request.method)
    tails = Tails.of(prediction.law(observed), request.alternative)
    return CountTest(
        volcanoes=int(layout.counts.volcanoes[chosen].sum()),
        observed=observed,
        expected=prediction.mean,
        tails=tails,
        decision=Decision.of(decide(tails.p_value, tests, request.significance)),
        power=Power.of(prediction.power(request.alternative, request.significance / tests)),
        predictive=_distribution(prediction, request.quantiles),
    )
