"""A thread of the worker's main process that renews leases, stops children and reaps.

It is not in the children, where one long call that holds the GIL would starve it.
"""

import os
import threading
import time
from contextlib import suppress

import psutil
import structlog
from redis import RedisError

from hazprobe_jobs.settings import Settings
from hazprobe_jobs.store.leases import Holding, Leases
from hazprobe_jobs.store.records import Failure, FailureReason

ROUNDS_PER_LEASE = 10
LONGEST_ROUND_SECONDS = 0.5  # a new job may be waiting for the spare slot
STOPPING_ROUND_SECONDS = 0.1
EXIT_SECONDS = 3

log = structlog.get_logger("hazprobe.worker")


class Keeper(threading.Thread):
    def __init__(self, settings: Settings, worker: str) -> None:
        super().__init__(name="keeper", daemon=True)
        self._settings = settings
        self._leases = Leases(settings, worker)
        self._stopping = threading.Event()
        self._calm_from = 0.0

    def stop(self) -> None:
        """Give running steps `shutdown_seconds` to finish, and requeue those that do not."""
        self._stopping.set()

    def run(self) -> None:
        with suppress(RedisError):
            for fault in self._leases.database.durability_faults():
                log.warning("Redis could lose jobs", cause=fault)
        while not self._stopping.is_set():
            try:
                self._round()
            except RedisError as error:
                # Nobody could renew during the outage, so give every worker one lease to catch up.
                self._calm_from = time.monotonic() + self._settings.lease_seconds
                log.warning("Redis is unavailable", error=str(error))
            except Exception:
                log.exception("the keeper's round failed")
            self._stopping.wait(min(self._settings.lease_seconds / ROUNDS_PER_LEASE, LONGEST_ROUND_SECONDS))
        self._wind_down()

    def _round(self) -> None:
        holdings = self._leases.renew(self._settings.workers)
        is_calm = time.monotonic() >= self._calm_from
        for holding in holdings:
            self._tend(holding, is_calm)
        if is_calm:
            for step in self._leases.reap(self._settings.retention_days):
                log.warning("lease expired", job_id=step.job_id, step=step.number)

    def _tend(self, holding: Holding, is_calm: bool) -> None:
        if _child(holding.pid) is None:
            log.warning("child died", job_id=holding.step.job_id, step=holding.step.number)
            self._leases.release(holding.pid, blamed=True)
        elif not holding.is_current:
            self._end(holding, "no longer wanted")
        elif is_calm and (limit := self._limit_passed(holding)):
            detail = f"The job was stopped at the time limit of {limit}."
            self._end(holding, "time limit", Failure(reason=FailureReason.TIME_LIMIT, detail=detail))

    def _limit_passed(self, holding: Holding) -> str | None:
        if holding.seconds > (most := self._settings.time_limit_seconds):
            return f"{most:g} s (HAZPROBE_TIME_LIMIT_SECONDS)"
        if holding.job_seconds > (most := self._settings.max_job_seconds):
            return f"{most:g} s for all its parts together (HAZPROBE_MAX_JOB_SECONDS)"
        return None

    def _end(self, holding: Holding, cause: str, failure: Failure | None = None) -> None:
        log.info("step stopped", job_id=holding.step.job_id, step=holding.step.number, cause=cause)
        if child := _child(holding.pid):
            with suppress(psutil.NoSuchProcess):
                child.kill()
        # The child may have moved on to another step just now, which is not to blame.
        if failure:
            self._leases.fail(holding.step, holding.pid, failure)
        self._leases.release(holding.pid, blamed=False)

    def _wind_down(self) -> None:
        deadline = time.monotonic() + self._settings.shutdown_seconds
        with suppress(RedisError):
            while holdings := self._leases.renew(slots=0):
                for holding in holdings:
                    if time.monotonic() >= deadline:
                        self._end(holding, "shutdown")
                    else:
                        self._tend(holding, is_calm=False)
                time.sleep(STOPPING_ROUND_SECONDS)
        threading.Thread(target=_exit_soon, daemon=True).start()


def _exit_soon() -> None:
    """Celery can wait for ever on a Redis that is gone. What is left then comes back by its lease."""
    time.sleep(EXIT_SECONDS)
    for child in psutil.Process().children():
        with suppress(psutil.NoSuchProcess):
            child.kill()
    os._exit(0)


def _child(pid: int) -> psutil.Process | None:
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        if process.ppid() == os.getpid() and process.status() != psutil.STATUS_ZOMBIE:
            return process
    return None
