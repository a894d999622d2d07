import re

import pytest

from hazprobe.io.tables.search import NoTableError, find_table, read_table
from hazprobe.uploads import Upload
from tests.tables.saved import WAYS_TO_SAVE, geojson, refusal, spreadsheet_xml, text_file, xlsx

ROWS = [["Site name", "Years", "Level"], ["Öræfi, west", 35, 0.25], ["Añejo", 2020, -1.125], ["NA", 0, 1e-05]]


def column(text, name="a"):
    return read_table(text_file(text), name).require(name)


@pytest.mark.parametrize("save", [*WAYS_TO_SAVE.values(), geojson], ids=[*WAYS_TO_SAVE, "geojson"])
def test_every_way_of_saving_gives_the_same_table(save):
    table = read_table(Upload("any.name", save(ROWS)), "site_name", "years")
    assert table.require("SITE-NAME").texts() == ["Öræfi, west", "Añejo", None]
    assert table.require("years").integers() == [35, 2020, 0]
    assert table.require("level").numbers() == [0.25, -1.125, 1e-05]


@pytest.mark.parametrize("name", ["饯唱董获饯", "−41", "°µ", "Volcán"])
def test_good_utf8_is_never_taken_for_another_encoding(name):
    assert column(f"a,b\n{name},1\n{name},2\n").texts() == [name, name]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a,b\n1.234,x", [1.234]),
        ("a;b\n1,234;x", [1.234]),
        ("a;b\n1.234;0,5", [1234]),
        ("a;b\n1.234;0.5", [1.234]),
        ("a;b\n1.234;0,5\n2.5;1", [1.234, 2.5]),
        ('a,b\n"1,234",0.5', [1234]),
        ('a,b\n1.234,"0,5"', [1234]),
        ("a\tb\n0.125\tx", [0.125]),
        ("a;b\n1.234.567,5;x\n1\u202f234;x", [1234567.5, 1234]),
        ("a;b\n−1,5E-02;x\n12,5 %;x\n１２;x", [-0.015, 0.125, 12]),
    ],
)
def test_numbers_follow_the_notation_of_their_table(text, expected):
    assert column(text).numbers() == expected


@pytest.mark.parametrize("text", ["a;b\n1.234;x", 'a,b\n"1,234",x', "a\tb\n1.234\tx", "a;b;c\n1,234;0.5;0,5"])
def test_a_number_that_could_be_read_two_ways_is_refused(text):
    location, message = refusal(column(text).numbers)
    assert location == 'table.csv, row 2, column "a"'
    assert "1.234 or 1234" in message


def test_bounds_and_wholeness_settle_what_they_can():
    assert column("a\tb\n37.748\tx").numbers(least=-90, most=90) == [37.748]
    assert column('a,b\n"1,820",x').integers() == [1820]
    assert column("a;b\n1.820;x").integers() == [1820]
    assert "ambiguous" in refusal(column("a;b\n1.000;x").integers).message
    assert "ambiguous" in refusal(column("a;b\n1,500;x").integers).message


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("", "blank is not a zero"),
        ("NA", "blank is not a zero"),
        ("nan", "blank is not a zero"),
        ("2.5", "whole number"),
        ("-1", "0 or more"),
        *((text, "not a number") for text in ("inf", "1e999", "1_0", "10²", "#DIV/0!", "about 2")),
    ],
)
def test_a_bad_count_is_refused_at_its_cell(cell, cause):
    location, message = refusal(column(f"Title\n\nb,A\nx,1\n\ny,{cell}\n").integers, least=0)
    assert location == 'table.csv, row 6, column "A"'
    assert cause in message


@pytest.mark.parametrize("cell", [True, "#REF!"])
def test_a_workbooks_truth_values_and_errors_are_not_numbers(cell):
    table = read_table(Upload("t.xlsx", xlsx({"One": [[], ["", "a"], ["", 1], ["", cell]]})), "a")
    location, message = refusal(table.require("a").numbers)
    assert location == 't.xlsx, row 4, column "a"'
    assert "not a number" in message


@pytest.mark.parametrize("text", ["a,b\n1,2\n10,25,3\n", "a,b,note\n1,2,\n10,25,3,\n"])
def test_an_unquoted_decimal_comma_is_refused(text):
    location, message = refusal(column, text)
    assert location == "table.csv, row 3"
    assert "decimal comma" in message


def test_a_stray_quote_swallows_no_rows():
    assert refusal(column, 'a,b\n1,"x\n2,y\n3,z\n').location == "table.csv, row 2"


def test_titles_are_kept_and_notes_and_repeated_headers_skipped():
    table = read_table(text_file("# time=50.0, imt='PGA'\na,b\n1,2,\na,b\n3,4,\nSource: made up\n"), "a")
    assert table.title == ["# time=50.0, imt='PGA'"]
    assert table.require("a").integers() == [1, 3]


def test_headers_can_be_numbers():
    table = find_table(text_file("weight;0,1;2\n1;0,5;0,25\n"), lambda row: "weight" in row, "a weight")
    assert [column.header_number() for column in table.columns] == [None, 0.1, 2]


def test_a_repeated_header_is_refused_only_if_it_is_needed():
    table = read_table(text_file("a,Error,error\n1,2,3\n"), "a")
    assert "2 columns" in refusal(table.find, "error").message


def test_two_sheets_that_fit_are_refused_unless_one_is_hidden():
    sheets = {"Old": [["a"], [1]], "New": [["a"], [2]]}
    assert '"Old", "New"' in refusal(read_table, Upload("t.xlsx", xlsx(sheets)), "a").message
    assert read_table(Upload("t.xlsx", xlsx(sheets, hidden=["Old"])), "a").require("a").integers() == [2]


