"""The state of the whole service. It is kept in Redis, so it covers every machine and outlives restarts."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from hazprobe_jobs.settings import LOCAL_OWNER
from hazprobe_jobs.store.database import Database
from hazprobe_jobs.store.jobs import JobStore
from hazprobe_jobs.store.records import JobRecord, job_key
from hazprobe_jobs.store.room import Ledger


@dataclass(frozen=True)
class Statistics:
    waiting_steps: int
    running_steps: int
    oldest_waiting_seconds: float
    """The longest time for which an unfinished job has had no step running."""
    ledger: Ledger
    workers: dict[str, int]
    counters: dict[tuple[str, ...], int]
    """By name, process and any further label, as lua/common.lua counts them."""


def live_workers(database: Database) -> dict[str, int]:
    """The slots of each worker that has been heard from within its lease."""
    clock, texts = database.redis.pipeline(False).time().hgetall("hazprobe:workers").execute()
    now = _milliseconds(*clock)
    workers = {name.decode(): json.loads(text) for name, text in texts.items()}
    return {name: worker["slots"] for name, worker in workers.items() if worker["expires"] > now}


def _longest_wait(database: Database, owners: Iterable[str]) -> float:
    """A record is saved when its job is accepted, and then for as long as a step runs."""
    job_ids = database.redis.sunion([f"hazprobe:unfinished:{owner}" for owner in {LOCAL_OWNER, *owners}])
    pipeline = database.redis.pipeline(False).time()
    for job_id in job_ids:
        pipeline.get(job_key(job_id.decode()))
    clock, *texts = pipeline.execute()
    waiting = [record for text in texts if text and (record := JobRecord.parse(text)).is_waiting]
    return max([0, *(_milliseconds(*clock) - record.updated for record in waiting)]) / 1000


def _milliseconds(seconds: int, microseconds: int) -> int:
    return 1000 * seconds + microseconds // 1000


def read_statistics(store: JobStore) -> Statistics:
    ledger, database = store.ledger(), store.database
    pipeline = database.redis.pipeline(False)
    pipeline.zcard("hazprobe:leases").hgetall("hazprobe:counters")
    pipeline.hvals("hazprobe:slots").zcard("hazprobe:waiting")
    for owner in ledger.stored:
        pipeline.zcard(f"hazprobe:ready:{owner}")
    running, counters, slots, *waiting = pipeline.execute()
    return Statistics(
        # A step in a spare slot also keeps its place among the ready ones.
        waiting_steps=sum(waiting) - sum(json.loads(slot)["is_spare"] for slot in slots),
        running_steps=running,
        oldest_waiting_seconds=_longest_wait(database, ledger.stored),
        ledger=ledger,
        workers=live_workers(database),
        counters={tuple(name.decode().split()): int(value) for name, value in counters.items()},
    )
