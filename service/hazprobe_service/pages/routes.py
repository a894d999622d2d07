"""The pages. Each stands in front of the JSON route of its address, and only for a browser."""

import json
from contextlib import suppress
from datetime import date
from functools import partial
from typing import Annotated
from urllib.parse import quote

import structlog
from fastapi import APIRouter, Depends, Path, Query, Request, Response
from fastapi.routing import APIRoute
from redis import RedisError
from starlette.routing import Match
from starlette.types import Scope

from hazprobe.errors import HazprobeError
from hazprobe.results.result import VERSION
from hazprobe_jobs.store.errors import InputsNotKeptError, NoSuchJobError
from hazprobe_jobs.store.files import Draft
from hazprobe_jobs.store.jobs import JobStore, Submission
from hazprobe_jobs.store.kept_forms import keep_form, kept_form, let_go
from hazprobe_jobs.store.records import JobRecord, Status
from hazprobe_jobs.store.statistics import live_workers
from hazprobe_service.access import CurrentCaller, Owner, OwnPage, authenticate
from hazprobe_service.backend import Backend, CurrentBackend
from hazprobe_service.intake import Order, receive
from hazprobe_service.job_query import JobQuery
from hazprobe_service.negotiation import wants_html
from hazprobe_service.pages.filled import Fault, Filled, as_typed, filled_from
from hazprobe_service.pages.job_settings import shared_settings
from hazprobe_service.pages.layout import page, see_other
from hazprobe_service.pages.questions import question_of
from hazprobe_service.pages.sent import check_form
from hazprobe_service.preferences import Prefer
from hazprobe_service.problems import refusal_of
from hazprobe_service.resources import job_list, job_status
from hazprobe_service.routes import discovery
from hazprobe_service.routes.jobs import JobId, find_jobs, knowing_places
from hazprobe_service.routes.reports import get_report

QUICK_JOB_SECONDS = 1  # a job that ends so soon needs no progress page
MOST_STORED_FILES = 200  # a form offers the newest

ProcessId = Annotated[str, Path(alias="processID")]

log = structlog.get_logger("hazprobe.api")


class _PageRoute(APIRoute):
    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        if scope["type"] == "http" and wants_html(Request(scope)):
            return super().matches(scope)
        return Match.NONE, {}


router = APIRouter(route_class=_PageRoute, include_in_schema=False)
_KEYED = [Depends(authenticate)]


@router.get("/")
async def start_page(request: Request) -> Response:
    """Needs no key, so that it can say how to give one."""
    return page(request, "start", resource=await discovery.landing_page(request))


@router.get("/processes", dependencies=_KEYED)
async def processes_page(request: Request) -> Response:
    return page(request, "start", resource=await discovery.list_processes(request, limit=10_000))


@router.get("/conformance", dependencies=_KEYED)
async def conformance_page(request: Request) -> Response:
    return page(request, "conformance", resource=await discovery.conformance(request))


@router.get("/processes/{processID}")
async def form_page(
    request: Request,
    backend: CurrentBackend,
    owner: Owner,
    process_id: ProcessId,
    about: str = "",
    form: str = "",
) -> Response:
    """`form` is the id of one that was refused."""
    question = question_of(discovery.find_process(process_id).id, about)
    if form and (kept := await backend.call(kept_form, backend.store, owner, form)):
        return await _form(request, backend, owner, Filled.model_validate_json(kept))
    filled = Filled(process=question.process_id, about=question.about)
    filled.typed, _ = as_typed(filled.form, question.preset)
    return await _form(request, backend, owner, filled, has_expired=bool(form))


async def _form(
    request: Request, backend: Backend, owner: str, filled: Filled, has_expired: bool = False
) -> Response:
    stored = []
    with suppress(RedisError):  # A form that tells of an outage must not fail by it.
        stored = await backend.call(backend.store.files.stored, owner, 0, MOST_STORED_FILES)
    resource = discovery.describe_process(request, filled.process)
    return page(request, "form", resource=resource, filled=filled, stored=stored, has_expired=has_expired)


@router.post("/processes/{processID}", dependencies=[OwnPage])
async def submit_form(
    request: Request,
    backend: CurrentBackend,
    owner: Owner,
    process_id: ProcessId,
    token: str = "",
    about: str = "",
    job: str = "",
) -> Response:
    """It leads to the job or else to the form as it was refused, so that no page is the answer to a POST."""
    question, store = question_of(discovery.find_process(process_id).id, about), backend.store
    filled, record = Filled(process=question.process_id, about=question.about, job=job), None
    filled.token = token or filled.token
    with store.files.draft(owner) as draft:
        order = Order(
            filled.process, request.headers.get("content-type", ""), True, draft, str(request.base_url)
        )
        try:
            check = partial(check_form, filled)
            filled, submission = await receive(
                request, order, backend.pool, backend.reading.take(owner), check
            )
            if submission:
                record = await backend.call(_submit_once, store, owner, submission, job)
        except Exception as error:
            advice = (
                "" if filled.typed or filled.files else " Go back in your browser to find what you typed."
            )
            filled.faults = [Fault(control="", message=f"{refusal_of(error)}{advice}")]
        if not record:
            return await _refused(request, backend, draft, filled)
    log.info("job accepted", job_id=record.id, process=filled.process, owner=owner, parts=record.parts)
    with suppress(RedisError):  # The job exists, and its own page can tell of an outage.
        await backend.call(let_go, store, owner, filled.token)
        await backend.wait(request, owner, record.id, QUICK_JOB_SECONDS)
    return see_other(request, f"jobs/{record.id}/report")


