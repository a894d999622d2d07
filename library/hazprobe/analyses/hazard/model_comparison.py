"""A comparison is an ontological test of each model, with a score for each row."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import Literal

import numpy as np

from hazprobe.analyses.hazard.evidence import gather
from hazprobe.analyses.hazard.job import OntologicalJob, Row
from hazprobe.analyses.hazard.levels import by_level
from hazprobe.analyses.hazard.predictions import Predictions
from hazprobe.analyses.hazard.predictions import estimate as estimate_of_one
from hazprobe.analyses.hazard.predictions import plan as plan_of_one
from hazprobe.analyses.hazard.preparation import job_of
from hazprobe.analyses.parts import Part
from hazprobe.findings.hazard.model_comparison import sentences
from hazprobe.inputs.hazard.requests import ComparisonRequest
from hazprobe.io.hazard.sources import HazardData
from hazprobe.limits import check_limit
from hazprobe.ontology import comparison
from hazprobe.ontology.ensemble import Branches
from hazprobe.ontology.experiment import decisions
from hazprobe.ontology.predictive import Ensemble, Prediction
from hazprobe.ontology.sharing import Correlation, Periods
from hazprobe.results.hazard import model_comparison as results
from hazprobe.results.hazard.levels import Level, LevelFit
from hazprobe.schema import Model
from hazprobe.significance.verdict import verdict_of

_IMPOSSIBLE_STEP = -20.0
"""The step of a model that rules the next exceedance out."""


class ComparisonJob(Model):
    ensemble: OntologicalJob
    rival: OntologicalJob
    """The test of the rival, which has the same rows as that of the ensemble."""
    periods: list[tuple[int, float, float]]
    """The row, the start and the end of each period of the tested rows."""
    counted: list[tuple[int, int]] | None
    """The row and the year of each thing that a series counts."""
    from_series: Correlation | None = None
    """What a series shows of the stations' correlation. Without one, the settings state it."""

    @property
    def correlation(self) -> Correlation | None:
        stated = self.ensemble.settings["correlation_km"]
        return self.from_series or (Correlation(stated) if stated else None)


class RowScore(Model):
    p_value: float
    expected: float
    variation: float
    log_score: float | None
    flat_log_score: float | None
    step: float
    """The change in `log_score` from one more exceedance or, if none is possible, from the last."""


class ModelPart(Model):
    rows: list[RowScore]
    totals: list[float]
    """The P values of the totals."""


class ComparisonPart(Model):
    ensemble: ModelPart
    rival: ModelPart


def prepare(request: ComparisonRequest, data: HazardData) -> ComparisonJob:
    evidence = gather(request, data)
    ensemble, rows = job_of(request, evidence, "ensemble")
    rival, rival_rows = job_of(request, evidence, "rival")
    periods = []
    for group in ensemble.groups:
        spans = rows.spans(group)
        periods += [(row, *span) for row in group.tested for span in spans[row]]
    tested = [row for group in ensemble.groups for row in group.tested]
    reach, from_series = rows.reach, None
    if reach:
        what = "operating periods, over all thresholds,"
        check_limit("max_correlated_periods", len(periods), what, "correlation_km")
    if reach and rows.counts[0].timeline:
        # Taken where the models tie, so that the order of the two makes no difference.
        tied = replace(rows, means=comparison.tying_means(rows.means, rival_rows.means))
        shared = (tied.shared_events(group.tested, tied.spans(group), reach) for group in ensemble.groups)
        shown = (comparison.correlation_of_series(each, request.significance) for each in shared)
        from_series = max(shown, key=lambda correlation: correlation.widespread)
    counted = None
    if rows.counts[0].timeline:
        counted = [(row, year) for row in tested for year in rows.timeline(row).counted_years(rows.counting)]
    return ComparisonJob(
        ensemble=ensemble, rival=rival, periods=periods, counted=counted, from_series=from_series
    )


def estimate(job: ComparisonJob) -> float:
    return estimate_of_one(job.ensemble) + estimate_of_one(job.rival)


def plan(job: ComparisonJob) -> int:
    return min(plan_of_one(job.ensemble) + plan_of_one(job.rival) - 1, len(job.ensemble.rows))


def compute(job: ComparisonJob, part: Part) -> ComparisonPart:
    return ComparisonPart(ensemble=_scores(job.ensemble, part), rival=_scores(job.rival, part))


def _scores(job: OntologicalJob, part: Part) -> ModelPart:
    predictions, options = Predictions(job), job.options
    tested = list(predictions.group_of.items())

    @cache
    def flat_map(group: int) -> Ensemble:
        if not isinstance(model := predictions.ensemble(group), Branches):
            return model
        return model.flattened(job.records(job.groups[group].tested))

    def score(row: int, group: int) -> RowScore:
        record, model = job.rows[row].record, predictions.ensemble(group)
        prediction, count = predictions.of_record(record, group), record.exceedances
        flat = Prediction(flat_map(group), [record], options, predictions.calibration(group))
        low = count - (options.counting == "years" and count == record.years)
        before, after = (comparison.log_mass(prediction.scored_law, each) for each in (low, low + 1))
        return RowScore(
            p_value=predictions.p_value(prediction),
            expected=prediction.expected,
            variation=model.variation(record.target, options.counting) if isinstance(model, Branches) else 0,
            log_score=before if low == count else after,
            flat_log_score=comparison.log_mass(flat.scored_law, count),
            step=_IMPOSSIBLE_STEP if before is None or after is None else after - before,
        )

    return ModelPart(
        rows=[score(*tested[index]) for index in part.share(len(tested))],
        totals=[predictions.p_value(predictions.of_total(group)) for group in part.share(predictions.totals)],
    )


