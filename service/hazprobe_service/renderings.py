"""What is made from results, such as reports: made once for all who ask, and only while someone does."""

import asyncio
from collections import Counter
from collections.abc import Callable, Coroutine, Hashable
from contextlib import suppress
from typing import Any

from cachetools import LRUCache
from fastapi import Request
from starlette.requests import ClientDisconnect

from hazprobe_jobs.store.records import JobRecord
from hazprobe_service.job_files import own_store

KEPT_BYTES = 2**26
LOOK_SECONDS = 0.1


def read_and_render(record: JobRecord, function: Callable[..., bytes | str], *arguments: object) -> bytes:
    """For the process pool, so that the API itself never holds a result."""
    made = function(record.process, own_store().result(record), *arguments)
    return made.encode() if isinstance(made, str) else made


class Renderings:
    def __init__(self) -> None:
        self._kept = LRUCache[Hashable, bytes](KEPT_BYTES, getsizeof=len)
        self._making: dict[Hashable, asyncio.Task[bytes]] = {}
        self._callers: Counter[Hashable] = Counter()

    async def get(
        self, request: Request | None, key: Hashable, make: Callable[[], Coroutine[Any, Any, bytes]]
    ) -> bytes:
        if key in self._kept:
            return self._kept[key]
        if key not in self._making:
            self._making[key] = asyncio.create_task(make())
        task = self._making[key]
        self._callers[key] += 1
        try:
            while not task.done():
                if request and await request.is_disconnected():
                    raise ClientDisconnect
                await asyncio.wait([task], timeout=LOOK_SECONDS)
            with suppress(ValueError):  # too large to keep
                self._kept[key] = task.result()
            return task.result()
        finally:
            self._callers[key] -= 1
            if not self._callers[key]:
                del self._callers[key], self._making[key]
                task.cancel()
