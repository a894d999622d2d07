"""The report of `eruption-outlook`."""

import math
from collections.abc import Sequence

from hazprobe.findings.eruptions.eruption_outlook import NO_UNREST, name_of
from hazprobe.findings.eruptions.horizon import years_ahead, years_named
from hazprobe.reports import axes, charts
from hazprobe.reports.axes import Panel
from hazprobe.reports.eruptions import ranking as rankings
from hazprobe.reports.eruptions.directory import Chance, Listed, directory_section, size_heading
from hazprobe.reports.eruptions.scope import dated_scope
from hazprobe.reports.eruptions.sections import (
    chance_span,
    intake_section,
    recording_table,
    titled,
    years_label,
)
from hazprobe.reports.eruptions.volcano_map import Located, volcano_map
from hazprobe.reports.page import Block, Finding, Page, Section, Table, pair_table
from hazprobe.results.eruptions import eruption_outlook as results
from hazprobe.results.eruptions.eruption_outlook import EruptionOutlookResult, VolcanoOutlook
from hazprobe.results.eruptions.ranking import Ranking
from hazprobe.wording import exact, expected_count, level, number, p_value, percent, short

_BY_SIZE = (
    " for small eruptions",
    " Its large ones come at steady rates, so its whole record counts for those.",
)


def _finding(result: EruptionOutlookResult, ranking: Ranking[VolcanoOutlook]) -> Finding:
    subject, forecast = result.subject, result.forecast
    ahead = years_named(result.starts, forecast.horizon_years, result.asked_in)
    volcanoes, chance = len(result.volcanoes), percent(forecast.any_probability)
    headline = f"The chance of a new eruption{subject.words} in {ahead} is {chance}"
    expected = f"new eruptions expected{', in all' * (volcanoes > 1)}"
    numbers = [(expected_count(forecast.expected_eruptions), expected)]
    if forecast.expected_volcanoes >= 2:
        headline = (
            f"About {forecast.expected_volcanoes:,.0f} of {volcanoes:,} volcanoes{subject.where} should "
            f"start an eruption{subject.of_size} in {ahead}"
        )
        numbers = [(numbers[0][0], "new eruptions expected, as a volcano can have several")]
        numbers.append((chance, "chance of at least one"))
    elif forecast.any_interval:
        numbers.insert(0, (chance_span(forecast.any_interval), "that chance's 90% interval"))
    if volcanoes > 1:
        numbers += rankings.highest_chance(ranking, name_of)
    numbers += rankings.number_in_eruption(ranking, result.last_year)
    missed = bool(result.hindcast and result.hindcast.decision.rejected)
    return Finding(
        tone="weak" if missed else "estimate",
        verdict="Outlook, which later years contradict" if missed else "Outlook",
        headline=rankings.with_those_in_eruption(headline, ranking, result.last_year),
        meaning=f"{NO_UNREST} It is no alert and no all-clear: for those, ask the volcano's observatory.",
        numbers=numbers,
    )


def _last_start(volcano: VolcanoOutlook) -> str:
    return "" if volcano.last_eruption is None else str(math.floor(volcano.last_eruption)).replace("-", "−")


def _volcano_sections(result: EruptionOutlookResult, ranking: Ranking[VolcanoOutlook]) -> list[Section]:
    horizon = result.forecast.horizon_years
    years = years_ahead(result.starts, horizon)

    def counts(volcano: VolcanoOutlook) -> str:
        return " to ".join(dict.fromkeys(map(exact, volcano.forecast_eruptions.interval)))

    def add_columns(table: Table[VolcanoOutlook]) -> None:
        table.text("Volcano", name_of)
        table.column(f"Chance in {years}", lambda each: percent(each.eruption_probability))
        table.column("Its 90% interval", lambda each: chance_span(each.interval))
        table.column("Eruptions expected", lambda each: expected_count(each.forecast_eruptions.mean))
        table.column(f"Possible count, {result.volcanoes[0].rate.interval_name}", counts)
        table.count("Eruptions on record", lambda each: each.eruptions)
        table.column("Last start, any size", _last_start)
        table.text("Country", lambda each: short(each.country, 60))

    bar = ("90% interval", lambda each: each.interval or ()) if result.volcanoes[0].interval else None
    caption = f" The years are {years}. {NO_UNREST}"
    chart = rankings.ranking_chart(ranking, horizon, lambda volcano: name_of(volcano, 26), bar, caption)
    places = (Located(v.lon, v.lat, v.name, v.eruption_probability, v.erupting) for v in result.volcanoes)
    note = "Eruptions come in spells, so a volcano can be expected to have several, and yet may have none. "
    subject, directory = result.subject, _directory(result, ranking)
    place = volcano_map(places, f"a new eruption in {years}", result.last_year)
    tables = rankings.ranking_tables(
        ranking, result.last_year, add_columns, note, has_directory=not directory.is_empty
    )
    if len(ranking.rows) == 1:
        return [directory, titled(subject, "The volcano", [*tables, chart, place])]
    likeliest = titled(subject, "Which volcanoes are most likely to erupt", [place, chart])
    return [likeliest, directory, titled(subject, "The volcanoes by rank", tables)]


