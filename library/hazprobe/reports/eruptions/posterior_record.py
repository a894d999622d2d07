"""How complete the record is, and whether its dates agree with steady rates."""

from collections.abc import Sequence

import numpy as np

from hazprobe.reports import axes, charts
from hazprobe.reports.axes import Figure, Panel
from hazprobe.reports.eruptions.sections import period_labels, recording_table, years_label
from hazprobe.reports.page import Block, Chart, Table
from hazprobe.reports.verdicts import p_note
from hazprobe.results.eruptions.fit import DATE_TESTS, DatedRecord
from hazprobe.results.eruptions.posterior import Group, Margin, PosteriorResult
from hazprobe.schema import Model
from hazprobe.wording import level, listed, number, p_value, percent, short

_MOST_GROUPS = 30
_MOST_PERIODS = 3
_TITLE = "The share of eruptions that were recorded"


def _uncertain_periods(result: PosteriorResult) -> list[int]:
    return [index for index, each in enumerate(result.fitted_periods) if isinstance(each.recording, Model)]


def _draw_margins(panel: Panel, margins: Sequence[Margin], fixed: Sequence[bool]) -> None:
    for row, (margin, is_fixed) in enumerate(zip(margins, fixed, strict=True)):
        marker, colour, label = ("s", axes.INK, "Assumed") if is_fixed else ("o", axes.BLUE, "Mean")
        panel.plot(margin.mean, row, marker, color=colour, label=label, zorder=3, clip_on=False)
        if not is_fixed and margin.interval:
            low, high = margin.interval
            panel.hlines(row, low, high, color=axes.PALE_BLUE, linewidth=6, label=margin.interval_name)
    panel.set_xlim(0, 1)
    axes.percent_scale(panel, "x")


def recording_chart(result: PosteriorResult) -> Block:
    uncertain, labels = _uncertain_periods(result), period_labels(result)
    if not uncertain:
        return None
    if result.groups:
        return _group_chart(result.groups, {index: labels[index] for index in uncertain})

    def draw(panel: Panel) -> None:
        fixed = [index not in uncertain for index in range(len(labels))]
        _draw_margins(panel, result.parameters.recording or [], fixed)
        axes.label_rows(panel, labels)
        panel.set_xlabel("Chance that an eruption was recorded")

    caption = (
        "At 100% the record is complete; at 50%, half of the eruptions are missing from it. "
        "The rates in this report allow for what is missing."
    )
    return charts.one_panel("recording", _TITLE, caption, axes.list_height(len(labels)), draw)


def _group_chart(groups: Sequence[Group], uncertain: dict[int, str]) -> Block:
    periods = list(uncertain)[:_MOST_PERIODS]
    largest = sorted(groups, key=lambda group: -group.volcanoes)[:_MOST_GROUPS]
    shown = sorted(largest, key=lambda group: -group.recording[periods[0]].mean)

    def draw(figure: Figure) -> None:
        panels = axes.panels(figure, len(periods), len(periods), lists=True)
        for panel, period in zip(panels, periods, strict=True):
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


def period_table(result: PosteriorResult) -> Block:
    margins, periods = result.parameters.recording, result.fitted_periods

    def share(index: int) -> Margin | str:
        if not isinstance(recording := periods[index].recording, Model):
            return f"{level(recording)}, assumed"
        return margins[index] if margins else "by group"

    return recording_table([(each, result.data.eruptions[i], share(i)) for i, each in enumerate(periods)])


def group_table(result: PosteriorResult) -> Block:
    labels, interval = period_labels(result), result.new_volcano.rate.interval_name
    pairs = [(group, period) for group in result.groups or [] for period in _uncertain_periods(result)]
    table = Table("Recording by group", pairs)
    table.text("Group", lambda pair: short(pair[0].name))
    table.count("Volcanoes", lambda pair: pair[0].volcanoes)
    table.column("Period", lambda pair: labels[pair[1]])
    table.column("Mean share recorded", lambda pair: percent(pair[0].recording[pair[1]].mean))
    table.column(interval, lambda pair: pair[0].recording[pair[1]].interval_text(percent))
    return table


def _dates_chart(record: DatedRecord) -> Block:
    starts, ends, counts, expected = np.array(
        [(each.start, each.end + 1, each.eruptions, each.expected) for each in record.by_decade]
    ).T

    def draw(panel: Panel) -> None:
        years = ends - starts
        panel.bar(starts, counts / years, years, align="edge", color=axes.PALE_BLUE, label="Recorded")
        panel.hlines(expected / years, starts, ends, color=axes.BLUE, label="At steady rates")
        if record.steady_from is not None:
            label = f"No trend from {record.steady_from}"
            panel.axvline(record.steady_from, color=axes.VERMILION, linestyle="--", label=label)
        panel.set(xlabel="Year", ylabel="Recorded eruptions a year")
        axes.year_scale(panel)

    caption = (
        "The bars are the dated eruptions of all the fitted volcanoes. The model takes them to scatter about "
        "the solid line. A rise toward the present usually means that recording improved."
    )
    return charts.one_panel("record", "Eruptions against time", caption, 2.9, draw)


def steadiness_blocks(record: DatedRecord | None) -> list[Block]:
    if record is None:
        return []
    tests = [(title, test) for name, title in DATE_TESTS.items() if (test := getattr(record, name))]
    table = Table("Tests of steady rates", tests)
    table.text("Test", lambda pair: pair[0])
    table.column("Standard deviations from steady", lambda pair: number(pair[1].statistic))
    table.column("P", lambda pair: p_value(pair[1].decision.p_value, record.significance))
    table.outcome(lambda pair: "Rejects" if pair[1].decision.rejected else "Passes")
    years = listed([years_label(span) for span in record.tested])
    table.note = f"They use {years}, whose recording was given as known. {p_note(record.significance)}"
    return [_dates_chart(record), table]
