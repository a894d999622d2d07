"""Station records, from rows in the inputs or from tables: plain ones, flatfiles and inventories."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial

from hazprobe.data.hazard.records import FLATFILE_FIELDS, Records, RecordSet, moments_of
from hazprobe.data.names import header_key
from hazprobe.data.rows import Moment, Rows, TypedRows
from hazprobe.errors import InputError
from hazprobe.inputs.hazard.records import ROW_LIMITS
from hazprobe.io.frames import FrameSource
from hazprobe.io.hazard import record_columns
from hazprobe.io.hazard.columns import level_header, map_header
from hazprobe.io.hazard.flatfiles import FlatfileLayout, layout_of, with_whole_headers
from hazprobe.io.hazard.lookalikes import lookalikes
from hazprobe.io.tables.accounting import account_for_columns, warn_of_unused
from hazprobe.io.tables.column import Column
from hazprobe.io.tables.dates import moment_of, moments_in
from hazprobe.io.tables.labels import codes_in
from hazprobe.io.tables.notation import readings_of
from hazprobe.io.tables.rows import TableRows
from hazprobe.io.tables.search import FileKind, find_table, having, read_table
from hazprobe.io.tables.table import Table
from hazprobe.notices import Notice
from hazprobe.schema import Model
from hazprobe.uploads import Upload, Uploads

_CALENDAR_YEARS = range(1850, 2100)
_MORE_OF_THE_TIME = ("date", "time", "month", "day", "hour", "minute", "second")
_is_geonets = having(["Make"], ["Serial"], ["Station"], ["Location"], ["Start Date"])
_is_fdsn_text = having(["#Network", "Network"], ["Station"], ["Elevation"], ["StartTime"])


def _is_series_header(cells: Sequence[str]) -> bool:
    words = [cell for cell in cells if cell[:1].isalpha()]  # Rows of data are wide, and mostly numbers.
    return bool(layout_of(words)) or record_columns.has_fields("year", "value")(words)


def _is_model_header(headers: Sequence[str]) -> bool:
    has_curves = any(match and match["poe"] for match in map(level_header, headers))
    return has_curves or having(["weight", "statistic"])(headers) or any(map(map_header, headers))


FILE_KINDS = {
    "observations": FileKind("counts of exceedances", record_columns.has_fields("exceedances", "years")),
    "series": FileKind("a series of peaks", _is_series_header),
    "operating": FileKind("operating periods", record_columns.has_fields("start", "end")),
    "ensemble": FileKind("a hazard model", _is_model_header),
}


def records_in(given: Mapping[str, Sequence[Model] | None], uploads: Uploads) -> Records:
    """Read each part from its rows in `given`, or from its files, which `guided` has been applied to."""
    readers = {
        "observations": _observations,
        "series": _series,
        "operating": _operating,
        "stations": _stations,
    }
    sets = {}
    for part, read in readers.items():
        files, typed = sorted(uploads.get(part, ()), key=lambda file: file.name), given.get(part)
        if (files and typed is not None) or (len(files) > 1 and part != "operating"):
            raise InputError.at(part, "is given twice. Send one file, or the rows in the inputs")
        sets[part] = list(map(read, files)) if typed is None else [_typed(part, typed)]
    return Records(sets)


def _typed(part: str, given: Sequence[Model]) -> RecordSet:
    rows = TypedRows(part, given)

    def moments(field: str, typed: Sequence[int | str]) -> list[Moment]:
        first_row = dict(zip(reversed(typed), reversed(range(len(typed))), strict=True))
        read = {each: moment_of(each, rows.location(row, field)) for each, row in first_row.items()}
        return [read[each] for each in typed]

    for field in filter(rows.__contains__, ("year", "start", "end")):
        rows.add(field, partial(moments, field, rows[field]))
    if part == "series":
        rows.add("time", partial(rows.__getitem__, "year"))
        rows.add("peak", partial(rows.__getitem__, "value"))
    return RecordSet(rows)


def _table_of(part: str, upload: Upload, *required: str) -> Table:
    return read_table(
        upload, *(record_columns.RECORD_COLUMNS[field].headers for field in required), limit=ROW_LIMITS[part]
    )


def _plain(part: str, table: Table) -> RecordSet:
    """Read a table whose columns have the names of the fields."""
    rows = TableRows(table, {field: record_columns.RECORD_COLUMNS[field] for field in FLATFILE_FIELDS[part]})
    described = {"unit": table.find("unit", "units"), "imt": table.find("imt")}

    def account_for(fields: Collection[str]) -> list[Notice]:
        used = {field: rows.columns.get(field) for field in fields} | described
        suspects = lookalikes(part, [field for field, column in used.items() if not column])
        return warn_of_unused(table, account_for_columns(table, used.values(), suspects))

    rows.account_for = account_for
    table.check_totals(down=filter(None, map(rows.columns.get, ("exceedances", "years", "value"))))
    quantity = rows.columns.get("value") or rows.columns.get("threshold")
    header = quantity.header if quantity else ""
    return RecordSet(
        rows,
        record_columns.stated_unit(table, quantity),
        record_columns.stated_measures(table, quantity),
        value_header=header,
    )


def _stations(upload: Upload) -> RecordSet:
    return _plain("stations", _table_of("stations", upload, "site"))


def _observations(upload: Upload) -> RecordSet:
    table = _table_of("observations", upload, "exceedances", "years")
    found, column = (
        _plain("observations", table),
        table.require(*record_columns.RECORD_COLUMNS["years"].headers),
    )
    dated = [years in _CALENDAR_YEARS and years % 100 != 0 for years in found.rows["years"]]
    if column.key == "years" and not column.field and 2 * sum(dated) > len(dated):
        raise column.error(
            dated.index(True),
            "looks like a calendar year, but this is the number of years observed. Send dated exceedances "
            'as a series; if the record is really so long, name the column "years observed"',
        )
    said = table.stated("threshold") or ""
    return replace(found, threshold=(said, readings_of(said.removesuffix("g").strip())))


def _operating(upload: Upload) -> RecordSet:
    """An inventory has a row for each instrument or channel, so that a station's periods overlap."""
    table = _table_of("operating", upload, "start", "end")
    found, is_geonets = _plain("operating", table), _is_geonets(table.headers)
    found.rows.add("is_other_instrument", partial(_other_instruments, table, is_geonets))
    if is_geonets or _is_fdsn_text(table.headers):
        _trust_other_columns(found.rows, table)
    return found


