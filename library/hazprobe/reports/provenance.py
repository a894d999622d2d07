"""What is needed to repeat a run, taken from the result's `settings`."""

import json
import shlex
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from typing import Any

from hazprobe.reports.page import Block, Table
from hazprobe.results.result import Result
from hazprobe.uploads import FileDigest
from hazprobe.wording import listed, short

_MOST_NAMED_FILES = 12
_MOST_LISTED_FILES = 5
_LINE = 84


@dataclass(frozen=True)
class JobStamp:
    """The job of a service that a report belongs to."""

    id: str
    date: str
    is_linked: bool
    """The page is read at the job's address, so it can link to what lies beside it."""


@dataclass(frozen=True)
class Provenance:
    command: str
    inputs: str
    """The JSON that the command takes, without the bulk data."""
    fingerprints: Block


def provenance(process_id: str, inputs: Container[str], result: Result) -> Provenance:
    """`inputs` names those that the process takes. A stored result may list others, which had no effect."""
    settings = {name: value for name, value in result.settings.items() if name in inputs}
    files = [FileDigest(**file) for file in result.settings["files"]]
    digests = [(_title(file), file.sha256) for file in files]
    digests[:0] = [(f"{name}, as read", digest) for name, digest in _bulk(settings)]
    table = Table("Fingerprints of the data", digests)
    table.text("Data", lambda pair: pair[0])
    table.column("SHA-256", lambda pair: pair[1], "code")
    table.note = (
        "A report holds no copy of the data. Use the same files; and if any data above were typed in the "
        "inputs, put them back. The new report's fingerprints will match these if the data are the same."
    )
    return Provenance(
        command=" \\\n  ".join([f"hazprobe run {process_id} inputs.json", *_file_options(files)]),
        inputs=_laid_out(_without_bulk(settings)),
        fingerprints=table if digests else None,
    )


def files_named(result: Result, *parts: str) -> str:
    """Return the names of the files that were given as these parts, or the first few of many."""
    names = [
        short(file["name"], 60) for part in parts for file in result.settings["files"] if file["part"] == part
    ]
    if len(names) > _MOST_LISTED_FILES:
        names[_MOST_LISTED_FILES - 1 :] = [f"{len(names) - _MOST_LISTED_FILES + 1:,} more"]
    return listed(names) if names else ""


def _title(file: FileDigest) -> str:
    stored = f", stored {datetime.fromisoformat(file.stored):%Y-%m-%d %H:%M} UTC" if file.stored else ""
    return f"File {short(file.name)} ({file.part}){stored}"


def _is_digest(value: Any) -> bool:
    return isinstance(value, dict) and list(value) == ["sha256"]


def _bulk(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in settings.items():
        if _is_digest(value):
            yield prefix + name, value["sha256"]
        elif isinstance(value, dict):
            yield from _bulk(value, f"{prefix}{name}.")


def _without_bulk(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: _without_bulk(value) if isinstance(value, dict) else value
        for name, value in settings.items()
        if value is not None and not _is_digest(value)
    }


def _file_options(files: list[FileDigest]) -> Iterator[str]:
    for part, group in groupby(files, lambda file: file.part):
        names = [shlex.quote("./" * file.name.startswith("-") + file.name) for file in group]
        yield f"--{part} {' '.join(names) if len(names) <= _MOST_NAMED_FILES else 'FILE...'}"


def _laid_out(value: Any, indent: str = "") -> str:
    """Write JSON that breaks only the lines that are too long, so that it fits on a sheet of paper."""
    line, deeper = json.dumps(value, ensure_ascii=False), indent + "  "
    if isinstance(value, dict) and (not indent or len(line) > _LINE):
        members = [f"{deeper}{_laid_out(name)}: {_laid_out(each, deeper)}" for name, each in value.items()]
        return "{\n" + ",\n".join(members) + f"\n{indent}}}"
    if isinstance(value, list) and len(line) > _LINE and isinstance(value[0], dict):
        return "[\n" + ",\n".join(deeper + _laid_out(each, deeper) for each in value) + f"\n{indent}]"
    return line
