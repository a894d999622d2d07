"""The model check: replicates from the fit, their statistics, and the line-up of the Turing test."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from hazprobe.analyses.eruptions import histograms
from hazprobe.analyses.eruptions.count_job import CountJob, RequestArrays, bound_warnings, data_totals, fitted
from hazprobe.analyses.eruptions.steady_rates import DatedRows
from hazprobe.analyses.parts import Part
from hazprobe.arrays import Floats, Ints
from hazprobe.eruptions.checks.replicates import (
    Statistics,
    event_times,
    most_active,
    replicates,
    sampled_tails,
)
from hazprobe.eruptions.checks.simulation import Dataset, Design
from hazprobe.eruptions.fit import fit
from hazprobe.eruptions.steadiness import Dates, trend, wake_and_sleep
from hazprobe.findings.eruptions.checks import model_check_notices, model_check_sentences
from hazprobe.inputs.eruptions.count_requests import ModelCheckRequest
from hazprobe.inputs.eruptions.counts import CountRow, Period, Span
from hazprobe.notices import Notice
from hazprobe.results.distributions import DrawnDistribution
from hazprobe.results.eruptions.model_check import Check, ModelCheckResult, ObservedVolcano, Suspect
from hazprobe.results.significance import Decision, Tails
from hazprobe.schema import Model
from hazprobe.significance.verdict import decide, verdict_of

ModelCheckJob = CountJob[ModelCheckRequest]

_COUNTS_A_SECOND = 10_000_000
"""The pace at which counts (volcanoes × periods × replicates) are simulated."""
_OVERHEAD_A_REPLICATE = 2_000
"""The fixed cost of one replicate, in simulated counts."""
_DRAWS_OF_A_RECORDING, _MOST_FOR_DRAWS = 160, 40_000
"""The cost of each further group's draws, and its cap. Any part draws for 250 replicates."""

_TESTS = {"trend": trend, "wake_and_sleep": wake_and_sleep}

_MOST_DATES_A_VOLCANO = 5_000
_MOST_DATES = 2_000_000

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


class Leader(Model):
    """The most active volcano of a data set."""

    row: int
    """The index of the volcano's row in `counts`."""
    eruptions: list[int]


class ModelCheckPart(Model):
    observed: dict[str, float]
    replicated: list[dict[str, float]]
    leaders: list[Leader]
    """The most active volcanoes of those of the part's replicates that stand in the line-up."""
    warnings: list[Notice]
    replicated_dates: list[dict[str, float]] | None = None
    """The statistics of the replicated dates. A part of format 1 has none."""


class CheckedArrays(RequestArrays[ModelCheckRequest]):
    """The request's arrays, with the counts and dates of the reported rows, which are the ones checked."""

    def __init__(self, request: ModelCheckRequest) -> None:
        super().__init__(request)
        self.rows = np.flatnonzero(self.reported)
        self.checked = self.counts.select(self.rows)
        self.dataset = Dataset(np.arange(len(self.rows)), self.checked.eruptions, self.checked.volcanoes)
        self.replications = max(request.replications, request.check_replications)
        dated = DatedRows(request, [request.counts[row] for row in self.rows.tolist()])
        self.dates = dated.dates(dated.known)

    def leader(self, dataset: Dataset) -> Leader:
        row, eruptions = most_active(dataset)
        return Leader(row=int(self.rows[row]), eruptions=eruptions.tolist())

    def replicated_dates(self, part: Part) -> list[dict[str, float]]:
        """Return the statistics of this part's replicated dates, from a stream that no counts use."""
        generator = self.generator(part.number, 0)
        own = part.share(self.replications) if len(self.dates.year) else []
        return [date_statistics(self.dates.redrawn(generator)) for _ in own]

    def generator(self, *stream: int) -> np.random.Generator:
        """Each part has the stream of its number, and the line-up the one after them."""
        return np.random.default_rng(np.random.SeedSequence(self.request.seed, spawn_key=stream))


def _seconds(arrays: CheckedArrays, active: Ints) -> float:
    """Only the active volcanoes, of which `active` gives numbers, take time to simulate."""
    size = int(active.sum()) * len(arrays.request.periods) + _OVERHEAD_A_REPLICATE
    size += len(arrays.dates.year) + _OVERHEAD_A_REPLICATE * len(np.unique(arrays.dates.first_year))
    recordings = (arrays.counts.groups - 1) * len(arrays.priors.uncertain_periods)
    size += min(_DRAWS_OF_A_RECORDING * recordings, _MOST_FOR_DRAWS)
    return arrays.replications * size / _COUNTS_A_SECOND


def estimate(job: ModelCheckJob) -> float:
    """This counts the volcanoes that are surely active, so that no job is refused for its quiet ones."""
    arrays = CheckedArrays(job.fitted)
    return _seconds(arrays, arrays.checked.volcanoes[arrays.checked.eruptions.any(axis=1)])


def plan(job: ModelCheckJob) -> int:
    arrays = CheckedArrays(job.fitted)
    return min(math.ceil(_seconds(arrays, arrays.checked.volcanoes)), arrays.replications)


