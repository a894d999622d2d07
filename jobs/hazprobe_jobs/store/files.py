"""Owners' files: stored ones, those sent with a job, a job's outputs, and fits.

Redis has a record of each, and counts its holders (lua/files.lua). A file is recorded before its bytes
are written and until they are erased, so no death leaves bytes that nobody knows of.
"""

import fcntl
import hashlib
import json
import threading
import uuid
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from math import inf
from typing import Any

from redis import RedisError

from hazprobe.processes.definition import AnyProcess
from hazprobe.uploads import Source
from hazprobe_jobs.settings import Settings
from hazprobe_jobs.store.contents import Contents, erasing_lock
from hazprobe_jobs.store.database import Database
from hazprobe_jobs.store.errors import FilesUnavailableError, LapsedDraftError, NoSuchFileError
from hazprobe_jobs.store.records import FileRecord
from hazprobe_jobs.store.room import Ledger, check_disk

RENEWALS_PER_LEASE = 5
WRITERS = 4


@dataclass
class Draft:
    """The holder of the files that a request or a step has gathered so far."""

    owner: str
    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    held: set[str] = field(default_factory=set)
    unwritten: dict[str, Source] = field(default_factory=dict)
    share: float = inf
    """A bound on the owner's share. A worker does not know the other owners, so the API gives it one."""

    @property
    def arguments(self) -> tuple[str, str]:
        """What a script needs to hand the files over to a job."""
        return self.id, json.dumps(list(self.held))


def label_of(name: str, sha256: str) -> str:
    """Return what an upload is found by. Its name is part of that, since readers go by names too."""
    return f"{sha256}/{hashlib.sha256(name.encode()).hexdigest()[:32]}"


def seed_of(job: Any) -> int | None:
    """Return the seed that a job was given or has drawn, if its process takes one."""
    return getattr(getattr(job, "request", None), "seed", None)


def fit_labels(process: AnyProcess, job: Any) -> tuple[str, str]:
    """Return how the labels of fits to the job's data begin: of any seed, and of its own."""
    label = f"fit:{process.reuse and process.reuse.key(job)}"
    return label, f"{label}/{seed_of(job)}"


