"""Made-up fields, read in pieces of a few rows."""

import numpy as np
import pandas as pd
import pytest

from hazprobe.errors import InputError
from hazprobe.io.hazard import fields
from hazprobe.processes.arguments import read_uploads
from hazprobe.uploads import Upload
from tests.tables.saved import zipped

VALUES = np.random.default_rng(0).random(2000).round(6)
ROWS = "".join(f"{row // 2},{value},{row % 2}\r\n" for row, value in enumerate(VALUES))


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr("hazprobe.io.tables.long_table._LETTERS_AT_ONCE", 1000)


def above(level, rows=ROWS):
    files = {
        "gmf-data.csv": f"event_id,gmv_PGA,site_id\r\n{rows}",
        "events.csv": "event_id,rlz_id\n" + "".join(f"{event},0\n" for event in range(1000)),
        "sitemesh.csv": "site_id,lon,lat\n0,10,45\n1,11,45\n",
    }
    return fields.FieldExport([Upload("all.zip", zipped(files))]).above("PGA", np.full(2, level), [0])


def test_the_limits_count_the_values_that_are_kept(set_limit):
    set_limit("max_file_bytes", 10_000)
    set_limit("max_unpacked_bytes", 10_000)
    set_limit("max_curve_values", 1200)
    assert above(0.5).values.tolist() == VALUES[VALUES > 0.5].tolist()
    with pytest.raises(InputError, match="values above the stations' thresholds"):
        above(0.1)
    set_limit("max_curve_values", 999)
    with pytest.raises(InputError, match="1,000 events"):
        above(0.9)


def test_a_row_without_end_is_not_gathered():
    with pytest.raises(InputError, match="a row without end"):
        above(0.5, ROWS + "0" * 20_000)


def above_in_frames(values, events=(0, 1), listed=2):
    frames = [
        pd.DataFrame({"event_id": events, "gmv_PGA": values, "site_id": 0}),
        pd.DataFrame({"event_id": [0, 1], "rlz_id": 0}).head(listed),
        pd.DataFrame({"site_id": [0], "lon": 10, "lat": 45}),
    ]
    return fields.FieldExport(read_uploads({"fields": frames})["fields"]).above("PGA", np.zeros(1), [0])


def test_every_row_of_a_data_frame_is_read():
    assert above_in_frames([0.3, 0.4]).values.tolist() == [0.3, 0.4]


def test_a_word_among_a_data_frames_values_is_refused():
    with pytest.raises(InputError, match="no plain number"):
        above_in_frames([0.3, "strong"])


@pytest.mark.parametrize("event", [0.5, np.nan])
def test_an_event_that_is_no_whole_number_is_not_taken_for_another(event):
    with pytest.raises(InputError, match=r"data frame 1.*event_id.*no whole number"):
        above_in_frames([0.3, 0.4], [0, event])


def test_an_empty_data_frame_of_events_is_refused():
    with pytest.raises(InputError, match="no events"):
        above_in_frames([0.3, 0.4], listed=0)
