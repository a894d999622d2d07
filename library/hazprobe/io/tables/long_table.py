"""A table of millions of rows. Its header is found as any other's is, and its rows are streamed."""

import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hazprobe.errors import InputError
from hazprobe.io.frames import FrameSource
from hazprobe.io.tables.column import Column
from hazprobe.io.tables.search import find_table
from hazprobe.io.tables.table import Table
from hazprobe.uploads import Upload

_HEAD_LINES = 5
_LETTERS_AT_ONCE, _LONGEST_LINE = 2**21, 10_000


@dataclass(frozen=True)
class LongTable:
    upload: Upload
    head: Table
    """The table's title and columns, without any rows."""
    advice: str
    """What a user should do about a faulty row."""

    @classmethod
    def find(cls, upload: Upload, is_header: Callable[[Sequence[str]], bool], advice: str) -> Self | None:
        """Return None if the file's first lines have no such header."""
        start = upload
        if not isinstance(upload.source, FrameSource):
            with upload.source.open() as file:
                lines = [file.readline(_LONGEST_LINE) for _ in range(_HEAD_LINES)]
            start = Upload(upload.name, b"".join(lines))
        try:
            return cls(upload, find_table(start, is_header, "", may_be_empty=True, header_only=True), advice)
        except InputError:
            return None

    @property
    def name(self) -> str:
        return self.upload.name

    def pieces(self, *columns: tuple[Column, str]) -> Iterator[list[NDArray[Any]]]:
        """Yield runs of rows, as an array for each of these columns, which has the numpy type beside it."""
        positions = [column.position for column, _ in columns]
        row_type = np.dtype([(f"column {index}", kind) for index, (_, kind) in enumerate(columns)])
        if isinstance(source := self.upload.source, FrameSource):
            body = source.frame.iloc[self.head.header_number + 1 :]
            if len(body):
                yield [
                    _typed(body.iloc[:, column.position].to_numpy(), column, kind) for column, kind in columns
                ]
            return
        delimiter = self.head.delimiter
        with io.TextIOWrapper(source.open(), "utf-8-sig", "replace") as text:
            for _ in range(done := self.head.header_number):
                text.readline(_LONGEST_LINE)
            while letters := text.read(_LETTERS_AT_ONCE):
                if len(rest := text.readline(_LONGEST_LINE)) == _LONGEST_LINE:
                    raise InputError.at(self.name, f"has a row without end. {self.advice}")
                piece = (letters + rest).removesuffix("\n").split("\n")
                try:
                    if filled := [line for line in piece if line.strip(f"{delimiter} ")]:
                        rows = np.loadtxt(
                            filled, row_type, delimiter=delimiter, quotechar='"', usecols=positions, ndmin=1
                        )
                        yield [rows[name] for name in row_type.names or ()]
                except ValueError:
                    raise InputError.at(
                        f"{self.name}, rows {done + 1:,} to {done + len(piece):,}",
                        f"one is cut short, or is not plain numbers with decimal points. {self.advice}",
                    ) from None
                done += len(piece)


def _typed(cells: NDArray[Any], column: Column, kind: str) -> NDArray[Any]:
    try:
        # A cast alone would cut 3.5 to 3, and make a number of a blank.
        if np.dtype(kind).kind == "i" and (cells.astype(float) % 1 != 0).any():
            raise ValueError
        return cells.astype(kind)
    except (ValueError, TypeError):
        whole = "whole" if np.dtype(kind).kind == "i" else "plain"
        raise column.error(None, f"has a cell that is no {whole} number") from None
