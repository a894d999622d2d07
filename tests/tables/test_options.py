"""The request's `tables`, and the rules that every reader applies to rows and columns."""

import pytest

from hazprobe.inputs.tables import TableOptions
from hazprobe.io.tables.accounting import account_for_columns, warn_of_unused
from hazprobe.io.tables.options import guided
from hazprobe.io.tables.search import read_table
from hazprobe.uploads import Upload, file_digests
from tests.tables.saved import WAYS_TO_SAVE, cells_of, refusal

TEXT = "Station,Location,Period,value,PGA\nA,20,0.2,9,1\nB,10,0.2,9,2\nC,21,1.5,9,3\nD,,1.5,9,4\n"


def read(content=TEXT, **options):
    upload = Upload("t.csv", content.encode() if isinstance(content, str) else content)
    return read_table(
        guided({"series": [upload]}, {"series": TableOptions(**options)})["series"][0], "station"
    )


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
def test_rows_are_chosen_and_columns_mapped_however_the_file_is_saved(way):
    table = read(
        WAYS_TO_SAVE[way](cells_of(TEXT)), columns={"value": "pga"}, where={"location": "2*", "Period": 0.2}
    )
    assert (table.require("value").numbers(), table.unselected) == ([1], 3)


@pytest.mark.parametrize(("wanted", "stations"), [([10, 21], "BC"), ("", "D"), ("?0", "AB")])
def test_where_takes_a_list_a_blank_or_a_pattern(wanted, stations):
    assert read(where={"Location": wanted}).require("station").texts() == list(stations)


def test_an_ignored_column_is_absent_and_an_option_without_effect_says_so():
    table = read(ignore=["value", "Notes"], where={"Station": ["A", "Z"]})
    assert table.find("value") is None
    assert [notice.message for notice in warn_of_unused(table)] == [
        'tables.series.ignore has no effect for "Notes", which t.csv lacks.',
        'In tables.series.where.Station, "Z" matches no row of t.csv.',
    ]


@pytest.mark.parametrize(
    ("options", "place"),
    [
        ({"columns": {"value": "PGV"}}, "tables.series.columns.value"),
        ({"columns": {"valeu": "PGA"}}, "tables.series.columns.valeu"),
        ({"where": {"Network": "NZ"}}, "tables.series.where.Network"),
        ({"where": {"Location": "3*"}}, "tables.series.where.Location"),
    ],
)
def test_options_that_do_not_fit_the_file_are_refused(options, place):
    assert refusal(lambda: account_for_columns(read(**options), [], [])).location == place


def test_options_for_a_part_that_was_not_sent_are_refused():
    assert refusal(guided, {}, {"series": TableOptions()}).location == "tables.series"


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("station,n,years\nALFA,1,40\nBRAV,1,30\nSUMS,2,25\n", 3),
        ("station,lat,n\nAlfa,41,1\nBrav,42,1\nSums,43,2\n", 3),
        ("station,year,n\nSUMS,2001,1\nSUMS,2002,1\n", 2),
        ("station,n,years\nALFA,1,40\nBRAV,1,30\nSUM,2,70\n", 2),
        ("station,n,years\nALFA,1,40\nBRAV,1,30\nTOTAL,2,71\n", 2),
    ],
)
def test_a_station_may_be_named_like_a_total(text, rows):
    assert len(read(text)) == rows


@pytest.mark.parametrize("text", ["site,n\nAlfa,2020,1,x,,y\n", "Alfa,2020,1\nBrav,2021,0\n"])
def test_a_row_of_data_is_never_quoted_as_the_header(text):
    assert "Alfa" not in refusal(read, text).message


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("mac-roman", ["Grande Chaudière", "Cerro Limón"]),
        ("cp1252", ["Volcán Norte"]),
        ("cp1251", ["Северная", "Южная сопка"]),
        ("cp932", ["富士山", "桜島", "浅間山"]),
    ],
)
def test_older_encodings_are_read_and_named(encoding, names):
    content = "\r".join(["station,n", *(f"{name},1" for name in names)]).encode(encoding)
    assert read(content).require("station").texts() == names
    assert file_digests({"series": [Upload("t.csv", content)]})[0].encoding == encoding


def test_a_table_is_not_read_far_past_its_limit_on_rows():
    upload = Upload("t.csv", b"a,b\n" + b"1,2\n" * 102_000 + b"1,2,3,4\n")
    assert "HAZPROBE_MAX_COUNT_ROWS" in refusal(read_table, upload, "a", limit="max_count_rows").message
