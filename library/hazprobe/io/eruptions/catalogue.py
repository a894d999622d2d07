"""A catalogue, from volcanoes in the inputs or from lists such as the Smithsonian's and LaMEVE's."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import partial

from hazprobe.data.eruptions.catalogue import DETAILS, Catalogue, Scale, group_field
from hazprobe.data.eruptions.intake import DropReason
from hazprobe.data.names import first_spellings, header_key, is_a_name
from hazprobe.data.rows import Rows, TypedRows
from hazprobe.errors import InputError
from hazprobe.inputs.eruptions.catalogue import CatalogueColumn, DatedEruption, DatedVolcano
from hazprobe.inputs.tables import TableOptions
from hazprobe.io.eruptions import catalogue_dates
from hazprobe.io.eruptions.catalogue_headers import (
    DATES,
    ERUPTION_NUMBER,
    HARMLESS_UNITS,
    SCALES,
    VOLCANO_LOOKALIKES,
    Headers,
    eruption_lookalikes,
)
from hazprobe.io.eruptions.volcano_types import elevations_of, types_in
from hazprobe.io.tables.accounting import account_for_columns, holding, warn_of_unused
from hazprobe.io.tables.column import Column
from hazprobe.io.tables.labels import groups_in, ids_in, latitudes_in, longitudes_in, volcano_ids_in
from hazprobe.io.tables.options import guided
from hazprobe.io.tables.rows import Reader, TableField, TableRows
from hazprobe.io.tables.search import NoTableError, find_table, naming_misplaced
from hazprobe.io.tables.table import Table
from hazprobe.notices import Notice
from hazprobe.uploads import Upload, Uploads
from hazprobe.wording import quoted, some_quoted

MANY_UNNAMED = 0.1
MANY_REPEATED = 0.1
FEW_REPEATS = 5
"""A list of volcanoes may have this many rows, or that share of its rows, that were entered again."""
LONGEST_NAME_WORDS = 8
_DITTO = frozenset({'"', "''", "”", "〃", "ditto", "idem"})
_DAMAGE = re.compile(r"(total)?(deaths?|fatalities|casualties|injuries|damage|housesdestroyed).*")
_NOAA_HEADERS = {"tsu", "eq", "agent"}
_TELLING_ERUPTIONS_APART = {
    "number": TableField(ERUPTION_NUMBER, ids_in),
    "episode": TableField(("episode number", "episode id", "episode")),
    "month": TableField(("start month", "start date month", "month"), ids_in),
    "day": TableField(("start day", "start date day", "day"), ids_in),
}


def typed_catalogue(volcanoes: Sequence[DatedVolcano]) -> Catalogue:
    listing = TypedRows("volcanoes", volcanoes)
    listing.refuse_repeats(listing["id"], "volcano", "each needs an id of its own")
    if "region" in listing:
        listing.add("region", lambda: first_spellings([volcano.region for volcano in volcanoes]))
    for field in filter(listing.__contains__, ("id", "name", "country", "type", "region")):
        listing.add(group_field(field), partial(listing.__getitem__, field))
    places = [(row, index) for row, each in enumerate(volcanoes) for index in range(len(each.eruptions))]
    eruptions = [each for volcano in volcanoes for each in volcano.eruptions]

    def locate(row: int | None, _field: str) -> str:
        return "volcanoes[].eruptions" if row is None else "volcanoes[{}].eruptions[{}]".format(*places[row])

    columns = {field: [getattr(each, field) for each in eruptions] for field in DatedEruption.model_fields}
    rows = Rows.of(locate(None, ""), {"id": [volcanoes[row].id for row, _ in places], **columns}, locate)
    return Catalogue(rows, listing)


def catalogue_in(
    uploads: Uploads,
    tables: Mapping[str, TableOptions],
    columns: Mapping[CatalogueColumn, str],
    scales: Sequence[Scale] = SCALES,
) -> Catalogue:
    """Read the part `eruptions`, which needs a size on one of `scales`, and any part `volcanoes`."""
    files, headers = guided(uploads, tables), Headers(columns, scales)
    for part, options in tables.items():
        if options.columns:
            raise InputError.at(f"tables.{part}.columns", "a catalogue's headers go in catalogue.columns")
    with naming_misplaced(files, headers.file_kinds()):
        if not files.get("eruptions"):
            raise NoTableError.at("eruptions", "is needed: upload a catalogue of eruptions")
        eruptions = eruption_rows(files["eruptions"][0], headers, scales)
        volcanoes = volcano_rows(files["volcanoes"][0], headers) if files.get("volcanoes") else None
    table = eruptions.table
    if volcanoes is None:
        # A bare "type" is that of the eruption, for all one can tell.
        is_doubtful = (kind := headers.find(table, "type")) and kind.key == "type" and "type" not in columns
        _add_details(eruptions, headers, without="type" if is_doubtful else "")
    for role, header in columns.items():
        if not (table.find(header) or (volcanoes and volcanoes.table.find(header))):
            raise InputError.at(
                f"catalogue.columns.{role}",
                f"no file has a column {quoted(header)}. "
                f"The columns of {table.name} are {some_quoted(eruptions.headers)}",
            )
    is_lameve = bool(table.find("vnum") and table.find("year bp"))
    downloaded, damage = catalogue_dates.download_date(table.title), _damage_columns(table)
    return Catalogue(eruptions, volcanoes, downloaded, is_lameve, damage, uploads=uploads)


def eruption_rows(upload: Upload, headers: Headers, scales: Sequence[Scale]) -> TableRows:
    def score(row: Sequence[str]) -> int:
        return len(headers.roles(row)) if headers.lists_eruptions(row, *scales) else 0

    size = " or ".join("VEI" if scale == "vei" else scale for scale in scales)
    needs = f"a volcano, a year and a {size} (catalogue.columns maps other headers)"
    fields = headers.of("volcano", "year", *scales)
    table = find_table(upload, score, needs, harmless_units=HARMLESS_UNITS, fields=fields)
    table.check_total_of_rows()
    rows = TableRows(table, _TELLING_ERUPTIONS_APART)
    identity = _add_identity(rows, headers)
    rows.add("year", partial(catalogue_dates.start_years, table, headers))
    rows.add("end", partial(catalogue_dates.end_years, table, headers))
    rows.add("month_and_day", partial(catalogue_dates.months_and_days, rows, headers))
    for scale in scales:
        if column := headers.find(table, scale):
            rows.add_columns(scale, partial(_sizes, scale=scale), column)
    if marked := [column for role in ("vei_modifier", "vei") if (column := headers.find(table, role))]:
        rows.add_columns("vei_modifier", _size_marks, *marked)
    _check_rows_name_volcanoes(identity, rows["year"])
    if category := headers.find(table, "category") or next(filter(_holds_standings, table.columns), None):
        rows.add_columns("standing", _standings, category)
    suspects = eruption_lookalikes(
        has_standings=bool(category), has_ages=bool(headers.find(table, "year_bp"))
    )
    used = [*headers.found(table), rows.columns.get("number"), category, *identity]
    account_for_columns(table, used, suspects)
    return rows


def volcano_rows(upload: Upload, headers: Headers) -> TableRows:
    def score(row: Sequence[str]) -> int:
        roles = headers.roles(row) | ({"id"} & set(map(header_key, row)))
        if not roles & {"id", "volcano"}:
            return 0
        # A workbook may hold its eruptions too, on a sheet that names volcanoes just as well.
        return 1 if headers.describes_eruptions(row) else 1 + len(roles)

    needs = "a volcano's number or name (catalogue.columns maps other headers)"
    table = find_table(upload, score, needs, harmless_units=HARMLESS_UNITS, fields=headers.of("volcano"))
    table.check_total_of_rows()
    rows = TableRows(
        table, {} if headers.find(table, "id") else {"id": TableField(("id", "number"), volcano_ids_in)}
    )
    _add_identity(rows, headers)
    _add_details(rows, headers)
    if table.is_file:
        _check_no_remark(rows)
    _check_lists_volcanoes(rows, headers)

    def account_for(fields: Collection[str]) -> list[Notice]:
        used = [*headers.found(table), *map(rows.columns.get, (*DETAILS, *fields))]
        account_for_columns(table, used, VOLCANO_LOOKALIKES)
        return warn_of_unused(table)

    rows.account_for = account_for
    return rows


def _check_lists_volcanoes(rows: TableRows, headers: Headers) -> None:
    """Refuse a list of eruptions, events or references, which names only the volcanoes that have some."""
    table, places = rows.table, zip(rows["id"], rows["name"], rows["lon"], rows["lat"], strict=True)
    named = {
        row: number or (name, *place)
        for row, (number, name, *place) in enumerate(places)
        if number or is_a_name(name or "?")
    }
    rows_of = Counter(named.values())
    repeats = rows_of.total() - len(rows_of)
    dates = [column for role in DATES if (column := headers.find(table, role))]
    dated = {(volcano, *(column.text(row) for column in dates)) for row, volcano in named.items()}
    # A list of volcanoes may date each one's last eruption, but the quiet ones then have none.
    is_all_dated = all(
        any(is_a_name(text or "?") for text in row) for row in zip(*map(Column.texts, dates), strict=True)
    )
    if len(dated) > len(rows_of) or (headers.describes_eruptions(table.names) and is_all_dated):
        found = "has a row for each eruption or event"
    elif repeats > max(FEW_REPEATS, MANY_REPEATED * len(rows)) and max(rows_of.values()) > 2:
        found = f"has {len(rows):,} rows for {len(rows_of):,} volcanoes"
    else:
        return
    raise NoTableError.at(
        table.name,
        f"{found}, so it is not a list of volcanoes, and would lack the quiet ones. "
        "As volcanoes, send a list with one row for each volcano",
    )


def _add_identity(rows: TableRows, headers: Headers) -> list[Column]:
    """Add the volcano's `id` and `name`. In a list of eruptions a bare "id" is likelier the eruption's."""
    number, name = headers.find(rows.table, "id"), headers.find(rows.table, "volcano")
    if number is None and (name is None or name.holds_numbers()):
        number, name = name or rows.table.find("id"), None
    if number:
        rows.add_columns("id", volcano_ids_in, number)
    if name:
        rows.add_columns("name", Column.names, name)
    return list(filter(None, (number, name)))


def _add_details(rows: TableRows, headers: Headers, without: str = "") -> None:
    types = partial(types_in, rows=rows, elevation=elevations_of(rows.table))
    readers: dict[str, Reader] = {
        "type": types,
        "country": Column.texts,
        "region": groups_in,
        "lon": longitudes_in,
        "lat": latitudes_in,
        "last_eruption": _years_if_any,
    }
    for role, read in readers.items():
        if role != without and (column := headers.find(rows.table, role)):
            rows.add_columns(role, read, column)
    for key, names in headers.groupings(rows.table).items():
        with suppress(InputError):  # Two columns with one header group nothing.
            if column := rows.table.find(*names):
                is_type = column is rows.columns.get("type")
                rows.add_columns(group_field(key), types if is_type else Column.texts, column)


def _years_if_any(column: Column) -> Sequence[float | None]:
    """The column serves only as a check, and may hold any text."""
    try:
        return catalogue_dates.years_in(column)
    except InputError:
        return [None] * len(column.texts())


def _check_no_remark(rows: Rows) -> None:
    """A credit under the list would count as one more quiet volcano."""
    columns = (rows[field] for field in ("lon", "id", "name", "type", "country", "region"))
    for row, (lon, *texts) in enumerate(zip(*columns, strict=True)):
        given, most_words = list(filter(None, texts)), 2 if texts[0] else LONGEST_NAME_WORDS
        if len(given) == 1 and lon is None and len(given[0].split()) > most_words:
            raise rows.error(row, "", "is a remark, not a volcano. Remove it, or start it with #")


def _damage_columns(table: Table) -> list[str]:
    """Return the columns of deaths or damage, if they are too full for a complete catalogue."""
    columns = [column for column in table.columns if _DAMAGE.fullmatch(column.key)]
    rows = zip(*(column.edited(lambda text: text.strip("0.")).texts() for column in columns), strict=True)
    is_noaa = {column.key for column in table.columns} >= _NOAA_HEADERS
    return [column.header for column in columns] if is_noaa or 2 * sum(map(any, rows)) > len(table) else []


def _check_rows_name_volcanoes(columns: Sequence[Column], years: Sequence[float | None]) -> None:
    """Refuse a list that names each volcano only once, since its other eruptions would be lost."""
    texts = [column.texts() for column in columns]
    if None not in texts[0] and _DITTO.isdisjoint(map(str.lower, columns[0].distinct)):
        return
    rows = enumerate(zip(*texts, strict=True))
    blank = [index for index, row in rows if not any(row) and years[index] is not None]
    dittos = [index for index, text in enumerate(texts[0]) if text and text.lower() in _DITTO]
    if dittos or (len(blank) > 1 and len(blank) > MANY_UNNAMED * len(years)):
        raise columns[0].error(
            (dittos or blank)[0],
            "names no volcano. If the one above is meant, as in merged cells, repeat it in every row; "
            'if the volcano is not known, write "Unknown"',
        )


def _sizes(column: Column, scale: Scale) -> Sequence[float | None]:
    plain = column.edited(
        lambda text: re.sub(r"(?i)^unknown$|^vei ?|(?<=\d) ?[pc]$", "", text.rstrip(" ?+*^"))
    )
    if scale == "vei":
        return plain.optional_integers(least=0, most=8)
    return plain.optional_numbers(least=-10, most=10)


def _size_marks(column: Column) -> list[str | None]:
    """Return each P or C. The other modifiers, such as + and ?, leave a VEI as it is."""
    return column.edited(
        lambda text: text[-1].upper() if re.fullmatch(r"(?i)(\d ?)?[pc]", text) else ""
    ).texts()


def _holds_standings(column: Column) -> bool:
    """Tell by its cells whether a column says Confirmed or Uncertain. One with blanks may be notes."""
    every_cell = holding(r"(confirmed|uncertain|discredited)( eruption)?", all)
    return every_cell(column) and holding("confirmed.*")(column) and all(column.texts())


def _standings(category: Column) -> list[DropReason | None]:
    uncertain = DropReason.UNCERTAIN
    known = {"confirmed": None, "uncertain": uncertain, "": uncertain, "discredited": DropReason.DISCREDITED}
    texts = category.texts()
    words = {text: header_key(text or "").removesuffix("eruption") for text in dict.fromkeys(texts)}
    for text, word in words.items():
        if word not in known:
            raise category.error(
                texts.index(text), f"{quoted(text or '')} is not Confirmed, Uncertain or Discredited"
            )
    return [known[words[text]] for text in texts]