def test_a_missing_column_is_named_beside_those_found():
    with pytest.raises(NoTableError, match=r'"years".*Row 2 has "site", "yrs"'):
        read_table(text_file("Title\nsite,yrs\nx,1\n"), "site", "years")


def test_a_long_xml_sheet_loses_no_row_between_its_pieces():
    content = spreadsheet_xml(
        {"List": [["a", "b"], *([number, "x"] for number in range(4000))], "More": [["c"]]}
    )
    for placed in (content, re.sub(rb' ss:Index="\d"', b"", content)):
        assert read_table(Upload("t.xls", placed), "a").require("a").integers() == list(range(4000))


def test_the_smithsonians_unescaped_xml_is_read_whole():
    content = spreadsheet_xml({"List": [["a", "b"], ["crust (< 15 km) & more", 2]]})
    table = read_table(Upload("t.xls", content.replace(b"&lt;", b"<").replace(b"&amp;", b"&")), "a")
    assert [column.texts() for column in table.columns] == [["crust (< 15 km) & more"], ["2"]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\n<!DOCTYPE html><html><body>Error</body></html>", "web page"),
        (b"<?xml version='1.0'?><ExceptionReport/>", "is XML"),
        (b"", "empty"),
        (b"a,b\n", "no rows of data"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "neither a workbook nor text"),
        (b"\xd0\xcf\x11\xe0 and no more", "damaged"),
        (xlsx({"One": [["a"], [1]]})[:900], "cut short"),
        (spreadsheet_xml({"One": [["a"], [1], [2]]})[:-40], "ends in the middle"),
        (geojson([["a"], [1]], numberMatched=50), "only 1 of the 50"),
        (b'{"a": 1}', "GeoJSON"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_a_whole_table_is_called_what_it_is(content, cause):
    location, message = refusal(read_table, Upload("t.xls", content), "a")
    assert location == "t.xls"
    assert cause in message


@pytest.mark.parametrize("text", ["a<b", "x <LOD y", "AT&T; &nbsp;", "1 < 2 <! 3"])
def test_xml_text_that_only_looks_like_a_tag_stays_text(text):
    content = spreadsheet_xml({"List": [["a", "b"], ["TEXT", 2]]}).replace(b"TEXT", text.encode())
    assert [column.texts() for column in read_table(Upload("t.xls", content), "a").columns] == [[text], ["2"]]


@pytest.mark.parametrize(
    "broken", [b">x<br></Data>", b">x</Dat>", b">x", b"x</Data>", b">x</Data></Row>", b"><!-- x</Data>"]
)
def test_a_broken_xml_tag_is_refused_only_in_the_sheet_that_is_read(broken):
    sheets = {"List": [["a", "b"], ["w", 1], ["x", 2], ["y", 3]], "More": [["c"], [4]]}
    upload = Upload("t.xls", spreadsheet_xml(sheets).replace(b">x</Data>", broken))
    assert refusal(read_table, upload, "a").location == 't.xls, sheet "List", row 3'
    assert read_table(upload, "c").require("c").integers() == [4]


def test_a_long_text_that_breaks_off_within_a_row_is_refused():
    whole = "a,b,c\n" + "1,1883,x\n" * 10
    location, message = refusal(column, f"{whole}1,18")
    assert location == "table.csv, row 12"
    assert "cut short" in message
    for ending in ("1,18\n", "1,18,", "1,18\n1,18", "Total,10", "Made up for a test"):
        assert column(whole + ending).texts()[:10] == ["1"] * 10


def test_a_caller_may_allow_a_table_with_no_rows():
    table = read_table(text_file("a,b\n"), "a", may_be_empty=True)
    assert (len(table), table.require("a").numbers()) == (0, [])


def test_the_sheet_with_the_header_is_read_and_two_such_sheets_are_refused():
    numbers = [[number] for number in range(200)]
    sheets = {"One": [["a"], *numbers], "Two": [*numbers[:55], ["b"], *numbers], "Small": [["c"], [1]]}
    upload = Upload("t.xlsx", xlsx(sheets))
    for name, expected in (("a", range(200)), ("b", range(200)), ("c", [1])):
        assert read_table(upload, name).require(name).integers() == list(expected)
    assert '"One", "Two"' in refusal(read_table, upload, ("a", "b")).message


def checked(text):
    table = read_table(text_file(text), "a", "b")
    both = [table.require("a"), table.require("b")]
    table.check_totals(down=both, across=both)
    return table


def test_totals_and_subtotals_are_never_counted():
    table = checked(
        "n,a,b,SUM\nSumbing,1,2,3\nx,3,4,7\nJava Total,4,6,10\ny,1,0,1\nSubtotal,1,0,1\nTotal:,5,6,11\n"
    )
    assert [column.header for column in table.columns] == ["n", "a", "b"]
    assert table.require("n").texts() == ["Sumbing", "x", "y"]


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("a,b,Total\n1,2,3\n300,400,701\n", 'row 3, column "Total"'),
        ("n,a,b\nx,1,2\ny,3,4\nSum,4,7\n", 'row 4, column "b"'),
        ("n,a,b,Sum\nx,1,2,3\ny,3,4,7\nSum,4,6,11\n", 'row 4, column "Sum"'),
    ],
)
def test_a_wrong_total_is_refused(text, place):
    assert refusal(checked, text).location == f"table.csv, {place}"


def test_a_total_of_fractions_may_be_rounded():
    assert len(checked("n,a,b\nx,0.333,1\ny,0.333,1\nz,0.333,1\nTotal,1,3\n")) == 3
