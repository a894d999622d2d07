"""The one ranking of volcanoes: those in eruption stand apart, and ties are shown as ties."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from hazprobe.results.eruptions.subject import some_of
from hazprobe.results.result import TableRow
from hazprobe.wording import counted


class Ranked(Protocol):
    id: str | None
    name: str | None
    rank: int
    erupting: bool | None
    eruption_probability: float

    @property
    def volcanoes(self) -> int: ...


RankedT = TypeVar("RankedT", bound=Ranked)


@dataclass
class Ranking(Generic[RankedT]):
    rows: Sequence[RankedT]

    def __post_init__(self) -> None:
        self.ordered = ordered = sorted(self.rows, key=lambda row: row.rank)
        self.erupting = [row for row in ordered if row.erupting]
        self.others = [row for row in ordered if not row.erupting]
        self.sharing: Counter[int] = Counter()
        """How many of the volcanoes that are not in eruption have each rank."""
        for row in self.others:
            self.sharing[row.rank] += row.volcanoes

    def place(self, row: RankedT) -> str:
        return f"{'=' * (self.sharing[row.rank] > 1)}{row.rank:,}"

    def cells(self, row: RankedT) -> TableRow:
        """Return the table columns that say whether a volcano is erupting, and how many share its rank."""
        return {"erupting": row.erupting, "sharing_rank": None if row.erupting else self.sharing[row.rank]}

    def in_eruption_asides(self, last_year: int) -> list[str]:
        """Return ways for a headline to say which volcanoes are in eruption, the fullest first."""
        count, when = sum(row.volcanoes for row in self.erupting), f"in eruption at the end of {last_year}"
        if not count:
            return [""]
        asides = [f"{counted(count, 'volcano was', 'volcanoes were')} {when}"]
        if len(names := [name for row in self.erupting if (name := row.name or row.id)]) == count:
            asides.insert(0, f"{some_of(names)} {'was' if count == 1 else 'were'} {when}")
        return asides

    def in_eruption_sentence(self, last_year: int) -> Iterator[str]:
        if count := sum(row.volcanoes for row in self.erupting):
            named = some_of([row.name or row.id or "one with no name" for row in self.erupting], 6)
            yield (
                f"At the end of {last_year}, {counted(count, 'volcano was', 'volcanoes were')} in eruption "
                f"({named}); the chances are those of new eruptions only."
            )
