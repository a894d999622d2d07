"""The eruptions against time, and whether their dates agree with steady rates."""

from typing import TYPE_CHECKING

import numpy as np

from hazprobe.processes.eruptions.models.results import DatedRecord, DateTest
from hazprobe.processes.eruptions.report import DATE_TESTS, span_label
from hazprobe.reports import axes
from hazprobe.reports.page import Block, Chart, Column, Table
from hazprobe.reports.verdicts import p_note
from hazprobe.wording import listed, number, p_value

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _chart(record: DatedRecord) -> Chart:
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


def blocks(record: DatedRecord | None) -> list[Block]:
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
    return [_chart(record), table if tests else None]
