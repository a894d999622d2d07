"""The report of `model-check`. Nothing outside its one hidden block may give the line-up's answer away."""

import math
from collections.abc import Sequence

import numpy as np

from hazprobe.reports import axes, charts
from hazprobe.reports.axes import Panel
from hazprobe.reports.eruptions.scope import steady_scope
from hazprobe.reports.eruptions.sections import SOURCE, assumptions, intake_section, titled
from hazprobe.reports.histograms import Comparison, comparison_chart, statistic
from hazprobe.reports.page import Block, Finding, Hidden, Page, Table
from hazprobe.reports.verdicts import p_note, table_note, verdict
from hazprobe.results.eruptions.fit import DATE_TESTS
from hazprobe.results.eruptions.model_check import Check, ModelCheckResult
from hazprobe.results.eruptions.subject import Subject
from hazprobe.wording import counted, p_value, short

_MOST_LINES = 20
_MARKS_ACROSS = 600
_TELLTALE = "largest_count"
"""This check would give the answer away: its value is the number of marks on the real volcano's line."""
_TITLES = {
    "quiet_volcanoes": ("Volcanoes with no eruption", "Volcanoes"),
    "largest_count": ("Eruptions at the most active volcano", "Eruptions"),
    "dispersion": ("Spread between volcanoes", "χ² per degree of freedom"),
    "period_split": ("Unevenness between periods", "χ² per degree of freedom"),
    **{name: (title, "Standard deviations") for name, title in DATE_TESTS.items()},
}


def _shown_lines(result: ModelCheckResult) -> list[int]:
    """Return the part of the line-up that holds the real volcano, which may be anywhere in that part."""
    everyone = np.arange(len(result.lineup))
    stretches = np.array_split(everyone, math.ceil(len(everyone) / _MOST_LINES))
    return [int(index) for index in next(each for each in stretches if result.observed_position in each)]


def _lineup_chart(result: ModelCheckResult, shown: Sequence[int]) -> Block:
    start, end = min(span.start for span in result.periods), max(span.end for span in result.periods) + 1
    suspects = [result.lineup[index] for index in shown]

    def draw(panel: Panel) -> None:
        for row, suspect in enumerate(suspects):
            # Marks that are closer than their own width would only add to the file's size.
            shares = (np.array(suspect.event_years) - start) / (end - start)
            places = np.unique(np.round(shares * _MARKS_ACROSS))
            years = start + places * (end - start) / _MARKS_ACROSS
            rows = np.full(len(years), row)
            panel.plot(years, rows, "|", color=axes.BLUE, markersize=11, markeredgewidth=1.3, clip_on=False)
        for year in sorted({year for span in result.periods for year in (span.start, span.end + 1)}):
            panel.axvline(year, color=axes.INK, linestyle=":", linewidth=1)
        panel.grid(axis="x", visible=False)
        panel.grid(axis="y", color=axes.PALE_GREY)
        panel.set(xlim=(start - (end - start) / 100, end + (end - start) / 100), xlabel="Year")
        axes.year_scale(panel)
        totals = [counted(sum(suspect.eruptions), "eruption") for suspect in suspects]
        axes.label_rows(panel, [str(index + 1) for index in shown], totals)

    caption = (
        "Each line is the most active volcano of one data set, and each mark is a recorded eruption. "
        "One line is real; the model made the others. If the real one does not stand out, the model is "
        "adequate in this respect. Eruptions at a steady rate often look clustered. "
        "Dotted lines bound the periods."
    )
    if len(shown) < len(result.lineup):
        caption += (
            f" These are {len(shown)} of the {len(result.lineup):,} lines, and the real one is among them."
        )
    height = 0.7 + 0.28 * len(shown)
    return charts.one_panel("lineup", "Which of these volcanoes is real?", caption, height, draw)


def _comparisons(checks: Sequence[Check]) -> list[Comparison]:
    return [Comparison(*_TITLES[check.name], check.replicated, check.observed) for check in checks]


