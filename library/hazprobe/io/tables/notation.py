"""Numbers as people write them, with either decimal mark and with separators of thousands."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import cached_property

from hazprobe.data.names import DASHES, Cell, text_in
from hazprobe.wording import quoted

_TO_ASCII = str.maketrans(dict.fromkeys(DASHES, "-") | {"’": "'"})
_EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
_WITH_MARK = {
    mark: re.compile(
        rf"[-+]?(?=[{mark}]?\d)(?:\d*|[1-9]\d{{0,2}}([{other} '])\d{{3}}(?:\1\d{{3}})*)"
        rf"(?:[{mark}]\d*)?(?:[eE][-+]?\d+)?"
    )
    for mark, other in (".,", ",.")
}


def _in_ascii(text: str) -> str:
    # NFKC would make 102 of 10², and 51 of a 5 with a footnote mark.
    if text.isascii() or re.search("[²³¹⁰-₉]", text):
        return text
    return unicodedata.normalize("NFKC", text).translate(_TO_ASCII)


def readings_of(text: str) -> list[float]:
    """The value of `text` under each decimal mark that can read it, the one nearer to 0 first."""
    digits = _in_ascii(text).removesuffix("%").rstrip()
    values = [
        float(re.sub(rf"[^-+\deE{mark}]", "", digits).replace(",", "."))
        for mark, pattern in _WITH_MARK.items()
        if pattern.fullmatch(digits)
    ]
    return sorted(filter(math.isfinite, values), key=abs)


def is_number(text: str) -> bool:
    return bool(readings_of(text))


def marks_shown(cells: Iterable[Cell]) -> set[str]:
    """The decimal marks that these cells prove: 0,5 and 1.234,5 prove the comma, 1,234 proves nothing."""
    marks: set[str] = set()
    for text in {cell.strip() for cell in cells if isinstance(cell, str)}:
        readable = [mark for mark, pattern in _WITH_MARK.items() if pattern.fullmatch(text)]
        if len(readable) == 1:
            marks.update(readable)
    return marks


class Notation:
    """How one table writes its numbers.

    Only 1.234 and 1,234 can be read in two ways. They follow the other numbers of their column, or else
    of the table, or else the custom of the delimiter: points with commas, and commas with semicolons.
    """

    def __init__(self, delimiter: str | None, cells: Callable[[], Iterable[Cell]]) -> None:
        self._custom = {",": ".", ";": ","}.get(delimiter or "")
        self._cells = cells

    @cached_property
    def _table_marks(self) -> set[str]:
        return marks_shown(self._cells())

    def number(
        self, text: str, column_marks: Callable[[], set[str]], *, whole: bool, bounds: tuple[float, float]
    ) -> float:
        """Read `text`, or raise a `ValueError` that says why not."""
        if len(text) < 16 and text.removeprefix("-").isdecimal():
            return float(text)
        plain = _in_ascii(text)
        if not (readings := readings_of(plain)):
            raise ValueError(f"{quoted(text)} is not a number")
        if not (either := _EITHER_WAY.fullmatch(plain)):
            return readings[0] / 100 if plain.endswith("%") else readings[0]
        written = either[1]
        fraction, thousands = readings
        if not whole and not bounds[0] <= thousands <= bounds[1]:
            return fraction
        marks = column_marks() or self._table_marks
        if len(marks) == 1:
            return fraction if written in marks else thousands
        if not marks and written == self._custom and not (whole and written == ","):
            return fraction
        if not marks and whole and self._custom not in (None, written) and not fraction.is_integer():
            return thousands
        raise ValueError(
            f"{quoted(text)} is ambiguous: it could be {fraction:g} or {thousands:.0f}. "
            f"Write {thousands:.0f} with no separator, or {plain}0 for the fraction"
        )


def plain_numbers(cells: list[Cell]) -> list[float] | None:
    """The quick way through a column that a program wrote. None if any cell needs a closer look."""
    try:
        values = list(map(float, cells))
    except ValueError:
        return None
    written = text_in(cells)
    # 1.234 is in doubt unless another number, such as 1.5, shows that the point is the decimal mark.
    in_doubt = re.search(r"\.\d{3}(?![\deE])(?<![^\d]0\.\d{3})", f"\n{written}")
    doubtful = "_" in written or (in_doubt and not re.search(r"\.(\d\d?|\d{4,})(?!\d)", written))
    return values if math.isfinite(sum(values)) and not doubtful else None
