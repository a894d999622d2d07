"""Wakes long polls when their job ends. One subscription serves the whole process."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from redis import RedisError
from redis.asyncio import Redis

from hazprobe_jobs.store.database import ENDED_CHANNEL, TIMEOUT_SECONDS

RECONNECT_SECONDS = 0.5


class Endings:
    """An announcement can be missed, so whoever waits also looks at the record now and then."""

    def __init__(self) -> None:
        self._waiting: dict[str, set[asyncio.Event]] = {}

    @contextmanager
    def watch(self, job_id: str) -> Iterator[asyncio.Event]:
        ended = asyncio.Event()
        watchers = self._waiting.setdefault(job_id, set())
        watchers.add(ended)
        try:
            yield ended
        finally:
            watchers.remove(ended)
            if not watchers:
                del self._waiting[job_id]

    async def listen(self, url: str) -> None:
        client: Any = Redis.from_url(
            url, protocol=2, socket_timeout=TIMEOUT_SECONDS, socket_connect_timeout=TIMEOUT_SECONDS
        )
        while True:
            with suppress(RedisError, OSError):
                async with client.pubsub(ignore_subscribe_messages=True) as subscription:
                    await subscription.subscribe(ENDED_CHANNEL)
                    while True:
                        if message := await subscription.get_message(timeout=60):
                            for ended in self._waiting.get(message["data"].decode(), ()):
                                ended.set()
            await asyncio.sleep(RECONNECT_SECONDS)
