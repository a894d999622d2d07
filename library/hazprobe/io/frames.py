"""A pandas data frame in the place of a file. Its cells are read as they are, and never written as text."""

import hashlib
import io
from functools import cached_property
from typing import TYPE_CHECKING, Any, BinaryIO

from pydantic_core import to_json

from hazprobe.data.names import Cell
from hazprobe.io.tables.sheets import NumberedRow, Sheet, most_cells, too_many_cells
from hazprobe.uploads import Source

if TYPE_CHECKING:
    from pandas import DataFrame


class FrameSource(Source):
    def __init__(self, name: str, frame: "DataFrame") -> None:
        super().__init__(name, 0)
        # An index with a name is data. One without only numbers the rows, and would pass for a column.
        self.frame = frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True)

    @cached_property
    def _rows(self) -> list[NumberedRow]:
        """Rows are numbered by their position, from 0, as `iloc` takes them."""
        labels = self.frame.columns
        headers = [_cells(labels.get_level_values(level).to_series()) for level in range(labels.nlevels)]
        body = zip(*(_cells(column) for _, column in self.frame.items()), strict=True)
        return list(enumerate([*headers, *map(list, body)], start=-len(headers)))

    def sheet(self) -> Sheet:
        if self.frame.size > most_cells():
            raise too_many_cells(self.name)
        return Sheet(lambda: iter(self._rows), is_file=False)

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(to_json(self._rows, inf_nan_mode="strings")).hexdigest()

    def open(self) -> BinaryIO:
        """Return no bytes, so that no format of a file is recognised in a frame."""
        return io.BytesIO()

    @cached_property
    def encoding(self) -> None:
        return None


def _cells(column: Any) -> list[Cell]:
    if str(column.dtype).lower() in ("float16", "float32"):
        # Widened as it stands, 0.1 would become 0.10000000149, and exceed a threshold of 0.1.
        column = column.astype("string").astype("Float64")
    return [
        "" if is_missing else value if type(value) in (str, float, int) else str(value)
        for value, is_missing in zip(column.tolist(), column.isna().tolist(), strict=True)
    ]
