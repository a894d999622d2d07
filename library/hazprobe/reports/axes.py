"""Panels, scales and colours that the figures share.

The colours are from Okabe and Ito's set. None carries meaning alone: a dash or a shape always goes with it.
"""

import math
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, TypeAlias

from numpy.typing import ArrayLike

from hazprobe.wording import exact

if TYPE_CHECKING:
    import matplotlib.axes
    import matplotlib.figure

# These are quoted because matplotlib is slow to load, and only drawing needs it.
Panel: TypeAlias = "matplotlib.axes.Axes"
Figure: TypeAlias = "matplotlib.figure.Figure"


BLUE = "#0072b2"
PALE_BLUE = "#b9d9ec"
VERMILION = "#c44e00"
INK = "#1b1f23"
GREY = "#6b7278"
PALE_GREY = "#c9cdd1"

WIDTH_INCHES = 6.5
NARROW_INCHES = 4.2
"""The width for phones. Text of 9 points then shows at 11.6 px on a screen that is 390 px wide."""
_NARROW_LETTERS = 54
_LINE_INCHES = 0.17

Direction = Literal["x", "y"]


def is_narrow(figure: Figure) -> bool:
    return figure.get_figwidth() == NARROW_INCHES


def _grid(panel: Panel) -> tuple[int, int]:
    """Return the number of rows and columns of panels in this panel's figure."""
    return panel.get_gridspec().get_geometry()  # type: ignore[union-attr]


def _shares_narrow_figure(panel: Panel) -> bool:
    """Return whether the panel stands beside another in a figure for phones."""
    return is_narrow(panel.figure.figure) and _grid(panel)[1] > 1


def _heighten(figure: Figure, inches: float) -> None:
    figure.set_figheight(figure.get_figheight() + inches)


def columns_for(count: int) -> int:
    return min(count, 2) if count <= 4 else 3


def grid_height(count: int, columns: int | None = None) -> float:
    """Return the height in inches of `count` panels and a legend."""
    columns = columns or columns_for(count)
    return 0.6 + math.ceil(count / columns) * {1: 2.6, 2: 2.05, 3: 1.7}[columns]


def list_height(rows: int) -> float:
    """Return the height in inches of a figure with a labelled line for each of `rows` things."""
    return 1.1 + 0.22 * rows


def panels(figure: Figure, count: int, columns: int | None = None, *, lists: bool = False) -> list[Panel]:
    """Add a grid of panels. A narrow figure has fewer columns, and only one if they hold labelled `lists`."""
    columns = columns or columns_for(count)
    if is_narrow(figure):
        rows, columns = math.ceil(count / columns), 1 if lists or count <= 3 else min(columns, 2)
        _heighten(figure, (figure.get_figheight() - 0.6) * (math.ceil(count / columns) / rows - 1))
    ticks = (4, 2)[columns - 1] if is_narrow(figure) else 8 // columns + (columns == 3)
    grid = figure.add_gridspec(math.ceil(count / columns), columns)
    made = [figure.add_subplot(grid[divmod(index, columns)]) for index in range(count)]
    for panel in made:
        panel.locator_params(axis="x", nbins=ticks)
        panel.locator_params(axis="y", nbins=5)
        for axis in (panel.xaxis, panel.yaxis):
            axis.set_major_formatter(_tick)
    return made


def _tick(value: float, _position: float = 0) -> str:
    return exact(value).replace(" × ", "×")


