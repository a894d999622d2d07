"""The report of `posterior`."""

from typing import TypeVar

from hazprobe.findings.eruptions import posterior as findings
from hazprobe.findings.eruptions.posterior import is_decided_by_bound, is_led_by_tail, name_of
from hazprobe.reports.eruptions import posterior_population as population
from hazprobe.reports.eruptions import posterior_record as record
from hazprobe.reports.eruptions import ranking as rankings
from hazprobe.reports.eruptions.scope import steady_scope
from hazprobe.reports.eruptions.sections import (
    SOURCE,
    assumptions,
    chance_span,
    intake_section,
    period_labels,
    titled,
)
from hazprobe.reports.eruptions.volcano_map import Located, volcano_map
from hazprobe.reports.page import Block, Finding, Page, Table, pair_table
from hazprobe.results.eruptions.posterior import PosteriorResult, Volcano, VolcanoRate
from hazprobe.results.eruptions.ranking import Ranking
from hazprobe.wording import counted, exact, expected_count, number, percent, short

_MOST_LOCAL = 2

RateT = TypeVar("RateT", bound=VolcanoRate)


def _record_size(result: PosteriorResult) -> tuple[str, str]:
    total, volcanoes = sum(result.data.eruptions), counted(result.data.volcanoes, "volcano", "volcanoes")
    return f"{total:,}", f"{'eruption' if total == 1 else 'eruptions'} in the record of {volcanoes}"


def _headline(result: PosteriorResult, ranked: Ranking[Volcano]) -> str:
    finding = findings.main_finding(result, result.subject)
    return rankings.with_those_in_eruption(finding, ranked, result.last_year)


def _upper_limit(result: PosteriorResult, ranked: Ranking[Volcano]) -> Finding:
    most = result.forecast.rate_at_most
    limit = [(number(most, 2), "eruptions a year at most, as a 95% upper limit")] if most else []
    return Finding(
        tone="weak",
        verdict="An upper limit only",
        headline=_headline(result, ranked),
        meaning="The limit rests on the years of known recording alone. A bound of the prior, and not the "
        "record, decides every other rate and chance in this report, so do not quote them.",
        numbers=[*limit, *rankings.number_in_eruption(ranked, result.last_year), _record_size(result)],
    )


def _verdict(result: PosteriorResult) -> tuple[bool, str]:
    """Return whether the eruption dates leave the estimate in doubt, and the label of the estimate."""
    if not (result.record and result.record.rejected):
        return False, "Long-term estimate"
    if not result.refitted_periods:
        return True, "Long-term estimate, but the dates reject steady rates"
    trend, waking = result.record.trend, result.record.wake_and_sleep
    in_doubt = bool((trend and trend.statistic < 0) or (waking and waking.decision.rejected))
    return in_doubt, f"Long-term estimate, with the recording known only from {result.record.steady_from}"


def _finding(result: PosteriorResult, ranked: Ranking[Volcano]) -> Finding:
    forecast, within = result.forecast, f"within {counted(result.forecast.horizon_years, 'year')}"
    has_mean = not is_led_by_tail(forecast.rate)
    numbers = [(expected_count(forecast.expected_eruptions), f"eruptions expected {within}")] * has_mean
    if forecast.volcanoes == 1:
        numbers += [(number(result.volcanoes[0].rate.mean), "eruptions a year, as a mean")] * has_mean
    else:
        if findings.leads_with_count(forecast):
            numbers = [(percent(forecast.any_probability), f"chance of at least one {within}")]
        numbers += rankings.highest_chance(ranked, lambda volcano: name_of(volcano, 40))
        if 0 < forecast.quiet.volcanoes < forecast.volcanoes:
            label = f"chance of one among the {forecast.quiet.volcanoes:,} with no recorded eruption"
            numbers.append((percent(forecast.quiet.any_probability), label))
    for local in result.local[:_MOST_LOCAL]:
        label = f"at {short(local.id, 40)}, with its local record"
        numbers.append((percent(local.eruption_probability), label))
    numbers += rankings.number_in_eruption(ranked, result.last_year)
    in_doubt, verdict = _verdict(result)
    return Finding(
        tone="weak" if in_doubt else "estimate",
        verdict=verdict,
        headline=_headline(result, ranked),
        meaning="This covers eruptions of the size that the data count, whether or not they get recorded. "
        "It rests on the historical record and on steady rates, and takes no account of any present unrest.",
        numbers=[*numbers, _record_size(result)],
    )


def _forecast_table(result: PosteriorResult) -> Block:
    forecast, quiet = result.forecast, result.forecast.quiet
    tail = ", a mean that comes from a far tail" * is_led_by_tail(forecast.rate)
    pairs = [
        ("Volcanoes reported on", f"{forecast.volcanoes:,}"),
        (f"Eruptions expected{tail}", expected_count(forecast.expected_eruptions)),
        ("Chance of at least one", percent(forecast.any_probability)),
        ("Volcanoes with no recorded eruption", f"{quiet.volcanoes:,}"),
    ]
    if forecast.rate_at_most:
        pairs.insert(1, ("Eruptions a year at most, as a 95% upper limit", number(forecast.rate_at_most, 2)))
    if quiet.volcanoes:
        pairs += [
            ("How many of those are expected to be active", expected_count(quiet.expected_active)),
            ("Eruptions a year at one of those, if it is active", number(quiet.rate_if_active)),
            ("Chance of at least one eruption among those", percent(quiet.any_probability)),
        ]
    return pair_table(f"The forecast for {counted(forecast.horizon_years, 'year')}", ("", "Value"), pairs)


