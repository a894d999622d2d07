"""Counts of recorded eruptions by period: a row for each volcano, or for several with the same record."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from hazprobe.data.names import is_a_name, label_key
from hazprobe.data.rows import DataObject, Rows
from hazprobe.inputs.eruptions.counts import Span
from hazprobe.wording import counted

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(eq=False, repr=False)
class Counts(DataObject):
    """A table of eruption counts. `read_counts` makes one."""

    PARTS = ("counts",)

    rows: Rows
    """They hold the counts under the table's own names for its periods."""
    in_periods: Callable[[Sequence[Span], Span | None], Rows]
    """Takes a question's periods and later window, and returns the fields of `CountRow` for them."""

    def __post_init__(self) -> None:
        rows = self.rows
        columns = (rows[field] for field in ("id", "name", "volcanoes", "lon", "lat", "country", "group"))

        def identity(
            row: int, number: str | None, name: str | None, volcanoes: int | None, *place: Any
        ) -> Hashable:
            if number:
                return number
            if volcanoes not in (None, 1):
                return rows.cells(row) if volcanoes else None
            # Names repeat in the world, so a name is a volcano only with its place.
            is_known = place[0] is not None or (name and is_a_name(name))
            return (label_key(name or ""), *place) if is_known else None

        identities = list(map(identity, range(len(rows)), *columns))
        rows.refuse_repeats(identities, "volcano", 'if they are not the same, give each its own "id"')

    def to_frame(self) -> "DataFrame":
        """Return a frame of the rows, with each one's place in the data as `source`."""
        return self.rows.to_frame(self.rows.fields)

    def __repr__(self) -> str:
        volcanoes = sum(1 if each is None else each for each in self.rows["volcanoes"])
        return f"<Counts of {counted(volcanoes, 'volcano', 'volcanoes')}, from {self.rows.name}>"
