"""Station records, from rows in the inputs or from tables: plain ones, flatfiles and inventories."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial

from hazprobe.data.hazard.records import (
    AS_DEGREES,
    AS_MEASURED,
    AS_WRITTEN,
    FLATFILE_FIELDS,
    Records,
    RecordSet,
    Statement,
    is_off_surface,
    moments_of,
)
from hazprobe.data.names import header_key
from hazprobe.data.rows import Moment, Rows, TypedRows
from hazprobe.errors import InputError, MissingColumns
from hazprobe.inputs.hazard.records import ROW_LIMITS
from hazprobe.io.frames import FrameSource
from hazprobe.io.hazard import record_columns
from hazprobe.io.hazard.columns import level_header, map_header, station_codes
from hazprobe.io.hazard.conditions import component_in, component_of_header, other_dampings, stated_component
from hazprobe.io.hazard.degrees import degrees_in
from hazprobe.io.hazard.instruments import instrument_column, other_instruments
from hazprobe.io.hazard.layouts import (
    FDSN_INVENTORY,
    GEONET_INVENTORY,
    MORE_OF_THE_TIME,
    STATION_NAMES,
    Layout,
    Mark,
    layout_of,
    with_whole_headers,
)
from hazprobe.io.hazard.lookalikes import lookalikes
from hazprobe.io.hazard.model import is_plain_model_header
from hazprobe.io.hazard.nrml import nrml_kind
from hazprobe.io.hazard.usgs import is_web_response
from hazprobe.io.tables.accounting import account_for_columns, headed, warn_of_unused
from hazprobe.io.tables.archives import unpack
from hazprobe.io.tables.column import Column
from hazprobe.io.tables.dates import moment_of, moments_in
from hazprobe.io.tables.labels import LONGITUDE, VOLCANO_NUMBER
from hazprobe.io.tables.notation import readings_of
from hazprobe.io.tables.rows import TableRows
from hazprobe.io.tables.search import FileKind, find_table, having, read_table
from hazprobe.io.tables.table import Table
from hazprobe.notices import Notice, ignored_inputs
from hazprobe.schema import Model
from hazprobe.uploads import Upload, Uploads
from hazprobe.wording import listed

_CALENDAR_YEARS = range(1850, 2100)
_STATION_FACTS = ("lon", "lat", "vs30", "site_factor", "sensor_depth", "region")
_LABELS = ("site", "network", "event")


def _is_series_header(cells: Sequence[str], *, by_measure: bool = True) -> bool:
    words = [cell for cell in cells if cell[:1].isalpha()]  # Rows of data are wide, and mostly numbers.
    needed = ["year"] if by_measure and record_columns.lone_measure(words) else ["year", "value"]
    return bool(layout_of("series", words).owner) or record_columns.has_fields(*needed)(words)


def _is_model_header(headers: Sequence[str]) -> bool:
    has_curves = any(match and match["poe"] for match in map(level_header, headers))
    return (
        has_curves
        or having(["weight", "statistic"])(headers)
        or any(map(map_header, headers))
        or is_plain_model_header(headers)
    )


def _is_stations_header(headers: Sequence[str]) -> bool:
    """A flatfile names stations too, but its places may be the earthquakes'."""
    facts = [name for field in _STATION_FACTS for name in record_columns.RECORD_COLUMNS[field].headers]
    return having(STATION_NAMES, facts)(headers) and not _is_series_header(headers, by_measure=False)


_MODEL = FileKind("a hazard model", _is_model_header)
FILE_KINDS = {
    "observations": FileKind("counts of exceedances", record_columns.has_fields("exceedances", "years")),
    "series": FileKind("a series of peaks", _is_series_header),
    "eruptions": FileKind(
        "a list of volcanoes or of their eruptions",
        having(["volcano", "volcano name", *VOLCANO_NUMBER]),
        is_taken=False,
    ),
    "operating": FileKind("operating periods", record_columns.has_fields("start", "end")),
    "ensemble": _MODEL,
    "rival": _MODEL,
    "stations": FileKind("a list of stations", _is_stations_header),
}


def records_in(given: Mapping[str, Sequence[Model] | None], uploads: Uploads) -> Records:
    """Read each part from its rows in `given`, or from its files, which `guided` has been applied to."""
    return Records(record_sets_in(given, uploads))


def record_sets_in(
    given: Mapping[str, Sequence[Model] | None], uploads: Uploads
) -> dict[str, list[RecordSet]]:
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
        for file in files:
            if nrml_kind(file) or is_web_response(file):
                raise InputError.at(
                    file.name, f"was sent as {part}, but is a hazard model. Send it as ensemble"
                )
        sets[part] = list(map(read, files)) if typed is None else [_typed(part, typed)]
    return sets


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
        rows.add(AS_WRITTEN, partial(list, rows["value"]))
        rows.add(AS_DEGREES, partial(degrees_in, rows))
        rows.add(AS_MEASURED, partial(_typed_numbers, rows))
        rows.add("value", partial(_typed_sizes, rows))
        rows.add("peak", partial(rows.__getitem__, "value"))
    said = list(rows["imt"])
    return RecordSet(
        rows, measures=[(rows.location(said.index(own), "imt"), own) for own in dict.fromkeys(said) if own]
    )


