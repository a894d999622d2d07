"""The grid of cells that every format becomes, and the simplest formats: delimited text and GeoJSON."""

import csv
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, cast

from hazprobe.data.names import Cell
from hazprobe.errors import InputError
from hazprobe.io.swelling import load_json
from hazprobe.limits import limits

BYTES_PER_CELL = 32
CELLS_PER_ROW = 4
"""A row's own list takes about as much memory as this many cells."""

NumberedRow = tuple[int, list[Cell]]

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


@dataclass(frozen=True)
class Sheet:
    rows: Callable[[], Iterator[NumberedRow]]
    """A function that yields the rows lazily, from the top at each call."""
    name: str | None = None
    delimiter: str | None = None
    ends_mid_line: bool = False
    is_file: bool = True
    """It is False for a data frame, about which nothing is guessed."""


def most_cells() -> int:
    return limits().max_unpacked_bytes // BYTES_PER_CELL


def too_many_cells(location: str) -> InputError:
    return InputError.at(
        location,
        f"spans more cells than the limit of {most_cells():,} (HAZPROBE_MAX_UNPACKED_BYTES, at "
        f"{BYTES_PER_CELL} bytes a cell). Remove what is not needed, and any stray cell far from the table",
    )


def delimited_sheets(name: str, text: str) -> list[Sheet]:
    """One reading for each delimiter in the text. The header decides between them."""
    counts = {delimiter: text.count(delimiter) for delimiter in ",;\t|"}
    if max(counts.values()) + CELLS_PER_ROW * max(text.count("\n"), text.count("\r")) > most_cells():
        raise too_many_cells(name)
    delimiters = [delimiter for delimiter, count in counts.items() if count] or [","]
    mid_line = not text.endswith(("\n", "\r"))
    return [
        Sheet(partial(_delimited_rows, name, text, delimiter), delimiter=delimiter, ends_mid_line=mid_line)
        for delimiter in delimiters
    ]


def _delimited_rows(name: str, text: str, delimiter: str) -> Iterator[NumberedRow]:
    taken: list[str] = []

    def lines() -> Iterator[str]:
        for match in _LINE.finditer(text):
            taken.append(match[0])
            yield match[0]

    number = 1
    try:
        for cells in csv.reader(lines(), delimiter=delimiter, skipinitialspace=True):
            if len(taken) > 1:
                # A stray quote swallows the rows below it without a word, unless the reading is strict.
                next(csv.reader(taken, delimiter=delimiter, skipinitialspace=True, strict=True))
            taken.clear()
            yield number, cast(list[Cell], cells)
            number += 1
    except csv.Error:
        raise InputError.at(
            f"{name}, row {number}",
            'a cell runs on without end. Look for a quotation mark (") that is never closed',
        ) from None


def geojson_sheet(name: str, content: bytes, encoding: str) -> Sheet:
    try:
        collection = load_json(content, name, encoding, number=str, parse_constant=str)
        records = [feature["properties"] or {} for feature in collection["features"]]
        headers = list(dict.fromkeys(chain.from_iterable(map(dict.keys, records))))
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError.at(
            name, "looks like JSON, but is not a whole GeoJSON FeatureCollection. Save the table as CSV"
        ) from None
    matched = str(collection.get("numberMatched", collection.get("totalFeatures")))
    if matched.isdecimal() and float(matched) > len(records):
        raise InputError.at(
            name, f"holds only {len(records):,} of the {matched} features that matched. Export them all"
        )
    if records and not headers:
        raise InputError.at(name, f"has {len(records):,} features, but none has properties. Export those too")
    if (len(headers) + CELLS_PER_ROW) * len(records) > most_cells():
        raise too_many_cells(name)
    stamp = collection.get("timeStamp")

    def rows() -> Iterator[NumberedRow]:
        if stamp:
            yield -1, [f"Downloaded on {stamp}"]
        yield 0, list(headers)
        for number, record in enumerate(records, start=1):
            if any(map(_is_filled, record.values())):
                yield number, [_cell(record.get(header)) for header in headers]

    return Sheet(rows)


def _is_filled(value: Any) -> bool:
    return value is not None and value != ""


def _cell(value: Any) -> Cell:
    if isinstance(value, float) and abs(value) < float("inf"):
        return value
    return "" if value is None else str(value)
