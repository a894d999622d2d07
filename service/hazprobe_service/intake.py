"""From a request's body to a checked job."""

import asyncio
import hashlib
import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import json_merge_patch  # type: ignore[import-untyped]
from fastapi import Request

from hazprobe.errors import InputError
from hazprobe.processes.execution import encode
from hazprobe.processes.registry import PROCESSES
from hazprobe.uploads import Upload, Uploads, file_digests
from hazprobe.wording import duration
from hazprobe_jobs.store.errors import NoSuchJobError
from hazprobe_jobs.store.files import Draft, seed_of
from hazprobe_jobs.store.jobs import Submission
from hazprobe_service.forms import check_is_form, is_form, read_form
from hazprobe_service.job_files import (
    FILES_INPUT,
    FilesByPart,
    fetched,
    joined,
    named_files,
    own_settings,
    own_store,
    record_uploads,
    with_earlier_fit,
)
from hazprobe_service.pages.job_settings import settings_of
from hazprobe_service.pool import ProcessPool
from hazprobe_service.spool import spooled
from hazprobe_service.subscribers import SubscribedExecution, read_request

SMALL_BODY_BYTES = 2**15  # JSON this small is checked in a thread, and never waits behind large files
ESTIMATE_MARGIN = 2  # A job within so many times the limit is tried, since its estimate may be too high.
# The loop's own threads look up the names of callbacks' hosts, which can hang.
_CHECKERS = ThreadPoolExecutor(thread_name_prefix="check")

T = TypeVar("T")


@dataclass(frozen=True)
class Order:
    """What is known of a request before its body is read."""

    process: str
    form_type: str | None
    """The Content-Type of a multipart form; None for JSON."""
    needs_digest: bool
    draft: Draft
    base_url: str
    rerun_of: str | None = None
    """The job whose inputs the body patches."""


async def receive(
    request: Request,
    order: Order,
    pool: ProcessPool,
    turn: AbstractAsyncContextManager[None],
    check: Callable[[Order, Path], T],
) -> T:
    if order.form_type is not None:
        check_is_form(order.form_type, "send JSON to the execution route")
    async with spooled(request, request.app.state.settings, is_form=order.form_type is not None) as body:
        if order.form_type is None and is_form(request.headers.get("content-type", "")):
            raise InputError.at("Content-Type", "is that of a form; send a form to the upload route")
        if order.form_type is None and not order.rerun_of and is_quick_to_check(order.process, body):
            return await asyncio.wrap_future(_CHECKERS.submit(check, order, body))
        async with turn:
            return await pool.run(check, order, body)


def is_quick_to_check(process_id: str, body: Path) -> bool:
    """Nothing that may wait for the file store is quick."""
    process = PROCESSES[process_id]
    if body.stat().st_size > SMALL_BODY_BYTES or process.reuse:
        return False
    inputs = read_request(body.read_bytes(), "body", bare=False).inputs
    return FILES_INPUT not in inputs and not process.is_slow_to_prepare(inputs)


def check(order: Order, body: Path) -> Submission:
    uploads: Uploads = {}
    if order.form_type is None:
        execution = read_request(body.read_bytes(), "body", bare=False)
    else:
        files = asyncio.run(read_form(order.form_type, body))
        inputs = files.pop("inputs", [Upload("inputs", b"{}")])
        if len(inputs) > 1:
            raise InputError.at("inputs", f"is one part, not {len(inputs)}")
        execution, uploads = read_request(inputs[0].content, inputs[0].name, bare=True), files
    return submission_of(order, execution, uploads, body)


def submission_of(order: Order, execution: SubscribedExecution, uploads: Uploads, body: Path) -> Submission:
    process, draft, inputs = PROCESSES[order.process], order.draft, dict(execution.inputs)
    links = inputs.pop(FILES_INPUT, {})
    named = named_files(
        process, dict.fromkeys(process.file_parts) if links is None else links, draft, order.base_url
    )
    if order.rerun_of:
        inputs, inherited = _patched(order.rerun_of, inputs, {*named, *uploads}, draft)
        named |= inherited
    files = joined(named, record_uploads(uploads, draft))
    with fetched(named, body) as copies:
        return checked(order, execution.model_copy(update={"inputs": inputs}), files, joined(copies, uploads))


def checked(order: Order, execution: SubscribedExecution, files: FilesByPart, uploads: Uploads) -> Submission:
    """`files` are the records of `uploads`, and the order's draft holds them."""
    process, draft, inputs = PROCESSES[order.process], order.draft, dict(execution.inputs)
    callbacks = execution.subscriber.callbacks(own_settings()) if execution.subscriber else {}
    digest = _digest(process.id, inputs, execution, uploads) if order.needs_digest else ""
    job = with_earlier_fit(process, process.prepare(inputs, uploads), draft)
    estimate = process.estimate(job)
    _check_time(estimate, own_settings().max_job_seconds)
    own_store().files.write(draft)
    if (seed := seed_of(job)) is not None:
        inputs["seed"] = seed
    request = {"inputs": inputs, "files": {part: [file.id for file in own] for part, own in files.items()}}
    return Submission(
        process.id,
        encode(job),
        process.plan(job),
        execution.response,
        digest,
        files=[file.name for own in files.values() for file in own],
        request=json.dumps(request).encode(),
        draft=draft,
        callbacks=callbacks,
        base_url=order.base_url if callbacks else "",
        estimate=estimate,
        settings=settings_of(process.id, inputs),
    )


def _check_time(estimate: float, most: float) -> None:
    if estimate > ESTIMATE_MARGIN * most:
        raise InputError.at(
            "inputs",
            f"ask for about {duration(estimate)} of computing, and a job may have {most:,g} s "
            "(HAZPROBE_MAX_JOB_SECONDS). Ask for less, such as fewer replications, or use the library",
        )


def _patched(
    job_id: str, patch: dict[str, Any], replaced: set[str], draft: Draft
) -> tuple[dict[str, Any], FilesByPart]:
    """Return a job's inputs with the patch merged in, and its files but for the `replaced` parts."""
    store, earlier = own_store().files, json.loads(own_store().request(job_id))
    ids = {part: own for part, own in earlier["files"].items() if part not in replaced}
    files = {part: store.hold(draft, store.records(own)) for part, own in ids.items()}
    if any(len(files[part]) < len(own) for part, own in ids.items()):
        raise NoSuchJobError  # It was deleted just now.
    return json_merge_patch.merge(earlier["inputs"], patch), files


def _digest(process: str, inputs: dict[str, Any], execution: SubscribedExecution, uploads: Uploads) -> str:
    """The same for the same request, whatever its spacing, its order of keys and its form's boundary."""
    files = [file.model_dump(exclude={"stored"}) for file in file_digests(uploads)]
    subscriber = [execution.subscriber.model_dump()] if execution.subscriber else []
    text = json.dumps([process, inputs, execution.response, files, *subscriber], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()
