"""The report of `ontological-test`."""

from hazprobe.findings.hazard.levels import exceeding, omissions
from hazprobe.findings.hazard.ontological_test import least_likely_total
from hazprobe.reports.hazard import ontological_charts as figures
from hazprobe.reports.hazard import ontological_tables as tables
from hazprobe.reports.hazard.conversions import conversions_section
from hazprobe.reports.hazard.intake import intake_sections
from hazprobe.reports.hazard.levels import levels_section
from hazprobe.reports.hazard.looks import looks_section
from hazprobe.reports.hazard.ontological_view import ResultView, place_name, stands_out
from hazprobe.reports.hazard.scope import tested
from hazprobe.reports.page import Finding, Page, Section
from hazprobe.reports.verdicts import power_section, verdict
from hazprobe.results.hazard.ontological_test import CountTest, OntologicalResult, RowTest
from hazprobe.wording import counted, expected_count, short


def _where(number: int, row: RowTest) -> str:
    place = f" at {place_name(row, 40)}" if place_name(row) else ""
    stratum = f" in the stratum {short(row.stratum, 40)}" if row.stratum else ""
    return f",{place}{stratum}" if place or stratum else f", in row {number:,}"


def _finding(view: ResultView) -> Finding:
    result = view.result
    number, row = view.rows[0]
    total = min(result.pooled, key=least_likely_total) if result.pooled else None
    # The numbers at the top are those that decided: one row's, if it is what failed.
    by_row = total is None or (result.rejected and row.decision.p_value < total.decision.p_value)
    test: CountTest = row if by_row or total is None else total
    model = "the calibrated hazard model" if result.calibration else "the hazard model"
    looks, left_out = result.looks, omissions(result)
    amount = "More" if (looks.too_many if looks else test.tested.is_high) else "Fewer"
    when = f"By {looks.first_rejected}, {amount.lower()}" if looks else amount
    caveat = left_out and f". {left_out}"
    where = _where(number, row) if by_row and total else ""

    year = "station-year" if view.has_several_places and not by_row else "year"
    plural, threshold = "s" * (test.exceedances != 1), exceeding(result, test)
    seen = f"exceedance{plural}{threshold}, in {counted(test.years, year)}"
    if not view.counts_events:
        seen = f"of {counted(test.years, year)} had an exceedance{threshold}"
    if not by_row and len(result.by_level or ()) > 1:
        seen += ", the least likely of the levels' totals"
    numbers = [
        (f"{test.exceedances:,}", f"{seen}{where}"),
        (expected_count(test.expected), "expected" + " before calibration" * bool(result.calibration)),
    ]
    if total:
        parts = "tests of single stations" if view.has_several_places else "rows"
        standing_out = sum(map(stands_out, result.tests))
        numbers.append((f"{standing_out:,} of {len(result.tests):,}", f"{parts} reject the model"))
    return verdict(
        result,
        failed=result.rejected,
        p=result.p_value,
        headlines=(
            f"The observations do not contradict {model}{caveat}",
            f"{when} exceedances were seen than {model} allows{where}{caveat}",
        ),
        meanings=(
            "What was seen lies within the model's own uncertainty. That does not prove the model right: "
            "see what the test could have detected.",
            "The experts' own uncertainty is unlikely to explain the difference. Something is missing from "
            "the model, or from the record.",
        ),
        numbers=numbers,
    )


def _power(view: ResultView) -> Section:
    result = view.result
    powers = [("The verdict", result.power)]
    note = ""
    if result.pooled:
        powers += [(each.name, each.test.power) for each in view.featured]
        note = (
            "The verdict shares its significance among all the tests, so one of them alone can look stronger."
            f"{view.selection_note()}"
        )
    if not any(test.expected for test in result.tests):
        note = "That rate is 0, so no multiple of it differs from it; but one exceedance rejects the model."
    return power_section(powers, view.asked.alternative, "the mean hazard's", note)


def page(result: OntologicalResult) -> Page:
    view, measure = ResultView(result), f" of {short(result.imt, 30)}" if result.imt else ""
    counts = [figures.map_chart(view), figures.yearly_chart(view), figures.survival_chart(view)]
    counts += [tables.chances_table(view), tables.totals_table(view), tables.rows_table(view)]
    model = [figures.curves_chart(view), figures.experts_chart(view)]
    model += [tables.calibration_table(view), tables.branches_table(result)]
    checks = [tables.alternatives_table(view), tables.exchangeability_table(view)]
    return Page(
        title=f"Test of a hazard model against observations{measure}",
        finding=_finding(view),
        scope=tested(result),
        sections=[
            levels_section(result, result.by_level),
            *([looks_section(result, result.looks)] if result.looks else []),
            conversions_section(result),
            Section("What was seen, and what was expected", counts, "counts"),
            _power(view),
            Section("The model that was tested", model),
            Section("What the verdict rests on", checks, "method"),
            *intake_sections(result),
        ],
        method="The test is that of Marzocchi and Jordan (2014). It asks whether nature's hazard could be "
        "one draw from the experts' distribution. The settings say what it allows for beyond the paper.",
    )
