"""The report of `posterior`."""

from hazprobe.processes.eruptions.posterior.models import Forecast, PosteriorResult, Volcano
from hazprobe.processes.eruptions.posterior.report import dates, population, ranking, recording
from hazprobe.processes.eruptions.posterior.summary import (
    chance_at_most,
    is_decided_by_bound,
    is_led_by_tail,
    last_year,
    subject_of,
)
from hazprobe.processes.eruptions.ranking import Ranking
from hazprobe.processes.eruptions.report import SOURCE, assumptions, intake_section
from hazprobe.reports.page import Finding, Page, Report, Table
from hazprobe.wording import counted, exact, expected_count, number, percent, short

_MOST_LOCAL = 2


def _recorded(result: PosteriorResult) -> tuple[str, str]:
    total, volcanoes = sum(result.data.eruptions), counted(result.data.volcanoes, "volcano", "volcanoes")
    return f"{total:,}", f"{'eruption' if total == 1 else 'eruptions'} in the record of {volcanoes}"


def _upper_limit(result: PosteriorResult, ranked: Ranking[Volcano]) -> Finding:
    forecast, subject = result.forecast, subject_of(result)
    volcanoes = counted(forecast.volcanoes, "volcano", "volcanoes") + subject.where
    within = f"within {counted(forecast.horizon_years, 'year')}"
    limit = [(number(forecast.rate_at_most, 2), "eruptions a year at most, as a 95% upper limit")]
    return Finding(
        tone="weak",
        verdict="An upper limit only",
        headline=f"The chance of an eruption{subject.of_size} {within}, at {volcanoes}, is at most "
        f"{percent(chance_at_most(forecast))}",
        meaning="The limit rests on the years of known recording alone. A bound of the prior, and not the "
        "record, decides every other rate and chance in this report, so do not quote them.",
        numbers=[
            *limit * bool(forecast.rate_at_most),
            *ranked.in_eruption(last_year(result)),
            _recorded(result),
        ],
    )


def _verdict(result: PosteriorResult) -> tuple[bool, str]:
    """Whether the dates leave the estimate in doubt, and what to call it."""
    if not (result.record and result.record.rejected):
        return False, "Long-term estimate"
    if not result.refitted_periods:
        return True, "Long-term estimate, but the dates reject steady rates"
    trend, waking = result.record.trend, result.record.wake_and_sleep
    in_doubt = bool((trend and trend.statistic < 0) or (waking and waking.decision.rejected))
    return in_doubt, f"Long-term estimate, with the recording known only from {result.record.steady_from}"


def _finding(result: PosteriorResult, ranked: Ranking[Volcano]) -> Finding:
    forecast, subject, first = result.forecast, subject_of(result), result.volcanoes[0]
    within, size = f"within {counted(forecast.horizon_years, 'year')}", subject.of_size
    chance, has_mean = percent(forecast.any_probability), not is_led_by_tail(forecast.rate)
    numbers = [(expected_count(forecast.expected_eruptions), f"eruptions expected {within}")] * has_mean
    if forecast.volcanoes == 1:
        name = ranking.name_of(first, 40) if first.name or first.id else "this volcano"
        eruption = "a new eruption" if first.erupting else "an eruption"
        headline = f"The chance of {eruption}{size} at {name} {within} is {chance}"
        numbers += [(number(first.rate.mean), "eruptions a year, on average")] * has_mean
    else:
        volcanoes = f"{forecast.volcanoes:,} volcanoes{subject.where}"
        headline = f"The chance of an eruption{size} {within}, at one or more of {volcanoes}, is {chance}"
        if forecast.any_probability > 0.99 and has_mean:  # Near certainty tells a reader less than a count.
            expected = exact(round(forecast.expected_eruptions), 3)
            headline = f"Expect about {expected} eruptions{size} {within} at these {volcanoes}"
            numbers = [(chance, f"chance of at least one {within}")]
        numbers += ranked.highest(lambda volcano: ranking.name_of(volcano, 40))
        if 0 < forecast.quiet.volcanoes < forecast.volcanoes:
            label = f"chance of one among the {forecast.quiet.volcanoes:,} with no recorded eruption"
            numbers.append((percent(forecast.quiet.any_probability), label))
    for local in result.local[:_MOST_LOCAL]:
        numbers.append(
            (percent(local.eruption_probability), f"at {short(local.id, 40)}, with its local record")
        )
    numbers += ranked.in_eruption(last_year(result))
    in_doubt, verdict = _verdict(result)
    return Finding(
        tone="weak" if in_doubt else "estimate",
        verdict=verdict,
        headline=headline,
        meaning="This covers eruptions of the size that the data count, whether or not they get recorded. "
        "It rests on the historical record and on steady rates, and takes no account of any present unrest.",
        numbers=[*numbers, _recorded(result)],
    )


def _forecast_table(result: PosteriorResult) -> Table:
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
    return Table.of_pairs(f"The forecast for {counted(forecast.horizon_years, 'year')}", ("", "Value"), pairs)


def _total_table(forecast: Forecast) -> Table | None:
    if forecast.rate is None or forecast.return_period_years is None:
        return None
    return population.rate_table(
        "The total rate and its return period", forecast.rate, forecast.return_period_years
    )


def _page(result: PosteriorResult) -> Page:
    ranked, subject, new = Ranking(result.volcanoes), subject_of(result), result.new_volcano
    fitted = subject.everywhere
    return Page(
        title=f"Rates of eruptions{subject.words}" if subject.words else "Eruption rates",
        finding=(_upper_limit if is_decided_by_bound(result.forecast) else _finding)(result, ranked),
        sections=[
            subject.section(
                "Which volcanoes are most likely to erupt",
                [
                    ranking.chart(result, ranked),
                    *ranking.tables(result, ranked),
                    _forecast_table(result),
                    _total_table(result.forecast),
                ],
            ),
            fitted.section("Local records", [ranking.local_table(result)]),
            fitted.section("Are the rates steady?", dates.blocks(result.record)),
            fitted.section(
                "What the record says of all the volcanoes",
                [population.margins_chart(result), population.margins_table(result)],
            ),
            fitted.section(
                "An active volcano with no record of its own",
                []
                if is_decided_by_bound(result.forecast)
                else [
                    population.new_volcano_chart(result),
                    population.rate_table("Its rate and return period", new.rate, new.return_period_years),
                ],
            ),
            fitted.section(
                "How complete the record is",
                [recording.chart(result), recording.period_table(result), recording.group_table(result)],
            ),
            intake_section(result.intake),
            assumptions(result.as_fitted),
        ],
        method=f"The model is that of {SOURCE}: some volcanoes are active, each erupts at a steady rate "
        "of its own, and some eruptions go unrecorded. The numerical error is about "
        f"{exact(result.numerical_error, 1)} posterior standard deviations at most, and the log evidence is "
        f"{exact(round(result.log_evidence, 2), 15)}.",
    )


REPORT = Report(_page, lambda result: subject_of(result).records(ranking.records(result)))
