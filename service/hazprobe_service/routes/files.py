"""Storing, listing, reading and deleting an owner's files."""

import asyncio
from collections.abc import Mapping
from itertools import chain
from pathlib import Path as FilePath
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Path, Query, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import StringConstraints
from starlette.concurrency import run_in_threadpool

from hazprobe.errors import InputError
from hazprobe_jobs.store.errors import NoSuchFileError
from hazprobe_jobs.store.files import Draft
from hazprobe_jobs.store.listing import every_owner
from hazprobe_jobs.store.records import FileRecord
from hazprobe_service.access import Caller, CurrentCaller, Owner
from hazprobe_service.backend import Backend, CurrentBackend
from hazprobe_service.forms import check_is_form, read_form
from hazprobe_service.job_files import own_store, record_uploads
from hazprobe_service.openapi import FILE_BODY, file_answer
from hazprobe_service.problems import problem_answers
from hazprobe_service.resources import FileList, StoredFile, page_links, stored_file
from hazprobe_service.spool import spooled

MOST_DIGESTS = 100

FileId = Annotated[str, Path(alias="fileID")]
Digest = Annotated[str, StringConstraints(pattern="^[0-9a-fA-F]{64}$", to_lower=True)]

router = APIRouter(prefix="/files", tags=["files"], responses=problem_answers(404, 422, 500, 503))


@router.post("", status_code=201, responses=problem_answers(408, 413, 507), openapi_extra=FILE_BODY)
async def store_file(
    request: Request, response: Response, backend: CurrentBackend, owner: Owner
) -> StoredFile:
    """Keep a file, to name it in the input `files` of any job. The same name and bytes give the same file."""
    check_is_form(content_type := request.headers.get("content-type", ""), "send a form with the part `file`")
    with backend.store.files.draft(owner) as draft:
        async with (
            spooled(request, request.app.state.settings, is_form=True) as body,
            backend.reading.take(owner),
        ):
            file = await backend.pool.run(_write, content_type, body, draft)
        await backend.call(backend.store.files.keep, draft, file)
    response.headers["Location"] = f"{request.base_url}files/{file.id}"
    return stored_file(request, file, owner)


def _write(content_type: str, body: FilePath, draft: Draft) -> FileRecord:
    uploads = asyncio.run(read_form(content_type, body))
    if [(part, len(files)) for part, files in uploads.items()] != [("file", 1)]:
        raise InputError.at("file", "must be the form's one part, and hold one file")
    [file] = record_uploads(uploads, draft)["file"]
    own_store().files.write(draft)
    return file


@router.get("")
async def list_files(
    request: Request,
    backend: CurrentBackend,
    caller: CurrentCaller,
    sha256: Annotated[
        list[Digest],
        Query(
            default_factory=list,
            max_length=MOST_DIGESTS,
            description="Find your files with these digests, also among those that came with a job.",
        ),
    ],
    limit: Annotated[int, Query(ge=1, le=10_000)] = 100,
    offset: Annotated[int, Query(ge=0, le=2**31)] = 0,
    owner: Annotated[
        str | None, Query(description="Only this owner's. It is of use to the operator.")
    ] = None,
) -> FileList:
    """Your stored files, newest first. The operator gets every owner's."""
    store, end, owner = backend.store.files, offset + limit, owner or caller.owner
    files: list[FileRecord] = []
    if caller.may_see(owner) and sha256:
        for one in await backend.call(every_owner, backend.store.database) if owner is None else [owner]:
            files += await backend.call(store.find, one, dict.fromkeys(sha256), end + 1)
        files = files[offset:]
    elif caller.may_see(owner):
        files = await backend.call(store.stored, owner, offset, limit + 1)
    owners = await backend.call(store.owners, [file.id for file in files[:limit]])
    return FileList(
        files=[stored_file(request, file, owners[file.id]) for file in files if file.id in owners],
        links=page_links(request, offset=end if len(files) > limit else None),
    )


async def _find(backend: Backend, caller: Caller, file_id: str) -> tuple[FileRecord, str]:
    """Return a file that the caller may see, and its owner."""
    owner = caller.owner or (await backend.call(backend.store.files.owners, [file_id])).get(file_id)
    if owner is None:
        raise NoSuchFileError
    return await backend.call(backend.store.files.get, owner, file_id), owner


@router.get("/{fileID}")
async def get_file(
    request: Request, backend: CurrentBackend, caller: CurrentCaller, file_id: FileId
) -> StoredFile:
    return stored_file(request, *await _find(backend, caller, file_id))


@router.put("/{fileID}")
async def keep_file(request: Request, backend: CurrentBackend, owner: Owner, file_id: FileId) -> StoredFile:
    """Store a file that the service already has, as if it were sent again. There is no body."""
    file = await backend.call(backend.store.files.get, owner, file_id)
    with backend.store.files.draft(owner) as draft:
        await backend.call(backend.store.files.hold, draft, [file])
        await backend.call(backend.store.files.keep, draft, file)
    return stored_file(request, file, owner)


@router.get("/{fileID}/content", **file_answer("application/octet-stream"))
async def get_file_content(backend: CurrentBackend, caller: CurrentCaller, file_id: FileId) -> Response:
    file, _ = await _find(backend, caller, file_id)
    # Whatever the file holds, a browser saves it and does not show it.
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(file.name, safe='')}"}
    return await streamed(backend, file, "application/octet-stream", headers)


@router.delete("/{fileID}")
async def delete_file(
    request: Request, backend: CurrentBackend, caller: CurrentCaller, file_id: FileId
) -> StoredFile:
    """No new job can name the file. Its bytes stay until the last job that holds it is deleted."""
    file, owner = await _find(backend, caller, file_id)
    await backend.call(backend.store.files.delete, owner, file.id)
    caller.note_deletion("file deleted", owner, file_id=file.id)
    await backend.sweep()
    return stored_file(request, file, owner)


async def streamed(
    backend: Backend, file: FileRecord, media_type: str, headers: Mapping[str, str]
) -> Response:
    """The first block is read before the answer begins, so that a fault can still be a problem."""
    blocks = backend.store.files.contents.read(file)
    first = await run_in_threadpool(next, blocks)
    length = {"Content-Length": str(file.bytes)}
    return StreamingResponse(chain([first], blocks), headers={**headers, **length}, media_type=media_type)
