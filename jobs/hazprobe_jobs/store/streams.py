"""A stored value that is read piece by piece, so that its reader's memory does not grow with it."""

import io
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, BinaryIO, Self

import zstandard

from hazprobe_jobs.store.database import Database
from hazprobe_jobs.store.errors import NoSuchJobError

BLOCK_BYTES = 2**18


@dataclass(frozen=True)
class StoredValue:
    """One Zstandard frame or, in format 1, plain JSON. A reading that cannot be completed raises."""

    chunk: Callable[[int], bytes]
    chunk_count: int
    stored_bytes: int
    plain_bytes: int
    is_compressed: bool

    @classmethod
    def at(cls, database: Database, key: str) -> Self:
        def chunk(index: int) -> bytes:
            found: bytes | None = database.redis.lindex(key, index)
            if found is None:
                raise NoSuchJobError
            return found

        return cls._of(chunk, database.redis.llen(key))

    @classmethod
    def in_memory(cls, stored: bytes) -> Self:
        starts = range(0, len(stored), BLOCK_BYTES)
        return cls._of(lambda index: stored[starts[index] : starts[index] + BLOCK_BYTES], len(starts))

    @classmethod
    def _of(cls, chunk: Callable[[int], bytes], count: int) -> Self:
        """Every chunk but the last must be as long as the first."""
        first = chunk(0)
        stored = len(first) * (count - 1) + len(chunk(count - 1) if count > 1 else first)
        is_compressed = first.startswith(zstandard.FRAME_HEADER)
        plain = zstandard.frame_content_size(first) if is_compressed else stored
        return cls(chunk, count, stored, plain, is_compressed)

    def chunks(self) -> Iterator[bytes]:
        """Yield the value as it is stored."""
        return map(self.chunk, range(self.chunk_count))

    def blocks(self) -> Iterator[bytes]:
        """Yield the plain value. A block is small, however much a chunk unpacks to."""
        plain: BinaryIO = io.BufferedReader(_Joined(self.chunks()))
        if self.is_compressed:
            plain = zstandard.ZstdDecompressor().stream_reader(plain)
        size = 0
        for block in iter(partial(plain.read, BLOCK_BYTES), b""):
            size += len(block)
            yield block
        # Zstandard's reader takes a frame that stops short for a whole one.
        if size != self.plain_bytes:
            raise EOFError(f"a stored value has {size} of its {self.plain_bytes} bytes")


def zstd_blocks(blocks: Iterable[bytes], size: int) -> Iterator[bytes]:
    """Yield one frame, which states its plain `size` as a stored one does."""
    packer = zstandard.ZstdCompressor(level=1).compressobj(size)
    yield from map(packer.compress, blocks)
    yield packer.flush()


class _Joined(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._rest = chunks, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._chunks, b""))
        count = min(len(buffer), len(self._rest))
        buffer[:count], self._rest = self._rest[:count], self._rest[count:]
        return count
