"""Every volcano and eruption here is made up."""

import pytest

from hazprobe.data.eruptions.selection import Selection
from hazprobe.inputs.eruptions.catalogue import AnySizeOptions
from hazprobe.inputs.eruptions.counts import Span
from hazprobe.io.eruptions.catalogue import catalogue_in
from hazprobe.uploads import Upload
from tests.processes.readers.jobs import LATER, PERIODS, codes, prepare
from tests.tables.saved import WAYS_TO_SAVE, cells_of, geojson, refusal, xlsx

VOLCANOES = """Volcano Number,Volcano Name,Country,Primary Volcano Type,Region,Latitude,Longitude
900010,Álpha,Norland-Sudia,Stratovolcano(es),North,10.125,20.5
900020,Beta,Norland,Stratovolcano?,North,11,21
900030,Beta,Sudia,Stratovolcano,South,-12,22
900040,Gamma,Sudia,Caldera,South,-13,23
900050,Delta,Sudia,Stratovolcano,South,-14,24
"""
ERUPTIONS = """Volcano Number,Volcano Name,Eruption Number,Eruption Category,VEI,VEI Modifier,Start Year
900010,Old name,1,Confirmed Eruption,4,?,1600
900010,Álpha,2,Confirmed Eruption,5,,1799
900010,Álpha,2,Confirmed Eruption,4,+,2010
900010,Álpha,2,Confirmed Eruption,4,+,2010
900010,Álpha,3,Confirmed Eruption,3,,1900
900010,Álpha,4,Confirmed Eruption,,,1901
900010,Álpha,5,Confirmed Eruption,4,,
900010,Álpha,6,Confirmed Eruption,4,,2011
900020,Beta,7,Uncertain Eruption,4,,1850
900020,Beta,8,Discredited Eruption,4,,1851
900030,Beta,9,Confirmed Eruption,6,,-4040
900040,Gamma,10,Confirmed Eruption,6,,1883
900050,Delta,11,Confirmed Eruption,4,,2015
900090,Beta,12,Confirmed Eruption,4,,1950
"""
LAMEVE = """\
Volcano Name,VNUM,Region,Volcano Type,Unit name,Eruption start year,Year BP,Error,Magnitude,Error,VEI
Alpha,900010,North,Stratovolcano,A1,1815,140,0,6.9,0.1,7
Alpha,900010,North,Stratovolcano,A2,,250,50,4.0,0.2,4
Alpha,900010,North,Stratovolcano,A2,,250,50,4.0,0.2,4
Alpha,,North,Stratovolcano,A3,,-41,,4.5,,4
Beta,900020,South,Stratovolcanoes,B1,,125000,100,3.9,,4
Gamma,900030,South,Caldera,G1,,67,,6.5,,6
Delta,900040,South,Stratovolcano,D1,2015,,,4.2,,4
"""
PAIR = {"eruptions": ERUPTIONS, "volcanoes": VOLCANOES}
STRATO = {"min_vei": 4, "volcano_types": ["stratovolcano"]}


def job_of(files=PAIR, inputs=None, **options):
    return prepare(files, catalogue=STRATO | options, **inputs or {})


def counts(job):
    return {row.id: row.eruptions for row in job.request.counts}


def dropped(job):
    assert job.intake.counted + sum(item.rows for item in job.intake.dropped) == job.intake.rows
    return {item.reason: item.rows for item in job.intake.dropped}


def test_eruptions_are_joined_by_number_and_counted_by_start_year():
    job = job_of()
    assert counts(job) == {"900010": [2, 1], "900020": [0, 0], "900030": [0, 0], "900050": [0, 0]}
    row = job.request.counts[0]
    assert (row.name, row.country, row.lon, row.lat) == ("Álpha", "Norland-Sudia", 20.5, 10.125)
    assert row.event_years == [1600, 1799, 2010]


def test_the_intake_accounts_for_every_row():
    job = job_of()
    assert (job.intake.rows, job.intake.counted) == (14, 3)
    once = "duplicate discredited uncertain no_year no_size below_threshold unlisted_volcano other_type"
    assert dropped(job) == dict.fromkeys(once.split(), 1) | {"outside_periods": 3}
    assert [(volcano.id, volcano.reason) for volcano in job.intake.left_out] == [
        ("900090", "unlisted_volcano"),
        ("900040", "other_type"),
    ]
    assert codes(job) == ["unlisted_volcanoes"]
    assert "1 eruption at 1 volcano" in job.warnings[0].message


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
def test_every_way_of_saving_gives_the_same_job(way):
    job = job_of({part: WAYS_TO_SAVE[way](cells_of(text)) for part, text in PAIR.items()})
    assert (job.request, job.intake) == (job_of().request, job_of().intake)


