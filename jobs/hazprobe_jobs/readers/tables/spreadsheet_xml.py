"""SpreadsheetML, the XML workbook of Excel 2003, which the Smithsonian's site serves as .xls."""

import html
import io
import math
import re
from collections.abc import Iterator
from functools import partial

from lxml import etree

from hazprobe.errors import InputError
from hazprobe_jobs.readers.tables.cells import Cell
from hazprobe_jobs.readers.tables.sheets import NumberedRow, Sheet

NAMESPACE = "urn:schemas-microsoft-com:office:spreadsheet"
WIDEST_SHEET = 16_384

_ROW, _CELL, _DATA, _INDEX, _MERGE, _TYPE = (
    f"{{{NAMESPACE}}}{name}" for name in ("Row", "Cell", "Data", "Index", "MergeAcross", "Type")
)


def xml_sheets(name: str, text: str) -> list[Sheet]:
    if not re.search(r"</(\w+:)?Workbook>", text[-1000:]):
        raise InputError.at(name, "ends in the middle of the workbook. Download it again")
    # The site leaves < and & unescaped, as in "crust (< 15 km)". Recovery alone would drop text there.
    text = re.sub(r"&(?!#?\w+;)", "&amp;", text)
    text = re.sub(r"<(?![A-Za-z/?!])", "&lt;", text)
    opening, *parts = re.split(r"<(?=Worksheet\b|ss:Worksheet\b)", text.lstrip())
    return [Sheet(partial(_rows, name, opening, part), name=_sheet_name(part)) for part in parts]


def _sheet_name(part: str) -> str:
    match = re.search(r'Name="([^"]*)"', part[:500])
    return html.unescape(match[1]) if match else ""


def _rows(name: str, opening: str, part: str) -> Iterator[NumberedRow]:
    source = io.BytesIO(f"{opening}<{part}".encode())
    number = 0
    try:
        for _, row in etree.iterparse(
            source, tag=_ROW, encoding="utf-8", recover=True, resolve_entities=False
        ):
            number = int(row.get(_INDEX, number + 1))
            yield number, _cells(row)
            row.clear()
    except (ValueError, etree.XMLSyntaxError):
        raise InputError.at(f"{name}, row {number}", "the workbook is damaged. Download it again") from None


def _cells(row: etree._Element) -> list[Cell]:
    cells: list[Cell] = []
    position = 0
    for cell in row.iterchildren(_CELL):
        position = int(cell.get(_INDEX) or position + 1)
        if not len(cells) < position <= WIDEST_SHEET:
            raise ValueError(position)
        cells += [""] * (position - len(cells))
        for data in cell.iterchildren(_DATA):
            cells[-1] = _value(data)
        position += int(cell.get(_MERGE) or 0)
    return cells


def _value(data: etree._Element) -> Cell:
    text = "".join(data.itertext()) if len(data) else data.text or ""
    if data.get(_TYPE) != "Number":
        return text
    try:
        return number if math.isfinite(number := float(text)) else text
    except ValueError:
        return text
