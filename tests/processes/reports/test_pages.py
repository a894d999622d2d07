import json
import shlex
import subprocess
import sys

import pytest
from lxml import html

from hazprobe.findings.scores import NATS
from hazprobe.processes.registry import PROCESSES
from hazprobe.processes.rendering import figure_names, page_of, render_report
from hazprobe.reports.policy import CONTENT_SECURITY_POLICY
from tests.processes.reports.results import JOBS, edited, report, run, stored, upload, uploads_of


def page(case):
    return html.fromstring(report(case))


def text_of(element, path):
    return " ".join(" ".join(found.text_content() for found in element.xpath(path)).split())


def rows_of(element, title):
    rows = element.xpath(f'//div[h3="{title}"]//tbody/tr')
    return [[cell.text_content() for cell in row] for row in rows]


def test_every_process_has_a_case_here():
    assert {process_id for process_id, _, _ in JOBS.values()} == set(PROCESSES)


@pytest.mark.parametrize("case", JOBS)
def test_a_page_runs_from_finding_to_provenance_and_stands_alone(case):
    found, result = page(case), json.loads(stored(case)[1])
    order = [section.get("id") for section in found.xpath("//main/section")]
    opening = [name for name in ("finding", "scope", "points", "warnings") if name in order]
    assert (order[:2], order[: len(opening)], order[-1]) == (["finding", "scope"], opening, "repeat")
    assert sorted(each.text.strip() for each in found.find_class("warning")) == sorted(
        warning["message"] for warning in result["warnings"]
    )
    assert len(found.xpath("//*[@id='points']//li")) <= 7
    text = found.text_content()
    for topic, sentence in list(zip(result["topics"], result["sentences"], strict=True))[1:]:
        assert topic == "tabulated" or sentence in text
    assert all(
        NATS in each.text_content() for each in found.xpath("//p | //li") if "nats" in each.text_content()
    )
    assert set(found.xpath("//nav//@href")) <= {f"#{name}" for name in order}
    assert found.xpath("//figcaption//code/text()") == figure_names(*stored(case))
    assert found.xpath("//meta[@http-equiv]/@content") == [CONTENT_SECURITY_POLICY]
    assert not found.xpath("//script | //*[@src] | //*[@style]")
    links = found.xpath("//@*[name()='href' or name()='xlink:href']")
    assert all(link.startswith(("#", "data:")) for link in links)


@pytest.mark.parametrize(
    ("case", "verdict", "headline"),
    [
        ("table 1", "Long-term estimate", "Expect about 5 eruptions within 10 years at these 263 volcanoes"),
        # Active with chance (1/2)(1/2) / (1/2 + 1/4) = 1/3, and then erupts with chance 1 - 200/210.
        ("one quiet volcano, all fixed", "Long-term estimate", "at this volcano within 10 years is 1.6%"),
        ("verified", "Passed, but the test is weak", "No error was found"),
        ("line-up", "Not rejected", "look like data from the fitted model"),
        ("forecast missed", "Rejected", "2011–2020 had more eruptions than the forecast allows"),
        ("strata", "Rejected", "More exceedances were seen than the hazard model allows, in the stratum A=1"),
        ("no power", "Not rejected, but the test is weak", "do not contradict"),
    ],
)
def test_the_finding_is_in_plain_words(case, verdict, headline):
    assert text_of(page(case), "//*[@class='verdict']") == verdict
    assert headline in text_of(page(case), "//h1")


def test_a_planted_error_that_was_missed_is_no_clean_pass():
    def plant(result):
        result["settings"]["fault"] = {"shape_factor": 1.1}
        result["warnings"] = [{"code": "planted_fault", "message": "It was not found."}]

    finding = page_of(*edited("verified", plant)).finding
    assert (finding.tone, finding.headline) == ("weak", "The planted error was not found")


def test_a_p_value_of_zero_and_a_test_without_power_are_explained():
    assert "P is 0: under the model, what was seen is impossible" in text_of(
        page("impossible"), "//*[@id='finding']"
    )
    [[_, lower, higher]] = rows_of(page("no power"), "Errors that would be detected four times in five")
    assert (lower, higher[0]) == ("none", "×")


def test_rows_are_judged_on_their_own_side_and_the_least_likely_come_first():
    rows = rows_of(page("named network"), "Each station, the least likely first")
    assert [(row[0], row[-1]) for row in rows[:2]] == [("<script>", "Too many"), ("$x^", "Too few")]
    assert len(rows) == 200
    assert {row[-1] for row in rows[2:]} == {"Consistent"}


def test_the_intake_adds_up():
    *rows, total = rows_of(page("catalogue"), "Every eruption row, accounted for")
    assert sum(int(count) for _, count in rows) == int(total[1]) > int(rows[0][1]) > 0


