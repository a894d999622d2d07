"""Charts drawn as SVG or PNG. Only this module loads matplotlib."""

import io
import re
import warnings
from typing import Any

import matplotlib.style
from lxml import etree
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.transforms import Bbox

from hazprobe.reports import axes
from hazprobe.reports.page import Chart
from hazprobe.reports.policy import TEMPLATES

_TITLE_INCHES = 0.25
_FINER_THAN_SEEN = re.compile(r"(?<=\.\d\d)\d+")
"""Digits beyond a hundredth of a point, which would make up a third of a map's file."""
_OWN_FONT = "DejaVu Sans"

# A PNG needs its letters on this machine. matplotlib's own font lacks the scripts of East and South Asia.
_WIDER_FONTS = ("Noto Sans CJK JP", "Noto Sans Thai", "Noto Sans Devanagari", "Arial Unicode MS")
# An SVG keeps its text as text, for the reader's fonts. These are narrower than the one of its layout.
_BROWSER_FONTS = "'Helvetica Neue', Arial, 'Liberation Sans', sans-serif"


class _SteadyLayout(ConstrainedLayoutEngine):
    """A layout that rounds off the solver's varying last bits, so that one result always gives one file."""

    def execute(self, fig: Figure) -> None:
        super().execute(fig)
        for panel in fig.axes:
            if panel.get_in_layout():
                corners = panel.get_position(original=True).get_points()
                panel.set_position(Bbox(corners.astype("float32")))
                panel.set_in_layout(True)


def png(chart: Chart) -> bytes:
    installed = set(fontManager.get_font_names())
    fonts = [font for font in _WIDER_FONTS if font in installed]
    return _saved(chart, fonts, titled=True, format="png", metadata={"Software": None})


def svg(chart: Chart, *, titled: bool, narrow: bool = False) -> bytes:
    """Write attributes in place of styles, which the report's policy forbids. `narrow` suits a phone."""
    saved = _saved(chart, [], titled=titled, narrow=narrow, format="svg", metadata={"Date": None})
    root = etree.fromstring(saved)
    for path in root.iter("{*}path"):
        path.set("d", " ".join(_FINER_THAN_SEEN.sub("", path.get("d", "")).split()))
    etree.strip_elements(root, "{*}metadata", "{*}style", etree.Comment)
    for element in root.iter():
        for declaration in filter(None, element.attrib.pop("style", "").split(";")):
            name, _, value = declaration.partition(":")
            if name.strip() not in ("font-family", "white-space"):
                element.set(name.strip(), value.strip())
    for group in root.iter("{*}g"):
        group.attrib.pop("id", "")  # They would repeat from figure to figure in a page.
    root.attrib.update(
        {"font-family": _BROWSER_FONTS, "stroke-linejoin": "round", "role": "img", "aria-label": chart.title}
    )
    return etree.tostring(root, encoding="utf-8")


def _saved(
    chart: Chart, more_fonts: list[str], *, titled: bool, narrow: bool = False, **options: Any
) -> bytes:
    width = axes.NARROW_INCHES if narrow else axes.WIDTH_INCHES
    # The salt keeps the ids of a page's drawings apart.
    own = {"svg.hashsalt": f"{chart.name} {width}", "font.family": [_OWN_FONT, *more_fonts]}
    with matplotlib.style.context(["default", TEMPLATES / "figure.mplstyle", own]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = Figure((width, chart.height + titled * _TITLE_INCHES))
        # The margin on the left is for long names, which grow where the page enlarges a figure's text.
        figure.set_layout_engine(layout := _SteadyLayout(rect=(0.025, 0, 0.975, 1)))
        chart.draw(figure)
        if narrow:
            axes.wrap_text(figure)
        if titled:
            _add_title(figure, chart.title)
        if options["format"] == "svg":
            # `savefig` would draw the whole figure once more, only to lay it out.
            FigureCanvasSVG(figure).figure.set_dpi(72)
            layout.execute(figure)
            figure.set_layout_engine(None)
        content = io.BytesIO()
        figure.savefig(content, **options)
    return content.getvalue()


def _add_title(figure: Figure, title: str) -> None:
    """A `suptitle` would lie on top of a legend, so a legend takes the title as its own."""
    font = FontProperties(family=[_OWN_FONT], size="large", weight="bold")
    if figure.legends:
        figure.legends[0].set_title(title, prop=font)
    else:
        figure.suptitle(title, fontproperties=font)
