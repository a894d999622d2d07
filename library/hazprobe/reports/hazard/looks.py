"""A standing test: the running total between its bounds, and the verdict after each year."""

import numpy as np

from hazprobe.findings.hazard.levels import level_name
from hazprobe.reports import axes, charts
from hazprobe.reports.axes import Panel
from hazprobe.reports.page import Section, Table
from hazprobe.results.hazard.levels import Looks, LookTotal
from hazprobe.results.hazard.ontological_test import OntologicalResult
from hazprobe.wording import expected_count, p_value

_MOST_PANELS = 6


def looks_section(result: OntologicalResult, looks: Looks) -> Section:
    by_level: dict[int, dict[int, LookTotal]] = {}
    for year in looks.years:
        for total in year.totals:
            by_level.setdefault(total.level, {})[year.year] = total
    least_likely = sorted(by_level, key=lambda level: min(each.p_value for each in by_level[level].values()))

    def draw(panel: Panel, level: int) -> None:
        years, totals = np.array(list(by_level[level])), by_level[level].values()
        seen, expected = np.array([(each.observed, each.expected) for each in totals]).T
        least, most = np.array([each.bounds for each in totals], dtype=float).T
        top = 1.1 * np.nanmax([*seen, *expected, *most, 1])
        edges = np.r_[years - 0.5, years[-1] + 0.5]
        panel.stairs(
            np.nan_to_num(most, nan=top),
            edges,
            baseline=least,
            fill=True,
            color=axes.PALE_BLUE,
            label="Would pass",
        )
        panel.plot(years, expected, "--", color=axes.INK, linewidth=1.2, label="Expected")
        panel.plot(years, seen, "o-", color=axes.VERMILION, markersize=3, clip_on=False, label="Seen so far")
        if looks.first_rejected is not None:
            panel.axvline(looks.first_rejected, color=axes.GREY, linestyle=":", label="First rejection")
        panel.set(xlim=(looks.first - 0.5, looks.last + 0.5), ylim=(0, top))
        axes.year_scale(panel)
        panel.set_title(level_name(result, result.by_level[level]))

    caption = (
        "The model is rejected once a running total leaves its band, or once a single station stands out. "
        "The rejection stands even if the total comes back."
    )
    if result.network and result.network.stations > 1:
        caption += " The band widens in a year in which one event reaches many stations."
    if len(by_level) > _MOST_PANELS:
        caption += f" The {_MOST_PANELS} levels with the smallest P values are drawn."
    shown, labels = sorted(least_likely[:_MOST_PANELS]), ("Year of the look", "Running total")
    chart = charts.grid(
        "looks", "The running total, between its bounds", caption, shown, draw, labels, 0.3, legend_columns=4
    )

    drawn = by_level[least_likely[0]]
    table = Table("The verdict after each year", [year for year in looks.years if year.year in drawn])
    table.text("Year", lambda year: str(year.year))
    table.count("Seen", lambda year: drawn[year.year].observed)
    table.column("Expected", lambda year: expected_count(drawn[year.year].expected))
    table.column("Would pass", lambda year: _passing(*drawn[year.year].bounds))
    table.column("P so far", lambda year: p_value(year.p_value, result.asked.significance))
    table.outcome(lambda year: "Rejected" if year.rejected else "Not rejected", "Not rejected")
    table.note = "P is the smallest of any test so far, and allows for every planned look."
    if len(by_level) > 1:
        table.note += f" Counts are of one level: {level_name(result, result.by_level[least_likely[0]])}."
    return Section("The standing test", [chart, table], "looks")


def _passing(least: int, most: int | None) -> str:
    return f"{least:,} or more" if most is None else f"{least:,} to {most:,}"
