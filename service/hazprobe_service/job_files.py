"""The files of a new job: those that came with the request, those that it names, and an earlier fit."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from heapq import nlargest
from itertools import accumulate, chain
from pathlib import Path
from typing import Any

from hazprobe.errors import InputError
from hazprobe.limits import check_limit
from hazprobe.processes.definition import AnyProcess
from hazprobe.processes.execution import encode
from hazprobe.uploads import OnDisk, Upload, Uploads
from hazprobe_jobs.settings import Settings, load_settings
from hazprobe_jobs.store.errors import FilesUnavailableError, LostFileError, NoSuchFileError
from hazprobe_jobs.store.files import Draft, fit_labels, label_of
from hazprobe_jobs.store.jobs import JobStore
from hazprobe_jobs.store.records import FileRecord
from hazprobe_jobs.store.room import check_disk
from hazprobe_service.forms import MOST_FORM_PARTS
from hazprobe_service.spool import beside

FILES_INPUT = "files"
MOST_FITS, FITS_TRIED = 500, 6
_EXAMPLE = '{"href": "/files/ID"}'

FilesByPart = dict[str, list[FileRecord]]


@cache
def own_store() -> JobStore:
    """Return this process's connection, since one cannot be passed to the pool."""
    return JobStore(own_settings())


@cache
def own_settings() -> Settings:
    return load_settings()


def files_schema(process: AnyProcess) -> dict[str, Any]:
    """Return the JSON Schema of the input `files`."""
    link = {"type": "object", "required": ["href"], "properties": {"href": {"type": "string"}}}
    parts = {
        name: ({"type": "array", "items": link} if part.repeatable else link)
        | {"description": part.description}
        for name, part in process.file_parts.items()
    }
    description = f"Stored files by their part, each as {_EXAMPLE}."
    return {"type": "object", "description": description, "properties": parts, "additionalProperties": False}


def named_files(process: AnyProcess, given: Any, draft: Draft, base_url: str) -> FilesByPart:
    """Look up and hold what the input `files` names. A part that is null has no files."""
    if not isinstance(given, dict):
        raise InputError.at(
            FILES_INPUT, f"must be an object of parts, each with {_EXAMPLE} or a list of those"
        )
    store, named = own_store().files, FilesByPart()
    for part, links in given.items():
        if part not in process.file_parts:
            known = ", ".join(process.file_parts)
            raise InputError.at(f"files.{part}", f"is not a part of {process.id}, which takes {known}")
        if isinstance(links, list) and len(links) > MOST_FORM_PARTS:
            raise InputError.at(f"files.{part}", f"names more files than the limit of {MOST_FORM_PARTS:,}")
        named[part] = []
        for number, link in enumerate(links if isinstance(links, list) else [links] * (links is not None)):
            place = f"files.{part}[{number}]" if isinstance(links, list) else f"files.{part}"
            try:
                file = store.get(draft.owner, _file_id(link, place, base_url))
            except NoSuchFileError:
                raise InputError.at(
                    place, "is no file of yours. GET /files lists those that you stored"
                ) from None
            named[part].append(file)
    files = list(chain(*named.values()))
    if len(store.hold(draft, files)) < len(files):
        raise InputError.at(FILES_INPUT, "names a file that has just been deleted")
    return named


def _file_id(link: Any, place: str, base_url: str) -> str:
    if not (isinstance(link, dict) and isinstance(href := link.get("href"), str)):
        raise InputError.at(place, f"must be like {_EXAMPLE}")
    root_path = "/" + base_url.split("/", 3)[3]
    if not (
        match := re.fullmatch(rf"(?:{re.escape(base_url)}|{re.escape(root_path)}|/?)files/([\w-]+)", href)
    ):
        raise InputError.at(
            place,
            f"is not like {_EXAMPLE}, and hazprobe never fetches a URL. Store the file with POST /files",
        )
    return match[1]


def record_uploads(uploads: Uploads, draft: Draft) -> FilesByPart:
    """Give each upload its record, and so its time. One that the owner already has is not stored again."""
    labelled = {
        part: [(label_of(file.name, file.source.sha256), file) for file in files]
        for part, files in uploads.items()
    }
    pairs = list(chain(*labelled.values()))
    records = own_store().files.gather(draft, {label: file.source for label, file in pairs})
    for label, file in pairs:
        file.source.stored = records[label].time
    return {part: [records[label] for label, _ in files] for part, files in labelled.items()}


@contextmanager
def fetched(named: FilesByPart, body: Path) -> Iterator[Uploads]:
    """Copy the files from the file store to the disk, where readers can seek in them."""
    files = list(chain(*named.values()))
    if not files:
        yield {}
        return
    size = sum(file.bytes for file in files)
    check_limit("max_request_bytes", size, "bytes of stored files", FILES_INPUT)
    check_disk(own_settings(), size)
    with beside(body) as copy:
        for file in files:
            copy.writelines(own_store().files.contents.read(file))
        copy.flush()
        starts = accumulate((file.bytes for file in files), initial=0)
        yield {
            part: [_upload_of(file, Path(copy.name), next(starts)) for file in own]
            for part, own in named.items()
            if own
        }


def _upload_of(file: FileRecord, copy: Path, start: int) -> Upload:
    source = OnDisk(file.name, copy, start, file.bytes)
    source.stored = file.time
    return Upload(file.name, source)


def joined(*by_part: Mapping[str, Sequence[Any]]) -> dict[str, list[Any]]:
    """Return each part's files from all the arguments, without the parts that have none.

    >>> joined({"series": [1], "rival": []}, {"series": [2]})
    {'series': [1, 2]}
    """
    parts = {part: [file for each in by_part for file in each.get(part, ())] for part in chain(*by_part)}
    return {part: files for part, files in parts.items() if files}


def with_earlier_fit(process: AnyProcess, job: Any, draft: Draft) -> Any:
    """Return the job with a fit of its owner's that suits it, if there is one. It then holds that fit."""
    if not process.reuse:
        return job
    store, (of_any_seed, of_own_seed) = own_store().files, fit_labels(process, job)
    fits = store.find(draft.owner, [of_own_seed], MOST_FITS) or store.find(
        draft.owner, [of_any_seed], MOST_FITS
    )
    best, used, size = job, [], len(encode(job))
    # A fit also holds what was computed for its own question. The best is by the same process, since one
    # may need chains that the other does not, and gives this job the most.
    fits = [fit for fit in fits if fit.name == process.id] or fits
    for fit in nlargest(FITS_TRIED, fits, key=lambda fit: fit.created):
        try:
            given = process.reuse.given(job, b"".join(store.contents.read(fit)))
        except LostFileError:
            continue
        except FilesUnavailableError:
            break  # The job can make the fit again.
        if given is not job and (given_size := len(encode(given))) > size:
            best, used, size = given, [fit], given_size
    store.hold(draft, used)
    return best
