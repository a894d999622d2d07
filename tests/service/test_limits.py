import http.client
import json
import sys

import psutil
import pytest

from tests.live.examples import TABLE_1
from tests.live.service import ASYNC

ROUTE = "/processes/posterior/execution"
MEBIBYTE = 2**20


def test_a_declared_size_past_the_limit_is_refused_before_the_body(service):
    connection = http.client.HTTPConnection("127.0.0.1", service.settings["port"], timeout=60)
    connection.request("POST", ROUTE, headers={"Content-Length": str(256 * MEBIBYTE + 1)})

    answer = connection.getresponse()

    assert answer.status == 413
    assert "HAZPROBE_MAX_REQUEST_BYTES" in json.load(answer)["detail"]
    connection.close()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps another process's memory")
def test_an_endless_body_is_counted_as_it_streams_and_never_held_in_memory(own_service):
    service = own_service(workers=1)
    assert service.post("drill", {}, {}).status_code == 200
    api = service.part("api")
    cap = api.memory_info().data + 128 * MEBIBYTE
    api.rlimit(psutil.RLIMIT_DATA, (cap, cap))

    answer = service.http.post(ROUTE, content=(b" " * MEBIBYTE for _ in range(260)))

    assert answer.status_code == 413
    assert "HAZPROBE_MAX_REQUEST_BYTES" in answer.json()["detail"]
    assert service.post("drill", {}, {}).status_code == 200


@pytest.mark.parametrize(("depth", "is_too_deep"), [(32, False), (33, True), (1_000_000, True)])
def test_nesting_is_limited(service, depth, is_too_deep):
    body = '{"inputs": {"counts": ' + "[" * (depth - 2) + "]" * (depth - 2) + "}}"

    answer = service.http.post(ROUTE, content=body)

    assert answer.status_code == 422
    assert ("HAZPROBE_MAX_JSON_DEPTH" in answer.text) == is_too_deep


def test_a_job_past_a_size_limit_names_the_setting(service):
    answer = service.post("posterior", TABLE_1 | {"counts": [{"eruptions": [0, 1]}] * 100_001})

    assert answer.status_code == 422
    assert "HAZPROBE_MAX_COUNT_ROWS" in answer.text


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
