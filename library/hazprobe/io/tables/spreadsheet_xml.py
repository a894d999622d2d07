"""SpreadsheetML, the XML workbook of Excel 2003, which the Smithsonian's site serves as .xls."""

import html
import math
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise

from lxml import etree

from hazprobe.data.names import Cell
from hazprobe.errors import InputError
from hazprobe.io.swelling import PIECE_LENGTH, streamed_elements, too_many_tags
from hazprobe.io.tables.sheets import CELLS_PER_ROW, NumberedRow, Sheet, most_cells, too_many_cells
from hazprobe.wording import quoted

NAMESPACE = "urn:schemas-microsoft-com:office:spreadsheet"
WIDEST_SHEET = 16_384
MOST_SHEETS = 1_000
LONGEST_PIECE = 8 * PIECE_LENGTH
"""Excel allows a cell 32,767 characters, so a tag must come far sooner than this."""
CELLS_PER_BLANK_CELL = 16
"""A row that holds nothing counts so many times over. Reading such rows takes time, and leads nowhere."""

_ROW, _CELL, _DATA, _INDEX, _MERGE, _TYPE = (
    f"{{{NAMESPACE}}}{name}" for name in ("Row", "Cell", "Data", "Index", "MergeAcross", "Type")
)
_SHEET = re.compile(r"Worksheet\b(?:(?<=<Worksheet)|(?<=<ss:Worksheet))")
_TAG = r"""/?[A-Za-z][\w:.-]*+(?:\s++[\w:.-]++\s*=\s*(?:"[^"<]*+"|'[^'<]*+'))*+\s*/?>"""
_BARE_LESS_THAN = re.compile(rf"<(?!{_TAG}|\?|!--|!\[CDATA|!DOCTYPE)")
_BARE_AMPERSAND = re.compile(r"&(?!(?:lt|gt|amp|quot|apos|#\d+|#x[\da-fA-F]+);)")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_IS_PLAIN = etree.XPath(
    "not(*/@ss:Index or */@ss:MergeAcross or */*[2] or */*/*) and count(*) = count(ss:Cell/ss:Data)",
    namespaces={"ss": NAMESPACE},
)


def xml_sheets(name: str, text: str) -> list[Sheet]:
    if not (closing := re.compile(r"</(\w+:)?Workbook>").search(text, len(text) - 1000)):
        raise InputError.at(name, "ends in the middle of the workbook. Download it again")
    starts = [text.rindex("<", 0, match.start()) for match in islice(_SHEET.finditer(text), MOST_SHEETS + 1)]
    if len(starts) > MOST_SHEETS:
        raise InputError.at(
            name, f"has more sheets than the limit of {MOST_SHEETS:,}. Save the one on its own"
        )
    edges = [*starts, closing.start()]
    opening = text.index("<"), edges[0]
    # A filled cell has four marks, and the opening is read again with each sheet.
    if text.count("<") + len(starts) * edges[0] > most_cells():
        raise too_many_tags(name)

    def sheet(start: int, end: int) -> Sheet:
        """Each sheet is parsed as a workbook of its own, so that a fault in another does not matter."""
        title = _sheet_name(text[start : start + 500])
        source = f"{name}, sheet {quoted(title)}" if len(edges) > 2 else name
        spans = opening, (start, end), closing.span()
        return Sheet(lambda: _rows(source, chain(*(_pieces(text, *span) for span in spans))), title)

    return [sheet(start, end) for start, end in pairwise(edges)]


def _sheet_name(start: str) -> str:
    match = re.search(r'Name="([^"]*)"', start)
    return html.unescape(match[1]) if match else ""


def _pieces(text: str, start: int, end: int) -> Iterator[str]:
    """Cut before tags, so that a sheet which is not the one wanted costs only its first piece."""
    while start < end:
        found = text.find("<", start + PIECE_LENGTH, end)
        if (cut := end if found < 0 else found) - start > LONGEST_PIECE:
            raise ValueError
        yield text[start:cut]
        start = cut


def _escaped(piece: str) -> bytes:
    """The site leaves < and & bare, as in "crust (< 15 km)".

    They are escaped here and the parser is strict, because lxml's recovery drops text without a word.
    """
    return _BARE_LESS_THAN.sub("&lt;", _BARE_AMPERSAND.sub("&amp;", _CONTROL.sub(" ", piece))).encode()


def _rows(name: str, pieces: Iterable[str]) -> Iterator[NumberedRow]:
    number, room, refusal = 0, most_cells(), too_many_tags(name)
    try:
        for row in streamed_elements(map(_escaped, pieces), (_ROW,), refusal):
            cells: list[Cell] = []
            if (width := len(row)) > WIDEST_SHEET:
                raise InputError.at(f"{name}, row {number + 1}", f"has more than {WIDEST_SHEET:,} cells")
            if width and next(row.iter(_DATA), None) is not None:
                cells = _plain_cells(row) if _IS_PLAIN(row) else _placed_cells(row)
            number = int(row.get(_INDEX, number + 1))
            is_blank = cells.count("") == len(cells)
            room -= CELLS_PER_ROW + max(width, len(cells)) + is_blank * CELLS_PER_BLANK_CELL * (width + 1)
            if room < 0:
                raise refusal if is_blank else too_many_cells(name)
            if not is_blank:
                yield number, cells
    except InputError:
        raise
    except (ValueError, etree.XMLSyntaxError):
        raise InputError.at(
            f"{name}, row {number + 1}",
            "the workbook's XML is broken here. Download it again, or mend the row in a text editor",
        ) from None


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