def test_only_the_closed_answer_depends_on_which_volcano_is_real():
    def swap(result):
        result["observed_position"] = (result["observed_position"] + 1) % len(result["lineup"])
        result["observed_volcano"] |= {"name": "Another", "row": 0}
        [check] = (check for check in result["checks"] if check["name"] == "largest_count")
        check["observed"] += 1
        check["tails"]["p_value"] *= 0.9
        check["decision"]["p_value"] *= 0.9

    pages = [page("line-up"), html.fromstring(render_report(*edited("line-up", swap)))]
    answers = [each.find_class("answer")[0] for each in pages]
    position = json.loads(stored("line-up")[1])["observed_position"]
    assert f"The real volcano is line {position + 1}: Öræfajökull" in answers[0].text_content()
    assert (answers[0].tag, answers[0].get("open")) == ("details", None)
    for answer in answers:
        answer.drop_tree()
    assert html.tostring(pages[0]) == html.tostring(pages[1])


def with_data_put_back(printed, given, settings):
    """As the report asks: what it has only a fingerprint of comes from the first run's inputs."""
    for name, value in settings.items():
        if isinstance(value, dict) and name in given:
            is_data = list(value) == ["sha256"]
            printed[name] = given[name] if is_data else with_data_put_back(printed[name], given[name], value)
    return printed


@pytest.mark.parametrize("case", JOBS)
def test_the_printed_settings_and_files_repeat_the_run(case):
    process_id, result_json = stored(case)
    command = shlex.split(text_of(page(case), "//*[@id='command']").replace("\\", ""))
    files = uploads_of(case)
    named = [word for part in sorted(files) for word in (f"--{part}", *(file.name for file in files[part]))]
    assert command == ["hazprobe", "run", process_id, "inputs.json", *named]
    printed, given = json.loads(page(case).get_element_by_id("inputs").text), JOBS[case][1]
    assert (
        run(process_id, with_data_put_back(printed, given, json.loads(result_json)["settings"]), files)
        == result_json
    )
    assert all(file["sha256"] in report(case) for file in json.loads(result_json)["settings"]["files"])


def test_a_huge_result_gives_a_small_page_that_says_what_is_left_out():
    def enlarge(result):
        result["volcanoes"] *= 5_000

    written = render_report(*edited("one quiet volcano, all fixed", enlarge))
    assert "Only the first 2,000 of 5,000 rows are on this page. All are in table.csv." in written
    assert len(written) < 600_000


def test_tables_and_names_of_figures_load_neither_matplotlib_nor_jinja():
    program = (
        "import sys; from hazprobe.processes import rendering as reports; result = sys.stdin.buffer.read();"
        "reports.figure_names('posterior', result); reports.render_table('posterior', result);"
        "print(sorted({'matplotlib', 'jinja2'} & set(sys.modules)))"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], input=stored("table 1")[1], capture_output=True, check=True
    )
    assert done.stdout.strip() == b"[]"


def test_the_smithsonians_lists_give_every_volcano_and_region(reference_data):
    folder = reference_data / "data" / "gvp-4.9.3"
    inputs = {
        "periods": [{"start": 1600, "end": 1799}, {"start": 1800, "end": 2010, "recording": 1}],
        "recording_by_group": True,
        "catalogue": {"min_vei": 3, "group_by": "region"},
    }
    files = {"eruptions": "GVP_Eruption_Results.xlsx", "volcanoes": "GVP_Volcano_List.xlsx"}
    result_json = run("posterior", inputs, {part: [upload(folder / name)] for part, name in files.items()})
    found = html.fromstring(render_report("posterior", result_json))
    lists = ("In eruption at the end of 2010", "The ranked list")
    apart, ranked = (len(rows_of(found, f"{title} (eruptions of VEI 3 or more)")) for title in lists)
    assert apart + ranked == json.loads(result_json)["data"]["volcanoes"] > 1_400
    # The trend in these dates opens a second period's recording in each of the 19 regions.
    assert len(rows_of(found, "Recording by group (eruptions of VEI 3 or more)")) == 2 * 19
    assert "of VEI 3 or more" in text_of(found, "//h1")


@pytest.mark.parametrize("case", ["verified", "line-up", "forecast missed", "strata", "named network"])
def test_the_verdict_is_that_of_the_least_likely_decision(case):
    result = json.loads(stored(case)[1])
    found = []
    json.loads(stored(case)[1], object_hook=lambda part: found.append(part.get("decision")) or part)
    decisions = list(filter(None, found))

    assert min(decision["p_value"] for decision in decisions) == result["p_value"]
    for decision in decisions:
        assert decision["rejected"] == (decision["p_value"] <= result["settings"]["significance"])
