"""The eruption model's test of its own assumption, that rates are steady, and its remedy for a trend."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from hazprobe.errors import InputError
from hazprobe.eruptions.steadiness import Clock, Dates, steady_from, trend, wake_and_sleep
from hazprobe.inputs.eruptions.count_requests import EruptionModel
from hazprobe.inputs.eruptions.counts import CountRow, Period, Span
from hazprobe.results.eruptions.fit import DatedRecord, DateTest, Decade
from hazprobe.results.significance import Decision
from hazprobe.schema import validate
from hazprobe.significance.verdict import decide, verdict_of
from hazprobe.wording import listed, p_statement

RequestT = TypeVar("RequestT", bound=EruptionModel)

SIGNIFICANCE = 0.05
REFIT_BELOW = 0.001
"""A trend must be this sure before it overrules the periods that were given."""
_MOST_DECADES = 250


@dataclass
class DatedRows:
    """The dates of those rows that have any, and whose years of observation can be placed in time."""

    request: EruptionModel
    rows: Sequence[CountRow]

    def __post_init__(self) -> None:
        periods = self.request.periods
        self.in_order = sorted(range(len(periods)), key=lambda index: periods[index].start)
        priors, anchored = self.request.core_priors(), self.request.anchors()
        recording = priors.fixed_recording
        anchors = [index for index in self.in_order if index in anchored]
        self.known = [index for index in anchors if recording[index]] or anchors[-1:]
        """The periods whose recording is fixed, or else the last in which it is bounded at 0.5 or more."""
        self._weights = recording.copy()
        self._weights[priors.uncertain_periods] = recording.max() or 1
        events = [
            (number, year, first_year)
            for number, row in enumerate(self.rows)
            if row.event_years and (first_year := self.first_year(row)) is not None
            for year in row.event_years
        ]
        self._events = np.reshape(events, (-1, 3))

    def first_year(self, row: CountRow) -> float | None:
        """Return the record's first year, if it is known. Only a catalogue's short records run to the end."""
        periods = [self.request.periods[index] for index in self.in_order]
        if row.years_observed is None:
            return periods[0].start
        observed = [row.years_observed[index] for index in self.in_order]
        first = next(index for index, years in enumerate(observed) if years)
        whole_from = first + (self.request.catalogue is not None)
        if observed[whole_from:] != [period.years for period in periods[whole_from:]]:
            return None
        return periods[first].end + 1 - observed[first]

    def dates(self, indices: Sequence[int]) -> Dates:
        """Return the dates in these ordered periods. An uncertain recording counts as the best known."""
        periods = [self.request.periods[index] for index in indices]
        starts, ends = np.array([(period.start, period.end + 1) for period in periods], float).T
        years = self._events[:, 1:2]
        volcano, year, first_year = self._events[((starts <= years) & (years < ends)).any(axis=1)].T
        return Dates(
            Clock.of(starts, ends, self._weights[list(indices)]),
            np.unique(volcano, return_inverse=True)[1],
            np.floor(year),
            np.maximum(first_year, starts[0]),
        )


def _by_decade(dated: DatedRows, every: Dates) -> list[Decade]:
    periods = [dated.request.periods[index] for index in dated.in_order]
    width = 10 ** max(math.ceil(math.log10(sum(period.years for period in periods) / _MOST_DECADES)), 1)
    spans = [
        (max(start, period.start), min(start + width, period.end + 1))
        for period in periods
        for start in range(period.start // width * width, period.end + 1, width)
    ]
    starts, ends = np.array(spans, float).T
    counts = np.bincount(np.searchsorted(ends, every.year, side="right"), minlength=len(spans))
    apart = [dated.known, *([index] for index in dated.in_order if index not in dated.known)]
    expected = np.sum([dated.dates(indices).expected(starts, ends) for indices in apart], axis=0)
    return [
        Decade(start=start, end=end - 1, eruptions=count, expected=steady)
        for (start, end), count, steady in zip(spans, counts.tolist(), expected.tolist(), strict=True)
    ]


def dated_record(request: EruptionModel) -> DatedRecord | None:
    if not any(row.event_years for row in request.given_rows):
        return None
    dated = DatedRows(request, request.given_rows)
    every, known = dated.dates(dated.in_order), dated.dates(dated.known)
    if not len(every.year):
        return None
    found = {"trend": trend(known), "wake_and_sleep": wake_and_sleep(known)}
    made = {name: departure for name, departure in found.items() if departure}
    tests = {
        name: DateTest(statistic=statistic, decision=Decision.of(decide(p_value, len(made), SIGNIFICANCE)))
        for name, (statistic, p_value) in made.items()
    }
    verdict = verdict_of(test.decision for test in tests.values()) if tests else None
    known_periods = [request.periods[index] for index in dated.known]
    tested = [Span(start=period.start, end=period.end) for period in known_periods]
    by_decade = _by_decade(dated, every)
    starts = np.array([decade.start for decade in by_decade], float)
    if tests and tests["trend"].decision.rejected:
        # From further back, a rise and a fall could cancel.
        starts = starts[starts > tested[0].start]
    early = int((known.places()[0] < 0.5).sum())
    return DatedRecord(
        steady_from=steady_from(every, starts, SIGNIFICANCE / max(len(tests), 1)),
        by_decade=by_decade,
        tested=tested,
        halves=[early, len(known.year) - early],
        trend=tests.get("trend"),
        wake_and_sleep=tests.get("wake_and_sleep"),
        significance=SIGNIFICANCE,
        p_value=verdict and verdict.p_value,
        rejected=bool(verdict and verdict.rejected),
    )


def year_to_cut_at(request: EruptionModel, record: DatedRecord | None) -> int | None:
    """The year before which the recording is to be estimated, or None if the periods stand as given."""
    if request.assume_steady or request.method == "paper" or not (record and record.trend):
        return None
    year = record.steady_from
    # Some years of known recording must be left, to fix the scale of the rates.
    if year is None or year > record.tested[-1].end or record.trend.decision.p_value >= REFIT_BELOW:
        return None
    return year


def cut_at(request: RequestT, year: int) -> RequestT:
    """The same request, but with any recording that it knows before `year` left to be estimated."""
    periods, rows, dated = list(request.periods), request.given_rows, DatedRows(request, [])
    # From the last, so that a period which is split does not move those that are still to come.
    for index in reversed(request.anchors()):
        period = periods[index]
        if period.end < year:
            periods[index] = Period(start=period.start, end=period.end)
        elif period.start < year:
            early, late = Period(start=period.start, end=year - 1), period.model_copy(update={"start": year})
            periods[index : index + 1] = early, late
            rows = [_split(row, index, early, late, dated, number) for number, row in enumerate(rows)]
    return validate(type(request), dict(request) | {"periods": periods, "counts": rows})


def _split(row: CountRow, index: int, early: Span, late: Span, dated: DatedRows, number: int) -> CountRow:
    """The row with two entries in place of the one at `index`."""

    def divided(values: list[Any], of_late: float) -> list[Any]:
        return [*values[:index], values[index] - of_late, of_late, *values[index + 1 :]]

    if row.eruptions[index] and row.event_years is None:
        raise InputError.at(f"counts[{number}].event_years", "is needed to divide this row's eruptions")
    changed = {"eruptions": divided(row.eruptions, sum(map(late.holds, row.event_years or [])))}
    if row.years_observed:
        observed = row.years_observed[index]
        if 0 < observed < early.years + late.years and dated.first_year(row) is None:
            raise InputError.at(f"counts[{number}].years_observed", "does not say which years those were")
        changed["years_observed"] = divided(row.years_observed, min(observed, float(late.years)))
    return row.model_copy(update=changed)


def refusal_of_cut(error: InputError, record: DatedRecord, year: int) -> InputError:
    """The periods as given would yield rates that are known to be wrong, so nothing is fitted."""
    return InputError.at(
        "periods",
        f"the {_trend(record)}. The recording before {year} would be estimated, but that is not possible "
        f"here ({error}). Mend that, or start the period of known recording in {year} yourself; or set "
        "assume_steady to true, to fit the periods as they are",
    )


def refit_words(record: DatedRecord, year: int) -> list[str]:
    assert record.trend
    said = [
        f"The {_trend(record)}.",
        f"So the recording is taken as known only from {year}, and is estimated before that "
        "(assume_steady keeps the periods as given).",
    ]
    if record.trend.statistic < 0:
        said.append(
            "Poor early recording cannot explain a fall, so the rates still rest on the earlier years too: "
            "check that the record is complete to its end."
        )
    return said


def _trend(record: DatedRecord) -> str:
    assert record.trend
    p_value = p_statement(record.trend.decision.p_value, REFIT_BELOW)
    years, (early, late) = listed([span.label for span in record.tested]), record.halves
    return f"dates show a trend ({p_value}): the halves of {years} hold {early:,} and {late:,} eruptions"
