"""The result of `ontological-test`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from hazprobe.data.hazard.intake import NetworkIntake
from hazprobe.data.hazard.model import Basis
from hazprobe.inputs.hazard.profiles import Hazard, SeriesKind, profile_of
from hazprobe.ontology.laws import Counting
from hazprobe.ontology.predictive import Extension
from hazprobe.results.hazard.intensity import IntensityReading
from hazprobe.results.hazard.levels import Level, LevelName, Looks
from hazprobe.results.result import Curve, Result, Settings, TableCell, TableRow
from hazprobe.results.significance import Decision, Power, Tails
from hazprobe.schema import Model

LAWS = ("prior_predictive", "discrete", "mean_hazard", "posterior_predictive", "partial_posterior")
"""The fields of a test that hold tail probabilities."""


class Experts(Model):
    """The experts' distribution, before any data: of the annual probability, or for events of the rate."""

    family: Literal["beta", "gamma", "point"]
    """The family is `point` if the branches agree, and then `alpha` and `beta` are null."""
    mean: float
    sd: float
    alpha: float | None
    beta: float | None
    """The Beta's second shape parameter, or the Gamma's inverse scale in years."""


class BranchCurves(Model):
    """The paper's figure 1, in annual probabilities, or annual rates for events. Thinned for drawing."""

    levels: list[float]
    branches: list[list[float]]
    """Some branches, spread evenly by rank from the lowest to the highest."""
    mean: list[float]
    """The weighted mean of all the branches."""
    tested_level: float
    """The threshold divided by the site factor."""


class Survival(Model):
    """The paper's figures 2B and 3: the chance of each count or more. The observed count is among them."""

    counts: list[int]
    prior_predictive: list[float]
    mean_hazard: list[float]
    deciding: list[float] | None
    """The chances under the distribution behind `p_value`. Null if that is the prior predictive one."""


class Figures(Model):
    curves: BranchCurves | None
    """The site's hazard curves. Null for a total, and for an ensemble without curves."""
    branch_cdf: Curve | None
    """The paper's figure 2A: the tops of the branches' steps. Null for a `beta`."""
    extended_cdf: Curve | None
    """The CDF of the fitted Beta or Gamma. Null where the branches agree."""
    survival: Survival


class CountFindings(LevelName):
    """The results of one test on all its years, before any adjustment for the other tests or for looks."""

    exceedances: int
    possible_exceedances: int | None = None
    """The count if every uncertain degree of intensity is taken as the higher. The lower tail is of this."""
    years: float
    expected: float
    """The expected count: `years` times the experts' mean."""
    experts: Experts
    prior_predictive: Tails
    """The tails under the Beta or Gamma (eq. 4). This and the next three treat stations as the paper does."""
    discrete: Tails | None
    """The tails under the discrete branches. Null for a `beta`."""
    mean_hazard: Tails
    posterior_predictive: Tails
    """The tails after updating the chosen extension with the tested count. The verdict never uses them."""
    tested: Tails
    """The tails that decide the test, after any calibration and with all that the request allows for."""
    partial_posterior: Tails | None
    """The same as `tested` if there are calibration rows, and otherwise null."""
    p_value: float
    """The P value of `tested`, before any adjustment for the other tests."""
    power: Power
    """The power of this test alone, at `significance`."""


class CountTest(CountFindings):
    adjusted_p_value: float
    """The P value adjusted by Holm's method for the other tests in this list."""
    decision: Decision
    figures: Figures | None
    """The data for figures. Null except for the few tests of each list with the smallest P values."""


class Station(Model):
    site: str | None
    """The row's own name for the station, or else the id of the site that it was matched to."""
    lon: float | None
    lat: float | None
    """`lon` and `lat` are the row's own, or else those of its site."""
    distance_km: float | None
    """The distance from the station to the site whose curves it tests."""
    site_factor: float
    stratum: str | None
    region: str | None = None


class RowTest(CountTest, Station):
    pooled: bool
    """Whether the row is in a total."""


class PooledTest(CountTest):
    """The total of several rows. `threshold` is null if theirs differ."""

    rows: list[int]
    """The indices in `tests` of the rows that are added up."""
    dispersion: float = 1
    """The total's variance over its mean, given the hazard, from shared earthquakes. 1 without them."""
    fields: Tails | None = None
    """The tails under the branches' ground-motion fields, before any calibration. Null without fields."""


class NetworkYear(Model):
    year: int
    observed: int
    expected: float
    """The count that the mean hazard expects at the stations that ran."""


class Network(Model):
    """The stations that were tested. With several thresholds, the other fields are of the lowest."""

    stations: int
    threshold: float | None
    level: int = 0
    """An index into `by_level`."""
    earthquakes: int | None
    """How many earthquakes, or other events, caused the exceedances. Null unless each `event` is named."""
    by_year: list[NetworkYear] | None
    """The total, year by year. Null for counts, and for more than 10,000 years."""


class CalibrationRow(LevelName, Station):
    exceedances: int
    years: float
    used: bool
    """False if a longer record is too close, or if other rows are nearer to every tested threshold."""


class Combined(Model):
    p_value: float
    """The Bonferroni P value over `tests`, each under the paper's distribution."""
    homogeneity_p_value: float | None
    """The P value of the test that a site's strata share a rate, Bonferroni-adjusted over the thresholds."""
    homogeneity_rejected: bool | None
    homogeneity_exact: bool | None
    """False where the tables were too many to list, and a fixed sample of them was used."""


