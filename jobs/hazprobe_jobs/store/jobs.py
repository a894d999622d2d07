"""The store as the API sees it: submit, read and dismiss, each for one owner."""

import hashlib
import json
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from hazprobe.errors import InputError
from hazprobe.limits import limits
from hazprobe.processes.execution import ResponseForm
from hazprobe.wording import short
from hazprobe_jobs.settings import Settings
from hazprobe_jobs.store.broker import Publisher
from hazprobe_jobs.store.database import LEAST_RESERVATION_BYTES, Database, compress
from hazprobe_jobs.store.errors import (
    InputsNotKeptError,
    LapsedDraftError,
    NoSuchJobError,
    StoreFullError,
    TooManyJobsError,
)
from hazprobe_jobs.store.files import Draft, FileStore
from hazprobe_jobs.store.records import Callback, Idempotency, JobRecord, Status, job_key, steps_of
from hazprobe_jobs.store.room import Ledger, check_disk, in_words
from hazprobe_jobs.store.streams import StoredValue

RESERVATION_A_PART_BYTES = 2**15
MOST_RESERVATION_FOR_PARTS_BYTES = 2**26  # a job of very many parts has small ones
MOST_FILE_NAMES = 10  # every step reads the record
LARGEST_JOBS_NAMED = 3


@dataclass(frozen=True)
class Submission:
    """A job that has been checked."""

    process: str
    job: bytes
    parts: int
    response: ResponseForm = "raw"
    digest: str = ""
    """Tells a repeat of this request from another request. Needed with an idempotency key."""
    files: Sequence[str] = ()
    """The names of the uploaded files."""
    request: bytes = b"{}"
    """What a rerun starts from."""
    draft: Draft = field(default_factory=lambda: Draft(""))
    """It holds the job's files."""
    callbacks: Mapping[Status, Callback] = field(default_factory=dict)
    base_url: str = ""
    estimate: float = 0
    """The seconds of computing that the process foresees."""
    settings: Sequence[tuple[str, str]] = ()

    @property
    def reservation(self) -> int:
        """Bytes to keep free for its parts and result. Compressed, they seldom outgrow the plain job."""
        for_parts = min(RESERVATION_A_PART_BYTES * (self.parts - 1), MOST_RESERVATION_FOR_PARTS_BYTES)
        return LEAST_RESERVATION_BYTES + len(self.job) + for_parts


