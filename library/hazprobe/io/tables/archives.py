"""Zip files, opened under the limit on unpacked bytes."""

import io
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import IO, Any, BinaryIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from hazprobe.errors import InputError
from hazprobe.io.swelling import PIECE_LENGTH, xml_elements
from hazprobe.limits import check_limit
from hazprobe.uploads import ZIP_SIGNATURES, Source, Upload, is_small

DEEPEST_NESTING = 3
LEAST_MEMBER_BYTES = 512
"""What even an empty member counts for, so that the limit bounds their number too."""
MOST_SWELLING = 50
"""Tables of numbers unpack to a few times their zip's size, and a bomb to a thousand times."""
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}


def is_zip(upload: Upload) -> bool:
    return upload.source.head(4) in ZIP_SIGNATURES


def unpack(uploads: Iterable[Upload], *, streamed: bool = False) -> list[Upload]:
    """The files, with each zip replaced by its members, named `curves.zip/folder/file.csv`.

    A workbook stays whole. Folders and hidden files, such as macOS adds, are left out. All the
    files share one allowance of `max_unpacked_bytes`, and no zip that would pass it is unpacked.

    If `streamed`, the members of a large zip stay packed until they are read, and their reader must bound
    what it keeps. Their sizes count only if their zip swells like a bomb, or is inside a zip.
    """
    unpacked_bytes = 0

    def count(size: int, name: str) -> None:
        nonlocal unpacked_bytes
        unpacked_bytes += size
        check_limit("max_unpacked_bytes", unpacked_bytes, "unpacked bytes", name)

    def opened(upload: Upload, depth: int) -> list[Upload]:
        if not is_zip(upload):
            return [upload]
        if depth == DEEPEST_NESTING:
            raise InputError.at(upload.name, "is a zip inside too many other zips. Unpack it first")
        if streamed and depth:  # A zip is read from its end, which a packed one cannot be.
            count(upload.source.size, upload.name)
            upload = replace(upload, held=upload.content)
        with _faults_of(upload.name):
            archive = ZipFile(upload.source.open())
        listed = archive.infolist()
        size = sum(max(member.file_size, LEAST_MEMBER_BYTES) for member in listed)
        stays_packed = streamed and not is_small(unpacked_bytes + size)
        is_free = stays_packed and not depth and size <= MOST_SWELLING * upload.source.size
        count(LEAST_MEMBER_BYTES * len(listed) if is_free else size, upload.name)
        if _WORKBOOK_PARTS.intersection(archive.namelist()):
            return [upload]
        sources = [_Member(upload.name, archive, member) for member in listed if _is_wanted(member)]
        members = [
            replace(upload, name=own.name, held=own if stays_packed else own.whole()) for own in sources
        ]
        return [file for member in members for file in opened(member, depth + 1)]

    return [file for upload in uploads for file in opened(upload, 0)]


def has_more_tags(workbook: Upload, most: int) -> bool:
    """Whether the XML of a zipped workbook opens more than `most` tags. A small one is not unpacked."""
    with _faults_of(workbook.name):
        archive = ZipFile(workbook.source.open())
    parts = [
        _Member(workbook.name, archive, part) for part in archive.infolist() if part.filename.endswith(".xml")
    ]
    if sum(part.size for part in parts) <= len("<c/>") * most:
        return False
    for part in parts:
        with part.open() as xml:
            while block := xml.read(PIECE_LENGTH):
                if (most := most - xml_elements(block)) < 0:
                    return True
    return False


class _Member(Source):
    def __init__(self, zip_name: str, archive: ZipFile, member: ZipInfo) -> None:
        super().__init__(f"{zip_name}/{member.filename}", member.file_size)
        self._zip_name, self._archive, self._member = zip_name, archive, member

    def open(self) -> BinaryIO:
        with _faults_of(self._zip_name):
            # Only a deflated member, read by size, is sure to stop at the size that it declares.
            if self._member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
                raise NotImplementedError
            return io.BufferedReader(_Unpacking(self._zip_name, self._archive.open(self._member)))


class _Unpacking(io.RawIOBase):
    """Damage may show at any read, and is then reported as that of the zip."""

    def __init__(self, zip_name: str, member: IO[bytes]) -> None:
        self._zip_name, self._member = zip_name, member

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with _faults_of(self._zip_name):
            piece = self._member.read(len(buffer))
        buffer[: len(piece)] = piece
        return len(piece)


@contextmanager
def _faults_of(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (BadZipFile, zlib.error, EOFError, ValueError, OverflowError):
        raise InputError.at(name, "is damaged or cut short. Save or download it again") from None
    except RuntimeError:
        raise InputError.at(
            name, "has a password or an unusual compression. Unpack it, or make a plain zip"
        ) from None


def _is_wanted(member: ZipInfo) -> bool:
    *folders, name = member.filename.replace("\\", "/").split("/")
    hidden = "__MACOSX" in folders or name.startswith((".", "~$")) or name in ("Thumbs.db", "desktop.ini")
    return bool(name) and not hidden
