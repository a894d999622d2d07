"""The parts of an ontological test. Each tests its share of the rows and of the totals."""

import math
from collections.abc import Callable, Sequence
from functools import cache, partial

from hazprobe.analyses.hazard.job import OntologicalJob, ReducedBranches, RowGroup
from hazprobe.analyses.parts import Part
from hazprobe.ontology.ensemble import Record
from hazprobe.ontology.experiment import verdict, verdict_levels
from hazprobe.ontology.extension import BetaExperts, CertainRate, GammaExperts
from hazprobe.ontology.predictive import Calibration, Ensemble, Options, Prediction
from hazprobe.results.hazard.levels import LevelName
from hazprobe.results.hazard.ontological_test import CountFindings, Experts
from hazprobe.results.significance import Power, Tails
from hazprobe.schema import Model
from hazprobe.significance import power, tails
from hazprobe.significance.verdict import Decision

_FAMILY = {BetaExperts: "beta", GammaExperts: "gamma", CertainRate: "point"}
# Rough fits to timings. No number in a result depends on them.
_SECONDS_A_ROW, _SECONDS_A_RATE, _SECONDS_A_YEAR = 1e-3, 2e-6, 3e-7


class Outcome(Model):
    """One test, before the verdict."""

    findings: CountFindings
    fields: Tails | None
    beta_p_value: float
    discrete_p_value: float
    paper_p_value: float
    """The P value under the Beta extension, with independent stations."""
    independent_p_value: float
    """The same P value, but under the `discrete` extension if that was asked for."""
    bare_p_value: float | None = None
    """The P value with every allowance but the spread that is assumed about a lone mean."""


class LookTest(Model):
    p_value: float
    """The P value allows for every planned look, but not yet for the other tests."""
    is_high: bool


class TotalAtLook(LookTest):
    observed: int
    possible: int
    expected: float
    bounds: tuple[int, int | None]


class LookOutcome(Model):
    """The tests of one look, by the indices of the job's rows and groups."""

    rows: dict[int, LookTest]
    totals: dict[int, TotalAtLook]
    share_of_totals: float = 1
    powers: list[power.Power] = []
    """The power of each total. Only the latest look finds it."""


class OntologicalPart(Model):
    rows: list[Outcome]
    totals: list[Outcome]
    power: power.Power
    """The best power among the part's tests, each at the level that it has within the verdict."""
    looks: list[LookOutcome] = []


class Predictions:
    """A job's ensembles, ready to predict any of its rows and totals. A `bare` mean gets no spread."""

    def __init__(self, job: OntologicalJob, *, bare: bool = False) -> None:
        self.job = job
        self.ensembles = [measure.core(job.options.counting, bare=bare) for measure in job.measures]
        pairs = ((row, index) for index, group in enumerate(job.groups) for row in group.tested)
        self.group_of = dict(sorted(pairs))
        """The group of each tested row, in the order of the rows."""
        self.totals = len(job.groups) if len(self.group_of) > 1 else 0
        self.calibration = cache(lambda group: job.calibration_of(job.groups[group], self.ensemble(group)))

    def ensemble(self, group: int) -> Ensemble:
        return self.ensembles[self.job.groups[group].measure]

    def p_value(self, prediction: Prediction) -> float:
        return prediction.tested(self.job.options.extension).p_value(self.job.options.alternative)

    def verdict(self) -> Decision:
        """Return the verdict of one look, with none of the rest of a result."""
        job, of_record = self.job, cache(lambda *key: self.p_value(self.of_record(*key)))
        rows = [of_record(job.rows[row].record, group) for row, group in self.group_of.items()]
        totals = [self.p_value(self.of_total(group)) for group in range(self.totals)]
        return verdict(rows, totals, job.options.significance, job.share_of_totals)

    def of_record(self, record: Record, group: int) -> Prediction:
        return Prediction(self.ensemble(group), [record], self.job.options, self.calibration(group))

    def of_total(self, group: int) -> Prediction:
        return self.of_pooled(self.job.groups[group], self.calibration(group))

    def of_pooled(self, group: RowGroup, calibration: Calibration | None = None) -> Prediction:
        ensemble, records = self.ensembles[group.measure], self.job.records(group.pooled)
        return Prediction(ensemble, records, self.job.options, calibration, group.sharing())


