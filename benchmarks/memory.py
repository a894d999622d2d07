"""The memory that an API and its pool take to hand out a large result, and to refuse hollow inputs.

python -m benchmarks.memory [results] [refusals]

All inputs are made up. Memory is the resident memory of the API and its descendants together, read every
20 ms. Each figure is the peak less what they held just before.
"""

import hashlib
import io
import json
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import psutil

from benchmarks.rows import Row, duration, in_megabytes
from hazprobe_jobs.store.records import job_key
from tests.live.service import ASYNC, Service, eventually
from tests.tables.hollow import (
    EMPTY_FEATURE,
    FULL_CELL,
    geojson,
    nrml,
    ods,
    spreadsheet_ml,
    station_xml,
    xlsx,
)

READERS = 8
BRANCHES = 1_190_000  # past the default limit, for a result of 160 MiB
SLOW_PAUSE_SECONDS = 10
_OBSERVED = {"observations": [{"exceedances": 2, "years": 50}]}
_PERIODS = {"periods": [{"start": 1800, "end": 2010, "recording": 1}]}

T = TypeVar("T")


def _resident(api: psutil.Process) -> int:
    total = 0
    for process in (api, *api.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total


def _watched(service: Service, *works: Callable[[], T]) -> tuple[list[T], int, float]:
    """Run the works at once. Returns their values, the bytes that they added at most, and the seconds."""
    api, before = service.part("api"), 0
    while before != (before := _resident(api)):  # A process of the pool may still be loading.
        time.sleep(1)
    peak, began = before, time.monotonic()
    with ThreadPoolExecutor(len(works)) as threads:
        futures = [threads.submit(work) for work in works]
        while not all(future.done() for future in futures):
            peak = max(peak, _resident(api))
            time.sleep(0.02)
    return [future.result() for future in futures], peak - before, time.monotonic() - began


def _read(service: Service, job: str, coding: str, pause: float) -> tuple[str, int]:
    """Return the digest of the result's JSON, and the bytes that travelled."""
    with service.http.stream("GET", f"/jobs/{job}/results", headers={"Accept-Encoding": coding}) as answer:
        time.sleep(pause)
        digest = hashlib.sha256()
        for block in answer.raise_for_status().iter_bytes():
            digest.update(block)
        return digest.hexdigest(), answer.num_bytes_downloaded


def _result_rows(service: Service) -> Iterator[Row]:
    ensemble = {"probabilities": np.geomspace(0.001, 0.1, BRANCHES).tolist(), "investigation_time": 1}
    job = service.submit("ontological-test", {"ensemble": ensemble, **_OBSERVED})
    service.http.get(f"/jobs/{job}", headers={"Prefer": "wait=250"})
    digests = set()

    def restart() -> None:
        """An API that has done heavy work has memory to spare, which would hide what readers take."""
        service.stop()
        service.start()
        eventually(lambda: len(service.part("api").children()) > 1)  # the pool's first, and its tracker

    def row(how: str, coding: str, pause: float = 0) -> Row:
        answers, added, seconds = _watched(service, *[partial(_read, service, job, coding, pause)] * READERS)
        digests.update(digest for digest, _ in answers)
        sent = f"{answers[0][1] / 2**20:.0f} MiB each, in {duration(seconds)}"
        return in_megabytes(f"eight readers of one result, {how} ({sent}): memory added", added, 200)

    restart()
    yield row("plain", "identity")
    yield row("plain and slow", "identity", SLOW_PAUSE_SECONDS)
    yield row("gzip", "gzip")
    yield row("zstd", "zstd")
    if len(digests) > 1:
        raise AssertionError("the readers got different results")
    record = json.loads(service.redis().get(job_key(job)))
    service.redis().set(job_key(job), json.dumps(record | {"format": 2}))
    restart()
    yield row("marked as format 2, and so upgraded", "identity")


def _zipped(content: bytes) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("table", content)
    return packed.getvalue()


def _file(make: Callable[[], bytes], part: str = "counts") -> tuple[str, dict[str, Any]]:
    process, inputs = ("posterior", _PERIODS) if part == "counts" else ("ontological-test", _OBSERVED)
    content = make()
    content = content if content.startswith(b"PK") else _zipped(content)
    return f"{process}/upload", {"files": {part: ("table.zip", content), "inputs": json.dumps(inputs)}}


def _body(name: str, item: bytes, count: int) -> tuple[str, dict[str, Any]]:
    process = {"periods": "posterior", "volcanoes": "eruption-outlook"}.get(name, "ontological-test")
    items = b",".join([item] * count)
    return f"{process}/execution", {"content": b'{"inputs": {"%b": [%b]}}' % (name.encode(), items)}


# The first three are far past the limits. Many of the others are just within one, and so are read first.
_HOLLOW: dict[str, Callable[[], tuple[str, dict[str, Any]]]] = {
    "a zip of 14 million empty GeoJSON features": lambda: _file(lambda: geojson(EMPTY_FEATURE, 14_000_000)),
    "a zip of a SpreadsheetML row of 5 million cells": lambda: _file(
        lambda: spreadsheet_ml(b"<Row>%b</Row>" % (FULL_CELL * 5_000_000))
    ),
    "a JSON body of 42 million empty rows": lambda: _body("observations", b"{}", 42_000_000),
    "a zip of 1.5 million empty GeoJSON features": lambda: _file(lambda: geojson(EMPTY_FEATURE, 1_500_000)),
    "a zip of 36 million empty SpreadsheetML cells": lambda: _file(
        lambda: spreadsheet_ml(b"<Row>%b</Row>" % (b"<Cell/>" * 1000) * 36_000)
    ),
    "a zip of 12 million empty SpreadsheetML rows": lambda: _file(
        lambda: spreadsheet_ml(b"<Row/>" * 12_000_000)
    ),
    "a zip of StationXML with 8 million tags": lambda: _file(
        lambda: station_xml(b'<a b="" c=""/>' * 8_000_000)
    ),
    "a zip of NRML with 19 million tags": lambda: _file(lambda: nrml(b"<a/> " * 19_000_000), "ensemble"),
    "an xlsx of 240 million empty cells": lambda: _file(lambda: xlsx(b"<c/>", 1000, 240_000)),
    "an xlsx of 30 million zeros": lambda: _file(lambda: xlsx(b"<c><v>0</v></c>", 1000, 30_000)),
    "an xlsx of 11 million zeros": lambda: _file(lambda: xlsx(b"<c><v>0</v></c>", 1000, 11_000)),
    "an ods of 50 million empty cells": lambda: _file(lambda: ods(b"<table:table-cell/>", 1000, 50_000)),
    "a JSON body of 1.2 million empty rows": lambda: _body("observations", b"{}", 1_200_000),
    "a JSON body of 1.2 million tiny stations": lambda: _body("stations", b'{"site":1}', 1_200_000),
    "a JSON body of 5 million tiny lists": lambda: _body("threshold", b"[0]", 5_000_000),
    "a JSON body of 30 million tiny numbers": lambda: _body("imt", b"0.1", 30_000_000),
    "a JSON body of a million empty periods": lambda: _body("periods", b"{}", 1_000_000),
    "a JSON body of 1.2 million tiny volcanoes": lambda: _body("volcanoes", b'{"id":1}', 1_200_000),
}


def _refusal_rows(service: Service) -> Iterator[Row]:
    for what, make in _HOLLOW.items():
        route, options = make()
        send = partial(service.http.post, f"/processes/{route}", headers=ASYNC, **options)
        [answer], added, seconds = _watched(service, send)
        print(answer.status_code, answer.text[80:330], file=sys.stderr)
        row = in_megabytes(f"refusing {what} (in {duration(seconds)}): memory added", added, 1000)
        yield row._replace(met=bool(row.met and answer.status_code == 422))


def memory_rows(*kinds: str) -> Iterator[Row]:
    with (
        tempfile.TemporaryDirectory() as folder,
        Service(Path(folder), workers=1, max_branches=BRANCHES) as service,
    ):
        service.start()
        for kind in kinds or ("results", "refusals"):
            yield from {"results": _result_rows, "refusals": _refusal_rows}[kind](service)


if __name__ == "__main__":
    for line in memory_rows(*sys.argv[1:]):
        print(line.markdown(), flush=True)
