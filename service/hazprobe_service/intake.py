"""From a request's body to a checked job."""

import asyncio
import hashlib
import json
from collections.abc import AsyncGenerator, Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from fastapi import Request
from python_multipart.multipart import parse_options_header
from starlette.datastructures import Headers
from starlette.formparsers import MultiPartException, MultiPartParser

from hazprobe.errors import InputError
from hazprobe.limits import check_limit, limits
from hazprobe.processes.execution import Execution, encode, read_execution
from hazprobe.processes.registry import PROCESSES
from hazprobe.uploads import OnDisk, Source, Upload, Uploads, file_digests
from hazprobe_jobs.store.jobs import Submission
from hazprobe_service.pool import ProcessPool
from hazprobe_service.spool import spooled

SMALL_BODY_BYTES = 2**15  # JSON this small is checked in a thread, and never waits behind large files
MOST_FORM_PARTS = 100_000
READ_BYTES = 2**20

T = TypeVar("T")


@dataclass(frozen=True)
class Order:
    """What is known of a request before its body is read."""

    process: str
    form_type: str | None
    """The Content-Type of a multipart form; None for JSON."""
    needs_digest: bool


class _FormParser(MultiPartParser):
    """Notes where in the body each file lies, so that none is copied."""

    has_ended = False
    """Starlette's parser would take a form that stops halfway, less its last part."""

    def __init__(self, content_type: str, body: Path) -> None:
        super().__init__(
            Headers({"content-type": content_type}),
            self._chunks(),
            max_files=MOST_FORM_PARTS,
            max_fields=MOST_FORM_PARTS,
            max_part_size=limits().max_file_bytes,
        )
        self.contents: list[bytes | tuple[int, int]] = []
        """For each part that is a file: its start and size in the body, or its few bytes."""
        self._body, self._chunk, self._chunk_start, self._text_bytes = body, b"", 0, 0

    async def _chunks(self) -> AsyncGenerator[bytes, None]:
        with self._body.open("rb") as file:
            while chunk := file.read(READ_BYTES):
                self._chunk, self._chunk_start = chunk, file.tell() - len(chunk)
                yield chunk

    def on_part_begin(self) -> None:
        super().on_part_begin()
        self._start: int | None = None
        self._size, self._held_back = 0, b""
        self._header, self._disposition = [b"", b""], b""

    def on_header_field(self, data: bytes, start: int, end: int) -> None:
        super().on_header_field(data, start, end)
        self._header[0] += data[start:end]

    def on_header_value(self, data: bytes, start: int, end: int) -> None:
        super().on_header_value(data, start, end)
        self._header[1] += data[start:end]

    def on_header_end(self) -> None:
        super().on_header_end()
        (name, value), self._header = self._header, [b"", b""]
        if name.lower() == b"content-disposition":
            self._disposition = value

    def on_headers_finished(self) -> None:
        super().on_headers_finished()
        self._is_file = b"filename" in parse_options_header(self._disposition)[1]

    def on_part_data(self, data: bytes, start: int, end: int) -> None:
        if not self._is_file:
            self._text_bytes += end - start
            check_limit("max_file_bytes", self._text_bytes, "bytes of parts without a file name", "body")
            super().on_part_data(data, start, end)
        elif data is self._chunk:
            self._start = self._chunk_start + start - self._size
        elif self._start is None:  # What looked like the start of a boundary comes from another buffer.
            self._held_back += data[start:end]
        self._size += end - start

    def on_part_end(self) -> None:
        super().on_part_end()
        if self._is_file:
            self.contents.append(self._held_back if self._start is None else (self._start, self._size))

    def on_end(self) -> None:
        self.has_ended = True


async def receive(
    request: Request,
    order: Order,
    pool: ProcessPool,
    turn: AbstractAsyncContextManager[None],
    check: Callable[[Order, Path], T],
) -> T:
    if order.form_type is not None and not order.form_type.lower().startswith("multipart/form-data"):
        raise InputError.at("Content-Type", "must be multipart/form-data; send JSON to the execution route")
    async with spooled(request, request.app.state.settings, is_form=order.form_type is not None) as body:
        if order.form_type is None and is_quick_to_check(order.process, body):
            return await asyncio.to_thread(check, order, body)
        async with turn:
            return await pool.run(check, order, body)


def is_quick_to_check(process_id: str, body: Path) -> bool:
    if body.stat().st_size > SMALL_BODY_BYTES:
        return False
    inputs = read_execution(body.read_bytes(), "body", bare=False).inputs
    return not PROCESSES[process_id].is_slow_to_prepare(inputs)


def check(order: Order, body: Path) -> Submission:
    uploads: Uploads = {}
    if order.form_type is None:
        execution = read_execution(body.read_bytes(), "body", bare=False)
    else:
        files = asyncio.run(read_form(order.form_type, body))
        inputs = files.pop("inputs", [Upload("inputs", b"{}")])
        if len(inputs) > 1:
            raise InputError.at("inputs", f"is one part, not {len(inputs)}")
        execution, uploads = read_execution(inputs[0].content, inputs[0].name, bare=True), files
    return submission_of(order, execution, uploads)


def submission_of(order: Order, execution: Execution, uploads: Uploads) -> Submission:
    process = PROCESSES[order.process]
    digest = _digest(process.id, execution, uploads) if order.needs_digest else ""
    job = process.prepare(execution.inputs, uploads)
    names = [file.name for given in uploads.values() for file in given]
    return Submission(process.id, encode(job), process.plan(job), execution.response, digest, names)


async def read_form(content_type: str, body: Path) -> dict[str, list[Upload]]:
    parser = _FormParser(content_type, body)
    try:
        form = await parser.parse()
    except MultiPartException as error:
        raise InputError.at("body", f"is not a multipart form that can be read: {error.message}") from None
    if not parser.has_ended:
        raise InputError.at("body", "is cut short: the form's closing boundary is missing")
    files: dict[str, list[Upload]] = {}
    contents = iter(parser.contents)
    for part, value in form.multi_items():
        content: bytes | Source
        if isinstance(value, str):
            name, content = "", value.encode()
        else:
            name, found = value.filename or "", next(contents)
            content = found if isinstance(found, bytes) else OnDisk(name or part, body, *found)
        # A browser sends a part with neither for each field that was left empty.
        if name or content:
            files.setdefault(part, []).append(Upload(name or part, content))
    await form.close()
    return files


def _digest(process: str, execution: Execution, uploads: Uploads) -> str:
    """The same for the same request, whatever its spacing, its order of keys and its form's boundary."""
    files = [file.model_dump() for file in file_digests(uploads)]
    text = json.dumps([process, execution.inputs, execution.response, files], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()
