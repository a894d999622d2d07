"""Room for jobs: in Redis's memory, in each owner's share of that, and on the disk."""

import shutil
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Self

from pydantic import ByteSize

from hazprobe_jobs.settings import Settings
from hazprobe_jobs.store.database import Database
from hazprobe_jobs.store.errors import DiskFullError, StoreFullError

ADMISSION_SHARE = 0.8  # the rest of the memory is for results that outgrow their reservations
RESULT_SHARE = 0.95  # Celery itself stops when Redis is quite full
UNLIMITED_BYTES = 2**50


def in_words(size: int) -> str:
    return ByteSize(size).human_readable(separator=" ")


@dataclass(frozen=True)
class Ledger:
    """In bytes."""

    stored: Counter[str]
    """By owner: records, inputs, parts and results."""
    reserved: Counter[str]
    """By owner: kept free for what unfinished jobs will store."""
    owners: set[str]
    """Those who may submit jobs."""
    used: int
    """By Redis, for the jobs and for everything else."""
    limit: int
    """Redis's `maxmemory`; 0 if it has none."""
    files: Counter[str] = field(default_factory=Counter)
    """By owner: what is in the file store."""
    allowance: int = 0
    """So much of each owner's files does not count toward the share."""

    @classmethod
    def read(cls, database: Database, settings: Settings) -> Self:
        database.adopt_format_1()
        accounts = database.redis.pipeline(False).hgetall("hazprobe:stored").hgetall("hazprobe:reserved")
        accounts.hgetall("hazprobe:file-bytes")
        stored, reserved, files = (
            Counter({owner.decode(): int(size) for owner, size in sizes.items()})
            for sizes in accounts.execute()
        )
        memory = database.info("memory")
        used = max(memory.get("used_memory", 0), stored.total())
        limit = memory.get("maxmemory", settings.redis_max_memory)
        return cls(stored, reserved, settings.owners, used, limit, files, settings.file_allowance)

    @cached_property
    def charged(self) -> Counter[str]:
        """By owner: the files that count toward the share."""
        return self.files - Counter(dict.fromkeys(self.files, self.allowance))

    @property
    def in_redis(self) -> int:
        return (self.stored + self.reserved).total()

    def taken(self, owner: str | None = None) -> int:
        """Stored, reserved and in files, by one owner or by all."""
        taken = self.stored + self.reserved + self.charged
        return taken.total() if owner is None else taken[owner]

    @property
    def room_for_jobs(self) -> int:
        """What all jobs may take, once a new one is among them."""
        return self._room(ADMISSION_SHARE)

    @property
    def room_for_results(self) -> int:
        """What all jobs may take, once an accepted one has stored its output."""
        return self._room(RESULT_SHARE)

    @property
    def assured(self) -> int:
        """What each owner may take, whatever the others do: an even part of half the room for jobs."""
        return self.room_for_jobs // (2 * len(self.owners))

    @property
    def largest_share(self) -> int:
        """What an owner's results may take while the others have nothing."""
        return self.room_for_results - self.assured * (len(self.owners) - 1)

    def share(self, owner: str, *, for_results: bool = False) -> int:
        """What the owner's jobs may take: what is assured, and what others have left of the rest."""
        room = self.room_for_results if for_results else self.room_for_jobs
        assured, others = self.assured, self.stored + self.reserved + self.charged
        del others[owner]
        beyond = others - Counter(dict.fromkeys(self.owners, assured))
        common = max(room - assured * len(self.owners) - beyond.total(), 0)
        return max(min(assured + common, self.room_for_results - others.total()), 0)

    def bounds(self, owner: str, *, for_results: bool = False) -> tuple[int, int]:
        """The most that the owner may have in Redis, and that all may.

        A script checks both, so whatever others have taken since this ledger was read comes off the share.
        """
        own = self.share(owner, for_results=for_results) - self.charged[owner]
        return own, own + self.in_redis - self.stored[owner] - self.reserved[owner]

    def check_files(self, owner: str, size: int, share: float) -> int:
        """Refuse `size` more bytes of files unless they fit. Returns the most that all may take."""
        share = int(min(share, self.share(owner)))
        most = share - self.stored[owner] - self.reserved[owner] + self.allowance
        if self.files[owner] + size > most:
            raise StoreFullError(
                f"The files need {in_words(size)}. Your share of the store is {in_words(share)}, and your "
                f"jobs and files take {in_words(self.taken(owner))}. Delete some, or ask whoever runs the "
                "service to raise HAZPROBE_FILE_ALLOWANCE."
            )
        return most

    def _room(self, share: float) -> int:
        return int(share * (self.limit or UNLIMITED_BYTES)) - (self.used - self.stored.total())


def check_disk(settings: Settings, size: int = 0, folder: Path | None = None) -> None:
    """Refuse unless Redis could write `size` bytes: when it rewrites its log, it writes every job again.

    The disk is that of `folder`, if one is given.
    """
    is_redis_folder = not settings.redis_url or "data_dir" in settings.model_fields_set
    if folder or (is_redis_folder and settings.data_dir.is_dir()):
        place = folder or settings.data_dir
        existing = next(path for path in (place, *place.parents) if path.exists())
        free, needed = shutil.disk_usage(existing).free, settings.min_free_disk + size
        if free < needed:
            raise DiskFullError(
                f"The disk that keeps the jobs has {in_words(free)} free. New jobs need "
                f"{in_words(needed)}: HAZPROBE_MIN_FREE_DISK, and room for a second copy of the jobs. "
                "Free some of the disk, or delete jobs."
            )
