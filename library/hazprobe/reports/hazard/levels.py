"""Observed against predicted, from frequent levels to rare: the figures and the table of `by_level`."""

from collections.abc import Sequence

import numpy as np

from hazprobe.findings.hazard.levels import level_name, span_of
from hazprobe.inputs.hazard.intensity import ROMAN
from hazprobe.reports import axes, charts
from hazprobe.reports.axes import Panel
from hazprobe.reports.page import Block, Section, Table
from hazprobe.results.hazard.levels import Level
from hazprobe.results.hazard.model_comparison import ComparedLevel
from hazprobe.results.hazard.ontological_test import HazardResult
from hazprobe.wording import exact, expected_count, level, number, p_value, short

_MOST_MEASURES, _MOST_BARS = 6, 30
_WIDEST = 1000
"""The figures reach no further than this factor from what was expected."""


def levels_section(result: HazardResult, levels: Sequence[Level]) -> Section:
    """A result of format 1 or 2 has no levels."""
    if not levels:
        return Section("Observed against predicted", [])
    blocks = [_rates_chart(result, levels), _bias_chart(result, levels), _levels_table(result, levels)]
    return Section("Observed against predicted", [*blocks, _scores_table(result, levels)])


def _name(result: HazardResult, own: Level) -> str:
    return (
        ", ".join(filter(None, [level_name(result, own), short(own.stratum or own.region, 20)])) or "All rows"
    )


def _height(own: Level) -> float:
    return own.return_period_years or own.threshold or 0


def _draw_rates(panel: Panel, levels: Sequence[Level], is_ratio: bool) -> None:
    heights, years = np.array([(_height(each), each.years) for each in levels]).T
    expected = np.array([each.expected for each in levels]) / years
    band = np.array([each.expected_interval for each in levels]).T / years
    seen = np.array([each.observed for each in levels]) / years
    ends = np.array([each.bias.interval for each in levels if each.bias]).T * expected
    floor = max(min(filter(None, [*expected, *band[0], *ends[0]])), expected.min() / _WIDEST) / 2
    panel.fill_between(heights, *band, color=axes.PALE_BLUE, label="Model's range, 5% to 95%")
    panel.plot(heights, expected, color=axes.BLUE, linewidth=2, label="Mean hazard")
    if rival := [each.rival.expected for each in levels if isinstance(each, ComparedLevel)]:
        panel.plot(heights, rival / years, "--", color=axes.INK, linewidth=1.4, label="The rival's mean")
    panel.vlines(heights, np.maximum(ends[0], floor), ends[1], color=axes.VERMILION, linewidth=1.2)
    panel.plot(heights[seen > 0], seen[seen > 0], "D", color=axes.VERMILION, label="Observed")
    if not seen.all():
        panel.plot(
            heights[seen == 0], ends[1][seen == 0], "v", color=axes.VERMILION, label="None seen: upper limit"
        )
    if is_ratio or levels[0].return_period_years:
        axes.log_scale(panel, "x", heights[0] / 1.3, heights[-1] * 1.3)
    axes.log_scale(panel, "y", floor, 2 * max(ends.max(), band.max()))


def _rates_chart(result: HazardResult, levels: Sequence[Level]) -> Block:
    """Only levels that were asked for in one way share an axis, and one level alone is no curve."""
    by_period = any(each.return_period_years for each in levels)
    measures: dict[str | None, list[Level]] = {}
    for each in sorted(levels, key=_height):
        if (
            each.is_whole
            and each.bias
            and (each.return_period_years if by_period else each.threshold is not None)
        ):
            measures.setdefault(each.imt, []).append(each)
    in_order = [measures.get(imt, []) for imt in dict.fromkeys(each.imt for each in levels)]
    curves = [own for own in in_order if len(own) > 1]

    def draw(panel: Panel, own: list[Level]) -> None:
        _draw_rates(panel, own, result.is_ratio)
        if result.intensity:
            panel.set_xticks(
                degrees := [int(_height(each)) for each in own], [ROMAN[each - 1] for each in degrees]
            )
        panel.set_title(short(own[0].imt, 24))

    caption = (
        "Each mark is the rate that was seen at an average station, and its bar is the "
        f"{level(1 - result.asked.significance)} interval. The same records make every mark, so neighbouring "
        "marks tend to be high or low together."
    )
    if len(curves) > _MOST_MEASURES:
        caption += f" The first {_MOST_MEASURES} measures are drawn."
    across = (
        "Return period, in years"
        if by_period
        else f"Threshold ({short(levels[0].unit, 10)})".removesuffix(" ()")
    )
    labels = (
        across,
        "Exceedances a year" if result.asked.counting == "events" else "Annual chance of exceedance",
    )
    title = "Observed and predicted rates, by level"
    return charts.grid("levels", title, caption, curves[:_MOST_MEASURES], draw, labels, 0.6, legend_columns=3)


