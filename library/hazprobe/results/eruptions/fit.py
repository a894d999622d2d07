"""What the results of `posterior` and of its checks share."""

from hazprobe.inputs.eruptions.counts import Period, Span
from hazprobe.results.eruptions.subject import EruptionResult
from hazprobe.results.significance import Decision
from hazprobe.schema import Model
from hazprobe.wording import short


class DataTotals(Model):
    volcanoes: int
    quiet_volcanoes: int
    """Those with no recorded eruption."""
    eruptions: list[int]
    """One total a period."""


class Decade(Span):
    """Cut at the ends of periods. Where those cover over 2,500 years, it is a century or more."""

    eruptions: int
    expected: float
    """At steady rates, given how many eruptions were recorded."""


class DateTest(Model):
    statistic: float
    """In standard deviations from what steady rates expect."""
    decision: Decision


class DatedRecord(Model):
    """Whether the dated eruptions of all the fitted volcanoes agree with steady rates."""

    steady_from: int | None
    """The earliest start in `by_decade` from which the eruptions show no trend. Null if there is none."""
    by_decade: list[Decade]
    tested: list[Span]
    """The periods of known recording, to which the rest refers."""
    halves: list[int]
    """The eruptions in the earlier and in the later half of their recorded time."""
    trend: DateTest | None
    """Above 0, eruptions grow more frequent. Null with no eruption."""
    wake_and_sleep: DateTest | None
    """Above 0, each volcano's eruptions are bunched in time. Null if too few erupted repeatedly."""
    significance: float
    p_value: float | None
    """The smaller of the decisions'."""
    rejected: bool


class FitResult(EruptionResult):
    refitted_periods: list[Period] | None = None
    """The periods that were fitted, where a trend cut those of `settings`; and otherwise null.
    Every list with one entry a period then follows these."""

    @property
    def fitted_periods(self) -> list[Period]:
        return self.refitted_periods or self.asked.periods


DATE_TESTS = {"trend": "Trend in the dates", "wake_and_sleep": "Waking and sleeping"}


def volcano_name(name: str | None, id: str | None, row: int, most: int = 100) -> str:
    return short(name or id, most) or f"Row {row + 1:,}"
