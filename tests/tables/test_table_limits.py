import sys

import openpyxl
import pytest
import xlwt
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow

from hazprobe.io.tables.archives import unpack
from hazprobe.io.tables.search import read_table
from hazprobe.uploads import Upload
from tests.tables.saved import refusal, saved_by, xlsx, zipped


def test_zips_are_opened_and_workbooks_stay_whole():
    workbook = xlsx({"One": [["a"]]})
    inner = zipped({"b.csv": "b"})
    outer = zipped(
        {"in/a.csv": "a", "__MACOSX/in/._a.csv": "", ".DS_Store": "", "w.xlsx": workbook, "i.zip": inner}
    )
    assert unpack([Upload("o.zip", outer), Upload("c.csv", b"c")]) == [
        Upload("o.zip/in/a.csv", b"a"),
        Upload("o.zip/w.xlsx", workbook),
        Upload("o.zip/i.zip/b.csv", b"b"),
        Upload("c.csv", b"c"),
    ]


def test_zips_share_one_allowance(set_limit):
    set_limit("max_unpacked_bytes", 15_000)
    content = zipped({"a.csv": "0" * 10_000})
    assert len(unpack([Upload("one.zip", content)])) == 1
    location, message = refusal(unpack, [Upload("one.zip", content), Upload("two.zip", content)])
    assert location == "two.zip"
    assert "HAZPROBE_MAX_UNPACKED_BYTES" in message


def test_a_zip_that_understates_its_size_is_damaged():
    content = zipped({"a.csv": "0" * 70_000}).replace(
        (70_000).to_bytes(4, "little"), (10).to_bytes(4, "little")
    )
    assert "damaged" in refusal(unpack, [Upload("a.zip", content)]).message


@pytest.mark.parametrize(
    "content",
    [xlsx({"One": [["a"], *[[1]] * 500]}), b"a\n" + b"1\n" * 500, b"a" + b",b" * 50 + b"\n1" * 20],
    ids=["workbook", "long text", "wide text"],
)
def test_a_table_past_the_limit_is_refused(set_limit, content):
    set_limit("max_unpacked_bytes", 20_000)
    assert "HAZPROBE_MAX_UNPACKED_BYTES" in refusal(read_table, Upload("t", content), "a").message


def vast_xlsx():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["CZ900000"] = "a", 1
    return saved_by(book.save)


def far_down_xlsx():
    book = openpyxl.Workbook()
    book.active["A900000"], book.active["Z900000"] = "a", 1
    return saved_by(book.save)


def one_long_text_xlsx():
    return xlsx({"One": [["a" * 30_000]] * 400})


def vast_xls():
    book = xlwt.Workbook()
    sheet = book.add_sheet("One")
    sheet.write(0, 0, "a")
    sheet.write(65_535, 255, 1)
    return saved_by(book.save)


def vast_ods():
    book, sheet, row = OpenDocumentSpreadsheet(), Table(name="One"), TableRow(numberrowsrepeated=90_000)
    row.addElement(TableCell(numbercolumnsrepeated=1000, valuetype="float", value=1))
    sheet.addElement(row)
    book.spreadsheet.addElement(sheet)
    return saved_by(book.write)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the reader's limit on memory")
@pytest.mark.parametrize("make", [vast_xlsx, far_down_xlsx, one_long_text_xlsx, vast_xls, vast_ods])
def test_a_tiny_workbook_of_vast_extent_is_refused(set_limit, make):
    set_limit("max_unpacked_bytes", 2**24)
    content = make()
    assert len(content) < 30_000
    assert "cells" in refusal(read_table, Upload("t", content), "a").message
