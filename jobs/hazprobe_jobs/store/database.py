"""The connection to Redis: its scripts, and values too large for one command."""

import uuid
from importlib.resources import files
from typing import Any

import zstandard
from redis import Redis, ResponseError

from hazprobe_jobs.store.connections import connection_pool
from hazprobe_jobs.store.errors import NoSuchJobError
from hazprobe_jobs.store.records import job_key

CHUNK_BYTES = 2**20  # one large command would hold up every other client
STAGING_SECONDS = 600
ENDED_CHANNEL = "hazprobe:ended"
LEAST_RESERVATION_BYTES = 2**17  # a few times the result for all the world's volcanoes, compressed
ADOPTED_KEY = "hazprobe:adopted"
ADOPTION_BATCH = 500
UUID_LENGTH = 36


def compress(value: bytes) -> bytes:
    """On long runs of numbers, Zstandard's quickest ordinary level also packs tighter than its default."""
    return zstandard.compress(value, level=1)


def decompress(value: bytes) -> bytes:
    """Format 1 stored plain JSON."""
    return zstandard.decompress(value) if value.startswith(zstandard.FRAME_HEADER) else value


class Database:
    """Never retries, so that an outage is a quick `redis.RedisError`. Threads may share one."""

    def __init__(self, url: str) -> None:
        self.redis: Any = Redis(connection_pool=connection_pool(url))
        sources = {
            path.name.removesuffix(".lua"): path.read_text(encoding="utf-8")
            for path in (files(__package__) / "lua").iterdir()
            if path.name.endswith(".lua")
        }
        common = sources.pop("common") + sources.pop("files") + sources.pop("queue")
        self._scripts = {name: self.redis.register_script(common + text) for name, text in sources.items()}
        self._has_adopted = False

    def run(self, script: str, *arguments: str | int | bytes) -> Any:
        self.adopt_format_1()
        return self._scripts[script](args=arguments)

    def adopt_format_1(self) -> None:
        """Index and account for the jobs of a format-1 store, once. It may be cut short, or overlap."""
        if not self._has_adopted and not self.redis.exists(ADOPTED_KEY):
            cursor = None
            while cursor != 0:
                cursor, keys = self.redis.scan(cursor or 0, job_key("?" * UUID_LENGTH), ADOPTION_BATCH)
                job_ids = [key[-UUID_LENGTH:] for key in keys]
                self._scripts["adopt"](args=[LEAST_RESERVATION_BYTES, int(cursor == 0), *job_ids])
        self._has_adopted = True

    def info(self, section: str = "default") -> dict[str, Any]:
        """Empty if this user may not ask: Redis counts INFO among its dangerous commands."""
        try:
            return dict(self.redis.info(section))
        except ResponseError:
            return {}

    def stage(self, value: bytes) -> tuple[str, int, bytes]:
        """Send all chunks but the last, and return the arguments with which a script attaches the value."""
        key = f"hazprobe:staged:{uuid.uuid4().hex}"
        staged = max(len(value) - 1, 0) // CHUNK_BYTES
        for start in range(0, staged * CHUNK_BYTES, CHUNK_BYTES):
            chunk = value[start : start + CHUNK_BYTES]
            self.redis.pipeline().rpush(key, chunk).expire(key, STAGING_SECONDS).execute()
        return key, staged, value[staged * CHUNK_BYTES :]

    def read(self, key: str) -> bytes:
        chunks = [self.redis.lindex(key, index) for index in range(self.redis.llen(key))]
        if not chunks or None in chunks:
            raise NoSuchJobError
        return decompress(b"".join(chunks))

    def durability_faults(self) -> list[str]:
        """The settings under which this Redis could lose an acknowledged job."""
        if not (info := self.info()):
            return ["its settings cannot be checked, since INFO is not allowed"]
        faults = {
            "appendonly is off": not info.get("aof_enabled"),
            "maxmemory-policy is not noeviction": info.get("maxmemory_policy") != "noeviction",
            "maxmemory is not set": not info.get("maxmemory"),
        }
        return [fault for fault, found in faults.items() if found]
