import json
import subprocess
import sys

import pytest

from hazprobe.processes.registry import PROCESSES
from tests.live.examples import (
    TABLE_1,
    TABLE_1_ACTIVE_SHARE,
    TABLE_1_FILE,
    example_job,
    example_result,
    in_process,
)
from tests.live.service import eventually

ROUTE = "/processes/posterior/execution"
PERIODS = TABLE_1["periods"]


def job_ids(service):
    return [job["jobID"] for job in service.http.get("/jobs", params={"limit": 10_000}).json()["jobs"]]


def refusal(answer):
    assert (answer.status_code, answer.headers["content-type"]) == (422, "application/problem+json")
    return " ".join(f"{error['location']}: {error['message']}" for error in answer.json()["errors"])


def test_table_1_comes_back_with_a_link_to_its_job(service):
    answer = service.http.post(ROUTE, content=TABLE_1_FILE.read_bytes())

    share = answer.json()["parameters"]["active_share"]
    assert share["mean"] == pytest.approx(TABLE_1_ACTIVE_SHARE, abs=0.001 * share["sd"])
    job = answer.links["monitor"]["url"]
    assert service.http.get(job).json()["status"] == "successful"
    assert service.http.get(f"{job}/results").content == answer.content


@pytest.mark.parametrize("process", PROCESSES)
def test_the_queue_gives_the_numbers_of_a_run_in_process(service, process):
    assert service.result(example_job(service, process)) == example_result(process)


def test_an_asynchronous_request_gets_the_status_and_its_address(service):
    answer = service.post("posterior", TABLE_1)

    assert answer.status_code == 201
    assert answer.headers["location"] == f"{service.url}/jobs/{answer.json()['jobID']}"
    assert answer.headers["preference-applied"] == "respond-async"
    assert answer.json()["processID"] == "posterior"


def test_wrapped_inputs_and_a_document_response_carry_the_same_result(service):
    wrapped = {name: {"value": value, "mediaType": "application/json"} for name, value in TABLE_1.items()}
    wrapped["periods"] = [{"value": period} for period in PERIODS]

    answer = service.http.post(ROUTE, json={"inputs": wrapped, "response": "document"})

    assert answer.json()["result"]["value"] == in_process("posterior", TABLE_1)
    assert service.http.get(answer.links["monitor"]["url"] + "/results").json() == answer.json()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_as_windows_saves_it_is_read(service, encoding):
    answer = service.http.post(ROUTE, content=TABLE_1_FILE.read_text().encode(encoding))

    assert answer.json() == in_process("posterior", TABLE_1)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"counts": [{"eruptions": [0, -1]}]}, "counts[0].eruptions[1]"),
        ({"counts": [{"eruptions": [0.5, 1]}]}, "counts[0].eruptions[0]"),
        ({"counts": [{"eruptions": [1]}]}, "counts[0]"),
        ({"periods": [PERIODS[0], PERIODS[1] | {"start": 1700}]}, "overlap"),
        ({"priors": {"active_share": {"uniform": [0, 2]}}}, "priors.active_share"),
        ({"periods": [PERIODS[0] | {"recording": 0}, PERIODS[1]]}, "recording"),
        ({"horizon": 10}, "horizon"),
        ({"horizon_years": float("nan")}, "horizon_years"),
        ({"counts": {"href": "counts.csv"}}, "never fetches"),
        ({"counts": [{"eruptions": [0, 1], "name": "\ud800"}]}, "counts[0].name"),
    ],
)
def test_bad_inputs_are_refused_by_place_and_nothing_is_queued(service, change, words):
    before = job_ids(service)

    answer = service.http.post(ROUTE, content=json.dumps({"inputs": TABLE_1 | change}))

    assert words in refusal(answer)
    assert job_ids(service) == before


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (b"", "not valid JSON"),
        (b'{"inputs":\n {"periods": [],}}', "body, line 2"),
        (b"[]", "must be a JSON object"),
        (b'{"periods": []}', 'send {"inputs"'),
        (b'{"inputs": 3}', "inputs"),
        (b'{"inputs": {"seed": 1, "seed": 2}}', "'seed' is given twice"),
        (b'{"inputs": {"name": "Pel\xe9e"}}', "UTF-8"),
        (b'{"inputs": {}, "subscriber": {}}', "subscriber"),
        (b'{"inputs": {}, "outputs": {"other": {}}}', "outputs.other"),
    ],
)
def test_a_malformed_body_is_refused_with_its_cause(service, body, words):
    assert words in refusal(service.http.post(ROUTE, content=body))


