"""An ontological result, with the names and the order that all parts of its report agree on."""

from dataclasses import dataclass
from functools import cached_property

from hazprobe.findings.hazard.levels import level_name
from hazprobe.findings.hazard.ontological_test import least_likely_first, least_likely_total
from hazprobe.results.hazard import ontological_test as results
from hazprobe.results.hazard.levels import LevelName
from hazprobe.results.hazard.model_comparison import StationShare
from hazprobe.wording import counted, exact, p_value, short

_MOST_FEATURED = 6


def stands_out(test: results.CountTest) -> bool:
    return test.decision.rejected


@dataclass(frozen=True)
class Featured:
    """A test that is drawn."""

    name: str
    test: results.CountTest
    figures: results.Figures


def place_name(station: results.Station | StationShare, most: int = 100) -> str:
    if station.site is None and station.lon is not None and station.lat is not None:
        return f"{exact(station.lon, 6)}°, {exact(station.lat, 6)}°"
    return short(station.site, most)


@dataclass(frozen=True)
class ResultView:
    result: results.OntologicalResult

    @cached_property
    def asked(self) -> results.HazardSettings:
        return self.result.asked

    @property
    def counts_events(self) -> bool:
        return self.asked.counting == "events"

    @property
    def count_name(self) -> str:
        return "Exceedances" if self.counts_events else "Years with an exceedance"

    @property
    def hazard_name(self) -> str:
        return "Exceedances a year" if self.counts_events else "Annual chance of exceedance"

    @property
    def fitted_name(self) -> str:
        return "Gamma" if self.counts_events else "Beta"

    @cached_property
    def has_several_thresholds(self) -> bool:
        return len({(test.imt, test.threshold) for test in self.result.tests}) > 1

    @cached_property
    def noun(self) -> str:
        """The word for what one test is of."""
        stations = {(test.site, test.lon, test.lat) for test in self.result.tests}
        return "station" if len(stations) == len(self.result.tests) > 1 else "row"

    @cached_property
    def has_uncertain_degrees(self) -> bool:
        return any((test.possible_exceedances or 0) > test.exceedances for test in self.result.tests)

    @cached_property
    def has_several_places(self) -> bool:
        return len({(test.site, test.lon, test.lat) for test in self.result.tests}) > 1

    @cached_property
    def rows(self) -> list[tuple[int, results.RowTest]]:
        """The tested rows with their numbers, the least likely first."""
        return sorted(enumerate(self.result.tests, 1), key=lambda pair: least_likely_first(pair[1]))

    def outcome(self, test: results.CountTest) -> str:
        if not test.decision.rejected:
            return "Consistent"
        if self.result.looks:
            return "Rejected at a look"
        return "Too many" if test.tested.is_high else "Too few"

    def p(self, value: float | None) -> str:
        return p_value(value, self.asked.significance)

    def threshold(self, own: LevelName) -> str:
        return level_name(self.result, own, by_threshold=True)

    def row_name(self, number: int, row: results.RowTest, most: int = 24) -> str:
        """Name a row by only what distinguishes it from the others."""
        threshold = self.threshold(row) if self.has_several_thresholds else ""
        place = place_name(row) if self.has_several_places or not (row.stratum or threshold) else ""
        room = max(most - len(threshold) - 2 * bool(threshold), 10)
        name = short(", ".join(filter(None, [place, row.stratum])), room)
        unnamed = f"Row {number}" if self.result.pooled else "The record"
        return ", ".join(filter(None, [name, threshold])) or unnamed

    def total_name(self, total: results.PooledTest) -> str:
        threshold = level_name(self.result, total) if len(self.result.pooled or []) > 1 else ""
        return f"Total, {threshold}" if threshold else f"Total of {counted(len(total.rows), self.noun)}"

    @cached_property
    def featured(self) -> list[Featured]:
        """The totals and the rows with the smallest P values. A total of one row would only repeat it."""
        totals = [
            Featured(self.total_name(total), total, total.figures)
            for total in sorted(self.result.pooled or [], key=least_likely_total)
            if total.figures and len(total.rows) > 1
        ]
        rows = [Featured(self.row_name(n, row), row, row.figures) for n, row in self.rows if row.figures]
        return (totals[: _MOST_FEATURED // 2] + rows)[:_MOST_FEATURED]

    def selection_note(self) -> str:
        """Return a sentence that says which rows are drawn, or nothing if all are."""
        drawn = sum(isinstance(each.test, results.RowTest) for each in self.featured)
        if drawn == len(self.rows):
            return ""
        return f" Of the {len(self.rows):,} {self.noun}s, the {drawn} with the smallest P values are drawn."
