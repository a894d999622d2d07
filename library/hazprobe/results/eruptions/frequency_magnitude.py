"""The result of `frequency-magnitude`. Rates are of true eruptions a year, recorded or not."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from hazprobe.data.eruptions.intake import Intake
from hazprobe.inputs.eruptions.counts import Span
from hazprobe.results.distributions import ReturnPeriod, SampledDistribution, interval_cells
from hazprobe.results.eruptions.ranking import Ranking
from hazprobe.results.eruptions.subject import EruptionResult
from hazprobe.results.result import TableRow
from hazprobe.results.significance import Decision, Tails
from hazprobe.schema import Model
from hazprobe.wording import span_label

MIN_VEI = (0, 3, 4, 5, 6, 7)
"""The sizes of a curve. 0 is every eruption, of unknown size too."""
AGREEMENT_SIGNIFICANCE = 0.05
RECORDED_LEVEL = 0.9
TELLING_RATIO = 1.25
LEADING_SIZE = 2
"""The headline and the order of the volcanoes are those of this class: VEI 4 or more."""


class SizeTotal(Model):
    """Eruptions of one size or larger, at all the reported volcanoes."""

    min_vei: int
    """The smallest VEI that counts. 0 means every eruption, including those of unknown size."""
    rate: SampledDistribution
    """The long-run rate: since `long_run_from` for VEI 3 or less, and over all periods for the larger."""
    return_period_years: list[ReturnPeriod]
    """The `quantiles` of 1 / rate."""
    any_probability: float
    """The chance of at least one eruption within the horizon. It follows the present rates."""
    any_interval: tuple[float, float] | None = None
    """Its 90% interval, over the uncertain rates."""


class VolcanoSize(Model):
    min_vei: int
    rate: SampledDistribution
    """The long-run rate."""
    eruption_probability: float
    """The chance of at least one eruption within the horizon. It follows the present rate."""
    interval: tuple[float, float] | None = None
    """Its 90% interval, over the volcano's uncertain rate."""
    eruptions: int
    """The eruptions of this size or larger that the fit counts."""
    rank: int
    """The rank by `eruption_probability` among the reported volcanoes. Equal records share a rank."""


class VolcanoCurve(Model):
    id: str | None
    """The volcano's id. Null for the quiet volcanoes that `catalogue.population_size` adds."""
    name: str | None
    country: str | None
    group: str | None
    """The volcanoes whose recording it shares: its region, unless `catalogue.group_by` names another."""
    kind: str
    """The broad type within which it borrows strength."""
    lon: float | None
    lat: float | None
    erupting: bool | None
    """Whether an eruption was going on at the end of the last period. Null without end years. A long
    eruption counts once, so the rates and the ranks say nothing of that one."""
    sizes: list[VolcanoSize]


class SizeRecording(Model):
    """One class of size in one period, at the reported volcanoes."""

    start: int
    end: int
    min_vei: int
    max_vei: int
    eruptions: int
    """The number of eruptions that the fit counts."""
    unknown_size: int
    """How many of those have no VEI. They belong to the smallest class."""
    probability: SampledDistribution | None
    """The share of the true eruptions that is on record. Null where the volcanoes were not watched."""


class SizeAgreement(Model):
    """What the reported volcanoes recorded in the complete period, of one size or larger."""

    min_vei: int
    observed: int
    expected: float
    """The eruptions expected at the median long-run rate."""
    recorded_rate: float
    recorded_interval: tuple[float, float]
    """The exact 90% interval of a Poisson rate, from `observed` alone."""
    agreeing_rates: tuple[float, float] | None = None
    """The long-run rates that the test would accept. They allow for drift, and for testing all the sizes."""
    tails: Tails
    decision: Decision
    """The decision at a significance of 0.05, adjusted for testing all the sizes."""


class CompletePeriod(Span):
    sizes: list[SizeAgreement]


