"""`hazprobe backup` and `hazprobe restore`: the data folder's log and the files, as a gzipped tar file."""

import fcntl
import gzip
import io
import os
import re
import shutil
import tarfile
import tempfile
import zlib
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO

from hazprobe_cli.compaction import compact
from hazprobe_cli.embedded_redis import locked
from hazprobe_cli.redis_log import MANIFEST, log_files
from hazprobe_jobs.settings import Settings, SetupError
from hazprobe_jobs.store.contents import PIECE_NAME, Contents, erasing_lock
from hazprobe_jobs.store.errors import FilesUnavailableError

SERVER_NOTE = Path("server.json")
MEMBER = re.compile(rf"server\.json|redis/(appendonlydir/)?appendonly\.aof[\w.]*|files/{PIECE_NAME}")
ATTEMPTS = 3


def write_backup(settings: Settings, target: Path) -> None:
    """A log only grows, and an open file outlives a rewrite. So the copy holds the jobs of one moment.

    Nothing is erased from the file store meanwhile, so the copy holds their files too. A log also holds
    whatever was deleted, so the copy is rewritten before it is packed.
    """
    data_dir, contents = settings.data_dir, Contents(settings)
    if target.exists():
        raise SetupError(f"{target} exists; name a new file")
    if not log_files(data_dir):
        raise SetupError(f"{data_dir} holds no jobs; set HAZPROBE_DATA_DIR")
    try:
        with erasing_lock(data_dir, fcntl.LOCK_EX), ExitStack() as stack:
            copy = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="hazprobe-backup-")))
            _copy_log(data_dir, copy)
            file_ids = compact(copy)
            folder = stack.enter_context(tempfile.TemporaryDirectory(dir=target.parent))
            with (draft := Path(folder) / "backup").open("wb") as packed:
                with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=1) as archive:
                    for name in [SERVER_NOTE, *log_files(copy)]:
                        archive.add(copy / name, str(name))
                    for piece in contents.piece_names():
                        if piece.partition("/")[0] in file_ids:
                            _add_piece(archive, piece, b"".join(contents.read_piece(piece)))
                packed.flush()
                os.fsync(packed.fileno())
            draft.chmod(0o600)
            draft.rename(target)
    except OSError as error:
        raise SetupError(f"cannot back up {data_dir} to {target}: {error.strerror}") from None
    except FilesUnavailableError as error:
        raise SetupError(f"cannot back up the files: {error}") from None


def _add_piece(archive: tarfile.TarFile, name: str, piece: bytes) -> None:
    member = tarfile.TarInfo(f"files/{name}")
    member.size, member.mode = len(piece), 0o600
    archive.addfile(member, io.BytesIO(piece))


def _copy_log(data_dir: Path, folder: Path) -> None:
    with ExitStack() as stack:
        for name, file in _open_log(data_dir, stack).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with (folder / name).open("wb") as copy:
                shutil.copyfileobj(file, copy)


def _open_log(data_dir: Path, stack: ExitStack) -> dict[Path, BinaryIO]:
    for _ in range(ATTEMPTS):
        names = log_files(data_dir)
        with suppress(FileNotFoundError):
            files = {
                name: stack.enter_context((data_dir / name).open("rb")) for name in [SERVER_NOTE, *names]
            }
            if log_files(data_dir) == names:  # no rewrite has begun or ended meanwhile
                return dict(files)
    raise SetupError(f"a file is missing from {data_dir}")


def restore_backup(source: Path, settings: Settings) -> None:
    """Nothing takes its place before the whole backup has been read."""
    data_dir, contents = settings.data_dir, Contents(settings)
    with locked(data_dir):
        if log_files(data_dir):
            raise SetupError(f"{data_dir} holds jobs already; set HAZPROBE_DATA_DIR to a new folder")
        try:
            with tempfile.TemporaryDirectory(dir=data_dir) as folder:
                draft = Path(folder)
                _unpack(source, draft)
                names = log_files(draft)
                if not names or not all((draft / name).exists() for name in [SERVER_NOTE, *names]):
                    raise SetupError(f"{source} is not a whole backup of hazprobe")
                for piece in draft.glob("files/*/*"):
                    contents.write_piece(f"{piece.parent.name}/{piece.name}", piece.read_bytes())
                    piece.unlink()
                for name in [
                    SERVER_NOTE,
                    *reversed(names),
                ]:  # the manifest, which makes them count, comes last
                    (data_dir / name).parent.mkdir(exist_ok=True)
                    (draft / name).rename(data_dir / name)
        except (OSError, EOFError, tarfile.TarError, zlib.error, FilesUnavailableError) as error:
            raise SetupError(f"cannot restore {source}: {error}") from None


def _unpack(source: Path, folder: Path) -> None:
    (folder / MANIFEST).parent.mkdir(parents=True)
    with gzip.open(source) as unzipped, tarfile.open(fileobj=unzipped, mode="r|") as archive:
        for member in archive:
            if member.isfile() and MEMBER.fullmatch(member.name) and (content := archive.extractfile(member)):
                (folder / member.name).parent.mkdir(parents=True, exist_ok=True)
                with (folder / member.name).open("wb") as file:
                    shutil.copyfileobj(content, file)
        unzipped.read()  # the checksum is at the very end
