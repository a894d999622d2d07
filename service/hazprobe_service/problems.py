"""The one place that turns errors into HTTP answers (RFC 9457)."""

import errno
import json
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

import structlog
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from redis import OutOfMemoryError, RedisError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from hazprobe.errors import HazprobeError, InputError, NoOutputError, NoPlacesError, Problem
from hazprobe.processes.rendering import UnknownFigureError
from hazprobe.schema import location_of
from hazprobe_jobs.store.errors import (
    DiskFullError,
    FilesUnavailableError,
    InputsNotKeptError,
    LaterFormatError,
    LostFileError,
    NoSuchFileError,
    NoSuchJobError,
    StoreFullError,
    TooManyJobsError,
)
from hazprobe_jobs.store.records import Failure, FailureReason

MEDIA_TYPE = "application/problem+json"
OGC_EXCEPTIONS = "http://www.opengis.net/def/exceptions/ogcapi-processes-1/1.0/"
RETRY_SECONDS = 5

_OGC_KINDS = {"no-such-process", "no-such-job", "result-not-ready"}
_FAILURE_STATUS = {FailureReason.NOT_COMPUTABLE: 422, FailureReason.STORE_FULL: 507}
_MEANINGS = {
    400: "The Host header names another machine, or `f` names no format",
    401: "The API key is missing or wrong",
    403: "The request came from another web page, or needs an owner's key and has the operator's",
    404: "There is no such thing, or not yet",
    408: "The request stopped coming",
    409: "An earlier version stored the job, without its inputs",
    413: "The request is too large",
    422: "The inputs cannot be used",
    429: "Too many of your jobs are unfinished",
    500: "The job failed, the time limit was reached, or a file is lost",
    503: "The service cannot do this now; try again after `Retry-After` seconds",
    507: "The store, your share of it, or a disk is full",
}

log = structlog.get_logger("hazprobe.api")


class InputFault(BaseModel, use_attribute_docstrings=True):
    location: str
    """A path into the inputs; for a file, its name, its row and the column's header."""
    message: str


class ProblemDetails(BaseModel, use_attribute_docstrings=True):
    type: str
    title: str
    status: int
    detail: str
    errors: list[InputFault] = []
    """What is wrong with the inputs, place by place."""


class RefusalError(HazprobeError):
    """An answer other than the one asked for. `kind` becomes the problem's `type`."""

    problems: Sequence[Problem] = ()

    def __init__(self, status: int, kind: str, detail: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(detail)
        self.status, self.kind, self.headers = status, kind, headers or {}

    @property
    def title(self) -> str:
        return self.kind.replace("-", " ").capitalize()

    def answer(self, response: Response) -> Response:
        """`response`, with this refusal's status and headers."""
        response.status_code = self.status
        if self.status in (429, 503):
            response.headers["Retry-After"] = str(RETRY_SECONDS)
        for name, value in self.headers.items():
            response.headers.append(name, value)
        return response

    @classmethod
    def of_failure(cls, failure: Failure) -> "RefusalError":
        return cls(_FAILURE_STATUS.get(failure.reason, 500), failure.reason, failure.detail)


def problem_response(error: Exception, headers: Mapping[str, str] | None = None) -> Response:
    refusal = refusal_of(error)
    body: dict[str, Any] = {
        "type": (OGC_EXCEPTIONS if refusal.kind in _OGC_KINDS else "urn:hazprobe:") + refusal.kind,
        "title": refusal.title,
        "status": refusal.status,
        "detail": str(refusal),
    }
    if refusal.problems:
        body["errors"] = [problem._asdict() for problem in refusal.problems]
    # json.dumps, because a message may quote half a surrogate pair, which pydantic cannot write.
    return refusal.answer(Response(json.dumps(body), headers=headers, media_type=MEDIA_TYPE))


def refusal_of(error: Exception) -> RefusalError:
    match error:
        case RefusalError():
            return error
        case RequestValidationError():
            found = (Problem(location_of(item["loc"][1:]), item["msg"]) for item in error.errors())
            return refusal_of(InputError(*found))
        case InputError():
            refusal = RefusalError(422, "invalid-input", str(error))
            refusal.problems = error.problems
            return refusal
        case NoSuchJobError():
            return RefusalError(404, "no-such-job", str(error))
        case NoSuchFileError():
            return RefusalError(404, "no-such-file", str(error))
        case NoPlacesError() | NoOutputError():
            return RefusalError(404, "no-such-output", str(error))
        case InputsNotKeptError():
            return RefusalError(409, "inputs-not-kept", str(error))
        case LostFileError():
            log.error("file lost")
            return RefusalError(500, "file-lost", str(error))
        case FilesUnavailableError():
            log.warning("the file store is unavailable", error=str(error))
            return RefusalError(
                503, "files-unavailable", "The file store cannot be used. The log has the cause."
            )
        case UnknownFigureError():
            return RefusalError(404, "no-such-figure", str(error))
        case TooManyJobsError():
            return RefusalError(429, "too-many-jobs", str(error))
        case StoreFullError():
            return RefusalError(507, "store-full", str(error))
        case OutOfMemoryError():
            return refusal_of(StoreFullError())
        case DiskFullError():
            log.warning("disk full", error=str(error))
            return RefusalError(507, "disk-full", str(error))
        case OSError(errno=errno.ENOSPC | errno.EDQUOT):
            detail = "The API's temporary folder has no room for this request. Free some, or set TMPDIR."
            return refusal_of(DiskFullError(detail))
        case LaterFormatError():
            return RefusalError(503, "later-format", str(error))
        case RedisError():
            log.warning("Redis is unavailable", error=str(error))
            return RefusalError(503, "store-unavailable", "The job store does not answer.")
        case HazprobeError():
            return RefusalError(422, FailureReason.NOT_COMPUTABLE, str(error))
        case MemoryError():
            return RefusalError(413, "too-large", "Reading this request needs more memory than the API has.")
        case ClientDisconnect():
            return RefusalError(400, "incomplete-request", "The connection closed during the request.")
        case HTTPException(status_code=status):
            return RefusalError(
                status, HTTPStatus(status).name.lower().replace("_", "-"), error.detail, error.headers
            )
    log.error("request failed", exc_info=error)
    return RefusalError(
        500, "internal-error", "A fault in hazprobe stopped this request. The log has the cause."
    )


def install_problem_handlers(app: FastAPI) -> None:
    """Pass on the two errors that FastAPI would answer itself, so that `Gate` answers them all."""

    async def handle(_: Request, error: Exception) -> Response:
        raise error

    app.add_exception_handler(HTTPException, handle)
    app.add_exception_handler(RequestValidationError, handle)


def problem_answers(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """The OpenAPI description of these problems."""
    content = {MEDIA_TYPE: {"schema": {"$ref": f"#/components/schemas/{ProblemDetails.__name__}"}}}
    return {status: {"description": _MEANINGS[status], "content": content} for status in statuses}
