"""The figures of an ontological test: figures 1 to 3 of [MJ14], the years and the map."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from hazprobe.findings.hazard.levels import exceeding
from hazprobe.reports import axes, charts
from hazprobe.reports.axes import Panel
from hazprobe.reports.hazard.ontological_view import Featured, ResultView, place_name, stands_out
from hazprobe.reports.maps import Mark, Style, marks_map
from hazprobe.reports.page import Block
from hazprobe.results.hazard.levels import LevelName
from hazprobe.results.hazard.ontological_test import BranchCurves, OntologicalResult, RowTest
from hazprobe.wording import counted, exact, percent, short

_MOST_SITES = 4
_MOST_COLUMNS = 2
"""A third column would leave no room for the sites' names."""
_LOWEST_SHARE = 1e-4
"""The curves are drawn down to this share of the mean hazard at the threshold."""

_CURVES: dict[str | None, str] = {
    "branches": "Each grey line is one branch: one expert view of how often each level is exceeded. Of a "
    "large ensemble, some are drawn, from the lowest to the highest. The test uses their values at the "
    "dashed line.",
    "statistics": "The curves say how often each level is exceeded. The grey ones are drawn from the model's "
    "published spread about its mean. The test uses their values at the dashed line.",
    "mean": "The curve says how often each level is exceeded. The model gives only this mean, and the test "
    "uses its value at the dashed line.",
}

_MOST_NAMED = 12
_NONE = Style("No exceedance", ".", axes.GREY)
_UP_TO = {
    0.5: Style("Up to half the expected", "v", axes.BLUE),
    2: Style("Half to twice", "s", axes.PALE_GREY),
    5: Style("2 to 5 times", "^", "#f0b67f"),
}
_MORE = Style("Over 5 times", "D", axes.VERMILION)


def _draw_curves(panel: Panel, curves: BranchCurves, tested: list[float], result: OntologicalResult) -> None:
    values = np.array([curves.mean, *curves.branches])
    floor = _LOWEST_SHARE * float(np.interp(max(tested), curves.levels, curves.mean))
    levels, marker = curves.levels, "o" * (len(curves.levels) == 1)
    if result.basis != "mean":
        label = "Branches" if result.has_branches else "The published spread"
        panel.plot(levels, values[1:].T, marker=marker, color=axes.PALE_GREY, linewidth=0.9, label=label)
    panel.plot(levels, values[0], marker=marker, color=axes.BLUE, linewidth=2.2, label="Mean hazard")
    for level in tested:
        panel.axvline(level, color=axes.INK, linestyle="--", linewidth=1.1, label="Threshold")
    if (positive := values[values > 0]).size:
        axes.log_scale(panel, "y", max(positive.min(), floor) / 1.5, positive.max() * 1.5)
    else:
        axes.chance_scale(panel)
    if result.is_ratio and min(curves.levels) > 0:
        axes.log_scale(panel, "x", min(curves.levels) / 1.1, max(curves.levels) * 1.1)


def _site_of(row: RowTest) -> object:
    return row.site, row.lon, row.lat, row.imt


