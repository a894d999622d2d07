"""From the rows' scores to the difference, and the one decision on it."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np

from hazprobe.ontology.comparison import Contrast, Difference, standard_error, tying_means
from hazprobe.ontology.experiment import verdict
from hazprobe.ontology.sharing import Periods
from hazprobe.processes.hazard.model_comparison.computation import (
    ComparisonJob,
    ComparisonPart,
    ModelPart,
    RowScore,
)
from hazprobe.processes.hazard.model_comparison.models import (
    ComparisonResult,
    ModelScore,
    ScoreDifference,
    StationShare,
)
from hazprobe.processes.hazard.model_comparison.summary import summary
from hazprobe.processes.hazard.ontological_test.job import OntologicalJob, Row

ScoredRow = tuple[Row, RowScore, RowScore]
"""A row, with the ensemble's score and the rival's."""


def _total(scores: Iterable[float | None]) -> float | None:
    values = list(scores)
    return None if None in values else math.fsum(filter(None, values))


def _less(one: float | None, other: float | None) -> float | None:
    return None if one is None or other is None else one - other


def _model_score(job: OntologicalJob, parts: Sequence[ModelPart]) -> ModelScore:
    assert job.basis
    rows, totals = [row for part in parts for row in part.rows], [p for part in parts for p in part.totals]
    decision, score = (
        verdict([row.p_value for row in rows], totals, job.options.significance, job.share_of_totals),
        _total(row.log_score for row in rows),
    )
    return ModelScore(
        basis=job.basis,
        expected=math.fsum(row.expected for row in rows),
        log_score=score,
        gain=_less(score, _total(row.flat_log_score for row in rows)),
        p_value=decision.p_value,
        rejected=decision.rejected,
    )


def _standard_error(job: ComparisonJob, scored: dict[int, ScoredRow]) -> float:
    # In the order of the periods, which does not depend on that of any file.
    place = {row: index for index, row in enumerate(dict.fromkeys(row for row, _, _ in job.periods))}
    rows, ours, theirs = zip(*(scored[row] for row in place), strict=True)
    years, own = np.array([row.years for row in rows]), np.array([place[row] for row, _, _ in job.periods])
    means = tying_means(*(np.array([each.expected for each in scores]) / years for scores in (ours, theirs)))
    contrast = Contrast(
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
        counted = (
            np.array([place[row] for row, _ in job.counted]),
            np.array([year for _, year in job.counted]),
        )
    periods, test = Periods(starts, ends, places[own], means[own]), job.ensemble
    return standard_error(
        contrast,
        periods,
        own,
        counted,
        job.correlation,
        test.options.counting,
        test.options.significance,
    )


def _share(scored: Sequence[ScoredRow]) -> StationShare:
    rows, ours, theirs = zip(*scored, strict=True)
    return StationShare(
        **rows[0].station.model_dump(include={"site", "lon", "lat"}),
        exceedances=sum(row.exceedances for row in rows),
        years=math.fsum(row.years for row in rows),
        ensemble_expected=math.fsum(each.expected for each in ours),
        rival_expected=math.fsum(each.expected for each in theirs),
        difference=_less(*(_total(each.log_score for each in scores) for scores in (ours, theirs))),
    )


def merge(job: ComparisonJob, parts: Sequence[ComparisonPart]) -> ComparisonResult:
    test, by_model = job.ensemble, ([part.ensemble for part in parts], [part.rival for part in parts])
    ensemble, rival = _model_score(job.ensemble, by_model[0]), _model_score(job.rival, by_model[1])
    tested = sorted(row for group in test.groups for row in group.tested)
    ours, theirs = ([row for part in own for row in part.rows] for own in by_model)
    scored = {row: (test.rows[row], one, other) for row, one, other in zip(tested, ours, theirs, strict=True)}
    by_station = defaultdict(list)
    for each in scored.values():
        by_station[each[0].station_number].append(each)
    if (value := _less(ensemble.log_score, rival.log_score)) is None:
        # What a model rules out needs no standard error to count against it.
        difference, sign = None, (rival.log_score is None) - (ensemble.log_score is None)
    else:
        found = Difference.of(value, _standard_error(job, scored), test.options.significance)
        difference = ScoreDifference(
            value=value, standard_error=found.standard_error, interval=list(found.interval)
        )
        sign = found.sign
    winners: dict[int, Literal["ensemble", "rival"]] = {1: "ensemble", -1: "rival"}
    assert test.network
    result = ComparisonResult(
        summary="",
        warnings=test.warnings,
        settings=test.settings,
        ensemble=ensemble,
        rival=rival,
        difference=difference,
        better=winners.get(sign),
        exceedances=sum(test.rows[row].exceedances for row in tested),
        years=math.fsum(test.rows[row].years for row in tested),
        unit=test.unit,
        imt=test.imt,
        network=test.network,
        intake=test.intake,
        stations=list(map(_share, by_station.values())),
    )
    result.summary = " ".join(summary(result))
    return result
