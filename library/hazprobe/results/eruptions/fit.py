"""What the results of `posterior` and of its checks share."""

from hazprobe.inputs.eruptions.counts import Period, Span
from hazprobe.results.eruptions.subject import EruptionResult
from hazprobe.results.significance import Decision
from hazprobe.schema import Model
from hazprobe.wording import short


class DataTotals(Model):
    volcanoes: int
    quiet_volcanoes: int
    """The number of volcanoes with no recorded eruption."""
    eruptions: list[int]
    """The total of the recorded eruptions in each period."""


class Decade(Span):
    """A decade, cut at the ends of the periods. It is a century or more if they cover over 2,500 years."""

    eruptions: int
    expected: float
    """The eruptions expected at steady rates, given how many eruptions were recorded."""


class DateTest(Model):
    statistic: float
    """The departure from what steady rates expect, in standard deviations."""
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
    """The test for a trend, whose statistic is positive for a rising rate. Null with no eruption."""
    wake_and_sleep: DateTest | None
    """The test for clustering in time at each volcano, which makes the statistic positive.
    Null if too few volcanoes erupted repeatedly."""
    significance: float
    p_value: float | None
    """The smaller of the two tests' adjusted P values."""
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
