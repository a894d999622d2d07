"""The store as one worker sees it. Its children, known by their pids, hold steps on leases."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from hazprobe_jobs.settings import Settings
from hazprobe_jobs.store.broker import QUEUE, Publisher
from hazprobe_jobs.store.database import Database, compress
from hazprobe_jobs.store.errors import LapsedDraftError, StoreFullError
from hazprobe_jobs.store.files import Draft, FileStore
from hazprobe_jobs.store.records import Failure, JobRecord, Step, job_key, steps_of
from hazprobe_jobs.store.room import Ledger


class Holding(NamedTuple):
    pid: int
    step: Step
    seconds: float
    is_current: bool
    """False once the job has ended, or the step has been taken back."""
    job_seconds: float
    """For so long all the job's steps have computed."""


class Leases:
    def __init__(self, settings: Settings, worker: str) -> None:
        self.database = Database(settings.store_url)
        self.files = FileStore(settings, self.database)
        self._publisher = Publisher(settings.store_url)
        self._settings, self._worker = settings, worker
        self._lease = round(1000 * settings.lease_seconds)

    def claim(self, step: Step, pid: int) -> JobRecord | None:
        text = self.database.run("claim", *step, self._worker, pid, self._lease)
        return JobRecord.parse(text) if text else None

    def inputs(self, job_id: str) -> bytes:
        return self.database.read(job_key(job_id, "inputs"))

    def part(self, job_id: str, number: int) -> bytes:
        return self.database.read(job_key(job_id, f"part:{number}"))

    def finish(
        self,
        step: Step,
        pid: int,
        output: bytes,
        about: Mapping[str, object] | None = None,
        draft: Draft | None = None,
    ) -> bool:
        """Store a step's output. It is dropped unless this is the current attempt, and there is room.

        With a result come `about`, the fields that it sets in the record, and the `draft` of its files.
        """
        value, holder = compress(output), (*step, self._worker, pid)
        ledger = self._ledger()
        match self.database.run("reserve", *holder, len(value), _bounds(ledger), ledger.largest_share):
            case b"never":
                raise StoreFullError(
                    "The result is larger than your share of the job store can be. "
                    "Ask whoever runs the service to give Redis more memory."
                )
            case b"drop":
                return False
        files = (draft or Draft("")).arguments
        offers = self.database.run(
            "finish", *holder, json.dumps(about or {}), *files, *self.database.stage(value)
        )
        if offers == b"lapsed":
            raise LapsedDraftError
        self._publish(offers or [])
        return offers is not None

    def fail(self, step: Step, pid: int, failure: Failure) -> None:
        self._publish(self.database.run("fail", *step, self._worker, pid, failure.reason, failure.detail))

    def release(self, pid: int, *, blamed: bool) -> None:
        """Requeue what a dead child held. Only if it is `blamed` does the step lose an attempt."""
        self._publish(self.database.run("release", self._worker, pid, int(blamed)))

    def renew(self, slots: int) -> list[Holding]:
        """Renew this worker's leases, and announce its slots, the spare one aside."""
        offers, busy = self.database.run("renew", self._worker, slots, self._lease)
        self._publish(offers)
        return [
            Holding(pid, Step(job_id.decode(), number), milliseconds / 1000, bool(current), spent / 1000)
            for pid, job_id, number, milliseconds, current, spent in busy
        ]

    def reap(self, retention_days: float | None) -> list[Step]:
        """Mend what any worker or API left undone, and return the steps whose leases had expired."""
        retention = max(round(retention_days * 86_400_000), 1) if retention_days else 0
        bounds = _bounds(self._ledger()) if self.database.redis.exists("hazprobe:cramped") else "{}"
        offers, expired = self.database.run("reap", self._lease // 5, retention, bounds, QUEUE)
        self._publish(offers)
        return steps_of(expired)

    def _ledger(self) -> Ledger:
        """A worker has no keys, so the owners are those whom the API last named."""
        ledger = Ledger.read(self.database, self._settings)
        owners = self.database.redis.get("hazprobe:owners")
        return replace(ledger, owners=set(json.loads(owners))) if owners else ledger

    def _publish(self, offers: list[Any]) -> None:
        self._publisher.publish(steps_of(offers))


def _bounds(ledger: Ledger) -> str:
    """Return, as JSON, how far the outputs of each owner who has jobs may grow."""
    return json.dumps({owner: ledger.bounds(owner, for_results=True) for owner in +ledger.stored})