@pytest.mark.parametrize("way", ["xlsx", "windows-1252 with semicolons", "whole numbers as 2.0"])
def test_lameve_is_its_own_population(way):
    job = job_of({"eruptions": WAYS_TO_SAVE[way](cells_of(LAMEVE))}, min_vei=None, min_magnitude=4)
    assert counts(job) == {"900010": [1, 2], "900020": [0, 0], "900040": [0, 0]}
    assert job.request.counts[0].event_years == [1700, 1815, 1991]
    assert dropped(job)["duplicate"] == 1
    assert "selected_population" in codes(job)


def test_web_service_exports_are_read():
    header = ["Volcano_Number", "Volcano_Name", "Eruption_Number", "Activity_Type", "ExplosivityIndexMax"]
    rows = [[*header, "ExplosivityIndexModifier", "StartDateYear"], *cells_of(ERUPTIONS)[1:]]
    job = job_of({"eruptions": geojson(rows), "volcanoes": geojson(cells_of(VOLCANOES))})
    assert job.request == job_of().request


def test_one_workbook_may_hold_both_lists_and_lookalikes():
    events = [
        ["Volcano Number", "Volcano Name", "Eruption Number", "Eruption Start Year"],
        [900010, "A", 1, 1900],
    ]
    book = xlsx({"Events": events, "Eruptions": cells_of(ERUPTIONS), "Volcanoes": cells_of(VOLCANOES)})
    assert job_of({"eruptions": book, "volcanoes": book}).request == job_of().request


def test_options_widen_what_counts():
    job = job_of(include_ids=[900040], include_uncertain=True)
    assert (counts(job)["900040"], counts(job)["900020"]) == ([0, 1], [0, 1])
    assert len(counts(job_of(volcano_types=None))) == 5
    assert counts(job_of(min_vei=0))["900010"] == [2, 2]


def test_an_erupted_population_takes_eruptions_up_to_the_records_end_and_says_so():
    job = job_of(population="erupted")
    assert set(counts(job)) == {"900010", "900030"}
    assert "selected_population" in codes(job)
    assert "raises the rates of quiet volcanoes" in job.intake.summary


def test_later_eruptions_are_held_back_from_the_fit():
    job = job_of(inputs={"later": LATER})
    assert counts(job) == counts(job_of())
    assert [row.later_eruptions for row in job.request.counts] == [1, 0, 0, 1]
    assert dropped(job)["later_window"] == 2


def test_membership_is_decided_before_the_later_window():
    job = job_of(inputs={"later": LATER}, population="erupted")
    assert set(counts(job)) == {"900010", "900030"}
    assert dropped(job)["first_erupted_later"] == 1
    assert set(counts(job_of({"eruptions": LAMEVE}, {"later": LATER}))) == {"900010", "900020"}


def test_a_groups_first_year_sets_its_window_and_drops_earlier_rows():
    job = job_of(group_by="region", complete_from={"north": 1799, "South": 1900})
    rows = job.request.counts
    assert [row.group for row in rows] == ["North", "North", "South", "South"]
    assert [row.years_observed for row in rows] == [[1, 211], [1, 211], [0, 111], [0, 111]]
    assert rows[0].event_years == [1799, 2010]
    assert dropped(job)["before_complete"] == 1


def test_regions_are_found_under_their_newer_header():
    job = job_of(
        PAIR | {"volcanoes": VOLCANOES.replace("Region", "Volcanic Region Group")}, group_by="region"
    )
    assert job.request.counts[0].group == "North"


def test_a_plain_list_takes_a_population_size_and_mapped_headers():
    text = "Berg,Beginn,Stärke\nAlpha,1700 CE,4+\nALPHA,1883-08-27,4\n"
    text += "Beta,1900,5\nBeta,1900,5\nC,1700 BCE,4\n"
    columns = {"volcano": "Berg", "year": "Beginn", "size": "Stärke"}
    job = job_of({"eruptions": text}, volcano_types=None, population_size=10, columns=columns)
    assert [(row.id, row.eruptions, row.volcanoes) for row in job.request.counts] == [
        ("Alpha", [1, 1], 1),
        ("Beta", [0, 2], 1),
        (None, [0, 0], 8),
    ]


def plain_list(text):
    return job_of({"eruptions": text}, volcano_types=None, population_size=10)


@pytest.mark.parametrize("year", ["c. 1883", "~1883", "1883 ± 5", "1883 A.D.", "1883 Aug 27"])
def test_a_year_is_read_as_it_is_typed(year):
    assert plain_list(f"volcano,year,vei\nAlpha,{year},4\n").request.counts[0].event_years == [1883]


