"""The report of `eruption-outlook`."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from hazprobe.findings.eruptions.eruption_outlook import NO_UNREST, name_of, years_ahead
from hazprobe.reports import axes
from hazprobe.reports.eruptions.ranking import (
    highest_chance,
    number_in_eruption,
    ranking_chart,
    ranking_tables,
)
from hazprobe.reports.eruptions.sections import intake_section, titled
from hazprobe.reports.page import Block, Chart, Column, Finding, Page, Table
from hazprobe.results.eruptions.eruption_outlook import (
    BUSY,
    SIGNIFICANCE,
    CalibrationBin,
    EruptionOutlookResult,
    OutlookHindcast,
    PeriodRecording,
    VolcanoOutlook,
)
from hazprobe.results.eruptions.ranking import Ranking
from hazprobe.wording import (
    counted,
    exact,
    expected_count,
    level,
    number,
    p_value,
    percent,
    short,
    span_label,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _finding(result: EruptionOutlookResult, ranking: Ranking[VolcanoOutlook]) -> Finding:
    subject, forecast, ahead = result.subject, result.forecast, years_ahead(result)
    volcanoes, chance = len(result.volcanoes), percent(forecast.any_probability)
    headline = f"The chance of a new eruption{subject.words} in {ahead} is {chance}"
    if forecast.expected_volcanoes >= 2:
        headline = (
            f"About {forecast.expected_volcanoes:,.0f} of {volcanoes:,} volcanoes{subject.where} should "
            f"start an eruption{subject.of_size} in {ahead}"
        )
    numbers = [(expected_count(forecast.expected_eruptions), "new eruptions expected")]
    numbers += highest_chance(ranking, name_of) * (volcanoes > 1) + number_in_eruption(
        ranking, result.last_year
    )
    missed = bool(result.hindcast and result.hindcast.decision.rejected)
    return Finding(
        tone="weak" if missed else "estimate",
        verdict="Outlook, which later years contradict" if missed else "Outlook",
        headline=headline,
        meaning=f"{NO_UNREST} It is no warning and no all-clear: for those, ask the volcano's observatory.",
        numbers=numbers,
    )


def _volcano_blocks(result: EruptionOutlookResult, ranking: Ranking[VolcanoOutlook]) -> list[Block]:
    horizon = result.forecast.horizon_years

    def counts(volcano: VolcanoOutlook) -> str:
        return " to ".join(dict.fromkeys(map(exact, volcano.forecast_eruptions.interval)))

    def last(volcano: VolcanoOutlook) -> str:
        return "" if volcano.last_eruption is None else str(math.floor(volcano.last_eruption))

    columns: list[Column[VolcanoOutlook]] = [
        Column("Volcano", name_of, "text"),
        Column(
            f"Chance in {counted(horizon, 'year')}", lambda volcano: percent(volcano.eruption_probability)
        ),
        Column("Eruptions expected", lambda volcano: expected_count(volcano.forecast_eruptions.mean)),
        Column(result.volcanoes[0].rate.interval_name, counts),
        Column("Counted so far", lambda volcano: f"{volcano.eruptions:,}"),
        Column("Last start, any size", last),
        Column("Country", lambda volcano: short(volcano.country, 60), "text"),
    ]

    caption = f" The years are those after {result.last_year}. {NO_UNREST}"
    chart = ranking_chart(ranking, horizon, lambda volcano: name_of(volcano, 26), None, caption)
    return [chart, *ranking_tables(ranking, result.last_year, columns, "")]


def _calibration_chart(bins: Sequence[CalibrationBin], years: str) -> Chart:
    def draw(figure: "Figure") -> None:
        [panel] = axes.panels(figure, 1)
        points = [(each.expected / each.volcanoes, each.observed / each.volcanoes) for each in bins]
        panel.plot([0, 1], [0, 1], "--", color=axes.GREY, label="Perfect calibration")
        panel.plot(
            *zip(*points, strict=True), "o", color=axes.BLUE, label="Volcanoes of like chance", clip_on=False
        )
        panel.set(xlabel="Their mean chance of erupting", ylabel="The share that erupted")
        axes.percent_scale(panel, "x")
        axes.chance_scale(panel)
        axes.legend(figure)

    caption = (
        "If the chances are right, the dots scatter about the line; above it, more volcanoes erupted than "
        "was forecast. A dot of few volcanoes scatters widely. The table says how many each has."
    )
    return Chart("calibration", f"The chances for {years}, and what happened", caption, 3.2, draw)


def _hindcast_blocks(hindcast: OutlookHindcast | None) -> list[Block]:
    if hindcast is None:
        return []
    years, busy = span_label(hindcast.start, hindcast.end), hindcast.busy_coverage
    scores = [
        ("Eruptions recorded", f"{hindcast.observed:,}"),
        ("Eruptions expected", expected_count(hindcast.expected)),
        (
            f"P of that total, which fails at {SIGNIFICANCE:g} or below",
            p_value(hindcast.decision.p_value, SIGNIFICANCE),
        ),
        ("Volcanoes whose count lay within its 90% interval", f"{hindcast.coverage:.0%}"),
        (
            f"The same, of the {hindcast.busy_volcanoes:,} with {BUSY} or more earlier eruptions",
            "" if busy is None else f"{busy:.0%}",
        ),
        ("Log score of which volcanoes erupted, in nats; nearer 0 is better", number(hindcast.log_score, 4)),
    ]
    columns: list[Column[CalibrationBin]] = [
        Column("Chance of erupting", lambda each: f"{level(each.low)} to {level(each.high)}", "text"),
        Column("Volcanoes", lambda each: f"{each.volcanoes:,}"),
        Column("Expected to erupt", lambda each: expected_count(each.expected)),
        Column("Erupted", lambda each: f"{each.observed:,}"),
    ]
    return [
        Table.of_pairs(f"The forecast for {years}", ("", "Value"), scores),
        _calibration_chart(hindcast.calibration, years),
        Table.of("Calibration", hindcast.calibration, columns),
    ]


def _recording_table(periods: Sequence[PeriodRecording]) -> Table:

    def share(period: PeriodRecording) -> str:
        return percent(period.probability.mean) if period.probability.sd else "100%, assumed"

    def span(period: PeriodRecording) -> str:
        return period.probability.interval_text(percent) if period.probability.sd else ""

    columns: list[Column[PeriodRecording]] = [
        Column("Period", lambda period: span_label(period.start, period.end), "text"),
        Column("Eruptions in the record", lambda period: f"{period.eruptions:,}"),
        Column("Share recorded", share),
        Column(periods[0].probability.interval_name, span),
    ]
    note = "If the last period is not complete, every chance in this report is too low."
    return Table.of("Recording by period", periods, columns, note=note)


def page(result: EruptionOutlookResult) -> Page:
    subject, ranking = result.subject, Ranking(result.volcanoes)
    return Page(
        title=f"Outlook for eruptions{subject.words}",
        finding=_finding(result, ranking),
        sections=[
            titled(subject, "Which volcanoes are most likely to erupt", _volcano_blocks(result, ranking)),
            titled(subject, "Years that the fit did not see", _hindcast_blocks(result.hindcast)),
            titled(
                subject.everywhere,
                "How complete the record is",
                [_recording_table(result.parameters.recording)],
            ),
            intake_section(result.intake),
        ],
        method="Each volcano has a rate of its own, which drifts from decade to decade, so its recent years "
        "count most. How fast rates drift, and how complete the record is, are learnt from all the "
        f"volcanoes. The numerical error is about {exact(result.numerical_error, 1)} standard deviations.",
    )
