"""The data object that a request on eruptions gives, in its inputs or in its files."""

from collections.abc import Mapping

from hazprobe.data.eruptions.catalogue import Catalogue
from hazprobe.data.eruptions.counts import Counts
from hazprobe.data.rows import Ready
from hazprobe.errors import InputError
from hazprobe.inputs.eruptions.catalogue import AnySizeOptions
from hazprobe.inputs.eruptions.count_requests import EruptionModel
from hazprobe.inputs.eruptions.dated_requests import DatedRequest
from hazprobe.inputs.tables import TableOptions
from hazprobe.io.eruptions.catalogue import catalogue_in, typed_catalogue
from hazprobe.io.eruptions.catalogue_headers import Headers
from hazprobe.io.eruptions.counts import counts_in, typed_counts
from hazprobe.io.tables.options import check_tables_have_files
from hazprobe.io.tables.search import NoTableError, naming_misplaced
from hazprobe.uploads import Uploads


def data_for_counts(request: EruptionModel, uploads: Uploads, ready: Ready) -> Counts | Catalogue | None:
    """Return None if there are no data, which a verification does not need."""
    has_catalogue = "eruptions" in uploads or "eruptions" in ready
    sources = {
        "in inputs": request.given_rows,
        "as a counts file": "counts" in uploads,
        "as a catalogue of eruptions": has_catalogue,
    }
    if len(given := [source for source, is_given in sources.items() if is_given]) > 1:
        raise InputError.at("counts", f"are given {' and '.join(given)}. Keep one of them")
    headers = Headers(request.catalogue.columns if request.catalogue else {})
    with naming_misplaced(uploads, headers.file_kinds()):
        _check_parts_go_together(request, uploads, has_catalogue)
    if request.catalogue is not None:
        if request.recording_by_group and request.catalogue.group_by is None:
            raise InputError.at("catalogue.group_by", 'is needed for recording_by_group: "region", say')
        return _catalogue(request.catalogue, request.tables, uploads, ready)
    check_tables_have_files(uploads, request.tables)
    if "counts" in uploads:
        return ready.get("counts") or counts_in(uploads, request.tables, request.periods)
    return typed_counts(request.given_rows) if request.given_rows else None


def _check_parts_go_together(request: EruptionModel, uploads: Uploads, has_catalogue: bool) -> None:
    """A part or an input may seem to be missing only because a file is in the wrong part."""
    if has_catalogue and request.catalogue is None:
        raise NoTableError.at(
            "catalogue",
            "is needed with an eruptions file, to say which eruptions count. Give catalogue.min_vei",
        )
    if "volcanoes" in uploads and not has_catalogue:
        raise NoTableError.at("volcanoes", "a volcano list goes with a catalogue: upload eruptions too")
    if request.catalogue is not None and not has_catalogue:
        raise NoTableError.at(
            "catalogue", "these options apply only to an uploaded eruptions file. Upload one, or remove them"
        )


def data_for_dates(request: DatedRequest, uploads: Uploads, ready: Ready) -> Catalogue:
    if not request.volcanoes:
        return _catalogue(request.catalogue, request.tables, uploads, ready)
    if uploads:
        raise InputError.at("volcanoes", "are given in inputs, and files are uploaded too. Keep one of them")
    if request.catalogue.columns:
        raise InputError.at("catalogue.columns", "maps the headers of files, and no file was sent")
    check_tables_have_files(uploads, request.tables)
    return ready.get("eruptions") or typed_catalogue(request.volcanoes)


def _catalogue(
    options: AnySizeOptions, tables: Mapping[str, TableOptions], uploads: Uploads, ready: Ready
) -> Catalogue:
    return ready.get("eruptions") or catalogue_in(uploads, tables, options.columns, [options.scale])
