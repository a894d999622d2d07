"""The report of `verification`, with figures 1 and 2 of [RSC15]."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from hazprobe.reports import axes
from hazprobe.reports.eruptions.sections import PARAMETERS, SOURCE, assumptions, intake_section, titled
from hazprobe.reports.page import IN_TABLE, Chart, Column, Finding, Page, Table
from hazprobe.reports.verdicts import p_note, verdict
from hazprobe.results.eruptions.verification import Coverage, Quantity, VerificationResult
from hazprobe.wording import counted, level, number, p_value, short

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


_MOST_PANELS = 9
_MOST_LEVELS = 4
_BAND = "Allowed by chance"

_METHOD = "Data were simulated from known parameters, and then fitted."


def label_of(quantity: Quantity) -> str:
    known = PARAMETERS | {"log_likelihood": "Log likelihood"}
    return known.get(quantity.name) or short(quantity.name.replace("recording", "Recording", 1), 120)


def _panel_title(quantity: Quantity) -> str:
    name, _, group = label_of(quantity).partition(" (")
    outcome = "passes" if quantity.passed else "FAILS"
    return f"{name}\n{short(group[:-1], 12) + ': ' if group else ''}{outcome}"


def _grid(
    result: VerificationResult,
    name: str,
    title: str,
    caption: str,
    labels: tuple[str, str],
    draw_one: Callable[["Axes", Quantity], None],
) -> Chart:
    p_values = [each.decision.p_value for each in result.quantities]
    shown = [result.quantities[index] for index in sorted(np.argsort(p_values, kind="stable")[:_MOST_PANELS])]

    def draw(figure: "Figure") -> None:
        for panel, quantity in zip(axes.panels(figure, len(shown)), shown, strict=True):
            draw_one(panel, quantity)
            panel.set(xlim=(0, 1), xticks=[0, 0.5, 1])
            panel.set_title(_panel_title(quantity), color=axes.INK if quantity.passed else axes.VERMILION)
        figure.supxlabel(labels[0])
        figure.supylabel(labels[1])
        axes.legend(figure)

    if len(shown) < len(p_values):
        caption += f" These are the {len(shown)} of {len(p_values):,} quantities with the smallest P values."
    return Chart(name, title, caption, 0.3 + axes.grid_height(len(shown)), draw)


def qq_chart(result: VerificationResult) -> Chart:
    def draw_one(panel: "Axes", quantity: Quantity) -> None:
        # A QQ plot is the ECDF with its axes swapped, so the ECDF's band serves sideways.
        band = quantity.band
        panel.fill_betweenx(band.probability, band.lower, band.upper, color=axes.PALE_BLUE, label=_BAND)
        panel.plot([0, 1], [0, 1], "--", color=axes.GREY, linewidth=1, label="Ideal")
        few = len(quantity.qq.expected) < 30
        panel.plot(
            quantity.qq.expected,
            quantity.qq.observed,
            color=axes.INK,
            marker="." * few,
            linewidth=1.3,
            label="Scores",
        )
        panel.set(ylim=(0, 1), yticks=[0, 0.5, 1])

    caption = (
        "With no error, the sorted scores follow the diagonal. A bow means bias; an S means a wrong spread."
    )
    return _grid(
        result,
        "qq",
        "The scores against an even spread",
        caption,
        ("Score expected", "Score found"),
        draw_one,
    )


def ecdf_chart(result: VerificationResult) -> Chart:
    def draw_one(panel: "Axes", quantity: Quantity) -> None:
        band = quantity.band
        lower, upper, found = np.array([band.lower, band.upper, band.ecdf]) - band.probability
        panel.fill_between(band.probability, lower, upper, color=axes.PALE_BLUE, label=_BAND)
        panel.axhline(0, linestyle="--", color=axes.GREY, linewidth=1, label="Ideal")
        panel.plot(band.probability, found, color=axes.INK, linewidth=1.3, label="Scores")

    caption = (
        "The same scores, magnified: the share below each value, less the share that should be (the ECDF "
        "difference). A line that leaves the shaded band anywhere fails the verification."
    )
    labels = ("Score", "Share found less share expected")
    return _grid(
        result, "ecdf-difference", "The scores' departure from an even spread", caption, labels, draw_one
    )


def coverage_chart(result: VerificationResult) -> Chart:
    doubtful = sorted(result.coverage, key=lambda coverage: coverage.decision.p_value)[:_MOST_LEVELS]
    shown = sorted(doubtful, key=lambda coverage: coverage.level)
    columns = len(shown) if len(shown) < 4 else 2

    def draw(figure: "Figure") -> None:
        for panel, coverage in zip(axes.panels(figure, len(shown), columns), shown, strict=True):
            sizes = [point.replications for point in coverage.trace]
            lows, highs = zip(*(point.interval for point in coverage.trace), strict=True)
            panel.vlines(sizes, lows, highs, color=axes.PALE_BLUE, linewidth=2, label="95% interval")
            panel.plot(
                sizes,
                [point.estimate for point in coverage.trace],
                ".-",
                markersize=3,
                color=axes.BLUE,
                linewidth=1.2,
                label="So far",
            )
            panel.axhline(coverage.level, linestyle="--", color=axes.INK, linewidth=1, label="Target")
            title = f"{level(coverage.level)} sets: {'pass' if coverage.passed else 'FAIL'}"
            panel.set_title(title, color=axes.INK if coverage.passed else axes.VERMILION)
            panel.set_xlim(left=0)
            axes.whole_ticks(panel)
            axes.percent_scale(panel, "y")
        figure.supxlabel("Simulated data sets")
        figure.supylabel("Held the truth")
        axes.legend(figure)

    caption = (
        "A 95% credible set should hold the true parameters in 95% of the data sets. "
        "With no error, the bars close in on the dashed target as data sets are added."
    )
    if len(shown) < len(result.coverage):
        caption += f" These are the {len(shown)} of {len(result.coverage)} levels with the smallest P values."
    return Chart(
        "coverage",
        "Coverage as the data sets add up",
        caption,
        0.3 + axes.grid_height(len(shown), columns),
        draw,
    )


def _share(value: float) -> str:
    return f"{value:.1%}"


def _finding(result: VerificationResult) -> Finding:
    widest = max(result.coverage, key=lambda coverage: coverage.level)
    factor = fault.shape_factor if (fault := result.asked.fault) else 1
    found = "The planted error was found" if factor != 1 else "The computation gives miscalibrated answers"
    missed = "The planted error was not found" if factor != 1 else "No error was found in the computation"
    return verdict(
        result,
        failed=not result.passed,
        p=result.p_value,
        words=("Passed", "Failed"),
        headlines=(missed, found),
        meanings=(
            f"{_METHOD} The truth fell where the fits said it would, about as often as they said.",
            f"{_METHOD} The truth did not fall where the fits said. "
            + (
                "That is as it should be, since an error was put in on purpose."
                if factor != 1
                else "Do not rely on results with these settings until the cause is known."
            ),
        ),
        numbers=[
            (
                f"{result.replications:,}",
                f"data sets of {counted(result.design.volcanoes, 'volcano', 'volcanoes')}",
            ),
            (_share(widest.estimate), f"of the {level(widest.level)} credible sets held the truth"),
        ],
    )


def _quantity_table(result: VerificationResult, significance: float) -> Table:
    columns: list[Column[Quantity]] = [
        Column("Quantity", label_of, "text"),
        Column("P", lambda quantity: p_value(quantity.decision.p_value, significance)),
        Column("Cook's ratio", lambda quantity: number(quantity.cook_ratio)),
        Column("Result", lambda quantity: "Passes" if quantity.passed else "Fails", "outcome"),
    ]
    note = (
        "A quantity is judged by the least likely of three checks: Kolmogorov–Smirnov, the band and Cook's. "
        f"{p_note(significance)} "
        "Cook's ratio should be near 1: above it, the fits are too sure of themselves; below, too vague."
    )
    failures_first = sorted(result.quantities, key=lambda quantity: quantity.passed)
    return Table.of(
        "Checks of the scores",
        failures_first,
        columns,
        note=note,
        mark=lambda each: not each.passed,
        rest_in=IN_TABLE,
    )


def _coverage_table(result: VerificationResult, significance: float) -> Table:
    columns: list[Column[Coverage]] = [
        Column("Should hold the truth", lambda coverage: level(coverage.level), "text"),
        Column("Did hold it", lambda coverage: _share(coverage.estimate)),
        Column("95% interval", lambda coverage: " to ".join(map(_share, coverage.interval))),
        Column("P", lambda coverage: p_value(coverage.decision.p_value, significance)),
        Column("Result", lambda coverage: "Passes" if coverage.passed else "Fails", "outcome"),
    ]
    note = "Even with no error, one such interval in twenty misses its target. The P value decides."
    return Table.of("Coverage", result.coverage, columns, note=note, mark=lambda each: not each.passed)


def page(result: VerificationResult) -> Page:
    significance = result.asked.significance
    scores = (
        "A score is the chance that a fit gave to values below the true one. "
        "If the computation is right, the scores are spread evenly from 0 to 1."
    )
    subject = result.subject
    return Page(
        title="Verification of the computation" + (subject.words and f" for eruptions{subject.words}"),
        finding=_finding(result),
        sections=[
            titled(
                subject,
                "Is each quantity estimated rightly?",
                [
                    scores,
                    qq_chart(result),
                    ecdf_chart(result),
                    _quantity_table(result, significance),
                ],
            ),
            titled(
                subject,
                "Do the credible sets hold the truth?",
                [coverage_chart(result), _coverage_table(result, significance)],
            ),
            intake_section(result.intake),
            assumptions(result),
        ],
        method=f"The model, and its verification by simulation, are those of {SOURCE}.",
    )
