"""The one way from a table to `Rows`: a layout gives each field's headers, and how to read its cells."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import reduce
from typing import Any, NamedTuple

from hazprobe.data.rows import Rows
from hazprobe.errors import MissingColumns
from hazprobe.io.tables.accounting import warn_of_unused
from hazprobe.io.tables.column import Column
from hazprobe.io.tables.table import Table
from hazprobe.wording import quoted

Reader = Callable[[Column], Sequence[Any]]


class TableField(NamedTuple):
    headers: Sequence[str]
    read: Reader = Column.texts


class TableRows(Rows):
    """The rows of a file or a data frame."""

    is_table = True

    def __init__(self, table: Table, layout: Mapping[str, TableField]) -> None:
        super().__init__(table.name, len(table), self._location)
        self.table, self.is_file, self.unselected = table, table.is_file, table.unselected
        self.where = table.guide.location("where")
        self.account_for = lambda _: warn_of_unused(table)
        self.columns: dict[str, Column] = {}
        for field, (headers, read) in layout.items():
            if column := table.find(*headers):
                self.add_columns(field, read, column)

    def add_columns(self, field: str, read: Reader, *columns: Column) -> None:
        """Read `field` from these columns. Each row has the first of them that is filled."""
        self.columns[field] = columns[0]
        self.add(field, lambda: reduce(first_filled, map(read, columns)))

    def _location(self, row: int | None, field: str) -> str:
        if column := self.columns.get(field):
            return column.location(row)
        place = self.name if row is None else self.table.location(row)
        if field and field not in self:
            return MissingColumns.at(f"{place}, column {quoted(field)}", [field], self.headers)
        return f"{place}, column {quoted(field)}" if field else place

    @property
    def headers(self) -> list[str]:
        return self.table.headers

    def cells(self, row: int) -> Hashable:
        return self.table.cells(row)

    def differences(self, row: int, other: int) -> list[str]:
        return [column.header for column in self.table.columns if column.text(row) != column.text(other)]


def first_filled(values: Sequence[Any], others: Sequence[Any]) -> list[Any]:
    return [other if value is None else value for value, other in zip(values, others, strict=True)]
