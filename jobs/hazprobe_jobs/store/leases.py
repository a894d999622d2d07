"""The store as one worker sees it. Its children, known by their pids, hold steps on leases."""

from typing import NamedTuple

from hazprobe_jobs.store.broker import QUEUES, Publisher
from hazprobe_jobs.store.database import Database
from hazprobe_jobs.store.records import Failure, JobRecord, Step, job_key, offers_of

RESULT_SHARE = 0.95  # Celery itself stops when Redis is quite full


class Holding(NamedTuple):
    pid: int
    step: Step
    seconds: float
    is_current: bool
    """False once the job has ended, or the step has gone to another child."""


class Leases:
    def __init__(self, url: str, worker: str, lease_seconds: float) -> None:
        self.database = Database(url)
        self._publisher = Publisher(url)
        self._worker = worker
        self._lease = round(1000 * lease_seconds)

    def claim(self, step: Step, pid: int) -> JobRecord | None:
        text = self.database.run("claim", *step, self._worker, pid, self._lease)
        return JobRecord.parse(text) if text else None

    def inputs(self, job_id: str) -> bytes:
        return self.database.read(job_key(job_id, "inputs"))

    def part(self, job_id: str, number: int) -> bytes:
        return self.database.read(job_key(job_id, f"part:{number}"))

    def finish(self, step: Step, pid: int, output: bytes) -> bool:
        """Store a step's output. It is refused unless this is the current attempt."""
        self.database.check_room(len(output), RESULT_SHARE)
        offers = self.database.run("finish", *step, self._worker, pid, *self.database.stage(output))
        self._publisher.publish(offers_of(offers or []))
        return offers is not None

    def fail(self, step: Step, pid: int, failure: Failure) -> None:
        self.database.run("fail", *step, self._worker, pid, failure.reason, failure.detail)

    def release(self, pid: int, *, blamed: bool) -> None:
        """Requeue what a dead child held. Only if it is `blamed` does the step lose an attempt."""
        self._publisher.publish(offers_of(self.database.run("release", self._worker, pid, int(blamed))))

    def renew(self, slots: int) -> list[Holding]:
        """Renew this worker's leases, and announce how many steps it can run at once."""
        return [
            Holding(pid, Step(job_id.decode(), number), milliseconds / 1000, bool(current))
            for pid, job_id, number, milliseconds, current in self.database.run(
                "renew", self._worker, slots, self._lease
            )
        ]

    def reap(self, retention_days: float | None) -> list[Step]:
        """Mend what any worker or API left undone, and return the steps whose leases had expired."""
        retention = max(round(retention_days * 86_400_000), 1) if retention_days else 0
        offers, expired = self.database.run("reap", self._lease // 5, retention, *QUEUES)
        self._publisher.publish(offers_of(offers))
        return [Step(job_id.decode(), number) for job_id, number in expired]
