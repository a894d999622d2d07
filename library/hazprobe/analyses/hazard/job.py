"""What the worker gets: the rows, and the branches' rates at their thresholds in place of the curves."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from pydantic import AliasChoices, Field

from hazprobe.analyses.parts import PackedArray
from hazprobe.data.hazard.exceedances import Timeline
from hazprobe.data.hazard.intake import NetworkIntake
from hazprobe.data.hazard.model import Basis
from hazprobe.notices import Notice
from hazprobe.ontology.ensemble import Branches, Record
from hazprobe.ontology.experiment import HALF
from hazprobe.ontology.extension import BetaExperts
from hazprobe.ontology.fields import FieldLaws
from hazprobe.ontology.fractiles import WEIGHTS, spread_about
from hazprobe.ontology.overdispersed import Sharing
from hazprobe.ontology.predictive import Calibration, Ensemble, Options
from hazprobe.ontology.scatter import LogCurves, SiteScatter
from hazprobe.ontology.sharing import DEPTHS
from hazprobe.results.hazard.ontological_test import Network, Station
from hazprobe.schema import Model


class Row(Model):
    station: Station
    threshold: float | None
    exceedances: int
    years: float
    calibration: bool
    target: int
    """An index into the job's rates."""
    thinned_index: int = Field(validation_alias=AliasChoices("thinned_index", "sketch"))
    """An index into the job's thinned curves. Older jobs have it under the second name."""
    timeline: Timeline | None = Field(validation_alias=AliasChoices("timeline", "chronicle"))
    """Formats 1 and 2 have it under the second name."""
    station_number: int = 0
    """A number that the rows of one station share."""

    @property
    def record(self) -> Record:
        return Record(self.exceedances, self.years, self.target, self.station_number)


class RowGroup(Model):
    """Rows that share a total, as indices into the job's rows."""

    tested: list[int]
    pooled: list[int]
    calibration: list[int]
    dispersion: float | None = None
    """The dispersion of the pooled rows' total, or None if they are independent."""
    deeper_dispersions: list[float] = []
    """The dispersion that a series would show at each of `DEPTHS`."""
    lump: float = 1
    shared_ground: float = 1
    calibration_dispersion: float = 1
    fields: PackedArray | None = None
    """The chance of each total, by branch."""

    def sharing(self) -> Sharing | None:
        if self.dispersion is None:
            return None
        fields = FieldLaws(self.fields.array()) if self.fields else None
        deeper = list(zip(DEPTHS, self.deeper_dispersions, strict=False))
        return Sharing(self.dispersion, fields, self.lump, self.shared_ground, deeper)


class ThinnedCurves(Model):
    """Thinned curves, kept for the figures."""

    levels: list[float]
    values: PackedArray
    """The curves by site, curve and level. A site's first is its mean; NaN marks a level with no rate."""
    own_levels: PackedArray | None = None
    """The levels of each site, in place of `levels` where the sites differ."""


class Scatter(Model):
    """The curves around each target, for reading them at other amplifications."""

    sd: float
    curves: list[tuple[list[float], PackedArray]]
    """Log levels, and log rates by level and branch."""
    targets: list[tuple[int, float]]
    """Each target's index into `curves`, and its level."""

    def core(self) -> SiteScatter:
        curves = [LogCurves(np.array(levels), rates.array()) for levels, rates in self.curves]
        return SiteScatter(self.sd, [(curves[index], level) for index, level in self.targets])


class ReducedBranches(Model):
    rates: PackedArray
    weights: PackedArray
    ids: list[str] | None
    thinned: ThinnedCurves | None = Field(validation_alias=AliasChoices("thinned", "sketches"))
    """Older jobs have the thinned curves under the second name."""
    scatter: Scatter | None = None

    def core(self) -> Branches:
        scatter = self.scatter.core() if self.scatter else None
        return Branches(self.rates.array(), self.weights.array(), scatter)


class OntologicalJob(Model):
    options: Options
    ensemble: ReducedBranches | BetaExperts
    rows: list[Row]
    groups: list[RowGroup]
    one_station: bool
    """Whether all the tested rows are of one station."""
    unit: str | None
    imt: str | None
    settings: dict[str, Any]
    warnings: list[Notice]
    network: Network | None = None
    basis: Basis | None = None
    intake: NetworkIntake | None = None
    share_of_totals: float = HALF
    assumed_cv: float | None = None
    """The spread that is put about a mean alone."""

    @property
    def thinned_curves(self) -> ThinnedCurves | None:
        return self.ensemble.thinned if isinstance(self.ensemble, ReducedBranches) else None

    def core_ensemble(self) -> Ensemble:
        if isinstance(self.ensemble, BetaExperts):
            return self.ensemble
        branches = self.ensemble.core()
        if not self.assumed_cv:
            return branches
        rates = spread_about(branches.rates[:, 0], self.assumed_cv, self.options.counting)
        return Branches(rates, WEIGHTS, branches.scatter)

    def records(self, rows: Iterable[int]) -> list[Record]:
        return [self.rows[row].record for row in rows]

    def calibration_of(self, group: RowGroup, ensemble: Ensemble) -> Calibration | None:
        """Return the group's calibration, or raise `InputError` if its rows are impossible."""
        if not group.calibration:
            return None
        known, tested = self.records(group.calibration), self.records(group.tested)
        return Calibration.of(ensemble, known, tested, self.options.counting, group.calibration_dispersion)
