"""The data of the eruption model."""

from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np

from hazprobe.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Counts:
    """Recorded eruptions, one row for each set of volcanoes with the same record."""

    eruptions: Ints
    """The eruptions at each of a row's volcanoes, as (rows, periods)."""
    years: Floats
    """The years for which a row's volcanoes were observed, as (rows, periods)."""
    volcanoes: Ints
    """How many volcanoes each row stands for. This and the arrays below are (rows,)."""
    group: Ints
    """Each row's group, from 0 to `groups` - 1. A group shares its recording probabilities."""
    outside_years: Floats
    """Years of a record outside the periods, times its known recording probability."""
    outside_eruptions: Ints
    known_active: Bools
    """True where a volcano was chosen for being active, so that it says nothing about θ."""
    groups: int = 1

    @classmethod
    def of(cls, eruptions: Ints, years: Floats, volcanoes: Ints, group: Ints | None = None) -> Self:
        """Return a table with no local records. `years` may be one row that holds for all."""
        none = np.zeros(len(volcanoes), dtype=np.int64)
        return cls(
            eruptions=eruptions,
            years=np.broadcast_to(years, eruptions.shape),
            volcanoes=volcanoes,
            group=none if group is None else group,
            outside_years=none.astype(float),
            outside_eruptions=none,
            known_active=none.astype(bool),
            groups=1 if group is None else int(group.max()) + 1,
        )

    @property
    def totals(self) -> Ints:
        """s: all recorded eruptions at one volcano of each row."""
        totals: Ints = self.eruptions.sum(axis=1) + self.outside_eruptions
        return totals

    def select(self, rows: Bools | Ints) -> Self:
        """Return these rows alone. The groups keep their numbers."""
        return replace(self, **{name: getattr(self, name)[rows] for name in _COLUMNS})

    def with_local_record(self, *, eruptions: int, recorded_years: float, known_active: bool) -> Self:
        """Return these rows and, last, one volcano whose record lies outside the periods."""
        periods = self.eruptions.shape[1]
        row = ([0] * periods, [0.0] * periods, 1, 0, recorded_years, eruptions, known_active)
        columns = zip(_COLUMNS, row, strict=True)
        longer: dict[str, Any] = {name: np.concatenate([getattr(self, name), [new]]) for name, new in columns}
        return replace(self, **longer)


_COLUMNS = [field.name for field in fields(Counts) if field.name != "groups"]
