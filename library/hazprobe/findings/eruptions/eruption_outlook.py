"""An outlook in words."""

from collections.abc import Iterator

from hazprobe.findings.eruptions.horizon import advice_on_first_year, years_named
from hazprobe.results.eruptions import eruption_outlook as results
from hazprobe.results.eruptions.ranking import Ranking
from hazprobe.results.topics import Detail, Sentence
from hazprobe.wording import counted, expected_count, listed, p_statement, percent, short

NO_UNREST = "This rests on the dates and sizes of past eruptions alone, and knows nothing of present unrest."
_LEADERS = 3


def name_of(volcano: results.VolcanoOutlook, most: int = 40) -> str:
    return short(volcano.name or volcano.id, most) or "A quiet volcano"


def _leaders(ranking: Ranking[results.VolcanoOutlook]) -> Iterator[str]:
    """No volcano is named ahead of one that ties with it."""
    beyond = [volcano.rank for volcano in ranking.ordered[_LEADERS : _LEADERS + 1]]
    chances = [
        f"{name_of(each)} ({percent(each.eruption_probability)}{', in eruption' * bool(each.erupting)})"
        for each in ranking.ordered[:_LEADERS]
        if each.rank not in beyond
    ]
    if chances and len(ranking.rows) > 1:
        yield f"The highest chances are at {listed(chances)}."


def _hindcast(hindcast: results.OutlookHindcast) -> Iterator[Sentence]:
    p = p_statement(hindcast.decision.p_value, results.SIGNIFICANCE)
    verdict = "which rejects the forecast" if hindcast.decision.rejected else "which is within chance"
    yield (
        f"In {hindcast.label}, which the fit did not see, {counted(hindcast.observed, 'eruption')} came "
        f"against {expected_count(hindcast.expected)} expected, {verdict} "
        f"({p}, against {results.SIGNIFICANCE:g})."
    )
    busy = f"{hindcast.busy_volcanoes:,} busiest"
    at_busy = "" if hindcast.busy_coverage is None else f", and at {hindcast.busy_coverage:.0%} of the {busy}"
    held = f"The 90% intervals held the count at {hindcast.coverage:.0%} of the volcanoes{at_busy}."
    yield Detail("tabulated", held)


def sentences(result: results.EruptionOutlookResult) -> Iterator[Sentence]:
    forecast, ranking = result.forecast, Ranking(result.volcanoes)
    years = years_named(result.starts, forecast.horizon_years, result.asked_in)
    yield result.subject.headline(
        lambda subject: (
            f"In {years}, expect {expected_count(forecast.expected_eruptions)} new "
            f"eruptions{subject.of_size} at {subject.among(len(result.volcanoes))}; "
            f"the chance of at least one is {percent(forecast.any_probability)}."
        ),
        ranking.in_eruption_asides(result.last_year),
    )
    if not any(period.eruptions for period in result.parameters.recording):
        yield "The fit has seen no eruption of that size, so the priors decide these chances."
    yield from _leaders(ranking)
    yield from ranking.in_eruption_sentence(result.last_year)
    yield Detail("tabulated", NO_UNREST)
    if not result.hindcast:
        yield from advice_on_first_year(result.starts, result.asked_in)
    else:
        yield from _hindcast(result.hindcast)
    yield Detail("data", result.intake.summary)
