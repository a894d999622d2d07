"""Histograms of what a model predicts for a quantity, with the observed value marked."""

from collections.abc import Sequence
from typing import NamedTuple

from hazprobe.reports import axes, charts
from hazprobe.reports.axes import Panel
from hazprobe.reports.page import Block
from hazprobe.results.distributions import DrawnDistribution
from hazprobe.wording import exact

_FARTHEST = 4
"""The axis reaches at most this many histogram widths to an observation, or the bars would be too thin."""


class Comparison(NamedTuple):
    title: str
    axis_label: str
    predicted: DrawnDistribution
    observed: float


def statistic(value: float) -> str:
    """Write a count in full, and anything else to three digits."""
    return f"{value:,.0f}" if value % 1 == 0 or value >= 100 else exact(value, 3)


def _draw(panel: Panel, comparison: Comparison) -> None:
    edges, observed = comparison.predicted.histogram.edges, comparison.observed
    chances = comparison.predicted.histogram.probability
    axes.filled_steps(panel, chances, edges, "What the model predicts")
    width = edges[-1] - edges[0]
    if edges[0] - _FARTHEST * width <= observed <= edges[-1] + _FARTHEST * width:
        panel.axvline(observed, color=axes.VERMILION, linewidth=2.2, label="Observed")
    else:
        above = observed > edges[-1]
        place = edges[-1] + width / 4 if above else edges[0] - width / 4
        arrow, label = ">" if above else "<", "Observed, off the scale"
        panel.plot(place, max(chances) / 2, arrow, color=axes.VERMILION, markersize=10, label=label)
    if edges[0] % 1 == 0.5:
        axes.whole_ticks(panel)
    axes.percent_scale(panel, "y")
    panel.set(title=f"{comparison.title}\nobserved: {statistic(observed)}", xlabel=comparison.axis_label)


def comparison_chart(name: str, title: str, caption: str, comparisons: Sequence[Comparison]) -> Block:
    return charts.grid(name, title, caption, comparisons, _draw, ("", "Chance"), extra_height=0.3)