def _submit_once(store: JobStore, owner: str, submission: Submission, began_from: str) -> JobRecord:
    """On one day the same files and settings make one job, however the browser came back to their form.

    Only a job that has failed is tried again.
    """
    key = f"form {date.today()} {VERSION} {began_from} {submission.digest}"
    record = store.submit(owner, submission, key)
    while record.status is Status.FAILED:
        record = store.submit(owner, submission, f"{key} {record.id}")
    return record


async def _refused(request: Request, backend: Backend, draft: Draft, filled: Filled) -> Response:
    # json.dumps, because a message may quote half a surrogate pair, which pydantic cannot write.
    typed = json.dumps(filled.model_dump(), ensure_ascii=False).encode(errors="replace")
    file_ids = [file.id for files in filled.files.values() for file in files]
    try:
        form_id = await backend.call(keep_form, backend.store, draft, filled.token, typed, file_ids)
    except (HazprobeError, RedisError) as error:
        # The store can keep nothing, so this answer is the only copy.
        return refusal_of(error).answer(await _form(request, backend, draft.owner, filled))
    about = f"about={filled.about}&" * bool(filled.about)
    return see_other(request, f"processes/{filled.process}?{about}form={form_id}")


@router.get("/jobs/{jobID}/change")
async def change_page(request: Request, backend: CurrentBackend, owner: Owner, job_id: JobId) -> Response:
    try:
        record = await backend.call(backend.store.to_rerun, owner, job_id)
    except InputsNotKeptError as error:
        record = await backend.call(backend.store.get, owner, job_id)
        return refusal_of(error).answer(page(request, "not_kept", record=record))
    async with backend.reading.take(owner):
        filled = await backend.pool.run(filled_from, discovery.find_process(record.process).id, record.id)
    return await _form(request, backend, owner, filled)


@router.get("/jobs")
async def jobs_page(
    request: Request, backend: CurrentBackend, caller: CurrentCaller, query: Annotated[JobQuery, Query()]
) -> Response:
    records, before = await find_jobs(backend, caller, query)
    resource, shared = job_list(request, records, before), shared_settings(records)
    return page(request, "jobs", resource=resource, records=records, shared=shared, owner=caller.owner)


@router.get("/jobs/{jobID}")
async def job_page(
    request: Request, backend: CurrentBackend, caller: CurrentCaller, job_id: JobId, follow: bool = False
) -> Response:
    """With `follow`, it gives way to the report once there is one."""
    record = await backend.call(backend.store.get, caller.owner, job_id)
    if follow and record.status is Status.SUCCESSFUL:
        return see_other(request, f"jobs/{record.id}/report")
    record = await knowing_places(request, backend, record)
    is_stalled = not record.finished and not await backend.call(live_workers, backend.store.database)
    resource, is_own = job_status(request.base_url, record), caller.owner == record.owner
    return page(request, "job", resource=resource, record=record, is_stalled=is_stalled, is_own=is_own)


@router.get("/jobs/{jobID}/results")
@router.get("/jobs/{jobID}/report")
async def report_page(
    request: Request,
    backend: CurrentBackend,
    caller: CurrentCaller,
    job_id: JobId,
    prefer: Prefer,
    download: bool = False,
) -> Response:
    """Without a report, the job's page says why."""
    record = await backend.wait(request, caller.owner, job_id, prefer.wait or 0)
    if record.status is not Status.SUCCESSFUL:
        return see_other(request, f"jobs/{record.id}?follow=true")
    return await get_report(request, backend, record, download)


@router.get("/jobs/{jobID}/delete")
async def deletion_page(
    request: Request, backend: CurrentBackend, caller: CurrentCaller, job_id: JobId
) -> Response:
    return page(request, "delete", record=await backend.call(backend.store.get, caller.owner, job_id))


@router.post("/jobs/{jobID}/delete", dependencies=[OwnPage])
async def delete_job(
    request: Request, backend: CurrentBackend, caller: CurrentCaller, job_id: JobId
) -> Response:
    try:
        await backend.dismiss(caller, job_id)
    except NoSuchJobError:  # The job's own page says so, and can be loaded again.
        return see_other(request, f"jobs/{quote(job_id, safe='')}")
    return see_other(request, "jobs")
