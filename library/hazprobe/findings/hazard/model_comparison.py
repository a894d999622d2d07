"""A comparison in words."""

from collections.abc import Iterator

from hazprobe.findings.hazard.levels import intake_sentences, omissions
from hazprobe.findings.hazard.readings import reading_sentences
from hazprobe.findings.scores import NATS
from hazprobe.results.hazard.model_comparison import ComparisonResult, ModelScore
from hazprobe.results.topics import Detail, Sentence
from hazprobe.wording import counted, exact, expected_count, level, listed, number, p_statement


def by_name(result: ComparisonResult) -> dict[str, ModelScore]:
    return {"ensemble": result.ensemble, "rival": result.rival}


def _finding(result: ComparisonResult) -> str:
    if result.better is None:
        return "The records do not separate the two models"
    [other] = set(by_name(result)) - {result.better}
    return f"The {result.better} predicted the records better than the {other}"


def sentences(result: ComparisonResult) -> Iterator[Sentence]:
    models, significance = by_name(result), result.asked.significance
    yield f"{_finding(result)}. {omissions(result)}".strip()
    if difference := result.difference:
        low, high = (number(end) for end in difference.interval)
        yield (
            f"The ensemble's log score less the rival's is {number(difference.value)} nats "
            f"({level(1 - significance)} interval {low} to {high}). {NATS}"
        )
    for name, model in models.items():
        if model.log_score is None:
            yield f"The {name} ruled out a count that was seen, so it has no score."
    network, event = result.network, result.profile.event
    quakes = f", from {counted(network.earthquakes, event)}," if network.earthquakes else ""
    what = "exceedance" if result.asked.counting == "events" else "station-year"
    if (levels := sum(each.is_whole for each in result.by_level)) > 1:
        quakes = f", summed over {levels:,} levels,"
    yield (
        f"At {counted(network.stations, 'station')}, {counted(result.exceedances, what)}"
        f"{' with an exceedance' * (what != 'exceedance')}{quakes} stood against "
        f"{expected_count(result.ensemble.expected)} expected by the ensemble and "
        f"{expected_count(result.rival.expected)} by the rival."
    )
    verdicts = [
        f"the {name} is {'' if model.rejected else 'not '}rejected "
        f"({p_statement(model.p_value, significance)})"
        for name, model in models.items()
    ]
    yield f"Tested alone, {listed(verdicts)}."
    if network.stations > 1 and result.asked.correlation_km == 0:
        yield "The comparison takes the stations as independent."
    elif network.stations > 1:
        yield Detail("method", f"The comparison allows for {event}s that stations share.")
    for name, model in models.items():
        if model.basis == "statistics":
            yield Detail("method", f"The {name} was taken by its published mean and spread.")
        elif model.basis == "mean":
            cv = getattr(result.asked, name).assumed_cv
            spread = f"with an assumed spread of {exact(100 * cv)}%" if cv else "as if it had no uncertainty"
            yield f"The {name} was taken by its mean alone, {spread}."
    yield from reading_sentences(result)
    yield from intake_sentences(result)
