"""The chance that an eruption was recorded, by period and by group."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from hazprobe.processes.eruptions.posterior.models import Group, Margin, PosteriorResult
from hazprobe.processes.eruptions.report import period_labels
from hazprobe.reports import axes
from hazprobe.reports.intervals import Range
from hazprobe.reports.page import Chart, Column, Table
from hazprobe.wording import level, percent, short

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_GROUPS = 30
_MOST_PERIODS = 3
_TITLE = "The share of eruptions that were recorded"


def _uncertain_periods(result: PosteriorResult) -> list[int]:
    periods = enumerate(result.as_fitted["periods"])
    return [index for index, period in periods if isinstance(period["recording"], dict)]


def _draw_margins(panel: "Axes", margins: Sequence[Margin], fixed: Sequence[bool]) -> None:
    for row, (margin, is_fixed) in enumerate(zip(margins, fixed, strict=True)):
        marker, colour, label = ("s", axes.INK, "Assumed") if is_fixed else ("o", axes.BLUE, "Estimate")
        panel.plot(margin.mean, row, marker, color=colour, label=label, zorder=3, clip_on=False)
        if not is_fixed and (interval := Range.of(margin)):
            panel.hlines(row, *interval.ends(margin), color=axes.PALE_BLUE, linewidth=6, label=interval.label)
    panel.set_xlim(0, 1)
    axes.percent_scale(panel, "x")


def chart(result: PosteriorResult) -> Chart | None:
    uncertain, labels = _uncertain_periods(result), period_labels(result.as_fitted)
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


def _span(margin: Margin) -> str:
    interval = Range.of(margin)
    return " to ".join(map(percent, interval.ends(margin))) if interval else ""


def _span_heading(result: PosteriorResult) -> str:
    interval = Range.of(result.new_volcano.rate)
    return interval.label if interval else ""


def period_table(result: PosteriorResult) -> Table:
    labels, uncertain = period_labels(result.as_fitted), _uncertain_periods(result)
    margins = result.parameters.recording

    def estimate(index: int) -> str:
        if index not in uncertain:
            return f"{level(result.as_fitted['periods'][index]['recording'])}, assumed"
        return percent(margins[index].mean) if margins else "by group"

    columns: list[Column[int]] = [
        Column("Period", labels.__getitem__, "text"),
        Column("Eruptions in the record", lambda index: f"{result.data.eruptions[index]:,}"),
        Column("Share recorded", estimate),
        Column(_span_heading(result), lambda i: _span(margins[i]) if margins and i in uncertain else ""),
    ]
    return Table.of("Recording by period", range(len(labels)), columns)


def group_table(result: PosteriorResult) -> Table | None:
    labels = period_labels(result.as_fitted)
    pairs = [(group, period) for group in result.groups or [] for period in _uncertain_periods(result)]
    columns: list[Column[tuple[Group, int]]] = [
        Column("Group", lambda pair: short(pair[0].name), "text"),
        Column("Volcanoes", lambda pair: f"{pair[0].volcanoes:,}"),
        Column("Period", lambda pair: labels[pair[1]]),
        Column("Share recorded", lambda pair: percent(pair[0].recording[pair[1]].mean)),
        Column(_span_heading(result), lambda pair: _span(pair[0].recording[pair[1]])),
    ]
    return Table.of("Recording by group", pairs, columns) if pairs else None
