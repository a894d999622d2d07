"""`format-*/` are data folders as earlier releases wrote them. Every later version must open them.

`python -m tests.live.sample_store FOLDER` writes such a folder, for when there is a new format.
"""

import html
import json
import re
import shutil
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
import zstandard

from hazprobe.analyses.parts import PackedArray, Part
from hazprobe.processes.registry import PROCESSES
from tests.live.examples import TABLE_1, TABLE_1_ACTIVE_SHARE
from tests.live.service import ASYNC, Service
from tests.processes.dated.few_draws import few_draws

STORE = Path(__file__).with_name("format-1")


class Sample(NamedTuple):
    """A folder that has its finished jobs, then one that is half done, then a waiting twin of each."""

    folder: Path
    finished: int
    processes: int
    is_compressed: bool


SAMPLES = [
    Sample(Path(__file__).with_name("format-1-every-process"), finished=11, processes=5, is_compressed=False),
    Sample(Path(__file__).with_name("format-2"), finished=18, processes=8, is_compressed=True),
]


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    folder = tmp_path_factory.mktemp("format-1")
    shutil.copytree(STORE, folder / "data")
    with Service(folder) as service:
        yield service.start()


def test_a_store_of_the_first_format_opens_and_its_unfinished_jobs_finish(opened):
    finished, failed, *unfinished = opened.http.get("/jobs").json()["jobs"][::-1]

    share = opened.result(finished["jobID"])["parameters"]["active_share"]
    assert share["mean"] == pytest.approx(TABLE_1_ACTIVE_SHARE, abs=1e-4)
    repeat = opened.post("posterior", TABLE_1, ASYNC | {"Idempotency-Key": "table-1"})
    assert repeat.json()["jobID"] == finished["jobID"]
    assert opened.outcome(failed["jobID"]).json()["type"] == "urn:hazprobe:not-computable"
    assert len(unfinished) >= 5
    assert opened.http.get("/jobs", params={"status": "failed", "minDuration": 0}).json()["jobs"] == [failed]
    for job in unfinished:
        PROCESSES[job["processID"]].result_model.model_validate_json(json.dumps(opened.result(job["jobID"])))


@pytest.fixture(scope="module", params=SAMPLES, ids=lambda sample: sample.folder.name)
def sample(request):
    return request.param


@pytest.fixture(scope="module")
def every_process(sample, tmp_path_factory):
    """The service, and its jobs in pairs: one that the release finished, and its waiting twin."""
    folder = tmp_path_factory.mktemp("every-process")
    shutil.copytree(sample.folder, folder / "data")
    with Service(folder) as service:
        jobs = service.start().http.get("/jobs", params={"limit": 100}).json()["jobs"][::-1]
        finished, (half_done, *waiting) = jobs[: sample.finished], jobs[sample.finished :]
        assert len({job["processID"] for job in finished}) == sample.processes
        yield service, [*zip(finished, waiting, strict=True), (finished[1], half_done)]


def as_stored(sample, job, key="result"):
    """Read from the log's own bytes, by the length that it gives, since compressed bytes may hold CRLF."""
    log = next(sample.folder.rglob("*.base.aof")).read_bytes()
    header = re.search(rf"hazprobe:job:{job['jobID']}:{key}\r\n\$(\d+)\r\n".encode(), log)
    value = log[header.end() : header.end() + int(header[1])]
    return zstandard.decompress(value) if sample.is_compressed else value


def leaves(value, path=()):
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(inner, (*path, key))
    else:
        yield path, value


def least_decided(result):
    decided = [value for path, value in leaves(result) if path[-2:] == ("decision", "p_value")]
    return min(decided, default=None)


def test_a_finished_result_keeps_every_value_and_gains_decisions_that_agree_with_it(sample, every_process):
    service, pairs = every_process
    for job, _ in pairs:
        stored, served = json.loads(as_stored(sample, job)), service.result(job["jobID"])
        assert dict(leaves(stored)).items() <= dict(leaves(served)).items()
        # From format 2, a result that has no p-value of its own may still have stored decisions.
        assert least_decided(served) == pytest.approx(stored.get("p_value", least_decided(stored)))
        saved = PROCESSES[job["processID"]].result_model.model_validate_json(as_stored(sample, job))
        assert saved.model_dump(mode="json") == served


def test_a_waiting_job_finishes_with_the_numbers_that_its_release_gave(sample, every_process):
    service, pairs = every_process
    numbers = {
        "posterior": lambda result: [result["forecast"]["any_probability"], result["log_evidence"]],
        "verification": lambda result: result["quantities"][0]["scores"],
        "model-check": lambda result: [check["observed"] for check in result["checks"][:4]],
        "forecast-test": lambda result: [result["total"]["expected"], result["total"]["tails"]["at_least"]],
        "ontological-test": lambda result: [result["p_value"], *(row["p_value"] for row in result["tests"])],
        "model-comparison": lambda result: [
            *(result[model][name] for model in ("ensemble", "rival") for name in ("log_score", "p_value")),
            *(result["difference"][name] for name in ("value", "standard_error")),
        ],
    }
    replaced = {"frequency-magnitude": "sizes", "eruption-outlook": "volcanoes"}
    for finished, waiting in pairs:
        stored, served = json.loads(as_stored(sample, finished)), service.result(waiting["jobID"])
        if rows := replaced.get(finished["processID"]):
            # Another model now answers these, so its medians need only lie in the old one's 90% intervals.
            for new, old in zip(served[rows], stored[rows], strict=True):
                low, _, high = (each["value"] for each in old["rate"]["quantiles"])
                assert low < new["rate"]["quantiles"][1]["value"] < high
        else:
            of = numbers[finished["processID"]]
            # The checks integrate to 0.01 sd, and the integrator may change within that.
            close = {"abs": 0.01} if finished["processID"] == "verification" else {"rel": 1e-3}
            assert of(served) == pytest.approx(of(stored), **close)


