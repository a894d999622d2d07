"""The blocks that a report is made of. Each report module builds these, and knows nothing of HTML."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, InitVar, dataclass, field
from itertools import chain, groupby
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from hazprobe.reports.axes import Figure as Figure
from hazprobe.reports.axes import Panel as Panel
from hazprobe.results.topics import Topic
from hazprobe.spelling import without_accents

ItemT = TypeVar("ItemT")
ColumnKind = Literal["number", "text", "code", "outcome"]
"""A phone stacks the rows of a table that has an outcome, so that it needs no scrolling."""

OPEN_ROWS = 30
"""A table shows this many rows, and folds the others away."""
MOST_ROWS = 2_000
IN_TABLE = "table.csv"
IN_RESULT = "the result's JSON"


@dataclass
class Table(Generic[ItemT]):
    """A table with a row for each item. Its methods add the columns, from left to right."""

    title: str
    items: InitVar[Sequence[ItemT]]
    note: str = ""
    _: KW_ONLY
    most: InitVar[int] = MOST_ROWS
    rest_in: str = IN_RESULT
    """Where the reader finds the rows beyond the first `most`."""
    columns: list[tuple[str, str]] = field(init=False, default_factory=list)
    """Each column's heading and kind."""
    rows: list[list[str]] = field(init=False)
    marked: set[int] = field(init=False, default_factory=set)
    left_out: int = field(init=False)

    def __post_init__(self, items: Sequence[ItemT], most: int) -> None:
        self._shown = items[:most]
        self.rows = [[] for _ in self._shown]
        self.left_out = len(items) - len(self._shown)

    def column(self, heading: str, cell: Callable[[ItemT], str], kind: ColumnKind = "number") -> None:
        """Add a column, unless all its cells are empty."""
        cells = [cell(item) for item in self._shown]
        if any(cells):
            self.columns.append((heading, kind))
            for row, text in zip(self.rows, cells, strict=True):
                row.append(text)

    def text(self, heading: str, cell: Callable[[ItemT], str]) -> None:
        self.column(heading, cell, "text")

    def count(self, heading: str, count: Callable[[ItemT], int]) -> None:
        self.column(heading, lambda item: f"{count(item):,}")

    def outcome(self, cell: Callable[[ItemT], str], passing: str = "Passes") -> None:
        """Add the tests' results, and mark every row whose result is not `passing`."""
        self.column("Result", cell, "outcome")
        self.mark(lambda item: cell(item) != passing)

    def mark(self, stands_out: Callable[[ItemT], bool]) -> None:
        """Draw the eye to some rows."""
        self.marked = {index for index, item in enumerate(self._shown) if stands_out(item)}


def pair_table(title: str, headings: tuple[str, str], values: Sequence[tuple[str, str]]) -> Table[Any]:
    """Tabulate labels and their values. A label with no value is left out."""
    table = Table(title, [(label, value) for label, value in values if value])
    table.text(headings[0], lambda pair: pair[0])
    table.column(headings[1], lambda pair: pair[1])
    return table


@dataclass(frozen=True)
class Chart:
    name: str
    title: str
    caption: str
    """The text that tells how to read the chart."""
    height: float
    """The height in inches. Every figure is equally wide, so that their text is equally large."""
    draw: Callable[[Figure], None]


@dataclass(frozen=True)
class Hidden:
    """Blocks that stay folded away until the reader opens them."""

    prompt: str
    blocks: Sequence["Block"]


class Entry(NamedTuple):
    name: str
    about: str
    cells: Sequence[Sequence[str]]
    """Each cell has a figure, and then the lines that stand under it."""
    flag: str = ""


@dataclass(frozen=True)
class Directory:
    """Entries to look up by name. Only the first `MOST_ROWS` of them are on the page."""

    noun: str
    headings: Sequence[str]
    entries: Sequence[Entry]

    @property
    def left_out(self) -> int:
        return max(len(self.entries) - MOST_ROWS, 0)

    def groups(self) -> list[tuple[str, list[Entry]]]:
        """Return the entries from A to Z: by their initial if they are many, and else under no label."""
        shown = sorted(self.entries[:MOST_ROWS], key=_spelling)
        if len(shown) <= OPEN_ROWS:
            return [("", shown)]
        return [(initial, list(own)) for initial, own in groupby(shown, lambda each: _spelling(each)[0])]


def _spelling(entry: Entry) -> tuple[str, str]:
    plain = without_accents(entry.name).upper()
    return plain[0] if "A" <= plain[:1] <= "Z" else "other signs", plain


Block = str | Table[Any] | Chart | Hidden | Directory | None
"""Text is a paragraph. None stands for a block that this result has no use for."""


@dataclass
class Section:
    """A heading and its blocks. A table with no rows is left out, and so is a section with no blocks."""

    title: str
    blocks: Sequence[Block]
    topic: Topic | None = None
    """The result's sentences on this topic open the section."""

    def __post_init__(self) -> None:
        self.blocks = [block for block in self.blocks if not isinstance(block, Table) or block.rows]

    @property
    def is_empty(self) -> bool:
        return not any(self.blocks)


@dataclass(frozen=True)
class Finding:
    tone: Literal["estimate", "pass", "weak", "fail"]
    verdict: str
    """A word or two, which stand above the headline."""
    headline: str
    meaning: str
    numbers: list[tuple[str, str]] = field(default_factory=list)
    """A few values, each with what it is."""


@dataclass(frozen=True)
class Scope:
    """What was tested or fitted. A fact with no value is left out."""

    title: str
    facts: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Page:
    title: str
    finding: Finding
    scope: Scope
    sections: Sequence[Section]
    method: str
    """The published method, with its source."""

    def charts(self) -> dict[str, Chart]:
        blocks = (block for section in self.sections for block in section.blocks)
        unfolded = (block.blocks if isinstance(block, Hidden) else [block] for block in blocks)
        return {block.name: block for block in chain(*unfolded) if isinstance(block, Chart)}
