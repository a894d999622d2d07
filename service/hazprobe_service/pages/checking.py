"""From a form's text and files to its inputs, or to all that is wrong with them."""

from collections.abc import Callable
from typing import Any, TypeVar

from hazprobe.errors import InputError
from hazprobe.processes.flags import with_values
from hazprobe.schema import validate
from hazprobe.uploads import Uploads, kept_if_small
from hazprobe_service.pages.faults import Faults
from hazprobe_service.pages.fields import JSON_FIELD, Field
from hazprobe_service.pages.filled import Filled
from hazprobe_service.subscribers import SubscribedExecution, read_request

T = TypeVar("T")


class FormCheck:
    """It reads a form's fields, and notes what is wrong with them and with its files. It needs no store."""

    def __init__(self, filled: Filled, carried: dict[str, Any], uploads: Uploads, faults: Faults) -> None:
        self.uploads, self._form, self._faults = uploads, filled.form, faults
        self._values: dict[Field, Any] = {}
        self._rest = self._read_json(filled.typed.get(JSON_FIELD, "").strip() or "{}")
        for name in carried.keys() & self._rest.inputs.keys():
            faults.add(JSON_FIELD, "is kept from the job too. Remove one of them", name)
        self._others = self._rest.inputs | carried
        for field in self._form.fields:
            try:
                self._read_field(field, filled.typed.get(field.name, ""))
            except ValueError as error:
                faults.add(
                    field.name, error.problems[0].message if isinstance(error, InputError) else str(error)
                )
                faults.leave_out(field.name)

    def _read_json(self, text: str) -> SubscribedExecution:
        try:
            return read_request(text.encode(), JSON_FIELD, bare=True)
        except InputError as error:
            for location, message in error.problems:
                self._faults.add(JSON_FIELD, message, location.removeprefix(JSON_FIELD).lstrip(", "))
            return SubscribedExecution(inputs={})

    def _read_field(self, field: Field, text: str) -> None:
        if (value := field.flag.read_all(text)) is not None:
            self._values[field] = value
        elif field.is_required and field.flag.path.partition(".")[0] not in self._others:
            raise ValueError("is needed")

    @property
    def execution(self) -> SubscribedExecution:
        values = ((field.flag.path, value) for field, value in self._values.items())
        return self._rest.model_copy(update={"inputs": with_values(self._others, values)})

    def attempt(self, prepare: Callable[[SubscribedExecution], T]) -> T | None:
        """Return what `prepare` makes of a sound form. For any other, note every fault that can be found."""
        refusal = InputError()
        try:
            if not self._faults:
                return prepare(self.execution)
        except InputError as error:
            refusal = error
        self._note_absent_files()
        self._blame(refusal)
        self._check_inputs()
        self._check_files()
        return None

    def _note_absent_files(self) -> None:
        if any(part.name in self._others for part in self._form.parts):
            return  # Typed rows may stand for any file.
        for part in self._form.parts:
            either = list(filter(None, (part.name, part.instead)))
            if part.is_needed and not any(name in self.uploads or self._faults.has(name) for name in either):
                advice = "is needed. Choose a file"
                if part.instead in self._form.question.downloads:
                    advice += f", or one as “{self._form.labels[part.instead]}”"
                self._faults.add(part.name, advice)
                self._faults.leave_out(*either)

    def _blame(self, error: InputError, part: str = "") -> set[str]:
        typed = {field.flag.path for field in self._values}
        return self._faults.add_problems(error.problems, self.uploads, typed, self._others, part)

    def _check_inputs(self) -> None:
        """A check of several inputs runs only when each is sound, so look again without the unsound ones."""
        while True:
            try:
                validate(self._form.question.process.request_model, self.execution.inputs)
                break
            except InputError as error:
                blamed = self._blame(error)
            if not (wrong := [field for field in self._values if field.name in blamed]):
                break
            for field in wrong:
                del self._values[field]
                self._faults.leave_out(field.name)

    def _check_files(self) -> None:
        for name, files in self.uploads.items():
            check = self._form.question.process.file_parts[name].check
            if check and not self._faults.hinders(name):
                try:
                    check(name, self.execution.inputs, kept_if_small({name: files})[name])
                except InputError as error:
                    self._blame(error, name)
