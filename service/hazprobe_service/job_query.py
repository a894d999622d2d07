"""The parameters of the job list, as the standard names them."""

import math
from contextlib import suppress
from datetime import UTC, date, datetime, time

from pydantic import BaseModel, ConfigDict, Field

from hazprobe.errors import InputError
from hazprobe.processes.registry import PROCESSES
from hazprobe_jobs.store.listing import Selection, Span
from hazprobe_jobs.store.records import Status

DAY_MILLISECONDS = 86_400_000


class JobQuery(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)

    type: list[str] = []
    """Every job's type is `process`."""
    process_ids: list[str] = Field(default=[], alias="processID")
    status: list[Status] = []
    created: str = Field(default="../..", alias="datetime")
    """When the job was created: a time, a day in UTC, or `start/end` with `..` for an open end."""
    least_seconds: int | None = Field(default=None, le=2**53, ge=0, alias="minDuration")
    """The least time that the job has run for, in seconds."""
    most_seconds: int | None = Field(default=None, le=2**53, ge=0, alias="maxDuration")
    """The most. With either, jobs that have not started are left out."""
    owner: str | None = None
    """Only this owner's jobs. That is of use to the operator, who sees everyone's."""
    limit: int = Field(default=100, ge=1, le=10_000)
    before: int | None = Field(default=None, ge=0, le=2**53)
    """Where a page begins. The `next` link supplies it."""

    def selection(self) -> Selection:
        start, slash, end = self.created.partition("/")
        least, most = self.least_seconds, self.most_seconds
        duration = 1000 * (least or 0), math.inf if most is None else 1000 * most
        return Selection(
            processes=PROCESSES.keys() & (self.process_ids or PROCESSES),
            statuses=set(self.status or Status) if not self.type or "process" in self.type else set(),
            created=(_span(start)[0], _span(end if slash else start)[1]),
            duration=None if least is None and most is None else duration,
        )


def _span(text: str) -> Span:
    """The first and the last millisecond of an open end, a day or a moment."""
    if text in ("", ".."):
        return -math.inf, math.inf
    with suppress(ValueError):
        day = date.fromisoformat(text)
        midnight = 1000 * datetime.combine(day, time(), UTC).timestamp()
        return midnight, midnight + DAY_MILLISECONDS - 1
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        message = "must be a day or a time such as 2030-01-31T12:00:00Z, or two of them joined by /"
        raise InputError.at("datetime", message) from None
    milliseconds = round(1000 * moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
    return milliseconds, milliseconds
