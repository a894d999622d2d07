"""The parameters of the job list, as the standard names them."""

import math
import time
from collections.abc import Callable
from datetime import UTC, datetime

from pydantic import BaseModel, ConfigDict, Field

from hazprobe.errors import InputError
from hazprobe_jobs.store.records import JobRecord, Status


class JobQuery(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)

    type: list[str] = []
    """Every job's type is `process`."""
    process_ids: list[str] = Field(default=[], alias="processID")
    status: list[Status] = []
    created: str = Field(default="../..", alias="datetime")
    """When the job was created: a time, or `start/end` with `..` for an open end."""
    least_seconds: int = Field(default=0, ge=0, alias="minDuration")
    """The least time that the job has run for, in seconds."""
    most_seconds: int | None = Field(default=None, ge=0, alias="maxDuration")
    limit: int = Field(default=100, ge=1, le=10_000)
    before: int | None = Field(default=None, ge=0, le=2**53)
    """Where a page begins. The `next` link supplies it."""

    def matcher(self) -> Callable[[JobRecord], bool]:
        first, last = _interval(self.created)
        now = round(1000 * time.time())

        def matches(record: JobRecord) -> bool:
            seconds = max((record.finished or now) - record.started, 0) / 1000 if record.started else 0
            return (
                (not self.type or "process" in self.type)
                and (not self.process_ids or record.process in self.process_ids)
                and (not self.status or record.status in self.status)
                and first <= record.created <= last
                and self.least_seconds <= seconds
                and (self.most_seconds is None or seconds <= self.most_seconds)
            )

        return matches


def _interval(text: str) -> tuple[float, float]:
    start, slash, end = text.partition("/")
    return _milliseconds(start, -math.inf), _milliseconds(end if slash else start, math.inf)


def _milliseconds(text: str, open_end: float) -> float:
    if text in ("", ".."):
        return open_end
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        message = "must be a time such as 2030-01-31T12:00:00Z, or two of them joined by /"
        raise InputError.at("datetime", message) from None
    return round(1000 * moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