ScoredRow = tuple[Row, RowScore, RowScore]
"""A row, with the ensemble's score and the rival's."""


def _total(scores: Iterable[float | None]) -> float | None:
    values = list(scores)
    return None if None in values else math.fsum(filter(None, values))


def _minus(one: float | None, other: float | None) -> float | None:
    return None if one is None or other is None else one - other


def _tested_alone(job: OntologicalJob, parts: Sequence[ModelPart]) -> tuple[results.ModelScore, list[Level]]:
    assert job.basis
    rows, totals = [row for part in parts for row in part.rows], [p for part in parts for p in part.totals]
    decided = decisions([row.p_value for row in rows], totals, job.options.significance, job.share_of_totals)
    predictions, decision = Predictions(job), verdict_of(decided)
    levels = by_level(
        predictions, dict(zip(predictions.group_of, decided, strict=False)), decided[len(rows) :]
    )
    score = _total(row.log_score for row in rows)
    found = results.ModelScore(
        basis=job.basis,
        expected=math.fsum(row.expected for row in rows),
        log_score=score,
        gain=_minus(score, _total(row.flat_log_score for row in rows)),
        p_value=decision.p_value,
        rejected=decision.rejected,
    )
    return found, levels


def _standard_error(job: ComparisonJob, scored: dict[int, ScoredRow]) -> float:
    # In the order of the periods, which does not depend on that of any file.
    place = {row: index for index, row in enumerate(dict.fromkeys(row for row, _, _ in job.periods))}
    rows, ours, theirs = zip(*(scored[row] for row in place), strict=True)
    years, own = np.array([row.years for row in rows]), np.array([place[row] for row, _, _ in job.periods])
    means = comparison.tying_means(
        *(np.array([each.expected for each in scores]) / years for scores in (ours, theirs))
    )
    contrast = comparison.Contrast(
        slopes=np.array([one.step - other.step for one, other in zip(ours, theirs, strict=True)]),
        exceedances=np.array([row.exceedances for row in rows]),
        years=years,
        means=means,
        variations=np.mean([[each.variation for each in scores] for scores in (ours, theirs)], axis=0),
        stations=np.array([row.station_number for row in rows]),
    )
    _, starts, ends = np.array(job.periods).T
    places = np.array([(row.station.lon or 0, row.station.lat or 0) for row in rows])
    counted = None
    if job.counted:
        counted_rows, counted_years = zip(*job.counted, strict=True)
        counted = np.array([place[row] for row in counted_rows]), np.array(counted_years)
    periods, options = Periods(starts, ends, places[own], means[own]), job.ensemble.options
    return comparison.standard_error(
        contrast, periods, own, counted, job.correlation, options.counting, options.significance
    )


def _difference(scored: Sequence[ScoredRow]) -> float | None:
    return _minus(
        _total(one.log_score for _, one, _ in scored), _total(other.log_score for *_, other in scored)
    )


def _station_share(scored: Sequence[ScoredRow]) -> results.StationShare:
    rows, ours, theirs = zip(*scored, strict=True)
    return results.StationShare(
        **rows[0].station.model_dump(include={"site", "lon", "lat"}),
        exceedances=sum(row.exceedances for row in rows),
        years=math.fsum(row.years for row in rows),
        ensemble_expected=math.fsum(each.expected for each in ours),
        rival_expected=math.fsum(each.expected for each in theirs),
        difference=_difference(scored),
    )


def merge(job: ComparisonJob, parts: Sequence[ComparisonPart]) -> results.ComparisonResult:
    test, by_model = job.ensemble, ([part.ensemble for part in parts], [part.rival for part in parts])
    (ensemble, levels), (rival, rival_levels) = map(_tested_alone, (job.ensemble, job.rival), by_model)
    tested = sorted(row for group in test.groups for row in group.tested)
    ours, theirs = ([row for part in own for row in part.rows] for own in by_model)
    scored = {row: (test.rows[row], one, other) for row, one, other in zip(tested, ours, theirs, strict=True)}
    by_station = defaultdict(list)
    for each in scored.values():
        by_station[each[0].station_number].append(each)
    if (value := _minus(ensemble.log_score, rival.log_score)) is None:
        # What a model rules out needs no standard error to count against it.
        difference, sign = None, (rival.log_score is None) - (ensemble.log_score is None)
    else:
        error = _standard_error(job, scored)
        # Uncertain degrees must name the same winner whichever way they are taken.
        if_higher = value + math.fsum(
            row.doubtful * (one.step - other.step) for row, one, other in scored.values()
        )
        low, high = (
            comparison.Difference.of(each, error, test.options.significance)
            for each in sorted([value, if_higher])
        )
        difference = results.ScoreDifference(
            value=value, standard_error=error, interval=[low.interval[0], high.interval[1]]
        )
        sign = low.sign if low.sign == high.sign else 0
    winners: dict[int, Literal["ensemble", "rival"]] = {1: "ensemble", -1: "rival"}
    compared = [
        results.ComparedLevel(
            **dict(level),
            rival=LevelFit(**{name: getattr(of_rival, name) for name in LevelFit.model_fields}),
            difference=_difference([scored[row] for row in group.tested]),
        )
        for group, level, of_rival in zip(test.groups + test.subsets, levels, rival_levels, strict=True)
    ]
    result = results.ComparisonResult(
        summary="",
        **test.common_fields(),
        settings=test.settings,
        ensemble=ensemble,
        rival=rival,
        difference=difference,
        better=winners.get(sign),
        exceedances=sum(test.rows[row].exceedances for row in tested),
        years=math.fsum(test.rows[row].years for row in tested),
        by_level=compared,
        stations=list(map(_station_share, by_station.values())),
    )
    return result.stating(sentences(result))
