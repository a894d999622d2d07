"""The pages. Each stands in front of the JSON route of its address, and only for a browser."""

from typing import Annotated

import structlog
from fastapi import APIRouter, Depends, Path, Query, Request, Response
from fastapi.routing import APIRoute
from starlette.routing import Match
from starlette.types import Scope

from hazprobe.errors import Problem
from hazprobe_jobs.store.records import Status
from hazprobe_jobs.store.statistics import live_workers
from hazprobe_service.access import CurrentCaller, Owner, authenticate
from hazprobe_service.backend import CurrentBackend
from hazprobe_service.intake import Order, receive
from hazprobe_service.job_query import JobQuery
from hazprobe_service.negotiation import wants_html
from hazprobe_service.pages.fields import fields_of
from hazprobe_service.pages.filled import Filled, check_filled
from hazprobe_service.pages.layout import page, see_other
from hazprobe_service.preferences import Prefer
from hazprobe_service.problems import RefusalError, refusal_of
from hazprobe_service.resources import job_list, job_status
from hazprobe_service.routes import discovery
from hazprobe_service.routes.jobs import JobId, find_jobs, knowing_places
from hazprobe_service.routes.reports import get_report

QUICK_JOB_SECONDS = 1  # a job that ends so soon needs no progress page

ProcessId = Annotated[str, Path(alias="processID")]

log = structlog.get_logger("hazprobe.api")


class _PageRoute(APIRoute):
    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        if scope["type"] == "http" and wants_html(Request(scope)):
            return super().matches(scope)
        return Match.NONE, {}


async def _from_own_page(request: Request) -> None:
    """`Gate` has refused any other origin. A form that names none could be anyone's."""
    if "origin" not in request.headers:
        raise RefusalError(403, "foreign-origin", "A form is taken only from hazprobe's own pages.")


router = APIRouter(route_class=_PageRoute, include_in_schema=False)
_KEYED = [Depends(authenticate)]
_CHANGING = [Depends(_from_own_page)]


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


@router.get("/processes/{processID}", dependencies=_KEYED)
def form_page(request: Request, process_id: ProcessId) -> Response:
    return _form(request, process_id, Filled())


def _form(request: Request, process_id: str, filled: Filled) -> Response:
    return page(
        request,
        "form",
        resource=discovery.describe_process(request, process_id),
        process=discovery.find_process(process_id),
        fields=fields_of(process_id),
        filled=filled,
    )


@router.post("/processes/{processID}", dependencies=_CHANGING)
async def submit_form(
    request: Request, backend: CurrentBackend, owner: Owner, process_id: ProcessId, once: str
) -> Response:
    """`once` is the form's own, so that sending it twice unchanged makes one job."""
    process_id, form_type = discovery.find_process(process_id).id, request.headers.get("content-type", "")
    refusal, record = RefusalError(422, "invalid-input", ""), None
    with backend.store.files.draft(owner) as draft:
        order = Order(process_id, form_type, True, draft, str(request.base_url))
        filled = await receive(request, order, backend.pool, backend.reading.take(owner), check_filled)
        if submission := filled.submission:
            try:
                record = await backend.call(
                    backend.store.submit, owner, submission, f"{once} {submission.digest}"
                )
            except Exception as error:
                refusal = refusal_of(error)
                filled.problems = [("", Problem(refusal.title, str(refusal)))]
    if not record:
        return refusal.answer(_form(request, process_id, filled))
    log.info("job accepted", job_id=record.id, process=process_id, owner=owner, parts=record.parts)
    await backend.wait(request, owner, record.id, QUICK_JOB_SECONDS)
    return see_other(request, f"jobs/{record.id}/report")


@router.get("/jobs")
async def jobs_page(
    request: Request, backend: CurrentBackend, caller: CurrentCaller, query: Annotated[JobQuery, Query()]
) -> Response:
    records, before = await find_jobs(backend, caller, query)
    return page(
        request, "jobs", resource=job_list(request, records, before), records=records, owner=caller.owner
    )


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
    return page(
        request, "job", resource=job_status(request.base_url, record), record=record, is_stalled=is_stalled
    )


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


@router.post("/jobs/{jobID}/delete", dependencies=_CHANGING)
async def delete_job(
    request: Request, backend: CurrentBackend, caller: CurrentCaller, job_id: JobId
) -> Response:
    await backend.dismiss(caller, job_id)
    return see_other(request, "jobs")