# Slots, because there may be a million.
@dataclass(frozen=True, slots=True)
class Branch:
    id: str
    weight: float
    calibrated_weight: float | None
    """The weight after the calibration rows. Null without any."""
    updated_weight: float | None
    """`weight` times exp(`log_score` / `dispersion`), rescaled. Null if no branch allows their counts."""
    log_score: float | None
    """The sum of the log probabilities that it gives to the pooled stations. Null if one of them is 0."""


class RowExchangeability(LevelName):
    """Two-sided checks of one row's years, whatever `alternative` is."""

    site: str | None
    stratum: str | None
    calibration: bool
    exceedance_years: list[int]
    trend: Tails
    """A small `at_least` means that exceedances come late, and a small `at_most` that they come early."""
    serial_dependence: Tails
    """A small `at_least` means that years with an exceedance follow each other too often."""


class Exchangeability(Model):
    p_value: float
    """The Bonferroni P value over both checks of every row that has years with and without an exceedance."""
    rejected: bool
    rows: list[RowExchangeability]


class ModelSettings(BaseModel):
    assumed_cv: float | None = None
    investigation_time: float | None = None
    quantity: str = "probability"


class Window(BaseModel):
    start: int
    end: int


class FlatfileSettings(BaseModel):
    window: Window
    min_magnitude: float | None = None
    decluster: bool | None = None


class HazardSettings(Settings):
    hazard: str = "earthquake"
    """Formats 1 and 2 spoke of earthquakes, whatever they tested."""
    series_of: SeriesKind | None = None
    year_starts: int = 1
    records: FlatfileSettings | None = None
    counting: Counting
    extension: Extension
    threshold: float | list[float] | None = None
    return_period_years: float | list[float] | None = None
    site_tolerance_km: float | None = None
    correlation_km: float | None
    site_scatter: float
    ensemble: ModelSettings
    rival: ModelSettings = ModelSettings()


class HazardResult(Result):
    unit: str | None
    """The unit of the thresholds and levels. It is null if the measures differ in theirs."""
    imt: str | None
    """The measure. It is null if there are several."""
    intake: NetworkIntake | None = None
    """An account of which records and stations were used. Null unless `records` was given."""
    further_intakes: list[NetworkIntake] = []
    """The same account for each measure after the first."""
    intensity: IntensityReading | None = None
    """How the ensemble's curves were read, in a test of intensities."""

    @property
    def profile(self) -> Hazard:
        return profile_of(self.asked.hazard, is_intensity=bool(self.intensity))

    @property
    def is_ratio(self) -> bool:
        """Whether levels suit a log scale."""
        return not (self.intensity or self.profile.has_datum)

    @property
    def intakes(self) -> list[NetworkIntake]:
        return [self.intake, *self.further_intakes] if self.intake else []

    @property
    def asked(self) -> HazardSettings:
        return HazardSettings.model_validate(self.settings)


class OntologicalResult(HazardResult):
    p_value: float
    rejected: bool
    mean_hazard_p_value: float
    """What `p_value` would be if the mean hazard stood for the ensemble."""
    mean_hazard_rejected: bool
    other_extension_p_value: float | None
    """What `p_value` would be under the other `extension`; for `both`, the stricter alone. Null for
    a `beta`."""
    other_extension_rejected: bool | None
    paper_p_value: float | None = None
    """What `p_value` would be under the Beta alone, with independent stations of known amplification."""
    paper_rejected: bool | None = None
    basis: Basis | None = None
    """What was known of the model: its `branches`, its `statistics`, its `mean` alone, or a `beta`."""
    bare_mean: Decision | None = None
    """The verdict on a model given by its mean alone, with every allowance but the spread of `assumed_cv`."""
    power: Power
    """A lower bound on the verdict's power: the best of its tests, each at its share of `significance`."""
    by_level: list[Level] = []
    """A row for each measure and level in the order asked, and then for each of their strata and regions."""
    looks: Looks | None = None
    """A standing test gives `p_value` and each `decision`. The other P values are then of one look."""
    tests: list[RowTest]
    pooled: list[PooledTest] | None
    """The tests of the rows' totals. Null if only one row is tested."""
    combined: Combined | None
    network: Network | None = None
    calibration: list[CalibrationRow]
    branches: list[Branch] | None
    """Each branch's weights. Null if the model has no branches, or if a site has several thresholds."""
    exchangeability: Exchangeability | None
    """The checks for trends and runs in the years. Null unless a series was given."""

    @property
    def has_branches(self) -> bool:
        """Whether the model came with branches. Any others only stand in for a spread."""
        return self.basis in (None, "branches")

    def table_rows(self) -> Iterator[TableRow]:
        plain = [name for name in Station.model_fields if name != "region"]
        plain += ["threshold", "years", "exceedances", "expected"]
        plain += ["p_value", "adjusted_p_value", "pooled"]
        tails = [(f"{law}_{name}", law, name) for law in LAWS for name in Tails.model_fields]
        for position, row in enumerate(self.tests, 1):
            record: dict[str, TableCell] = {
                "row": position,
                "imt": row.imt or self.imt,
                "unit": row.unit or self.unit,
            }
            record |= {name: getattr(row, name) for name in plain}
            record |= row.decision.cells() | vars(row.power)
            record |= {f"experts_{name}": value for name, value in vars(row.experts).items()}
            record |= {column: getattr(getattr(row, law), name, None) for column, law, name in tails}
            later = ("return_period_years", "region", "possible_exceedances")
            record |= {name: getattr(row, name) for name in later}
            yield record | {"at_least": row.tested.at_least, "at_most": row.tested.at_most}
