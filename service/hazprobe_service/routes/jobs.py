"""Following, reading and deleting jobs."""

from collections.abc import Mapping
from typing import Annotated

from fastapi import APIRouter, Path, Query, Request, Response
from fastapi.responses import StreamingResponse

from hazprobe.processes.registry import PROCESSES
from hazprobe.processes.rendering import mark_of_places
from hazprobe_jobs.store.listing import newest
from hazprobe_jobs.store.records import JobRecord, Status
from hazprobe_service.access import Caller, CurrentCaller
from hazprobe_service.backend import Backend, CurrentBackend
from hazprobe_service.job_query import JobQuery
from hazprobe_service.negotiation import coding_for
from hazprobe_service.openapi import result_answer
from hazprobe_service.preferences import Prefer
from hazprobe_service.problems import RefusalError, problem_answers
from hazprobe_service.resources import JobList, JobStatus, job_list, job_status, named_for

LISTING_BATCH = 200

JobId = Annotated[str, Path(alias="jobID")]


def jobs_router() -> APIRouter:
    router = APIRouter(prefix="/jobs", tags=["jobs"], responses=problem_answers(404, 422, 503))
    router.get("", response_model_exclude_none=True)(list_jobs)
    router.get("/{jobID}", response_model_exclude_none=True)(get_job)
    router.delete("/{jobID}", response_model_exclude_none=True)(dismiss_job)
    answers = {200: result_answer(PROCESSES.values()), **problem_answers(500, 507)}
    router.get("/{jobID}/results", response_class=Response, responses=answers)(get_result)
    return router


async def list_jobs(
    request: Request, backend: CurrentBackend, caller: CurrentCaller, query: Annotated[JobQuery, Query()]
) -> JobList:
    """Your jobs, newest first. The operator gets every owner's."""
    return job_list(request, *await find_jobs(backend, caller, query))


async def find_jobs(backend: Backend, caller: Caller, query: JobQuery) -> tuple[list[JobRecord], int | None]:
    """A page of records, and the `before` of the next. Short calls leave the store's threads to others."""
    selection, before, owner = query.selection(), query.before, query.owner or caller.owner
    if not caller.may_see(owner):
        return [], None
    records: list[JobRecord] = []
    while len(records) <= query.limit:
        most = min(query.limit + 1, LISTING_BATCH)
        batch, before = await backend.call(newest, backend.store.database, owner, selection, before, most)
        records += batch
        if before is None:
            break
    page = records[: query.limit]
    return page, page[-1].number if len(records) > len(page) else None


async def get_job(
    request: Request, backend: CurrentBackend, caller: CurrentCaller, job_id: JobId, prefer: Prefer
) -> JobStatus:
    record = await backend.wait(request, caller.owner, job_id, prefer.wait or 0)
    return job_status(request.base_url, await knowing_places(request, backend, record))


async def knowing_places(request: Request, backend: Backend, record: JobRecord) -> JobRecord:
    """Fill in what an earlier format did not note. That takes reading the result, so lists do without."""
    if record.status is Status.SUCCESSFUL and record.has_places is None:
        record.has_places = bool(await backend.render(request, record, mark_of_places))
    return record


async def dismiss_job(
    request: Request, backend: CurrentBackend, caller: CurrentCaller, job_id: JobId
) -> JobStatus:
    """Stop the job, and remove its inputs, its result, and the files that nothing else holds."""
    return job_status(request.base_url, await backend.dismiss(caller, job_id))


async def get_result(
    request: Request, backend: CurrentBackend, caller: CurrentCaller, job_id: JobId, prefer: Prefer
) -> Response:
    """The result of a successful job, or the problem of a failed one."""
    return await result_response(
        request, backend, await backend.wait(request, caller.owner, job_id, prefer.wait or 0)
    )


def require_result(record: JobRecord) -> JobRecord:
    """Raise the reason why the job has no result, unless it has one."""
    if record.failure:
        raise RefusalError.of_failure(record.failure)
    if record.status is Status.DISMISSED:
        raise RefusalError(404, "no-such-job", "The job was dismissed.")
    if record.status is not Status.SUCCESSFUL:
        raise RefusalError(404, "result-not-ready", f"The job is {record.status}, at {record.progress}%.")
    return record


async def result_response(
    request: Request, backend: Backend, record: JobRecord, headers: Mapping[str, str] | None = None
) -> Response:
    body, coding = await backend.result(require_result(record), request), coding_for(request)
    blocks, size = body.encoded(coding)
    headers = {**named_for(record, ".json"), "Vary": "Accept-Encoding", **(headers or {})}
    if coding != "identity":
        headers["Content-Encoding"] = coding
    if size is not None:
        headers["Content-Length"] = str(size)
    return StreamingResponse(backend.stream(blocks), headers=headers, media_type="application/json")