class FileStore:
    def __init__(self, settings: Settings, database: Database) -> None:
        self.contents = Contents(settings)
        self._settings, self._database, self._redis = settings, database, database.redis
        self._lease = round(1000 * settings.lease_seconds)

    @contextmanager
    def draft(self, owner: str, share: float = inf) -> Iterator[Draft]:
        """Keep a draft alive from a thread, which also ends it. So this never blocks."""
        draft, has_ended = Draft(owner, share=share), threading.Event()

        def tend() -> None:
            while not has_ended.wait(self._settings.lease_seconds / RENEWALS_PER_LEASE):
                with suppress(RedisError):
                    self._database.run("draft", draft.id, self._lease)
            with suppress(RedisError):
                self._database.run("draft", draft.id, 0)

        threading.Thread(target=tend, name="draft", daemon=True).start()
        try:
            yield draft
        finally:
            has_ended.set()

    def records(self, file_ids: Iterable[str]) -> list[FileRecord]:
        """Return those that exist, whoever owns them."""
        pipeline = self._redis.pipeline(False)
        for file_id in file_ids:
            pipeline.hget(f"hazprobe:file:{file_id}", "record")
        return [FileRecord.model_validate_json(text) for text in pipeline.execute() if text]

    def owners(self, file_ids: Sequence[str]) -> dict[str, str]:
        """Return the owner of each file that exists, by its id."""
        pipeline = self._redis.pipeline(False)
        for file_id in file_ids:
            pipeline.hget(f"hazprobe:file:{file_id}", "owner")
        found = zip(file_ids, pipeline.execute(), strict=True)
        return {file_id: owner.decode() for file_id, owner in found if owner}

    def get(self, owner: str, file_id: str) -> FileRecord:
        """Return a file that the owner stored or sent with a job, and has not deleted."""
        for file in self.records([file_id]):
            is_named = self._redis.zscore(f"hazprobe:catalogue:{owner}", file.entry) is not None
            if is_named and file.label == label_of(file.name, file.sha256):
                return file
        raise NoSuchFileError

    def find(self, owner: str, labels: Iterable[str], most: int = 1) -> list[FileRecord]:
        """Return up to `most` of the owner's files for each label, or for its first steps."""
        pipeline = self._redis.pipeline(False)
        for label in labels:
            # In ASCII, 0 comes right after the slash.
            pipeline.zrangebylex(f"hazprobe:catalogue:{owner}", f"[{label}/", f"({label}0", 0, most)
        entries = (entry.decode() for found in pipeline.execute() for entry in found)
        return self.records(entry.rpartition("/")[2] for entry in entries)

    def stored(self, owner: str | None, offset: int, most: int) -> list[FileRecord]:
        """Return a page of the owner's stored files, newest first. None stands for every owner."""
        key = "hazprobe:kept" if owner is None else f"hazprobe:files:{owner}"
        found = self._redis.zrevrange(key, offset, offset + most - 1)
        return self.records(file_id.decode() for file_id in found)

    def hold(self, draft: Draft, files: Sequence[FileRecord]) -> list[FileRecord]:
        """Keep the owner's files from being erased. Returns those that were still there."""
        ids = [file.id for file in files]
        if not ids:
            return []
        gone = self._database.run("hold", draft.id, draft.owner, self._lease, 0, json.dumps(ids), "[]")
        held = set(ids) - {file_id.decode() for file_id in gone}
        draft.held |= held
        return [file for file in files if file.id in held]

    def gather(self, draft: Draft, sources: dict[str, Source]) -> dict[str, FileRecord]:
        """Hold a file for each label: the owner's own, or else a new one, for which `write` must follow."""
        files = {file.label: file for file in self.hold(draft, self.find(draft.owner, sources))}
        new = {label: source for label, source in sources.items() if label not in files}
        return files | self._record(draft, new) if new else files

    def _record(self, draft: Draft, sources: dict[str, Source]) -> dict[str, FileRecord]:
        seconds, microseconds = self._redis.time()
        files = {
            label: FileRecord(
                id=str(uuid.uuid4()),
                name=source.name,
                bytes=source.size,
                sha256=source.sha256,
                created=1000 * seconds + microseconds // 1000,
                label=label,
            )
            for label, source in sources.items()
        }
        new = [
            {"id": file.id, "bytes": file.bytes, "entry": file.entry, "record": file.model_dump_json()}
            for file in files.values()
        ]
        size, reply = sum(file.bytes for file in files.values()), None
        while reply is None:  # other files came in between the check and the script
            ledger = Ledger.read(self._database, self._settings)
            most = ledger.check_files(draft.owner, size, draft.share)
            if folder := self._settings.files_folder:
                check_disk(self._settings, ledger.in_redis + size, folder)
            reply = self._database.run(
                "hold", draft.id, draft.owner, self._lease, most, "[]", json.dumps(new)
            )
        draft.held |= {file.id for file in files.values()}
        draft.unwritten |= {file.id: sources[label] for label, file in files.items()}
        return files

    def write(self, draft: Draft) -> None:
        """Write the bytes of the new files that the draft has gathered."""
        if not draft.unwritten:
            return
        sources, draft.unwritten = draft.unwritten, {}

        def write_one(file_id: str) -> None:
            with sources[file_id].open() as content:
                self.contents.write(file_id, content)

        try:
            with ThreadPoolExecutor(WRITERS) as writers:
                list(writers.map(write_one, sources))
        except FilesUnavailableError:
            draft.held -= sources.keys()
            raise
        finally:
            # A draft that lapsed may have been swept before its last piece was written.
            if swept := sources.keys() - {file.id for file in self.records(sources)}:
                self._redis.sadd("hazprobe:unwanted", *swept)

    def keep(self, draft: Draft, file: FileRecord) -> None:
        """Put a file of the draft's on its owner's list."""
        if not self._database.run("keep", draft.id, draft.owner, file.id):
            raise LapsedDraftError

    def delete(self, owner: str, file_id: str) -> FileRecord:
        file = self.get(owner, file_id)
        self._database.run("forget", owner, file.id)
        return file

    def sweep(self) -> None:
        """Erase the files that nobody holds, unless a backup is being made."""
        with suppress(BlockingIOError):
            while unwanted := self._database.run("sweep"):
                with ExitStack() as stack:
                    if not self._settings.redis_url:
                        stack.enter_context(
                            erasing_lock(self._settings.data_dir, fcntl.LOCK_SH | fcntl.LOCK_NB)
                        )
                    for file_id in unwanted:
                        self.contents.erase(file_id.decode())
                self._redis.srem("hazprobe:unwanted", *unwanted)
