"""What a reader who is new to the product finds in a report, and that its numbers agree."""

import csv
import io
import json
from dataclasses import replace

import pytest
from lxml import html

from hazprobe.findings.eruptions import eruption_outlook, frequency_magnitude, posterior
from hazprobe.notices import Notice
from hazprobe.processes.rendering import open_result, page_of, render_report, render_table
from hazprobe.reports.opening import gravest_first, sentences_by_topic
from hazprobe.reports.page import MOST_ROWS, Directory, Entry
from hazprobe.results.result import LONGEST_HEADLINE
from hazprobe.wording import p_value, percent
from tests.processes.reports.results import EXAMPLES, JOBS, edited, report, run, stored, upload, uploads_of
from tests.processes.reports.test_figures import drawn, points
from tests.processes.reports.test_pages import page, rows_of

FINDINGS = {
    "outlook": eruption_outlook.sentences,
    "sizes": frequency_magnitude.sentences,
    "catalogue": lambda result: posterior.sentences(result, []),
}


def facts(process_id, result):
    return dict(page_of(process_id, result).scope.facts)


def test_the_interval_of_a_count_is_not_named_as_that_of_its_mean():
    assert "Possible count, 90% interval" in report("outlook")


def test_a_flatfiles_window_return_period_and_files_stand_at_the_top():
    files = {"ensemble": "maps.csv", "series": "flatfile.csv", "operating": "inventory.txt"}
    uploads = {part: [upload(f"published/made-up-{name}")] for part, name in files.items()}
    uploads["stations"] = [upload("published/made-up-stations.csv")]
    inputs = json.loads((EXAMPLES / "published" / "inputs.json").read_text())
    inputs["return_period_years"] = 25
    inputs["records"] = {"window": {"start": 1995, "end": 2021}, "min_magnitude": 4.5}
    found = facts("ontological-test", run("ontological-test", inputs, uploads))
    assert found["Years"] == "1995–2021"
    assert found["Levels"] == "Each station's own level of PGA, at a return period of 25 years"
    assert found["Model"].startswith("made-up-maps.csv. Read as a published mean and spread.")
    assert all(words in found["Records"] for words in ("made-up-flatfile.csv", "makes a model look too high"))
    assert found["Counted"].endswith("magnitude 4.5 or more")


@pytest.mark.parametrize(
    ("case", "label", "value"),
    [
        ("floods", "Years", "1985–2023, each starting in October"),
        ("intensities", "Years", "1850–2020 for MCS VI, and other years for the rest"),
        ("strata", "Years", "15 to 35 in each record"),
        ("three thresholds", "Levels", "PGA of 0.04 g, 0.08 g and 0.16 g"),
        ("table 1", "Periods", "1600–1799 (recording estimated) and 1800–2010 (90% recorded)"),
        ("catalogue", "Left out", "Fumarole Dome. That is no finding of safety"),
        ("outlook", "Tested on", "1990–2020"),
    ],
)
def test_the_scope_says_what_was_asked(case, label, value):
    assert facts(*stored(case))[label].startswith(value)


def test_a_sentence_with_no_section_for_its_topic_is_a_main_point():
    result, whole = open_result(*stored("three thresholds")), page_of(*stored("three thresholds"))
    placed = sentences_by_topic(result, whole)
    assert set(placed["counts"]) <= set(sentences_by_topic(result, replace(whole, sections=[]))["main"])
    assert placed["counts"][0] not in placed["main"]


def test_a_result_without_topics_keeps_its_whole_summary():
    result = open_result(*edited("strata", lambda result: result.pop("topics")))
    assert sentences_by_topic(result, page_of("ontological-test", result)) == {"main": [result.summary]}


def test_unused_columns_come_after_the_warnings_about_the_finding():
    warnings = [Notice(code=code, message="") for code in ("ignored_input", "low_power")]
    assert gravest_first(warnings) == warnings[::-1]


def test_the_plotted_chance_the_p_on_the_page_and_those_of_the_csv_are_set_side_by_side():
    case = "three thresholds"
    *_, (name, seen, at_least, at_most, alone, p, _) = rows_of(page(case), "From each chance to its P")
    panel = drawn(*stored(case), "survival")[-1]
    assert panel.get_title() == f"{name}\nChance of {seen} or more: {at_least}"
    assert percent(points(panel, "Observed")[0, 1]) == at_least
    rows = csv.DictReader(io.StringIO(render_table(*stored(case)).decode("utf-8-sig")))
    [row] = (row for row in rows if name == f"{row['site']}, {row['threshold']} g")
    tails = [float(row[column]) for column in ("at_least", "at_most")]
    assert float(row["p_value"]) == pytest.approx(min(2 * min(tails), 1))
    written = [p_value(float(row[column]), 0.05) for column in ("p_value", "decision_p_value")]
    assert [*map(percent, tails), *written] == [at_least, at_most, alone, p]
    assert alone != p