def _directory(result: EruptionOutlookResult, ranking: Ranking[VolcanoOutlook]) -> Section:
    if not (sizes := result.volcanoes[0].sizes):
        return Section("", [])
    headings = [
        f"M {size.min_magnitude:g}+" if size.min_magnitude is not None else size_heading(size.min_vei)
        for size in sizes
    ]
    volcanoes = [
        Listed(
            name_of(each, 60),
            each.erupting,
            [short(each.country, 60), (year := _last_start(each)) and f"last start {year}"],
            [Chance(size.eruption_probability, size.interval) for size in each.sizes],
        )
        for each in ranking.ordered
    ]
    years = years_ahead(result.starts, result.forecast.horizon_years)
    note = "Sizes that the record seldom or never has rest on the priors."
    return directory_section(years, headings, volcanoes, note)


def _calibration_chart(bins: Sequence[results.CalibrationBin], years: str) -> Block:
    def draw(panel: Panel) -> None:
        chances = [each.expected / each.volcanoes for each in bins]
        shares = [each.observed / each.volcanoes for each in bins]
        panel.plot([0, 1], [0, 1], "--", color=axes.GREY, label="Perfect calibration")
        panel.plot(chances, shares, "o", color=axes.BLUE, label="Volcanoes of like chance", clip_on=False)
        panel.set(xlabel="Their mean chance of erupting", ylabel="The share that erupted")
        axes.percent_scale(panel, "x")
        axes.chance_scale(panel)

    caption = (
        "If the chances are right, the dots scatter about the line; above it, more volcanoes erupted than "
        "was forecast. A dot of few volcanoes scatters widely. The table says how many each has."
    )
    return charts.one_panel("calibration", f"The chances for {years}, and what happened", caption, 3.2, draw)


def _hindcast_blocks(hindcast: results.OutlookHindcast | None) -> list[Block]:
    if hindcast is None:
        return []
    years, busy = years_label(hindcast), hindcast.busy_coverage
    p = p_value(hindcast.decision.p_value, results.SIGNIFICANCE)
    busiest = f"the {hindcast.busy_volcanoes:,} with {results.BUSY} or more earlier eruptions"
    scores = [
        ("Eruptions recorded", f"{hindcast.observed:,}"),
        ("Eruptions expected", expected_count(hindcast.expected)),
        (f"P of that total, which fails at {results.SIGNIFICANCE:g} or below", p),
        ("Volcanoes whose count lay within its 90% interval", f"{hindcast.coverage:.0%}"),
        (f"The same, of {busiest}", "" if busy is None else f"{busy:.0%}"),
        ("Log score of which volcanoes erupted; nearer 0 is better", number(hindcast.log_score, 4)),
    ]
    table = Table("Calibration", hindcast.calibration)
    table.text("Chance of erupting", lambda each: f"{level(each.low)} to {level(each.high)}")
    table.count("Volcanoes", lambda each: each.volcanoes)
    table.column("Expected to erupt", lambda each: expected_count(each.expected))
    table.count("Erupted", lambda each: each.observed)
    chart = _calibration_chart(hindcast.calibration, years)
    return [pair_table(f"The forecast for {years}", ("", "Value"), scores), chart, table]


def _recording_table(result: EruptionOutlookResult) -> Block:
    periods = [
        (period, period.eruptions, period.probability if period.probability.sd else "100%, assumed")
        for period in result.parameters.recording
    ]
    note = "If the last period is not complete, every chance in this report is too low."
    return recording_table(periods, note)


def page(result: EruptionOutlookResult) -> Page:
    subject, ranking = result.subject, Ranking(result.volcanoes)
    of_small, of_large = _BY_SIZE if result.volcanoes[0].sizes else ("", "")
    horizon = years_named(result.starts, result.forecast.horizon_years, result.asked_in)
    return Page(
        title=f"Outlook for eruptions{subject.words}",
        finding=_finding(result, ranking),
        scope=dated_scope(result, result.intake, len(result.volcanoes), horizon),
        sections=[
            *_volcano_sections(result, ranking),
            titled(subject, "Years that the fit did not see", _hindcast_blocks(result.hindcast)),
            titled(subject.everywhere, "How complete the record is", [_recording_table(result)]),
            intake_section(result.intake),
        ],
        method=f"Each volcano has a rate of its own{of_small}, which drifts from decade to decade, so its "
        f"recent years count most.{of_large} "
        "How fast rates drift, and how complete the record is, are learnt from all the "
        f"volcanoes. The numerical error is about {exact(result.numerical_error, 1)} standard deviations.",
    )
