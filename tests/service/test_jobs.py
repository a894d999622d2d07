import random
import uuid

import pytest
from prometheus_client.parser import text_string_to_metric_families

from hazprobe_jobs.store.records import JobRecord, job_key
from tests.live.examples import TABLE_1
from tests.live.service import ASYNC, eventually, is_gone


@pytest.fixture
def gate(keyed_service):
    """The file that lets this test's drills go on. Its name serves as theirs."""
    path = keyed_service.folder / uuid.uuid4().hex
    yield path
    path.touch()


def gated(gate, **inputs):
    return {"name": gate.name, "gate": gate.name, **inputs}


def metric(service, name, **labels):
    families = text_string_to_metric_families(service.http.get("/metrics").text)
    samples = (sample for family in families for sample in family.samples)
    [value] = [sample.value for sample in samples if (sample.name, sample.labels) == (name, labels)]
    return value


def test_a_long_poll_ends_with_its_time_or_with_the_job(keyed_service, gate, background):
    job = keyed_service.submit("drill", gated(gate))
    eventually(lambda: keyed_service.starts(gate.name))
    patient = background(keyed_service.http.get, f"/jobs/{job}", headers={"Prefer": "wait=3000"})

    brief = keyed_service.http.get(f"/jobs/{job}", headers={"Prefer": "wait=1"})
    early = keyed_service.http.get(f"/jobs/{job}/results")
    assert not patient.done()
    gate.touch()

    assert brief.json()["status"] == "running"
    assert brief.elapsed.total_seconds() >= 1
    assert early.status_code == 404
    assert early.json()["type"].endswith("/1.0/result-not-ready")
    status = patient.result().json()
    assert (status["status"], status["progress"]) == ("successful", 100)


def test_a_request_that_will_wait_only_so_long_gets_the_status(keyed_service, gate):
    answer = keyed_service.post("drill", gated(gate), {"Prefer": "wait=0.2"})

    assert answer.status_code == 201
    assert answer.json()["status"] in ("accepted", "running")
    assert answer.headers["preference-applied"] == "wait=0.2"


@pytest.mark.parametrize(
    ("prefer", "is_held", "status", "applied"),
    [
        ("foo; respond-async", False, 200, None),
        ("respond-async; wait=60", False, 201, "respond-async"),
        ("respond-async, wait=60", False, 200, "wait=60"),
        ("wait=1, Respond-Async", True, 201, "wait=1, respond-async"),
    ],
)
def test_preferences_are_read_as_rfc_7240_says(keyed_service, gate, prefer, is_held, status, applied):
    answer = keyed_service.post("drill", gated(gate) if is_held else {}, {"Prefer": prefer})

    assert (answer.status_code, answer.headers.get("preference-applied")) == (status, applied)


def test_a_record_keeps_the_names_of_its_files_and_its_finding(keyed_service):
    def record_of(**form):
        job = keyed_service.http.post("/processes/drill/upload", **form).links["monitor"]["url"][-36:]
        return JobRecord.parse(keyed_service.redis().get(job_key(job)))

    many = record_of(files=[("sheets", (f"é{number}.csv", b"1")) for number in range(12)])
    none = record_of(files={"inputs": b"{}"})

    assert (many.files, many.file_count) == ([f"é{number}.csv" for number in range(10)], 12)
    assert (none.files, none.file_count, none.first_sentence) == (None, 0, "Drilled.")


def test_progress_counts_the_parts_and_the_merge_keeps_their_order(keyed_service):
    hold = keyed_service.folder / "hold-1"
    hold.touch()
    job = keyed_service.submit("drill", {"parts": 10})
    try:
        eventually(lambda: keyed_service.status(job)["progress"] == 90)
    finally:
        hold.unlink()

    assert keyed_service.result(job)["numbers"] == [random.Random(part).random() for part in range(10)]


@pytest.mark.parametrize("key", ["first-secret", "third-secret"])
def test_a_small_job_ends_while_steps_that_do_not_end_hold_every_slot(keyed_service, gate, key):
    long_jobs = [keyed_service.submit("drill", gated(gate)) for _ in range(3)]
    eventually(lambda: len(keyed_service.starts(gate.name)) == 3)

    small = keyed_service.post("drill", {}, {"Authorization": f"Bearer {key}", "Prefer": "wait=60"})

    assert small.status_code == 200
    gate.touch()
    for job in long_jobs:
        keyed_service.result(job)
    assert len(keyed_service.starts(gate.name)) == 4  # only the one in the spare slot began again


def test_dismissal_stops_every_part_and_leaves_no_data(keyed_service, gate):
    job = keyed_service.submit("drill", gated(gate, parts=20))
    eventually(lambda: len(keyed_service.starts(gate.name)) == 2)
    children = [keyed_service.descendant(start.pid) for start in keyed_service.starts(gate.name)]

    answer = keyed_service.http.delete(f"/jobs/{job}")

    assert answer.json()["status"] == keyed_service.status(job)["status"] == "dismissed"
    eventually(lambda: all(map(is_gone, children)))
    assert keyed_service.post("drill", {}, {}).status_code == 200
    assert len(keyed_service.starts(gate.name)) == 2
    assert keyed_service.http.get(f"/jobs/{job}/results").status_code == 404
    assert keyed_service.redis().keys(f"*{job}:*") == []
    assert keyed_service.redis().ttl(f"hazprobe:job:{job}") > 0


