"""A script: a workbook on standard input, its visible sheets on standard output.

Each is its name and its rows in batches, written by marshal, which is several times quicker than JSON.

calamine lays out every sheet's whole extent in memory, and aborts the process if it cannot. A file of
a few kilobytes can ask for gigabytes that way, so it is read here, apart, under a limit on memory.
"""

import contextlib
import gc
import io
import marshal
import resource
import sys
from collections.abc import Iterator
from itertools import islice
from typing import Any

from python_calamine import CalamineWorkbook, CellError, PasswordError, SheetTypeEnum, SheetVisibleEnum

TOO_LARGE = 3
LOCKED = 4
ROWS_A_BATCH = 100
INTERPRETER_BYTES = 256 * 2**20


def _plain(value: Any) -> Any:
    if isinstance(value, str | int | float):
        return value
    return value.value if isinstance(value, CellError) else str(value)


def _batch(rows: list[tuple[int, list[Any]]]) -> bytes:
    try:
        return marshal.dumps(rows)
    except ValueError:  # It has dates or errors.
        return marshal.dumps([(number, list(map(_plain, row))) for number, row in rows])


def _write_sheets(workbook: CalamineWorkbook, most_bytes: int, most_cells: int) -> None:
    for about in workbook.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet or about.visible != SheetVisibleEnum.Visible:
            continue
        sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
        if sheet.start is None:
            continue
        most_cells -= (sheet.start[0] + sheet.height) * sheet.width
        if most_cells < 0:
            raise MemoryError
        rows: Iterator[tuple[int, Any]] = enumerate(sheet.iter_rows(preserve_errors=True), start=1)
        filled = ((number, row) for number, row in rows if row.count("") < len(row))
        batches = []
        while batch := list(islice(filled, ROWS_A_BATCH)):
            batches.append(_batch(batch))
            # Many cells can name one long text, and the parent holds what every sheet comes to.
            if (most_bytes := most_bytes - len(batches[-1])) < 0:
                raise MemoryError
        del sheet, rows, filled
        marshal.dump((about.name, batches), sys.stdout.buffer)


def main(most_bytes: int, most_cells: int) -> int:
    gc.disable()
    content = sys.stdin.buffer.read()
    memory = most_bytes + INTERPRETER_BYTES
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with contextlib.suppress(ValueError, OSError):  # macOS refuses, as does a lower hard limit.
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    try:
        _write_sheets(CalamineWorkbook.from_filelike(io.BytesIO(content)), most_bytes // 2, most_cells)
    except MemoryError:
        return TOO_LARGE
    except PasswordError:
        return LOCKED
    return 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
