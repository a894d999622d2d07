from datetime import UTC, date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hazprobe.io.tables.dates import date_starting, moments_in
from hazprobe.io.tables.search import read_table
from hazprobe.uploads import Upload
from tests.tables.saved import delimited, refusal, xlsx


def moments(*cells, save=delimited):
    content = save([["when", "other"], *([cell, "x"] for cell in cells)])
    return moments_in(read_table(Upload("t.csv", content), "when").require("when"))


@pytest.mark.parametrize(
    ("year", "texts"),
    [
        (1883, "1883|1883.0|AD 1883|1883 C.E.|c. 1883|circa 1883 CE|~1883|1883?|1883 ± 5|mid-1883"),
        (1883, "1883-08-27|1883/8/27|1883-08|18830827|27.08.1883|8/27/1883|01/02/1883|1883-00-00"),
        (1883, "27 Aug 1883|August 27th, 1883|1883 Aug 27|Sept. 1883|27-Okt-1883|27 août 1883"),
        (
            -1650,
            "-1650|−1650|1650 BCE|1650BC|BCE 1650|B.C.E. 1650|c. 1650 B.C.|-1650-01-01|1650 BCE ± 50 years",
        ),
        (79, "79|AD 79|0079-08-24|24 August 79 AD"),
        (1883.65, "1883.65"),
    ],
)
def test_a_year_is_read_however_it_is_written(year, texts):
    assert {text: moments(text)[0].year for text in texts.split("|")} == dict.fromkeys(texts.split("|"), year)


@pytest.mark.parametrize(
    "text",
    ["before 1650", "Maybe 1650", "Decade 1650", "BP 1650", "1650 BP", "27/08/83", "1883-13-01", "1650-1700"],
)
def test_what_is_no_date_is_refused(text):
    location, message = refusal(moments, "1900", text)
    assert (location, "is not a year or a date" in message) == ('t.csv, row 3, column "when"', True)


@settings(max_examples=50, derandomize=True)
@given(st.datetimes(min_value=datetime(1000, 1, 1), max_value=datetime(9998, 1, 1), timezones=st.just(UTC)))
def test_a_time_is_its_share_of_its_year(time):
    """Reference: the standard library's differences of times."""
    first, after = (datetime(time.year + step, 1, 1, tzinfo=UTC) for step in (0, 1))
    [moment] = moments(time.isoformat())
    assert moment.year == time.year
    assert (
        moment.start == moment.end == pytest.approx(time.year + (time - first) / (after - first), abs=1e-10)
    )


def test_a_year_a_month_and_a_day_last_to_their_ends():
    assert [moment and moment.end for moment in moments("2019", "Dec 2019", "2019-12-31", "")] == [
        *[2020] * 3,
        None,
    ]


def test_the_column_shows_whether_day_or_month_comes_first():
    assert moments("01/02/2001", "27/08/2001")[0] == moments("2001-02-01")[0]
    assert moments("01/02/2001", "08/27/2001")[0] == moments("2001-01-02")[0]
    assert moments("01/02/2001")[0].precision == "year"


def test_a_workbooks_own_dates_are_read():
    found = moments(
        date(1991, 6, 15), datetime(1991, 6, 15, 13, 42), 19910615, save=lambda rows: xlsx({"A": rows})
    )
    assert found == moments("1991-06-15", "15 Jun 1991 1:42 PM", "1991-06-15")


@pytest.mark.parametrize("text", ["05 Mar 2020 at 08:30 AM", "March 5, 2020.", "2020-03-05T17:03:00.000Z"])
def test_a_date_is_found_at_the_start_of_prose(text):
    assert date_starting(text) == date(2020, 3, 5)