def _trust_other_columns(rows: Rows, table: Table) -> None:
    """The other columns of a known layout are harmless. Only a mapping that reads nothing is refused."""
    assert isinstance(rows, TableRows)

    def account_for(_fields: Collection[str]) -> list[Notice]:
        account_for_columns(table, [*rows.columns.values(), table.find("unit"), table.find("imt")], ())
        return warn_of_unused(table)

    rows.account_for = account_for


def _other_instruments(table: Table, is_geonets: bool) -> list[bool]:
    """Instruments other than accelerometers clip or are in no flatfile, and their years would pass for quiet.

    All rows count if `where` has chosen among the instruments, or if none is known for an accelerometer.
    """
    column = table.find("location" if is_geonets else "channel")
    if column and column.key not in map(header_key, table.guide.options.where):
        pattern = re.compile("2." if is_geonets else ".[NLG].", re.IGNORECASE)
        others = [not pattern.fullmatch(text or "") for text in codes_in(column)]
        if is_geonets or not all(others):
            return others
    return [False] * len(table)


def _series(upload: Upload) -> RecordSet:
    if not isinstance(upload.source, FrameSource):
        upload = replace(upload, held=with_whole_headers(upload.content))
    needs = (
        'the columns "year" and "value", nor with the headers of a flatfile of GeoNet, ESM or NGA-West2 '
        "(tables.series.columns maps other headers)"
    )
    table = find_table(upload, _is_series_header, needs, may_be_empty=True, limit=ROW_LIMITS["series"])
    layout = layout_of(table.headers)
    found = _known_flatfile(table, layout) if layout else _plain("series", table)
    rows = found.rows
    assert isinstance(rows, TableRows)
    if "year" not in rows:
        raise InputError.at(table.name, 'has no column of dates. Name it "date"')
    rows.add_columns("time", partial(_times, rows), rows.columns["year"])
    if "value" in rows:
        lenient = partial(record_columns.peaks_in, is_signed=bool(layout and layout.is_signed), may_lack=True)
        rows.add_columns("peak", lenient, rows.columns["value"])
    if others := set(filter(None, map(table.find, _MORE_OF_THE_TIME))) - {rows.columns["year"]}:
        rows.add("clock", lambda: list(zip(*(column.texts() for column in others), strict=True)))
    return found


def _known_flatfile(table: Table, layout: FlatfileLayout) -> RecordSet:
    if cut := [column for column in table.columns if column.header.count("(") > column.header.count(")")]:
        raise cut[0].error(None, "was cut at a comma, so later headers are over the wrong columns. Join it")
    rows = TableRows(table, {})
    for field in FLATFILE_FIELDS["series"]:
        headers, read = record_columns.RECORD_COLUMNS[field]
        usual = list(filter(None, map(table.find, layout.names.get(field, ()))))
        if (plain := table.find(*headers)) and plain.field:
            rows.add_columns(field, read, plain)
        elif usual:
            rows.add_columns(field, read, *(usual[:1] if field in ("site", "network", "event") else usual))
    _trust_other_columns(rows, table)
    needs_window = not record_columns.has_fields("year", "value")(table.names)
    found = RecordSet(rows, layout=layout.owner, needs_window=needs_window)
    if value := rows.columns.get("value"):
        motion, measures = layout.motion(value.header), record_columns.stated_measures(table, value)
        unit, own = (
            (motion.unit, {"peak": motion}) if motion else (record_columns.stated_unit(table, value), {})
        )
        return replace(found, unit=unit, measures=measures, value_header=value.header, motions=own)
    motions = {column: motion for column in table.columns if (motion := layout.motion(column.header))}
    for column in motions:
        rows.add_columns(
            column.header, partial(record_columns.peaks_in, is_signed=layout.is_signed, may_lack=True), column
        )
    return replace(found, motions={column.header: motion for column, motion in motions.items()})


def _times(rows: Rows, year: Column) -> Sequence[Moment | None]:
    """A year's month and day may be in columns of their own."""
    if "month_day" in rows:
        pairs = [divmod(both or 0, 100) for both in rows["month_day"]]
    elif "month" in rows and "day" in rows:
        pairs = [(month or 0, day or 0) for month, day in zip(rows["month"], rows["day"], strict=True)]
    else:
        return rows["year"]
    dates = [
        f"{time.year:04.0f}-{month:.0f}-{day:.0f}"
        if time.precision == "year" and time.year > 0
        else year.text(row)
        for row, (time, (month, day)) in enumerate(zip(moments_of(rows, "year"), pairs, strict=True))
    ]
    return moments_in(year.with_cells(dates))
