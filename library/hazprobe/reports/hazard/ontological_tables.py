"""The tables of an ontological test."""

import heapq
from typing import TypeVar

from hazprobe.reports.hazard.ontological_view import ResultView, outcome, place_name, stands_out
from hazprobe.reports.page import IN_TABLE, Column, Table
from hazprobe.reports.verdicts import LOOKS_FOR, p_note
from hazprobe.results.hazard.ontological_test import (
    Branch,
    CalibrationRow,
    CountTest,
    OntologicalResult,
    PooledTest,
    RowExchangeability,
    RowTest,
)
from hazprobe.wording import exact, expected_count, number, p_value, percent, short

TestT = TypeVar("TestT", bound=CountTest)

_MOST_BRANCHES = 20


def _count_columns(view: ResultView, _kind: type[TestT]) -> list[Column[TestT]]:
    return [
        Column("Threshold", lambda test: view.threshold(test.threshold)),
        Column("Years", lambda test: exact(test.years)),
        Column("Seen", lambda test: f"{test.exceedances:,}"),
        Column(
            "Expected" + " before calibration" * bool(view.result.calibration),
            lambda test: expected_count(test.expected),
        ),
        Column("P", lambda test: p_value(test.decision.p_value, view.asked.significance)),
        Column("Result", outcome, "outcome"),
    ]


def rows_table(view: ResultView) -> Table:
    rows = [row for _, row in view.rows]
    numbers = {id(row): number for number, row in view.rows}
    partly_pooled = len({row.pooled for row in rows}) > 1
    columns: list[Column[RowTest]] = [
        Column("Site", place_name, "text")
        if view.has_several_places or len(rows) == 1
        else Column("Row", lambda row: f"{numbers[id(row)]:,}"),
        Column("Stratum", lambda row: short(row.stratum), "text"),
        *_count_columns(view, RowTest),
        Column("In the total", lambda row: ("yes" if row.pooled else "no") if partly_pooled else ""),
    ]
    note = f"“Seen” counts {view.count_name.lower()}. {LOOKS_FOR[view.asked.alternative]} "
    note += p_note(view.asked.significance)
    title = "Each row, the least likely first" if len(rows) > 1 else "The test"
    return Table.of(title, rows, columns, note=note, mark=stands_out, rest_in=IN_TABLE)


def totals_table(view: ResultView) -> Table | None:
    totals = view.result.pooled or []
    lumpy = any(total.dispersion > 1 for total in totals)
    columns: list[Column[PooledTest]] = [
        Column("Rows added up", lambda total: f"{len(total.rows):,}"),
        Column("Dispersion", lambda total: exact(total.dispersion, 2) if lumpy else ""),
        *_count_columns(view, PooledTest),
    ]
    note = "The verdict's P is the smallest in this table and the next." + lumpy * (
        " The dispersion is the total's variance over its mean: about how many stations share an exceedance."
    )
    return Table.of("The rows together", totals, columns, note=note, mark=stands_out) if totals else None


def alternatives_table(view: ResultView) -> Table:
    result, fitted = view.result, f"a {view.fitted_name} fitted to the branches"
    others = {"discrete": fitted, "beta": "the branches as they are", "both": "only the stricter extension"}
    other, bare = others[view.asked.extension], result.bare_mean
    values = [
        ("The verdict", result.p_value),
        (f"The verdict, had it used {other}", result.other_extension_p_value),
        ("The verdict, had it put no spread about the mean", bare.p_value if bare else None),
        ("The paper's verdict: independent stations of known amplification", result.paper_p_value),
        ("The paper's verdict, had it used the mean hazard alone", result.mean_hazard_p_value),
        ("Do the strata share one rate?", result.combined.homogeneity_p_value if result.combined else None),
        (
            "Are the years alike, with no trend or runs?",
            result.exchangeability.p_value if result.exchangeability else None,
        ),
    ]
    pairs = [(label, p_value(value, view.asked.significance)) for label, value in values]
    return Table.of_pairs("The verdict beside other questions", ("Question", "P"), pairs)


def exchangeability_table(view: ResultView) -> Table | None:
    if not (checks := view.result.exchangeability) or not checks.rows:
        return None
    columns: list[Column[RowExchangeability]] = [
        Column("Site", lambda row: short(row.site), "text"),
        Column("Stratum", lambda row: short(row.stratum), "text"),
        Column("Threshold", lambda row: view.threshold(row.threshold)),
        Column(
            "Years with an exceedance",
            lambda row: short(", ".join(map(str, row.exceedance_years)), 120) or "none",
            "text",
        ),
        Column("P, trend", lambda row: p_value(row.trend.p_value, view.asked.significance)),
        Column("P, runs", lambda row: p_value(row.serial_dependence.p_value, view.asked.significance)),
    ]
    rows = sorted(checks.rows, key=lambda row: min(row.trend.p_value, row.serial_dependence.p_value))
    note = (
        "The test assumes that the order of the years does not matter. A small P points to a trend, or to "
        "exceedances in runs of years. These P values are not adjusted for their number."
    )
    return Table.of("Trends and runs in the records", rows, columns, note=note, most=200)


def calibration_table(view: ResultView) -> Table | None:
    columns: list[Column[CalibrationRow]] = [
        Column("Site", place_name, "text"),
        Column("Stratum", lambda row: short(row.stratum), "text"),
        Column("Threshold", lambda row: view.threshold(row.threshold)),
        Column("Years", lambda row: exact(row.years)),
        Column("Seen", lambda row: f"{row.exceedances:,}"),
        Column("Used", lambda row: "yes" if row.used else "no"),
    ]
    rows, note = (
        view.result.calibration,
        "These rows updated the experts' distribution, and were not tested.",
    )
    return Table.of("Calibration rows", rows, columns, note=note, most=200) if rows else None


def branches_table(result: OntologicalResult) -> Table | None:
    if not result.branches:
        return None

    def weight(value: float | None) -> str:
        return "" if value is None else "100%" if value == 1 else percent(value)

    columns: list[Column[Branch]] = [
        Column("Branch", lambda branch: short(branch.id), "text"),
        Column("Weight given", lambda branch: weight(branch.weight)),
        Column("After calibration", lambda branch: weight(branch.calibrated_weight)),
        Column("After the tested rows", lambda branch: weight(branch.updated_weight)),
        Column("Log score", lambda branch: number(branch.log_score, 4) or "ruled out"),
    ]
    best = heapq.nlargest(
        _MOST_BRANCHES, result.branches, key=lambda branch: (branch.updated_weight or 0, branch.weight)
    )
    note = (
        "A branch gains weight if it made the observed counts likelier than the others did, "
        "which a higher log score shows; the less, the more earthquakes the stations share. "
        "This only compares the branches: all of them may be wrong."
    )
    if len(best) < len(result.branches):
        note += f" These are the first {len(best)} of {len(result.branches):,}; all are in the result's JSON."
    return Table.of("The branches, by their weight after the data", best, columns, note=note)
