"""Total and Sum rows and columns: how they are known, and how they are checked."""

import math
import re
from bisect import bisect
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain, pairwise

from hazprobe.data.names import Cell, cell_text, header_key, text_in
from hazprobe.io.tables.column import Column, Grid
from hazprobe.io.tables.labels import LATITUDE
from hazprobe.io.tables.notation import is_number, readings_of

ROUNDING = 0.01
"""How far, relatively, a sum of fractions may be from its printed value."""
MOST_WORDS_IN_A_TOTAL_ROW = 3
_LONG_LIST = 10

_WORD = r"(?:(?:grand|sub|row|column)[ _-]?)?(?:total[es]?|totales|sums?|summe|suma|somme|gesamt|σ|∑)"
_TOTAL = re.compile(rf"{_WORD} ?:?", re.IGNORECASE)
_TOTAL_OF = re.compile(rf"{_WORD}[ :(].*|.* total", re.IGNORECASE)
_LATITUDE = frozenset(map(header_key, LATITUDE))
_HINTS = ("total", "sum", "som", "gesamt", "σ", "∑")


def is_total(text: str) -> bool:
    return bool(_TOTAL.fullmatch(text))


def total_rows(rows: Sequence[Sequence[Cell]], headers: Sequence[str]) -> set[int]:
    """The rows that say Total or Sum, or that start with a label like "Total (263)" or "Chile Total"."""
    if not any(is_total(text) or _TOTAL_OF.fullmatch(text) for text in map(cell_text, _hinted_cells(rows))):
        return set()
    hinted = (index for index, row in enumerate(rows) if any(map(text_in(row).lower().__contains__, _HINTS)))
    labelled = {index for index in hinted if _is_total_row(rows[index])}
    keys = list(map(header_key, headers))
    others = [row for index, row in enumerate(rows) if index not in labelled] if labelled else []
    named = {index for index in labelled if _may_be_a_station(rows[index], keys)}
    if len(named) == 1 and _is_sum(rows[min(named)], others):
        return labelled
    return labelled - named


def _hinted_cells(rows: Sequence[Sequence[Cell]]) -> set[str]:
    """One search of all the text, since most tables have no total, though they may have a Sumbing."""
    everything = f"\n{text_in(list(chain.from_iterable(rows))).lower()}\n"
    cells = set()
    for hint in _HINTS:
        end = 0
        while (found := everything.find(hint, end)) >= 0:
            end = everything.index("\n", found)
            cells.add(everything[everything.rindex("\n", 0, found) + 1 : end])
    return cells


def _may_be_a_station(row: Sequence[Cell], keys: Sequence[str]) -> bool:
    """SUMS is one of GeoNet's. It has a place, or is written as a code under the stations."""
    filled = {key: text for key, cell in zip(keys, row, strict=False) if (text := cell_text(cell))}
    return any(
        is_total(text)
        and "total" not in text.lower()
        and ((text.isupper() and re.search("station|site", key)) or not _LATITUDE.isdisjoint(filled))
        for key, text in filled.items()
    )


def _is_sum(row: Sequence[Cell], others: Sequence[Sequence[Cell]], least_terms: int = 0) -> bool:
    """Tell whether the row's largest number is the sum of its column. A small one may be so by chance."""

    def number(cell: Cell) -> float:
        return next(iter(readings_of(cell_text(cell))), 0.0)

    largest = max(range(len(row)), key=lambda position: number(row[position]))
    terms = [number(other[largest]) for other in others]
    is_telling = len(terms) > 1 and sum(map(bool, terms)) >= least_terms
    return is_telling and math.isclose(number(row[largest]), sum(terms))


def _is_total_row(row: Sequence[Cell]) -> bool:
    words = [text for cell in row if (text := cell_text(cell)) and not is_number(text)]
    if not words or len(words) > MOST_WORDS_IN_A_TOTAL_ROW:
        return False
    return any(map(is_total, words)) or bool(_TOTAL_OF.fullmatch(words[0]))


def check_across(total: Column, parts: Sequence[Column], weights: Sequence[float] | None) -> None:
    rows = zip(*(part.optional_numbers() for part in parts), strict=True)
    for index, (printed, row) in enumerate(zip(total.optional_numbers(), rows, strict=True)):
        values = [value or 0.0 for value in row]
        found = sum(values)
        sums = [found] if weights is None else [found, found * weights[index]]
        if printed is not None and not _agrees(printed, sums, _all_whole(values)):
            raise total.error(index, _mismatch(printed, found, "row"))


def check_down(column: Column, rows: Grid, totals: Grid, weights: Sequence[float] | None) -> None:
    """A total may cover the whole column, all the rows above it, or those since the total before it."""
    printed_column = column.over(totals)
    values = [value or 0.0 for value in column.optional_numbers()]
    running = [list(accumulate(values, initial=0.0))]
    if weights is not None:
        running.append(list(accumulate(map(math.prod, zip(values, weights, strict=True)), initial=0.0)))
    whole = _all_whole(values)
    start = 0
    for index, text in enumerate(printed_column.texts()):
        end = bisect(rows.numbers, totals.numbers[index])
        if text is not None and is_number(text):
            alone = Grid(totals.source, [totals.numbers[index]], [totals.cells[index]], rows.notation)
            printed = column.over(alone).numbers()[0]
            sums = [found for run in running for found in (run[-1], run[end], run[end] - run[start])]
            if not _agrees(printed, sums, whole):
                raise printed_column.error(index, _mismatch(printed, sums[2 if end > start else 0], "column"))
        start = end


def check_count(column: Column, totals: Grid, rows: int) -> None:
    printed = column.over(totals).numbers()[0]
    values = [value or 0.0 for value in column.optional_numbers()] if column.holds_numbers() else []
    if printed != rows and not _agrees(printed, [sum(values)], _all_whole(values)):
        raise column.over(totals).error(0, f"the total is given as {printed:.15g}, but there are {rows} rows")


def _all_whole(values: Iterable[float]) -> bool:
    return all(value.is_integer() for value in values)


def _agrees(printed: float, sums: Iterable[float], whole: bool) -> bool:
    return any(math.isclose(printed, found, rel_tol=0 if whole else ROUNDING) for found in sums)


def _mismatch(printed: float, found: float, line: str) -> str:
    return (
        f"the sum is given as {printed:.15g}, but the {line} adds up to {found:.15g}. Look for a typing slip"
    )


def proves_totals(rows: Sequence[Sequence[Cell]], labelled: set[int]) -> bool:
    """Tell whether one of the `labelled` rows sums the rows above it, or counts the rows of a long list."""
    for before, index in pairwise([-1, *sorted(labelled)]):
        if _is_sum(rows[index], rows[before + 1 : index], least_terms=2):
            return True
    others = len(rows) - len(labelled)
    numbers = [readings_of(cell_text(cell)) for cell in rows[max(labelled)]]
    return others >= _LONG_LIST and [readings[0] for readings in numbers if readings] == [others]
