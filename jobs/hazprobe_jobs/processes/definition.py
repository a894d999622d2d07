"""What a process is. Its routes, its task and its command follow from this."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from hazprobe_jobs.schemas.results import Result
from hazprobe_jobs.uploads import Uploads

JobT = TypeVar("JobT", bound=BaseModel)
PartT = TypeVar("PartT", bound=BaseModel)
ResultT = TypeVar("ResultT", bound=Result)


@dataclass(frozen=True)
class FilePart:
    description: str
    repeatable: bool = False


@dataclass(frozen=True, kw_only=True)
class Process(Generic[JobT, PartT, ResultT]):
    """`prepare` runs before anything is queued; then come `plan`, `compute` for each part, and `merge`.

    Jobs, parts and results travel as the JSON of their models. The last three steps are
    pure functions of the job, so a part that runs twice gives the same numbers.
    """

    id: str
    title: str
    description: str
    example: Mapping[str, Any]
    file_parts: Mapping[str, FilePart]
    request_model: type[BaseModel]
    job_model: type[JobT]
    part_model: type[PartT]
    result_model: type[ResultT]
    prepare: Callable[[Mapping[str, Any], Uploads], JobT]
    """Read the files, check everything and draw any seed. Raises `InputError`."""
    plan: Callable[[JobT], int]
    """The number of parts. Each should take about a second."""
    compute: Callable[[JobT, int], PartT]
    merge: Callable[[JobT, Sequence[PartT]], ResultT]


AnyProcess = Process[Any, Any, Any]


def one_part(job: BaseModel) -> int:
    return 1


def only_part(job: BaseModel, parts: Sequence[ResultT]) -> ResultT:
    return parts[0]
