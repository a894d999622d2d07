"""A posterior in words. It leads with medians, since a prior's far tail can decide a mean."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from hazprobe.results.distributions import Distribution
from hazprobe.results.eruptions.fit import volcano_name
from hazprobe.results.eruptions.posterior import Forecast, Margin, PosteriorResult, Volcano
from hazprobe.results.eruptions.ranking import Ranking
from hazprobe.results.eruptions.subject import Subject
from hazprobe.results.topics import Detail, Sentence
from hazprobe.wording import counted, digits_for, exact, expected_count, listed, number, p_statement, percent

_LONG_TAIL = 3
_SKEWED = 1.05


def is_led_by_tail(distribution: Distribution | None) -> bool:
    """Return whether a long tail makes the mean a poor guide to the likely values."""
    return distribution is not None and distribution.sd > _LONG_TAIL * distribution.mean


def read_off(margin: Margin, probability: float) -> float:
    """Return a quantile. It is interpolated on the CDF, unless the request asked for it."""
    asked = {quantile.probability: quantile.value for quantile in margin.quantiles}
    return asked.get(probability, float(np.interp(probability, margin.cdf.probability, margin.cdf.value)))


def _estimate(margin: Margin, unit: str = "") -> str:
    if not margin.sd:
        return f"fixed at {exact(margin.mean)}{unit}"
    digits = digits_for(margin.mean, margin.sd) - 1
    low, median, high = (number(read_off(margin, probability), digits) for probability in (0.05, 0.5, 0.95))
    return f"{median}{unit} (90% interval {low} to {high})"


def rates_change(result: PosteriorResult) -> Iterator[str]:
    """Say how the dates reject steady rates, beyond any trend that the fit allows for, and what to do."""
    if not ((record := result.record) and record.rejected and record.p_value is not None):
        return
    has_trend = bool(record.trend and record.trend.decision.rejected)
    wakes = bool(record.wake_and_sleep and record.wake_and_sleep.decision.rejected)
    if result.refitted_periods:
        yield from ["Volcanoes also wake and sleep, which this result does not allow for."] * wakes
    else:
        years = listed([span.label for span in record.tested])
        earlier, later = record.halves
        shown = [f"the halves of {years} hold {earlier:,} and {later:,} eruptions"] * has_trend
        shown += ["volcanoes wake and sleep"] * wakes
        yield (
            f"The dates reject steady rates ({p_statement(record.p_value, record.significance)}, "
            f"against {record.significance:g}), which this result assumes: {', and '.join(shown)}."
        )
        if record.steady_from is None:
            yield "The trend goes on to the end of the record."
        else:
            advice = f", so make {record.steady_from}-{result.last_year} the period of known recording"
            yield f"The total shows no trend from {record.steady_from}{advice * has_trend}."
    if wakes or record.steady_from is None:
        yield "For the coming years at each volcano, use eruption-outlook."


def is_decided_by_bound(forecast: Forecast) -> bool:
    """Whether a prior's bound decides the total rate, so that no estimate of it may lead."""
    return forecast.rate is not None and forecast.return_period_years is None


def chance_at_most(forecast: Forecast) -> float:
    """The chance of an eruption within the horizon, at the upper limit of the total rate."""
    return -math.expm1(-forecast.horizon_years * forecast.rate_at_most) if forecast.rate_at_most else 1


def _upper_limit(forecast: Forecast, where: str) -> Iterator[str]:
    if forecast.rate_at_most:
        yield (
            f"The total rate {where} is at most {number(forecast.rate_at_most, 2)} a year "
            "(a 95% upper limit), so the chance of an eruption within "
            f"{counted(forecast.horizon_years, 'year')} is at most {percent(chance_at_most(forecast))}."
        )
    yield (
        "A bound of the prior of mean_rate, and not the record, decides every estimate of the rates, "
        "so none is quoted here, and no return period is given."
    )


def _total_rate(total: Distribution) -> Iterator[str]:
    digits = digits_for(total.mean, total.sd) - 1
    if median := next((each.value for each in total.quantiles if each.probability == 0.5), None):
        ends = total.interval_text(partial(number, digits=digits))
        span = ends and f" ({total.interval_name} {ends})"
        once = f", or one in {number(1 / median, digits)} years" * (median < 1)
        # The expected count follows the mean, and would seem to disagree with a median far below it.
        which = "median total" if total.mean > _SKEWED * median else "total"
        yield f"The {which} rate there is {number(median, digits)} a year{span}{once}."


