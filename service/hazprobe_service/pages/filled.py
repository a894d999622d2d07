"""What a form holds, and how the inputs of a job fill it."""

import json
import secrets
from collections.abc import Mapping
from itertools import accumulate
from typing import Any

from pydantic import BaseModel, Field

from hazprobe.processes.flags import value_at
from hazprobe.wording import counted, listed, short
from hazprobe_jobs.store.records import FileRecord
from hazprobe_service.job_files import FilesByPart, own_store
from hazprobe_service.pages.fields import JSON_FIELD, Form, form_of
from hazprobe_service.pages.questions import question_asked

LONGEST_TEXT = 5000
LONGEST_JSON = 200
"""A longer input without a field stays with its job, and the form only names it."""


class KeptFile(BaseModel):
    id: str
    name: str
    bytes: int

    @classmethod
    def of(cls, file: FileRecord) -> "KeptFile":
        return cls(id=file.id, name=short(file.name), bytes=file.bytes)


class Fault(BaseModel):
    control: str
    """The name of the field or the part to blame. It is empty if there is none."""
    within: str = ""
    """The place within that, such as a file's row."""
    message: str
    remedies: list[str] = []
    """The names of the fields that the message speaks of."""
    columns: list[str] = []
    """The fields that a file's `headers` lack."""
    headers: list[str] = []


class Filled(BaseModel):
    process: str
    about: str = ""
    token: str = Field(default_factory=lambda: secrets.token_hex(8))
    """It names the form through all its refusals, and so holds its files."""
    job: str = ""
    """The job that it began from."""
    typed: dict[str, str] = {}
    files: dict[str, list[KeptFile]] = {}
    carried: dict[str, str] = {}
    """The job's long inputs that it keeps, each with what it is in words."""
    faults: list[Fault] = []

    @property
    def form(self) -> Form:
        return form_of(self.process, self.about)

    @property
    def in_use(self) -> set[str]:
        """The names of the controls that hold a value or a fault, or that would mend one."""
        typed = (name for name, text in self.typed.items() if text.strip())
        return {
            *typed,
            *self.files,
            *self.carried,
            *(name for fault in self.faults for name in (fault.control, *fault.remedies)),
        }

    def keep(self, files: FilesByPart) -> None:
        self.files = {part: list(map(KeptFile.of, own)) for part, own in files.items() if own}

    def faults_of(self, control: str) -> list[Fault]:
        return [fault for fault in self.faults if fault.control == control]


def as_typed(form: Form, inputs: Mapping[str, Any]) -> tuple[dict[str, str], dict[str, Any]]:
    """Return the text of each field, and the inputs that are too long to show.

    A field gets a value only if its text reads back the same. Any other stays as JSON.
    """
    typed, rest = {}, dict(inputs)
    for field in form.fields:
        given = value_at(rest, field.flag.path)
        if given is not None and (text := field.flag.write_all(given)) and len(text) <= LONGEST_TEXT:
            typed[field.name] = text
            _remove(rest, field.flag.path.split("."))
    long = {name: value for name, value in rest.items() if _is_long(value)}
    if shown := {name: value for name, value in rest.items() if name not in long}:
        typed[JSON_FIELD] = json.dumps(shown, ensure_ascii=False)
    return typed, long


def _is_long(value: Any) -> bool:
    """Only its beginning is written, since it may be a table of a million rows."""
    return any(length > LONGEST_JSON for length in accumulate(map(len, json.JSONEncoder().iterencode(value))))


def _remove(inputs: dict[str, Any], steps: list[str]) -> None:
    """Remove a value, and the objects that held nothing else."""
    if steps[1:]:
        inputs[steps[0]] = dict(inputs[steps[0]])
        _remove(inputs[steps[0]], steps[1:])
    if not (steps[1:] and inputs[steps[0]]):
        del inputs[steps[0]]


def in_words(long: Any) -> str:
    if isinstance(long, dict):
        return f"The job's own {listed(list(long))}"
    return f"The job's own {counted(len(long), 'row')}" if isinstance(long, list) else "The job's own value"


def filled_from(process_id: str, job_id: str) -> Filled:
    """Return the form of a job whose owner has been checked. It runs in the pool, as inputs can be large."""
    request = json.loads(own_store().request(job_id))
    about = question_asked(process_id, request["inputs"]).about
    typed, long = as_typed(form_of(process_id, about), request["inputs"])
    carried = {name: in_words(value) for name, value in long.items()}
    filled = Filled(process=process_id, about=about, job=job_id, typed=typed, carried=carried)
    filled.keep({part: own_store().files.records(ids) for part, ids in request["files"].items()})
    return filled
