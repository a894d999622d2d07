"""What a hazard question tested: the models, the records, the years and the levels."""

from collections.abc import Sequence

from hazprobe.data.hazard.model import Basis
from hazprobe.findings.hazard.levels import level_name
from hazprobe.inputs.notations import MONTHS
from hazprobe.reports.page import Scope
from hazprobe.reports.provenance import files_named
from hazprobe.reports.verdicts import LOOKS_FOR
from hazprobe.results.hazard.levels import LevelName
from hazprobe.results.hazard.model_comparison import ComparisonResult
from hazprobe.results.hazard.ontological_test import HazardResult, Network, OntologicalResult
from hazprobe.wording import counted, exact, level, listed, short, span_label

_MOST_LEVELS = 12
_BASES: dict[Basis | None, str] = {
    "branches": "Read branch by branch.",
    "statistics": "Read as a published mean and spread.",
    "mean": "Read as a mean alone.",
    "beta": "A Beta distribution of the annual chance.",
}


def _model(result: HazardResult, part: str, basis: Basis | None) -> str:
    given = getattr(result.asked, part)
    said = [f"{files_named(result, part) or 'Given in the inputs'}.", _BASES.get(basis, "")]
    if basis == "mean" and given.assumed_cv:
        said.append(f"Its range is assumed: a spread of {level(given.assumed_cv)}.")
    if given.investigation_time and given.quantity == "probability":
        said.append(f"Its probabilities are for {counted(given.investigation_time, 'year')}.")
    return " ".join(filter(None, said))


def _records(result: HazardResult) -> str:
    files = files_named(result, "observations", "series", "operating", "stations")
    said = [f"{files or 'Given in the inputs'}."]
    if result.intake:
        said.append("Any strong shaking that they lack makes a model look too high.")
    return " ".join(said)


def _stations(result: HazardResult, network: Network | None) -> str:
    if not network:
        return ""
    tested = f"{network.stations:,} tested"
    if (intake := result.intake) and intake.stations.total > intake.stations.used:
        ran = intake.stations.used + sum(intake.stations.unreached.values())
        tested += f", of {ran:,} that ran and {intake.stations.total:,} in the files"
    return tested


def _years(result: OntologicalResult | ComparisonResult, network: Network | None) -> str:
    asked = result.asked
    if asked.records:
        years = span_label(asked.records.window.start, asked.records.window.end)
    elif network and network.by_year:
        years = span_label(network.by_year[0].year, network.by_year[-1].year)
        levels = [each for each in result.by_level if each.is_whole]
        if len({each.years for each in levels}) > 1:
            years += (
                f" for {level_name(result, result.by_level[network.level])}, and other years for the rest"
            )
    elif isinstance(result, OntologicalResult):
        lengths = sorted(test.years for test in result.tests)
        years = " to ".join(dict.fromkeys(exact(each, 6) for each in (lengths[0], lengths[-1])))
        return years + " in each record" * bool(lengths[1:])
    else:
        return f"{counted(result.years, 'station-year')}, summed over all the records"
    return years + f", each starting in {MONTHS[asked.year_starts - 1]}" * (asked.year_starts != 1)


def _levels(result: HazardResult, levels: Sequence[LevelName]) -> str:
    measures = listed(list(dict.fromkeys(short(each.imt or result.imt, 30) for each in levels)) or [""])
    if periods := list(dict.fromkeys(filter(None, (each.return_period_years for each in levels)))):
        years = listed(
            [exact(period, 6) for period in periods[:_MOST_LEVELS]]
            + ["other"] * (len(periods) > _MOST_LEVELS)
        )
        own = f"Each station's own level{measures and f' of {measures}'}"
        others = (each for each in levels if not each.return_period_years)
        said = [f"{own}, at {'return periods' if periods[1:] else 'a return period'} of {years} years"]
        return "; and ".join([*said, *filter(None, [_levels(result, list(others))])])
    names = list(dict.fromkeys(filter(None, (level_name(result, each) for each in levels))))
    if len(names) > _MOST_LEVELS:
        names[_MOST_LEVELS - 1 :] = [f"{len(names) - _MOST_LEVELS + 1:,} more"]
    measure = f"{short(result.imt, 30)} of " if result.imt and not result.intensity else ""
    return measure + listed(names) + " or more" * bool(result.intensity) if names else measures


def _counted(result: HazardResult) -> str:
    asked = result.asked
    said = ["Every exceedance" if asked.counting == "events" else "Each year with an exceedance, once"]
    if rules := asked.records:
        said += [f"from earthquakes of magnitude {exact(rules.min_magnitude)} or more"] * bool(
            rules.min_magnitude
        )
        said += ["without foreshocks and aftershocks"] * bool(rules.decluster)
    return ", ".join(said)


def _scope(
    title: str,
    result: OntologicalResult | ComparisonResult,
    models: list[tuple[str, str]],
    levels: Sequence[LevelName],
    rule: str,
) -> Scope:
    facts = [
        ("Records", _records(result)),
        ("Stations", _stations(result, result.network)),
        ("Years", _years(result, result.network)),
        ("Levels", _levels(result, levels)),
        ("Counted", _counted(result)),
        ("Significance", ". ".join(filter(None, [exact(result.asked.significance), rule]))),
    ]
    return Scope(title, [*models, *facts])


def tested(result: OntologicalResult) -> Scope:
    rule = LOOKS_FOR[result.asked.alternative]
    if looks := result.looks:
        rule += f" It is made after each year from {looks.first} to {looks.last}."
    model = [("Model", _model(result, "ensemble", result.basis))]
    return _scope("What was tested", result, model, result.by_level or result.tests, rule)


def compared(result: ComparisonResult) -> Scope:
    models = [
        (f"The {part}", _model(result, part, getattr(result, part).basis)) for part in ("ensemble", "rival")
    ]
    return _scope("What was compared", result, models, result.by_level, "")
