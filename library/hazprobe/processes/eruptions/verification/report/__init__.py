"""The report of `verification`."""

from collections.abc import Iterator

from hazprobe.processes.eruptions.report import SOURCE, assumptions, intake_section
from hazprobe.processes.eruptions.subject import Subject
from hazprobe.processes.eruptions.verification.models import Coverage, Quantity, VerificationResult
from hazprobe.processes.eruptions.verification.report import charts
from hazprobe.reports.page import IN_TABLE, Column, Finding, Page, Report, Table
from hazprobe.reports.spreadsheet import Record
from hazprobe.reports.verdicts import decision_cells, p_note, verdict
from hazprobe.wording import counted, level, number, p_value

_METHOD = "Data were simulated from known parameters, and then fitted."


def _share(value: float) -> str:
    return f"{value:.1%}"


def _finding(result: VerificationResult) -> Finding:
    widest = max(result.coverage, key=lambda coverage: coverage.level)
    factor = (result.settings["fault"] or {}).get("shape_factor", 1)
    found = "The planted error was found" if factor != 1 else "The computation gives miscalibrated answers"
    missed = "The planted error was not found" if factor != 1 else "No error was found in the computation"
    return verdict(
        result,
        failed=not result.passed,
        p=result.p_value,
        words=("Passed", "Failed"),
        headlines=(missed, found),
        meanings=(
            f"{_METHOD} The truth fell where the fits said it would, about as often as they said.",
            f"{_METHOD} The truth did not fall where the fits said. "
            + (
                "That is as it should be, since an error was put in on purpose."
                if factor != 1
                else "Do not rely on results with these settings until the cause is known."
            ),
        ),
        numbers=[
            (
                f"{result.replications:,}",
                f"data sets of {counted(result.design.volcanoes, 'volcano', 'volcanoes')}",
            ),
            (_share(widest.estimate), f"of the {level(widest.level)} credible sets held the truth"),
        ],
    )


def _quantity_table(result: VerificationResult, significance: float) -> Table:
    columns: list[Column[Quantity]] = [
        Column("Quantity", charts.label_of, "text"),
        Column("P", lambda quantity: p_value(quantity.decision.p_value, significance)),
        Column("Cook's ratio", lambda quantity: number(quantity.cook_ratio)),
        Column("Result", lambda quantity: "Passes" if quantity.passed else "Fails", "outcome"),
    ]
    note = (
        "A quantity is judged by the least likely of three checks: Kolmogorov–Smirnov, the band and Cook's. "
        f"{p_note(significance)} "
        "Cook's ratio should be near 1: above it, the fits are too sure of themselves; below, too vague."
    )
    failures_first = sorted(result.quantities, key=lambda quantity: quantity.passed)
    return Table.of(
        "Checks of the scores",
        failures_first,
        columns,
        note=note,
        mark=lambda each: not each.passed,
        rest_in=IN_TABLE,
    )


def _coverage_table(result: VerificationResult, significance: float) -> Table:
    columns: list[Column[Coverage]] = [
        Column("Should hold the truth", lambda coverage: level(coverage.level), "text"),
        Column("Did hold it", lambda coverage: _share(coverage.estimate)),
        Column("95% interval", lambda coverage: " to ".join(map(_share, coverage.interval))),
        Column("P", lambda coverage: p_value(coverage.decision.p_value, significance)),
        Column("Result", lambda coverage: "Passes" if coverage.passed else "Fails", "outcome"),
    ]
    note = "Even with no error, one such interval in twenty misses its target. The P value decides."
    return Table.of("Coverage", result.coverage, columns, note=note, mark=lambda each: not each.passed)


def _page(result: VerificationResult) -> Page:
    significance = result.settings["significance"]
    scores = (
        "A score is the chance that a fit gave to values below the true one. "
        "If the computation is right, the scores are spread evenly from 0 to 1."
    )
    subject = Subject.of(result.settings)
    return Page(
        title="Verification of the computation" + (subject.words and f" for eruptions{subject.words}"),
        finding=_finding(result),
        sections=[
            subject.section(
                "Is each quantity estimated rightly?",
                [
                    scores,
                    charts.qq_chart(result),
                    charts.ecdf_chart(result),
                    _quantity_table(result, significance),
                ],
            ),
            subject.section(
                "Do the credible sets hold the truth?",
                [charts.coverage_chart(result), _coverage_table(result, significance)],
            ),
            intake_section(result.intake),
            assumptions(result.as_fitted),
        ],
        method=f"The model, and its verification by simulation, are those of {SOURCE}.",
    )


def _records(result: VerificationResult) -> Iterator[Record]:
    for quantity in result.quantities:
        yield {
            "name": quantity.name,
            "passed": quantity.passed,
            **decision_cells(quantity.decision),
            **{name: getattr(quantity, name) for name in ("ks_p_value", "cook_p_value", "cook_ratio")},
            "band_p_value": quantity.band.p_value,
            **dict.fromkeys(("level", "coverage", "coverage_low", "coverage_high", "coverage_p_value")),
        }
    for coverage in result.coverage:
        yield {
            "name": "coverage",
            "passed": coverage.passed,
            **decision_cells(coverage.decision),
            "level": coverage.level,
            "coverage": coverage.estimate,
            **dict(zip(("coverage_low", "coverage_high"), coverage.interval, strict=True)),
            "coverage_p_value": coverage.p_value,
        }


REPORT = Report(_page, lambda result: Subject.of(result.settings).records(_records(result)))
