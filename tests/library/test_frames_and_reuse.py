"""Data frames in the place of files, and data objects that answer several questions. All data are made up."""

import numpy as np
import pandas as pd
import pytest

import hazprobe
from hazprobe import InputError
from hazprobe.data.hazard.model import BranchEnsemble, StreamedEnsemble

CURVE = {"levels": [0.05, 0.2], "quantity": "annual_rate", "sites": [{"curves": [[0.2, 0.02]]}]}
SEEN = [{"exceedances": 1, "years": 10}]


def test_a_frame_with_too_many_cells_is_refused(set_limit):
    set_limit("max_unpacked_bytes", 10_000)
    with pytest.raises(InputError, match="cells"):
        hazprobe.read_counts(pd.DataFrame({"id": range(10_000), "1800-2010": 0}))


def test_a_frames_fingerprint_follows_its_cells():
    def fingerprint(exceedances):
        seen = pd.DataFrame({"exceedances": [exceedances], "years": [10]})
        result = hazprobe.ontological_test(ensemble={"beta": [1, 9]}, observations=seen)
        return result.settings["files"][0]["sha256"]

    assert fingerprint(1) == fingerprint(1) != fingerprint(2)


def test_a_faulty_model_is_refused_when_it_is_read():
    with pytest.raises(InputError, match="the curve rises"):
        hazprobe.read_hazard_model(CURVE | {"sites": [{"curves": [[0.02, 0.2]]}]})


def test_rows_may_come_from_an_iterator():
    assert len(hazprobe.read_records(iter(SEEN)).to_frame()) == 1


@pytest.mark.parametrize("change", [{"investigation_time": 50}, {"weights": [0.9, 0.1]}])
def test_a_question_may_change_what_was_said_of_a_model(change):
    given = {"probabilities": [0.05, 0.2], "investigation_time": 1}
    reused = hazprobe.ontological_test(hazprobe.read_hazard_model(given), observations=SEEN, ensemble=change)
    assert reused == hazprobe.ontological_test(ensemble=given | change, observations=SEEN)


def test_a_question_may_give_a_model_its_unit():
    model = hazprobe.read_hazard_model(CURVE)
    result = hazprobe.ontological_test(model, observations=SEEN, threshold=0.1, ensemble={"unit": "g"})
    assert result.unit == "g"


def test_a_large_export_forgets_earlier_sites_to_stay_within_the_limit(set_limit):
    set_limit("max_curve_values", 1)
    shared = {"sites": [], "levels": None, "investigation_time": 1, "weights": np.ones(1)}
    reads = []

    def read(sites):
        reads.extend(sites)
        return BranchEnsemble(values=np.full((1, 1, 1), 0.1), **shared)

    ensemble = StreamedEnsemble(read=read, site_values=1, **shared)
    for site in (0, 0, 1, 0):
        ensemble.curves(site)
    assert reads == [0, 1, 0]


def test_records_in_both_the_inputs_and_a_table_are_refused():
    request = {"ensemble": {"beta": [1, 9]}, "observations": SEEN}
    with pytest.raises(InputError, match="is given twice"):
        hazprobe.ontological_test(request, observations=pd.DataFrame(SEEN))


def test_a_vs30_that_is_not_positive_is_unknown():
    seen = pd.DataFrame({"site": ["A", "B"], "vs30": [0, -999], "exceedances": 1, "years": 10})
    assert hazprobe.read_records(seen).to_frame()["vs30"].isna().all()


def test_a_frames_volcano_may_have_as_many_eruptions_as_all_the_others():
    counts = pd.DataFrame({"id": list("ABCDEFGHIJKLM"), "1800-2010": [12] + [1] * 12})
    assert len(hazprobe.posterior(counts=counts, periods=[(1800, 2010, 1)]).volcanoes) == 13


def test_a_long_name_in_a_frame_is_no_remark():
    eruptions = pd.DataFrame({"volcano": ["A"], "year": 1990, "vei": 4})
    volcanoes = pd.DataFrame({"name": ["A", "The small cone on the far side of the old lake"]})
    assert len(hazprobe.read_catalogue(eruptions, volcanoes).volcanoes) == 2


def test_merging_a_repeated_eruption_leaves_its_rows_as_they_were():
    eruptions = pd.DataFrame(
        {"volcano": "A", "eruption number": 7, "start year": 1990, "end year": [1991, 1995], "vei": 4}
    )
    assert hazprobe.read_catalogue(eruptions).eruptions["end"].tolist() == [1991, 1995]


def test_a_volcano_that_is_listed_in_two_groups_is_refused():
    eruptions = pd.DataFrame({"volcano number": 1, "year": [1800, 2010], "vei": 4})
    volcanoes = pd.DataFrame({"volcano number": [1, 1, 2], "setting": ["arc", "rift", "arc"]})
    catalogue = hazprobe.read_catalogue(eruptions, volcanoes)
    with pytest.raises(InputError, match=r"is the same volcano.*setting"):
        hazprobe.posterior(catalogue, periods=[(1800, 2010, 1)], min_vei=4, group_by="setting")
