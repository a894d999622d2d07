"""What a process is. Its routes, its task, its command, its form and its function follow from this."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from pydantic import BaseModel

from hazprobe.errors import InputError
from hazprobe.reports.page import Report
from hazprobe.schemas.results import Result
from hazprobe.uploads import Uploads

JobT = TypeVar("JobT", bound=BaseModel)
PartT = TypeVar("PartT", bound=BaseModel)
ResultT = TypeVar("ResultT", bound=Result)


@dataclass(frozen=True)
class FilePart:
    description: str
    repeatable: bool = False


class Flag(NamedTuple):
    """A common input, which the command offers as `--name`, and the form as a field.

    Its default and its choices are those of the request model.
    """

    name: str
    path: str
    """Its place in the inputs, such as `catalogue.min_vei`."""
    convert: Callable[[str], Any]
    """From the typed text. Raises `ValueError`."""
    metavar: str
    help: str
    repeatable: bool = False
    label: str = ""
    """Of its field, where the name will not do."""
    unset: str = ""
    """Its default in words, where the request model cannot give it as a value."""

    def read(self, text: str) -> Any:
        """Raises a `ValueError` whose message is for the user."""
        try:
            return self.convert(text)
        except ValueError:
            if self.convert not in (int, float):
                raise
            raise ValueError(f"{text!r} is not a {'whole ' * (self.convert is int)}number") from None


def yes_or_no(text: str) -> bool:
    if text.lower() not in ("yes", "no", "true", "false"):
        raise ValueError(f"{text!r} is not yes or no")
    return text.lower() in ("yes", "true")


def with_values(inputs: Mapping[str, Any], values: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """A copy of `inputs` with each value at its path.

    >>> with_values({"catalogue": {"whole": True}}, [("catalogue.min_vei", 4)])
    {'catalogue': {'whole': True, 'min_vei': 4}}
    """
    changed = dict(inputs)
    for path, value in values:
        *parents, name = path.split(".")
        place = changed
        for parent in parents:
            if not isinstance(inner := place.get(parent) or {}, dict):
                raise InputError.at(path, f"cannot be set, because {parent} is not an object")
            place[parent] = dict(inner)
            place = place[parent]
        place[name] = value
    return changed


SEED = Flag("seed", "seed", int, "N", "makes the run repeatable", unset="drawn, and reported")
ALTERNATIVE = Flag("alternative", "alternative", str, "SIDE", "two-sided, greater or less")
SIGNIFICANCE = Flag("significance", "significance", float, "P", "the chance of a false alarm")


class Part(NamedTuple):
    """One of a job's parts. Their total is the stored one, which another release may have planned."""

    number: int
    total: int

    def share(self, size: int) -> range:
        """This part's run of `size` things.

        >>> [Part(number, 3).share(10) for number in range(3)]
        [range(0, 3), range(3, 6), range(6, 10)]
        """
        return range(size * self.number // self.total, size * (self.number + 1) // self.total)


@dataclass(frozen=True, kw_only=True)
class Process(Generic[JobT, PartT, ResultT]):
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
    flags: Sequence[Flag]
    request_model: type[BaseModel]
    job_model: type[JobT]
    part_model: type[PartT]
    result_model: type[ResultT]
    prepare: Callable[[Mapping[str, Any], Uploads], JobT]
    """Read the files, check everything and draw any seed. Raises `InputError`."""
    plan: Callable[[JobT], int]
    """The number of parts. Each should take about a second."""
    compute: Callable[[JobT, Part], PartT]
    merge: Callable[[JobT, Sequence[PartT]], ResultT]
    report: Report[ResultT]
    is_slow_to_prepare: Callable[[Mapping[str, Any]], bool] = lambda _: False
    """Whether these inputs, however short their JSON, may keep `prepare` busy for long."""

    @property
    def name(self) -> str:
        """As Python spells it."""
        return self.id.replace("-", "_")


AnyProcess = Process[Any, Any, Any]


def one_part(job: BaseModel) -> int:
    return 1


def only_part(job: BaseModel, parts: Sequence[ResultT]) -> ResultT:
    return parts[0]
