"""Volcanoes on a map, by their chance of erupting."""

from collections.abc import Iterable
from typing import NamedTuple

from hazprobe.reports import axes
from hazprobe.reports.maps import Mark, Style, marks_map
from hazprobe.reports.page import Block
from hazprobe.wording import counted

_BELOW = {
    0.01: Style("Under 1%", ".", axes.GREY),
    0.1: Style("1% to 10%", "s", axes.PALE_BLUE),
    0.5: Style("10% to 50%", "D", axes.BLUE),
}
_LIKELY = Style("50% or more", "*", axes.INK)
_ERUPTING = Style("In eruption", "^", axes.VERMILION)
LEAST_DEGREES = 3
"""A map of one volcano is this high, so that a coast is likely to show where it is."""


class Located(NamedTuple):
    lon: float | None
    lat: float | None
    name: str | None
    chance: float
    erupting: bool | None


def volcano_map(volcanoes: Iterable[Located], of_what: str, last_year: int) -> Block:
    """`of_what` follows "the chance of". A volcano in eruption is never drawn as a small mark."""
    every = sorted(volcanoes, key=lambda each: (not each.erupting, -each.chance))
    highest = max(each.chance for each in every)
    marks = []
    for lon, lat, name, chance, erupting in every:
        if lon is not None and lat is not None:
            style = next((style for most, style in _BELOW.items() if chance < most), _LIKELY)
            size = max(chance, highest / 2) if erupting else chance
            marks.append(Mark(lon, lat, _ERUPTING if erupting else style, size, name or ""))
    if not marks:
        return None
    caption = (
        f"A mark's shape and size show the chance of {of_what}, and not how far its effects would reach."
    )
    if every[0].erupting:
        caption += f" A triangle was in eruption at the end of {last_year}, whatever its chance of a new one."
    if unplaced := len(every) - len(marks):
        caption += f" Not shown, for lack of coordinates: {counted(unplaced, 'volcano', 'volcanoes')}."
    styles = [*_BELOW.values(), _LIKELY, _ERUPTING]
    return marks_map("Where the chances are", caption, styles, marks, least_degrees=LEAST_DEGREES)
