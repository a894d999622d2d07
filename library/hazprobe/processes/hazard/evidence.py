"""From inputs and files to counts of exceedances, each matched with its curves in every model."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pydantic_core import to_json

from hazprobe.errors import InputError
from hazprobe.processes.hazard.counting import count_exceedances
from hazprobe.processes.hazard.counts import Count
from hazprobe.processes.hazard.models.ensemble import EnsembleInput, errors_of
from hazprobe.processes.hazard.models.intake import NetworkIntake
from hazprobe.processes.hazard.models.requests import HazardRequest
from hazprobe.processes.hazard.placed_model import PlacedModel
from hazprobe.processes.hazard.placing import place_rows
from hazprobe.processes.hazard.readers.ensemble import BranchEnsemble, Ensemble, StreamedEnsemble
from hazprobe.processes.hazard.readers.ensemble_files import read_ensemble
from hazprobe.processes.hazard.readers.inline import inline_ensemble
from hazprobe.processes.hazard.readers.records import KINDS
from hazprobe.processes.hazard.readers.units import conversion, imt_key
from hazprobe.schemas.results import Notice, WarningCode, file_digests, settings_of
from hazprobe.tables import guided
from hazprobe.tables.cells import quoted
from hazprobe.tables.parts import naming_misplaced
from hazprobe.uploads import Upload, Uploads

__all__ = ["Evidence", "PlacedModel", "gather"]


@dataclass(frozen=True)
class Evidence:
    counts: list[Count]
    models: dict[str, PlacedModel]
    """By the name of their input and file part."""
    unit: str | None
    """Of the thresholds, and of every model's levels."""
    imt: str | None
    settings: dict[str, Any]
    warnings: list[Notice]
    intake: NetworkIntake | None
    """With `records`."""


def gather(request: HazardRequest, uploads: Uploads) -> Evidence:
    uploads = guided(uploads, request.tables)
    with naming_misplaced(uploads, KINDS):
        return _gather(request, uploads)


def _gather(request: HazardRequest, uploads: Uploads) -> Evidence:
    models, imt = _read_models(request, uploads)
    counts, unit, warnings, intake = count_exceedances(request, uploads, models, imt)
    if not all(model.has_curves for model in models.values()):
        counts = _at_one_target(counts)
    for name, model in models.items():
        with errors_of(name):
            places = place_rows(counts, model.sites, request.site_tolerance_km)
            models[name] = replace(model, places=places)
            model.load(places)
            for place in places if model.basis != "beta" else ():
                model.check_has_levels(place)
            models[name].check_noise(counts)
        warnings = (model.branches.warnings if model.branches else []) + warnings
        if any(count.source.vs30 for count in counts) and not any(site.vs30 for site in model.sites):
            warnings.append(_unused_vs30(name))
    return Evidence(counts, models, unit, imt, _settings(request, models, uploads), warnings, intake)


def _read_models(request: HazardRequest, uploads: Uploads) -> tuple[dict[str, PlacedModel], str | None]:
    """In one unit and of one measure, but not yet placed; and that measure."""
    models: dict[str, PlacedModel] = {}
    imt = request.imt or next((given.imt for given in request.models.values() if given.imt), None)
    for name, given in request.models.items():
        with errors_of(name):
            branches = _branches(given.model_copy(update={"imt": given.imt or imt}), uploads.get(name))
        own = (branches or given).imt
        if own and imt and imt_key(own) != imt_key(imt):
            raise InputError.at(f"{name}.imt", f"is {quoted(own)}, but the ensemble is of {quoted(imt)}")
        imt = own or imt
        models[name] = model = PlacedModel(given, branches)
        if given.assumed_cv is not None and model.assumed_cv is None:
            raise InputError.at(
                f"{name}.assumed_cv", "is for a mean alone. Set mean_only to true, or leave it out"
            )
        if model.has_curves:
            models[name] = replace(model, conversion=_conversion(name, model.unit, models["ensemble"].unit))
    return models, imt


def _branches(given: EnsembleInput, files: Sequence[Upload] | None) -> Ensemble | None:
    """None for a Beta."""
    forms = given.forms()
    if files and forms:
        raise InputError.at(f"ensemble.{forms[0]}", "is given beside ensemble files. Send one or the other")
    if not (files or forms):
        raise InputError.at("ensemble", "needs beta, probabilities, levels with sites, or files to upload")
    if given.beta:
        return None
    read = read_ensemble(files, given) if files else inline_ensemble(given)
    if given.mean_only and isinstance(read, BranchEnsemble | StreamedEnsemble):
        return read.as_its_mean()
    return read


def _conversion(name: str, own: str | None, unit: str | None) -> float:
    """From a model's unit to the ensemble's."""
    if own == unit:
        return 1
    if not (own and unit):
        raise InputError.at(
            f"{name if unit else 'ensemble'}.unit", "is required, since the other model states its unit"
        )
    if (factor := conversion(own, unit)) is None:
        raise InputError.at(
            f"{name}.unit", f"{quoted(own)} cannot be converted to the ensemble's {quoted(unit)}"
        )
    return factor


def _unused_vs30(name: str) -> Notice:
    return Notice(
        code=WarningCode.IGNORED_INPUT,
        message=f"The stations' Vs30 was not used, since the {name} does not state its own. "
        "Its curves must be for the stations' ground, or each station needs a site_factor.",
    )


def _at_one_target(counts: Sequence[Count]) -> list[Count]:
    """An ensemble without curves speaks of one threshold, on one ground. A row that names none has it too."""
    thresholds: set[float | None] = set()
    for count in counts:
        thresholds |= {count.threshold} - {None}
        if len(thresholds) > 1:
            raise InputError.at(count.threshold_location, "several thresholds need an ensemble of curves")
        if count.source.site_factor != 1:
            raise InputError.at(count.locate("site_factor"), "a site factor needs an ensemble of curves")
    threshold = next(iter(thresholds), None)
    return [replace(count, threshold=threshold) for count in counts]


def _settings(request: HazardRequest, models: Mapping[str, PlacedModel], uploads: Uploads) -> dict[str, Any]:
    brief = request.model_copy(update=dict.fromkeys(models, EnsembleInput()))
    settings = settings_of(
        brief, bulk=("observations", "series", "operating", "stations"), files=file_digests(uploads)
    )
    return settings | {name: _model_settings(model) for name, model in models.items()}


def _model_settings(model: PlacedModel) -> dict[str, Any]:
    given, branches = model.given, model.branches
    bulk = dict.fromkeys(("probabilities", "sites", "weights"))
    settings = given.model_copy(update=bulk).model_dump(mode="json") | {"assumed_cv": model.assumed_cv}
    if branches:
        settings |= {name: getattr(branches, name) for name in ("investigation_time", "unit", "imt")}
    if isinstance(branches, BranchEnsemble | StreamedEnsemble):
        # Hashed as arrays: writing millions of values as JSON would take longer than the test.
        settings["weights"] = _digest(branches.weights.data)
    if isinstance(branches, BranchEnsemble):
        if given.probabilities:
            settings["probabilities"] = _digest(branches.values.data)
        if given.sites:
            settings["sites"] = _digest(to_json(branches.sites), branches.values.data)
    return settings


def _digest(*pieces: bytes | memoryview) -> dict[str, str]:
    digest = hashlib.sha256()
    for piece in pieces:
        digest.update(piece)
    return {"sha256": digest.hexdigest()}
