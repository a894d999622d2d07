"""Made-up files that say next to nothing, at any length."""

import io
import zipfile

EMPTY_FEATURE = b'{"properties":{}}'
FULL_CELL = b'<Cell><Data ss:Type="Number">1</Data></Cell>'

_SPREADSHEET = b'"urn:schemas-microsoft-com:office:spreadsheet"'
_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_RELATION = '<Relationships><Relationship Id="r" Type="' + _OFFICE + '/{}" Target="{}"/></Relationships>'


def geojson(feature, count):
    return b'{"type":"FeatureCollection","features":[%b]}' % b",".join([feature] * count)


def spreadsheet_ml(rows, sheets=1):
    sheet = b'<Worksheet ss:Name="One"><Table>%b</Table></Worksheet>' % rows
    return b"<Workbook xmlns=%b xmlns:ss=%b>%b</Workbook>" % (_SPREADSHEET, _SPREADSHEET, sheet * sheets)


def station_xml(stations):
    return b'<FDSNStationXML><Network code="XX">%b</Network></FDSNStationXML>' % stations


def nrml(curves):
    about = b'statistics="mean" IMT="PGA" investigationTime="1"'
    return b'<?xml version="1.0"?><nrml><hazardCurves %b>%b</hazardCurves></nrml>' % (about, curves)


def xlsx(cell, width, height):
    parts = {
        "_rels/.rels": _RELATION.format("officeDocument", "xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": _RELATION.format("worksheet", "worksheets/sheet1.xml"),
        "xl/workbook.xml": f'<workbook xmlns:r="{_OFFICE}"><sheets><sheet name="One" sheetId="1" r:id="r"/>'
        "</sheets></workbook>",
    }
    row = b"<row>%b</row>" % (cell * width)
    sheet = [b"<worksheet><sheetData>", *[row] * height, b"</sheetData></worksheet>"]
    return _workbook(parts, "xl/worksheets/sheet1.xml", sheet)


def ods(cell, width, height):
    parts = {"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "META-INF/manifest.xml": "<a/>"}
    row = b"<table:table-row>%b</table:table-row>" % (cell * width)
    sheet = [b'<office:spreadsheet><table:table table:name="One">', *[row] * height]
    return _workbook(parts, "content.xml", [*sheet, b"</table:table></office:spreadsheet>"])


def _workbook(parts, sheet_name, sheet):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
        with archive.open(sheet_name, "w") as member:
            member.writelines(sheet)
    return packed.getvalue()
