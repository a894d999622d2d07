"""What a process is. Its routes, its task, its command, its form and its function follow from this."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from hazprobe.analyses.parts import Part
from hazprobe.data.rows import Ready
from hazprobe.errors import InputError
from hazprobe.processes.flags import Flag, Keyword, flags_of, keywords_of
from hazprobe.reports.page import Page
from hazprobe.results.result import Result
from hazprobe.schema import validate
from hazprobe.uploads import Upload, Uploads, kept_if_small

RequestT = TypeVar("RequestT", bound=BaseModel)
DataT = TypeVar("DataT")
JobT = TypeVar("JobT", bound=BaseModel)
PartT = TypeVar("PartT", bound=BaseModel)
ResultT = TypeVar("ResultT", bound=Result)


@dataclass(frozen=True)
class FilePart:
    description: str
    repeatable: bool = False
    label: str = ""
    """The label of its form field, where its name will not do."""
    check: Callable[[str, Mapping[str, Any], Sequence[Upload]], None] | None = None
    """Given the part's name, the inputs and its files, it refuses what is wrong with those files alone."""
    columns: str = "tables.{}.columns"
    """The input that maps its headers. It is empty if its files are not read as `tables` says."""


@dataclass(frozen=True)
class Reuse(Generic[JobT]):
    """How a job takes up the fit of an earlier one, which is that result's `attachments["fit"]`."""

    key: Callable[[JobT], str]
    """It gives a digest of all that the fit depends on but the seed, whichever process asks."""
    given: Callable[[JobT, bytes], JobT]
    """It gives the job with the fit inside it, or the job itself if the fit does not suit."""


@dataclass(frozen=True, kw_only=True)
class Process(Generic[RequestT, DataT, JobT, PartT, ResultT]):
    """`prepare` runs before anything is queued; then come `plan`, `compute` for each part, and `merge`.

    Jobs, parts and results travel as the JSON of their models. The last three steps are
    pure functions of the job, so a part that runs twice gives the same numbers.
    """

    id: str
    title: str
    question: str = ""
    """What it answers, as its user would ask it."""
    description: str
    example: Mapping[str, Any]
    file_parts: Mapping[str, FilePart]
    request_model: type[RequestT]
    job_model: type[JobT]
    part_model: type[PartT]
    result_model: type[ResultT]
    read: Callable[[RequestT, Uploads, Ready], DataT]
    """It makes the data objects that are not ready yet."""
    start: Callable[[RequestT, DataT], JobT]
    """It checks the request against the data, and raises `InputError`."""
    plan: Callable[[JobT], int]
    """It gives the number of parts. Each should be short, since other jobs wait for it."""
    estimate: Callable[[JobT], float] = lambda _: 0
    """It gives the seconds of computing on one core, roughly, or 0 if they cannot be foreseen."""
    compute: Callable[[JobT, Part], PartT]
    merge: Callable[[JobT, Sequence[PartT]], ResultT]
    page: Callable[[ResultT], Page]
    is_slow_to_prepare: Callable[[Mapping[str, Any]], bool] = lambda _: False
    """Whether these inputs, however short their JSON, may keep `prepare` busy for long."""
    reuse: Reuse[JobT] | None = None

    @property
    def name(self) -> str:
        """The id as Python spells it."""
        return self.id.replace("-", "_")

    @cached_property
    def flags(self) -> list[Flag]:
        return flags_of(self.keywords)

    @cached_property
    def keywords(self) -> dict[str, Keyword]:
        return keywords_of(self.request_model)

    def prepare(self, inputs: Mapping[str, Any], uploads: Uploads, ready: Ready | None = None) -> JobT:
        """Read the files, check everything and draw any seed. Raises `InputError`."""
        for part, files in uploads.items():
            if part not in self.file_parts:
                known = ", ".join(["inputs", *self.file_parts])
                raise InputError.at(part, f"is not a part of {self.id}, which takes {known}")
            if len(files) > 1 and not self.file_parts[part].repeatable:
                raise InputError.at(part, f"takes one file, not {len(files)}")
        request = validate(self.request_model, inputs)
        return self.start(request, self.read(request, kept_if_small(uploads), ready or {}))

    def run(self, job: JobT, on_progress: Callable[[float], None] | None = None) -> ResultT:
        """Take the steps that the workers would, one after another. `on_progress` hears the percentage."""
        count, parts = self.plan(job), []
        for index in range(count):
            parts.append(self.compute(job, Part(index, count)))
            if on_progress:
                on_progress(100 * len(parts) / count)
        return self.merge(job, parts)


AnyProcess = Process[Any, Any, Any, Any, Any]
