"""The tables of an ontological test."""

import heapq
from typing import TypeVar

from hazprobe.reports.hazard.ontological_view import ResultView, place_name
from hazprobe.reports.page import IN_TABLE, Block, Table, pair_table
from hazprobe.reports.verdicts import LOOKS_FOR, p_note, table_note
from hazprobe.results.hazard.ontological_test import CountTest, OntologicalResult
from hazprobe.wording import counted, exact, expected_count, number, percent, short

TestT = TypeVar("TestT", bound=CountTest)

_MOST_BRANCHES = 20
_OWN_P = {
    "two-sided": "twice the smaller chance, up to 1, since it looks on both sides",
    "greater": "the first chance",
    "less": "the second chance",
}


def _add_count_columns(table: Table[TestT], view: ResultView) -> None:
    expected = "Expected before calibration" if view.result.calibration else "Expected"
    table.column("Threshold", view.threshold)
    table.column("Years", lambda test: exact(test.years))
    table.count("Seen", lambda test: test.exceedances)
    table.column(
        "At most", lambda test: f"{test.possible_exceedances:,}" if view.has_uncertain_degrees else ""
    )
    table.column(expected, lambda test: expected_count(test.expected))
    table.column("P", lambda test: view.p(test.decision.p_value))
    table.outcome(view.outcome, passing="Consistent")


def chances_table(view: ResultView) -> Block:
    """Lead from the chance that the figure shows to the P that decides."""
    result, table = view.result, Table("From each chance to its P", view.featured)
    is_adjusted = bool(result.pooled or result.looks)
    table.text("Test", lambda each: each.name)
    table.count("Seen", lambda each: each.test.exceedances)
    table.column("Chance of so many or more", lambda each: percent(each.test.tested.at_least))
    table.column("Of so few or fewer", lambda each: percent(each.test.tested.at_most))
    table.column("P of this test alone", lambda each: view.p(each.test.p_value) * is_adjusted)
    table.column("P", lambda each: view.p(each.test.decision.p_value))
    table.outcome(lambda each: view.outcome(each.test), passing="Consistent")
    notes = [f"A test's own P is {_OWN_P[view.asked.alternative]}. Both chances include the count seen."]
    if view.has_uncertain_degrees:
        notes.append("The second takes every uncertain degree as the higher.")
    if is_adjusted:
        tests = counted(len(result.tests) + len(result.pooled or []), "test")
        notes.append(
            f"Among {tests}{' and many looks' * bool(result.looks)}, some would be unlikely by luck alone, "
            "so the P that decides is raised to allow for that, up to 1."
        )
    if result.looks:
        notes.append("It is the smallest of any look, and the other figures are of all the years.")
    notes.append("In table.csv these are at_least, at_most, p_value (alone) and decision_p_value.")
    table.note = " ".join(notes)
    return table


def rows_table(view: ResultView) -> Block:
    rows = [row for _, row in view.rows]
    numbers = {id(row): number for number, row in view.rows}
    partly_pooled = len({row.pooled for row in rows}) > 1
    title = f"Each {view.noun}, the least likely first" if len(rows) > 1 else "The test"
    table = Table(title, rows, rest_in=IN_TABLE)
    if view.has_several_places or len(rows) == 1:
        table.text("Site", place_name)
    else:
        table.count("Row", lambda row: numbers[id(row)])
    table.text("Stratum", lambda row: short(row.stratum))
    _add_count_columns(table, view)
    table.column("In the total", lambda row: ("yes" if row.pooled else "no") if partly_pooled else "")
    table.note = f"“Seen” counts {view.count_name.lower()}. {LOOKS_FOR[view.asked.alternative]} "
    table.note += "“At most” takes every uncertain degree as the higher. " * view.has_uncertain_degrees
    table.note += f"{p_note(view.asked.significance)} {table_note()}"
    return table


def totals_table(view: ResultView) -> Block:
    totals = view.result.pooled or []
    lumpy = any(total.dispersion > 1 for total in totals)
    table = Table(f"The {view.noun}s together", totals)
    table.count(f"{view.noun.capitalize()}s added up", lambda total: len(total.rows))
    table.column("Dispersion", lambda total: exact(total.dispersion, 2) if lumpy else "")
    _add_count_columns(table, view)
    table.note = "The verdict's P is the smallest in this table and the next." + lumpy * (
        " The dispersion is the total's variance over its mean: about how many stations share an exceedance."
    )
    return table


