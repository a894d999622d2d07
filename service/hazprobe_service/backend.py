"""What the routes work with: the store, the process pool and the waiting for jobs."""

import asyncio
import fcntl
import tempfile
import time
from collections.abc import AsyncIterator, Callable, Hashable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated, ParamSpec, TypeVar

import redis
import structlog
from fastapi import Depends, Request

from hazprobe.results.result import FORMAT
from hazprobe_jobs.settings import Settings
from hazprobe_jobs.store.errors import FilesUnavailableError
from hazprobe_jobs.store.jobs import JobStore
from hazprobe_jobs.store.records import JobRecord
from hazprobe_jobs.store.statistics import live_workers
from hazprobe_jobs.store.streams import StoredValue
from hazprobe_service.access import Caller
from hazprobe_service.endings import Endings
from hazprobe_service.pool import ProcessPool
from hazprobe_service.problems import RefusalError
from hazprobe_service.renderings import Renderings, read_and_render
from hazprobe_service.result_body import ResultBody, write_upgraded
from hazprobe_service.spool import PREFIX
from hazprobe_service.turns import Turns

STORE_THREADS = 32
THREAD_WAIT_SECONDS = 0.8  # with the store's own timeout, an outage is a 503 within 3 s
LOOK_SECONDS = 0.5
SWEEP_SECONDS = 1
FEWEST_READERS = 4  # so that a few large files do not hold up a small one
RENDERERS = 3  # each holds a whole result in memory

P = ParamSpec("P")
T = TypeVar("T")

log = structlog.get_logger("hazprobe.api")


class Backend:
    def __init__(self, settings: Settings) -> None:
        self.store = JobStore(settings)
        readers = max(settings.workers, FEWEST_READERS)
        self.pool = ProcessPool(readers + RENDERERS, settings.time_limit_seconds, ["hazprobe_service.intake"])
        self.reading, self._rendering = Turns(readers), Turns(RENDERERS)
        self._renderings = Renderings()
        self.endings = Endings()
        self.is_stopping = False
        self._threads = ThreadPoolExecutor(STORE_THREADS, "store")
        self._sweeper = ThreadPoolExecutor(1, "sweeper")
        self._free_threads = asyncio.Semaphore(STORE_THREADS)
        self._last_answer = 0.0

    async def call(self, method: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Call the store, which blocks, from a thread."""
        await self._take_thread()
        try:
            call = partial(method, *args, **kwargs)
            answer = await asyncio.get_running_loop().run_in_executor(self._threads, call)
        finally:
            self._free_threads.release()
        self._last_answer = time.monotonic()
        return answer

    async def _take_thread(self) -> None:
        """Queue while the store is merely busy, but not behind calls that it does not answer."""
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(THREAD_WAIT_SECONDS):
                    await self._free_threads.acquire()
                    return
            if time.monotonic() - self._last_answer > THREAD_WAIT_SECONDS:
                raise redis.TimeoutError("every connection is waiting for Redis")

    async def render(
        self, request: Request, record: JobRecord, function: Callable[..., bytes | str], *arguments: Hashable
    ) -> bytes:
        """What `function(process, result, *arguments)` makes of a successful job, in the process pool."""

        async def make() -> bytes:
            async with self._rendering.take(record.owner):
                return await self.pool.run(read_and_render, record, function, *arguments)

        return await self._renderings.get(request, (record.id, function, arguments), make)

    async def result(self, record: JobRecord, request: Request | None = None) -> ResultBody:
        """Open a successful job's result. An old one is upgraded once, for all who read it."""
        if record.format == FORMAT:
            return ResultBody(record, await self.call(self.store.compressed_result, record))
        upgraded = await self._renderings.get(request, (record.id, FORMAT), partial(self._upgrade, record))
        return ResultBody(record, StoredValue.in_memory(upgraded))

    async def _upgrade(self, record: JobRecord) -> bytes:
        async with self._rendering.take(record.owner):
            with tempfile.NamedTemporaryFile(prefix=PREFIX) as file:
                fcntl.flock(file, fcntl.LOCK_EX)  # as a body is, so that a killed API's is removed
                # A process that only stands ready would take more memory than the upgrade and its readers.
                await self.pool.run(write_upgraded, record, Path(file.name), ready_another=False)
                return await asyncio.to_thread(file.read)

    async def stream(self, blocks: Iterator[bytes]) -> AsyncIterator[bytes]:
        """Take each block from the store only when it is wanted. A slow reader holds no thread."""
        while (block := await self.call(lambda: next(blocks, None))) is not None:
            if block:
                yield block

    async def dismiss(self, caller: Caller, job_id: str) -> JobRecord:
        record = await self.call(self.store.dismiss, caller.owner, job_id)
        caller.note_deletion("job deleted", record.owner, job_id=record.id)
        await self.sweep()
        return record

    async def sweep(self) -> None:
        """Erase the files that nobody holds. If that takes long, it goes on without the caller."""
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.wrap_future(self._sweeper.submit(self._sweep)), SWEEP_SECONDS)

    def _sweep(self) -> None:
        try:
            self.store.files.sweep()
        except redis.RedisError:
            pass  # Requests report that outage, and the next sweep makes up for this one.
        except FilesUnavailableError as error:
            log.warning("the file store is unavailable", error=str(error))

    async def keep_sweeping(self) -> None:
        while True:
            await self.sweep()
            await asyncio.sleep(SWEEP_SECONDS)

    async def require_worker(self) -> dict[str, int]:
        if workers := await self.call(live_workers, self.store.database):
            return workers
        raise RefusalError(503, "no-worker", "No worker is up.")

    async def wait(self, request: Request, owner: str | None, job_id: str, seconds: float) -> JobRecord:
        """The job's record, once it has ended, `seconds` have passed or nobody is left to tell."""
        deadline = time.monotonic() + seconds
        with self.endings.watch(job_id) as ended:
            while True:
                ended.clear()
                record = await self.call(self.store.get, owner, job_id)
                left = deadline - time.monotonic()
                if record.finished or left <= 0 or self.is_stopping or await request.is_disconnected():
                    return record
                with suppress(TimeoutError):
                    await asyncio.wait_for(ended.wait(), min(left, LOOK_SECONDS))


async def _backend_of(request: Request) -> Backend:
    backend: Backend = request.app.state.backend
    return backend


CurrentBackend = Annotated[Backend, Depends(_backend_of)]
