"""Rows as CSV that Excel and pandas both read rightly."""

import csv
import io
import re
from collections.abc import Iterable

from hazprobe.results.result import TableRow

# Where commas are decimal points, Excel starts a cell after a semicolon or a line break, even within quotes.
_FORMULA_START = re.compile(r"(^|[;\r\n])(?=[\s\"]*[=+\-@])")
_NEGATIVE_NUMBER = re.compile(r"-\d+(\.\d+)?")


def write_csv(records: Iterable[TableRow]) -> bytes:
    """The first record names the columns. Excel needs the byte order mark to read accents."""
    rows = iter(records)
    first = next(rows)
    text = io.StringIO()
    writer = csv.DictWriter(text, list(first))
    writer.writeheader()
    writer.writerow(_without_formulas(first))
    writer.writerows(map(_without_formulas, rows))
    return text.getvalue().encode("utf-8-sig")


def _without_formulas(record: TableRow) -> TableRow:
    return {name: _as_text(cell) if isinstance(cell, str) else cell for name, cell in record.items()}


def _as_text(cell: str) -> str:
    return cell if _NEGATIVE_NUMBER.fullmatch(cell) else _FORMULA_START.sub(r"\1'", cell)
