"""Inputs and files, from the forms in which a caller has them."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel
from pydantic_core import to_json

from hazprobe.errors import InputError
from hazprobe_jobs.execution import read_execution
from hazprobe_jobs.uploads import Upload, Uploads

File = str | os.PathLike[str]
Files = File | Iterable[File]
Inputs = Mapping[str, Any] | File
"""A dict, or the path of a JSON file. Either may be a whole request body."""


def read_file(file: File) -> Upload:
    try:
        return Upload(Path(file).name, Path(file).read_bytes())
    except OSError as error:
        raise InputError.at(os.fspath(file), f"cannot be read: {error.strerror}") from None


def read_uploads(parts: Mapping[str, Files | None]) -> Uploads:
    return {
        part: [read_file(file) for file in ([files] if isinstance(files, str | os.PathLike) else files)]
        for part, files in parts.items()
        if files is not None
    }


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(f"a {type(value).__name__} cannot be sent as JSON")


def read_inputs(inputs: BaseModel | Inputs | Upload) -> dict[str, Any]:
    if isinstance(inputs, str | os.PathLike):
        inputs = read_file(inputs)
    elif not isinstance(inputs, Upload):
        # A default that is sent would pass for a choice, and some are refused beside files.
        text = (
            inputs.model_dump_json(exclude_defaults=True).encode() if isinstance(inputs, BaseModel) else None
        )
        inputs = Upload("inputs", text or to_json(inputs, fallback=_plain))
    return read_execution(inputs.content, inputs.name, bare=True).inputs
