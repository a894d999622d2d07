"""From the replicates of a model check to its result."""

from collections.abc import Sequence

import numpy as np

from hazprobe.arrays import Floats
from hazprobe.eruptions.checks.replicates import sampled_tails
from hazprobe.processes.definition import Part
from hazprobe.processes.eruptions.checks import DRAWN_TAIL, MOST_BINS, count_edges, histogram
from hazprobe.processes.eruptions.fit import data_totals
from hazprobe.processes.eruptions.model_check.computation import Layout, ModelCheckJob, ModelCheckPart
from hazprobe.processes.eruptions.model_check.dates import date_statistics
from hazprobe.processes.eruptions.model_check.lineup import line_up
from hazprobe.processes.eruptions.model_check.models import (
    Check,
    ModelCheckRequest,
    ModelCheckResult,
    ObservedVolcano,
)
from hazprobe.processes.eruptions.model_check.summary import notices, summary
from hazprobe.processes.eruptions.models.counts import Span
from hazprobe.schemas.distributions import DrawnDistribution, distribution_fields
from hazprobe.schemas.significance import Decision, Tails
from hazprobe.significance.verdict import decide, verdict_of

_DESCRIPTIONS = {
    "quiet_volcanoes": "the number of volcanoes with no recorded eruption",
    "largest_count": "the number of eruptions at the most active volcano",
    "dispersion": "the spread of the volcanoes' totals",
    "period_split": "the unevenness of each volcano's eruptions between the periods",
    "trend": "the rise in the number of eruptions over the years of known recording",
    "wake_and_sleep": "the bunching in time of each volcano's eruptions",
}
_ONE_SIDED = "wake_and_sleep"
"""No eruption can start while another goes on, so dates that are too regular are no news."""


def _check(name: str, observed: float, replicated: Floats, checks: int, request: ModelCheckRequest) -> Check:
    ordered, quantiles = np.sort(replicated), request.quantiles
    tails = Tails.of(sampled_tails(observed, ordered), "greater" if name == _ONE_SIDED else "two-sided")
    least, most = np.quantile(ordered, [DRAWN_TAIL, 1 - DRAWN_TAIL], method="inverted_cdf")
    if (ordered % 1 == 0).all() or most - least < 1e-9 * abs(most):
        edges = count_edges(np.round(least), np.round(most))
    else:
        edges = np.linspace(least, np.nextafter(most, np.inf), MOST_BINS // 2 + 1)
    values = np.quantile(ordered, quantiles, method="inverted_cdf")
    return Check(
        name=name,
        description=_DESCRIPTIONS[name],
        observed=observed,
        tails=tails,
        decision=Decision.of(decide(tails.p_value, checks, request.significance)),
        replicated=DrawnDistribution(
            **distribution_fields(float(ordered.mean()), float(ordered.std()), quantiles, values),
            histogram=histogram(edges, lambda edge: float(np.searchsorted(ordered, edge)) / len(ordered)),
        ),
    )


def merge(job: ModelCheckJob, parts: Sequence[ModelCheckPart]) -> ModelCheckResult:
    request, layout = job.fitted, Layout(job.fitted)
    real = layout.leader(layout.dataset)
    row = request.counts[real.row]
    others = [leader for part in parts for leader in part.leaders]
    lineup, position = line_up(layout, real, others, layout.generator(len(parts)))
    observed = parts[0].observed | date_statistics(layout.dates)
    replicated = {
        name: [each[name] for part in parts for each in part.replicated] for name in parts[0].observed
    }
    dated = [
        each
        for number, part in enumerate(parts)
        for each in part.replicated_dates or layout.replicated_dates(Part(number, len(parts)))
    ]
    # A replicate whose dates all fall together has no bunching to measure.
    replicated |= {name: [each.get(name, 0) for each in dated] for name in observed.keys() - replicated}
    checks = [
        _check(name, value, np.array(replicated[name]), len(observed), request)
        for name, value in observed.items()
    ]
    verdict = verdict_of(check.decision for check in checks)
    result = ModelCheckResult(
        summary="",
        warnings=job.warnings + parts[0].warnings,
        settings=job.settings,
        refitted_periods=job.refitted_periods,
        data=data_totals(layout.checked),
        periods=[Span(start=period.start, end=period.end) for period in request.periods],
        lineup=lineup,
        observed_position=position,
        observed_volcano=ObservedVolcano(
            row=real.row, id=row.id, name=row.name, dates_drawn=row.event_years is None and any(row.eruptions)
        ),
        checks=checks,
        check_replications=layout.replications,
        p_value=verdict.p_value,
        rejected=verdict.rejected,
        intake=job.intake,
    )
    result.summary = " ".join([*summary(result, request.significance), *job.refit])
    sides = 1 if _ONE_SIDED in observed else 2
    most_extreme = decide(sides / (layout.replications + 1), len(checks), request.significance)
    result.warnings += notices(result, request.significance, can_fail=most_extreme.rejected)
    return result
