"""Text that would swell is refused before it does. The limit is 16 MiB here, so the files are small."""

import json
import tracemalloc
from collections import deque

import pytest

from hazprobe.errors import InputError
from hazprobe.io.hazard.nrml import nrml_layers
from hazprobe.io.hazard.usgs import usgs_layers
from hazprobe.io.swelling import MOST_NAMES
from hazprobe.io.tables.formats import sheets_of
from hazprobe.io.tables.search import first_rows, read_table
from hazprobe.processes.execution import Execution, read_execution
from hazprobe.processes.registry import PROCESSES
from hazprobe.schema import validate
from hazprobe.uploads import Upload
from tests.tables.hollow import (
    EMPTY_FEATURE,
    FULL_CELL,
    geojson,
    nrml,
    ods,
    spreadsheet_ml,
    station_xml,
    xlsx,
)
from tests.tables.saved import refusal

LIMIT = 2**24
SETTING = "HAZPROBE_MAX_UNPACKED_BYTES"
FAR_CELL = b'<Row><Cell ss:Index="16000"><Data>a</Data></Cell></Row>'


@pytest.fixture(autouse=True)
def _small_limit(set_limit):
    set_limit("max_unpacked_bytes", LIMIT)


def body(item, count, name=b"counts"):
    return b'{"%b": [%b]}' % (name, b",".join([item] * count))


def read_body(text):
    return read_execution(Execution, text, "body", bare=True)


def read_rows(content):
    for sheet in sheets_of(Upload("table", content)):
        deque(sheet.rows(), 0)


def own_columns(count):
    features = [{"properties": {f"column {number}": 1}} for number in range(count)]
    return json.dumps({"features": features}).encode()


@pytest.mark.parametrize("item", [b"{}", b"[]", b'"ab"', b"0.1", b"null", b'{"a":0}', b"[[0]]"])
def test_a_body_of_tiny_values_is_refused_before_they_are_built(item):
    text = body(item, 600_000)

    tracemalloc.start()
    found = refusal(read_body, text)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    assert SETTING in found.message
    assert peak < 2 * len(text)


HOLLOW = {
    "empty features": (lambda: geojson(EMPTY_FEATURE, 100_000), "JSON values"),
    "a few empty features": (lambda: geojson(EMPTY_FEATURE, 3), "none has properties"),
    "features with a column each": (lambda: own_columns(1000), "spans more cells"),
    "a row of many tags": (lambda: spreadsheet_ml(b"<Row>%b</Row>" % (FULL_CELL * 16_000)), "other tags"),
    "tags between rows": (lambda: spreadsheet_ml((b"<Row/>" + b"<a/>" * 100) * 1000), "other tags"),
    "empty rows": (lambda: spreadsheet_ml(b"<Row/>" * 30_000), "other tags"),
    "rows of empty cells": (
        lambda: spreadsheet_ml(b"<Row>%b</Row>" % (b"<Cell/>" * 100) * 400),
        "other tags",
    ),
    "cells far to the right": (lambda: spreadsheet_ml(FAR_CELL * 100), "spans more cells"),
    "empty sheets": (lambda: spreadsheet_ml(b"", sheets=1001), "more sheets"),
    "bare ampersands": (lambda: spreadsheet_ml(b"&" * 2**21), "broken"),
    "StationXML's attributes": (lambda: station_xml(b'<a b="" c="" d=""/>' * 20_000), "tags and attributes"),
    "stations without codes": (lambda: station_xml(b"<Station/>" * 2000), "no codes"),
    "xlsx": (lambda: xlsx(b"<c/>", 1000, 500), "other tags"),
    "ods": (lambda: ods(b"<table:table-cell/>", 1000, 500), "other tags"),
}


@pytest.mark.parametrize("kind", HOLLOW)
def test_a_hollow_table_is_refused_with_its_cause(kind):
    make, cause = HOLLOW[kind]

    assert cause in refusal(read_rows, make()).message


def test_the_search_for_a_header_is_bounded_over_all_sheets():
    assert SETTING in refusal(first_rows, Upload("table", spreadsheet_ml(FAR_CELL * 2, sheets=20))).message


def test_hollow_curves_are_refused_with_their_cause(set_limit):
    class Every:
        def is_chosen(self, _):
            return True

    def refused(layers, content):
        return refusal(list, layers(Upload("curves", content), Every())).message

    assert SETTING in refused(nrml_layers, nrml(b"<a/> " * 100_000))
    assert SETTING in refused(usgs_layers, body(b"{}", 100_000, b"response"))
    set_limit("max_curve_values", 1000)
    assert "HAZPROBE_MAX_CURVE_VALUES" in refused(nrml_layers, nrml(b"<poEs>%b</poEs>" % (b"0 " * 600) * 2))


def test_a_workbook_may_be_far_larger_than_what_is_held_of_it():
    header = b"<Row><Cell><Data>a</Data></Cell></Row>"
    content = spreadsheet_ml(header + b"<Row>%b</Row>\n" % FULL_CELL * 15_000)

    assert len(read_table(Upload("table", content), "a")) == 15_000


def test_names_and_rows_are_bounded_by_their_number(set_limit):
    names = json.dumps({f'{number}"': 0 for number in range(MOST_NAMES + 100)}).encode()
    assert "different field names" in refusal(read_body, names).message

    for setting in ("max_years", "max_branches", "max_count_rows"):
        set_limit(setting, 100)
    assert len(read_body(body(b"0", 400)).inputs["counts"]) == 400
    for text in (body(b"0", 401), body(b'{"eruptions": [{}, {}]}', 150)):
        assert "HAZPROBE_MAX_COUNT_ROWS" in refusal(read_body, text).message


def test_far_too_many_volcanoes_are_refused_before_any_is_checked():
    found = refusal(validate, PROCESSES["eruption-outlook"].request_model, {"volcanoes": [{}] * 100_001})

    assert "HAZPROBE_MAX_DATED_VOLCANOES" in found.message


@pytest.mark.parametrize(("rows", "faults"), [(3, 3), (20_000, 1)])
def test_a_long_list_stops_at_its_first_fault_and_a_short_one_names_them_all(rows, faults):
    inputs = {"counts": [{"eruptions": [None] * rows}], "periods": [{"start": 1, "end": 2, "recording": 1}]}

    with pytest.raises(InputError) as raised:
        validate(PROCESSES["posterior"].request_model, inputs)

    assert [place for place, _ in raised.value.problems] == [
        f"counts[0].eruptions[{n}]" for n in range(faults)
    ]
