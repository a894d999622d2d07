"""The two-way table of [RSC15]: n volcanoes had i eruptions in the earlier period and j in the later."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from hazprobe.errors import InputError
from hazprobe_jobs.readers.counts.headers import Years, label_of, plain_text, spans_in
from hazprobe_jobs.readers.counts.rows import MOST
from hazprobe_jobs.readers.file_counts import FileCounts
from hazprobe_jobs.readers.tables import Column, Table
from hazprobe_jobs.readers.tables.totals import check_across
from hazprobe_jobs.schemas.counts import Span

_COUNT = re.compile(r"(?:[ij] ?= ?)?(\d{1,3})(?:[.,]0+)?(?:e\+?0+)?")
_LETTER = re.compile(r"(?<![\w'])[ij](?![\w.])")
_AXIS = re.compile(r"\b(rows?|columns?|i|j)\b")


def _count_in(header: str) -> int | None:
    match = _COUNT.fullmatch(header.lower())
    return int(match[1]) if match else None


def is_two_way(headers: Sequence[str]) -> bool:
    """Whether these are a corner, then 0, 1, 2, ..."""
    corner = list(takewhile(lambda header: _count_in(header) is None, headers))
    counts = [count for header in headers if (count := _count_in(header)) is not None]
    if not corner or counts[:2] != [0, 1] or any(before >= after for before, after in pairwise(counts)):
        return False
    # Etna, 0, 1 is a row of data.
    text = plain_text("".join(corner))
    return len(counts) > 2 or not text or bool(_LETTER.search(text) or spans_in(text))


def read_two_way(table: Table, periods: Sequence[Span], later: Span | None) -> FileCounts:
    if len(periods) != 2 or later:
        lack = "no later eruptions" if later else f"two periods, but the request has {len(periods)}"
        raise InputError.at(
            table.name, f"is a two-way table, which holds {lack}. Give a row a volcano instead"
        )
    corner = list(takewhile(lambda column: _count_in(column.header) is None, table.columns))
    cells = {column: count for column in table.columns if (count := _count_in(column.header)) is not None}
    side = corner[-1].edited(lambda text: text if (count := _count_in(text)) is None else str(count))
    row_counts = side.integers(least=0, most=MOST)
    first: dict[int, int] = {}
    for index, count in enumerate(row_counts):
        if first.setdefault(count, index) != index:
            raise side.error(index, f"is a second row for {count} eruptions")
    frequencies = {column: column.integers(least=0, most=MOST) for column in cells}
    _check_sums(
        table, list(cells), [column for column in table.columns[len(corner) :] if column not in cells]
    )
    down_first = _period_of_rows(table, corner, list(cells), periods) == (periods[0].start, periods[0].end)
    filled = [
        (index, column) for index in range(len(table)) for column in cells if frequencies[column][index]
    ]
    if not filled:
        raise InputError.at(table.name, "is 0 in every cell, so there are no volcanoes")
    rows = [
        {
            "eruptions": [row_counts[index], cells[column]][:: 1 if down_first else -1],
            "volcanoes": frequencies[column][index],
        }
        for index, column in filled
    ]
    return FileCounts(rows, table.name, lambda row, _: filled[row][1].location(filled[row][0]))


def _check_sums(table: Table, cells: Sequence[Column], others: Sequence[Column]) -> None:
    # As the paper prints it, "Sum" stands a row above the header, which leaves its column without one.
    sums = [column for column in others if column.holds_numbers()]
    for column in sums:
        if column.header:
            raise column.error(
                None, "is not one number of eruptions. Each column needs its own: 0, 1, 2, ..."
            )
        check_across(column, cells, None)
    table.check_totals(down=[*cells, *sums], across=cells)


def _period_of_rows(
    table: Table, corner: Sequence[Column], cells: Sequence[Column], periods: Sequence[Span]
) -> Years:
    """The period down the side, by the table's own labels. Read the wrong way round, it would still fit."""
    earlier, later = sorted((period.start, period.end) for period in periods)
    other = {earlier: later, later: earlier}
    beside = [text for column in corner[:-1] for text in column.texts() if text]
    side = plain_text(" ".join([*(column.header for column in corner), *beside]))
    title = [plain_text(line) for line in table.title]
    described = _described_axes(" ".join([*title, side]))
    for span in (*spans_in(side), *(span for axis, span in described.items() if axis in "ij")):
        if span not in other:
            raise InputError.at(table.name, f"is labelled {label_of(span)}, which is not one of the periods")

    said = {
        span if axis == "r" else other[span]
        for axis, span in described.items()
        if axis in "rc" and span in other
    }
    if not said and (spans := spans_in(side)) and not described:
        said.add(spans[0])
    if letter := _LETTER.search(side):
        down, across = letter[0], "j" if letter[0] == "i" else "i"
    else:
        letter = _LETTER.search(
            cells[0].header.lower() + " " + (title[-1] if title and not described else "")
        )
        down, across = ("j", "i") if letter and letter[0] == "i" else ("i", "j")
    if letter and down in described:
        said.add(described[down])
    elif letter and across in described:
        said.add(other[described[across]])
    above = spans_in(title[-1]) if title and not described else []
    if len(above) == 1 and above[0] in other:
        said.add(other[above[0]])
    if not said and letter:
        said.add(earlier if down == "i" else later)
    if len(said) != 1:
        raise InputError.at(
            table.name,
            "is a two-way table that does not make clear which period is down the side and which across. "
            f'Write both in its corner cell, the rows\' first: "{label_of(earlier)} \\ {label_of(later)}"',
        )
    return said.pop()


def _described_axes(text: str) -> dict[str, Years]:
    """The span that follows each of "rows" (r), "columns" (c), "i" and "j" in a caption."""
    _, *pieces = _AXIS.split(text)
    pairs = zip(pieces[::2], map(spans_in, pieces[1::2]), strict=True)
    return {word[0]: spans[0] for word, spans in pairs if spans}