def test_a_job_of_an_earlier_format_is_refused_a_rerun_with_the_reason(every_process):
    service, pairs = every_process
    for job in pairs[0]:
        answer = service.http.post(f"/jobs/{job['jobID']}/rerun", json={"inputs": {}})
        assert (answer.status_code, answer.json()["type"]) == (409, "urn:hazprobe:inputs-not-kept")
        assert "Send them again" in answer.json()["detail"]
        page = service.http.get(f"/jobs/{job['jobID']}/change", params={"f": "html"})
        assert (page.status_code, "An earlier version" in page.text) == (409, True)
        assert f'href="/processes/{job["processID"]}"' in page.text
    listed = service.http.get("/jobs", params={"f": "html", "limit": 100}).text
    assert all(f"/jobs/{job['jobID']}/change" in listed for pair in pairs for job in pair)


def test_every_stored_job_has_its_report_and_its_table(every_process):
    service, pairs = every_process
    for job in {job["jobID"]: job for pair in pairs for job in pair}.values():
        service.result(job["jobID"])
        report, table = (service.http.get(f"/jobs/{job['jobID']}/{name}") for name in ("report", "table.csv"))
        assert (report.status_code, table.status_code) == (200, 200)
        assert "<svg" in report.text
        # The checks stored this input of posterior's, and a repeat with it would be warned.
        takes_horizon = job["processID"] in {"posterior", "frequency-magnitude", "eruption-outlook"}
        assert ('"horizon_years"' in html.unescape(report.text)) == takes_horizon


def test_a_stored_job_links_to_its_geojson_if_it_has_places(sample, every_process):
    service, pairs = every_process
    mapped = 0
    for job, _ in pairs:
        address = f"/jobs/{job['jobID']}"
        has_places = bool(re.search(rb'"lon":[-\d]', as_stored(sample, job)))
        assert service.http.get(f"{address}/table.geojson").is_success == has_places
        for form in ("json", "html"):
            assert ("table.geojson" in service.http.get(address, params={"f": form}).text) == has_places
        mapped += has_places
    assert 0 < mapped < len(pairs)


# Format 1 ended before the two processes on dated eruptions began, so only format 2 has their jobs.
WAITING = {
    "frequency-magnitude": "b1497d1f-2f68-4597-aa4b-7fdbde17aacb",
    "eruption-outlook": "ea37a08d-f6bf-45c7-981b-5c318849bfba",
}


def waiting_job(process_id, change=lambda job: None):
    job = json.loads(as_stored(SAMPLES[1], {"jobID": WAITING[process_id]}, "inputs"))
    change(job)
    return PROCESSES[process_id].job_model.model_validate_json(json.dumps(job))


@few_draws()
def test_a_job_that_an_earlier_model_half_did_gives_the_result_of_a_new_one():
    """That model planned 8 parts for this job, and stored each as a `variant` and a `chain`."""
    process, job = PROCESSES["frequency-magnitude"], waiting_job("frequency-magnitude")
    made_up_chain = {"total_mean": PackedArray.of(np.ones((100, 6))).model_dump(mode="json")}
    old = [json.dumps({"variant": variant, "chain": made_up_chain}) for variant in (1, 2, 1, 2, 0)]
    parts = [process.part_model.model_validate_json(text) for text in old]
    parts += [process.compute(job, Part(number, 8)) for number in range(5, 8)]

    assert process.merge(job, parts) == process.run(process.prepare(process.example | {"seed": 1}, {}))


def test_a_waiting_job_counts_the_old_and_small_eruptions_that_its_model_dropped():
    def drop_three(job):
        job["intake"] |= {"counted": 18, "dropped": [{"reason": "old_and_small", "rows": 3}]}

    job = waiting_job("frequency-magnitude", drop_three)

    assert (job.intake.counted, job.intake.dropped) == (len(job.history.eruptions.year), [])


@few_draws()
def test_a_waiting_outlook_holds_only_eruptions_of_its_size_and_speaks_of_no_smaller():
    result = PROCESSES["eruption-outlook"].run(waiting_job("eruption-outlook"))

    assert [size.min_vei for size in result.volcanoes[0].sizes] == [2, 3, 4, 5, 6, 7]
    # The plain count is 25 eruptions in 120 years.
    assert result.forecast.expected_eruptions == pytest.approx(10 * 25 / 120, rel=0.3)
