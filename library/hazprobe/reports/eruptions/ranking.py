"""A ranking of volcanoes as numbers, as a chart and as tables."""

from collections.abc import Callable, Sequence
from typing import Any

from hazprobe.reports import axes, charts
from hazprobe.reports.axes import Panel
from hazprobe.reports.page import IN_TABLE, Block, Table
from hazprobe.results.eruptions.ranking import RankedT, Ranking
from hazprobe.wording import counted, percent

_ERUPTING_NOTE = (
    "An eruption of some size was going on at these when the record ends. Their chances are those of a new "
    "eruption's start, and say nothing of the one in progress. A long eruption counts once, so a low chance "
    "here does not mean that the volcano is quiet."
)
_MOST_DRAWN = 20


def tie_note(ranking: Ranking[Any]) -> str:
    apart = " Volcanoes in eruption are listed apart, so their ranks are missing." * bool(ranking.erupting)
    return f"An equals sign marks a tie, within which the order means nothing.{apart}"


def highest_chance(ranking: Ranking[RankedT], name: Callable[[RankedT], str]) -> list[tuple[str, str]]:
    if not ranking.others:
        return []
    first, of_rest = ranking.others[0], " of those not in eruption" * bool(ranking.erupting)
    place = name(first) if (sharing := ranking.sharing[first.rank]) == 1 else f"each of {sharing:,} volcanoes"
    return [(percent(first.eruption_probability), f"the highest chance{of_rest}, at {place}")]


def number_in_eruption(ranking: Ranking[Any], last_year: int) -> list[tuple[str, str]]:
    count = sum(row.volcanoes for row in ranking.erupting)
    return [(f"{count:,}", f"in eruption at the end of {last_year}, and listed apart")] * bool(count)


def ranking_tables(
    ranking: Ranking[RankedT], last_year: int, add_columns: Callable[[Table[RankedT]], None], note: str = ""
) -> list[Block]:
    """Tabulate the volcanoes in eruption and the ranked ones, with the same columns but for the rank."""
    erupting = Table(f"In eruption at the end of {last_year}", ranking.erupting, _ERUPTING_NOTE)
    add_columns(erupting)
    ranked = Table("The ranked list", ranking.others, note + tie_note(ranking), rest_in=IN_TABLE)
    ranked.column("Rank", ranking.place)
    add_columns(ranked)
    return [erupting, ranked]


def _lines(ranking: Ranking[RankedT], label: Callable[[RankedT], str]) -> list[tuple[RankedT, str]]:
    """A tie that does not fit takes one line, so that none of its volcanoes seems to lead it."""
    lines = [(row, f"{ranking.place(row)}: {label(row)}") for row in ranking.others[:_MOST_DRAWN]]
    if len(ranking.others) > _MOST_DRAWN and (row := ranking.others[_MOST_DRAWN]).rank == lines[-1][0].rank:
        lines = [line for line in lines if line[0].rank != row.rank]
        lines.append((row, f"{ranking.place(row)}: Each of {ranking.sharing[row.rank]:,} volcanoes"))
    return lines


def ranking_chart(
    ranking: Ranking[RankedT],
    horizon_years: float,
    label: Callable[[RankedT], str],
    bar: tuple[str, Callable[[RankedT], Sequence[float]]] | None,
    caption: str,
) -> Block:
    """`bar` holds the name of an interval, and a function that gives a row's two ends."""
    lines, within = _lines(ranking, label), f"within {counted(horizon_years, 'year')}"

    def draw(panel: Panel) -> None:
        places, chances = range(len(lines)), [row.eruption_probability for row, _ in lines]
        panel.plot(chances, places, "o", color=axes.BLUE, label="Chance", zorder=3, clip_on=False)
        if bar:
            lows, highs = zip(*(bar[1](row) for row, _ in lines), strict=True)
            panel.hlines(places, lows, highs, color=axes.PALE_BLUE, linewidth=6, label=bar[0])
        panel.set_xlim(0, min(1.0, 1.05 * panel.dataLim.x1) or 1)
        panel.set_xlabel(f"Each one's chance of erupting {within}")
        panel.locator_params(axis="x", nbins=5)
        axes.percent_scale(panel, "x")
        axes.label_rows(panel, [text for _, text in lines], [percent(each) for each in chances])

    caption = f"A dot is the chance of at least one eruption {within}.{caption} {tie_note(ranking)}"
    if lines and ranking.others[-1].rank > lines[-1][0].rank:
        caption += f" These are the first of {len(ranking.others):,} rows."
    title = f"Volcanoes{' not in eruption,' * bool(ranking.erupting)} by chance of eruption"
    return charts.one_panel("ranking", title, caption, axes.list_height(len(lines)), draw) if lines else None
