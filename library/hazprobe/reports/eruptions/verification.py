"""The report of `verification`, with figures 1 and 2 of [RSC15]."""

from collections.abc import Callable

import numpy as np

from hazprobe.reports import axes, charts
from hazprobe.reports.axes import Panel
from hazprobe.reports.eruptions.scope import steady_scope
from hazprobe.reports.eruptions.sections import PARAMETERS, SOURCE, assumptions, intake_section, titled
from hazprobe.reports.page import IN_TABLE, Block, Finding, Page, Table
from hazprobe.reports.verdicts import p_note, table_note, verdict
from hazprobe.results.eruptions.verification import Coverage, Quantity, VerificationResult
from hazprobe.wording import counted, level, number, p_value, short

_MOST_PANELS = 9
_MOST_LEVELS = 4
_BAND = "Allowed by chance"

_METHOD = "Data were simulated from known parameters, and then fitted."


def _label_of(quantity: Quantity) -> str:
    known = PARAMETERS | {"log_likelihood": "Log likelihood"}
    return known.get(quantity.name) or short(quantity.name.replace("recording", "Recording", 1), 120)


def _panel_title(quantity: Quantity) -> str:
    name, _, group = _label_of(quantity).partition(" (")
    outcome = "passes" if quantity.passed else "FAILS"
    return f"{name}\n{short(group[:-1], 12) + ': ' if group else ''}{outcome}"


def _quantity_chart(
    result: VerificationResult,
    name: str,
    title: str,
    caption: str,
    labels: tuple[str, str],
    draw_scores: Callable[[Panel, Quantity], None],
) -> Block:
    """Draw a panel for each of the quantities with the smallest P values."""
    p_values = [each.decision.p_value for each in result.quantities]
    shown = [result.quantities[index] for index in sorted(np.argsort(p_values, kind="stable")[:_MOST_PANELS])]

    def draw(panel: Panel, quantity: Quantity) -> None:
        draw_scores(panel, quantity)
        panel.set(xlim=(0, 1), xticks=[0, 0.5, 1])
        panel.set_title(_panel_title(quantity), color=axes.INK if quantity.passed else axes.VERMILION)

    if len(shown) < len(p_values):
        caption += f" These are the {len(shown)} of {len(p_values):,} quantities with the smallest P values."
    return charts.grid(name, title, caption, shown, draw, labels, extra_height=0.3)


def _qq_chart(result: VerificationResult) -> Block:
    def draw(panel: Panel, quantity: Quantity) -> None:
        # A QQ plot is the ECDF with its axes swapped, so the ECDF's band serves sideways.
        band, qq = quantity.band, quantity.qq
        panel.fill_betweenx(band.probability, band.lower, band.upper, color=axes.PALE_BLUE, label=_BAND)
        panel.plot([0, 1], [0, 1], "--", color=axes.GREY, linewidth=1, label="Ideal")
        marker = "." if len(qq.expected) < 30 else ""
        panel.plot(qq.expected, qq.observed, color=axes.INK, marker=marker, linewidth=1.3, label="Scores")
        panel.set(ylim=(0, 1), yticks=[0, 0.5, 1])

    caption = (
        "With no error, the sorted scores follow the diagonal. A bow means bias; an S means a wrong spread."
    )
    title, labels = "The scores against an even spread", ("Score expected", "Score found")
    return _quantity_chart(result, "qq", title, caption, labels, draw)


def _ecdf_chart(result: VerificationResult) -> Block:
    def draw(panel: Panel, quantity: Quantity) -> None:
        band = quantity.band
        lower, upper, found = np.array([band.lower, band.upper, band.ecdf]) - band.probability
        panel.fill_between(band.probability, lower, upper, color=axes.PALE_BLUE, label=_BAND)
        panel.axhline(0, linestyle="--", color=axes.GREY, linewidth=1, label="Ideal")
        panel.plot(band.probability, found, color=axes.INK, linewidth=1.3, label="Scores")

    caption = (
        "The same scores, magnified: the share below each value, less the share that should be (the ECDF "
        "difference). A line that leaves the shaded band anywhere fails the verification."
    )
    title = "The scores' departure from an even spread"
    labels = "Score", "Share found less share expected"
    return _quantity_chart(result, "ecdf-difference", title, caption, labels, draw)


