"""A ranking of volcanoes as numbers, as a chart and as tables."""

from collections.abc import Callable, Sequence
from typing import Any

from hazprobe.reports import axes, charts
from hazprobe.reports.axes import Panel
from hazprobe.reports.eruptions.directory import IN_DIRECTORY, MOST_RANKED
from hazprobe.reports.page import IN_TABLE, MOST_ROWS, Block, Table
from hazprobe.results.eruptions.ranking import RankedT, Ranking
from hazprobe.wording import counted, percent

_ERUPTING_NOTE = (
    "An eruption of some size was going on at these when the record ends. Their chances are those of a new "
    "eruption's start, and say nothing of the one in progress. A long eruption counts once, so a low chance "
    "here does not mean that the volcano is quiet."
)
_MOST_DRAWN = 20
_MARKS = {False: ("o", axes.BLUE, "Chance"), True: ("^", axes.VERMILION, "In eruption")}
_TIES = "An equals sign marks a tie, within which the order means nothing."


def tie_note(ranking: Ranking[Any]) -> str:
    apart = " Volcanoes in eruption are listed apart, so their ranks are missing." * bool(ranking.erupting)
    return _TIES + apart


def highest_chance(ranking: Ranking[RankedT], name: Callable[[RankedT], str]) -> list[tuple[str, str]]:
    first = ranking.ordered[0]
    sharing = sum(row.volcanoes for row in ranking.ordered if row.rank == first.rank)
    place = name(first) + ", in eruption" * bool(first.erupting)
    place = place if sharing == 1 else f"each of {sharing:,} volcanoes"
    return [(percent(first.eruption_probability), f"the highest chance, at {place}")]


def with_those_in_eruption(headline: str, ranking: Ranking[Any], last_year: int) -> str:
    aside = ranking.in_eruption_asides(last_year)[0]
    return f"{headline}. {aside}." if aside else headline


def number_in_eruption(ranking: Ranking[Any], last_year: int) -> list[tuple[str, str]]:
    count = sum(row.volcanoes for row in ranking.erupting)
    return [(f"{count:,}", f"in eruption at the end of {last_year}")] * (count > 0 and len(ranking.rows) > 1)


def ranking_tables(
    ranking: Ranking[RankedT],
    last_year: int,
    add_columns: Callable[[Table[RankedT]], None],
    note: str = "",
    *,
    has_directory: bool = False,
) -> list[Block]:
    """Tabulate the volcanoes in eruption and the ranked ones, with the same columns but for the rank.

    The ranked list is short if the report `has_directory` of all the volcanoes.
    """
    most, rest_in = (MOST_RANKED, IN_DIRECTORY) if has_directory else (MOST_ROWS, IN_TABLE)
    erupting = Table(
        f"In eruption at the end of {last_year}", ranking.erupting, note + _ERUPTING_NOTE, rest_in=IN_TABLE
    )
    add_columns(erupting)
    ranked = Table("The ranked list", ranking.others, note + tie_note(ranking), most=most, rest_in=rest_in)
    ranked.column("Rank", ranking.place)
    add_columns(ranked)
    return [erupting, ranked]


def _lines(ranking: Ranking[RankedT], label: Callable[[RankedT], str]) -> list[tuple[RankedT, str]]:
    """A tie that does not fit takes one line, so that none of its volcanoes seems to lead it."""
    rows = ranking.ordered
    lines = [(row, f"{ranking.place(row)}: {label(row)}") for row in rows[:_MOST_DRAWN]]
    if len(rows) > _MOST_DRAWN and rows[_MOST_DRAWN].rank == (rank := lines[-1][0].rank):
        tied = [row for row in rows if row.rank == rank]
        tied = [row for row in tied if not row.erupting] or tied
        lines = [line for line in lines if line[0].rank != rank]
        lines.append((tied[0], f"={rank:,}: Each of {sum(each.volcanoes for each in tied):,} volcanoes"))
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
        for erupting, (marker, colour, name) in _MARKS.items():
            if own := [place for place in places if bool(lines[place][0].erupting) == erupting]:
                marks = [chances[place] for place in own], own
                panel.plot(*marks, marker, color=colour, label=name, zorder=3, clip_on=False)
        if bar:
            lows, highs = zip(*(bar[1](row) for row, _ in lines), strict=True)
            panel.hlines(places, lows, highs, color=axes.PALE_BLUE, linewidth=6, label=bar[0])
        panel.set_xlim(0, min(1.0, 1.05 * panel.dataLim.x1) or 1)
        panel.set_xlabel(f"Each one's chance of erupting {within}")
        panel.locator_params(axis="x", nbins=5)
        axes.percent_scale(panel, "x")
        axes.label_rows(panel, [text for _, text in lines], [percent(each) for each in chances])

    caption = f"A mark is the chance that at least one eruption starts {within}.{caption} {_TIES}"
    if ranking.erupting:
        caption += " At a volcano in eruption it is the chance of a new one, and says nothing of that one."
    if ranking.ordered[-1].rank > lines[-1][0].rank:
        caption += f" These are the first of {len(ranking.rows):,} rows."
    title = "Volcanoes by chance of eruption"
    return charts.one_panel("ranking", title, caption, axes.list_height(len(lines)), draw)