def _answer(result: ModelCheckResult) -> Hidden:
    real, total = result.observed_volcano, sum(result.lineup[result.observed_position].eruptions)
    name = short(real.name or real.id) or f"row {real.row + 1:,} of the counts"
    text = (
        f"The real volcano is line {result.observed_position + 1}: "
        f"{name}, with {counted(total, 'recorded eruption')}."
        f"{' The data give it no dates, so they were drawn at random within each period.' * real.dates_drawn}"
    )
    [check] = (check for check in result.checks if check.name == _TELLTALE)
    caption = (
        "The bars show the most active volcano's count in each simulated data set, and the line the real one "
        f"(P = {p_value(check.decision.p_value, result.asked.significance)})."
    )
    title = "The most active volcano's count"
    chart = comparison_chart("largest-count", title, caption, _comparisons([check]))
    return Hidden("Make your choice, then show the answer", [text, chart])


def _checks(result: ModelCheckResult) -> list[Block]:
    significance = result.asked.significance

    def outcome(check: Check) -> str:
        return ("Too high" if check.tails.is_high else "Too low") if check.decision.rejected else "Passes"

    def observed(check: Check) -> str:
        return "see the answer" if check.name == _TELLTALE else statistic(check.observed)

    def p(check: Check) -> str:
        # With the model's range, its P value would tell the count too.
        return "" if check.name == _TELLTALE else p_value(check.decision.p_value, significance)

    table, interval = Table("The checks", result.checks), result.checks[0].replicated.interval_name
    table.text("Check", lambda check: _TITLES[check.name][0])
    table.column("Observed", observed)
    table.column("Model's mean", lambda check: statistic(check.replicated.mean))
    table.column(interval, lambda check: check.replicated.interval_text(statistic))
    table.column("P", p)
    table.outcome(outcome)
    table.note = (
        f"{p_note(significance)} {table_note()} "
        "The model was fitted to these same data, so it passes more easily."
    )
    caption = (
        f"The bars show each quantity in {result.check_replications:,} data sets simulated from the fitted "
        "model. An observed value far out in a tail is a feature of the data that the model misses."
    )
    open_checks = _comparisons([check for check in result.checks if check.name != _TELLTALE])
    return [comparison_chart("checks", "The data among simulated data", caption, open_checks), table]


def _finding(result: ModelCheckResult, subject: Subject) -> Finding:
    data = f"data on eruptions{subject.words}" if subject.words else "data"
    passed, volcanoes = sum(not check.decision.rejected for check in result.checks), result.data.volcanoes
    return verdict(
        result,
        failed=result.rejected,
        p=result.p_value,
        headlines=(
            f"The {data} look like data from the fitted model",
            f"The model misses something in the {data}",
        ),
        meanings=(
            "None of the numeric checks can tell the real record from simulated ones. That does not prove "
            "the model right. The line-up below is for your own judgement.",
            "The real record differs from simulated ones by more than chance is likely to explain. "
            "The table of checks says how.",
        ),
        numbers=[
            (f"{passed} of {len(result.checks)}", "checks passed"),
            (f"{result.check_replications:,}", "simulated data sets"),
            (f"{volcanoes:,}", "volcano checked" if volcanoes == 1 else "volcanoes checked"),
        ],
    )


def page(result: ModelCheckResult) -> Page:
    subject = result.subject
    against = "Set against", f"{result.check_replications:,} data sets, simulated from the fitted model"
    return Page(
        title=f"Check of the model of eruptions{subject.words}",
        finding=_finding(result, subject),
        scope=steady_scope(
            "What was checked", result, result.intake, (result.data.volcanoes, None), [against]
        ),
        sections=[
            titled(subject, "The line-up", [_lineup_chart(result, _shown_lines(result)), _answer(result)]),
            titled(subject, "The numeric checks", _checks(result)),
            intake_section(result.intake),
            assumptions(result),
        ],
        method=f"The model, and the line-up as a “Turing test” of it, are those of {SOURCE}.",
    )
