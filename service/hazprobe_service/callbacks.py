"""Sending callbacks, signed as Standard Webhooks has it. Any API may send any that is due."""

import asyncio
import base64
import hmac
import ssl
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

import httpx
import structlog
from redis import RedisError

from hazprobe.errors import InputError
from hazprobe_jobs.settings import Settings
from hazprobe_jobs.store.callbacks import Call, exchange_calls, job_of, signing_secret
from hazprobe_jobs.store.records import JobRecord, Status
from hazprobe_service.backend import Backend
from hazprobe_service.problems import MEDIA_TYPE, RefusalError, problem_response
from hazprobe_service.resources import job_status
from hazprobe_service.subscribers import allowed

ROUND_SECONDS = 0.25
ANSWER_SECONDS = 15
SLOWEST_BYTES_A_SECOND = 2**20
MOST_ATTEMPTS = 17  # the waits double from 2 s, and so add up to 36 hours

log = structlog.get_logger("hazprobe.api")


def wait_after(attempts: int) -> float:
    """Return the seconds until the next attempt, or 0 if there is to be none.

    >>> [wait_after(attempts) for attempts in (1, 2, 3, 16, 17)]
    [2, 4, 8, 65536, 0]
    """
    return 2**attempts if attempts < MOST_ATTEMPTS else 0


class CallbackSender:
    def __init__(self, backend: Backend, settings: Settings) -> None:
        self._backend, self._settings, self._database = backend, settings, backend.store.database
        # A bare transport follows no redirect, keeps no cookie and takes no proxy from the environment.
        self._transport = httpx.AsyncHTTPTransport(
            verify=ssl.create_default_context(), limits=httpx.Limits(max_connections=None)
        )

    async def run(self) -> None:
        tasks: dict[Call, asyncio.Task[float]] = {}
        while True:
            waits = {call: task.result() for call, task in tasks.items() if task.done()}
            sending = tasks.keys() - waits.keys()
            with suppress(RedisError):
                lease = self._settings.lease_seconds
                due = await self._backend.call(exchange_calls, self._database, lease, waits, sending)
                tasks = {call: tasks[call] for call in sending}
                tasks |= {call: asyncio.create_task(self._attempt(call)) for call in due}
            if unanswered := [task for task in tasks.values() if not task.done()]:
                await asyncio.wait(unanswered, timeout=ROUND_SECONDS, return_when=asyncio.FIRST_COMPLETED)
            else:
                await asyncio.sleep(ROUND_SECONDS)

    async def _attempt(self, call: Call) -> float:
        """Return the wait before the next attempt. No address is logged, since one may hold a token."""
        try:
            record = await self._backend.call(job_of, self._database, call)
            if not record or not _is_news(call, record):
                return 0
            allowed(record.callbacks[call.status].url, self._settings)
            status = await self._send(call, record)
            if httpx.codes.is_success(status):
                log.info("callback sent", job_id=call.job_id, status=call.status.value, attempt=call.attempts)
                return 0
            cause = f"the answer was {status}"
        except InputError:
            cause = "its host is no longer in HAZPROBE_CALLBACK_HOSTS"
        except Exception as error:
            cause = type(error).__name__
        wait = wait_after(call.attempts)
        event = "callback failed" if wait else "callback given up"
        log.warning(event, job_id=call.job_id, status=call.status.value, attempt=call.attempts, cause=cause)
        return wait

    async def _send(self, call: Call, record: JobRecord) -> int:
        secret = await self._backend.call(signing_secret, self._database, record.owner)
        (blocks, size), now = await self._body(call, record), int(time.time())
        # The standard's library signs only a whole body, and a result is too large to hold.
        key = base64.b64decode(secret.removeprefix("whsec_"))
        signature = hmac.new(key, f"{call.name}.{now}.".encode(), "sha256")
        async for block in self._backend.stream(blocks()):
            signature.update(block)
        headers = {
            "Content-Type": MEDIA_TYPE if call.status is Status.FAILED else "application/json",
            "Content-Length": str(size),
            "Link": f'<{record.base_url}jobs/{record.id}>; rel="monitor"',
            "User-Agent": "hazprobe",
            "webhook-id": call.name,
            "webhook-timestamp": str(now),
            "webhook-signature": f"v1,{base64.b64encode(signature.digest()).decode()}",
        }
        body = self._backend.stream(blocks())
        request = httpx.Request("POST", record.callbacks[call.status].url, headers=headers, content=body)
        async with asyncio.timeout(ANSWER_SECONDS + size / SLOWEST_BYTES_A_SECOND):
            answer = await self._transport.handle_async_request(request)
            await answer.aclose()  # unread, however long it is
        return answer.status_code

    async def _body(self, call: Call, record: JobRecord) -> tuple[Callable[[], Iterator[bytes]], int]:
        """Return a way to read the body from its start, and its size."""
        if call.status is Status.RUNNING:
            body = job_status(record.base_url, record).model_dump_json(exclude_none=True).encode()
        elif record.failure:
            body = bytes(problem_response(RefusalError.of_failure(record.failure)).body)
        else:
            result = await self._backend.result(record)
            return result.plain, result.plain_bytes
        return lambda: iter([body]), len(body)


def _is_news(call: Call, record: JobRecord) -> bool:
    """A job's start is announced again only while the job runs."""
    is_stale = call.status is Status.RUNNING and record.finished and call.attempts > 1
    return record.status is not Status.DISMISSED and not is_stale
