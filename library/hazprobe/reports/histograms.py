"""What the model predicts for a quantity, with the observed value marked."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from hazprobe.reports import axes
from hazprobe.reports.page import Chart
from hazprobe.results.distributions import DrawnDistribution
from hazprobe.wording import exact

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


_FARTHEST = 4
"""In widths of the histogram. An axis out to a farther observation would squeeze the bars into a line."""


class Comparison(NamedTuple):
    title: str
    axis_label: str
    predicted: DrawnDistribution
    observed: float


def statistic(value: float) -> str:
    """A count in full, and anything else to three digits."""
    return f"{value:,.0f}" if value % 1 == 0 or value >= 100 else exact(value, 3)


def _draw(panel: "Axes", comparison: Comparison) -> None:
    edges, observed = comparison.predicted.histogram.edges, comparison.observed
    chances = comparison.predicted.histogram.probability
    panel.stairs(chances, edges, fill=True, color=axes.PALE_BLUE, label="What the model predicts")
    panel.stairs(chances, edges, color=axes.BLUE, linewidth=0.8)
    width = edges[-1] - edges[0]
    if edges[0] - _FARTHEST * width <= observed <= edges[-1] + _FARTHEST * width:
        panel.axvline(observed, color=axes.VERMILION, linewidth=2.2, label="Observed")
    else:
        above = observed > edges[-1]
        place = edges[-1] + width / 4 if above else edges[0] - width / 4
        label = "Observed, off the scale"
        panel.plot(
            place, max(chances) / 2, ">" if above else "<", color=axes.VERMILION, markersize=10, label=label
        )
    if edges[0] % 1 == 0.5:
        axes.whole_ticks(panel)
    axes.percent_scale(panel, "y")
    panel.set(title=f"{comparison.title}\nobserved: {statistic(observed)}", xlabel=comparison.axis_label)


def comparison_chart(name: str, title: str, caption: str, comparisons: Sequence[Comparison]) -> Chart:
    def draw(figure: "Figure") -> None:
        for panel, comparison in zip(axes.panels(figure, len(comparisons)), comparisons, strict=True):
            _draw(panel, comparison)
        figure.supylabel("Chance")
        axes.legend(figure)

    return Chart(name, title, caption, 0.3 + axes.grid_height(len(comparisons)), draw)
