"""Curves of return period against size, and each volcano's rank at each size."""

from collections.abc import Sequence

from hazprobe.findings.eruptions.frequency_magnitude import place_of, years_between, years_interval
from hazprobe.findings.eruptions.horizon import years_ahead
from hazprobe.reports import axes, charts
from hazprobe.reports.axes import Figure, Panel
from hazprobe.reports.eruptions.directory import (
    IN_DIRECTORY,
    MOST_RANKED,
    Chance,
    Listed,
    directory_section,
    size_heading,
)
from hazprobe.reports.eruptions.volcano_map import Located, volcano_map
from hazprobe.reports.page import Block, Chart, Section, Table
from hazprobe.results.distributions import SampledDistribution
from hazprobe.results.eruptions import frequency_magnitude as results
from hazprobe.results.eruptions.frequency_magnitude import (
    LEADING_SIZE,
    MIN_VEI,
    FrequencyMagnitudeResult,
    RankedSize,
)
from hazprobe.wording import percent, short

PLACES = range(len(MIN_VEI))
TICKS = [f"{vei}+" if vei else "any" for vei in MIN_VEI]
SIZE_AXIS = "Size of eruption: this VEI or more"
YEARS_AXIS = "Return period, years"
_LONGEST_DRAWN = 1e8

CHANCE_AND_PERIOD = (
    "A chance cannot be worked out from the return period beside it. The return period is a median of the "
    "long run; the chance follows the present rate, and averages over all the rates that are possible."
)

_MOST_RANKED = 8
_MOST_CURVES = 12
_MOST_VECTOR_CURVES = 300


def return_period(rate: float) -> float:
    return 1 / max(rate, 1 / _LONGEST_DRAWN)


def draw_curve(panel: Panel, rates: Sequence[SampledDistribution], label: str = "Median") -> None:
    if name := rates[0].interval_name:
        longest, shortest = zip(*(map(return_period, rate.interval) for rate in rates), strict=True)
        panel.fill_between(PLACES, shortest, longest, color=axes.PALE_BLUE, linewidth=0, label=name)
    medians = [return_period(rate.median) for rate in rates]
    panel.plot(PLACES, medians, "o-", color=axes.BLUE, ms=3.5, label=label)
    panel.set_xticks(PLACES, TICKS)


def share_years_scale(panels: Sequence[Panel], most_ticks: int) -> None:
    low, high = min(panel.dataLim.y0 for panel in panels), max(panel.dataLim.y1 for panel in panels)
    for panel in panels:
        axes.log_scale(panel, "y", low / 1.5, high * 1.5, most_ticks)


def _name(volcano: results.VolcanoCurve, most: int) -> str:
    return short(volcano.name or volcano.id, most) or "Unnamed"


def _leaders(
    result: FrequencyMagnitudeResult, k: int, count: int, most: int
) -> list[tuple[str, results.VolcanoCurve]]:
    """Return a label and a volcano for each of the first ranks. Tied volcanoes are one entry."""
    ranking = result.ranking(k)
    by_rank = {each.rank: each.curve for each in ranking.others}

    def label(rank: int) -> str:
        sharing = ranking.sharing[rank]
        return (
            _name(by_rank[rank], most) + "*" * bool(by_rank[rank].erupting)
            if sharing == 1
            else f"({sharing:,} tied)"
        )

    return [(f"{rank:,}. {label(rank)}", by_rank[rank]) for rank in list(by_rank)[:count]]


def leaders_chart(result: FrequencyMagnitudeResult) -> Block:
    if len(result.volcanoes) == 1:
        return None
    within = f"in {years_ahead(result.starts, result.horizon_years)}"
    leaders = [_leaders(result, k, _MOST_RANKED, 17) for k in PLACES]

    def draw(figure: Figure) -> None:
        for k, panel in enumerate(axes.panels(figure, len(leaders), 2, lists=True)):
            chances = [volcano.sizes[k].eruption_probability for _, volcano in leaders[k]]
            panel.barh(range(len(chances)), chances, 0.6, color=axes.BLUE)
            axes.label_rows(panel, [label for label, _ in leaders[k]], list(map(percent, chances)))
            panel.set(xticks=[], title=results.size_words(result.sizes[k].min_vei) if k else "Any size")
            panel.grid(False)
        figure.supxlabel(f"Each one's chance of an eruption of that size {within}")

    caption = (
        "Each panel has its own scale. A volcano's rate of large eruptions is seldom known to better than a "
        "factor of several, so neighbours in a list could well change places. Volcanoes of one type and "
        "region with equal records are tied. A star marks one that is in eruption: its chance is that of a "
        "new eruption."
    )
    height = 3 * (axes.list_height(max(map(len, leaders))) - 0.8)
    return Chart("ranking", f"The leaders among {place_of(result)}", caption, height, draw)


