"""What a question about eruptions was fitted to, and which volcanoes and years it reports on."""

from collections.abc import Sequence
from itertools import compress

from hazprobe.data.eruptions.intake import Intake
from hazprobe.reports.eruptions.sections import SOURCE, period_labels, years_label
from hazprobe.reports.page import Scope
from hazprobe.reports.provenance import files_named
from hazprobe.results.eruptions.fit import FitResult
from hazprobe.results.eruptions.subject import EruptionResult, some_of
from hazprobe.schema import Model
from hazprobe.wording import counted, level, listed

Fact = tuple[str, str]


def _data(result: EruptionResult, intake: Intake | None) -> str:
    files = files_named(result, "eruptions", "volcanoes", "counts") or "Given in the inputs"
    return files + (f", downloaded on {intake.downloaded}" if intake and intake.downloaded else "")


def _left_out(result: EruptionResult, intake: Intake | None) -> str:
    """Name the volcanoes that a reader would look for in vain."""
    missed = intake.left_out if intake else []
    if report_on := result.asked.report_on:
        missed = list(compress(missed, report_on.asks_for(missed)))
    names = some_of([each.name or each.id or "one with no name" for each in missed])
    return names and f"{names}. That is no finding of safety: the catalogue's section below says why."


def _volcanoes(result: EruptionResult, reported: int, fitted: int | None) -> str:
    subject = result.subject
    said = subject.among(reported) if subject.where else counted(reported, "volcano", "volcanoes")
    if subject.places or subject.volcanoes:
        said += f". The fit learns from all {f'{fitted:,}' if fitted else 'the volcanoes'} in the data."
    return said.removeprefix("the ")


def _scope(title: str, result: EruptionResult, intake: Intake | None, model: str, facts: list[Fact]) -> Scope:
    """One of the `facts` replaces a shared one of the same label."""
    size = result.subject.size
    shared = {
        "Model": model,
        "Data": _data(result, intake),
        "Eruptions": size[:1].upper() + size[1:],
        "Volcanoes": "",
        "Left out": _left_out(result, intake),
    }
    return Scope(title, list((shared | dict(facts)).items()))


def dated_scope(result: EruptionResult, intake: Intake, volcanoes: int, horizon: str) -> Scope:
    """The scope of `eruption-outlook` and `frequency-magnitude`."""
    asked, model = result.asked, "Each volcano has its own rate at each size, and old records miss eruptions."
    periods = listed(list(map(years_label, asked.periods)))
    facts = [
        ("Volcanoes", _volcanoes(result, volcanoes, None)),
        ("Periods", f"{periods}{'. The last' if asked.periods[1:] else ', which'} is taken as complete."),
        ("Forecast for", horizon),
        ("Tested on", years_label(asked.later) if asked.later else ""),
    ]
    return _scope("What was fitted", result, intake, model, facts)


def steady_scope(
    title: str,
    result: FitResult,
    intake: Intake | None,
    volcanoes: tuple[int, int | None],
    more: Sequence[Fact],
) -> Scope:
    """The scope of `posterior` and its checks. `volcanoes` holds the number reported on, and any fitted."""
    periods = [
        f"{label} ({'recording estimated' if isinstance(share, Model) else f'{level(share)} recorded'})"
        for label, share in zip(
            period_labels(result), (period.recording for period in result.fitted_periods), strict=True
        )
    ]
    facts = [("Volcanoes", _volcanoes(result, *volcanoes)), ("Periods", listed(periods)), *more]
    return _scope(title, result, intake, f"Steady rates of one size, after {SOURCE}", facts)
