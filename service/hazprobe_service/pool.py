"""Processes for the API's own heavy work, so that it never holds up other requests.

Each has a pipe of its own. The standard pool cannot stop one call, fails all its calls when one
process dies, and leaves its semaphores behind when it is killed.
"""

import asyncio
import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection
from typing import Any, TypeVar, TypeVarTuple

from hazprobe_jobs.store.records import FailureReason
from hazprobe_service.problems import RefusalError

ATTEMPTS = 2  # a process may have been killed for no fault of this call

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")
Call = tuple[Callable[..., Any], tuple[Any, ...]]


class ProcessPool:
    """Starts its processes when they are first needed, and kills one whose call outlasts `seconds`."""

    def __init__(self, size: int, seconds: float) -> None:
        self._threads = ThreadPoolExecutor(size, "pool")
        self._seconds = seconds
        self._idle: list[_Child] = []
        self._is_closed = False

    async def run(self, function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """Call a module-level `function` in one of the processes."""
        loop = asyncio.get_running_loop()
        value: T = await loop.run_in_executor(self._threads, self._run, (function, arguments))
        return value

    def _run(self, call: Call) -> Any:
        for _ in range(ATTEMPTS):
            if self._is_closed:
                break
            child = self._take_child()
            try:
                value, error = child.ask(call, self._seconds)
            except (EOFError, ConnectionError):
                continue
            self._idle.append(child)
            if error:
                raise error
            return value
        detail = "The process that handled this request died twice. It may need more memory than the API has."
        raise RefusalError(503, "process-lost", detail)

    def _take_child(self) -> "_Child":
        while True:
            try:
                child = self._idle.pop()
            except IndexError:
                return _Child()
            if child.process.is_alive():
                return child

    def close(self) -> None:
        self._is_closed = True
        for process in multiprocessing.active_children():
            process.kill()
        self._threads.shutdown(wait=False, cancel_futures=True)


class _Child:
    def __init__(self) -> None:
        self._pipe, far_end = multiprocessing.Pipe()
        with far_end:
            self.process = multiprocessing.get_context("spawn").Process(
                target=_answer_calls, args=(far_end,), daemon=True
            )
            self.process.start()

    def ask(self, call: Call, seconds: float) -> Any:
        """The call's value and its error. A process that gives neither is killed."""
        try:
            self._pipe.send(call)
            self._pipe.recv()  # the time that it takes to load is not the call's
            if not self._pipe.poll(seconds):
                detail = f"This was stopped at the time limit of {seconds:g} s (HAZPROBE_TIME_LIMIT_SECONDS)."
                raise RefusalError(500, FailureReason.TIME_LIMIT, detail)
            return self._pipe.recv()
        except Exception:
            self.process.kill()
            self.process.join()
            self._pipe.close()
            raise


def _answer_calls(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_after_parent, daemon=True).start()
    try:
        while True:
            _answer(pipe, pipe.recv())
    except (EOFError, ConnectionError):
        return


def _answer(pipe: Connection, call: Call) -> None:
    function, arguments = call
    pipe.send("begun")
    outcome: tuple[Any, Exception | None]
    try:
        outcome = function(*arguments), None
    except Exception as error:
        error.add_note(traceback.format_exc())  # for the log: a traceback does not cross the pipe
        outcome = None, error.with_traceback(None)
    pipe.send(outcome)


def _exit_after_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
    os._exit(1)