def compute(job: ModelCheckJob, part: Part) -> ModelCheckPart:
    request, arrays = job.fitted, CheckedArrays(job.fitted)
    posterior = fitted(partial(fit, arrays.counts, arrays.priors, method=request.method), part)
    design = Design.of(arrays.checked)
    statistics = Statistics.of(posterior, design)
    own = part.share(arrays.replications)
    replicated, leaders = [], []
    datasets = replicates(posterior, design, len(own), arrays.generator(part.number))
    for number, dataset in zip(own, datasets, strict=True):
        replicated.append(statistics(dataset))
        if number < request.replications:
            leaders.append(arrays.leader(dataset))
    return ModelCheckPart(
        observed=statistics(arrays.dataset),
        replicated=replicated,
        leaders=leaders,
        warnings=bound_warnings(posterior, request),
        replicated_dates=arrays.replicated_dates(part),
    )


def date_statistics(dates: Dates) -> dict[str, float]:
    """Return the statistics that these dates allow."""
    return {name: found.statistic for name, test in _TESTS.items() if (found := test(dates))}


def _window_starts(row: CountRow, periods: Sequence[Period], years: Floats) -> Floats:
    """A record shorter than its period ends with the period, unless its own dates begin earlier."""
    starts: Floats = np.array([period.end + 1 for period in periods]) - years
    for index, period in enumerate(periods):
        dates = [year for year in row.event_years or () if year >= period.start]
        starts[index] = min([starts[index], *dates])
    return starts


def line_up(
    arrays: CheckedArrays, real: Leader, others: Sequence[Leader], generator: np.random.Generator
) -> tuple[list[Suspect], int]:
    """The shuffled volcanoes, and the position of the real one."""
    request = arrays.request
    most = min(_MOST_DATES_A_VOLCANO, _MOST_DATES // (len(others) + 1))
    real_dates = request.counts[real.row].event_years
    whole_years = all(float(year).is_integer() for year in real_dates or ())

    def suspect(leader: Leader) -> Suspect:
        if leader is real and real_dates is not None:
            dates = np.sort(generator.permutation(real_dates)[:most])
        else:
            years = arrays.counts.years[leader.row]
            starts = _window_starts(request.counts[leader.row], request.periods, years)
            dates = event_times(np.array(leader.eruptions), starts, years, most, generator)
        return Suspect(
            event_years=(np.floor(dates) if whole_years else dates).tolist(), eruptions=leader.eruptions
        )

    order = generator.permutation(len(others) + 1)
    everyone = [real, *others]
    return [suspect(everyone[index]) for index in order], int(order.argmin())


def _check(name: str, observed: float, replicated: Floats, checks: int, request: ModelCheckRequest) -> Check:
    ordered, quantiles = np.sort(replicated), request.quantiles
    tails = Tails.of(sampled_tails(observed, ordered), "greater" if name == _ONE_SIDED else "two-sided")
    least, most = np.quantile(
        ordered, [histograms.DRAWN_TAIL, 1 - histograms.DRAWN_TAIL], method="inverted_cdf"
    )
    if (ordered % 1 == 0).all() or most - least < 1e-9 * abs(most):
        edges = histograms.count_edges(np.round(least), np.round(most))
    else:
        edges = np.linspace(least, np.nextafter(most, np.inf), histograms.MOST_BINS // 2 + 1)
    drawn = histograms.histogram(edges, lambda edge: float(np.searchsorted(ordered, edge)) / len(ordered))
    values = np.quantile(ordered, quantiles, method="inverted_cdf")
    return Check(
        name=name,
        description=_DESCRIPTIONS[name],
        observed=observed,
        tails=tails,
        decision=Decision.of(decide(tails.p_value, checks, request.significance)),
        replicated=DrawnDistribution.of(ordered.mean(), ordered.std(), quantiles, values, histogram=drawn),
    )


def merge(job: ModelCheckJob, parts: Sequence[ModelCheckPart]) -> ModelCheckResult:
    request, arrays = job.fitted, CheckedArrays(job.fitted)
    real = arrays.leader(arrays.dataset)
    row = request.counts[real.row]
    others = [leader for part in parts for leader in part.leaders]
    lineup, position = line_up(arrays, real, others, arrays.generator(len(parts)))
    observed = parts[0].observed | date_statistics(arrays.dates)
    replicated = {
        name: [each[name] for part in parts for each in part.replicated] for name in parts[0].observed
    }
    dated = [
        each
        for number, part in enumerate(parts)
        for each in part.replicated_dates or arrays.replicated_dates(Part(number, len(parts)))
    ]
    # A replicate whose dates all fall together has no bunching to measure.
    replicated |= {name: [each.get(name, 0) for each in dated] for name in observed.keys() - replicated}
    checks = [
        _check(name, value, np.array(replicated[name]), len(observed), request)
        for name, value in observed.items()
    ]
    verdict = verdict_of(check.decision for check in checks)
    result = ModelCheckResult(
        **job.shared_fields(parts[0].warnings),
        data=data_totals(arrays.checked),
        periods=[Span(start=period.start, end=period.end) for period in request.periods],
        lineup=lineup,
        observed_position=position,
        observed_volcano=ObservedVolcano(
            row=real.row, id=row.id, name=row.name, dates_drawn=row.event_years is None and any(row.eruptions)
        ),
        checks=checks,
        check_replications=arrays.replications,
        p_value=verdict.p_value,
        rejected=verdict.rejected,
    )

    sides = 1 if _ONE_SIDED in observed else 2
    most_extreme = decide(sides / (arrays.replications + 1), len(checks), request.significance)
    result.warnings += model_check_notices(result, request.significance, can_fail=most_extreme.rejected)
    return result.stating(job.with_refit(model_check_sentences(result, request.significance)))