def curves_chart(result: FrequencyMagnitudeResult) -> Block:
    leaders = _leaders(result, LEADING_SIZE, _MOST_CURVES, 16)

    def draw(figure: Figure) -> None:
        panels = axes.panels(figure, len(leaders))
        for panel, (label, volcano) in zip(panels, leaders, strict=True):
            draw_curve(panel, [size.rate for size in volcano.sizes])
            panel.set_title(label)
            panel.label_outer()
        share_years_scale(panels, 5)
        figure.supxlabel(SIZE_AXIS)
        figure.supylabel(YEARS_AXIS)
        axes.legend(figure)

    caption = (
        "The first volcanoes by their chance of VEI 4 or more. The lower edge of a "
        "band is the most frequent that is plausible. Curves are cut off at 100 million years."
    )
    title = f"Each one's return periods, at {place_of(result)}"
    return Chart("volcanoes", title, caption, axes.grid_height(len(leaders)), draw)


def all_curves_chart(result: FrequencyMagnitudeResult) -> Block:
    """Draw all the median curves together, if `curves_chart` has no room for them all."""
    distinct = dict.fromkeys(tuple(size.rate.median for size in each.sizes) for each in result.volcanoes)
    if len(distinct) <= _MOST_CURVES:
        return None

    def draw(panel: Panel) -> None:
        # As lines, the world's curves would swell the page's file.
        label, is_crowd = "One volcano's median", len(distinct) > _MOST_VECTOR_CURVES
        for medians in distinct:
            years = list(map(return_period, medians))
            panel.plot(
                PLACES, years, color=axes.GREY, alpha=0.3, linewidth=0.7, label=label, rasterized=is_crowd
            )
        draw_curve(panel, [size.rate for size in result.sizes], "All together")
        share_years_scale([panel], 6)
        panel.set(xlabel=SIZE_AXIS, ylabel=YEARS_AXIS)

    caption = "Tied volcanoes share a line. To draw one with a band of its own, name it in report_on."
    return charts.one_panel("all-volcanoes", f"Every curve of {place_of(result)}", caption, 3.9, draw)


def map_chart(result: FrequencyMagnitudeResult) -> Block:
    places = (
        Located(each.lon, each.lat, each.name, each.sizes[LEADING_SIZE].eruption_probability, each.erupting)
        for each in result.volcanoes
    )
    size, years = results.size_words(MIN_VEI[LEADING_SIZE]), years_ahead(result.starts, result.horizon_years)
    return volcano_map(places, f"an eruption of {size} in {years}", result.complete_period.end)


def volcano_table(result: FrequencyMagnitudeResult) -> Block:
    ranking, years = result.ranking(), years_ahead(result.starts, result.horizon_years)

    def leading(each: RankedSize) -> results.VolcanoSize:
        return each.curve.sizes[LEADING_SIZE]

    title = f"The ranks at VEI 4 or more, among {place_of(result)}"
    table = Table(title, ranking.others, most=MOST_RANKED, rest_in=IN_DIRECTORY)
    table.column("Rank", ranking.place)
    table.text("Volcano", lambda each: _name(each.curve, 60) + " (in eruption)" * bool(each.curve.erupting))
    table.column(f"Chance in {years}", lambda each: percent(each.eruption_probability))
    table.column("Median return period, years", lambda each: years_between(leading(each).rate.median))
    table.column(result.sizes[0].rate.interval_name, lambda each: years_interval(leading(each).rate))
    table.note = f"An equals sign marks a tie. {CHANCE_AND_PERIOD}"
    return table


def directory(result: FrequencyMagnitudeResult) -> Section:
    def chance(size: results.VolcanoSize) -> Chance:
        return Chance(size.eruption_probability, size.interval, f"{years_between(size.rate.median)} years")

    curves = (each.curve for each in result.ranking().others)
    volcanoes = [
        Listed(_name(each, 60), each.erupting, [short(each.country, 60)], list(map(chance, each.sizes)))
        for each in curves
    ]
    note = f"The last line is the median return period. {CHANCE_AND_PERIOD}"
    years = years_ahead(result.starts, result.horizon_years)
    return directory_section(years, list(map(size_heading, MIN_VEI)), volcanoes, note)