class JobStore:
    def __init__(self, settings: Settings) -> None:
        self.database = Database(settings.store_url)
        self.files = FileStore(settings, self.database)
        self._settings = settings
        self._redis = self.database.redis
        self._publisher = Publisher(settings.store_url)

    def ledger(self) -> Ledger:
        return Ledger.read(self.database, self._settings)

    def check_room(self) -> None:
        """Raise the reason why no owner could submit even the smallest job, if there is one."""
        ledger = self.ledger()
        check_disk(self._settings, ledger.in_redis)
        if all(ledger.taken(each) + LEAST_RESERVATION_BYTES > ledger.share(each) for each in ledger.owners):
            raise StoreFullError

    def admit(self, owner: str, key: str | None) -> None:
        """Refuse at once a request that `submit` would refuse after it had been read."""
        if not self._earlier(owner, key):
            self._check(owner, LEAST_RESERVATION_BYTES)

    def submit(self, owner: str, submission: Submission, key: str | None = None) -> JobRecord:
        """Record and queue a job; or return the one that already has the idempotency `key`."""
        record = self._earlier(owner, key) or self._record(owner, submission, key)
        if record.idempotency and record.idempotency.request != submission.digest:
            raise InputError.at(
                "Idempotency-Key", "was used for a different request; give each job a key of its own"
            )
        return record

    def get(self, owner: str | None, job_id: str) -> JobRecord:
        """Return the owner's job or, for the operator's None, anyone's."""
        text = self._redis.get(job_key(_checked(job_id)))
        if text is None or owner not in (None, (record := JobRecord.parse(text)).owner):
            raise NoSuchJobError
        return record

    def to_rerun(self, owner: str, job_id: str) -> JobRecord:
        """Return the job's record, if its request is there to be patched."""
        record = self.get(owner, job_id)
        if record.status is Status.DISMISSED:
            raise NoSuchJobError
        if not self._redis.exists(job_key(record.id, "request")):
            raise InputsNotKeptError(
                "An earlier version of hazprobe stored this job, and did not keep its inputs and files. "
                "Send them again as a new job, which can then be run again."
            )
        return record

    def request(self, job_id: str) -> bytes:
        return self.database.read(job_key(job_id, "request"))

    def result(self, record: JobRecord) -> bytes:
        """The JSON of a successful job's result."""
        return self.database.read(job_key(record.id, "result"))

    def compressed_result(self, record: JobRecord) -> StoredValue:
        return StoredValue.at(self.database, job_key(record.id, "result"))

    def dismiss(self, owner: str | None, job_id: str) -> JobRecord:
        owner = self.get(None, job_id).owner if owner is None else owner
        text = self.database.run("dismiss", _checked(job_id), owner)
        if text is None:
            raise NoSuchJobError
        return JobRecord.parse(text)

    def _earlier(self, owner: str, key: str | None) -> JobRecord | None:
        job_id = key and self._redis.get(f"hazprobe:idempotency:{_owned(owner, key)}")
        text = job_id and self._redis.get(job_key(job_id.decode()))
        return JobRecord.parse(text) if text else None

    def _check(self, owner: str, size: int) -> Ledger:
        """Refuse a job that would take `size` bytes. Returns the ledger by which it fits."""
        if self._redis.scard(f"hazprobe:unfinished:{owner}") >= (most := limits().max_unfinished_jobs):
            raise TooManyJobsError(
                f"You have reached the limit of {most:,} unfinished jobs (HAZPROBE_MAX_UNFINISHED_JOBS). "
                "Wait for some to end, or delete some."
            )
        ledger = self.ledger()
        share, own = ledger.share(owner), ledger.stored[owner] + ledger.charged[owner]
        if own + size > share:
            raise StoreFullError(
                f"This job needs {in_words(size)} of the job store. Your share of it is {in_words(share)}, "
                f"and your jobs and files take {in_words(own)}. {self._remedy(owner, size <= share)}"
            )
        if ledger.taken(owner) + size > share:
            raise TooManyJobsError(
                "The rest of your share of the job store is kept for the results of your unfinished jobs. "
                "Wait for some to end, or delete some."
            )
        check_disk(self._settings, ledger.in_redis + size)
        return ledger

    def _remedy(self, owner: str, can_fit: bool) -> str:
        largest = self._redis.zrevrange(f"hazprobe:sizes:{owner}", 0, LARGEST_JOBS_NAMED - 1, withscores=True)
        files = "Delete stored files with DELETE /files/{fileID}. " * self._redis.exists(
            f"hazprobe:files:{owner}"
        )
        if not (can_fit and largest):
            return f"{files}Ask whoever runs the service to give Redis more memory."
        named = ", ".join(f"{job_id.decode()} ({in_words(int(size))})" for job_id, size in largest)
        return f"{files}Delete finished jobs with DELETE /jobs/{{jobID}}. Your largest: {named}."

    def _record(self, owner: str, submission: Submission, key: str | None) -> JobRecord:
        record = JobRecord(
            id=str(uuid.uuid4()),
            process=submission.process,
            owner=owner,
            response=submission.response,
            parts=submission.parts,
            estimate=round(1000 * submission.estimate),
            idempotency=Idempotency(key=_owned(owner, key), request=submission.digest) if key else None,
            files=[short(name) for name in submission.files[:MOST_FILE_NAMES]] or None,
            settings=list(submission.settings) or None,
            file_count=len(submission.files),
            callbacks=dict(submission.callbacks),
            base_url=submission.base_url,
        )
        values, reply = [compress(submission.job), compress(submission.request)], None
        sizes = sum(map(len, values)), submission.reservation
        files, owners = submission.draft.arguments, json.dumps(sorted(self._settings.owners))
        while reply is None:  # another job came in between the check and the script
            ledger = self._check(owner, sum(sizes))
            record.share, bounds = ledger.share(owner), ledger.bounds(owner)
            staged = [argument for value in values for argument in self.database.stage(value)]
            text = record.model_dump_json(exclude_none=True)
            reply = self.database.run(
                "submit", text, limits().max_unfinished_jobs, *bounds, *sizes, *files, *staged, owners
            )
        if reply == b"lapsed":
            raise LapsedDraftError
        text, offers = reply
        self._publisher.publish(steps_of(offers))
        return JobRecord.parse(text)


def _owned(owner: str, key: str) -> str:
    return hashlib.sha256(json.dumps([owner, key]).encode()).hexdigest()


def _checked(job_id: str) -> str:
    """Only a UUID may become part of a key."""
    try:
        return str(uuid.UUID(job_id))
    except ValueError:
        raise NoSuchJobError from None
