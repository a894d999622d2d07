"""The two layouts of a chart: one panel, or a panel for each of several items. Both have one legend."""

from collections.abc import Callable, Sequence

from hazprobe.reports import axes
from hazprobe.reports.axes import Figure, Panel
from hazprobe.reports.page import Chart, ItemT


def one_panel(
    name: str, title: str, caption: str, height: float, draw: Callable[[Panel], None], legend_columns: int = 3
) -> Chart:
    def draw_figure(figure: Figure) -> None:
        [panel] = axes.panels(figure, 1)
        draw(panel)
        axes.legend(figure, legend_columns)

    return Chart(name, title, caption, height, draw_figure)


def grid(
    name: str,
    title: str,
    caption: str,
    items: Sequence[ItemT],
    draw: Callable[[Panel, ItemT], None],
    labels: tuple[str, str],
    extra_height: float = 0,
    columns: int | None = None,
    legend_columns: int = 3,
) -> Chart | None:
    """Draw a panel for each item, if there are any. All panels share the x and y `labels`."""
    if not items:
        return None

    def draw_figure(figure: Figure) -> None:
        for panel, item in zip(axes.panels(figure, len(items), columns), items, strict=True):
            draw(panel, item)
        for add_label, label in zip((figure.supxlabel, figure.supylabel), labels, strict=True):
            if label:
                add_label(label)
        axes.legend(figure, legend_columns)

    return Chart(name, title, caption, extra_height + axes.grid_height(len(items), columns), draw_figure)