def alternatives_table(view: ResultView) -> Block:
    result, fitted = view.result, f"a {view.fitted_name} fitted to the branches"
    others = {
        "discrete": fitted,
        "beta": "the branches as they are",
        "both": "only the stricter of two shapes for the spread",
    }
    if not result.has_branches:
        others |= {"discrete": f"a {view.fitted_name} for the spread", "beta": "another shape for the spread"}
    other, bare, yearly = others[view.asked.extension], result.bare_mean, result.exchangeability
    known = " of known amplification" * bool(view.asked.site_scatter)
    values = [
        ("The verdict", result.p_value),
        (
            "The verdict at a single look, as all those below are",
            result.looks.single_look.p_value if result.looks else None,
        ),
        (f"The verdict, had it used {other}", result.other_extension_p_value),
        ("The verdict, had it put no spread about the mean", bare.p_value if bare else None),
        (f"The paper's verdict: independent stations{known}", result.paper_p_value),
        ("The paper's verdict, had it used the mean hazard alone", result.mean_hazard_p_value),
        ("Do the strata share one rate?", result.combined.homogeneity_p_value if result.combined else None),
        ("Are the years alike, with no trend or runs?", yearly.p_value if yearly else None),
    ]
    pairs = [(label, view.p(value)) for label, value in values]
    return pair_table("The verdict beside other questions", ("Question", "P"), pairs)


def exchangeability_table(view: ResultView) -> Block:
    if not (checks := view.result.exchangeability):
        return None
    rows = sorted(checks.rows, key=lambda row: min(row.trend.p_value, row.serial_dependence.p_value))
    table = Table("Trends and runs in the records", rows, most=200)
    table.text("Site", lambda row: short(row.site))
    table.text("Stratum", lambda row: short(row.stratum))
    table.column("Threshold", view.threshold)
    table.text(
        "Years with an exceedance",
        lambda row: short(", ".join(map(str, row.exceedance_years)), 120) or "none",
    )
    table.column("P, trend", lambda row: view.p(row.trend.p_value))
    table.column("P, runs", lambda row: view.p(row.serial_dependence.p_value))
    table.note = (
        "The test assumes that the order of the years does not matter. A small P points to a trend, or to "
        "exceedances in runs of years. These P values are of one check alone, so they "
        "can be smaller than the one above, which allows for their number."
    )
    return table


def calibration_table(view: ResultView) -> Block:
    table = Table("Calibration rows", view.result.calibration, most=200)
    table.text("Site", place_name)
    table.text("Stratum", lambda row: short(row.stratum))
    table.column("Threshold", view.threshold)
    table.column("Years", lambda row: exact(row.years))
    table.count("Seen", lambda row: row.exceedances)
    table.column("Used", lambda row: "yes" if row.used else "no")
    table.note = "These rows updated the experts' distribution, and were not tested."
    return table


def branches_table(result: OntologicalResult) -> Block:
    branches = result.branches or []

    def weight(value: float | None) -> str:
        return "" if value is None else "100%" if value == 1 else percent(value)

    best = heapq.nlargest(_MOST_BRANCHES, branches, key=lambda each: (each.updated_weight or 0, each.weight))
    table = Table("The branches, by their weight after the data", best)
    table.text("Branch", lambda branch: short(branch.id))
    table.column("Weight given", lambda branch: weight(branch.weight))
    table.column("After calibration", lambda branch: weight(branch.calibrated_weight))
    table.column("After the tested rows", lambda branch: weight(branch.updated_weight))
    table.column("Log score", lambda branch: number(branch.log_score, 4) or "ruled out")
    table.note = (
        "A branch gains weight if it made the observed counts likelier than the others did, "
        "which a higher log score shows; the less, the more events the stations share. "
        "This only compares the branches: all of them may be wrong."
    )
    if len(best) < len(branches):
        table.note += f" These are the first {len(best)} of {len(branches):,}; all are in the result's JSON."
    return table