def _typed_numbers(rows: Rows) -> Sequence[float | None]:
    for row, value in enumerate(rows[AS_WRITTEN]):
        if isinstance(value, str):
            raise rows.error(row, "value", "must be a number. For degrees of intensity, give intensity.scale")
    return rows[AS_WRITTEN]


def _typed_sizes(rows: Rows) -> Sequence[float]:
    for row, value in enumerate(rows[AS_MEASURED]):
        if value is None or value < 0:
            raise rows.error(row, "value", "must be 0 or more. For heights or annual maxima, give hazard")
    return rows[AS_MEASURED]


def _headers_of(*fields: str) -> dict[str, Sequence[str]]:
    return {field: record_columns.RECORD_COLUMNS[field].headers for field in fields}


def _table_of(part: str, upload: Upload, *required: str) -> Table:
    return read_table(
        upload, *(record_columns.RECORD_COLUMNS[field].headers for field in required), limit=ROW_LIMITS[part]
    )


def _record_set(part: str, table: Table, file_name: str = "") -> RecordSet:
    """Read any table of records, and account for every column: it is used, checked or harmless."""
    layout = layout_of(part, table.headers)
    rows = _rows_of(part, table, layout)
    components, component = stated_component(table)
    damping, dampings = other_dampings(table, file_name)
    described = {"unit": table.find("unit", "units"), "imt": table.find("imt")}
    known = [components, damping, *described.values()]
    if layout.owner:
        known += [*rows.columns.values(), *filter(layout.knows, table.columns)]

    def unused(fields: Collection[str], of_shaking: bool) -> list[Column]:
        used = {field: rows.columns.get(field) for field in fields}
        absent = [field for field, column in (used | described).items() if not column]
        instruments = instrument_column(table, layout is GEONET_INVENTORY) if part == "operating" else None
        checked = [instruments] if "sensor_depth" in fields else []
        return account_for_columns(
            table, [*used.values(), *known, *checked], lookalikes(part, absent, of_shaking)
        )

    rows.account_for = lambda fields: warn_of_unused(table, unused(fields, False))
    table.check_totals(down=filter(None, map(rows.columns.get, ("exceedances", "years", "value"))))
    quantity, lon = rows.columns.get("value") or rows.columns.get("threshold"), rows.columns.get("lon")
    header = quantity.header if quantity else ""
    named = component_of_header(header)
    units = record_columns.stated_units(table, quantity)
    return RecordSet(
        rows,
        next(iter(units.values())),
        units,
        record_columns.stated_measures(table, quantity),
        value_header=header,
        layout=layout.owner,
        component=Statement(quantity.location(), named) if quantity and named else component,
        names_component=bool(named),
        other_dampings=dampings,
        check_shaking_columns=partial(unused, of_shaking=True),
        has_bare_places=bool(lon and not lon.field and lon.key in map(header_key, LONGITUDE)),
    )


def _rows_of(part: str, table: Table, layout: Layout, only: Sequence[bool] | None = None) -> TableRows:
    """A mapped column comes first, then the layout's own, then the plain one. `only` blanks other rows."""
    rows = TableRows(table, {})
    for field in FLATFILE_FIELDS[part]:
        headers, read = record_columns.RECORD_COLUMNS[field]
        plain, own = table.find(*headers), list(filter(None, map(table.find, layout.names.get(field, ()))))
        if field == "value" and not (plain or layout.owner):
            plain = table.find(*filter(None, [record_columns.lone_measure(table.names)]))
        columns = [plain] if plain and (plain.field or not own) else own[: 1 if field in _LABELS else None]
        if only and field not in _LABELS:
            columns = [
                column.with_cells(
                    [table.cells(row)[column.position] if kept else "" for row, kept in enumerate(only)]
                )
                for column in columns
            ]
        if columns:
            # Counts need not name their stations, so there NA is a blank.
            rows.add_columns(
                field, station_codes if (part, field) == ("observations", "site") else read, *columns
            )
    return rows


def _stations(upload: Upload) -> RecordSet:
    needs = (
        'the column "site" and any of "lon", "lat", "vs30", "site_factor" and "region", as a list of '
        "stations has (tables.stations.columns maps other headers)"
    )
    fields = _headers_of("site", "lon", "lat", "vs30")
    table = find_table(upload, _is_stations_header, needs, limit=ROW_LIMITS["stations"], fields=fields)
    narrowed = partial(_rows_of, "stations", table, layout_of("stations", table.headers))
    return replace(_record_set("stations", table), narrowed=narrowed)


