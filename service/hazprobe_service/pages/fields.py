"""A form's fields and file parts, as they follow from a process's request model and from the question."""

from dataclasses import dataclass
from functools import cache
from typing import Literal, get_args, get_origin

from hazprobe.inputs.notations import YES_OR_NO
from hazprobe.inputs.options import Fold
from hazprobe.inputs.tables import TableOptions
from hazprobe.processes.flags import Flag, flags_of, keywords_of
from hazprobe_service.pages.questions import Download, Question, question_of

JSON_FIELD, JSON_LABEL = "inputs", "Other inputs, as JSON"


@dataclass(frozen=True, eq=False)
class Field:
    flag: Flag
    label: str
    fold: Fold | None
    """None if it is in front."""
    is_required: bool = False
    of_file: str = ""
    """The part whose files it says how to read, if any."""

    @property
    def name(self) -> str:
        """Its name in the form, where a file part may have the name of the flag."""
        return f"input-{self.flag.name}"

    @property
    def choices(self) -> tuple[str, ...]:
        kind = self.flag.keyword.kind
        return (
            ("yes", "no")
            if self.flag.notation is YES_OR_NO
            else get_args(kind)
            if get_origin(kind) is Literal
            else ()
        )

    @property
    def has_lines(self) -> bool:
        return self.flag.repeatable and self.flag.notation.between == "\n"

    @property
    def default(self) -> str:
        info = self.flag.keyword.field
        is_set = not info.is_required() and info.default not in (None, [], {})
        return self.flag.option.unset or (is_set and self.flag.write_all(info.default)) or "none"


@dataclass(frozen=True)
class Part:
    name: str
    label: str
    help: str
    repeatable: bool
    is_needed: bool
    instead: str
    is_in_front: bool
    columns: str
    """The path of the input that maps its headers, if there is one."""


@dataclass(frozen=True)
class Form:
    question: Question
    parts: list[Part]
    fields: list[Field]

    @property
    def labels(self) -> dict[str, str]:
        """The label of each control, by its name."""
        controls: list[Part | Field] = [*self.parts, *self.fields]
        return {control.name: control.label for control in controls} | {JSON_FIELD: JSON_LABEL}

    @property
    def folds(self) -> dict[Fold, list[Field]]:
        return {fold: own for fold in Fold if (own := [field for field in self.fields if field.fold is fold])}


@cache
def form_of(process_id: str, about: str = "") -> Form:
    question = question_of(process_id, about)
    parts = [_part(question, name) for name in {**question.downloads, **question.process.file_parts}]
    flags = {flag.path: flag for flag in question.process.flags}
    required = {
        name for name, info in question.process.request_model.model_fields.items() if info.is_required()
    }
    fields = [
        Field(flags[path], _label(flags.pop(path)), None, path in {*required, *question.needed})
        for path in question.front
    ]
    folded = [
        Field(flag, _label(flag), Fold.RIVAL if path.startswith("rival.") else flag.option.fold)
        for path, flag in flags.items()
    ]
    if "tables" in question.process.keywords:
        folded += [field for part in parts if part.columns for field in _table_fields(part)]
    return Form(question, parts, fields + folded)


def _part(question: Question, name: str) -> Part:
    part, own = question.process.file_parts[name], question.downloads.get(name, Download())
    return Part(
        name,
        own.label or part.label or name.capitalize(),
        own.help or part.description,
        part.repeatable,
        own.is_needed,
        own.instead,
        name in question.downloads,
        part.columns.format(name),
    )


def _label(flag: Flag) -> str:
    label = flag.option.label or flag.name.removeprefix("rival-").replace("-", " ").capitalize()
    return f"Rival's {label[0].lower()}{label[1:]}" if flag.path.startswith("rival.") else label


def _table_fields(part: Part) -> list[Field]:
    """Return a field for each option of `tables`. A catalogue's headers are mapped by another input."""
    fields = []
    for flag in flags_of(keywords_of(TableOptions)):
        keyword = flag.keyword._replace(path=f"tables.{part.name}.{flag.path}")
        if flag.path != "columns" or keyword.path == part.columns:
            own = flag._replace(name=f"{part.name}-{flag.name}", keyword=keyword)
            fields.append(Field(own, f"{_label(flag)} in {part.name}", flag.option.fold, of_file=part.name))
    return fields
