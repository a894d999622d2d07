"""Wakes long polls when their job ends. One subscription serves the whole process."""

import asyncio
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from redis import Redis, RedisError

from hazprobe_jobs.store.connections import connection_pool
from hazprobe_jobs.store.database import ENDED_CHANNEL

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
        loop, stopped = asyncio.get_running_loop(), threading.Event()

        def announce(job_id: str) -> None:
            with suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(self._wake, job_id)

        threading.Thread(target=_relay, args=(url, announce, stopped), name="endings", daemon=True).start()
        try:
            await loop.create_future()
        finally:
            stopped.set()

    def _wake(self, job_id: str) -> None:
        for ended in self._waiting.get(job_id, ()):
            ended.set()


def _relay(url: str, announce: Callable[[str], None], stopped: threading.Event) -> None:
    client: Any = Redis(connection_pool=connection_pool(url))
    while not stopped.is_set():
        try:
            with client.pubsub(ignore_subscribe_messages=True) as subscription:
                subscription.subscribe(ENDED_CHANNEL)
                while not (stopped.is_set() or subscription.connection.is_outdated):
                    if message := subscription.get_message(timeout=RECONNECT_SECONDS):
                        announce(message["data"].decode())
        except (RedisError, OSError):
            stopped.wait(RECONNECT_SECONDS)
