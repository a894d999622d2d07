"""Stations or volcanoes on a map with coastlines."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hazprobe.arrays import Floats
from hazprobe.reports import axes
from hazprobe.reports.axes import Figure, Panel
from hazprobe.reports.coastlines import CREDIT, outlines
from hazprobe.reports.page import Block, Chart
from hazprobe.wording import exact, short

_MOST_LABELS = 12
_MOST_VECTOR_MARKS = 500
_ASPECT = 0.8
"""The map's height over its width."""
_LETTER, _LINE = 0.016, 0.042
"""The room that a name takes, as shares of the map's usual width."""
_LAND = "#f1efe8"
_OUTLINE = {"edgecolors": axes.INK, "linewidths": 0.5}


class Style(NamedTuple):
    """A kind of mark, and its words in the key."""

    label: str
    marker: str
    colour: str


class Mark(NamedTuple):
    lon: float
    lat: float
    style: Style
    size: float
    """The mark's area grows in proportion to this, from a minimum."""
    name: str
    """The text beside the mark, if there is room. Earlier marks come first."""
    is_ringed: bool = False


def unbroken(longitudes: Floats) -> Floats:
    """Cut the globe at the widest gap, so that a network across the 180th meridian stays together.

    >>> unbroken(np.array([179.0, -178.0])).tolist(), unbroken(np.array([-1.0, 2.0])).tolist()
    ([179.0, 182.0], [359.0, 362.0])
    """
    around = np.sort(longitudes % 360)
    west = around[np.diff(around, prepend=around[-1] - 360).argmax()]
    return np.where(longitudes % 360 < west, longitudes % 360 + 360, longitudes % 360)


def _degrees(value: float, positive: str, negative: str) -> str:
    value = round(value, 6)
    return f"{exact(abs(value))}°{'' if abs(value) in (0, 180) else positive if value > 0 else negative}"


def _extent(lons: Floats, lats: Floats, least_degrees: float) -> tuple[Floats, Floats, float]:
    """Return the two ranges, and the length of a degree of longitude at the middle latitude."""
    lon, lat = (lons.min() + lons.max()) / 2, (lats.min() + lats.max()) / 2
    shrink = max(math.cos(math.radians(lat)), 0.1)
    half_width = 0.56 * max(np.ptp(lons) * shrink, np.ptp(lats) / _ASPECT, least_degrees)
    sides = np.array([-1, 1])
    across = lon + sides * min(half_width / shrink, 184)
    return across, np.clip(lat + sides * half_width * _ASPECT, -90, 90), shrink


def _set_extent(panel: Panel, across: Floats, up: Floats, shrink: float) -> None:
    """A kilometre is equally long in both directions, at the middle latitude."""
    panel.set(xlim=across, ylim=up, aspect=1 / shrink)
    panel.xaxis.set_major_formatter(lambda value, _: _degrees((value + 180) % 360 - 180, "E", "W"))
    panel.yaxis.set_major_formatter(lambda value, _: _degrees(value, "N", "S"))


def _draw_land(panel: Panel, *, as_picture: bool) -> None:
    from matplotlib.collections import PolyCollection

    (west, east), (south, north) = panel.get_xlim(), panel.get_ylim()
    # Cut outside the frame, where the cut's own line is not seen.
    margin = (east - west) / 50
    if found := list(outlines(west - margin, east + margin, south - margin, north + margin)):
        fills = [_LAND if is_land else "white" for is_land, _ in found]
        rings = [ring for _, ring in found]
        land = PolyCollection(rings, facecolors=fills, edgecolors=axes.GREY, linewidths=0.4, zorder=0.2)
        land.set_rasterized(as_picture)
        panel.add_collection(land, autolim=False)


def _write_names(panel: Panel, marks: Sequence[Mark], lons: Floats, shrink: float, aspect: float) -> None:
    """Skip a name that would lie on an earlier one. The map has `shrink` times its usual width."""
    taken: list[tuple[float, float, float]] = []
    most = _MOST_LABELS // 2 if len(marks) > _MOST_VECTOR_MARKS else _MOST_LABELS
    for mark, lon in zip(marks, lons, strict=True):
        if mark.name and len(taken) < most:
            name, (x, y) = short(mark.name, 24), panel.transLimits.transform((lon, mark.lat))
            # Lengths are shares of the map's width. A name near a side is moved inwards.
            reach = (len(name) + 2) * _LETTER / shrink / 2
            middle, height = np.clip(x, reach, 1 - reach), y * aspect
            if all(
                abs(middle - at) > reach + half or abs(height - up) > _LINE / shrink for at, up, half in taken
            ):
                taken.append((middle, height, reach))
                backing = {"facecolor": "white", "edgecolor": "none", "alpha": 0.8, "pad": 0.6}
                panel.annotate(
                    name, (middle, y), (0, 9), "axes fraction", "offset points", ha="center", bbox=backing
                )


def marks_map(
    title: str,
    caption: str,
    styles: Sequence[Style],
    marks: Sequence[Mark],
    ringed: str = "",
    least_degrees: float = 0.1,
) -> Block:
    """Later styles lie on top. `ringed` is what the key calls a mark with a ring."""
    lons, lats = unbroken(np.array([mark.lon for mark in marks])), np.array([mark.lat for mark in marks])
    across, up, degree = _extent(lons, lats, least_degrees)
    aspect = min(np.ptp(up) / np.ptp(across) / degree, _ASPECT)

    def draw(figure: Figure) -> None:
        shrink = figure.get_figwidth() / axes.WIDTH_INCHES
        figure.set_figheight(figure.get_figheight() * shrink + (1 - shrink))  # an inch is for the text
        [panel] = axes.panels(figure, 1)
        sizes, crowd = np.array([mark.size for mark in marks]), len(marks) > _MOST_VECTOR_MARKS
        areas = (14 + 96 * sizes / (sizes.max() or 1)) / (1 + len(marks) / 500)
        thin = {"linewidths": 0.15} if crowd else {}
        for style in styles:
            if (chosen := np.array([mark.style == style for mark in marks])).any():
                look = {"marker": style.marker, "color": style.colour, **_OUTLINE}
                panel.scatter(lons[chosen], lats[chosen], areas[chosen], rasterized=crowd, **look | thin)  # type: ignore[arg-type]
                panel.scatter([], [], 45, label=f"{style.label} ({chosen.sum():,})", **look)  # type: ignore[arg-type]
        if (chosen := np.array([mark.is_ringed for mark in marks])).any():
            ring, label = (lons[chosen], lats[chosen]), f"{ringed} ({chosen.sum():,})"
            panel.plot(*ring, "o", color=axes.INK, fillstyle="none", markersize=16, label=label)
        _set_extent(panel, across, up, degree)
        panel.locator_params(axis="x", nbins=round(6 * shrink))
        _draw_land(panel, as_picture=crowd)
        _write_names(panel, marks, lons, shrink, aspect)
        axes.legend(figure, 2)

    caption += f"{' Names are left out where they would crowd the map.' * (len(marks) > 1)} {CREDIT}"
    return Chart("map", title, caption, 1.1 + 5.75 * aspect, draw)