def _forecast_blocks(result: PosteriorResult, ranking: Ranking[Volcano]) -> list[Block]:
    places = (Located(v.lon, v.lat, v.name, v.eruption_probability, v.erupting) for v in result.volcanoes)
    within = f"an eruption within {counted(result.forecast.horizon_years, 'year')}"
    blocks = [volcano_map(places, within, result.last_year)]
    blocks += [_ranking_chart(result, ranking), *_ranking_tables(result, ranking), _forecast_table(result)]
    rate, return_periods = result.forecast.rate, result.forecast.return_period_years
    if rate is not None and return_periods is not None:
        blocks.append(population.rate_table("The total rate and its return period", rate, return_periods))
    return blocks


def page(result: PosteriorResult) -> Page:
    ranked, subject, new = Ranking(result.volcanoes), result.subject, result.new_volcano
    fitted, is_limit = subject.everywhere, is_decided_by_bound(result.forecast)
    margins = [population.margins_chart(result), population.margins_table(result)]
    new_rate = population.rate_table("Its rate and return period", new.rate, new.return_period_years)
    new_volcano = [] if is_limit else [population.new_volcano_chart(result), new_rate]
    recording = [record.recording_chart(result), record.period_table(result), record.group_table(result)]
    volcanoes = result.forecast.volcanoes, result.data.volcanoes
    horizon = counted(result.forecast.horizon_years, "year")
    return Page(
        title=f"Rates of eruptions{subject.words}" if subject.words else "Eruption rates",
        finding=_upper_limit(result, ranked) if is_limit else _finding(result, ranked),
        scope=steady_scope("What was fitted", result, result.intake, volcanoes, [("Forecast for", horizon)]),
        sections=[
            titled(subject, "Which volcanoes are most likely to erupt", _forecast_blocks(result, ranked)),
            titled(fitted, "Local records", [_local_table(result)]),
            titled(fitted, "Are the rates steady?", record.steadiness_blocks(result.record)),
            titled(fitted, "What the record says of all the volcanoes", margins, "fit"),
            titled(fitted, "An active volcano with no record of its own", new_volcano),
            titled(fitted, "How complete the record is", recording),
            intake_section(result.intake),
            assumptions(result),
        ],
        method=f"The model is that of {SOURCE}: some volcanoes are active, each erupts at a steady rate "
        "of its own, and some eruptions go unrecorded. The numerical error is about "
        f"{exact(result.numerical_error, 1)} posterior standard deviations at most, and the log evidence is "
        f"{exact(round(result.log_evidence, 2), 15)}.",
    )


def _recorded_counts(volcano: Volcano) -> list[int]:
    """Return one count a period, or only their sum if the periods are many."""
    return volcano.eruptions if len(volcano.eruptions) <= 3 else [sum(volcano.eruptions)]


def _label(volcano: Volcano) -> str:
    if volcano.name or volcano.id:
        return name_of(volcano, 26)
    counts = " + ".join(map(str, _recorded_counts(volcano)))
    return f"{counted(volcano.volcanoes, 'volcano', 'volcanoes')} with {counts} recorded"


def _ranking_chart(result: PosteriorResult, ranking: Ranking[Volcano]) -> Block:
    interval, caption = result.new_volcano.rate.interval_name, ""

    def ends(volcano: Volcano) -> list[float]:
        return list(map(result.chance_at, volcano.rate.interval))

    if interval:
        caption += (
            " Its bar shows how far that chance could move if the volcano's true rate were known. "
            "Where bars overlap, the order is uncertain."
        )
    if not all(volcano.name or volcano.id for volcano in ranking.rows):
        caption += " Volcanoes with no name are known by their recorded eruptions, period by period."
    bar = (interval, ends) if interval else None
    return rankings.ranking_chart(ranking, result.forecast.horizon_years, _label, bar, caption)


def _add_rate_columns(table: Table[RateT], result: PosteriorResult) -> None:
    def span(volcano: VolcanoRate) -> str:
        return chance_span(list(map(result.chance_at, volcano.rate.interval)))

    def active(volcano: VolcanoRate) -> str:
        return "yes" if volcano.active_probability == 1 else percent(volcano.active_probability)

    horizon = counted(result.forecast.horizon_years, "year")
    table.column(f"Chance in {horizon}", lambda volcano: percent(volcano.eruption_probability))
    table.column(result.new_volcano.rate.interval_name, span)
    table.column("Mean rate a year", lambda volcano: number(volcano.rate.mean))
    table.column("Can reach this size", active)


def _ranking_tables(result: PosteriorResult, ranking: Ranking[Volcano]) -> list[Block]:

    def add_columns(table: Table[Volcano]) -> None:
        table.text("Volcano", name_of)
        _add_rate_columns(table, result)
        table.column("Recorded eruptions", lambda each: " + ".join(f"{n:,}" for n in _recorded_counts(each)))
        if any(volcano.country for volcano in result.volcanoes):
            table.text("Country", lambda volcano: short(volcano.country, 60))
        else:
            table.text("Group", lambda volcano: short(volcano.group, 60))

    periods, size = period_labels(result), result.subject.size or "the size that is counted"
    note = (
        f"Recorded eruptions are those of {' + '.join(periods) if len(periods) <= 3 else 'all the periods'}. "
        f"“Can reach this size” is the chance that the volcano ever has eruptions of {size}, whatever "
        "smaller ones it has; an interval starts at 0 where it may not. "
    )
    return rankings.ranking_tables(ranking, result.last_year, add_columns, note)


def _local_table(result: PosteriorResult) -> Block:
    table = Table("Volcanoes with a record of their own", result.local)
    table.text("Volcano", lambda volcano: short(volcano.id))
    table.count("Eruptions in its record", lambda volcano: volcano.eruptions)
    _add_rate_columns(table, result)
    table.note = (
        "Each starts from what the other volcanoes show, and is then updated with its own local record."
    )
    return table