def _bias_chart(result: HazardResult, levels: Sequence[Level]) -> Block:
    every = [(each, each.bias) for each in levels if each.bias]
    if not (shown := every[:_MOST_BARS]):
        return None
    ends = [end for _, bias in shown for end in bias.interval if end]
    ends += [end / own.expected for own, _ in shown for end in own.expected_interval if end]
    low, high = max(min(0.5, *ends), 1 / _WIDEST) / 1.3, min(max(2, *ends), _WIDEST) * 1.3

    def draw(panel: Panel) -> None:
        for row, (own, bias) in enumerate(shown):
            band = np.clip(np.array(own.expected_interval) / own.expected, low, high)
            panel.hlines(row, *band, color=axes.PALE_BLUE, linewidth=10, label="Model's range, 5% to 95%")
            panel.hlines(row, *np.clip(bias.interval, low, high), color=axes.VERMILION, linewidth=1.4)
            mark = "<" if bias.factor < low else ">" if bias.factor > high else "D"
            label = "Seen over expected" if mark == "D" else "Off the scale"
            panel.plot(
                np.clip(bias.factor, low, high), row, mark, color=axes.VERMILION, clip_on=False, label=label
            )
        panel.axvline(1, color=axes.INK, linestyle="--", linewidth=1.1)
        axes.log_scale(panel, "x", low, high)
        axes.label_rows(
            panel, [_name(result, own) for own, _ in shown], [exact(bias.factor, 2) for _, bias in shown]
        )
        panel.set_xlabel("Multiple of the mean hazard's count")

    caption = (
        "Above 1, more was seen than the mean hazard expects. Each thin bar is a "
        f"{level(1 - result.asked.significance)} interval for its own factor. One that misses 1 is no "
        "rejection, since the verdict also allows for the model's range and for the number of tests."
    )
    if len(shown) < len(every):
        caption += f" The first {len(shown)} of {len(every):,} rows are drawn."
    return charts.one_panel(
        "bias", "Seen over expected, with its interval", caption, 0.2 + axes.list_height(len(shown)), draw
    )


def _levels_table(result: HazardResult, levels: Sequence[Level]) -> Block:
    def of_rival(own: Level) -> str:
        return expected_count(own.rival.expected) if isinstance(own, ComparedLevel) else ""

    table, significance = Table("The bias factors", levels), result.asked.significance
    table.text("Level", lambda own: _name(result, own))
    table.count("Stations", lambda own: own.stations)
    table.count("Seen", lambda own: own.observed)
    table.column("Expected", lambda own: expected_count(own.expected))
    table.column("Seen over expected", lambda own: exact(own.bias.factor, 2) if own.bias else "")
    table.column(f"{level(1 - significance)} interval", lambda own: span_of(own.bias) if own.bias else "")
    table.column("P", lambda own: p_value(own.decision.p_value, significance) if own.decision else "")
    table.column("Rival expected", of_rival)
    table.mark(lambda own: bool(own.decision and own.decision.rejected))
    table.note = "P is that of the level's least likely test, and allows for all the others."
    if not all(each.is_whole for each in levels):
        table.note += " Strata and regions are only described, and have none."
    return table


def _scores_table(result: HazardResult, levels: Sequence[Level]) -> Block:
    table = Table("Descriptive scores", [each for each in levels if each.stations > 1])
    table.text("Level", lambda own: _name(result, own))
    table.column("Stations that exceeded", lambda own: f"{own.scores.share_exceeded:.1%}")
    table.column("Expected", lambda own: f"{own.scores.share_expected:.1%}")
    table.column("M0", lambda own: f"{own.scores.m0:.3f}")
    table.column("M1", lambda own: number(own.scores.m1, 2))
    table.note = "M0 is the difference between the two shares (Stein, Spencer and Brooks, 2015)."
    if any(each.scores.m1 is not None for each in levels):
        table.note += (
            " M1 is the mean square of each station's largest value less its level, in the square of their "
            "unit. A record that is short beside the return period has a large M1 even if the model is right."
        )
    return table