def test_an_interval_that_misses_one_at_a_level_that_passes_is_explained():
    inputs = {"ensemble": {"beta": [1, 99]}, "observations": [{"exceedances": 4, "years": 100}]}
    result = json.loads(run("ontological-test", inputs))
    assert (result["rejected"], result["by_level"][0]["bias"]["interval"][0] > 1) == (False, True)
    assert "An interval that misses 1 is no rejection" in result["summary"]
    assert "misses 1" not in json.loads(stored("no power")[1])["summary"]


def test_a_model_with_only_a_mean_is_never_said_to_have_branches():
    inputs = {"ensemble": {"mean_only": True}, "threshold": 0.29}
    inputs["ensemble"] |= JOBS["strata"][1]["ensemble"]
    inputs["observations"] = [{"exceedances": 2, "years": 60}]
    result = run("ontological-test", inputs, uploads_of("strata"))
    assert json.loads(result)["basis"] == "mean"
    assert "branch" not in html.fromstring(render_report("ontological-test", result)).text_content().lower()
    assert "branch" in report("strata")


def with_erupting(case, names):
    """The leading volcanoes are in eruption, under these names."""
    result = open_result(*stored(case))
    rank = (lambda each: each.sizes[0].rank) if case == "sizes" else (lambda each: each.rank)
    for volcano, name in zip(sorted(result.volcanoes, key=rank), names, strict=False):
        volcano.erupting, volcano.name = True, name
    return stored(case)[0], result.stating(FINDINGS[case](result))


@pytest.mark.parametrize("case", FINDINGS)
def test_a_volcano_in_eruption_is_in_the_headline_and_on_the_map(case):
    process_id, result = with_erupting(case, ["Smoky"])
    for headline in (result.headline, page_of(process_id, result).finding.headline):
        assert "Smoky was in eruption at the end of " in headline
    for volcano in result.volcanoes:
        volcano.lon, volcano.lat = (15, 38) if volcano.erupting else (14, 41)
    [panel] = drawn(process_id, result, "map")
    assert "In eruption (1)" in [text.get_text() for text in panel.figure.legends[0].get_texts()]
    assert panel.collections[-3].get_offsets().tolist() == [[15, 38]]

    _, crowded = with_erupting(case, [letter * 60 for letter in "ABCD"])
    assert "4 volcanoes were in eruption" in crowded.headline
    assert len(crowded.headline) <= LONGEST_HEADLINE


def test_a_volcano_in_eruption_can_have_the_highest_chance():
    process_id, result = with_erupting("outlook", ["Smoky"])
    chance = max(each.eruption_probability for each in result.volcanoes)
    assert f"The highest chances are at Smoky ({percent(chance)}, in eruption)" in result.summary
    assert points(drawn(process_id, result, "ranking")[0], "In eruption").tolist() == [[chance, 0]]


@pytest.mark.parametrize("case", ["outlook", "sizes"])
def test_each_volcano_is_under_its_initial_with_its_chance_and_interval_at_every_size(case):
    volcanoes, found = json.loads(stored(case)[1])["volcanoes"], page(case)
    for volcano in volcanoes:
        name = volcano["name"]
        [row] = found.xpath(f"//details[summary='{name[0]}']//tr[normalize-space(th/text())='{name}']")
        for cell, size in zip(row.findall("td"), volcano["sizes"], strict=True):
            assert cell.get("title") == (f"VEI {size['min_vei']}+" if size["min_vei"] else "Any size")
            assert cell.text.strip() == percent(size["eruption_probability"])
            assert f"{cell[0].text}%".endswith(percent(size["interval"][1]).split()[-1])


def test_a_directory_ignores_accents_and_case_and_keeps_its_first_entries():
    names = ["Öræfajökull", "okmok", "桜島", *["Etna"] * (MOST_ROWS - 3), "Abu"]
    directory = Directory("Volcano", [], [Entry(name, "", []) for name in names])
    groups = {initial: [each.name for each in own] for initial, own in directory.groups()}
    assert (list(groups), directory.left_out) == (["E", "O", "other signs"], 1)
    assert groups["O"] == ["okmok", "Öræfajökull"]


@pytest.mark.parametrize("case", ["outlook", "sizes"])
def test_one_volcano_is_called_by_its_name_and_has_one_interval(case):
    process_id, inputs, _ = JOBS[case]
    inputs = inputs | {"report_on": {"names": ["Cinder Island"]}}
    result = open_result(process_id, run(process_id, inputs, uploads_of(case)))
    assert " at Cinder Island" in result.headline
    [volcano] = result.volcanoes
    pairs = (
        [(result.forecast, volcano)] if case == "outlook" else zip(result.sizes, volcano.sizes, strict=True)
    )
    assert all(total.any_interval == own.interval for total, own in pairs)
