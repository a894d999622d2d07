"""Workbooks in xlsx, xls and ods."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from functools import cache, partial

from hazprobe.errors import InputError
from hazprobe_jobs.limits import limits
from hazprobe_jobs.readers.tables import workbook_process
from hazprobe_jobs.readers.tables.sheets import NumberedRow, Sheet, most_cells, too_many_cells
from hazprobe_jobs.readers.tables.xlsx_preview import CUT_MARK, preview_of
from hazprobe_jobs.uploads import Upload

LONGEST_READ_SECONDS = 120
_OUT_OF_ROOM = (b"Cell limit exceeded", b"memory allocation")


def workbook_sheets(upload: Upload) -> list[Sheet]:
    """The visible sheets: a hidden one is not what its owner means to send."""
    if (preview := preview_of(upload)) is None:
        return [Sheet(partial(_rows, batches), name=name) for name, batches in _batches(upload).items()]
    whole = cache(partial(_batches, upload))

    def rows(name: str) -> Iterator[NumberedRow]:
        return _rows(whole(name).get(name, []))

    def preview_rows(name: str, batches: list[bytes]) -> Iterator[NumberedRow]:
        last = 0
        for number, cells in _rows(batches):
            if CUT_MARK in cells:
                yield from (row for row in rows(name) if row[0] > last)
            else:
                yield number, cells
                last = number

    return [
        Sheet(partial(rows, name), name=name, preview=partial(preview_rows, name, batches))
        for name, batches in _batches(preview).items()
    ]


def _batches(upload: Upload, only: str | None = None) -> dict[str, list[bytes]]:
    batches: dict[str, list[bytes]] = {}
    for line in _read_apart(upload, only).splitlines():
        name, _, rows = line.partition(b"\t")
        batches.setdefault(json.loads(name), []).append(rows)
    return batches


def _rows(batches: list[bytes]) -> Iterator[NumberedRow]:
    for batch in batches:
        # Python would take a spreadsheet's TRUE for the number 1.
        has_booleans = b"true" in batch or b"false" in batch
        for number, cells in json.loads(batch, parse_constant=str):
            yield number, [str(c) if isinstance(c, bool) else c for c in cells] if has_booleans else cells


def _read_apart(upload: Upload, only: str | None) -> bytes:
    arguments = json.dumps([limits().max_unpacked_bytes, most_cells(), only])
    try:
        reader = subprocess.run(
            [sys.executable, "-P", workbook_process.__file__, arguments],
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
