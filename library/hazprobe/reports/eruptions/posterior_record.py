"""How complete the record is, and whether its dates agree with steady rates."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from hazprobe.reports import axes
from hazprobe.reports.eruptions.sections import period_labels
from hazprobe.reports.page import Block, Chart, Column, Table
from hazprobe.reports.verdicts import p_note
from hazprobe.results.eruptions.fit import DATE_TESTS, DatedRecord, DateTest
from hazprobe.results.eruptions.posterior import Group, Margin, PosteriorResult
from hazprobe.schema import Model
from hazprobe.wording import level, listed, number, p_value, percent, short, span_label

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


_MOST_GROUPS = 30
_MOST_PERIODS = 3
_TITLE = "The share of eruptions that were recorded"


def _uncertain_periods(result: PosteriorResult) -> list[int]:
    return [
        index for index, period in enumerate(result.fitted_periods) if isinstance(period.recording, Model)
    ]


def _draw_margins(panel: "Axes", margins: Sequence[Margin], fixed: Sequence[bool]) -> None:
    for row, (margin, is_fixed) in enumerate(zip(margins, fixed, strict=True)):
        marker, colour, label = ("s", axes.INK, "Assumed") if is_fixed else ("o", axes.BLUE, "Estimate")
        panel.plot(margin.mean, row, marker, color=colour, label=label, zorder=3, clip_on=False)
        if not is_fixed and margin.interval:
            low, high = margin.interval
            panel.hlines(row, low, high, color=axes.PALE_BLUE, linewidth=6, label=margin.interval_name)
    panel.set_xlim(0, 1)
    axes.percent_scale(panel, "x")


def recording_chart(result: PosteriorResult) -> Chart | None:
    uncertain, labels = _uncertain_periods(result), period_labels(result)
    if not uncertain:
        return None
    if result.groups:
        return _group_chart(result.groups, {index: labels[index] for index in uncertain})

    def draw(figure: "Figure") -> None:
        [panel] = axes.panels(figure, 1)
        fixed = [index not in uncertain for index in range(len(labels))]
        _draw_margins(panel, result.parameters.recording or [], fixed)
        axes.label_rows(panel, labels)
        panel.set_xlabel("Chance that an eruption was recorded")
        axes.legend(figure)

    caption = (
        "At 100% the record is complete; at 50%, half of the eruptions are missing from it. "
        "The rates in this report allow for what is missing."
    )
    return Chart("recording", _TITLE, caption, axes.list_height(len(labels)), draw)


def _group_chart(groups: Sequence[Group], uncertain: dict[int, str]) -> Chart:
    periods = list(uncertain)[:_MOST_PERIODS]
    largest = sorted(groups, key=lambda group: -group.volcanoes)[:_MOST_GROUPS]
    shown = sorted(largest, key=lambda group: -group.recording[periods[0]].mean)

    def draw(figure: "Figure") -> None:
        for panel, period in zip(
            axes.panels(figure, len(periods), len(periods), lists=True), periods, strict=True
        ):
            _draw_margins(panel, [group.recording[period] for group in shown], [False] * len(shown))
            axes.label_rows(panel, [short(group.name, 30) for group in shown])
            panel.tick_params(labelleft=panel.get_subplotspec().is_first_col())  # type: ignore[union-attr]
            panel.set_title(uncertain[period])
        figure.supxlabel("Chance that an eruption was recorded")
        axes.legend(figure)

    caption = (
        "At 100% a group's record is complete. A long bar means that the group has too few eruptions to "
        "tell. The rates in this report allow for what is missing."
    )
    if len(groups) > len(shown):
        caption += f" These are the {len(shown)} largest of {len(groups)} groups."
    if len(uncertain) > len(periods):
        caption += f" These are the first {len(periods)} of {len(uncertain)} uncertain periods."
    return Chart("recording", _TITLE, caption, 0.3 + axes.list_height(len(shown)), draw)


def period_table(result: PosteriorResult) -> Table:
    labels, uncertain = period_labels(result), _uncertain_periods(result)
    margins = result.parameters.recording

    def estimate(index: int) -> str:
        if not isinstance(recording := result.fitted_periods[index].recording, Model):
            return f"{level(recording)}, assumed"
        return percent(margins[index].mean) if margins else "by group"

    columns: list[Column[int]] = [
        Column("Period", labels.__getitem__, "text"),
        Column("Eruptions in the record", lambda index: f"{result.data.eruptions[index]:,}"),
        Column("Share recorded", estimate),
        Column(
            result.new_volcano.rate.interval_name,
            lambda i: margins[i].interval_text(percent) if margins and i in uncertain else "",
        ),
    ]
    return Table.of("Recording by period", range(len(labels)), columns)


def group_table(result: PosteriorResult) -> Table | None:
    labels = period_labels(result)
    pairs = [(group, period) for group in result.groups or [] for period in _uncertain_periods(result)]
    columns: list[Column[tuple[Group, int]]] = [
        Column("Group", lambda pair: short(pair[0].name), "text"),
        Column("Volcanoes", lambda pair: f"{pair[0].volcanoes:,}"),
        Column("Period", lambda pair: labels[pair[1]]),
        Column("Share recorded", lambda pair: percent(pair[0].recording[pair[1]].mean)),
        Column(
            result.new_volcano.rate.interval_name,
            lambda pair: pair[0].recording[pair[1]].interval_text(percent),
        ),
    ]
    return Table.of("Recording by group", pairs, columns) if pairs else None


def _dates_chart(record: DatedRecord) -> Chart:
    starts, ends, counts, expected = np.array(
        [(each.start, each.end + 1, each.eruptions, each.expected) for each in record.by_decade]
    ).T

    def draw(figure: "Figure") -> None:
        [panel] = axes.panels(figure, 1)
        years = ends - starts
        panel.bar(starts, counts / years, years, align="edge", color=axes.PALE_BLUE, label="Recorded")
        panel.hlines(expected / years, starts, ends, color=axes.BLUE, label="At steady rates")
        if record.steady_from is not None:
            label = f"No trend from {record.steady_from}"
            panel.axvline(record.steady_from, color=axes.VERMILION, linestyle="--", label=label)
        panel.set(xlabel="Year", ylabel="Recorded eruptions a year")
        panel.xaxis.set_major_formatter("{x:.0f}")
        axes.whole_ticks(panel)
        axes.legend(figure)

    caption = (
        "The bars are the dated eruptions of all the fitted volcanoes. The model takes them to scatter about "
        "the solid line. A rise toward the present usually means that recording improved."
    )
    return Chart("record", "Eruptions against time", caption, 2.9, draw)


def steadiness_blocks(record: DatedRecord | None) -> list[Block]:
    if record is None:
        return []
    tests = [(title, test) for name, title in DATE_TESTS.items() if (test := getattr(record, name))]
    columns: list[Column[tuple[str, DateTest]]] = [
        Column("Test", lambda pair: pair[0], "text"),
        Column("Standard deviations from steady", lambda pair: number(pair[1].statistic)),
        Column("P", lambda pair: p_value(pair[1].decision.p_value, record.significance)),
        Column("Result", lambda pair: "Rejects" if pair[1].decision.rejected else "Passes", "outcome"),
    ]
    years = listed([span_label(span.start, span.end) for span in record.tested])
    note = f"They use {years}, whose recording was given as known. {p_note(record.significance)}"
    table = Table.of(
        "Tests of steady rates", tests, columns, note=note, mark=lambda p: p[1].decision.rejected
    )
    return [_dates_chart(record), table if tests else None]
