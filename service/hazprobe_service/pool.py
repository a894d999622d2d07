"""Processes for the API's own heavy work, so that it never holds up other requests.

Each has a pipe of its own. The standard pool cannot stop one call, fails all its calls when one
process dies, and leaves its semaphores behind when it is killed.
"""

import asyncio
import multiprocessing
import os
import signal
import threading
import time
import traceback
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any, TypeVar, TypeVarTuple

import psutil

from hazprobe_jobs.store.records import FailureReason
from hazprobe_service.problems import RefusalError

ATTEMPTS = 2  # a process may have been killed for no fault of this call
LOOK_SECONDS = 0.1
MOST_IDLE, MOST_IDLE_BYTES = 3, 2**28

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")
Call = tuple[Callable[..., Any], tuple[Any, ...]]


class ProcessPool:
    """Kills a process whose call is cancelled or outlasts `seconds`. Each imports `modules` as it starts."""

    def __init__(self, size: int, seconds: float, modules: Sequence[str] = ()) -> None:
        self._threads = ThreadPoolExecutor(size, "pool")
        self._seconds, self._modules = seconds, modules
        self._idle: list[_Child] = []
        self._is_closed = False

    def keep_one_ready(self) -> None:
        """So that the next call does not wait while a process loads."""
        if not self._idle and not self._is_closed:
            self._idle.append(_Child(self._modules))

    async def run(
        self, function: Callable[[*Arguments], T], *arguments: *Arguments, ready_another: bool = True
    ) -> T:
        """Call a module-level `function` in one of the processes. Another starts if none is left ready."""
        loop, left = asyncio.get_running_loop(), threading.Event()
        try:
            value: T = await loop.run_in_executor(
                self._threads, self._run, (function, arguments), left, ready_another
            )
        finally:
            left.set()
        return value

    def _run(self, call: Call, left: threading.Event, ready_another: bool) -> Any:
        for _ in range(ATTEMPTS):
            if self._is_closed or left.is_set():
                break
            child = self._take_child()
            if ready_another:
                self.keep_one_ready()
            try:
                value, error = child.ask(call, self._seconds, left)
            except (EOFError, ConnectionError):
                continue
            if len(self._idle) >= MOST_IDLE or child.is_swollen():
                child.kill()
            else:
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
                return _Child(self._modules)
            if child.process.is_alive():
                return child

    def close(self) -> None:
        self._is_closed = True
        for process in multiprocessing.active_children():
            process.kill()
        self._threads.shutdown(wait=False, cancel_futures=True)


class _Child:
    def __init__(self, modules: Sequence[str]) -> None:
        self._pipe, far_end = multiprocessing.Pipe()
        with far_end:
            self.process = multiprocessing.get_context("spawn").Process(
                target=_answer_calls, args=(far_end, modules), daemon=True
            )
            self.process.start()

    def ask(self, call: Call, seconds: float, left: threading.Event) -> Any:
        """The call's value and its error. A process that gives neither, or whose caller left, is killed."""
        try:
            self._pipe.send(call)
            self._pipe.recv()  # the time that it takes to load is not the call's
            deadline = time.monotonic() + seconds
            while not self._pipe.poll(LOOK_SECONDS):
                if left.is_set():
                    raise ConnectionAbortedError
                if time.monotonic() > deadline:
                    detail = (
                        f"This was stopped at the time limit of {seconds:g} s (HAZPROBE_TIME_LIMIT_SECONDS)."
                    )
                    raise RefusalError(500, FailureReason.TIME_LIMIT, detail)
            return self._pipe.recv()
        except Exception:
            self.kill()
            raise

    def is_swollen(self) -> bool:
        """Python seldom gives back the memory of a large call."""
        with suppress(psutil.Error):
            return psutil.Process(self.process.pid).memory_info().rss > MOST_IDLE_BYTES
        return False

    def kill(self) -> None:
        self.process.kill()
        self.process.join()
        self._pipe.close()


def _answer_calls(pipe: Connection, modules: Sequence[str]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_after_parent, daemon=True).start()
    for module in modules:
        import_module(module)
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
