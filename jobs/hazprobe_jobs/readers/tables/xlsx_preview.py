"""The first rows of an xlsx workbook's sheets, as a small workbook of their own.

calamine reads a sheet whole or not at all, and three quarters of the Smithsonian's workbook is in sheets
that are not the one wanted.
"""

import io
import re
from zipfile import ZipFile

from hazprobe_jobs.readers.tables.archives import is_zip, opened_zip, start_of
from hazprobe_jobs.uploads import Upload

PREVIEW_BYTES = 2**17
LONG_SHEET_BYTES = 2**21
MOST_CUT_SHEETS = 8
CUT_MARK = "(the preview ends here)"
"""In a last row of its own, under each sheet that was cut."""

_SHEET_PART = re.compile(r"xl/worksheets/[^/]+\.xml")
_ENDING = f'<row><c t="inlineStr"><is><t>{CUT_MARK}</t></is></c></row></sheetData></worksheet>'.encode()


def preview_of(upload: Upload) -> Upload | None:
    """None where a preview would save little: without several sheets, one of them long."""
    if not is_zip(upload):
        return None
    file = io.BytesIO()
    with opened_zip(upload) as archive:
        sheets = [member for member in archive.infolist() if _SHEET_PART.fullmatch(member.filename)]
        cut = [member for member in sheets if member.file_size > PREVIEW_BYTES]
        if not 1 < len(cut) <= MOST_CUT_SHEETS or max(member.file_size for member in cut) < LONG_SHEET_BYTES:
            return None
        with ZipFile(file, "w") as preview:
            for member in archive.infolist():
                if member in cut:
                    rows, row_end, _ = start_of(archive, member, PREVIEW_BYTES).rpartition(b"</row>")
                    if not row_end:
                        return None
                    preview.writestr(member.filename, rows + row_end + _ENDING)
                elif member.filename.endswith((".xml", ".rels")):
                    preview.writestr(member.filename, start_of(archive, member, member.file_size))
    return Upload(upload.name, file.getvalue())
