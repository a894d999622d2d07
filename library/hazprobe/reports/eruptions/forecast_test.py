"""The report of `forecast-test`."""

from hazprobe.findings.scores import NATS
from hazprobe.reports import axes
from hazprobe.reports.eruptions import sections
from hazprobe.reports.eruptions.scope import steady_scope
from hazprobe.reports.eruptions.volcano_map import LEAST_DEGREES
from hazprobe.reports.histograms import Comparison, comparison_chart, statistic
from hazprobe.reports.maps import Mark, Style, marks_map
from hazprobe.reports.page import IN_TABLE, Block, Finding, Page, Table
from hazprobe.reports.verdicts import LOOKS_FOR, p_note, power_section, table_note, verdict
from hazprobe.results.eruptions.fit import volcano_name
from hazprobe.results.eruptions.forecast_test import CountTest, ForecastTestResult, LaterEruptions
from hazprobe.results.eruptions.subject import Subject
from hazprobe.wording import counted, expected_count, level, number, p_value

NamedTest = tuple[str, CountTest]

_KNOWN = Style("Had erupted in the fitted periods", "s", axes.BLUE)
_QUIET = Style("Had not", "D", axes.VERMILION)


def _tests(result: ForecastTestResult) -> list[NamedTest]:
    both = [("All volcanoes", result.total), ("Those with no earlier eruption", result.quiet)]
    return [(name, test) for name, test in both if test.volcanoes]


def _finding(result: ForecastTestResult, window: str, subject: Subject) -> Finding:
    worst = min(result.total, result.quiet, key=lambda test: test.decision.p_value)
    amount = "more" if worst.tails.is_high else "fewer"
    where = "" if worst is result.total else ", at volcanoes with no earlier one,"
    numbers = [
        (f"{test.observed:,}", f"recorded {place}, against {expected_count(test.expected)} expected")
        for test, place in ((result.total, "in all"), (result.quiet, "at volcanoes with no earlier eruption"))
        if test.volcanoes
    ]
    return verdict(
        result,
        failed=result.rejected,
        p=result.p_value,
        headlines=(
            f"In {window}, the eruptions{subject.words} do not contradict the forecast",
            f"{window} had {amount} eruptions{subject.words}{where} than the forecast allows",
        ),
        meanings=(
            "The model was fitted without these years, and passed. That does not prove it right: "
            "see what the test could have detected.",
            "The model was fitted without these years, and chance is an unlikely reason for so large a miss. "
            "Check the model, and how completely each period was recorded.",
        ),
        numbers=numbers,
    )


def _counts(result: ForecastTestResult, window: str) -> list[Block]:
    tests, significance = _tests(result), result.asked.significance

    def outcome(pair: NamedTest) -> str:
        _, test = pair
        return ("Too many" if test.tails.is_high else "Too few") if test.decision.rejected else "Passes"

    table = Table("The tests", tests)
    table.text("Where", lambda pair: pair[0])
    table.count("Volcanoes", lambda pair: pair[1].volcanoes)
    table.count("Recorded", lambda pair: pair[1].observed)
    table.column("Expected", lambda pair: expected_count(pair[1].expected))
    interval = result.total.predictive.interval_name
    table.column(interval, lambda pair: pair[1].predictive.interval_text(statistic))
    table.column("P", lambda pair: p_value(pair[1].decision.p_value, significance))
    table.outcome(outcome)
    table.note = f"{LOOKS_FOR[result.asked.alternative]} {p_note(significance)} {table_note()}"
    caption = (
        f"The bars are the forecast's chances for the number of eruptions recorded in {window}, if "
        f"{level(result.later.recording)} of them are recorded. An observed number far out in a tail, "
        "where the bars are low, counts against the model."
    )
    panels = [Comparison(name, "Recorded eruptions", test.predictive, test.observed) for name, test in tests]
    return [comparison_chart("predictive", "The forecast, and what happened", caption, panels), table]


def _map(result: ForecastTestResult, window: str) -> Block:
    marks = [
        Mark(row.lon, row.lat, _KNOWN if any(row.eruptions) else _QUIET, row.observed, row.name or "")
        for row in result.most_eruptions_first
        if row.lon is not None and row.lat is not None
    ]
    caption = f"A mark is larger where more eruptions were recorded in {window}."
    if unplaced := len(result.erupted) - len(marks):
        caption += f" Not shown, for lack of coordinates: {counted(unplaced, 'row')}."
    if not marks:
        return None
    return marks_map(
        "The volcanoes that erupted", caption, [_KNOWN, _QUIET], marks, least_degrees=LEAST_DEGREES
    )


def _places(result: ForecastTestResult, window: str) -> list[Block]:
    if not result.erupted:
        return [f"No eruption was recorded in {window}, so the ranking of the volcanoes cannot be scored."]

    def name(row: LaterEruptions) -> str:
        several = f" ({row.volcanoes:,} volcanoes)" if row.volcanoes > 1 else ""
        return volcano_name(row.name, row.id, row.row) + several

    table = Table("Volcanoes that erupted", result.most_eruptions_first, rest_in=IN_TABLE)
    table.text("Volcano", name)
    table.count("Earlier eruptions, each", lambda row: sum(row.eruptions))
    table.count(f"Recorded in {window}", lambda row: row.observed)
    table.column("Expected", lambda row: expected_count(row.expected))
    table.column("Gain, in nats", lambda row: number(row.information_gain, 2) or "ruled out")
    table.note = (
        "The gain scores the ranking against giving every volcano the same rate. Above 0, the ranking did "
        "better. The gain is no part of the verdict."
    )
    shown = [_map(result, window), table]
    if (gain := result.information_gain) is None:
        return ["The model ruled out an eruption that then happened, so the ranking has no score.", *shown]
    total = f"Summed over all the eruptions, the ranking gains {number(gain, 2)} nats against equal rates."
    return [f"{total} {NATS}", *shown]


def page(result: ForecastTestResult) -> Page:
    window = sections.years_label(result.later)
    periods = ", ".join(sections.period_labels(result))
    powers = [(name, test.power) for name, test in _tests(result)]
    subject = result.subject
    power = power_section(powers, result.asked.alternative, "the forecast's", "")
    volcanoes = result.total.volcanoes, result.data.volcanoes
    later = f"{window} ({level(result.later.recording)} recorded), which the fit did not see"
    return Page(
        title=f"Test of a forecast of eruptions{subject.words}",
        finding=_finding(result, window, subject),
        scope=steady_scope("What was tested", result, result.intake, volcanoes, [("Tested on", later)]),
        sections=[
            sections.titled(subject, "How many eruptions came", _counts(result, window)),
            sections.titled(subject, power.title, power.blocks),
            sections.titled(subject, "Where they came", _places(result, window)),
            sections.intake_section(result.intake),
            sections.assumptions(result),
        ],
        method=f"The model of {sections.SOURCE} was fitted to {periods}, "
        f"and its forecast was compared with the record of {window}.",
    )
