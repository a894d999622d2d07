"""Every volcano by name, with its chance at each size."""

from collections.abc import Sequence
from typing import NamedTuple

from hazprobe.reports.eruptions.sections import chance_span
from hazprobe.reports.page import IN_TABLE, OPEN_ROWS, Directory, Entry, Section
from hazprobe.wording import percent

MOST_RANKED = 100
"""A ranked list is this long at most, where every volcano can be found by its name."""
IN_DIRECTORY = f"“Find a volcano” and in {IN_TABLE}"


class Chance(NamedTuple):
    value: float
    interval: Sequence[float] | None
    remark: str = ""


class Listed(NamedTuple):
    name: str
    erupting: bool | None
    facts: Sequence[str | None]
    chances: Sequence[Chance]


def size_heading(min_vei: int | None) -> str:
    return f"VEI {min_vei}+" if min_vei else "Any size"


def _lines(chance: Chance) -> list[str]:
    """The interval's line has no room for words or signs."""
    interval = chance_span(chance.interval).replace("%", "").replace("under ", "<").replace("over ", ">")
    return [percent(chance.value), *filter(None, [interval, chance.remark])]


def directory_section(years: str, sizes: Sequence[str], volcanoes: Sequence[Listed], note: str) -> Section:
    """`volcanoes` come by rank, so that those which a page has no room for are the least likely."""
    entries = [
        Entry(
            each.name,
            ", ".join(filter(None, each.facts)),
            list(map(_lines, each.chances)),
            "In eruption" * bool(each.erupting),
        )
        for each in sorted(volcanoes, key=lambda each: not each.erupting)
    ]
    guide = f"Each figure is the chance that an eruption of that size or larger starts in {years}."
    if volcanoes[0].chances[0].interval:
        guide += (
            " Under it is its 90% interval, in percent: how far the chance could move if the volcano's true "
            "rate were known. A chance is a mean, so at a quiet volcano it can lie near the top of that, or "
            "above."
        )
    look_up = "Open a letter to see its volcanoes." if len(entries) > OPEN_ROWS else None
    title = "Find a volcano: its chances by size" if len(entries) > 1 else "The chances by size"
    return Section(title, [f"{guide} {note}", look_up, Directory("Volcano", sizes, entries)])
