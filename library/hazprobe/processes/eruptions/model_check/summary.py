"""A model check in words."""

from collections.abc import Iterator

from hazprobe.processes.eruptions.model_check.models import ModelCheckResult
from hazprobe.processes.eruptions.report import DATE_TESTS
from hazprobe.processes.eruptions.subject import Subject
from hazprobe.schemas.results import Notice, WarningCode
from hazprobe.wording import listed, p_statement


def summary(result: ModelCheckResult, significance: float) -> Iterator[str]:
    """It does not give the real volcano's position away."""
    subject = Subject.of(result.settings)
    yield (
        f"The data{subject.words and f' on eruptions{subject.words}'} "
        f"{'differ from' if result.rejected else 'look like'} {result.check_replications:,} "
        f"replicates from the fitted model ({p_statement(result.p_value, significance)} "
        f"over {len(result.checks)} checks, against {significance:g})."
    )
    odd = [
        f"{check.description} is too {'high' if check.tails.at_least < check.tails.at_most else 'low'}"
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
        yield result.intake.summary


def notices(result: ModelCheckResult, significance: float, *, can_fail: bool) -> Iterator[Notice]:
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
