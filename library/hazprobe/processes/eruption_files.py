"""The faults that a file on eruptions has by itself. Each function is a `FilePart.check`."""

from collections.abc import Mapping, Sequence
from typing import Any

from hazprobe.data.eruptions.catalogue import Scale
from hazprobe.inputs.eruptions.catalogue import AnySizeOptions
from hazprobe.inputs.eruptions.counts import Period
from hazprobe.io.eruptions.catalogue import eruption_rows, volcano_rows
from hazprobe.io.eruptions.catalogue_headers import Headers
from hazprobe.io.eruptions.counts import counts_in
from hazprobe.io.tables.options import guided
from hazprobe.io.tables.search import naming_misplaced
from hazprobe.processes.flags import tables_of, value_at
from hazprobe.schema import validate
from hazprobe.uploads import Upload


def check_counts(part: str, inputs: Mapping[str, Any], files: Sequence[Upload]) -> None:
    """The periods tell the header from other rows, so a table cannot be judged without them."""
    if isinstance(given := inputs.get("periods"), list):
        periods = [validate(Period, each, lambda _: "periods") for each in given]
        counts_in({part: files}, tables_of(part, inputs), periods)


def check_catalogue(part: str, inputs: Mapping[str, Any], files: Sequence[Upload]) -> None:
    given, tables = {"columns": value_at(inputs, "catalogue.columns") or {}}, tables_of(part, inputs)
    columns = validate(AnySizeOptions, given, "catalogue.{}".format).columns
    scale: Scale = "vei" if value_at(inputs, "catalogue.min_magnitude") is None else "magnitude"
    uploads, headers = guided({part: files}, tables), Headers(columns, [scale])
    with naming_misplaced(uploads, headers.file_kinds()):
        if part == "volcanoes":
            volcano_rows(uploads[part][0], headers)
        else:
            rows = eruption_rows(uploads[part][0], headers, [scale])
            rows["year"], rows[scale]  # A column is converted when it is first used.
