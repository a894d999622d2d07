"""The faults that one part's files have by themselves, so that a form can name those of all parts at once.

Each check takes the part's name, the inputs and the part's files, and raises `InputError`.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from hazprobe.data.eruptions.catalogue import Scale
from hazprobe.data.hazard.model import UnstatedError
from hazprobe.inputs.eruptions.catalogue import AnySizeOptions
from hazprobe.inputs.eruptions.counts import Period
from hazprobe.inputs.hazard.ensemble import errors_of
from hazprobe.inputs.hazard.requests import ComparisonRequest
from hazprobe.inputs.tables import TableOptions
from hazprobe.io.eruptions.catalogue import eruption_rows, volcano_rows
from hazprobe.io.eruptions.catalogue_headers import Headers
from hazprobe.io.eruptions.counts import counts_in
from hazprobe.io.hazard.model import model_in
from hazprobe.io.hazard.records import FILE_KINDS, record_sets_in
from hazprobe.io.tables.options import guided
from hazprobe.io.tables.search import naming_misplaced
from hazprobe.processes.flags import value_at
from hazprobe.schema import validate
from hazprobe.uploads import Upload

_OF_A_MODEL = ("ensemble", "rival", "imt", "hazard", "return_period_of")
_ALWAYS_READ = {"observations": ("exceedances", "years"), "series": ("time",), "operating": ("start", "end")}


def _tables(part: str, inputs: Mapping[str, Any]) -> dict[str, TableOptions]:
    given = value_at(inputs, f"tables.{part}") or {}
    return {part: validate(TableOptions, given, lambda path: f"tables.{part}.{path}".rstrip("."))}


def check_model(part: str, inputs: Mapping[str, Any], files: Sequence[Upload]) -> None:
    request = validate(ComparisonRequest, {name: inputs[name] for name in _OF_A_MODEL if name in inputs})
    given, uploads = request.models[part], guided({part: files}, _tables(part, inputs))
    measure = given.imt or next(iter(request.measures), None)
    # One model may state the measure for both.
    unknown = [UnstatedError] * (part == "rival")
    with naming_misplaced(uploads, FILE_KINDS), errors_of(part), suppress(*unknown):
        model_in(uploads[part]).ensemble(given.model_copy(update={"imt": measure}))


def check_records(part: str, inputs: Mapping[str, Any], files: Sequence[Upload]) -> None:
    uploads = guided({part: files}, _tables(part, inputs))
    with naming_misplaced(uploads, FILE_KINDS):
        for found in record_sets_in({}, uploads)[part]:
            for field in _ALWAYS_READ.get(part, ()):
                found.rows[field]  # A column is converted when it is first used.


def check_counts(part: str, inputs: Mapping[str, Any], files: Sequence[Upload]) -> None:
    """The periods tell the header from other rows, so a table cannot be judged without them."""
    if isinstance(given := inputs.get("periods"), list):
        periods = [validate(Period, each, lambda _: "periods") for each in given]
        counts_in({part: files}, _tables(part, inputs), periods)


def check_catalogue(part: str, inputs: Mapping[str, Any], files: Sequence[Upload]) -> None:
    given, tables = {"columns": value_at(inputs, "catalogue.columns") or {}}, _tables(part, inputs)
    columns = validate(AnySizeOptions, given, "catalogue.{}".format).columns
    scale: Scale = "vei" if value_at(inputs, "catalogue.min_magnitude") is None else "magnitude"
    uploads, headers = guided({part: files}, tables), Headers(columns, [scale])
    with naming_misplaced(uploads, headers.file_kinds()):
        if part == "volcanoes":
            volcano_rows(uploads[part][0], headers)
        else:
            rows = eruption_rows(uploads[part][0], headers, [scale])
            rows["year"], rows[scale]  # A column is converted when it is first used.
