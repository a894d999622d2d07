"""A result on its way out: upgraded if it is old, wrapped as it was asked for, and perhaps compressed."""

import tempfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

from hazprobe.processes.upgrading import upgrade_result
from hazprobe_jobs.store.records import JobRecord
from hazprobe_jobs.store.streams import BLOCK_BYTES, StoredValue, zstd_blocks
from hazprobe_service.job_files import own_store
from hazprobe_service.negotiation import Coding

GZIP_LEVEL = 1  # each reader's copy is packed anew
_GZIP_FORMAT = 16 + zlib.MAX_WBITS


@dataclass(frozen=True)
class ResultBody:
    record: JobRecord
    value: StoredValue

    @property
    def plain_bytes(self) -> int:
        return self.value.plain_bytes + sum(map(len, self.record.wrapping))

    def plain(self) -> Iterator[bytes]:
        opening, closing = self.record.wrapping
        return chain([opening], self.value.blocks(), [closing])

    def encoded(self, coding: Coding) -> tuple[Iterator[bytes], int | None]:
        """Return the blocks, and their total size if that is known beforehand."""
        if coding == "identity":
            return self.plain(), self.plain_bytes
        if coding == "gzip":
            return _gzip_blocks(self.plain()), None
        if self.value.is_compressed and not any(self.record.wrapping):
            return self.value.chunks(), self.value.stored_bytes
        # The wrapping could be two more frames around the stored one, but some clients read only one.
        return zstd_blocks(self.plain(), self.plain_bytes), None


def _gzip_blocks(blocks: Iterator[bytes]) -> Iterator[bytes]:
    packer = zlib.compressobj(GZIP_LEVEL, wbits=_GZIP_FORMAT)
    yield from map(packer.compress, blocks)
    yield packer.flush()


def write_upgraded(record: JobRecord, path: Path) -> None:
    """Write an old result in today's format, compressed.

    This is for the pool, whose pipe would make several copies of a value that was returned.
    """
    with tempfile.TemporaryFile() as ending:
        beginning = upgrade_result(record.process, own_store().compressed_result(record).blocks(), ending)
        size = len(beginning) + ending.tell()
        ending.seek(0)
        with path.open("r+b") as file:
            file.writelines(
                zstd_blocks(chain([beginning], iter(partial(ending.read, BLOCK_BYTES), b"")), size)
            )
