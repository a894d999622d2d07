"""Results leave piece by piece, compressed on request, and never half for whole."""

import gzip
import json
from contextlib import ExitStack

import httpx
import pytest
import zstandard
from starlette.requests import Request

from hazprobe_cli.client import Client
from hazprobe_jobs.store.database import CHUNK_BYTES
from hazprobe_jobs.store.records import job_key
from hazprobe_service.negotiation import coding_for
from tests.live.service import eventually

LARGE_BYTES = 16 * 2**20  # compressed, and so more than the sockets between can hold
UNPACK = {
    "identity": bytes,
    "gzip": gzip.decompress,
    "zstd": lambda packed: zstandard.ZstdDecompressor().decompressobj().decompress(packed),
}


@pytest.fixture
def service(keyed_service):
    return keyed_service


@pytest.fixture
def large(service):
    job = service.submit("drill", {"result_bytes": LARGE_BYTES})
    eventually(lambda: service.status(job)["status"] == "successful")
    yield f"/jobs/{job}"
    service.http.delete(f"/jobs/{job}")


@pytest.mark.parametrize(
    ("accepted", "coding"),
    [
        ("", "identity"),
        ("br, deflate", "identity"),
        ("gzip, deflate, br, zstd", "zstd"),
        ("zstd;q=0.5, GZIP", "gzip"),
        ("zstd;q=0, gzip; q=0.0", "identity"),
        ("gzip;q=0.1, identity", "identity"),
        ("gzip;q=often", "identity"),
        ("*", "gzip"),
    ],
)
def test_the_coding_follows_accept_encoding(accepted, coding):
    request = Request({"type": "http", "headers": [(b"accept-encoding", accepted.encode())]})

    assert coding_for(request) == coding


@pytest.mark.parametrize("form", ["raw", "document"])
@pytest.mark.parametrize("coding", UNPACK)
def test_an_execution_answers_with_the_stored_result_in_each_coding(service, coding, form):
    body = {"inputs": {"result_bytes": 2 * CHUNK_BYTES}, "response": form}
    headers = {"Accept-Encoding": coding}

    with service.http.stream("POST", "/processes/drill/execution", json=body, headers=headers) as answer:
        sent = b"".join(answer.iter_raw())

    job = answer.links["monitor"]["url"].rpartition("/")[2]
    stored = zstandard.decompress(b"".join(service.redis().lrange(job_key(job, "result"), 0, -1)))
    wrapped = {"result": {"mediaType": "application/json", "value": json.loads(stored)}}
    assert json.loads(UNPACK[coding](sent)) == (json.loads(stored) if form == "raw" else wrapped)
    assert answer.headers.get("content-encoding", "identity") == coding
    assert {"Accept", "Accept-Encoding"} <= set(answer.headers.get_list("vary", split_commas=True))
    assert (len(sent) < 0.7 * len(stored)) == (coding != "identity")
    service.http.delete(f"/jobs/{job}")


def test_readers_that_stall_hold_no_copy_and_a_deletion_cuts_each_one_off(service, large):
    api = service.part("api")
    before = api.memory_info().rss

    with ExitStack() as stack:
        readers = [
            stack.enter_context(
                service.http.stream("GET", f"{large}/results", headers={"Accept-Encoding": one})
            )
            for one in [*UNPACK] * 3
        ]
        assert api.memory_info().rss - before < len(readers) * LARGE_BYTES / 2
        assert service.http.delete(large).status_code == 200

        for reader in readers:
            assert reader.status_code == 200
            with pytest.raises(httpx.RemoteProtocolError):
                reader.read()

    cut = eventually(lambda: service.events("answer cut short"))[-1]
    assert (cut["path"], cut["cause"]) == (f"{large}/results", "no-such-job")


def test_the_client_takes_the_result_compressed(service, monkeypatch):
    send, answers = httpx.HTTPTransport.handle_request, []
    job = service.submit("drill", {})
    expected = service.result(job)

    def note(transport, request):
        answers.append(send(transport, request))
        return answers[-1]

    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", note)
    with Client(service.url, "first-secret") as client:
        assert json.loads(client.job(job).result_json()) == expected
    assert answers[-1].headers["content-encoding"] == "zstd"
