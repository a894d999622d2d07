"""From the replicates of a model check to its result."""

from collections.abc import Iterator, Sequence

import numpy as np

from hazprobe.arrays import Floats
from hazprobe.eruptions.checks.replicates import sampled_tails
from hazprobe.significance.verdict import bonferroni, rejects
from hazprobe_jobs.processes.eruption_checks import DRAWN_TAIL, MOST_BINS, count_edges, histogram
from hazprobe_jobs.processes.eruption_fit import data_totals
from hazprobe_jobs.processes.model_check.lineup import line_up
from hazprobe_jobs.processes.model_check.parts import Layout, ModelCheckJob, ModelCheckPart
from hazprobe_jobs.processes.posterior.population import distribution_fields
from hazprobe_jobs.schemas.counts import Span
from hazprobe_jobs.schemas.model_check_result import (
    Check,
    DrawnDistribution,
    ModelCheckResult,
    ObservedVolcano,
)
from hazprobe_jobs.schemas.results import Notice, WarningCode, settings_of
from hazprobe_jobs.schemas.significance import Tails
from hazprobe_jobs.wording import listed, p_statement

_DESCRIPTIONS = {
    "quiet_volcanoes": "the number of volcanoes with no recorded eruption",
    "largest_count": "the number of eruptions at the most active volcano",
    "dispersion": "the spread of the volcanoes' totals",
    "period_split": "the unevenness of each volcano's eruptions between the periods",
}


def _check(name: str, observed: float, replicated: Floats, quantiles: Sequence[float]) -> Check:
    ordered = np.sort(replicated)
    least, most = np.quantile(ordered, [DRAWN_TAIL, 1 - DRAWN_TAIL], method="inverted_cdf")
    if (ordered % 1 == 0).all() or most - least < 1e-9 * most:
        edges = count_edges(np.round(least), np.round(most))
    else:
        edges = np.linspace(least, np.nextafter(most, np.inf), MOST_BINS // 2 + 1)
    values = np.quantile(ordered, quantiles, method="inverted_cdf")
    return Check(
        name=name,
        description=_DESCRIPTIONS[name],
        observed=observed,
        tails=Tails.of(sampled_tails(observed, ordered), "two-sided"),
        replicated=DrawnDistribution(
            **distribution_fields(float(ordered.mean()), float(ordered.std()), quantiles, values),
            histogram=histogram(edges, lambda edge: float(np.searchsorted(ordered, edge)) / len(ordered)),
        ),
    )


def _summary(result: ModelCheckResult, significance: float) -> Iterator[str]:
    """It does not give the real volcano's position away."""
    yield (
        f"The data {'differ from' if result.rejected else 'look like'} {result.check_replications:,} "
        f"replicates from the fitted model ({p_statement(result.p_value, significance)} "
        f"over {len(result.checks)} checks, against {significance:g})."
    )
    odd = [
        f"{check.description} is too {'high' if check.tails.at_least < check.tails.at_most else 'low'}"
        for check in result.checks
        if rejects(len(result.checks) * check.tails.p_value, significance)
    ]
    if odd:
        yield f"For the model, {listed(odd)}."
    yield (
        f"The line-up hides the most active real volcano among {len(result.lineup) - 1:,} simulated: "
        "if you can pick it out, the model misses something."
    )
    if result.intake:
        yield result.intake.summary


def _notices(result: ModelCheckResult, significance: float) -> Iterator[Notice]:
    if result.observed_volcano.dates_drawn:
        yield Notice(
            code=WarningCode.DRAWN_DATES,
            message="The most active volcano has no event_years, so its dates were drawn within each period. "
            "The line-up can show a misfit in its counts, but no clustering in time.",
        )
    if not rejects(2 * len(result.checks) / (result.check_replications + 1), significance):
        yield Notice(
            code=WarningCode.LOW_POWER,
            message=f"No data could fail at a significance of {significance:g} with so few replicates. "
            "Raise check_replications.",
        )


def merge(job: ModelCheckJob, parts: Sequence[ModelCheckPart]) -> ModelCheckResult:
    request, layout = job.request, Layout(job.request)
    real = layout.leader(layout.records)
    row = request.counts[real.row]
    lineup, position = line_up(layout, real, [leader for part in parts for leader in part.leaders])
    checks = [
        _check(
            name,
            observed,
            np.array([each[name] for part in parts for each in part.replicated]),
            request.quantiles,
        )
        for name, observed in parts[0].observed.items()
    ]
    p_value = bonferroni([check.tails.p_value for check in checks])
    result = ModelCheckResult(
        summary="",
        warnings=job.warnings + parts[0].warnings,
        settings=settings_of(request, bulk=["counts"], files=job.files),
        data=data_totals(layout.checked),
        periods=[Span(start=period.start, end=period.end) for period in request.periods],
        lineup=lineup,
        observed_position=position,
        observed_volcano=ObservedVolcano(
            row=real.row, id=row.id, name=row.name, dates_drawn=row.event_years is None and any(row.eruptions)
        ),
        checks=checks,
        check_replications=layout.replications,
        p_value=p_value,
        rejected=rejects(p_value, request.significance),
        intake=job.intake,
    )
    result.summary = " ".join(_summary(result, request.significance))
    result.warnings += _notices(result, request.significance)
    return result
