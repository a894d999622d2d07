"""The JSON resources of OGC API - Processes 1.0."""

from datetime import datetime
from typing import Any, Literal

from fastapi import Request
from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel
from starlette.datastructures import URL

from hazprobe.results.outputs import DRAWS, EVENTS, TITLES
from hazprobe_jobs.store.records import FileRecord, JobRecord, Status, moment

OGC_RELATIONS = "http://www.opengis.net/def/rel/ogc/1.0/"
GEOJSON = "application/geo+json"
OUTPUT_TYPES = {EVENTS: "text/csv", DRAWS: "application/x-netcdf"}


class Resource(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        use_attribute_docstrings=True,
    )


class Link(Resource):
    href: str
    rel: str
    type: str
    title: str


class LandingPage(Resource):
    title: str
    description: str
    links: list[Link]


class Conformance(Resource):
    conforms_to: list[str]


class ProcessSummary(Resource):
    id: str
    title: str
    description: str
    version: str
    job_control_options: list[str]
    output_transmission: list[str]
    links: list[Link]


class ProcessDescription(ProcessSummary):
    inputs: dict[str, dict[str, Any]]
    outputs: dict[str, dict[str, Any]]
    example: dict[str, Any]
    """A request body for the execution route."""


class ProcessList(Resource):
    processes: list[ProcessSummary]
    links: list[Link]


class JobStatus(Resource):
    type: Literal["process"]
    job_id: str = Field(alias="jobID")
    process_id: str = Field(alias="processID")
    owner: str
    status: Status
    message: str | None = None
    """Why the job failed or is held up, or when it should end."""
    progress: int = Field(ge=0, le=100)
    seconds_left: int | None = None
    """How long a running job should still take, at its pace so far."""
    created: datetime
    started: datetime | None = None
    finished: datetime | None = None
    updated: datetime
    links: list[Link]


class JobList(Resource):
    jobs: list[JobStatus]
    links: list[Link]


class StoredFile(Resource):
    id: str
    href: str
    """What the input `files` of a job names it by."""
    name: str
    bytes: int
    sha256: str = Field(alias="sha256")
    created: str = Field(json_schema_extra={"format": "date-time"})
    owner: str


class FileList(Resource):
    files: list[StoredFile]
    links: list[Link]


def stored_file(request: Request, file: FileRecord, owner: str) -> StoredFile:
    href = f"{request.base_url.path}files/{file.id}"
    return StoredFile(
        id=file.id,
        href=href,
        name=file.name,
        bytes=file.bytes,
        sha256=file.sha256,
        created=file.time,
        owner=owner,
    )


def link(base_url: URL | str, path: str, rel: str, title: str, media_type: str = "application/json") -> Link:
    return Link(href=f"{base_url}{path}", rel=rel, type=media_type, title=title)


def html_link(request: Request) -> Link:
    href = str(request.url.include_query_params(f="html"))
    return Link(href=href, rel="alternate", type="text/html", title="This page, for a browser")


def page_links(request: Request, **next_page: int | None) -> list[Link]:
    """Links to this page of a list and, unless its parameter is None, to the next page."""
    links = [Link(href=str(request.url), rel="self", type="application/json", title="This page")]
    if None not in next_page.values():
        href = str(request.url.include_query_params(**next_page))
        links.append(Link(href=href, rel="next", type="application/json", title="The next page"))
    return links


def date_of(milliseconds: int) -> str:
    return f"{moment(milliseconds):%Y-%m-%d %H:%M} UTC"


def named_for(record: JobRecord, ending: str, disposition: str = "inline") -> dict[str, str]:
    """The header that names a download for its job. No part of the name is a user's text."""
    name = f"{record.process}-{moment(record.created):%Y-%m-%d}-{record.id[:8]}{ending}"
    return {"Content-Disposition": f'{disposition}; filename="{name}"'}


def job_status(base_url: URL | str, record: JobRecord) -> JobStatus:
    path = f"jobs/{record.id}"
    links = [link(base_url, path, "self", "This job")]
    if record.status is Status.SUCCESSFUL:
        links.append(link(base_url, f"{path}/results", OGC_RELATIONS + "results", "The result"))
        links.append(link(base_url, f"{path}/report", "related", "The report", "text/html"))
        links.append(link(base_url, f"{path}/table.csv", "related", "The main table", "text/csv"))
        if record.has_places:
            links.append(
                link(base_url, f"{path}/table.geojson", "related", "The main table, with places", GEOJSON)
            )
        links += [
            link(base_url, f"{path}/{name}", "related", TITLES[name], OUTPUT_TYPES[name])
            for name in sorted(record.outputs)
        ]
    elif record.status is Status.FAILED:
        relation = OGC_RELATIONS + "exceptions"
        links.append(link(base_url, f"{path}/results", relation, "The failure", "application/problem+json"))
    return JobStatus(
        type="process",
        job_id=record.id,
        process_id=record.process,
        owner=record.owner,
        status=record.status,
        message=record.message,
        progress=record.progress,
        seconds_left=record.seconds_left,
        created=moment(record.created),
        started=moment(record.started) if record.started else None,
        finished=moment(record.finished) if record.finished else None,
        updated=moment(record.updated),
        links=links,
    )


def job_list(request: Request, records: list[JobRecord], before: int | None) -> JobList:
    return JobList(
        jobs=[job_status(request.base_url, record) for record in records],
        links=[*page_links(request, before=before), html_link(request)],
    )
