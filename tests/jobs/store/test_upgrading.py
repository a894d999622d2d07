"""The upgrade of a result row by row, against pydantic's reading of the whole."""

import io
import json
import re
import tracemalloc

import pytest

from hazprobe.io.json_stream import JsonStream
from hazprobe.processes import upgrading
from hazprobe.processes.execution import encode
from hazprobe.processes.rendering import open_result
from tests.jobs.store.test_stored_format import SAMPLES, as_stored


def stored_results(sample):
    log = next(sample.folder.rglob("*.base.aof")).read_bytes()
    for job_id in re.findall(rb"hazprobe:job:([\w-]{36}):result\r\n", log):
        record = re.search(rb"hazprobe:job:%b\r\n\$\d+\r\n(.*)\r\n" % job_id, log)[1]
        yield json.loads(record)["process"], as_stored(sample, {"jobID": job_id.decode()})


def in_blocks(text, size):
    return (text[start : start + size] for start in range(0, len(text), size))


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.folder.name)
def test_every_stored_result_upgrades_in_batches_as_it_does_whole(sample, monkeypatch):
    monkeypatch.setattr(upgrading, "ROWS_A_BATCH", 2)
    results, in_batches = list(stored_results(sample)), 0

    for process, stored in results:
        beginning = upgrading.upgrade_result(process, in_blocks(stored, 1000), ending := io.BytesIO())
        assert json.loads(beginning + ending.getvalue()) == json.loads(encode(open_result(process, stored)))
        in_batches += ending.getvalue() != b"}"

    assert len(results) >= sample.finished
    assert in_batches >= sample.finished / 2


def test_an_upgrade_never_holds_a_long_list(tmp_path):
    results = (json.loads(stored) for _, stored in stored_results(SAMPLES[0]))
    result = next(result for result in results if result.get("branches"))
    stored = json.dumps(result | {"branches": result["branches"][:1] * 10_000}).encode()

    with (tmp_path / "ending").open("wb") as ending:
        tracemalloc.start()
        beginning = upgrading.upgrade_result("ontological-test", in_blocks(stored, 2**14), ending)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()

    assert len(json.loads(beginning + (tmp_path / "ending").read_bytes())["branches"]) == 10_000
    assert peak < len(stored) / 2


def test_a_block_may_end_anywhere_but_the_text_may_not():
    text = '[-1.25e-7, "Pelée \\"]", {"a": [1, 2]}, [], 1000, null]'.encode()

    for size in range(1, len(text)):
        assert list(map(json.loads, JsonStream(in_blocks(text, size)).items())) == json.loads(text)
        with pytest.raises(ValueError, match=r"cut short|unexpected end"):
            list(JsonStream([text[:size]]).items())