def legend(figure: Figure, columns: int = 3) -> None:
    """Add one legend above all the panels, if anything in them has a label."""
    handles = {
        label: handle
        for panel in figure.axes
        for handle, label in zip(*panel.get_legend_handles_labels(), strict=True)
    }
    if not handles:
        return
    if is_narrow(figure):
        rows = math.ceil(len(handles) / columns)
        columns = max(1, min(columns, _NARROW_LETTERS // (max(map(len, handles)) + 6)))
        _heighten(figure, _LINE_INCHES * (math.ceil(len(handles) / columns) - rows))
    figure.legend(handles.values(), handles.keys(), loc="outside upper center", ncols=columns)


def wrap_text(figure: Figure) -> None:
    """Break the titles and labels that are too long for a narrow figure."""
    rows, columns = _grid(figure.axes[0])
    for text in figure.texts:
        if not text.get_rotation():
            text.set_text(_wrapped(text.get_text(), _NARROW_LETTERS))
    for panel in figure.axes:
        has_names = not panel.spines["left"].get_visible()
        letters = _NARROW_LETTERS // 2 if has_names else _NARROW_LETTERS // columns - 9
        panel.set_title(_wrapped(panel.get_title("left"), letters))
        panel.set_xlabel(_wrapped(panel.get_xlabel(), letters))
    _heighten(figure, _LINE_INCHES * rows)


def _wrapped(text: str, letters: int) -> str:
    lines = text.replace(" × ", "\xa0×\xa0").split("\n")  # a number stays in one piece
    return "\n".join(textwrap.fill(line, letters) for line in lines)


def log_scale(panel: Panel, direction: Direction, low: float, high: float, most_ticks: int = 5) -> None:
    """Make an axis logarithmic, with round ticks. It stays linear if its range is too short for any."""
    if direction == "x" and _shares_narrow_figure(panel):
        most_ticks = min(most_ticks, 3)
    if high > 5 * low:
        powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        for steps in ((1, 2, 5), (1, 3), (1,)):
            round_values = (step * 10.0**power for power in powers for step in steps)
            ticks = [tick for tick in round_values if low <= tick <= high]
            if len(ticks) <= most_ticks:
                break
        ticks = ticks[:: -math.ceil(len(ticks) / most_ticks)]
        panel.set(**{f"{direction}scale": "log"})
        axis = panel.xaxis if direction == "x" else panel.yaxis
        axis.set_ticks(ticks, [_tick(tick) for tick in ticks])
        axis.set_ticks([], minor=True)
    panel.set(**{f"{direction}lim": (low, high)})


def percent_scale(panel: Panel, direction: Direction) -> None:
    axis = panel.xaxis if direction == "x" else panel.yaxis
    axis.set_major_formatter(lambda value, _: f"{_tick(100 * value)}%")


def chance_scale(panel: Panel) -> None:
    """Make the y axis run from 0% to 100%."""
    panel.set_ylim(-0.03, 1.03)
    panel.set_yticks([0, 0.25, 0.5, 0.75, 1], ["0%", "25%", "50%", "75%", "100%"])


def whole_ticks(panel: Panel) -> None:
    panel.locator_params(axis="x", integer=True, min_n_ticks=1)


def year_scale(panel: Panel) -> None:
    panel.xaxis.set_major_formatter("{x:.0f}")
    whole_ticks(panel)


def filled_steps(panel: Panel, heights: ArrayLike, edges: ArrayLike, label: str) -> None:
    """Draw a histogram, with an outline."""
    panel.stairs(heights, edges, fill=True, color=PALE_BLUE, label=label)
    panel.stairs(heights, edges, color=BLUE, linewidth=0.8)


def label_rows(panel: Panel, labels: Sequence[str], values: Sequence[str] = ()) -> None:
    """Name the lines at 0, 1, 2... from the top down, and write their `values` on the right."""
    if is_narrow(figure := panel.figure.figure):
        labels = [_wrapped(label, 22) for label in labels]
        breaks = max((label.count("\n") for label in labels), default=0)
        _heighten(figure, 0.13 * breaks * len(labels))
    panel.set_yticks(range(len(labels)), labels)
    panel.set_ylim(len(labels) - 0.4, -0.6)
    panel.tick_params(axis="y", length=0, pad=9)
    panel.spines["left"].set_visible(False)
    for row, value in enumerate(values):
        panel.annotate(
            value, (1, row), (8, 0), ("axes fraction", "data"), "offset points", va="center_baseline"
        )