def test_an_era_may_have_a_column_of_its_own():
    job = plain_list("volcano,year,era,vei\nAlpha,1610,B.C.,7\nAlpha,1883,AD,6\n")
    assert job.request.counts[0].event_years == [1883]


@pytest.mark.parametrize("same", ["", "ditto"])
def test_a_volcano_named_only_above_its_eruptions_is_refused(same):
    location, _ = refusal(plain_list, f"volcano,year,vei\nAlpha,1700,4\n{same},1850,4\n{same},1900,4\n")
    assert location == 'eruptions.csv, row 3, column "volcano"'


def test_eruptions_of_unknown_source_make_no_volcano():
    job = plain_list("volcano,year,vei\nUnknown,1650,6\nUnknown,1831,5\nAlpha,2000,4\n")
    assert (counts(job), dropped(job)) == ({"Alpha": [0, 1], None: [0, 0]}, {"no_volcano": 2})
    assert codes(job) == ["unlisted_volcanoes"]


def test_a_volcanos_type_may_be_given_in_any_of_its_rows():
    text = LAMEVE.replace("North,Stratovolcano,A1", "North,,A1")
    assert counts(job_of({"eruptions": text}))["900010"] == [1, 2]


def test_equal_rows_of_a_list_with_no_numbers_are_refused():
    files = {"eruptions": "volcano,year,vei\nAlpha,1900,4\n", "volcanoes": "name\nAlpha\nUnnamed\nUnnamed\n"}
    assert refusal(job_of, files, volcano_types=None).location == "volcanoes.csv, row 4"


def test_names_join_where_there_are_no_numbers_unless_they_repeat():
    assert counts(job_of(PAIR | {"eruptions": "volcano,year,vei\nalpha,1900,4\n"}))["900010"] == [0, 1]
    location, message = refusal(job_of, PAIR | {"eruptions": "volcano,year,vei\nBeta,1900,4\n"})
    assert location == 'eruptions.csv, row 2, column "volcano"'
    assert "2 volcanoes" in message


@pytest.mark.parametrize(
    "title", ["Downloaded on 05 Mar 2019 at 08:30 AM", "Institution. Downloaded 5 March 2019."]
)
def test_no_window_may_end_after_the_download(title):
    files = PAIR | {"eruptions": f"{title}\n{ERUPTIONS}"}
    assert job_of(files).intake.downloaded == "2019-03-05"
    assert refusal(job_of, files, {"later": LATER}).location == "later.end"
    periods = [{"start": 1800, "end": 2019, "recording": 1}]
    assert refusal(job_of, files, {"periods": periods}).location == "periods[0].end"


@pytest.mark.parametrize(
    ("years", "sizes", "expected"),
    [
        (range(1603, 2011, 4), ["4"], []),
        ([1850, 1990], ["4"], []),
        ([1610, *range(1860, 2011)], ["4"], ["late_catalogue"]),
        (range(1600, 1990), ["4"], ["early_catalogue_end"]),
        (range(1615, 2011), ["4"], []),
        (sorted([*range(1600, 2010)] * 6), ["4"], []),
        (sorted([*range(1630, 2011)] * 5), ["4"], ["late_catalogue"]),
        (range(1600, 2011), ["5", "6"], ["missing_sizes"]),
    ],
)
def test_a_catalogue_that_covers_less_than_was_asked_is_refused_unless_vouched_for(years, sizes, expected):
    text = "vnum,year,vei\n" + "".join(f"900010,{year},{sizes[year % len(sizes)]}\n" for year in years)
    files = PAIR | {"eruptions": text}
    assert codes(job_of(files, whole=True)) == (expected or ["ignored_input"])
    if expected:
        assert "catalogue.whole" in refusal(job_of, files).message


def test_many_eruptions_of_no_size_give_a_warning():
    text = "vnum,year,vei\n" + "".join(f"900010,{year},{'4' * (year % 2)}\n" for year in range(1600, 2011))
    assert codes(job_of(PAIR | {"eruptions": text})) == ["missing_sizes"]


def changed(part, old, new):
    assert old in PAIR[part]
    return PAIR | {part: PAIR[part].replace(old, new)}