def _observations(upload: Upload) -> RecordSet:
    table = _table_of("observations", upload, "exceedances", "years")
    found, column = (
        _record_set("observations", table),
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
    found, layout = _record_set("operating", table), layout_of("operating", table.headers)
    rows, is_geonets = found.rows, layout is GEONET_INVENTORY
    rows.add("is_other_instrument", partial(other_instruments, table, is_geonets))
    if layout is FDSN_INVENTORY and not instrument_column(table, is_geonets):
        unknown = (
            f"{table.name} lists no channels, so each of its stations is taken for an accelerometer "
            "at the surface. Download it with level=channel to have that checked."
        )
        found = replace(found, warnings=ignored_inputs([unknown]))
    must_choose = layout.owner and any(
        [*rows["is_other_instrument"], *map(is_off_surface, rows["sensor_depth"])]
    )
    return replace(found, needs_window=bool(must_choose))


def _series(upload: Upload) -> RecordSet:
    if not isinstance(upload.source, FrameSource):
        upload = replace(upload, held=with_whole_headers(upload.content))
    needs = 'the columns "year" and "value" (tables.series.columns maps other headers)'
    fields, limit = _headers_of("site", "year", "value"), ROW_LIMITS["series"]
    table = find_table(upload, _is_series_header, needs, may_be_empty=True, limit=limit, fields=fields)
    layout = layout_of("series", table.headers)
    found = _known_flatfile(upload, table, layout) if layout.owner else _record_set("series", table)
    rows = found.rows
    assert isinstance(rows, TableRows)
    if "year" not in rows:
        place = MissingColumns.at(table.name, ["year"], table.headers)
        raise InputError.at(place, 'has no column of dates. Name it "date"')
    rows.add_columns("time", partial(_times, rows), rows.columns["year"])
    if "value" in rows:
        lenient = partial(record_columns.peaks_in, is_signed=layout.is_signed, may_lack=True)
        values = rows.columns["value"]
        rows.add_columns("peak", lenient, values)
        rows.add(AS_WRITTEN, values.texts)
        rows.add(AS_MEASURED, partial(record_columns.known_numbers, values))
        rows.add(AS_DEGREES, partial(degrees_in, rows))
    if others := set(filter(None, map(table.find, MORE_OF_THE_TIME))) - {rows.columns["year"]}:
        rows.add("clock", lambda: list(zip(*(column.texts() for column in others), strict=True)))
    return found


def _known_flatfile(upload: Upload, table: Table, layout: Layout) -> RecordSet:
    if cut := [column for column in table.columns if column.header.count("(") > column.header.count(")")]:
        raise cut[0].error(None, "was cut at a comma, so later headers are over the wrong columns. Join it")
    name = unpack([upload])[0].name.rpartition("/")[2]
    found = _record_set("series", table, name)
    rows = found.rows
    assert isinstance(rows, TableRows)
    motions = {column: motion for column in table.columns if (motion := layout.motion_in(column.header))}
    value = rows.columns.get("value")
    own = motions.get(value) if value else None
    if value and own and own.component:
        found = replace(found, component=Statement(value.location(), own.component), names_component=True)
    elif not found.component and (own or not value):
        others = {motion.component for motion in motions.values()} - {None}
        signs = {
            f"{name}, by its other headers": others.pop() if len(others) == 1 else None,
            f"{name}, by its name": component_in(name),
            f"{name}, by its layout": layout.component(table.headers),
        }
        found = replace(
            found, component=next((Statement(at, said) for at, said in signs.items() if said), None)
        )
    must_choose = _mark_off_surface(rows, layout) or not record_columns.has_fields("year", "value")(
        table.names
    )
    found = replace(found, needs_window=must_choose, warnings=_doubts(table, layout))
    if value:
        return replace(found, unit=own.unit, motions={"peak": own}) if own else found
    read = partial(record_columns.peaks_in, is_signed=layout.is_signed, may_lack=True)
    for column in motions:
        rows.add_columns(column.header, read, column)
    return replace(found, motions={column.header: motion for column, motion in motions.items()})


def _marked(table: Table, mark: Mark) -> list[int]:
    is_mark = re.compile(rf"({mark.cells})([.,]0+)?", re.IGNORECASE).fullmatch
    columns = filter(headed(mark.key), table.columns)
    return [row for column in columns for row, text in enumerate(column.texts()) if is_mark(text or "")]


def _mark_off_surface(rows: TableRows, layout: Layout) -> bool:
    """Put each sensor in a dam or the like beyond any depth, and tell whether any is off the surface."""
    depths = list(rows["sensor_depth"])
    for mark in layout.off_surface:
        for row in _marked(rows.table, mark):
            depths[row] = math.inf
    rows.add("sensor_depth", lambda: depths)
    return any(map(is_off_surface, depths))


def _doubts(table: Table, layout: Layout) -> list[Notice]:
    numbers = {mark.meaning: len(_marked(table, mark)) for mark in layout.doubts}
    said = [f"{number:,} as {meaning}" for meaning, number in numbers.items() if number]
    if not said:
        return []
    message = (
        f"{table.name} marks some of its records: {listed(said)}. They count as any other does. To leave one "
        "out, take its station or its year out of operating, since the year would otherwise pass for quiet."
    )
    return ignored_inputs([message])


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