class ChangedTotal(SizeTotal):
    ratio: float
    """The refit's median rate divided by that of the main fit."""
    matters: bool
    """Whether the two medians differ by a factor of 1.25 or more, and by more than their numerical error."""


class Refit(Model):
    description: str
    sizes: list[ChangedTotal]
    numerical_error: float


class Sensitivity(Model):
    wider_priors: Refit
    shorter_record: Refit | None
    """The refit to a shorter record. Null if there is only one period."""


class SizeHindcast(Model):
    """Eruptions of one size or larger at the reported volcanoes, in `later`, which is taken as complete."""

    min_vei: int
    observed: int
    expected: float
    tails: Tails
    log_score: float
    """The sum, over the volcanoes, of the log probability given to whether each erupted."""


@dataclass
class RankedSize:
    """A volcano at one size, as a `Ranking` takes it. None stands apart for being in eruption."""

    curve: VolcanoCurve
    id: str | None
    name: str | None
    rank: int
    eruption_probability: float
    erupting: bool | None = None
    volcanoes: int = 1


def size_words(min_vei: int) -> str:
    return f"VEI {min_vei} or more" if min_vei else "any size"


class FrequencyMagnitudeResult(EruptionResult):
    first_year: int | None = None
    """The first year of the horizon."""
    asked_in: int | None = None
    """The year in which the job was submitted. A horizon that had ended by then is said to be over."""
    horizon_years: float
    long_run_from: int | None = None
    """The long-run rate of small eruptions is their mean from this year on. Null if it was held steady."""
    sizes: list[SizeTotal]
    largest_vei: int
    """The `min_vei` of the largest size that the fit has seen anywhere. Beyond it the priors decide."""
    volcanoes: list[VolcanoCurve]
    recording: list[SizeRecording]
    complete_period: CompletePeriod
    sensitivity: Sensitivity
    hindcast: list[SizeHindcast] | None
    numerical_error: float
    """The largest standard error of a total's rate or of any chance, in posterior standard deviations."""
    chance_error: float | None = None
    """The largest standard error of a volcano's chance."""
    intake: Intake

    @property
    def starts(self) -> int:
        return self.complete_period.end + 1 if self.first_year is None else self.first_year

    @property
    def later_label(self) -> str:
        return span_label(later.start, later.end) if (later := self.asked.later) else ""

    def ranking(self, size: int = LEADING_SIZE) -> Ranking[RankedSize]:
        pairs = ((volcano, volcano.sizes[size]) for volcano in self.volcanoes)
        return Ranking(
            [RankedSize(each, each.id, each.name, own.rank, own.eruption_probability) for each, own in pairs]
        )

    @property
    def activity(self) -> Ranking[RankedSize]:
        """The ranking at any size, in which the volcanoes in eruption stand apart."""
        return Ranking([replace(each, erupting=each.curve.erupting) for each in self.ranking(0).rows])

    def table_rows(self) -> Iterator[TableRow]:
        about = self.subject.cells()
        totals = [
            {
                "total_rate_median": size.rate.median,
                **size.rate.cells("total_rate"),
                **size.rate.return_period_cells("total_return_period_years"),
                "total_any_probability": size.any_probability,
                **interval_cells("total_any_probability", size.any_interval),
            }
            for size in self.sizes
        ]
        for volcano in (ranked.curve for ranked in self.ranking().others):
            for size, total in zip(volcano.sizes, totals, strict=True):
                yield {
                    **volcano.model_dump(exclude={"sizes"}),
                    **{name: getattr(size, name) for name in ("min_vei", "rank", "eruptions")},
                    "first_year": self.starts,
                    "horizon_years": self.horizon_years,
                    "eruption_probability": size.eruption_probability,
                    **interval_cells("eruption_probability", size.interval),
                    "rate_median": size.rate.median,
                    **size.rate.cells("rate"),
                    **size.rate.return_period_cells("return_period_years"),
                    **total,
                    **about,
                    "size": size_words(size.min_vei),
                }
