"""What a store holds only for the processes that run on it, and what it remembers of deleted jobs."""

from itertools import compress

from hazprobe_jobs.store.broker import QUEUE
from hazprobe_jobs.store.database import Database
from hazprobe_jobs.store.records import job_key

BATCH = 1000
# The reaper sends the messages again. Earlier releases also left some in kombu's `unacked`.
TRANSIENT = (QUEUE, "unacked", "unacked_index", "hazprobe:workers", "hazprobe:unwanted")


def clear_remains(database: Database) -> set[str]:
    """Remove both from a copy of a store. Returns the ids of the files that are left."""
    redis = database.redis

    def keys(pattern: str) -> list[bytes]:
        return list(redis.scan_iter(pattern, BATCH))

    for draft in redis.zrange("hazprobe:drafts", 0, -1):
        database.run("draft", draft, 0)
    # Whatever expires is transient too, such as the last record of a job that was deleted as it ran.
    every, lifetimes = keys("hazprobe:*"), redis.pipeline(False)
    for key in every:
        lifetimes.pttl(key)
    expiring = compress(every, (lifetime >= 0 for lifetime in lifetimes.execute()))
    redis.delete(*TRANSIENT, *keys("hazprobe:holdings:*"), *expiring)
    for queue in keys("hazprobe:callbacks:*"):
        for call in redis.zrange(queue, 0, -1):
            if not redis.exists(job_key(call.decode().partition("_")[0])):
                redis.zrem(queue, call)
                redis.hdel("hazprobe:callback-attempts", call)
        if not redis.exists(queue):
            redis.srem("hazprobe:receivers", queue.removeprefix(b"hazprobe:callbacks:"))
    return {key.decode().removeprefix("hazprobe:file:") for key in keys("hazprobe:file:*")}