def estimate(job: OntologicalJob) -> float:
    branches = job.ensemble.weights.shape[0] if isinstance(job.ensemble, ReducedBranches) else 1
    years, looks = sum(row.years for row in job.rows), len(job.looks.due) if job.looks else 0
    seconds = len(job.rows) * (_SECONDS_A_ROW + _SECONDS_A_RATE * branches) + _SECONDS_A_YEAR * years
    return seconds * (1 + looks / 2)


def plan(job: OntologicalJob) -> int:
    return min(math.ceil(estimate(job)), len(job.rows))


def outcomes_of(job: OntologicalJob, part: Part) -> OntologicalPart:
    """Test the part's rows and totals once, on all their years."""
    predictions, options = Predictions(job), job.options
    tested = list(predictions.group_of.items())
    row_level, total_level = verdict_levels(
        len(tested), predictions.totals, options.significance, job.share_of_totals
    )
    best = power.Power(None, None)

    bare = Predictions(job, bare=True) if job.assumed_cv else None

    def outcome(predict: Callable[[Predictions], Prediction], rows: Sequence[int], level: float) -> Outcome:
        nonlocal best
        prediction = predict(predictions)
        own = prediction.power(options.significance)
        # A stricter level only weakens a test, so most need not be asked again.
        if power.best_power([best, own]) != best:
            best = power.best_power([best, prediction.power(level)])
        calibrated = bool(job.groups[predictions.group_of[rows[0]]].calibration)
        found = _outcome(prediction, own, job.name_of(rows), options, calibrated=calibrated)
        if bare:
            # The paper puts no spread about a mean.
            of_mean = predict(bare)
            found.bare_p_value = bare.p_value(of_mean)
            found.paper_p_value = of_mean.as_in_the_paper("beta").p_value(options.alternative)
        return found

    totals = [
        outcome(partial(Predictions.of_total, group=group), job.groups[group].pooled, total_level)
        for group in part.share(predictions.totals)
    ]
    known: dict[tuple[Record, int, float | None], Outcome] = {}
    rows = []
    for row, group in (tested[index] for index in part.share(len(tested))):
        record = job.rows[row].record
        if (key := (record, group, job.rows[row].threshold)) not in known:
            known[key] = outcome(partial(Predictions.of_record, record=record, group=group), [row], row_level)
        rows.append(known[key])
    return OntologicalPart(rows=rows, totals=totals, power=best)


def _outcome(
    prediction: Prediction, own: power.Power, name: LevelName, options: Options, *, calibrated: bool
) -> Outcome:
    def written(found: tails.Tails) -> Tails:
        return Tails.of(found, options.alternative)

    count, experts, side = prediction.total.exceedances, prediction.experts, options.alternative
    moments = {name: getattr(experts, name) for name in ("mean", "sd", "alpha", "beta")}
    tested = written(prediction.tested(options.extension))
    discrete, fields = prediction.discrete(), prediction.fields()
    paper = prediction.as_in_the_paper("beta")
    independent = prediction.as_in_the_paper("discrete") if options.extension == "discrete" else paper
    return Outcome(
        findings=CountFindings(
            **dict(name),
            exceedances=count,
            possible_exceedances=count + prediction.total.doubtful,
            years=prediction.total.years,
            expected=prediction.expected,
            experts=Experts.model_validate(moments | {"family": _FAMILY[type(experts)]}),
            prior_predictive=written(prediction.at_observed(prediction.prior_law)),
            discrete=written(discrete) if discrete else None,
            mean_hazard=written(prediction.at_observed(prediction.mean_hazard_law)),
            posterior_predictive=written(prediction.posterior_predictive()),
            tested=tested,
            partial_posterior=tested if calibrated else None,
            p_value=tested.p_value,
            power=Power.of(own),
        ),
        fields=written(fields) if fields else None,
        beta_p_value=prediction.tested("beta").p_value(side),
        discrete_p_value=prediction.tested("discrete").p_value(side),
        paper_p_value=paper.p_value(side),
        independent_p_value=independent.p_value(side),
    )
