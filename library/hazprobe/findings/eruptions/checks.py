"""The findings and the warnings of the three checks of `posterior`, in words."""

from collections.abc import Iterator

from hazprobe.findings.scores import NATS
from hazprobe.inputs.eruptions.count_requests import ForecastTestRequest, VerificationRequest
from hazprobe.notices import Notice, WarningCode
from hazprobe.results.eruptions.fit import DATE_TESTS
from hazprobe.results.eruptions.forecast_test import ForecastTestResult
from hazprobe.results.eruptions.model_check import ModelCheckResult
from hazprobe.results.eruptions.verification import VerificationResult
from hazprobe.results.topics import Detail, Sentence
from hazprobe.significance.power import Power
from hazprobe.wording import expected_count, listed, p_statement

_MOST_NAMED = 5
_ENOUGH_REPLICATIONS = 200


def verification_sentences(request: VerificationRequest, result: VerificationResult) -> Iterator[str]:
    yield (
        f"The posterior {'passed' if result.passed else 'failed'} verification on {result.replications:,} "
        f"simulated data sets ({p_statement(result.p_value, request.significance)} "
        f"over {result.checks:,} checks, against {request.significance:g})."
    )
    failed = [quantity.name for quantity in result.quantities if not quantity.passed]
    failed += [f"the {100 * each.level:g}% credible sets" for each in result.coverage if not each.passed]
    if len(failed) > _MOST_NAMED:
        failed[_MOST_NAMED - 1 :] = [f"{len(failed) - _MOST_NAMED + 1} more"]
    if failed:
        yield f"Not calibrated: {listed(failed)}."
    widest = max(result.coverage, key=lambda coverage: coverage.level)
    yield f"The {100 * widest.level:g}% credible sets held the truth {widest.estimate:.1%} of the time."
    yield "This tests the computation for these priors and this design, not whether the model suits any data."


def verification_notices(request: VerificationRequest, passed: bool) -> Iterator[Notice]:
    if request.fault and request.fault.shape_factor != 1:
        yield Notice(
            code=WarningCode.PLANTED_FAULT,
            message=f"An error was planted: α is times {request.fault.shape_factor:g} in the likelihood. "
            + ("It was not found: try more replications." if passed else "It was found."),
        )
    elif passed and request.replications < _ENOUGH_REPLICATIONS:
        yield Notice(
            code=WarningCode.LOW_POWER,
            message=f"Passing means little with fewer than {_ENOUGH_REPLICATIONS} replications: "
            "even the paper's planted error could well have passed.",
        )


def model_check_sentences(result: ModelCheckResult, significance: float) -> Iterator[Sentence]:
    """Yield the finding, without giving away the real volcano's position in the line-up."""
    yield result.subject.headline(
        lambda subject: (
            f"The data{subject.words and f' on eruptions{subject.words}'} "
            f"{'differ from' if result.rejected else 'look like'} {result.check_replications:,} "
            f"replicates from the fitted model ({p_statement(result.p_value, significance)} "
            f"over {len(result.checks)} checks, against {significance:g})."
        )
    )
    odd = [
        f"{check.description} is too {'high' if check.tails.is_high else 'low'}"
        for check in result.checks
        if check.decision.rejected
    ]
    if odd:
        yield f"For the model, {listed(odd)}."
    if any(check.decision.rejected and check.name in DATE_TESTS for check in result.checks):
        remedy = "Run" if result.refitted_periods else "Run posterior for a better period, or"
        yield f"The rates are not steady. {remedy} eruption-outlook."
    yield (
        f"The line-up hides the most active real volcano among {len(result.lineup) - 1:,} simulated: "
        "if you can pick it out, the model misses something."
    )
    if result.intake:
        yield Detail("data", result.intake.summary)


def model_check_notices(result: ModelCheckResult, significance: float, *, can_fail: bool) -> Iterator[Notice]:
    if result.observed_volcano.dates_drawn:
        yield Notice(
            code=WarningCode.DRAWN_DATES,
            message="The most active volcano has no event_years, so its dates were drawn within each period. "
            "The line-up can show a misfit in its counts, but no clustering in time.",
        )
    if not can_fail:
        yield Notice(
            code=WarningCode.LOW_POWER,
            message=f"No data could fail at a significance of {significance:g} with so few replicates. "
            "Raise check_replications.",
        )


def forecast_test_sentences(request: ForecastTestRequest, result: ForecastTestResult) -> Iterator[Sentence]:
    total, quiet = result.total, result.quiet
    yield (
        f"The forecast for {result.later.label} is {'' if result.rejected else 'not '}rejected "
        f"({p_statement(result.p_value, request.significance)}, against {request.significance:g})."
    )
    at_quiet = f"{quiet.observed:,} against {expected_count(quiet.expected)}"
    yield (
        f"Recorded eruptions{result.subject.words} came to {total.observed:,}, "
        f"against {expected_count(total.expected)} expected"
        + (f"; at the volcanoes with no earlier one, {at_quiet}." if quiet.volcanoes else ".")
    )
    factors = total.power.factor_above, total.power.factor_below
    if multiples := " or ".join(f"{factor:.3g}" for factor in factors if factor):
        yield f"A true rate of {multiples} times the forecast's would be detected four times in five."
    if (gain := result.information_gain_per_eruption) is not None and abs(gain) > 1e-6:
        yield (
            f"The ranking of the volcanoes did {'better' if gain > 0 else 'worse'} than equal rates, "
            f"by {abs(gain):.2g} nats an eruption. {NATS}"
        )
    if result.intake:
        yield Detail("data", result.intake.summary)


def forecast_test_notices(request: ForecastTestRequest, result: ForecastTestResult) -> Iterator[Notice]:
    power = Power(result.total.power.factor_above, result.total.power.factor_below)
    blind = {
        "ten times": power.misses_tenfold_above(request.alternative),
        "a tenth of": power.misses_tenfold_below(request.alternative),
    }
    if any(blind.values()) and not result.rejected:
        yield Notice(
            code=WarningCode.LOW_POWER,
            message=f"Passing means little: a true rate of {' or '.join(filter(blind.get, blind))} "
            "the forecast's could well have passed too.",
        )
    if request.method == "paper":
        yield Notice(
            code=WarningCode.COARSE_GRID,
            message="The paper's grid cuts off the posterior's tails, so small P values may be too small. "
            'The default, "method": "adaptive", does not.',
        )
