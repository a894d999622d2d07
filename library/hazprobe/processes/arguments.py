"""Inputs, files and data objects, from the arguments of a call to the library or the client."""

import io
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from pydantic import BaseModel
from pydantic_core import PydanticSerializationError, to_json

from hazprobe.data.eruptions.catalogue import Catalogue
from hazprobe.data.hazard.model import HazardModel
from hazprobe.data.rows import DataObject, Ready
from hazprobe.errors import InputError
from hazprobe.io.frames import FrameSource
from hazprobe.processes.definition import AnyProcess, FilePart
from hazprobe.processes.execution import Execution, read_execution
from hazprobe.processes.flags import Keyword, value_at, with_values
from hazprobe.uploads import OnDisk, Upload, Uploads


class Frame(Protocol):
    """A pandas data frame. Any other object with `to_csv` is read as the file that it writes."""

    def to_csv(self) -> str: ...


File = str | os.PathLike[str] | Frame
Files = File | Iterable[File]
Inputs = BaseModel | Mapping[str, Any] | str | os.PathLike[str]
"""A request model, a dict, or the path of a JSON file. The last two may be a whole request body."""


def _read_path(path: str | os.PathLike[str]) -> Upload:
    try:
        file = Path(path).expanduser()
        # A pipe can be read only once.
        return Upload(file.name, OnDisk(file.name, file) if file.is_file() else file.read_bytes())
    except OSError as error:
        raise InputError.at(os.fspath(path), f"cannot be read: {error.strerror}") from None


def read_inputs(inputs: Inputs | Upload | None) -> dict[str, Any]:
    if inputs is None:
        return {}
    if isinstance(inputs, str | os.PathLike):
        inputs = _read_path(inputs)
    elif not isinstance(inputs, Upload):
        # A default that is sent would pass for a choice, and some are refused beside files.
        text = (
            inputs.model_dump_json(exclude_defaults=True).encode() if isinstance(inputs, BaseModel) else None
        )
        try:
            inputs = Upload("inputs", text or to_json(inputs, fallback=lambda array: array.tolist()))
        except (PydanticSerializationError, AttributeError):
            raise InputError.at(
                "inputs", "must be plain values. A file or a data frame goes under the keyword of its part"
            ) from None
    return read_execution(Execution, inputs.content, inputs.name, bare=True).inputs


def _is_file(value: object) -> bool:
    return isinstance(value, str | os.PathLike) or hasattr(value, "to_csv")


def _read_file(part: str, file: Any, number: int | None) -> Upload:
    if isinstance(file, str | os.PathLike):
        return _read_path(file)
    if not _is_file(file):
        raise InputError.at(part, "must be a path or a data frame")
    if (pandas := sys.modules.get("pandas")) and isinstance(file, pandas.DataFrame):
        name = f"{part} (data frame {number})" if number else f"{part} (data frame)"
        return Upload(name, FrameSource(name, file))
    # An index with a name is data. One without only numbers the rows, and would pass for a column.
    names = getattr(getattr(file, "index", None), "names", None)
    return Upload(f"{part}.csv", (file.to_csv() if names is None else file.to_csv(index=any(names))).encode())


def _listed(value: Any) -> list[Any]:
    is_one = _is_file(value) or isinstance(value, bytes | Mapping | BaseModel | io.IOBase)
    return [value] if is_one or not isinstance(value, Iterable) else list(value)


def read_uploads(parts: Mapping[str, Files | None]) -> Uploads:
    files = {part: _listed(given) for part, given in parts.items() if given is not None}
    return {
        part: [_read_file(part, file, number if len(own) > 1 else None) for number, file in enumerate(own, 1)]
        for part, own in files.items()
        if own
    }


class Call(NamedTuple):
    """The arguments of `Process.prepare`."""

    inputs: dict[str, Any]
    uploads: Uploads
    ready: Ready