def test_a_form_gives_the_numbers_of_the_same_counts_as_json(service):
    rows = [(*row["eruptions"], row.get("volcanoes", 1)) for row in TABLE_1["counts"]]
    table = "1600-1799,1800-2010,volcanoes\n" + "".join(f"{a},{b},{n}\n" for a, b, n in rows)
    inputs = json.dumps({name: value for name, value in TABLE_1.items() if name != "counts"})
    route, counts = "/processes/posterior/upload", ("counts.csv", table)

    as_text = service.http.post(route, data={"inputs": inputs}, files={"counts": counts})
    as_file = service.http.post(route, files={"inputs": ("inputs.json", inputs), "counts": counts})

    assert as_text.json() == as_file.json()
    assert as_text.json()["parameters"] == in_process("posterior", TABLE_1)["parameters"]


def test_a_form_takes_thousands_of_files_and_long_text(keyed_service):
    files = [("sheets", (f"{number}.csv", b"1")) for number in range(1500)]
    inputs = json.dumps({"ballast": "x" * 3_000_000})

    answer = keyed_service.http.post("/processes/drill/upload", data={"inputs": inputs}, files=files)

    assert len(answer.json()["settings"]["files"]) == 1500
    assert len(answer.json()["settings"]["ballast"]) == 3_000_000


def test_a_form_that_is_sent_as_json_would_be_is_shown_its_route(service):
    answer = service.http.post("/processes/posterior/execution", files={"counts": b"\xff"})

    assert (answer.status_code, "send a form to the upload route" in answer.text) == (422, True)


@pytest.mark.parametrize(
    ("request_", "words"),
    [
        ({"files": {"notes": b"1"}}, "notes: is not a part of drill"),
        ({"files": [("note", b"1"), ("note", b"2")]}, "note: takes one file"),
        ({"files": [("inputs", b"{}"), ("inputs", b"{}")]}, "inputs: is one part"),
        ({"files": {"inputs": ("mine.json", b"{")}}, "mine.json, line 1"),
        ({"json": {"inputs": {}}}, "must be multipart/form-data"),
        ({"content": b"?", "headers": {"Content-Type": "multipart/form-data"}}, "boundary"),
        (
            {
                "content": b'--b\r\nContent-Disposition: form-data; name="note"; filename="a"\r\n\r\n1,',
                "headers": {"Content-Type": "multipart/form-data; boundary=b"},
            },
            "cut short",
        ),
    ],
)
def test_a_malformed_form_is_refused_with_its_cause(keyed_service, request_, words):
    assert words in refusal(keyed_service.http.post("/processes/drill/upload", **request_))


def test_reading_a_file_holds_up_no_other_job_and_survives_its_reader(keyed_service, background):
    folder = keyed_service.folder
    (folder / "hold-reading").touch()
    (folder / "reading").unlink(missing_ok=True)
    upload = background(keyed_service.http.post, "/processes/drill/upload", files={"note": b"1"})
    reader = eventually(lambda: (folder / "reading").exists() and (folder / "reading").read_text())

    assert keyed_service.post("posterior", TABLE_1, {}).status_code == 200
    keyed_service.descendant(int(reader)).kill()
    (folder / "hold-reading").unlink()
    assert upload.result().status_code == 200


@pytest.mark.parametrize("path", ["/processes/nothing/execution", "/processes/nothing/upload"])
def test_an_unknown_process_is_named_as_the_standard_says(service, path):
    answer = service.http.post(path, json={"inputs": {}})

    assert answer.status_code == 404
    assert answer.json()["type"].endswith("/1.0/no-such-process")


# A dated fit to all of GVP, or a long verification, takes a minute or more. These, and the folders `sizes`
# and `one-model`, are left to be run by hand with check_cases.py.
SLOW_CASES = {"dates/outlook-hindcast", "dates/outlook-today", "checks/verification-passes"}


@pytest.mark.parametrize(
    "folder",
    [
        "checks",
        "comparison",
        "dates",
        "defaults",
        "evaluation",
        "files",
        "ground-motion",
        "misreads",
        "network",
        "ontological-test",
        "other-hazards",
        "posterior",
        "published",
        "scale",
        "windows-and-groups",
        "wrong-files",
    ],
)
def test_the_acceptance_cases_hold(service, reference_data, folder):
    paths = (reference_data / "cases" / folder).glob("*.json")
    cases = sorted(path for path in paths if f"{folder}/{path.stem}" not in SLOW_CASES)
    assert cases

    checker = [sys.executable, reference_data / "check_cases.py", service.url, *cases]
    checked = subprocess.run(checker, capture_output=True, text=True, check=False)

    assert checked.returncode == 0, checked.stdout + checked.stderr
