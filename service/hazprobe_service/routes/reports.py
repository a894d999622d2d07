"""A result as people read it: its report, figures and tables, drawn in the process pool, and its files."""

from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Path, Request, Response
from fastapi.responses import StreamingResponse

from hazprobe.errors import NoOutputError
from hazprobe.processes.rendering import render_figure, render_geojson, render_report, render_table
from hazprobe.reports.policy import CONTENT_SECURITY_POLICY
from hazprobe.reports.provenance import JobStamp
from hazprobe.results.outputs import ASKED_BY, DRAWS, EVENTS
from hazprobe_jobs.store.errors import NoSuchJobError
from hazprobe_jobs.store.records import JobRecord
from hazprobe_jobs.store.streams import StoredValue
from hazprobe_service.access import CurrentCaller
from hazprobe_service.backend import Backend, CurrentBackend
from hazprobe_service.negotiation import wants_html
from hazprobe_service.openapi import file_answer
from hazprobe_service.preferences import Prefer
from hazprobe_service.problems import problem_answers
from hazprobe_service.resources import GEOJSON, OUTPUT_TYPES, date_of, named_for
from hazprobe_service.routes.files import streamed
from hazprobe_service.routes.jobs import JobId, require_result

FIGURE_TYPES = {"svg": "image/svg+xml", "png": "image/png"}
_POLICY = {"Content-Security-Policy": CONTENT_SECURITY_POLICY}

router = APIRouter(
    prefix="/jobs/{jobID}", tags=["reports"], responses=problem_answers(404, 422, 500, 503, 507)
)


async def _finished(
    request: Request, backend: CurrentBackend, caller: CurrentCaller, job_id: JobId, prefer: Prefer
) -> JobRecord:
    return require_result(await backend.wait(request, caller.owner, job_id, prefer.wait or 0))


Finished = Annotated[JobRecord, Depends(_finished)]


@router.get("/report", **file_answer("text/html"))
async def get_report(
    request: Request, backend: CurrentBackend, record: Finished, download: bool = False
) -> Response:
    """One self-contained page: the finding, the warnings, figures, tables, and how to repeat the run.

    To read it, open it from [your jobs](jobs?f=html). A browser gets it with links to the job's other files,
    unless it asks for a `download`.
    """
    stamp = JobStamp(record.id, date_of(record.created), is_linked=wants_html(request) and not download)
    headers = _POLICY | named_for(record, ".html", "attachment" if download else "inline")
    page = await backend.render(request, record, render_report, stamp)
    return Response(page, headers=headers, media_type="text/html")


@router.get("/table.csv", **file_answer("text/csv"))
async def get_table(request: Request, backend: CurrentBackend, record: Finished) -> Response:
    """The result's main table, whole."""
    headers = named_for(record, ".csv", "attachment")
    return _in_blocks(await backend.render(request, record, render_table), headers, "text/csv")


@router.get("/table.geojson", **file_answer(GEOJSON))
async def get_geojson(request: Request, backend: CurrentBackend, record: Finished) -> Response:
    """The main table with a point for each row, if the result has places."""
    headers = named_for(record, ".geojson", "attachment")
    return _in_blocks(await backend.render(request, record, render_geojson), headers, GEOJSON)


def _in_blocks(table: bytes, headers: dict[str, str], media_type: str) -> Response:
    """A body that is sent at once is copied whole for each reader."""
    length = {"Content-Length": str(len(table))}
    return StreamingResponse(StoredValue.in_memory(table).chunks(), 200, headers | length, media_type)


@router.get(f"/{EVENTS}", **file_answer(OUTPUT_TYPES[EVENTS]))
async def get_events(backend: CurrentBackend, record: Finished) -> Response:
    """The simulated futures of an `eruption-outlook` that was asked for `simulations`."""
    return await _output(backend, record, EVENTS)


@router.get(f"/{DRAWS}", **file_answer(OUTPUT_TYPES[DRAWS]))
async def get_draws(backend: CurrentBackend, record: Finished) -> Response:
    """The joint draws of a `frequency-magnitude` that was asked to `keep_draws`."""
    return await _output(backend, record, DRAWS)


async def _output(backend: Backend, record: JobRecord, name: str) -> Response:
    if name not in record.outputs:
        raise NoOutputError(f"This result has no {name}. For that, {ASKED_BY[name]}.")
    for file in await backend.call(backend.store.files.records, [record.outputs[name]]):
        return await streamed(backend, file, OUTPUT_TYPES[name], named_for(record, f"-{name}", "attachment"))
    raise NoSuchJobError


@router.get("/figures/{name}.{format}", **file_answer(*FIGURE_TYPES.values()))
async def get_figure(
    request: Request,
    backend: CurrentBackend,
    record: Finished,
    name: Annotated[str, Path(description="As shown under the figure in the report.")],
    format: Literal["svg", "png"],
) -> Response:
    """One figure of the report."""
    image = await backend.render(request, record, render_figure, name, format)
    return Response(
        image, headers=_POLICY | named_for(record, f"-{name}.{format}"), media_type=FIGURE_TYPES[format]
    )
