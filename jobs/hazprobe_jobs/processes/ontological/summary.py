"""The verdict in plain sentences, and what a reader should know before trusting it."""

from collections.abc import Iterator

from hazprobe.ontology.predictive import Options
from hazprobe.significance.power import Power
from hazprobe.significance.verdict import rejects
from hazprobe_jobs.schemas.ontological_result import CountTest, OntologicalResult, RowExchangeability, RowTest
from hazprobe_jobs.schemas.results import Notice, WarningCode

_NO_SPREAD = "The ensemble has no spread here, so the test allows for no uncertainty in the hazard."


def with_summary(result: OntologicalResult, options: Options, power: Power) -> OntologicalResult:
    notices = list(_notices(result, options, power))
    verb = "reject" if result.rejected else "do not reject"
    subject = "the calibrated ensemble" if result.calibration else "the ensemble"
    sentences = [
        f"The observations {verb} {subject} "
        f"(P = {result.p_value:.3g}, significance {options.significance:g}).",
        *_evidence(result, options),
        *([_NO_SPREAD] if all(test.experts.family == "point" for test in result.tests) else []),
        *([] if result.rejected else _detectable(power)),
        *(notice.message for notice in notices),
    ]
    return result.model_copy(update={"summary": " ".join(sentences), "warnings": result.warnings + notices})


def _evidence(result: OntologicalResult, options: Options) -> Iterator[str]:
    row = min(result.tests, key=lambda test: test.p_value)
    if not (result.pooled and result.combined):
        yield f"The record has {_count(row, result, options)}."
        return
    total = min(result.pooled, key=lambda test: test.p_value)
    rows = f"{len(total.rows)} of the {len(result.tests)} rows"
    yield (
        f"The total of {'the rows' if len(total.rows) == len(result.tests) else rows} has "
        f"{_count(total, result, options)} (P = {total.p_value:.3g})."
    )
    yield (
        f"The least likely row, {_name(row, result.tests.index(row))}, has {_count(row, result, options)} "
        f"(P = {row.adjusted_p_value:.3g}, allowing for the number of rows)."
    )
    if (same := result.combined.homogeneity_p_value) is not None and rejects(same, options.significance):
        yield f"The strata do not share one rate (P = {same:.3g})."


def _count(test: CountTest, result: OntologicalResult, options: Options) -> str:
    level = " ".join(filter(None, [f" of {test.threshold:g}", result.unit])) if test.threshold else ""
    years = f"{test.years:,.10g} year{'s' * (test.years != 1)}"
    if options.counting == "events":
        seen = f"{test.exceedances:,} exceedance{'s' * (test.exceedances != 1)}{level} in {years}"
    else:
        seen = f"an exceedance{level} in {test.exceedances:,} of {years}"
    expected = f"{test.expected:.3g}" if test.expected < 100 else f"{test.expected:,.0f}"
    return f"{seen}, against {expected} expected{' before calibration' * bool(result.calibration)}"


def _name(row: RowTest | RowExchangeability, index: int) -> str:
    names = [f"{what} {name}" for what, name in (("site", row.site), ("stratum", row.stratum)) if name]
    return ", ".join(names) or f"number {index + 1}"


def _detectable(power: Power) -> Iterator[str]:
    factors = [f"{factor:.3g}" for factor in (power.factor_above, power.factor_below) if factor]
    if factors:
        multiples = " or ".join(factors)
        yield f"A true rate of {multiples} times the mean hazard's would be detected four times in five."


def _notices(result: OntologicalResult, options: Options, power: Power) -> Iterator[Notice]:
    def differs(p_value: float) -> bool:
        return rejects(p_value, options.significance) != result.rejected

    other_way = "would not be rejected" if result.rejected else "would be rejected"
    sides = ["higher"] * power.misses_tenfold_above(options.alternative)
    sides += ["lower"] * power.misses_tenfold_below(options.alternative)
    if sides and not result.rejected:
        yield Notice(
            code=WarningCode.LOW_POWER,
            message=f"Passing means little: a true rate ten times {' or '.join(sides)} than the mean "
            "hazard's could well have passed too.",
        )
    if differs(result.mean_hazard_p_value):
        yield Notice(
            code=WarningCode.MEAN_HAZARD_DISAGREES,
            message=f"The mean hazard alone {other_way} (P = {result.mean_hazard_p_value:.3g}), but that "
            "test leaves out the ensemble's own uncertainty.",
        )
    if (other := result.other_extension_p_value) is not None and differs(other):
        name = "discrete" if options.extension == "beta" else "beta"
        yield Notice(
            code=WarningCode.EXTENSION_MATTERS,
            message=f"The verdict rests on the extension: with {name}, the ensemble {other_way} "
            f"(P = {other:.3g}).",
        )
    if (checks := result.exchangeability) and checks.rejected:
        _, index, sign = min(
            (tails.p_value, index, sign)
            for index, row in enumerate(checks.rows)
            for tails, sign in ((row.trend, "a trend"), (row.serial_dependence, "serial dependence"))
        )
        yield Notice(
            code=WarningCode.NOT_EXCHANGEABLE,
            message=f"The test assumes exchangeable years, but the series shows {sign} at "
            f"{_name(checks.rows[index], index)} (P = {checks.p_value:.3g}): look for aftershocks, a change "
            "of instrument or a missing stratum.",
        )
