"""The job for a model and records. Every refusal happens here, before anything is queued."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from hazprobe.analyses.hazard.evidence import Evidence, gather
from hazprobe.analyses.hazard.fields import with_fields
from hazprobe.analyses.hazard.job import OntologicalJob, ReducedBranches, Row
from hazprobe.analyses.hazard.network import NetworkRows, group_rows
from hazprobe.analyses.hazard.reduction import reduce_branches
from hazprobe.data.hazard.exceedances import ExceedanceCount
from hazprobe.data.hazard.placing import Placement
from hazprobe.errors import InputError
from hazprobe.inputs.hazard.requests import OntologicalRequest, VerdictRequest
from hazprobe.inputs.hazard.units import conversion, unit_of_imt
from hazprobe.io.hazard.sources import HazardData
from hazprobe.limits import check_limit
from hazprobe.ontology.ensemble import Record
from hazprobe.ontology.experiment import share_of_totals
from hazprobe.ontology.extension import BetaExperts
from hazprobe.ontology.laws import yearly_means
from hazprobe.ontology.predictive import Options, Prediction
from hazprobe.ontology.sharing import NO_LIMIT_KM, Reach
from hazprobe.results.hazard.ontological_test import Station

SITE_SCATTER = 0.4
# Counts cannot show how events were shared, so they take the longer distance. A storm may reach any network.
GROUND_MOTION_REACH, OTHER_REACH = Reach(10.0, 150.0), Reach(50.0, NO_LIMIT_KM)


def prepare(request: OntologicalRequest, data: HazardData) -> OntologicalJob:
    if bool(request.fields) != bool(data.uploads.get("fields")):
        raise InputError.at(
            "fields" if request.fields else "fields.years",
            "the files of the fields and fields.years go together: no export states the years that were "
            "simulated for each branch, which are investigation_time times ses_per_logic_tree_path",
        )
    evidence = gather(request, data)
    job, rows = job_of(request, evidence, "ensemble")
    return with_fields(job, rows, evidence, request, data.uploads["fields"]) if request.fields else job


@dataclass(frozen=True)
class Allowances:
    correlation_km: float | None
    """The correlation distance, or None where it comes from the series."""
    site_scatter: float
    reach: Reach | None
    """How far one event reaches, or None where the stations are independent."""

    @classmethod
    def of(cls, request: VerdictRequest, evidence: Evidence) -> "Allowances":
        """What the request says, or else what suits its data."""
        distance, scatter = request.correlation_km, request.site_scatter
        usual = GROUND_MOTION_REACH if _is_ground_motion(evidence) else OTHER_REACH
        if distance is None and not evidence.counts[0].timeline:
            distance = usual.most_km
        has_curves = all(
            model.branches and model.branches.levels is not None for model in evidence.models.values()
        )
        if scatter and not has_curves:
            raise InputError.at("site_scatter", "needs an ensemble of curves")
        if scatter is None:
            several = len({place.station for place in evidence.models["ensemble"].places}) > 1
            scatter = SITE_SCATTER if several and has_curves and _is_ground_motion(evidence) else 0.0
        if distance is None:
            return cls(None, scatter, usual)
        return cls(distance, scatter, Reach(distance, distance) if distance else None)


def _is_ground_motion(evidence: Evidence) -> bool:
    """Ground does not multiply an intensity. With no measure, m may be a flood's and m/s a wind's."""
    if of_measure := unit_of_imt(evidence.imt or ""):
        return of_measure != "MMI"
    unit = evidence.unit or ""
    return conversion(unit, "g") is not None or conversion(unit, "cm/s") == 1


def job_of(request: VerdictRequest, evidence: Evidence, name: str) -> tuple[OntologicalJob, NetworkRows]:
    """Return the job that tests the model `name`, and its rows."""
    counts, model, allowed = evidence.counts, evidence.models[name], Allowances.of(request, evidence)
    groups = group_rows(counts, model.places, request.independence_km)
    uses = sum(len(group.tested) + len(group.calibration) for group in groups)
    check_limit("max_count_rows", uses, "rows, over all thresholds,", "observations")
    options = Options(**request.model_dump(include={"counting", "extension", "alternative", "significance"}))
    ensemble: ReducedBranches | BetaExperts
    if model.branches:
        weights = model.branches.weights
        rates = max(uses, len(counts)) * len(weights)
        check_limit("max_curve_values", rates, "rates, one for each row and branch,", "observations")
        ensemble, targets, grounds = reduce_branches(model, counts, request.counting, allowed.site_scatter)
        means = (yearly_means(ensemble.rates.array(), request.counting) * weights).sum(axis=1)
    else:
        ensemble = BetaExperts(*model.given.beta or ())
        targets = grounds = [0] * len(counts)
        means = np.array([Prediction(ensemble, [Record(0, 1)], options).expected])
    rows = NetworkRows(counts, model.places, means[targets], request.counting)
    numbers: dict[Hashable, int] = {}
    stations = [numbers.setdefault(place.station, len(numbers)) for place in model.places]
    groups = [rows.with_sharing(group, allowed.reach) for group in groups]
    job = OntologicalJob(
        options=options,
        ensemble=ensemble,
        rows=list(map(_row, counts, model.places, targets, grounds, stations)),
        groups=groups,
        one_station=rows.stations([row for group in groups for row in group.tested]) == 1,
        unit=evidence.unit,
        imt=evidence.imt,
        settings=evidence.settings
        | {"correlation_km": allowed.correlation_km, "site_scatter": allowed.site_scatter},
        warnings=evidence.warnings,
        network=rows.network(groups),
        basis=model.basis,
        intake=evidence.intake,
        share_of_totals=share_of_totals(sum(group.dispersion is not None for group in groups)),
        assumed_cv=model.assumed_cv,
    )
    if any(group.calibration for group in groups):
        core = job.core_ensemble()
        for group in job.groups:
            job.calibration_of(group, core)
    return job, rows


def _row(count: ExceedanceCount, place: Placement, target: int, ground: int, station_number: int) -> Row:
    return Row(
        station=Station(
            site=place.name,
            lon=place.lon,
            lat=place.lat,
            distance_km=place.distance_km,
            site_factor=count.source.site_factor,
            stratum=count.source.stratum,
        ),
        threshold=count.threshold,
        exceedances=count.exceedances,
        years=count.years,
        calibration=count.source.calibration,
        target=target,
        thinned_index=ground,
        timeline=count.timeline,
        station_number=station_number,
    )