def read_call(process: AnyProcess, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> Call:
    """Sort a call's arguments. The first may be a whole request, and the others are data objects."""
    known, given = process.keywords, [each for each in arguments if each is not None]
    request = given.pop(0) if given and not isinstance(given[0], DataObject) else None
    objects: list[tuple[str, Any]] = [("", each) for each in given]
    files, values = {}, {}
    for name, value in keywords.items():
        part = process.file_parts.get(name)
        if not (part or name in known):
            close = get_close_matches(name, [*known, *process.file_parts], 1)
            raise InputError.at(
                name, f"is no input of {process.id}" + (f". Did you mean {close[0]}?" if close else "")
            )
        value = list(value) if isinstance(value, Iterator) else value
        if isinstance(value, DataObject):
            objects.append((name, value))
        elif part and (name not in known or _are_files(_listed(value), part)):
            files[name] = value
        elif value is not None:
            values[name] = _as_input(name, value, known[name])
    # Outer inputs come first, so that a keyword can add to one.
    paths = sorted((known[name].path, value) for name, value in read_inputs({"inputs": values}).items())
    call = Call(with_values(read_inputs(request), paths), read_uploads(files), {})
    for name, data in objects:
        call = _with_data(process, call, name, data)
    return call


def _are_files(items: Sequence[object], part: FilePart) -> bool:
    """An empty list is no files where a part takes several, and otherwise no rows: a quiet series."""
    return any(map(_is_file, items)) or (not items and part.repeatable)


def _as_input(name: str, value: Any, keyword: Keyword) -> Any:
    """One value may stand for a list of one. Years may be typed as the command takes them, or as a tuple."""
    notation = keyword.option and keyword.option.notation
    parse = notation.read if notation and not keyword.is_mapping else None

    def is_years(item: Any) -> bool:
        is_few = isinstance(item, tuple | list) and 1 < len(item) < 4
        return bool(notation and notation.is_years and is_few and isinstance(item[0], Integral))

    def plain(item: Any) -> Any:
        if is_years(item):
            return dict(zip(("start", "end", "recording"), item, strict=False))
        try:
            return parse(item) if parse and isinstance(item, str) else item
        except ValueError as error:
            raise InputError.at(name, str(error)) from None

    if keyword.is_list and (is_years(value) or isinstance(value, str | Integral)):
        return [plain(value)]
    return list(map(plain, value)) if keyword.is_list and isinstance(value, list | tuple) else plain(value)


def _with_data(process: AnyProcess, call: Call, keyword: str, data: object) -> Call:
    """Add the files and the inputs that a data object was read from, so that the result records them."""
    if not isinstance(data, DataObject):
        raise InputError.at(
            "inputs", "only the first argument may be a request. Give files by their keywords"
        )
    own = part = data.PARTS[0]
    if isinstance(data, HazardModel) and (keyword == "rival" or (not keyword and part in call.ready)):
        part = "rival"
    if part not in process.file_parts or part in call.ready:
        raise InputError.at(
            part, f"{process.id} takes no {'second ' * (own in call.ready)}{type(data).__name__}"
        )

    def in_role(path: str) -> str:
        return ".".join(part if step == own else step for step in path.split("."))

    stated = {in_role(path): value for path, value in data.inputs.items()}
    changed = [path for path, value in stated.items() if value_at(call.inputs, path) != value]
    settled = map(in_role, (*data.PARTS, *data.SETTLED, *(f"tables.{each}" for each in data.PARTS)))
    for path in (*settled, *changed):
        is_set = value_at(call.inputs, path) is not None and not (
            isinstance(data, HazardModel) and path == part
        )
        if is_set or path in call.uploads:
            raise InputError.at(path, f"was settled when the {type(data).__name__} was read. Give it there")
    uploads = {**call.uploads, **{in_role(name): files for name, files in data.uploads.items()}}
    if isinstance(data, Catalogue) and "counts" in process.file_parts and stated.pop("volcanoes", None):
        # The questions on counts have no input for typed volcanoes, so a service gets them as tables.
        uploads |= read_uploads({"eruptions": data.eruptions, "volcanoes": data.volcanoes})
    return Call(with_values(call.inputs, stated.items()), uploads, {**call.ready, part: data})