def _estimates(result: PosteriorResult, where: str) -> Iterator[Sentence]:
    forecast, quiet = result.forecast, result.forecast.quiet
    yield Detail(
        "fit",
        f"The share of active volcanoes is {_estimate(result.parameters.active_share)}, "
        f"and their mean rate is {_estimate(result.parameters.mean_rate, ' a year')}.",
    )
    within, chance = f"Within {counted(forecast.horizon_years, 'year')}", percent(forecast.any_probability)
    if is_led_by_tail(forecast.rate):
        yield f"{within}, the chance of an eruption {where} is {chance}."
    else:
        expected = expected_count(forecast.expected_eruptions)
        yield f"{within}, expect {expected} eruptions {where}; the chance of at least one is {chance}."
    if forecast.rate:
        yield from _total_rate(forecast.rate)
    if forecast.rate_at_most:
        yield (
            "With so few eruptions that leans on the prior: the record alone allows a total rate of up to "
            f"{number(forecast.rate_at_most, 2)} a year (a 95% upper limit)."
        )
    if quiet.volcanoes:
        yield Detail(
            "tabulated",
            f"Among the {quiet.volcanoes:,} with no recorded eruption, "
            f"the chance of one is {percent(quiet.any_probability)}.",
        )


def name_of(volcano: Volcano, most: int = 100) -> str:
    name = volcano_name(volcano.name, volcano.id, volcano.row, most)
    return name if volcano.volcanoes == 1 else f"{name} (each of {volcano.volcanoes:,})"


def leads_with_count(forecast: Forecast) -> bool:
    """Near certainty tells a reader less than a count."""
    return forecast.any_probability > 0.99 and not is_led_by_tail(forecast.rate)


def main_finding(result: PosteriorResult, subject: Subject) -> str:
    forecast, first, size = result.forecast, result.volcanoes[0], subject.of_size
    within, chance = f"within {counted(forecast.horizon_years, 'year')}", percent(forecast.any_probability)
    volcanoes = counted(forecast.volcanoes, "volcano", "volcanoes") + subject.where
    if is_decided_by_bound(forecast):
        volcanoes = subject.among(1) if forecast.volcanoes == 1 else volcanoes
        at_most = percent(chance_at_most(forecast))
        return f"The chance of an eruption{size} {within}, at {volcanoes}, is at most {at_most}"
    if forecast.volcanoes == 1:
        name = name_of(first, 40) if first.name or first.id else "this volcano"
        eruption = "a new eruption" if first.erupting else "an eruption"
        return f"The chance of {eruption}{size} at {name} {within} is {chance}"
    if leads_with_count(forecast):
        expected = exact(round(forecast.expected_eruptions), 3)
        return f"Expect about {expected} eruptions{size} {within} at these {volcanoes}"
    return f"The chance of an eruption{size} {within}, at one or more of {volcanoes}, is {chance}"


def sentences(result: PosteriorResult, refit: Sequence[str]) -> Iterator[Sentence]:
    """`refit` holds the sentences that explain why the periods were split, if they were."""
    data, forecast, subject = result.data, result.forecast, result.subject
    is_in_doubt = bool(result.record and result.record.rejected and not refit)
    doubt = "The dates reject steady rates, which this estimate assumes. " * is_in_doubt
    ranking = Ranking(result.volcanoes)
    asides, joint = ranking.in_eruption_asides(result.last_year), "; " if doubt else ". "
    yield subject.headline(lambda about: f"{doubt}{main_finding(result, about)}.", asides, joint)
    yield from refit
    yield from rates_change(result)
    yield Detail(
        "tabulated",
        f"The record has {counted(sum(data.eruptions), 'eruption')}{subject.of_size} "
        f"at {counted(data.volcanoes, 'volcano', 'volcanoes')}.",
    )
    where = f"at {subject.among(forecast.volcanoes)}"
    yield from _upper_limit(forecast, where) if is_decided_by_bound(forecast) else _estimates(result, where)
    yield from ranking.in_eruption_sentence(result.last_year)
    if result.intake:
        yield Detail("data", result.intake.summary)
        yield (
            "This is the paper's model, of one size at steady rates. A dated catalogue is better served by "
            "eruption-outlook and frequency-magnitude, which use every size and let rates drift."
        )
