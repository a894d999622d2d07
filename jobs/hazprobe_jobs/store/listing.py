"""Owners' jobs, newest first. Indexes narrow the search, so that few records are read in vain."""

import math
import time
from bisect import bisect_left
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from heapq import nlargest
from itertools import product
from typing import Any

from hazprobe_jobs.store.database import Database
from hazprobe_jobs.store.records import JobRecord, Status, job_key

Span = tuple[float, float]
"""Milliseconds, with both ends included."""
Entry = tuple[int, str]
"""A job's number and its id."""


@dataclass(frozen=True)
class Selection:
    processes: Collection[str]
    statuses: Collection[Status]
    created: Span
    duration: Span | None
    """A job that has not started has none."""

    def holds_for(self, record: JobRecord) -> bool:
        if self.duration:
            end = record.finished or 1000 * time.time()
            if not record.started or not self.duration[0] <= max(end - record.started, 0) <= self.duration[1]:
                return False
        return (
            record.process in self.processes
            and record.status in self.statuses
            and self.created[0] <= record.created <= self.created[1]
        )


def every_owner(database: Database) -> list[str]:
    """Return all who ever had a job or a file, whether or not they still have a key."""
    database.adopt_format_1()
    return sorted(owner.decode() for owner in database.redis.hkeys("hazprobe:stored"))


def newest(
    database: Database, owner: str | None, selection: Selection, before: int | None, most: int
) -> tuple[list[JobRecord], int | None]:
    """Read up to `most` records numbered below `before`. Returns the selected ones, and where to go on.

    The owner None stands for every owner.
    """
    database.adopt_format_1()
    redis, owners = database.redis, every_owner(database) if owner is None else [owner]
    # The bound is read once, so that no owner's entries come from a later moment than another's.
    before = before if before is not None else int(redis.get("hazprobe:last-number") or 0) + 1
    found = nlargest(
        most, (entry for one in owners for entry in _entries(redis, one, selection, before, most))
    )
    texts = redis.mget([job_key(job_id) for _, job_id in found]) if found else []
    records = filter(selection.holds_for, map(JobRecord.parse, filter(None, texts)))
    return list(records), found[-1][0] if len(found) == most else None


def _entries(redis: Any, owner: str, selection: Selection, before: int, most: int) -> list[Entry]:
    numbers = _numbers_created_in(redis, owner, selection.created, before)
    # Those that have ended are found by their durations, if these are asked for.
    statuses = {Status.RUNNING} & {*selection.statuses} if selection.duration else selection.statuses
    pipeline = redis.pipeline()
    for status, process in product(statuses, selection.processes):
        key = f"hazprobe:jobs:{owner}:{status}:{process}"
        pipeline.zrevrangebyscore(key, numbers.stop - 1, numbers.start, 0, most, withscores=True)
    if selection.duration:
        pipeline.zrangebyscore(f"hazprobe:durations:{owner}", *selection.duration)
    entries = (_entry(row) for rows in pipeline.execute() for row in rows)
    return [entry for entry in entries if entry[0] in numbers]


def _entry(row: bytes | tuple[bytes, float]) -> Entry:
    """From `NUMBER/ID`, or from an id and its score."""
    number, job_id = row.split(b"/") if isinstance(row, bytes) else (row[1], row[0])
    return int(number), job_id.decode()


def _numbers_created_in(redis: Any, owner: str, span: Span, before: int) -> range:
    """Jobs are numbered in the order of their creation, so bisection finds them."""
    numbers = range(before)
    first_from = partial(bisect_left, numbers, key=partial(_next_creation, redis, owner))
    start, end = span
    return numbers[
        first_from(start) if start > -math.inf else 0 : first_from(end + 1) if end < math.inf else None
    ]


def _next_creation(redis: Any, owner: str, number: int) -> float:
    """When the owner's first job from `number` on was created."""
    for job_id in redis.zrangebyscore(f"hazprobe:jobs:{owner}", number, "+inf", 0, 1):
        text = redis.get(job_key(job_id.decode()))
        return JobRecord.parse(text).created if text else _next_creation(redis, owner, number + 1)
    return math.inf
