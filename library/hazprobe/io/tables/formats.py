"""Tell a file's format by its content, since its name may mislead."""

import re

from hazprobe.errors import InputError
from hazprobe.io.frames import FrameSource
from hazprobe.io.tables.archives import is_zip, unpack
from hazprobe.io.tables.fdsn import is_station_text, is_station_xml, station_xml_sheet, without_quoting
from hazprobe.io.tables.sheets import Sheet, delimited_sheets, geojson_sheet
from hazprobe.io.tables.spreadsheet_xml import NAMESPACE, xml_sheets
from hazprobe.io.tables.workbooks import workbook_sheets
from hazprobe.uploads import Upload

_START_LENGTH = 4096
_XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"
_WEB_PAGE = re.compile(r"<(!doctype html|html|head|body|table|div|script|h1)\b", re.IGNORECASE)


def sheets_of(upload: Upload) -> list[Sheet]:
    if isinstance(upload.source, FrameSource):
        return [upload.source.sheet()]
    files = unpack([upload])
    if len(files) != 1:
        raise InputError.at(upload.name, f"is a zip of {len(files)} files, but one table is needed here")
    file = upload if files[0] is upload else Upload(upload.name, files[0].source)
    if is_zip(file) or file.source.head(len(_XLS_SIGNATURE)) == _XLS_SIGNATURE:
        return workbook_sheets(file)
    content = file.content  # First, so that a file past the limit is refused before it is searched.
    if file.encoding is None:
        raise InputError.at(file.name, "is neither a workbook nor text. Save it as xlsx or CSV UTF-8")
    start = content[: 4 * _START_LENGTH].decode(file.encoding, errors="replace")[:_START_LENGTH].lstrip()
    if re.match(r'\{\s*"|\[\s*\{', start):
        return [geojson_sheet(file.name, content, file.encoding)]
    text = content.decode(file.encoding, errors="replace")
    del content
    if not text or text.isspace():
        raise InputError.at(file.name, "is empty. Save or download it again")
    if start.startswith("<"):
        if NAMESPACE in start and re.search(r"<(\w+:)?Workbook\b", start):
            return xml_sheets(file.name, text)
        if is_station_xml(start):
            return [station_xml_sheet(file.name, text)]
        if _WEB_PAGE.search(start):
            raise InputError.at(
                file.name,
                "is a web page (HTML), not a table. If a download failed, try it again; "
                "if the page shows the table, save that as CSV or xlsx",
            )
        if start.startswith("<?xml"):
            raise InputError.at(file.name, "is XML, not a table. Export it as CSV")
    return delimited_sheets(file.name, without_quoting(text) if is_station_text(start) else text)
