"""Workbooks in xlsx, xls and ods."""

import io
import marshal
import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from itertools import chain

from hazprobe.errors import InputError
from hazprobe.io.swelling import too_many_tags
from hazprobe.io.tables import workbook_process
from hazprobe.io.tables.archives import has_more_tags, is_zip
from hazprobe.io.tables.sheets import NumberedRow, Sheet, most_cells, too_many_cells
from hazprobe.limits import limits
from hazprobe.uploads import Upload

LONGEST_READ_SECONDS = 120
BYTES_PER_TAG = 40
"""A filled cell has two tags, and calamine holds it twice while it lays out the sheet."""
_OUT_OF_ROOM = (b"Cell limit exceeded", b"memory allocation")


def workbook_sheets(upload: Upload) -> list[Sheet]:
    """The visible sheets: a hidden one is not what its owner means to send."""
    if is_zip(upload) and has_more_tags(upload, limits().max_unpacked_bytes // BYTES_PER_TAG):
        raise too_many_tags(upload.name)
    written = _read_in_subprocess(upload)
    output, sheets = io.BytesIO(written), []
    while output.tell() < len(written):
        name, batches = marshal.load(output)
        if batches:
            sheets.append(Sheet(partial(_rows, batches), name=name))
    return sheets


def _rows(batches: list[bytes]) -> Iterator[NumberedRow]:
    for batch in batches:
        rows: list[NumberedRow] = marshal.loads(batch)
        # Python would take a spreadsheet's TRUE for the number 1.
        if bool in set(map(type, chain.from_iterable(cells for _, cells in rows))):
            rows = [(number, [str(c) if isinstance(c, bool) else c for c in cells]) for number, cells in rows]
        yield from rows


def _read_in_subprocess(upload: Upload) -> bytes:
    arguments = [str(limits().max_unpacked_bytes), str(most_cells())]
    try:
        reader = subprocess.run(
            [sys.executable, "-P", workbook_process.__file__, *arguments],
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
