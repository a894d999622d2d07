"""A frequency-magnitude curve in words."""

from collections.abc import Iterator
from functools import partial

from hazprobe.findings.eruptions.horizon import advice_on_first_year, years_named
from hazprobe.notices import Notice, WarningCode
from hazprobe.results.distributions import SampledDistribution
from hazprobe.results.eruptions import frequency_magnitude as results
from hazprobe.results.eruptions.frequency_magnitude import FrequencyMagnitudeResult, size_words
from hazprobe.results.eruptions.subject import Subject, some_of
from hazprobe.results.topics import Detail, Sentence
from hazprobe.wording import counted, exact, expected_count, listed, number, p_statement, percent, span_label

_LONGEST_YEARS = 1e8


def years_between(rate: float) -> str:
    return number(1 / rate, 2) if rate * _LONGEST_YEARS > 1 else f"over {exact(_LONGEST_YEARS)}"


def years_interval(rate: SampledDistribution) -> str:
    return " to ".join(map(years_between, reversed(rate.interval)))


def how_often(rate: SampledDistribution) -> tuple[str, str]:
    """Return the median and any interval: as a rate where that is 1 or more, or else in years."""
    if rate.median >= 1:
        return f"{number(rate.median, 2)} a year", rate.interval_text(partial(number, digits=2))
    return f"one in {years_between(rate.median)} years", years_interval(rate)


def place_of(result: FrequencyMagnitudeResult, subject: Subject | None = None) -> str:
    """Return words such as "125 volcanoes in Indonesia"."""
    subject, volcanoes = subject or result.subject, counted(len(result.volcanoes), "volcano", "volcanoes")
    if subject.volcanoes and not subject.places:
        return some_of([volcano.name or volcano.id or "" for volcano in result.volcanoes])
    if len(result.volcanoes) == 1:
        return subject.among(1)
    return volcanoes + subject.where if subject.where else f"the catalogue's {volcanoes}"


def disagreement(complete: results.CompletePeriod) -> list[Notice]:
    misses = [
        f"{size.observed:,} of {size_words(size.min_vei)} where it expects {expected_count(size.expected)} "
        f"({p_statement(size.decision.p_value, results.AGREEMENT_SIGNIFICANCE)})"
        for size in complete.sizes
        if size.decision.rejected
    ]
    message = (
        f"The long-run curve disagrees with the complete period, {complete.label}, which has "
        f"{'; '.join(misses)}. Rates or recording have changed by more than the model allows for. "
        "Compare a fit to fewer periods."
    )
    return [Notice(code=WarningCode.RECORD_DISAGREES, message=message)] if misses else []


def _sensitivity(result: FrequencyMagnitudeResult) -> Iterator[str]:
    for refit in filter(None, [result.sensitivity.wider_priors, result.sensitivity.shorter_record]):
        moved = [size for size in refit.sizes if size.matters]
        if factors := [f"{number(size.ratio, 2)} for {size_words(size.min_vei)}" for size in moved]:
            yield f"With {refit.description}, the median rate is multiplied by {listed(factors)}."


def main_finding(result: FrequencyMagnitudeResult, subject: Subject) -> str:
    size = result.sizes[results.LEADING_SIZE]
    median, _ = how_often(size.rate)
    record = result.complete_period.end
    where = place_of(result, subject)
    return f"Eruptions of {size_words(size.min_vei)} at {where}, on the record up to {record}: about {median}"


def sentences(result: FrequencyMagnitudeResult) -> Iterator[Sentence]:
    years = years_named(result.starts, result.horizon_years, result.asked_in)
    leading = result.sizes[results.LEADING_SIZE]
    chance = f"The chance of one in {years} is {percent(leading.any_probability)}."
    complete, activity = result.complete_period, result.activity
    asides = activity.in_eruption_asides(complete.end)
    yield result.subject.headline(lambda subject: f"{main_finding(result, subject)}. {chance}", asides, "; ")
    interval = result.sizes[0].rate.interval_name
    rates = [(size_words(size.min_vei), *how_often(size.rate)) for size in result.sizes]
    yield Detail(
        "tabulated",
        f"Eruptions at {place_of(result)} in the long run, as medians{interval and f' ({interval})'}: "
        + "; ".join(f"{size}, {median}{ends and f' ({ends})'}" for size, median, ends in rates)
        + ".",
    )
    if unseen := [size.min_vei for size in result.sizes if size.min_vei > result.largest_vei]:
        yield f"The fit has seen no eruption of {size_words(unseen[0])}, so from there up the priors decide."
    yield from _sensitivity(result)
    missed = [size_words(size.min_vei) for size in complete.sizes if size.decision.rejected]
    yield (
        f"The fitted rates {'disagree' if missed else 'agree'} with the record of "
        f"{span_label(complete.start, complete.end)}, which is taken as complete"
        + (f", at {listed(missed)}." if missed else ".")
    )
    if result.hindcast:
        counts = [
            f"{size.observed:,} of {size_words(size.min_vei)} ({expected_count(size.expected)})"
            for size in result.hindcast
        ]
        yield (
            f"The years {result.later_label}, which the fit did not see, had these "
            f"eruptions, with the forecast in brackets: {listed(counts)}."
        )
    else:
        yield from advice_on_first_year(result.starts, result.asked_in)
    yield from activity.in_eruption_sentence(complete.end)
    yield Detail("data", result.intake.summary)
    if unknown := sum(cell.unknown_size for cell in result.recording):
        yield Detail("data", f"Those of unknown size ({unknown:,} at the reported volcanoes) count as small.")
