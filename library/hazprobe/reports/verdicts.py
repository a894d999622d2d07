"""The verdict, the P value and the power, as the reports of all significance tests word them."""

from collections.abc import Sequence
from typing import Literal

from hazprobe.notices import WarningCode
from hazprobe.reports import axes, charts
from hazprobe.reports.axes import Panel
from hazprobe.reports.page import Block, Finding, Section, Table
from hazprobe.results.result import Result
from hazprobe.results.significance import Power
from hazprobe.wording import exact, p_value

LOOKS_FOR = {
    "two-sided": "The test looks both for too many and for too few.",
    "greater": "The test looks only for too many: too few would pass.",
    "less": "The test looks only for too few: too many would pass.",
}
_WEAK_PASS = (WarningCode.LOW_POWER, WarningCode.PLANTED_FAULT)

NamedPower = tuple[str, Power]

_LARGEST_FACTOR = 1e6


def verdict(
    result: Result,
    *,
    failed: bool,
    p: float,
    words: tuple[str, str] = ("Not rejected", "Rejected"),
    headlines: tuple[str, str],
    meanings: tuple[str, str],
    numbers: list[tuple[str, str]],
) -> Finding:
    """Each pair has the words for a pass, then those for a failure. A pass with little power says so."""
    significance = result.asked.significance
    tone: Literal["pass", "weak", "fail"] = "fail" if failed else "pass"
    word, meaning = words[failed], meanings[failed]
    if not failed and any(warning.code in _WEAK_PASS for warning in result.warnings):
        tone, word = "weak", f"{word}, but the test is weak"
        meaning = "A large error could well have passed too, so the pass says little."
    if p == 0:
        meaning += (
            " P is 0: under the model, what was seen is impossible, or too unlikely to put a number on."
        )
    rule = f"the test fails at {exact(significance)} or below"
    numbers = [(f"P = {p_value(p, significance)}", rule), *numbers]
    return Finding(tone, word, headlines[failed], meaning, numbers)


def p_note(significance: float) -> str:
    return (
        f"Each P allows for all the other tests, and fails at {exact(significance)} or below. "
        "It is the chance of a result at least this extreme if the model is right, "
        "and not the chance that the model is right."
    )


def table_note(column: str = "p_value") -> str:
    """Say why table.csv seems to have another P."""
    return f"In table.csv this P is decision_p_value, and {column} is that of one test alone."


def _detected(power: Power, alternative: str) -> tuple[str, str]:
    """Describe the multiples of the rate that would be detected, below 1 and above it."""

    def side(factor: float | None, blind: str, beyond: str) -> str:
        if alternative == blind:
            return "not tested"
        return "none" if factor is None else f"× {exact(factor, 3)} or {beyond}"

    return side(power.factor_below, "greater", "less"), side(power.factor_above, "less", "more")


def power_section(powers: Sequence[NamedPower], alternative: str, reference: str, note: str) -> Section:
    """`reference` names the rate that the factors multiply, such as "the forecast's"."""
    table = Table("Errors that would be detected four times in five", powers)
    table.text("Test", lambda pair: pair[0])
    table.column("A lower true rate", lambda pair: _detected(pair[1], alternative)[0])
    table.column("A higher true rate", lambda pair: _detected(pair[1], alternative)[1])
    table.note = (
        f"Multiples of {reference} rate. “None”: no error on that side would be found so often. {note}"
    )
    chart = _power_chart(powers, alternative, reference)
    return Section("What the test could have detected", [chart, table], "power")


def _power_chart(powers: Sequence[NamedPower], alternative: str, reference: str) -> Block:
    factors = [each for _, power in powers for each in (power.factor_above, power.factor_below) if each]
    reach = min(2 * max([10, *factors, *(1 / each for each in factors)]), _LARGEST_FACTOR)

    def draw(panel: Panel) -> None:
        for row, (_, power) in enumerate(powers):
            low, high = max(power.factor_below or 0, 1 / reach), min(power.factor_above or reach, reach)
            panel.hlines(row, low, high, color=axes.PALE_BLUE, linewidth=10, label="Could pass unnoticed")
            for end, edge, arrow in ((low, 1 / reach, "<"), (high, reach, ">")):
                if end == edge:
                    panel.plot(end, row, arrow, color=axes.BLUE, markersize=9, clip_on=False, zorder=3)
                else:
                    label = "Detected from here on"
                    panel.plot(end, row, "|", color=axes.INK, markersize=13, markeredgewidth=2, label=label)
        panel.axvline(1, color=axes.GREY, linestyle="--", linewidth=1.2)
        axes.log_scale(panel, "x", 1 / reach, reach)
        axes.label_rows(panel, [name for name, _ in powers])
        panel.set_xlabel(f"The true rate, as a multiple of {reference}")

    caption = (
        "At 1 the model is right. A true rate beyond either end of a bar would be detected at least four "
        "times in five; one within it could go unnoticed. Shorter bars mean a stronger test, and an arrow "
        f"means that the bar runs off the scale. {LOOKS_FOR[alternative]}"
    )
    height = 0.1 + axes.list_height(len(powers))
    return charts.one_panel("power", "How wrong the model could be and still pass", caption, height, draw)
