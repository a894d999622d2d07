"""Data frames in the place of files, and data objects that answer several questions. All data are made up."""

import numpy as np
import pandas as pd
import pytest

import hazprobe
from hazprobe import InputError
from hazprobe.data.hazard.model import BranchEnsemble, StreamedEnsemble
from hazprobe.models import PosteriorResult
from hazprobe_cli.client import Client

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


@pytest.mark.parametrize(
    "change", [{"investigation_time": 50}, {"investigation_time": 1, "weights": [0.9, 0.1]}]
)
def test_a_model_that_was_read_gives_each_question_its_own_curves(change):
    given = {"probabilities": [0.05, 0.2]}
    model = hazprobe.read_hazard_model(given)
    hazprobe.ontological_test(model, observations=SEEN, investigation_time=1)
    reused = hazprobe.ontological_test(model, observations=SEEN, ensemble=change)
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


def test_a_repeated_eruption_is_shown_once_with_its_last_end():
    eruptions = pd.DataFrame(
        {"volcano": "A", "eruption number": 7, "start year": 1990, "end year": [1991, 1995], "vei": 4}
    )
    assert hazprobe.read_catalogue(eruptions).eruptions["end_year"].tolist() == [1995]


def test_a_volcano_that_is_listed_in_two_groups_is_refused():
    eruptions = pd.DataFrame({"volcano number": 1, "year": [1800, 2010], "vei": 4})
    volcanoes = pd.DataFrame({"volcano number": [1, 1, 2], "setting": ["arc", "rift", "arc"]})
    catalogue = hazprobe.read_catalogue(eruptions, volcanoes)
    with pytest.raises(InputError, match=r"is the same volcano.*setting"):
        hazprobe.posterior(catalogue, periods=[(1800, 2010, 1)], min_vei=4, group_by="setting")


@pytest.mark.parametrize("label", ["All", None])
def test_the_row_of_sums_that_pandas_adds_is_no_volcano(label):
    counts = pd.DataFrame({"id": [*"abcd", label], "1800-2010": [1, 0, 2, 3, 6]})
    with pytest.raises(InputError, match="equals the sum of the other rows"):
        hazprobe.posterior(counts=counts, periods=[(1800, 2010, 1)])


@pytest.mark.parametrize("header", ["years observed", "years observed 1800-2010"])
def test_counts_that_are_read_from_their_own_frame_give_the_same_answer(header):
    given = {"id": list("ABC"), "1800-2010": [3, 0, 1], header: [30, 20, 25], "later eruptions": [1, 0, 0]}
    counts = hazprobe.read_counts(pd.DataFrame(given))
    first, again = (
        hazprobe.forecast_test(each, periods=[(1800, 2010, 1)], later=(2011, 2020, 1))
        for each in (counts, hazprobe.read_counts(counts.to_frame()))
    )
    assert first.model_dump(exclude={"settings"}) == again.model_dump(exclude={"settings"})


def test_a_catalogue_that_is_read_from_its_own_frames_has_the_same_eruptions():
    eruptions = pd.DataFrame(
        {
            "volcano number": [1, 1, 2, 2],
            "volcano name": "Twin",
            "eruption number": [7, 7, 8, 9],
            "eruption category": ["Confirmed", "Confirmed", "Uncertain", "Confirmed"],
            "start year": [1990, 1990, -350, 2005],
            "end year": ["1991", "1995", "", "continuing"],
            "vei": [4, 4, None, 2],
        }
    )
    first = hazprobe.read_catalogue(eruptions, pd.DataFrame({"volcano number": [1, 2], "name": "Twin"}))
    again = hazprobe.read_catalogue(first.eruptions, first.volcanoes)

    assert again.eruptions_by("vei", False) == [
        (0, 1990, 4, None, 1995),
        (1, -350, None, "uncertain", None),
        (1, 2005, 2, None, np.inf),
    ]


def test_a_question_may_repeat_the_unit_that_records_were_read_in_but_not_change_it():
    series, ran = [{"year": 2000, "value": 0.2}], [{"start": 1981, "end": 2020}]
    records = hazprobe.read_records(series=series, operating=ran, unit="cm/s2")
    model = hazprobe.read_hazard_model(CURVE, unit="g")

    assert hazprobe.ontological_test(model, records, threshold=0.1, unit="cm/s2").tests[0].exceedances == 0
    with pytest.raises(InputError, match="unit: was settled when the Records was read"):
        hazprobe.ontological_test(model, records, threshold=0.1, unit="g")


def test_a_typed_catalogue_reaches_a_service_for_a_question_on_counts(service):
    years = {"A": [1805, 1900, 2008], "B": [1850], "C": []}
    catalogue = hazprobe.read_catalogue(
        [{"id": name, "eruptions": [{"year": year, "vei": 4} for year in own]} for name, own in years.items()]
    )
    asked = {"periods": [(1800, 2010, 1)], "min_vei": 4}
    with Client(service.url) as client:
        served = client.submit("posterior", catalogue, **asked).wait().result(PosteriorResult)
    assert served.forecast == hazprobe.posterior(catalogue, **asked).forecast


def test_a_flatfiles_frame_has_its_ground_motions():
    flatfile = pd.DataFrame(
        {"CuspID": [1], "SiteCode": "A", "Origin_time": "2010-09-03T16:35:41", "PGA_RotD50": 0.3}
    )
    records = hazprobe.read_records(series=flatfile, operating=[{"site": "A", "start": 2000, "end": 2020}])
    assert records.to_frame()["PGA_RotD50"].tolist() == [0.3]


def test_a_model_whose_curves_are_not_chosen_says_what_its_sites_need():
    curves = pd.DataFrame({"imt": ["PGA", "SA(1.0)"], "branch": "a", "weight": 1, "0.1": 0.2, "0.2": 0.1})
    with pytest.raises(InputError, match="imt"):
        _ = hazprobe.read_hazard_model(curves, investigation_time=1).sites


@pytest.mark.parametrize("kind", ["float16", "float32"])
def test_a_narrow_float_keeps_the_value_that_was_typed(kind):
    series = pd.DataFrame({"year": [2000], "value": np.array([0.15], kind)})
    records = hazprobe.read_records(series=series, operating=[{"start": 1981, "end": 2020}])
    assert records.to_frame()["value"].tolist() == [0.15]


def test_no_counts_are_refused():
    with pytest.raises(InputError, match="counts: is needed"):
        hazprobe.read_counts(None)
