"""A comparison is an ontological test of each model, with a score for each row."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from hazprobe.limits import check_limit
from hazprobe.ontology.comparison import correlation_of_series, log_mass, tying_means
from hazprobe.ontology.ensemble import Branches
from hazprobe.ontology.predictive import Ensemble, Prediction
from hazprobe.ontology.sharing import Correlation
from hazprobe.processes.definition import Part
from hazprobe.processes.hazard.evidence import gather
from hazprobe.processes.hazard.model_comparison.models import ComparisonRequest
from hazprobe.processes.hazard.ontological_test import computation as of_one_model
from hazprobe.processes.hazard.ontological_test.job import OntologicalJob
from hazprobe.processes.hazard.ontological_test.preparation import Allowances, job_of
from hazprobe.schemas.fields import Model, validate
from hazprobe.uploads import Uploads

_NEVER = -20.0
"""The step of a model that rules the next exceedance out."""


class ComparisonJob(Model):
    ensemble: OntologicalJob
    rival: OntologicalJob
    """Both have the same rows."""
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
    """What one more exceedance would add to `log_score`; or, where none more can be, what the
    last one did."""


class ModelPart(Model):
    rows: list[RowScore]
    totals: list[float]
    """Their P values."""


class ComparisonPart(Model):
    ensemble: ModelPart
    rival: ModelPart


def prepare(inputs: Mapping[str, Any], uploads: Uploads) -> ComparisonJob:
    request = validate(ComparisonRequest, inputs)
    evidence = gather(request, uploads)
    (ensemble, rows), (rival, rival_rows) = (
        job_of(request, evidence, name) for name in ("ensemble", "rival")
    )
    periods = []
    for group in ensemble.groups:
        spans = rows.spans(group)
        periods += [(row, *span) for row in group.tested for span in spans[row]]
    tested = [row for group in ensemble.groups for row in group.tested]
    reach, from_series = Allowances.of(request, evidence).reach, None
    if reach:
        check_limit(
            "max_correlated_periods",
            len(periods),
            "operating periods, over all thresholds,",
            "correlation_km",
        )
    if reach and rows.counts[0].chronicle:
        # Taken where the models tie, so that the order of the two makes no difference.
        tied = replace(rows, means=tying_means(rows.means, rival_rows.means))
        shared = (tied.shared_events(group.tested, tied.spans(group), reach) for group in ensemble.groups)
        shown = (correlation_of_series(each, request.significance) for each in shared)
        from_series = max(shown, key=lambda correlation: correlation.widespread)
    counted = (
        [(row, year) for row in tested for year in rows.counted_years(row)]
        if rows.counts[0].chronicle
        else None
    )
    return ComparisonJob(
        ensemble=ensemble, rival=rival, periods=periods, counted=counted, from_series=from_series
    )


def plan(job: ComparisonJob) -> int:
    return min(of_one_model.plan(job.ensemble) + of_one_model.plan(job.rival) - 1, len(job.ensemble.rows))


def compute(job: ComparisonJob, part: Part) -> ComparisonPart:
    return ComparisonPart(ensemble=_scores(job.ensemble, part), rival=_scores(job.rival, part))


def _scores(job: OntologicalJob, part: Part) -> ModelPart:
    predictions, options = of_one_model.Predictions(job), job.options
    model, tested = predictions.ensemble, list(predictions.group_of.items())

    @cache
    def flat_map(group: int) -> Ensemble:
        return (
            model.flattened(job.records(job.groups[group].tested)) if isinstance(model, Branches) else model
        )

    def score(row: int, group: int) -> RowScore:
        record = job.rows[row].record
        prediction, count = predictions.of_record(record, group), record.exceedances
        flat = Prediction(flat_map(group), [record], options, predictions.calibration(group))
        low = count - (options.counting == "years" and count == record.years)
        before, after = (log_mass(prediction.scored_law, each) for each in (low, low + 1))
        return RowScore(
            p_value=predictions.p_value(prediction),
            expected=prediction.expected,
            variation=model.variation(record.target, options.counting) if isinstance(model, Branches) else 0,
            log_score=before if low == count else after,
            flat_log_score=log_mass(flat.scored_law, count),
            step=_NEVER if before is None or after is None else after - before,
        )

    return ModelPart(
        rows=[score(*tested[index]) for index in part.share(len(tested))],
        totals=[predictions.p_value(predictions.of_total(group)) for group in part.share(predictions.totals)],
    )