@pytest.mark.parametrize(
    ("files", "options", "place"),
    [
        ({"eruptions": ERUPTIONS}, {}, "volcanoes"),
        ({"eruptions": ERUPTIONS}, {"population_size": 9}, "catalogue.volcano_types"),
        (
            {"eruptions": ERUPTIONS},
            {"population_size": 2, "volcano_types": None},
            "catalogue.population_size",
        ),
        (PAIR, {"population_size": 9}, "catalogue.population_size"),
        (PAIR, {"min_magnitude": 4}, "catalogue"),
        (PAIR, {"min_vei": None, "min_magnitude": 4}, "eruptions.csv"),
        (PAIR, {"volcano_types": ["stratovolcan"]}, "catalogue.volcano_types[0]"),
        (PAIR, {"include_ids": ["900099"]}, "catalogue.include_ids[0]"),
        (PAIR, {"group_by": "arc"}, "catalogue.group_by"),
        (PAIR, {"complete_from": {"North": 1700}}, "catalogue"),
        (PAIR, {"group_by": "region", "complete_from": {"Nord": 1700}}, "catalogue.complete_from.Nord"),
        (PAIR, {"columns": {"year": "Onset"}}, "catalogue.columns.year"),
        ({"eruptions": VOLCANOES, "volcanoes": ERUPTIONS}, {}, "eruptions.csv"),
        (PAIR | {"volcanoes": ERUPTIONS}, {}, "volcanoes.csv"),
        (PAIR | {"volcanoes": VOLCANOES + "These volcanoes are made up\n"}, {}, "volcanoes.csv, row 7"),
        (PAIR | {"volcanoes": VOLCANOES + "Total,6\n"}, {}, 'volcanoes.csv, row 7, column "Volcano Name"'),
        (changed("volcanoes", "9000", "8000"), {}, "volcanoes.csv"),
        (changed("eruptions", "6,,1883", "9,,1883"), {}, 'eruptions.csv, row 13, column "VEI"'),
        (changed("eruptions", "1883", "44197"), {}, 'eruptions.csv, row 13, column "Start Year"'),
        (
            changed("eruptions", "Uncertain", "Likely"),
            {},
            'eruptions.csv, row 10, column "Eruption Category"',
        ),
    ],
)
def test_a_catalogue_that_cannot_be_used_as_asked_is_refused(files, options, place):
    assert refusal(job_of, files, **options).location == place


LONG = """Downloaded on 05 Mar 2020
Volcano Number,Eruption Category,VEI,Start Year,End Year Modifier,End Year
900010,Confirmed Eruption,4,1934,>,2010
900020,Confirmed Eruption,,2009,,2011
900030,Confirmed Eruption,4,2008,,2010
900030,Discredited Eruption,4,2010,,2012
900050,Confirmed Eruption,4,2015,>,2020
900040,Confirmed Eruption,4,1883,,
"""


def test_a_volcano_is_erupting_if_an_eruption_of_any_size_outlasts_the_periods():
    job = job_of(PAIR | {"eruptions": LONG})
    assert [row.erupting for row in job.request.counts] == [True, True, False, False]
    assert job.intake.left_out[0].country == "Sudia"
    assert {row.erupting for row in job_of().request.counts} == {None}


def test_a_forecast_names_the_counted_eruptions_that_outlast_its_cut_off():
    warning = job_of(PAIR | {"eruptions": LONG}, {"later": LATER}).warnings[-1]
    assert warning.code == "spans_cutoff"
    assert "(Álpha 1934)" in warning.message


def test_a_selection_of_any_size_takes_eruptions_of_unknown_size():
    uploads = {part: [Upload(part, text.encode())] for part, text in (PAIR | {"eruptions": LONG}).items()}
    catalogue = catalogue_in(uploads, {}, {})
    assert catalogue.last_whole_year == 2019
    selection = Selection(
        catalogue, AnySizeOptions(), [Span(start=1900, end=2010)], Span(start=2011, end=2019)
    )
    found = [
        (
            member.region,
            member.last_eruption,
            [e[:2] for e in member.eruptions],
            [e[:2] for e in member.later],
        )
        for member in selection.volcanoes
    ]
    assert found == [
        ("North", 1934, [(1934, 4)], []),
        ("North", 2009, [(2009, None)], []),
        ("South", 2008, [(2008, 4)], []),
        ("South", 1883, [], []),
        ("South", None, [], [(2015, 4)]),
    ]


def test_the_requests_refusals_point_into_the_files():
    unrecorded = {"periods": [PERIODS[0] | {"recording": 0}, PERIODS[1]]}
    assert refusal(job_of, PAIR, unrecorded).location == "eruptions.csv, row 2"
    files = changed("volcanoes", "South,-14", ",-14")
    location, _ = refusal(job_of, files, {"recording_by_group": True}, group_by="region")
    assert location == 'volcanoes.csv, row 6, column "Region"'