def _coverage_chart(result: VerificationResult) -> Block:
    doubtful = sorted(result.coverage, key=lambda coverage: coverage.decision.p_value)[:_MOST_LEVELS]
    shown = sorted(doubtful, key=lambda coverage: coverage.level)
    columns = len(shown) if len(shown) < 4 else 2

    def draw(panel: Panel, coverage: Coverage) -> None:
        sizes = [point.replications for point in coverage.trace]
        lows, highs = zip(*(point.interval for point in coverage.trace), strict=True)
        panel.vlines(sizes, lows, highs, color=axes.PALE_BLUE, linewidth=2, label="95% interval")
        estimates = [point.estimate for point in coverage.trace]
        panel.plot(sizes, estimates, ".-", markersize=3, color=axes.BLUE, linewidth=1.2, label="So far")
        panel.axhline(coverage.level, linestyle="--", color=axes.INK, linewidth=1, label="Target")
        title = f"{level(coverage.level)} sets: {'pass' if coverage.passed else 'FAIL'}"
        panel.set_title(title, color=axes.INK if coverage.passed else axes.VERMILION)
        panel.set_xlim(left=0)
        axes.whole_ticks(panel)
        axes.percent_scale(panel, "y")

    caption = (
        "A 95% credible set should hold the true parameters in 95% of the data sets. "
        "With no error, the bars close in on the dashed target as data sets are added."
    )
    if len(shown) < len(result.coverage):
        caption += f" These are the {len(shown)} of {len(result.coverage)} levels with the smallest P values."
    title, labels = "Coverage as the data sets add up", ("Simulated data sets", "Held the truth")
    return charts.grid("coverage", title, caption, shown, draw, labels, extra_height=0.3, columns=columns)


def _share(value: float) -> str:
    return f"{value:.1%}"


def _finding(result: VerificationResult) -> Finding:
    widest = max(result.coverage, key=lambda coverage: coverage.level)
    if result.asked.fault and result.asked.fault.shape_factor != 1:
        headlines = "The planted error was not found", "The planted error was found"
        advice = "That is as it should be, since an error was put in on purpose."
    else:
        headlines = "No error was found in the computation", "The computation gives miscalibrated answers"
        advice = "Do not rely on results with these settings until the cause is known."
    volcanoes = counted(result.design.volcanoes, "volcano", "volcanoes")
    return verdict(
        result,
        failed=not result.passed,
        p=result.p_value,
        words=("Passed", "Failed"),
        headlines=headlines,
        meanings=(
            f"{_METHOD} The truth fell where the fits said it would, about as often as they said.",
            f"{_METHOD} The truth did not fall where the fits said. {advice}",
        ),
        numbers=[
            (f"{result.replications:,}", f"data sets of {volcanoes}"),
            (_share(widest.estimate), f"of the {level(widest.level)} credible sets held the truth"),
        ],
    )


def _quantity_table(result: VerificationResult, significance: float) -> Block:
    failures_first = sorted(result.quantities, key=lambda quantity: quantity.passed)
    table = Table("Checks of the scores", failures_first, rest_in=IN_TABLE)
    table.text("Quantity", _label_of)
    table.column("P", lambda quantity: p_value(quantity.decision.p_value, significance))
    table.column("Cook's ratio", lambda quantity: number(quantity.cook_ratio))
    table.outcome(lambda quantity: "Passes" if quantity.passed else "Fails")
    table.note = (
        "A quantity is judged by the least likely of three checks: Kolmogorov–Smirnov, the band and Cook's. "
        f"{p_note(significance)} {table_note('each other P')} "
        "Cook's ratio should be near 1: above it, the fits are too sure of themselves; below, too vague."
    )
    return table


def _coverage_table(result: VerificationResult, significance: float) -> Block:
    table = Table("Coverage", result.coverage)
    table.text("Should hold the truth", lambda coverage: level(coverage.level))
    table.column("Did hold it", lambda coverage: _share(coverage.estimate))
    table.column("95% interval", lambda coverage: " to ".join(map(_share, coverage.interval)))
    table.column("P", lambda coverage: p_value(coverage.decision.p_value, significance))
    table.outcome(lambda coverage: "Passes" if coverage.passed else "Fails")
    table.note = "Even with no error, one such interval in twenty misses its target. The P value decides."
    return table


def page(result: VerificationResult) -> Page:
    significance = result.asked.significance
    scores = (
        "A score is the chance that a fit gave to values below the true one. "
        "If the computation is right, the scores are spread evenly from 0 to 1."
    )
    subject = result.subject
    quantities = [scores, _qq_chart(result), _ecdf_chart(result), _quantity_table(result, significance)]
    coverage = [_coverage_chart(result), _coverage_table(result, significance)]
    made = [("Data", f"{result.replications:,} simulated data sets")]
    return Page(
        title="Verification of the computation" + (subject.words and f" for eruptions{subject.words}"),
        finding=_finding(result),
        scope=steady_scope("What was checked", result, result.intake, (result.design.volcanoes, None), made),
        sections=[
            titled(subject, "Is each quantity estimated rightly?", quantities),
            titled(subject, "Do the credible sets hold the truth?", coverage),
            intake_section(result.intake),
            assumptions(result),
        ],
        method=f"The model, and its verification by simulation, are those of {SOURCE}.",
    )