def curves_chart(view: ResultView) -> Block:
    result = view.result
    sites: dict[object, tuple[RowTest, BranchCurves]] = {}
    for _, row in view.rows:
        if row.figures and row.figures.curves:
            sites.setdefault(_site_of(row), (row, row.figures.curves))
    shown = list(sites)[:_MOST_SITES]

    def draw(panel: Panel, place: object) -> None:
        row, curves = sites[place]
        here = (test for test in result.tests if _site_of(test) == place)
        levels = sorted({test.threshold / test.site_factor for test in here if test.threshold is not None})
        _draw_curves(panel, curves, levels[:: 1 + len(levels) // 50], result)
        measure = f"{short(row.imt, 12)} ({short(row.unit, 8)})" if row.imt and not result.imt else ""
        panel.set_title(", ".join(filter(None, [place_name(row, 24 - len(measure) // 2), measure])))

    caption = _CURVES.get(result.basis, _CURVES["branches"])
    if any(test.site_factor != 1 for test in result.tests):
        caption += " That line is the threshold divided by the station's site factor."
    if len(shown) < len(set(map(_site_of, result.tests))):
        caption += " Only the sites with the smallest P values are drawn."
    unit = f" ({short(result.unit, 20)})" if result.unit not in (None, result.imt) else ""
    labels = f"{short(result.imt, 30) or 'Level'}{unit}", view.hazard_name
    return charts.grid("curves", "The hazard curves", caption, shown, draw, labels, extra_height=0.2)


def _draw_experts(panel: Panel, featured: Featured, view: ResultView) -> None:
    steps, fitted = featured.figures.branch_cdf, featured.figures.extended_cdf
    mean = featured.test.experts.mean
    if fitted:
        panel.plot(
            fitted.value, fitted.probability, color=axes.BLUE, label=f"{view.fitted_name} distribution"
        )
    if steps and view.result.has_branches:
        values, weights = [steps.value[0], *steps.value], [0, *steps.probability]
        panel.step(values, weights, where="post", color=axes.GREY, linewidth=0.8)
        panel.plot(steps.value, steps.probability, "o", color=axes.INK, markersize=2.8, label="Branches")
    panel.axvline(mean, color=axes.INK, linestyle=":", linewidth=1.2, label="Mean hazard")
    if featured.test.experts.sd <= 1e-3 * mean:
        panel.set_xlim((0, 2 * mean) if mean else (-0.02, 1))
    axes.chance_scale(panel)


def experts_chart(view: ResultView) -> Block:
    # Strata of one site share their experts, so one panel serves them all.
    distinct: dict[tuple[str, str], Featured] = {}
    for each in view.featured:
        distinct.setdefault((exact(each.test.experts.mean), exact(each.test.experts.sd)), each)
    shown = list(distinct.values())
    columns = min(len(shown), _MOST_COLUMNS)

    def draw(panel: Panel, featured: Featured) -> None:
        _draw_experts(panel, featured, view)
        if len(shown) > 1 or view.selection_note():
            panel.set_title(featured.name)

    caption = "How much of the experts' weight lies at or below each value of the hazard at the threshold."
    title = "The experts' uncertainty at the threshold"
    if not (view.result.has_branches or any(each.figures.extended_cdf for each in shown)):
        caption = "The model has no spread here, so all the weight lies on its mean."
    elif view.result.basis == "mean":
        title = "The uncertainty that is assumed at the threshold"
        caption = f"The model gives no spread, so the test assumes this {view.fitted_name} about its mean."
    elif not view.result.has_branches:
        caption += f" The {view.fitted_name} follows the spread that was given."
    elif any(each.figures.branch_cdf and each.figures.extended_cdf for each in shown):
        caption += f" The {view.fitted_name} is fitted to the branches, and should follow their steps."
    elif not any(each.figures.extended_cdf for each in shown):
        caption += " The branches agree, so there is one step."
    caption += view.selection_note()
    if len(shown) < len(view.featured):
        caption += " Tests with the same distribution share one panel."
    labels = view.hazard_name, "Weight at or below"
    return charts.grid("experts", title, caption, shown, draw, labels, extra_height=0.2, columns=columns)


def survival_chart(view: ResultView) -> Block:
    shown, calibrated = view.featured, bool(view.result.calibration)
    columns = min(len(shown), _MOST_COLUMNS)

    def draw(panel: Panel, each: Featured) -> None:
        survival, test = each.figures.survival, each.test
        counts, marker = survival.counts, "o" * (len(survival.counts) <= 15)
        panel.plot(counts, survival.mean_hazard, "--", color=axes.GREY, label="Mean hazard alone")
        if survival.deciding:
            label = "Before calibration" if calibrated else f"{view.fitted_name} alone, as in the paper"
            panel.plot(counts, survival.prior_predictive, ":", color=axes.INK, linewidth=1.2, label=label)
        tested, label = survival.deciding or survival.prior_predictive, "The ensemble, as tested"
        panel.plot(counts, tested, marker=marker, markersize=3, color=axes.BLUE, label=label)
        height = tested[counts.index(test.exceedances)]
        panel.axvline(test.exceedances, color=axes.VERMILION, linewidth=1)
        panel.plot(test.exceedances, height, "D", color=axes.VERMILION, clip_on=False, label="Observed")
        axes.chance_scale(panel)
        axes.whole_ticks(panel)
        panel.set_title(
            f"{each.name}\nChance of {test.exceedances:,} or more: {percent(test.tested.at_least)}"
        )

    caption = (
        "The solid line is the chance of each count or more, with all that the test allows for; the "
        "dashed line leaves that out. A diamond near 0% means more exceedances than the model expects; "
        "one far to the left of the fall means fewer. The next table leads from each chance to its P."
        f"{view.selection_note()}"
    )
    title, labels = "How likely the observed count was", (view.count_name, "Chance of this many or more")
    legend_columns = 2 if any(each.figures.survival.deciding for each in shown) else 3
    return charts.grid("survival", title, caption, shown, draw, labels, 0.5, columns, legend_columns)


def yearly_chart(view: ResultView) -> Block:
    network = view.result.network
    if not (network and network.by_year):
        return None
    years, observed, expected = np.array([(y.year, y.observed, y.expected) for y in network.by_year]).T

    def draw(panel: Panel) -> None:
        # A year in which no station ran is a step of no height.
        edges = np.union1d(years - 0.5, years + 0.5)
        steps = np.zeros((2, len(edges) - 1))
        steps[:, np.searchsorted(edges, years - 0.5)] = observed, expected
        axes.filled_steps(panel, steps[0], edges, "Seen")
        panel.stairs(
            steps[1], edges, color=axes.INK, linestyle="--", linewidth=1.4, baseline=None, label="Expected"
        )
        axes.year_scale(panel)
        panel.locator_params(axis="y", integer=True, min_n_ticks=2)
        panel.set_xlabel("Year")
        panel.set_ylabel("Exceedances" if view.counts_events else "Stations with an exceedance")

    levels: Sequence[LevelName] = view.result.by_level or [LevelName(threshold=network.threshold)]
    threshold = exceeding(view.result, levels[network.level])
    caption = (
        "The dashed line is what the mean hazard expects of the stations that ran in each year. One "
        f"{view.result.profile.event} can reach many stations, so a few tall years among empty ones are no "
        "fault of the model."
    )
    return charts.one_panel("years", f"Exceedances{threshold}, year by year", caption, 2.9, draw)


def _level(row: RowTest) -> object:
    return row.imt, row.return_period_years or row.threshold


def _mark(place: tuple[float, float], rows: list[RowTest], *, is_named: bool) -> Mark:
    """Counts at several thresholds are nested, so only the lowest is drawn."""
    first = min((row for row in rows if row.imt == rows[0].imt), key=lambda row: row.threshold or 0)
    drawn = [row for row in rows if _level(row) == _level(first)]
    seen, expected = sum(row.exceedances for row in drawn), sum(row.expected for row in drawn)
    fitting = (style for most, style in _UP_TO.items() if seen <= most * expected)
    style = next(fitting, _MORE) if seen else _NONE
    is_ringed = any(map(stands_out, rows))
    name = rows[0].site if is_named or is_ringed or style is _MORE else None
    return Mark(*place, style, max(seen, expected), name or "", is_ringed)


def map_chart(view: ResultView) -> Block:
    places: dict[tuple[float, float], list[RowTest]] = defaultdict(list)
    for _, row in sorted(view.rows, key=lambda pair: pair[1].imt != view.result.tests[0].imt):
        if row.lon is not None and row.lat is not None:
            places[row.lon, row.lat].append(row)
    if len(places) < 2:
        return None
    marks = [_mark(place, rows, is_named=len(places) <= _MOST_NAMED) for place, rows in places.items()]
    caption = (
        "Each mark sets a site's count against the expected one, and is larger where either is. Where little "
        f"is expected, a single exceedance is many times that, and one {view.result.profile.event} marks all "
        "the sites near it. Only a ring says that a site rejects the model."
    )
    if any(len({row.site for row in rows}) > 1 for rows in places.values()):
        caption += " Stations at one spot share a mark, so the key counts fewer than were tested."
    if any(len(set(map(_level, rows))) > 1 for rows in places.values()):
        caption += " A site with several thresholds shows its lowest" + (
            ", of the first measure." if view.result.tests[0].imt and not view.result.imt else "."
        )
    if unplaced := sum(test.lon is None for test in view.result.tests):
        caption += f" Not shown, for lack of coordinates: {counted(unplaced, 'row')}."
    styles = [_NONE, *_UP_TO.values(), _MORE]
    return marks_map("Seen over expected, at each site", caption, styles, marks, "Rejects the model")
