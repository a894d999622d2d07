"""One supervised program, which cannot outlive the launcher."""

import os
import signal
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress

# Leads the part's process group, and waits on a pipe that only the launcher holds. However the
# launcher dies, the pipe closes and the group goes with it.
GUARD = ("/bin/sh", "-c", "read -r _; kill -s KILL 0")
STEADY_SECONDS = 10
SHORTEST_PAUSE, LONGEST_PAUSE = 0.1, 2.0


class Part:
    def __init__(self, name: str, command: Sequence[str], inherits: Sequence[int] = ()) -> None:
        self.name = name
        self._command, self._inherits = command, inherits
        self._running: tuple[subprocess.Popen[bytes], subprocess.Popen[bytes]] | None = None
        self._started = self._due = 0.0
        self._pause = SHORTEST_PAUSE

    def start_if_due(self) -> int | None:
        """Start the program unless it runs, or has only just died. Returns its pid if it was started."""
        if self._running or time.monotonic() < self._due:
            return None
        guard = subprocess.Popen(GUARD, stdin=subprocess.PIPE, process_group=0)
        program = subprocess.Popen(
            self._command, stdin=subprocess.DEVNULL, process_group=guard.pid, pass_fds=self._inherits
        )
        self._running, self._started = (guard, program), time.monotonic()
        return program.pid

    def collect(self) -> int | None:
        """If the program has died, clear away its children and return its exit code."""
        if not self._running or (code := self._running[1].poll()) is None:
            return None
        self.kill()
        now = time.monotonic()
        was_steady = now - self._started > STEADY_SECONDS
        self._pause = SHORTEST_PAUSE if was_steady else min(2 * self._pause, LONGEST_PAUSE)
        self._due = now + self._pause
        return code

    @property
    def is_running(self) -> bool:
        return self._running is not None and self._running[1].poll() is None

    def ask_to_stop(self) -> None:
        if self._running:
            self._running[1].terminate()

    def kill(self) -> None:
        if self._running:
            guard, program = self._running
            # The guard is collected last, so the group's id cannot have gone to anyone else.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(guard.pid, signal.SIGKILL)
            program.wait()
            guard.communicate()
            self._running = None
