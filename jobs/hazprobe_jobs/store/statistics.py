"""The state of the whole service. It is kept in Redis, so it covers every machine and outlives restarts."""

import json
from dataclasses import dataclass

from hazprobe_jobs.store.database import Database


@dataclass(frozen=True)
class Statistics:
    waiting_steps: int
    running_steps: int
    used_bytes: int
    most_bytes: int
    workers: dict[str, int]
    counters: dict[tuple[str, ...], int]
    """By name, process and any further label, as lua/common.lua counts them."""


def live_workers(database: Database) -> dict[str, int]:
    """The slots of each worker that has been heard from within its lease."""
    (seconds, microseconds), texts = (
        database.redis.pipeline(False).time().hgetall("hazprobe:workers").execute()
    )
    now = 1000 * seconds + microseconds // 1000
    workers = {name.decode(): json.loads(text) for name, text in texts.items()}
    return {name: worker["slots"] for name, worker in workers.items() if worker["expires"] > now}


def read_statistics(database: Database) -> Statistics:
    pipeline = database.redis.pipeline(False)
    pipeline.zcard("hazprobe:waiting").zcard("hazprobe:leases").info("memory").hgetall("hazprobe:counters")
    waiting, running, memory, counters = pipeline.execute()
    return Statistics(
        waiting_steps=waiting,
        running_steps=running,
        used_bytes=memory["used_memory"],
        most_bytes=memory.get("maxmemory", 0),
        workers=live_workers(database),
        counters={tuple(name.decode().split()): int(value) for name, value in counters.items()},
    )
