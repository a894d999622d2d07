"""A few rows of a curve file that is still as the engine wrote it, without reading the other rows' numbers.

Nothing is refused here. Wherever there is doubt the answer is None, and the general reader decides.
"""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hazprobe.arrays import Floats
from hazprobe.io.hazard.columns import LevelColumns
from hazprobe.io.hazard.openquake_files import ExportHeader
from hazprobe.uploads import Upload

_HEAD_BYTES = 8192
_HEAD = re.compile(
    rb"(?:(?P<title>#[ -~]*)\r?\n)?"
    rb"(?P<header>(?P<site>(?:(?:custom_)?site_id,)?lon,lat,(?:depth,)?)poe-[\d.e+-]+(?:,poe-[\d.e+-]+)*)\r?\n"
)
_NUMBERS = b"0123456789.Ee+-,"


def branch_header(file: Upload) -> ExportHeader | None:
    """Return what the first two lines say, if they are those of a branch's curves."""
    if not (head := _HEAD.match(file.source.head(_HEAD_BYTES))):
        return None
    cells = next(csv.reader([(head["title"] or b"").decode()], skipinitialspace=True))
    header = ExportHeader.titled(file.name, ", ".join(filter(None, cells)), file.name)
    return header if header.is_branch else None


@dataclass(frozen=True)
class RowLayout:
    """The text that a checked file shares with the other files of its export."""

    header: bytes
    sites: list[bytes]
    """Each row's text before its first probability."""
    levels: int

    @classmethod
    def of(cls, content: bytes, columns: LevelColumns, sites: int) -> "RowLayout | None":
        """`columns` and the number of `sites` are what the general reader found in `content`."""
        if not (head := _HEAD.match(content)):
            return None
        rows, first = content[head.end() :].splitlines(), head["site"].count(b",")
        positions = [column.position for column in columns.columns]
        if len(rows) != sites or positions != list(range(first, head["header"].count(b",") + 1)):
            return None
        starts = [row[: len(row) - len(row.split(b",", first)[-1])] for row in rows]
        return cls(head["header"], starts, len(positions))

    def curves(self, content: bytes, sites: Sequence[int]) -> Floats | None:
        """Return the curves at these sites, if the file is whole and has the same header and sites."""
        head = _HEAD.match(content)
        if not (head and head["header"] == self.header and content.endswith(b"\n")):
            return None
        rows = content[head.end() :].splitlines()
        if len(rows) != len(self.sites) or not all(map(bytes.startswith, rows, self.sites)):
            return None
        numbers = [rows[site][len(self.sites[site]) :] for site in sites]
        if not all(numbers) or b"".join(numbers).translate(None, _NUMBERS):
            return None
        try:
            curves = np.loadtxt(list(map(bytes.decode, numbers)), delimiter=",", ndmin=2)
        except ValueError:
            return None
        return curves if curves.shape[1] == self.levels and curves.min() >= 0 else None
