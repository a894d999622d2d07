"""A job's record, as the Lua scripts keep it."""

import json
import math
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from typing import Any, NamedTuple, Self

from pydantic import BaseModel

from hazprobe.processes.execution import ResponseForm
from hazprobe.results.result import FORMAT
from hazprobe.wording import duration
from hazprobe_jobs.store.errors import LaterFormatError

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def moment(milliseconds: int) -> datetime:
    return _EPOCH + timedelta(milliseconds=milliseconds)


class Status(StrEnum):
    ACCEPTED = "accepted"
    RUNNING = "running"
    SUCCESSFUL = "successful"
    FAILED = "failed"
    DISMISSED = "dismissed"


class FailureReason(StrEnum):
    NOT_COMPUTABLE = "not-computable"
    TIME_LIMIT = "time-limit"
    WORKER_LOST = "worker-lost"
    OUT_OF_MEMORY = "out-of-memory"
    STORE_FULL = "store-full"
    INTERNAL_ERROR = "internal-error"


class Failure(BaseModel):
    reason: FailureReason
    detail: str


class Idempotency(BaseModel):
    key: str
    """A SHA-256 of the owner and the key."""
    request: str
    """A SHA-256 of what was asked."""


class OpenStep(BaseModel):
    attempts: int
    holder: str | None = None
    spent: int = 0
    """For so long the present attempt has run."""
    needs: int | None = None
    """The bytes of its output, while it waits for room in the store."""


class Callback(BaseModel):
    url: str
    host: str
    """It has the port too."""


class FileRecord(BaseModel):
    id: str
    name: str
    bytes: int
    sha256: str
    created: int
    label: str
    """What the file is found by among its owner's."""

    @property
    def entry(self) -> str:
        return f"{self.label}/{self.id}"

    @property
    def time(self) -> str:
        """When it was stored, as the API and the results both write it."""
        return moment(self.created).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class JobRecord(BaseModel):
    """Times are milliseconds since 1970, by Redis's clock."""

    format: int = FORMAT
    id: str
    number: int = 0
    """Counts up, in the order of acceptance."""
    process: str
    owner: str
    response: ResponseForm
    idempotency: Idempotency | None = None
    files: list[str] | None = None
    """The names of the first few uploaded files. Never empty: Lua would write that as an object."""
    file_count: int = 0
    settings: list[tuple[str, str]] | None = None
    """The labels and values of the inputs that were given, as a person reads them. Never empty either."""
    first_sentence: str | None = None
    """Of the result's summary. Jobs that were stored in format 1 may lack this and `files`."""
    outputs: dict[str, str] = {}
    """The ids of the result's files, by their names."""
    has_places: bool | None = None
    """Whether the result can be had as GeoJSON. Formats 1 and 2 did not note that."""
    share: float | None = None
    """The owner's share of the store when the job was accepted."""
    callbacks: dict[Status, Callback] = {}
    base_url: str = ""
    """The service's address as the subscriber knows it."""
    status: Status = Status.ACCEPTED
    failure: Failure | None = None
    created: int = 0
    updated: int = 0
    started: int | None = None
    finished: int | None = None
    parts: int
    parts_opened: int = 0
    parts_done: int = 0
    estimate: int = 0
    """The computing that was foreseen, or 0."""
    spent: int = 0
    """The computing so far, in every attempt at every step."""
    spent_on_parts: int = 0
    """The computing of the parts that are done."""
    open: dict[int, OpenStep] = {}
    """The steps that wait or run, by their index."""

    @classmethod
    def parse(cls, text: bytes) -> Self:
        fields = json.loads(text)
        if fields["format"] > FORMAT:
            raise LaterFormatError
        return cls.model_validate(fields)

    @property
    def wrapping(self) -> tuple[bytes, bytes]:
        """What goes before and after the result's JSON: nothing, unless the request asked for a document."""
        is_raw = self.response == "raw"
        return (b"", b"") if is_raw else (b'{"result":{"mediaType":"application/json","value":', b"}}")

    @property
    def message(self) -> str | None:
        if any(step.needs for step in self.open.values()):
            return "The job waits for room in the store. Delete finished jobs, or give Redis more memory."
        if seconds := self.seconds_left:
            return f"It should end in about {duration(seconds)}."
        return self.failure.detail if self.failure else None

    @property
    def is_waiting(self) -> bool:
        return not self.finished and not any(step.holder for step in self.open.values())

    @property
    def seconds_left(self) -> int | None:
        """How long the job will run at its pace so far. None before it starts, and once it is overdue."""
        if self.status is not Status.RUNNING:
            return None
        work = float(self.estimate)
        if self.spent_on_parts:
            work = self.spent_on_parts / self.parts_done * (self.parts + 1)  # The merge counts as a part.
        left = work - self.spent_on_parts - sum(step.spent for step in self.open.values())
        # A job that shares a slot takes longer than it computes, and one on several slots less long.
        stretch = (self.updated - (self.started or 0)) / self.spent if self.spent else 1
        return math.ceil(left * stretch / 1000) if left > 0 else None

    @property
    def progress(self) -> int:
        return 100 if self.status is Status.SUCCESSFUL else min(100 * self.parts_done // self.parts, 99)


class Step(NamedTuple):
    """What one task computes: the part `number`, or the merge, which is numbered after the last part.

    A job of one part merges in that same step.
    """

    job_id: str
    number: int


def steps_of(rows: list[Any]) -> list[Step]:
    return [Step(job_id.decode(), number) for job_id, number in rows]


def job_key(job_id: str, value: str = "") -> str:
    """The key of a record, or of the job's `request`, `inputs`, `result` or `part:N`."""
    return f"hazprobe:job:{job_id}:{value}" if value else f"hazprobe:job:{job_id}"
