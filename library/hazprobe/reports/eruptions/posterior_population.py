"""The population's parameters and the rate of a new volcano: figures 3 and 4 and Table 2 of [RSC15]."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from hazprobe.findings.eruptions.posterior import is_led_by_tail, read_off
from hazprobe.inputs.eruptions.priors import LogUniformPrior
from hazprobe.reports import axes, charts
from hazprobe.reports.axes import Panel
from hazprobe.reports.eruptions.sections import PARAMETERS, period_labels
from hazprobe.reports.page import Block, Table
from hazprobe.results.distributions import Distribution, ReturnPeriod
from hazprobe.results.eruptions.posterior import Margin, PosteriorResult
from hazprobe.schema import Model
from hazprobe.wording import digits_for, exact, level, number

_MOST_PANELS = 12
_NARROWEST_SHARE = 0.15
"""The axis zooms in on a posterior that fills less of its prior's range, as it would look like a step."""


class Parameter(NamedTuple):
    label: str
    margin: Margin
    prior: Any

    @property
    def is_fixed(self) -> bool:
        return not isinstance(self.prior, Model)


def _parameters(result: PosteriorResult) -> list[Parameter]:
    shared = [
        Parameter(label, getattr(result.parameters, name), getattr(result.asked.priors, name))
        for name, label in PARAMETERS.items()
    ]
    margins = result.parameters.recording or []
    periods = zip(period_labels(result), margins, result.fitted_periods, strict=False)
    recording = [Parameter(f"Recording, {years}", margin, each.recording) for years, margin, each in periods]
    return shared + recording


def _draw_before_and_after(panel: Panel, margin: Margin) -> None:
    before, after = margin.prior_cdf, margin.cdf
    panel.plot(before.value, before.probability, "--", color=axes.GREY, label="Before the data (prior)")
    panel.plot(after.value, after.probability, color=axes.BLUE, label="After the data (posterior)")
    axes.chance_scale(panel)


def _set_range(panel: Panel, parameter: Parameter, most_ticks: int) -> None:
    logarithmic = isinstance(parameter.prior, LogUniformPrior)
    curves = parameter.margin.prior_cdf.value, parameter.margin.cdf.value
    ends = np.array([[values[0], values[-1]] for values in curves])
    (least, most), (low, high) = np.log(ends) if logarithmic else ends
    if 0 < high - low < _NARROWEST_SHARE * (most - least):
        least, most = max(least, low - (high - low) / 2), min(most, high + (high - low) / 2)
    if logarithmic:
        axes.log_scale(panel, "x", np.exp(least) * (1 - 1e-12), np.exp(most) * (1 + 1e-12), most_ticks)
    else:
        panel.set_xlim(least, most)


def margins_chart(result: PosteriorResult) -> Block:
    free = [parameter for parameter in _parameters(result) if not parameter.is_fixed]
    shown = free[:_MOST_PANELS]

    def draw(panel: Panel, parameter: Parameter) -> None:
        _draw_before_and_after(panel, parameter.margin)
        _set_range(panel, parameter, 7 - axes.columns_for(len(shown)))
        panel.set_title(parameter.label)

    caption = (
        "Each curve gives the chance that the true value lies below the one on the axis. The steeper the "
        "solid curve, the better the value is known. Where it follows the dashed one, the data added little "
        "to the prior. Fixed values are not drawn."
    )
    if len(free) > len(shown):
        caption += f" These are the first {len(shown)} of {len(free)}; the table has them all."
    title = "The population, before and after the data"
    return charts.grid("parameters", title, caption, shown, draw, ("", "Chance of a lower value"))


def margins_table(result: PosteriorResult) -> Block:
    def written(parameter: Parameter, *values: float) -> str:
        digits = digits_for(parameter.margin.mean, parameter.margin.sd)
        return "" if parameter.is_fixed else " to ".join(number(value, digits) for value in values)

    def median(each: Parameter) -> str:
        return written(each, read_off(each.margin, 0.5)) or f"fixed at {exact(each.prior)}"

    def mean(each: Parameter) -> str:
        return written(each, each.margin.mean) + ", from a far tail" * is_led_by_tail(each.margin)

    table = Table("The population's parameters", _parameters(result))
    table.text("Quantity", lambda each: each.label)
    table.column("Median", median)
    table.column(result.new_volcano.rate.interval_name, lambda each: written(each, *each.margin.interval))
    table.column("Mean", mean)
    table.column("Standard deviation", lambda each: "" if each.is_fixed else number(each.margin.sd, 2))
    table.note = (
        "An active volcano is one that can reach this size. The mean rate is that of the active "
        "ones, and the variation is the standard deviation of their rates over that mean. "
        "Recording is the chance that an eruption entered the record."
    )
    return table


def new_volcano_chart(result: PosteriorResult) -> Block:
    rate = result.new_volcano.rate
    median = read_off(rate, 0.5)

    def draw(panel: Panel) -> None:
        _draw_before_and_after(panel, rate)
        positive = [value for value in rate.cdf.value if value > 0] or [rate.mean]
        high = 3 * max(positive)
        axes.log_scale(panel, "x", min(max(min(positive), 1e-9 * high), high / 10), high, 7)
        panel.axvline(median, color=axes.INK, linestyle=":", linewidth=1.2, label="Median")
        panel.set(xlabel="Eruptions a year", ylabel="Chance of a lower rate")

    caption = (
        "This is the starting point for an active volcano that is like those in the data, but not among "
        f"them. Read up from a rate to find the chance that the true rate is lower. The median is "
        f"{number(median)} a year. The mean, {number(rate.mean)}, "
        f"{'comes from a far tail, and is no guide' if is_led_by_tail(rate) else 'weighs high rates more'}."
    )
    return charts.one_panel("new-volcano", "The rate of a further active volcano", caption, 2.9, draw)


def rate_table(title: str, rate: Distribution, return_periods: Sequence[ReturnPeriod]) -> Block:
    pairs = zip(rate.quantiles, return_periods, strict=True)
    table = Table(title, sorted(pairs, key=lambda pair: pair[0].probability))
    table.text("With a chance of", lambda pair: level(pair[0].probability))
    table.column("the eruptions a year are below", lambda pair: number(pair[0].value))
    table.column("the return period, in years, is below", lambda pair: number(pair[1].value) or "no bound")
    table.note = (
        "Read each column alone: a low rate goes with a long return period. A return period is the mean "
        "time between eruptions, and does not make one due."
    )
    return table
