"""Workbooks in xlsx, xls and ods."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from functools import cache

from hazprobe.errors import InputError
from hazprobe_jobs.limits import limits
from hazprobe_jobs.readers.tables import workbook_process
from hazprobe_jobs.readers.tables.sheets import NumberedRow, Sheet, most_cells, too_many_cells
from hazprobe_jobs.uploads import Upload

LONGEST_READ_SECONDS = 120
_OUT_OF_ROOM = (b"Cell limit exceeded", b"memory allocation")


def workbook_sheets(upload: Upload) -> list[Sheet]:
    """The visible sheets: a hidden one is not what its owner means to send."""
    lines = _read_apart(upload).splitlines()
    about = [json.loads(line) for line in lines[::2]]
    return [_sheet(name, rows) for (name, visible), rows in zip(about, lines[1::2], strict=True) if visible]


def _sheet(name: str, written: bytes) -> Sheet:
    parsed = cache(lambda: json.loads(written, parse_constant=str))

    def rows() -> Iterator[NumberedRow]:
        for number, cells in parsed():
            # Python would take a spreadsheet's TRUE for the number 1.
            if bool in map(type, cells):
                cells = [str(cell) if isinstance(cell, bool) else cell for cell in cells]
            yield number, cells

    return Sheet(rows, name=name)


def _read_apart(upload: Upload) -> bytes:
    bounds = [str(limits().max_unpacked_bytes), str(most_cells())]
    try:
        reader = subprocess.run(
            [sys.executable, "-P", workbook_process.__file__, *bounds],
            input=upload.content,
            capture_output=True,
            timeout=LONGEST_READ_SECONDS,
            env=os.environ | {"RUST_BACKTRACE": "0"},
        )
    except subprocess.TimeoutExpired:
        raise InputError.at(
            upload.name, f"could not be read in {LONGEST_READ_SECONDS} s. Save the one sheet as CSV"
        ) from None
    if reader.returncode == 0:
        return reader.stdout
    if reader.returncode == workbook_process.TOO_LARGE or any(sign in reader.stderr for sign in _OUT_OF_ROOM):
        raise too_many_cells(upload.name)
    if reader.returncode == workbook_process.LOCKED:
        raise InputError.at(upload.name, "is locked with a password. Save a copy without one")
    raise InputError.at(
        upload.name,
        "is damaged, spans too many cells, or is not a workbook. Save the table again, on its own",
    )
