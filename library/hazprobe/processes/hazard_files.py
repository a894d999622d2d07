"""The faults that a model's or a network's files have by themselves. Each function is a `FilePart.check`."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from hazprobe.data.hazard.model import UnstatedError
from hazprobe.inputs.hazard.ensemble import errors_of
from hazprobe.inputs.hazard.requests import ComparisonRequest
from hazprobe.io.hazard.model import model_in
from hazprobe.io.hazard.records import FILE_KINDS, record_sets_in
from hazprobe.io.tables.options import guided
from hazprobe.io.tables.search import naming_misplaced
from hazprobe.processes.flags import tables_of
from hazprobe.schema import validate
from hazprobe.uploads import Upload

_OF_A_MODEL = ("ensemble", "rival", "imt", "hazard", "return_period_of")
_ALWAYS_READ = {"observations": ("exceedances", "years"), "series": ("time",), "operating": ("start", "end")}


def check_model(part: str, inputs: Mapping[str, Any], files: Sequence[Upload]) -> None:
    request = validate(ComparisonRequest, {name: inputs[name] for name in _OF_A_MODEL if name in inputs})
    given, uploads = request.models[part], guided({part: files}, tables_of(part, inputs))
    measure = given.imt or next(iter(request.measures), None)
    # One model may state the measure for both.
    unknown = [UnstatedError] * (part == "rival")
    with naming_misplaced(uploads, FILE_KINDS), errors_of(part), suppress(*unknown):
        model_in(uploads[part]).ensemble(given.model_copy(update={"imt": measure}))


def check_records(part: str, inputs: Mapping[str, Any], files: Sequence[Upload]) -> None:
    uploads = guided({part: files}, tables_of(part, inputs))
    with naming_misplaced(uploads, FILE_KINDS):
        for found in record_sets_in({}, uploads)[part]:
            for field in _ALWAYS_READ.get(part, ()):
                found.rows[field]  # A column is converted when it is first used.