def test_deleting_a_finished_job_removes_it_altogether(keyed_service):
    job = keyed_service.submit("drill", {"parts": 3, "result_bytes": 2_500_000})
    assert keyed_service.result(job)["filler"] == random.Random(0).randbytes(2_500_000).hex()

    assert keyed_service.http.delete(f"/jobs/{job}").json()["status"] == "dismissed"

    for answer in (keyed_service.http.get(f"/jobs/{job}"), keyed_service.http.delete(f"/jobs/{job}")):
        assert answer.status_code == 404
        assert answer.json()["type"].endswith("/1.0/no-such-job")
    assert keyed_service.redis().keys(f"*{job}*") == []


@pytest.mark.parametrize(
    ("act", "status", "reason", "words"),
    [
        ("refuse", 422, "not-computable", "The integral did not settle."),
        ("crash", 500, "internal-error", "log"),
        ("hoard", 500, "out-of-memory", "memory"),
    ],
)
def test_an_exception_fails_the_job_at_once_with_no_traceback(
    keyed_service, gate, act, status, reason, words
):
    failures = {"name": "hazprobe_job_failures_total", "process": "drill", "reason": reason}
    before = metric(keyed_service, **failures)

    answer = keyed_service.post("drill", {"name": gate.name, "act": act}, {})

    assert (answer.status_code, answer.json()["type"]) == (status, f"urn:hazprobe:{reason}")
    assert words in answer.json()["detail"]
    assert not any(word in answer.text for word in ("Traceback", "private detail", ".py"))
    job = keyed_service.http.get(answer.links["monitor"]["url"]).json()
    assert (job["status"], job["message"]) == ("failed", answer.json()["detail"])
    assert len(keyed_service.starts(gate.name)) == 1
    assert metric(keyed_service, **failures) == before + 1
    [logged] = [event for event in keyed_service.events("job failed") if event["job_id"] == job["jobID"]]
    assert ("a private detail" in logged.get("exception", "")) == (act == "crash")


def test_a_repeat_with_the_same_key_is_the_same_job(keyed_service, gate, background):
    headers = ASYNC | {"Idempotency-Key": gate.name}
    inputs = {"name": gate.name, "parts": 1}

    repeats = [background(keyed_service.post, "drill", inputs, headers) for _ in range(8)]
    [job] = {repeat.result().json()["jobID"] for repeat in repeats}
    reordered = keyed_service.post("drill", dict(reversed(inputs.items())), {"Idempotency-Key": gate.name})
    different = keyed_service.post("drill", inputs | {"parts": 2}, headers)

    assert reordered.links["monitor"]["url"].endswith(job)
    assert len(keyed_service.starts(gate.name)) == 1
    assert different.status_code == 422
    assert different.json()["errors"][0]["location"] == "Idempotency-Key"


def test_a_repeated_form_is_known_by_its_files(keyed_service, gate):
    def send(content):
        headers = ASYNC | {"Idempotency-Key": gate.name}
        return keyed_service.http.post("/processes/drill/upload", files={"sheets": content}, headers=headers)

    assert send(b"1").json()["jobID"] == send(b"1").json()["jobID"]
    assert send(b"2").status_code == 422


def test_the_list_is_paged_and_filtered(keyed_service):
    def listed(**query):
        return [job["jobID"] for job in keyed_service.http.get("/jobs", params=query).json()["jobs"]]

    jobs = [keyed_service.submit("drill", {"act": act}) for act in ("work", "refuse", "work")]
    jobs.append(keyed_service.submit("posterior", TABLE_1))
    for job in jobs:
        keyed_service.outcome(job)
    created = keyed_service.status(jobs[0])["created"]

    first = keyed_service.http.get("/jobs", params={"limit": 2}).json()
    [next_page] = [link["href"] for link in first["links"] if link["rel"] == "next"]
    second = keyed_service.http.get(next_page).json()
    assert [job["jobID"] for job in first["jobs"] + second["jobs"]] == jobs[::-1]
    assert listed(status="failed", limit=1) == [jobs[1]]
    assert listed(processID="drill", status=["failed", "successful"], limit=3) == jobs[2::-1]
    assert listed(datetime=f"{created}/..")[:4] == jobs[::-1]
    assert listed(datetime="../2001-01-01T00:00:00Z") == listed(minDuration=10**6) == listed(type="x") == []
    assert keyed_service.http.get("/jobs", params={"datetime": "noon"}).status_code == 422
    day = created[:10]
    assert all(jobs[0] in listed(datetime=days) for days in (day, f"../{day}", f"{day}/.."))


def test_metrics_show_the_queue_and_the_durations(keyed_service, gate):
    durations = {"name": "hazprobe_job_duration_seconds_count", "process": "drill"}
    eventually(lambda: metric(keyed_service, "hazprobe_running_steps") == 0)
    before = metric(keyed_service, **durations)

    jobs = [keyed_service.submit("drill", gated(gate)) for _ in range(5)]

    gauges = ("hazprobe_running_steps", "hazprobe_queue_depth")
    eventually(lambda: [metric(keyed_service, name) for name in gauges] == [3, 2])
    eventually(lambda: metric(keyed_service, "hazprobe_oldest_waiting_job_seconds") > 0)
    stored, reserved, share = (
        metric(keyed_service, f"hazprobe_owner_{name}_bytes", owner="ash")
        for name in ("stored", "reserved", "share")
    )
    assert 0 < stored < stored + reserved < share < metric(keyed_service, "hazprobe_store_limit_bytes")
    gate.touch()
    for job in jobs:
        keyed_service.result(job)
    assert metric(keyed_service, **durations) == before + 5
    assert metric(keyed_service, "hazprobe_oldest_waiting_job_seconds") == 0


def test_the_log_follows_a_job_by_its_id(service):
    job = service.submit("posterior", TABLE_1)

    for name in ("job accepted", "request", "step started", "step finished"):
        eventually(lambda name=name: job in [event.get("job_id") for event in service.events(name)])
