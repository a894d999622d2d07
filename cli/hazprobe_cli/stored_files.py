"""Files on a service, and sending only those that it lacks."""

import builtins
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, BinaryIO, Self
from urllib.parse import quote

from hazprobe.io.frames import FrameSource
from hazprobe.uploads import Upload, Uploads
from hazprobe_cli.connection import Connection

DIGESTS_A_REQUEST = 50


@dataclass(frozen=True)
class StoredFile:
    """A file on a service. Give it to any job in place of a path."""

    id: str
    href: str
    name: str
    bytes: int
    sha256: str
    created: datetime
    owner: str
    _connection: Connection = field(repr=False, compare=False)

    @classmethod
    def of(cls, said: Mapping[str, Any], connection: Connection) -> Self:
        fields = {name: said[name] for name in ("id", "href", "name", "bytes", "sha256", "owner")}
        return cls(**fields, created=datetime.fromisoformat(said["created"]), _connection=connection)

    def content(self) -> builtins.bytes:
        return self._connection.request("GET", f"{path_of(self.id)}/content").content

    def delete(self) -> None:
        """Jobs that hold the file keep it. A file that is already gone is no error."""
        self._connection.delete(path_of(self.id), "no-such-file")


def path_of(file_id: str) -> str:
    """Return the route of a file that is given by its id or its href."""
    return f"files/{quote(file_id.rpartition('/')[2], safe='')}"


def listed(connection: Connection, **query: Any) -> Iterator[StoredFile]:
    return (StoredFile.of(said, connection) for said in connection.listed("files", **query))


def sendable(part: str, file: Upload) -> Upload:
    """The service takes files, so a data frame travels as one."""
    if isinstance(file.source, FrameSource):
        return Upload(f"{part}.csv", file.source.frame.to_csv(index=False).encode())
    return file


def form_part(part: str, file: Upload) -> tuple[str, tuple[str, BinaryIO]]:
    """httpx sends it piece by piece, and from its start again when the request is repeated."""
    return part, (file.name, file.source.open())


def without_known(connection: Connection, uploads: Uploads) -> tuple[dict[str, list[str]], Uploads]:
    """Return the hrefs of the files that the service has under the same name, and the other files."""
    digests = sorted({file.source.sha256 for files in uploads.values() for file in files})
    known = {
        (file.name, file.sha256): file.href
        for start in range(0, len(digests), DIGESTS_A_REQUEST)
        for file in listed(connection, sha256=digests[start : start + DIGESTS_A_REQUEST])
    }
    hrefs: dict[str, list[str]] = {}
    unknown: dict[str, list[Upload]] = {}
    for part, files in uploads.items():
        for file in files:
            if href := known.get((file.name, file.source.sha256)):
                hrefs.setdefault(part, []).append(href)
            else:
                unknown.setdefault(part, []).append(file)
    return hrefs, unknown
