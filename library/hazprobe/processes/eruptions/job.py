"""From inputs and files to a job, for every process of the eruption model."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, Generic

from hazprobe.errors import InputError
from hazprobe.processes.definition import FilePart
from hazprobe.processes.eruptions.models.catalogue import AnySizeOptions, Intake
from hazprobe.processes.eruptions.models.counts import LaterWindow, Period
from hazprobe.processes.eruptions.models.requests import EruptionModel
from hazprobe.processes.eruptions.models.results import DatedRecord
from hazprobe.processes.eruptions.readers.catalogue import kinds, read_catalogue
from hazprobe.processes.eruptions.readers.catalogue.account import reported_first
from hazprobe.processes.eruptions.readers.catalogue.count_rows import count_rows
from hazprobe.processes.eruptions.readers.counts import read_counts
from hazprobe.processes.eruptions.readers.file_counts import FileCounts
from hazprobe.processes.eruptions.steady_rates import (
    RequestT,
    cut_at,
    dated_record,
    refit_words,
    refusal_of_cut,
    year_to_cut_at,
)
from hazprobe.schemas.fields import Model, validate
from hazprobe.schemas.results import FileDigest, Notice, WarningCode, file_digests, settings_of
from hazprobe.tables import guided
from hazprobe.tables.parts import naming_misplaced
from hazprobe.uploads import Uploads

ERUPTION_FILES = {
    "counts": FilePart("Counts: a row a volcano, a table of frequencies, or a two-way table."),
    "eruptions": FilePart("A catalogue of eruptions, in place of counts."),
    "volcanoes": FilePart("The catalogue's list of volcanoes, quiet ones included."),
}


class EruptionJob(Model, Generic[RequestT]):
    """A checked request, with what reading its files revealed."""

    request: RequestT
    files: list[FileDigest]
    warnings: list[Notice] = []
    intake: Intake | None = None
    record: DatedRecord | None = None
    """Of the periods as they were given."""
    cut_year: int | None = None
    """Where a trend cuts the periods: the recording before it is estimated."""

    @cached_property
    def fitted(self) -> RequestT:
        """The request that is computed."""
        return self.request if self.cut_year is None else cut_at(self.request, self.cut_year)

    @property
    def refitted_periods(self) -> list[Period] | None:
        return None if self.cut_year is None else self.fitted.periods

    @property
    def refit(self) -> list[str]:
        """The sentences that tell of a cut."""
        return refit_words(self.record, self.cut_year) if self.record and self.cut_year is not None else []

    @property
    def settings(self) -> dict[str, Any]:
        return settings_of(self.request, bulk=["counts"], files=self.files)


class _WithLater(EruptionModel):
    later: LaterWindow


def prepare_eruption_job(
    model: type[RequestT], inputs: Mapping[str, Any], uploads: Uploads
) -> EruptionJob[RequestT]:
    job = _as_given(model, inputs, uploads)
    job.record = dated_record(job.request)
    job.cut_year = year_to_cut_at(job.request, job.record)
    if job.record and job.cut_year is not None:
        try:
            cut_at(job.request, job.cut_year)
        except InputError as error:
            raise refusal_of_cut(error, job.record, job.cut_year) from None
        job.warnings.insert(0, Notice(code=WarningCode.RATES_CHANGE, message=" ".join(job.refit)))
    return job


def _as_given(model: type[RequestT], inputs: Mapping[str, Any], uploads: Uploads) -> EruptionJob[RequestT]:
    job = EruptionJob[model]  # type: ignore[valid-type]
    _check_one_source(inputs, uploads)
    if not uploads:
        request = validate(model, inputs)
        guided(uploads, request.tables)
        return job(request=request, files=[])
    counts = _read(model, inputs, uploads)
    try:
        request = validate(model, {**inputs, "counts": counts.rows})
    except InputError as error:
        raise counts.relocated(error) from None
    intake = counts.intake and reported_first(counts.intake, getattr(request, "report_on", None))
    return job(request=request, files=file_digests(uploads), warnings=counts.warnings, intake=intake)


def _check_one_source(inputs: Mapping[str, Any], files: Uploads) -> None:
    sources = {
        "in inputs": inputs.get("counts") is not None,
        "as a counts file": "counts" in files,
        "as a catalogue of eruptions": "eruptions" in files,
    }
    given = [source for source, present in sources.items() if present]
    if len(given) > 1:
        raise InputError.at("counts", f"are given {' and '.join(given)}. Keep one of them")
    if "eruptions" not in files:
        if "volcanoes" in files:
            raise InputError.at("volcanoes", "a volcano list goes with a catalogue: upload eruptions too")
        if inputs.get("catalogue") is not None:
            raise InputError.at(
                "catalogue",
                "these options apply only to an uploaded eruptions file. Upload one, or remove them",
            )


def _read(model: type[EruptionModel], inputs: Mapping[str, Any], uploads: Uploads) -> FileCounts:
    setup_model = _WithLater if "later" in model.model_fields else EruptionModel
    setup = validate(setup_model, {name: inputs[name] for name in setup_model.model_fields if name in inputs})
    later = setup.later if isinstance(setup, _WithLater) else None
    files = guided(uploads, setup.tables)
    if "counts" in files:
        with naming_misplaced(files, kinds(AnySizeOptions())):
            return read_counts(files["counts"][0], setup.periods, later)
    if setup.catalogue is None:
        raise InputError.at(
            "catalogue", 'is needed with an eruptions file, to say which eruptions count: {"min_vei": 4}, say'
        )
    if setup.recording_by_group and setup.catalogue.group_by is None:
        raise InputError.at("catalogue.group_by", 'is needed for recording_by_group: "region", say')
    return count_rows(read_catalogue(files, setup.catalogue), setup.periods, later)
