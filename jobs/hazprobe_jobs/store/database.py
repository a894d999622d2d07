"""The connection to Redis: its scripts, and values too large for one command."""

import uuid
from importlib.resources import files
from typing import Any

from redis import Redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from hazprobe_jobs.store.errors import NoSuchJobError, StoreFullError

TIMEOUT_SECONDS = 2
CHUNK_BYTES = 2**20  # one large command would hold up every other client
STAGING_SECONDS = 600
ENDED_CHANNEL = "hazprobe:ended"


class Database:
    """Never retries, so that an outage is a quick `redis.RedisError`. Threads may share one."""

    def __init__(self, url: str) -> None:
        self.redis: Any = Redis.from_url(
            url,
            protocol=2,
            socket_timeout=TIMEOUT_SECONDS,
            socket_connect_timeout=TIMEOUT_SECONDS,
            retry=Retry(NoBackoff(), 0),
        )
        sources = {
            path.name.removesuffix(".lua"): path.read_text(encoding="utf-8")
            for path in (files(__package__) / "lua").iterdir()
            if path.name.endswith(".lua")
        }
        common = sources.pop("common")
        self._scripts = {name: self.redis.register_script(common + text) for name, text in sources.items()}

    def run(self, script: str, *arguments: str | int | bytes) -> Any:
        return self._scripts[script](args=arguments)

    def check_room(self, size: int, share: float) -> None:
        """Refuse `size` more bytes if they would fill more than `share` of Redis's memory."""
        memory = self.redis.info("memory")
        if 0 < share * memory.get("maxmemory", 0) < memory["used_memory"] + size:
            raise StoreFullError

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
        return b"".join(chunks)

    def durability_faults(self) -> list[str]:
        """The settings under which this Redis could lose an acknowledged job."""
        info = self.redis.info()
        faults = {
            "appendonly is off": not info.get("aof_enabled"),
            "maxmemory-policy is not noeviction": info.get("maxmemory_policy") != "noeviction",
            "maxmemory is not set": not info.get("maxmemory"),
        }
        return [fault for fault, found in faults.items() if found]
