"""One column of a table, read as text or as numbers."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import cast

from hazprobe.data.names import BLANKS, Cell, cell_text, header_key
from hazprobe.errors import InputError
from hazprobe.io.tables.notation import Notation, is_number, marks_shown, plain_numbers
from hazprobe.wording import quoted

_YES_OR_NO = dict.fromkeys(("true", "yes", "y", "1"), True) | dict.fromkeys(("false", "no", "n", "0"), False)


@dataclass(frozen=True)
class Grid:
    """Rows of equal length, with their numbers in the file."""

    source: str
    numbers: Sequence[int]
    cells: Sequence[Sequence[Cell]]
    notation: Notation
    is_file: bool = True

    @cached_property
    def flat(self) -> list[Cell]:
        """All the cells, row after row. A slice of this is much the quickest way to a column."""
        return list(chain.from_iterable(self.cells))

    def location(self, index: int) -> str:
        return f"{self.source}, row {self.numbers[index]}"


class Column:
    """A column of cells. Each method reads one value a row, and `least` and `most` are inclusive."""

    def __init__(self, header: Cell, position: int, rows: Grid, field: str | None = None) -> None:
        self.header = cell_text(header)
        """The header as the file has it, without stray spaces. It is empty if there is none."""
        self.field = field
        """The field that `tables` maps to this column, if any."""
        self.name = field or self.header
        self.position = position
        self._header_cell = header
        self._rows = rows

    @cached_property
    def key(self) -> str:
        return header_key(self.name)

    @cached_property
    def _cells(self) -> list[Cell]:
        return self._rows.flat[self.position :: len(self._rows.cells[0])] if self._rows.cells else []

    @cached_property
    def _marks(self) -> set[str]:
        return marks_shown(self._cells)

    @cached_property
    def _texts(self) -> dict[Cell, str]:
        cells = set(self._cells)
        return dict(zip(cells, map(cell_text, cells), strict=True))

    @cached_property
    def _filled_texts(self) -> dict[Cell, str]:
        return {cell: text for cell, text in self._texts.items() if text.lower() not in BLANKS}

    @cached_property
    def distinct(self) -> set[str]:
        """The texts of its filled cells."""
        return set(self._filled_texts.values())

    def over(self, rows: Grid) -> "Column":
        return Column(self._header_cell, self.position, rows, self.field)

    def edited(self, edit: Callable[[str], str]) -> "Column":
        """This column with `edit` applied to its text, to take the CE off 1883 CE, say."""
        edits: dict[Cell, Cell] = {}
        for cell, text in self._texts.items():
            new = edit(text)
            edits[cell] = new if new != text or isinstance(cell, str) else cell
        return self.with_cells(list(map(edits.__getitem__, self._cells)))

    def with_cells(self, cells: Sequence[Cell]) -> "Column":
        """This column's header and places, over other cells."""
        column = self.over(self._rows)
        column._cells = list(cells)
        return column

    def holds_numbers(self) -> bool:
        """Whether it has a number, and nothing else but blanks."""
        return bool(self.distinct) and all(map(is_number, self.distinct))

    def location(self, index: int | None = None) -> str:
        """The file, the row at `index` if one is given, and this column."""
        place = self._rows.source if index is None else self._rows.location(index)
        return f"{place}, column {quoted(self.header) if self.header else self.position + 1}"

    def error(self, index: int | None, message: str) -> InputError:
        return InputError.at(self.location(index), message)

    def texts(self) -> list[str | None]:
        """Return each cell's text, or None for a blank. NA, N/A, NaN, null and a lone dash are blanks."""
        return list(map(self._filled_texts.get, self._cells))

    def names(self, read: Callable[["Column"], list[str | None]] = texts) -> list[str | None]:
        """Return what `read` does. But a data frame has its own mark for a blank, so there NA is a name."""
        if self._rows.is_file:
            return read(self)
        pairs = zip(read(self), map(self._texts.get, self._cells), strict=True)
        return [found or (text if text == "NA" else None) for found, text in pairs]

    def text(self, index: int) -> str:
        return cell_text(self._cells[index])

    def yes_or_no(self) -> list[bool | None]:
        texts = self.edited(lambda text: re.sub(r"[.,]0+$", "", text).lower()).texts()
        for index, text in enumerate(texts):
            if text and text not in _YES_OR_NO:
                raise self.error(index, f"must be true or false, not {quoted(self.text(index))}")
        return [_YES_OR_NO[text] if text else None for text in texts]

    def numbers(self, *, least: float = -math.inf, most: float = math.inf) -> list[float]:
        """Finite numbers. A blank is refused."""
        return self._filled(self._read(False, least, most))

    def optional_numbers(self, *, least: float = -math.inf, most: float = math.inf) -> list[float | None]:
        return self._read(False, least, most)

    def integers(self, *, least: float = -math.inf, most: float = math.inf) -> list[int]:
        """Whole numbers, such as 2 and 2.0. A blank is refused."""
        return [int(value) for value in self._filled(self._read(True, least, most))]

    def optional_integers(self, *, least: float = -math.inf, most: float = math.inf) -> list[int | None]:
        return [None if value is None else int(value) for value in self._read(True, least, most)]

    def number_in(self, text: str, index: int | None = None, *, whole: bool = False) -> float:
        """Read part of a cell, or of the header (the 0,1 of poe-0,1), as this table writes numbers."""
        try:
            return self._number(text, whole, -math.inf, math.inf)
        except ValueError as error:
            raise self.error(index, str(error)) from None

    def header_number(self) -> float | None:
        """The header as a number, such as a level; None if it is not one. An ambiguous one is refused."""
        if not isinstance(self._header_cell, str):
            return float(self._header_cell)
        return self.number_in(self.header) if is_number(self.header) else None

    def _filled(self, values: list[float | None]) -> list[float]:
        if None in values:
            raise self.error(
                values.index(None), "is blank, and a blank is not a zero. Give the number, or remove the row"
            )
        return cast(list[float], values)

    def _read(self, whole: bool, least: float, most: float) -> list[float | None]:
        plain = plain_numbers(self._cells)
        in_bounds = plain and least <= min(plain) and max(plain) <= most
        if plain and in_bounds and (not whole or all(map(float.is_integer, plain))):
            return list(plain)
        values: dict[Cell, float | None] = {}
        for cell in dict.fromkeys(self._cells):
            try:
                blank = isinstance(cell, str) and cell_text(cell).lower() in BLANKS
                values[cell] = None if blank else self._number(cell, whole, least, most)
            except ValueError as error:
                raise self.error(self._cells.index(cell), str(error)) from None
        return [values[cell] for cell in self._cells]

    def _number(self, cell: Cell, whole: bool, least: float, most: float) -> float:
        text = cell_text(cell)
        if isinstance(cell, str):
            value = self._rows.notation.number(text, lambda: self._marks, whole=whole, bounds=(least, most))
        else:
            value = float(cell)
        if not math.isfinite(value):
            raise ValueError(f"{quoted(text)} is not a number")
        if whole and not value.is_integer():
            raise ValueError(f"must be a whole number, not {text}")
        if value < least:
            raise ValueError(f"must be {least:.15g} or more, not {text}")
        if value > most:
            raise ValueError(f"must be {most:.15g} or less, not {text}")
        return value
