import pytest

from hazprobe.processes.eruptions import POSTERIOR, VERIFICATION
from hazprobe.uploads import Upload
from tests.processes.readers.jobs import PERIODS, prepare
from tests.tables.saved import refusal

COUNTS = "1600-1799,1800-2010\n0,1\n"
ERUPTIONS = "volcano,year,vei\nAlpha,1900,4\n"
INLINE = [{"eruptions": [0, 1]}]
OPTIONS = {"min_vei": 4, "population_size": 3}


@pytest.mark.parametrize(
    ("files", "inputs", "place"),
    [
        ({}, {}, "counts"),
        ({"counts": COUNTS}, {"counts": INLINE}, "counts"),
        ({"counts": COUNTS, "eruptions": ERUPTIONS}, {"catalogue": OPTIONS}, "counts"),
        ({"eruptions": ERUPTIONS}, {"counts": INLINE, "catalogue": OPTIONS}, "counts"),
        ({}, {"counts": INLINE, "catalogue": OPTIONS}, "catalogue"),
        ({"counts": COUNTS}, {"catalogue": OPTIONS}, "catalogue"),
        ({"eruptions": ERUPTIONS}, {}, "catalogue"),
        ({"eruptions": ERUPTIONS}, {"catalogue": OPTIONS, "recording_by_group": True}, "catalogue.group_by"),
        ({"counts": COUNTS, "volcanoes": "name\nAlpha\n"}, {}, "volcanoes"),
        ({"counts": COUNTS}, {"periods": [{"start": 1600}]}, "periods[0].end"),
        ({"counts": COUNTS}, {"horizon": 5}, "horizon"),
    ],
)
def test_data_comes_from_one_source_with_the_options_that_fit_it(files, inputs, place):
    assert refusal(prepare, files, **inputs).location == place


@pytest.mark.parametrize(
    "inputs", [{"counts": [3]}, {"counts": "a.csv"}, {"counts": {}}, {"tables": {"a": {"where": {"b": {}}}}}]
)
def test_no_refusal_names_a_python_class(inputs):
    assert refusal(prepare, {}, **inputs).message.startswith("must be a")


def test_a_process_may_need_no_counts():
    assert VERIFICATION.prepare({"periods": PERIODS, "volcanoes": 5}, {}).request.counts is None


def test_a_job_survives_its_journey_as_json():
    job = prepare({"eruptions": ERUPTIONS}, catalogue=OPTIONS)
    assert type(job).model_validate_json(job.model_dump_json()) == job
    assert [file.part for file in job.files] == ["eruptions"]


def gvp_job(folder, names, **options):
    uploads = {part: [Upload(name, (folder / name).read_bytes())] for part, name in names.items()}
    return POSTERIOR.prepare({"periods": PERIODS, "catalogue": {"min_vei": 4, **options}}, uploads)


# The expected figures come with the reference data, and were counted without this reader.
@pytest.mark.parametrize(
    ("folder", "eruptions", "volcanoes", "expected"),
    [
        ("gvp-4.8.6", "eruption_list.csv", "GVP_Volcano_List_Holocene.xls", (688, 608, [45, 90])),
        ("gvp-4.8.6", "eruption_list.csv", "GVP_Volcano_List_Holocene.xls.csv", (688, 608, [45, 90])),
        ("gvp-4.9.3", "GVP_Eruption_Results.xlsx", "GVP_Volcano_List.xlsx", (685, 606, [45, 89])),
        ("gvp-odd", "tidytuesday-eruptions.csv", "tidytuesday-volcano.csv", (461, 397, [40, 73])),
    ],
)
def test_the_smithsonians_own_files(reference_data, folder, eruptions, volcanoes, expected):
    names = {"eruptions": eruptions, "volcanoes": volcanoes}
    rows = gvp_job(reference_data / "data" / folder, names, volcano_types=["stratovolcano"]).request.counts
    totals = [sum(column) for column in zip(*(row.eruptions for row in rows), strict=True)]
    assert (len(rows), sum(not any(row.eruptions) for row in rows), totals) == expected


def test_a_quarter_of_the_stratovolcanoes_had_a_large_eruption_by_2010(reference_data):
    names = {"eruptions": "eruption_list.csv", "volcanoes": "GVP_Volcano_List_Holocene.xls"}
    job = gvp_job(
        reference_data / "data/gvp-4.8.6", names, volcano_types=["stratovolcano"], population="erupted"
    )
    assert len(job.request.counts) == 164  # Sinabung and Nabro came later.


def test_the_web_services_list_since_1960_serves_for_those_years_alone(reference_data):
    files = {
        "eruptions": (reference_data / "data/gvp-odd/E3WebApp_Eruptions1960.csv").read_bytes(),
        "volcanoes": (reference_data / "data/gvp-4.8.6/GVP_Volcano_List_Holocene.xls.csv").read_bytes(),
    }

    def job(start):
        return prepare(
            files, catalogue={"min_vei": 4}, periods=[{"start": start, "end": 2017, "recording": 1}]
        )

    assert job(1960).intake.counted > 0
    assert "starts in 1960" in refusal(job, 1955).message
