"""Levels, bias factors and what was left out, in the words that both hazard questions use."""

from collections.abc import Iterator, Sequence

from hazprobe.inputs.hazard.intensity import ROMAN
from hazprobe.results.hazard.levels import Bias, Level, LevelName
from hazprobe.results.hazard.ontological_test import HazardResult
from hazprobe.results.topics import Detail
from hazprobe.wording import exact, level, listed, short

_MOST_SAID = 5


def level_name(result: HazardResult, own: LevelName, *, by_threshold: bool = False) -> str:
    """Name a level as it was asked for, or `by_threshold`. The measure is named only if there are several."""
    if own.return_period_years and not (by_threshold and own.threshold is not None):
        height = f"{exact(own.return_period_years, 6)}-year level"
    elif own.threshold is None:
        height = ""
    elif result.intensity:
        height = f"{result.intensity.scale} {ROMAN[int(own.threshold) - 1]}"
    else:
        # A threshold that was read off a curve has more digits than meaning.
        digits = 3 if own.return_period_years else 6
        height = f"{exact(own.threshold, digits)} {short(own.unit or result.unit, 10)}".strip()
    joint = ", " if height.endswith("level") else " at "
    return joint.join(filter(None, [short(own.imt, 16) if own.imt != result.imt else "", height]))


def exceeding(result: HazardResult, own: LevelName) -> str:
    """Return the words that follow "exceedance", such as " of 0.1 g" or " of the 475-year level of PGA"."""
    measure = short(own.imt, 16) if own.imt != result.imt else ""
    if own.threshold is not None:
        return f" of {level_name(result, own, by_threshold=True)}{' or more' * bool(result.intensity)}"
    height = f"the {exact(own.return_period_years, 6)}-year level" if own.return_period_years else ""
    return "".join(f" of {each}" for each in (height, measure) if each)


def span_of(bias: Bias) -> str:
    return " to ".join(exact(end, 2) for end in bias.interval)


def bias_sentences(result: HazardResult, levels: Sequence[Level]) -> Iterator[str]:
    """Of many levels, the one with the smallest factor and the one with the largest are said."""
    found = [(each, each.bias) for each in levels if each.is_whole and each.bias]
    confidence = level(1 - result.asked.significance)
    if len(found) == 1:
        [(_, bias)] = found
        yield f"Observed over expected is {exact(bias.factor, 2)} ({confidence} interval {span_of(bias)})."
    elif found:
        is_abridged = len(found) > _MOST_SAID
        if is_abridged:
            found = sorted(found, key=lambda pair: pair[1].factor)[:: len(found) - 1]
        said = [
            f"{exact(bias.factor, 2)} ({span_of(bias)}) "
            f"for {'the ' * bool(each.return_period_years)}{level_name(result, each)}"
            for each, bias in found
        ]
        factors = f"runs from {' to '.join(said)}" if is_abridged else f"is {listed(said)}"
        yield f"Observed over expected, with its {confidence} interval, {factors}."


def interval_sentence(levels: Sequence[Level]) -> Iterator[str]:
    """An interval that misses 1 would seem to contradict a level that passes."""
    passed = (each.bias for each in levels if each.decision and not each.decision.rejected)
    if any(bias and not bias.interval[0] <= 1 <= bias.interval[1] for bias in passed):
        yield (
            "An interval that misses 1 is no rejection, since the verdict also allows for the model's own "
            "uncertainty and for the number of tests."
        )


def omissions(result: HazardResult) -> str:
    """Return a sentence for the headline if most of the stations or of the strong records went untested."""
    lost: dict[str, str] = {}
    for intake in reversed(result.intakes):
        if (unreached := sum(intake.stations.unreached.values())) > (used := intake.stations.used):
            lost["stations"] = f"{unreached:,} of the {unreached + used:,} stations that ran"
        if (strongest := intake.strongest) and strongest.are_mostly_left_out:
            lost["records"] = (
                f"{strongest.left_out} of the {strongest.records} strongest records"
                if strongest.records > 1
                else "the only record above the threshold"
            )
    return f"The test leaves out {listed(list(lost.values()))}." if lost else ""


def intake_sentences(result: HazardResult) -> Iterator[Detail]:
    """Measures whose records fared alike share one account."""
    measures: dict[str, list[str]] = {}
    for intake in result.intakes:
        measures.setdefault(intake.summary, []).append(short(intake.imt, 16))
    for summary, own in measures.items():
        yield Detail("data", summary if len(measures) == 1 else f"For {listed(own)}: {summary}")
