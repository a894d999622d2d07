import http.client
import io
import json
import sys
import zipfile

import psutil
import pytest

from tests.live.examples import TABLE_1, example_of
from tests.live.service import ASYNC, Service

ROUTE = "/processes/posterior/execution"
MEBIBYTE = 2**20
OBSERVED = {"observations": [{"exceedances": 1, "years": 50}]}


@pytest.mark.parametrize(
    ("route", "mebibytes", "setting"), [("execution", 256, "FILE"), ("upload", 2048, "REQUEST")]
)
def test_a_declared_size_past_the_limit_is_refused_before_the_body(service, route, mebibytes, setting):
    connection = http.client.HTTPConnection("127.0.0.1", service.settings["port"], timeout=60)
    headers = {"Content-Length": str(mebibytes * MEBIBYTE + 1), "Content-Type": "multipart/form-data"}
    connection.request("POST", f"/processes/posterior/{route}", headers=headers)

    answer = connection.getresponse()

    assert answer.status == 413
    assert (
        f"limit of {mebibytes * MEBIBYTE:,} bytes (HAZPROBE_MAX_{setting}_BYTES)"
        in json.load(answer)["detail"]
    )
    connection.close()


@pytest.mark.parametrize(
    ("process", "inputs"),
    [
        ("verification", {"volcanoes": 10**7}),
        (
            "model-check",
            {"counts": [{"eruptions": [0, 0], "volcanoes": 10**6}, {"eruptions": [1, 2]}]},
        ),
    ],
)
def test_a_short_request_for_many_hours_of_work_is_refused(service, process, inputs):
    answer = service.post(process, example_of(process) | inputs | {"replications": 100_000})

    assert answer.status_code == 422
    assert "of computing, and a job may have 7,200 s (HAZPROBE_MAX_JOB_SECONDS)" in answer.text


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    """A service whose API, and each process of its pool, may take only so much more memory."""
    if sys.platform != "linux":
        pytest.skip("only Linux caps another process's memory")
    with Service(tmp_path_factory.mktemp("capped"), workers=1) as service:
        service.start().post("posterior", TABLE_1, {})
        api = service.part("api")
        cap = api.memory_info().data + 768 * MEBIBYTE
        for process in [api, *api.children()]:  # later children inherit it
            process.rlimit(psutil.RLIMIT_DATA, (cap, cap))
        yield service


def test_an_endless_body_is_counted_as_it_streams_and_never_held_in_memory(capped):
    api = capped.part("api")
    limit = api.rlimit(psutil.RLIMIT_DATA)
    api.rlimit(psutil.RLIMIT_DATA, (api.memory_info().data + 128 * MEBIBYTE, limit[1]))
    try:
        answer = capped.http.post(ROUTE, content=(b" " * MEBIBYTE for _ in range(260)))
    finally:
        for process in [api, *api.children()]:  # one that started meanwhile has inherited the lower cap
            process.rlimit(psutil.RLIMIT_DATA, limit)

    assert answer.status_code == 413
    assert "HAZPROBE_MAX_FILE_BYTES" in answer.json()["detail"]


def test_a_body_of_empty_rows_is_refused_for_them_and_not_for_want_of_memory(capped):
    answer = capped.http.post(ROUTE, content=b'{"inputs": {"counts": [' + b"[]," * 20_000_000 + b"[]]}}")

    assert answer.status_code == 422
    assert "lists: 20,000,002" in answer.json()["detail"]


def test_a_body_that_swells_when_it_is_read_is_refused_and_harms_nothing(capped):
    # One wide character makes Python keep four bytes for every other.
    answer = capped.http.post(ROUTE, content='{"inputs": {"🌋": 1}}'.encode() + b" " * 200 * MEBIBYTE)

    assert answer.status_code == 413
    assert capped.post("posterior", TABLE_1, {}).status_code == 200


def test_an_archive_that_unpacks_past_the_limit_is_refused(capped):
    archive = io.BytesIO()
    with (
        zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as writer,
        writer.open("hazard_curve-rlz-000-PGA.csv", "w") as member,
    ):
        member.writelines(bytes(MEBIBYTE) for _ in range(1025))
    files = {"ensemble": ("curves.zip", archive.getvalue()), "inputs": json.dumps(OBSERVED).encode()}

    answer = capped.http.post("/processes/ontological-test/upload", files=files)

    assert answer.status_code == 422
    assert "HAZPROBE_MAX_UNPACKED_BYTES" in answer.text


PAST_THE_LIMIT = {
    "COUNT_ROWS": lambda: ("posterior", TABLE_1 | {"counts": [{"eruptions": [0, 1]}] * 100_001}),
    "PERIODS": lambda: (
        "posterior",
        {
            "periods": [{"start": year, "end": year, "recording": 1} for year in range(21)],
            "counts": [{"eruptions": [0] * 21}],
        },
    ),
    "GROUPS": lambda: (
        "posterior",
        TABLE_1
        | {"recording_by_group": True, "counts": [{"eruptions": [0, 1], "group": n} for n in range(201)]},
    ),
    "REPLICATIONS": lambda: ("verification", example_of("verification") | {"replications": 100_001}),
    "BRANCHES": lambda: (
        "ontological-test",
        OBSERVED | {"ensemble": {"probabilities": [0.1] * 1_000_001, "investigation_time": 1}},
    ),
    "CURVE_VALUES": lambda: (
        "ontological-test",
        OBSERVED
        | {
            "ensemble": {
                "levels": list(range(1, 1001)),
                "investigation_time": 1,
                "sites": [{"id": "A", "curves": [[0] * 1000] * 20_001}],
            },
            "threshold": 1,
        },
    ),
    "YEARS": lambda: (
        "ontological-test",
        {"ensemble": {"beta": [1, 10]}, "observations": [{"exceedances": 1, "years": 1_000_001}]},
    ),
}


@pytest.mark.parametrize("limit", PAST_THE_LIMIT)
def test_a_job_just_past_a_default_limit_is_refused_by_its_name(capped, limit):
    answer = capped.post(*PAST_THE_LIMIT[limit]())

    assert answer.status_code == 422
    assert f"HAZPROBE_MAX_{limit}" in answer.text


@pytest.mark.parametrize(("depth", "is_too_deep"), [(32, False), (33, True), (1_000_000, True)])
def test_nesting_is_limited(service, depth, is_too_deep):
    body = '{"inputs": {"counts": ' + "[" * (depth - 2) + "]" * (depth - 2) + "}}"

    answer = service.http.post(ROUTE, content=body)

    assert answer.status_code == 422
    assert ("HAZPROBE_MAX_JSON_DEPTH" in answer.text) == is_too_deep


def test_unfinished_jobs_are_limited_for_each_owner(own_service, background):
    service = own_service(max_unfinished_jobs=3, api_keys="ash:first-secret,tephra:third-secret")
    held, repeatable = {"gate": "never"}, ASYNC | {"Idempotency-Key": "first"}
    first = service.post("drill", held, repeatable).json()["jobID"]

    rush = [background(service.post, "drill", held) for _ in range(10)]

    assert sorted(answer.result().status_code for answer in rush) == [201] * 2 + [429] * 8
    assert "retry-after" in service.post("drill", held).headers
    assert service.post("drill", held, repeatable).json()["jobID"] == first
    assert service.post("drill", held, ASYNC | {"Authorization": "Bearer third-secret"}).status_code == 201
    service.http.delete(f"/jobs/{first}")
    assert service.post("drill", held).status_code == 201
