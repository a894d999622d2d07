"""What a report is made of. A process's report module builds these, and knows nothing of HTML."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Generic, Literal, Self, TypeVar

if TYPE_CHECKING:
    from matplotlib.figure import Figure


ItemT = TypeVar("ItemT")

OPEN_ROWS = 30
"""A table shows this many rows, and folds the others away."""
MOST_ROWS = 2_000
IN_TABLE = "table.csv"
IN_RESULT = "the result's JSON"


@dataclass(frozen=True)
class Column(Generic[ItemT]):
    heading: str
    cell: Callable[[ItemT], str]
    kind: Literal["number", "text", "code", "outcome"] = "number"
    """On a phone, the rows of a table with an outcome are stacked, so that it needs no scrolling."""


@dataclass(frozen=True)
class Table:
    title: str
    note: str
    columns: list[tuple[str, str]]
    """Each one's heading and kind."""
    rows: list[list[str]]
    marked: set[int]
    """The rows to draw the eye to."""
    left_out: int
    rest_in: str

    @classmethod
    def of(
        cls,
        title: str,
        items: Sequence[ItemT],
        columns: Sequence[Column[ItemT]],
        *,
        note: str = "",
        mark: Callable[[ItemT], bool] | None = None,
        most: int = MOST_ROWS,
        rest_in: str = IN_RESULT,
    ) -> Self:
        """A column whose cells are all empty is left out."""
        shown = items[:most]
        written = [(column, [column.cell(item) for item in shown]) for column in columns]
        filled = [(column, cells) for column, cells in written if any(cells)]
        return cls(
            title=title,
            note=note,
            columns=[(column.heading, column.kind) for column, _ in filled],
            rows=[list(row) for row in zip(*(cells for _, cells in filled), strict=True)],
            marked={index for index, item in enumerate(shown) if mark and mark(item)},
            left_out=len(items) - len(shown),
            rest_in=rest_in,
        )

    @classmethod
    def of_pairs(cls, title: str, headings: tuple[str, str], pairs: Sequence[tuple[str, str]]) -> Self:
        """Labels and their values. A pair with no value is left out."""
        columns: list[Column[tuple[str, str]]] = [
            Column(headings[0], lambda pair: pair[0], "text"),
            Column(headings[1], lambda pair: pair[1]),
        ]
        return cls.of(title, [pair for pair in pairs if pair[1]], columns)


@dataclass(frozen=True)
class Chart:
    name: str
    title: str
    caption: str
    """How to read it."""
    height: float
    """In inches. Every figure is equally wide, so that their text is equally large."""
    draw: Callable[["Figure"], None]


@dataclass(frozen=True)
class Hidden:
    """What the reader sees only after asking."""

    prompt: str
    blocks: Sequence["Block"]


Block = str | Table | Chart | Hidden | None
"""Text is a paragraph. None stands for a block that this result has no use for."""


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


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
class Page:
    title: str
    finding: Finding
    sections: Sequence[Section]
    method: str
    """The published method, with its source."""

    def charts(self) -> dict[str, Chart]:
        blocks = (block for section in self.sections for block in section.blocks)
        opened = (
            each for block in blocks for each in (block.blocks if isinstance(block, Hidden) else [block])
        )
        return {block.name: block for block in opened if isinstance(block, Chart)}
