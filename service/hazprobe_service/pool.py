"""Processes for the API's own heavy work, so that it never holds up other requests."""

import asyncio
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar, TypeVarTuple

from hazprobe_service.problems import RefusalError

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


class ProcessPool:
    """Starts its processes when they are first needed, and anew after one has died."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._executor: ProcessPoolExecutor | None = None

    async def run(self, function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """Call a module-level `function` in one of the processes."""
        try:
            return await self._run_once(function, *arguments)
        except BrokenProcessPool:
            pass  # One death fails every call in the pool, so each gets a second chance.
        try:
            return await self._run_once(function, *arguments)
        except BrokenProcessPool:
            detail = (
                "The process that handled this request died twice. It may need more memory than the API has."
            )
            raise RefusalError(503, "process-lost", detail) from None

    async def _run_once(self, function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        executor = self._executor = self._executor or ProcessPoolExecutor(
            self._size, multiprocessing.get_context("spawn"), initializer=_follow_parent
        )
        try:
            return await asyncio.get_running_loop().run_in_executor(executor, function, *arguments)
        except BrokenProcessPool:
            if self._executor is executor:
                self._executor = None
            raise

    def close(self) -> None:
        if self._executor:
            for process in multiprocessing.active_children():
                process.kill()
            self._executor.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    def exit_after_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_after_parent, daemon=True).start()
