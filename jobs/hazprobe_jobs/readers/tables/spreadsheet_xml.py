"""SpreadsheetML, the XML workbook of Excel 2003, which the Smithsonian's site serves as .xls."""

import html
import math
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, pairwise

from lxml import etree

from hazprobe.errors import InputError
from hazprobe_jobs.readers.tables.cells import Cell
from hazprobe_jobs.readers.tables.sheets import NumberedRow, Sheet

NAMESPACE = "urn:schemas-microsoft-com:office:spreadsheet"
WIDEST_SHEET = 16_384
PIECE_LENGTH = 2**17

_ROW, _CELL, _DATA, _INDEX, _MERGE, _TYPE = (
    f"{{{NAMESPACE}}}{name}" for name in ("Row", "Cell", "Data", "Index", "MergeAcross", "Type")
)
_SHEET = re.compile(r"Worksheet\b(?:(?<=<Worksheet)|(?<=<ss:Worksheet))")
_IS_PLAIN = etree.XPath(
    "not(*/@ss:Index or */@ss:MergeAcross or */*[2] or */*/*) and count(*) = count(ss:Cell/ss:Data)",
    namespaces={"ss": NAMESPACE},
)


def xml_sheets(name: str, text: str) -> list[Sheet]:
    if not re.search(r"</(\w+:)?Workbook>", text[-1000:]):
        raise InputError.at(name, "ends in the middle of the workbook. Download it again")
    edges = [*(text.rindex("<", 0, match.start()) for match in _SHEET.finditer(text)), len(text)]
    opening = text[: edges[0]].lstrip()
    return [
        Sheet(partial(_rows, name, opening, text, start, end), name=_sheet_name(text[start : start + 500]))
        for start, end in pairwise(edges)
    ]


def _sheet_name(start: str) -> str:
    match = re.search(r'Name="([^"]*)"', start)
    return html.unescape(match[1]) if match else ""


def _pieces(text: str, start: int, end: int) -> Iterator[str]:
    """Cut after rows, so that a sheet which is not the one wanted costs only its first piece."""
    while start < end:
        found = text.find("Row>", start + PIECE_LENGTH, end)
        cut = end if found < 0 else found + len("Row>")
        yield text[start:cut]
        start = cut


def _escaped(piece: str) -> str:
    """The site leaves < and & bare, as in "crust (< 15 km)". lxml's recovery alone would drop text there."""
    return re.sub(r"<(?![A-Za-z/?!])", "&lt;", re.sub(r"&(?!#?\w+;)", "&amp;", piece))


def _rows(name: str, opening: str, text: str, start: int, end: int) -> Iterator[NumberedRow]:
    parser = etree.XMLPullParser(tag=_ROW, encoding="utf-8", recover=True, resolve_entities=False)
    number = unread = 0
    try:
        for piece in chain([opening], _pieces(text, start, end)):
            unread += piece.count("</Row>") + piece.count("</ss:Row>")
            parser.feed(_escaped(piece).encode())
            for _, row in parser.read_events():
                number = int(row.get(_INDEX, number + 1))
                yield number, _plain_cells(row) if _IS_PLAIN(row) else _placed_cells(row)
                row.clear()
                unread -= 1
        if unread > 0:  # Recovery gave up on some rows, and said nothing.
            raise ValueError(unread)
    except (ValueError, etree.XMLSyntaxError):
        raise InputError.at(f"{name}, row {number}", "the workbook is damaged. Download it again") from None


def _plain_cells(row: etree._Element) -> list[Cell]:
    """Nearly every row is one value after another, and reads several times faster this way."""
    return [
        (_number(text) if "Number" in data.values() else text) if (text := data.text) else ""
        for data in row.iter(_DATA)
    ]


def _placed_cells(row: etree._Element) -> list[Cell]:
    cells: list[Cell] = []
    position = 0
    for cell in row.iterchildren(_CELL):
        position = int(cell.get(_INDEX) or position + 1)
        if not len(cells) < position <= WIDEST_SHEET:
            raise ValueError(position)
        cells += [""] * (position - len(cells))
        for data in cell.iterchildren(_DATA):
            text = "".join(data.itertext())
            cells[-1] = _number(text) if data.get(_TYPE) == "Number" else text
        position += int(cell.get(_MERGE) or 0)
    return cells


def _number(text: str) -> Cell:
    try:
        return number if math.isfinite(number := float(text)) else text
    except ValueError:
        return text
