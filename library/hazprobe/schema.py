"""The base of every request model, the field types they share, and how their errors read."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails, SchemaValidator

from hazprobe.errors import InputError, Problem

MOST_PROBLEMS = 20
MOST_VALUES_CHECKED_IN_FULL = 10_000
"""In larger inputs each list stops at its first fault, since a million faults take gigabytes."""
LARGEST_EXACT_INTEGER = 2**53 - 1


class Model(BaseModel):
    """Refuses unknown fields, NaN and Infinity, in requests and results alike."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)


def _whole(value: Any) -> Any:
    if not isinstance(value, float):
        return value
    if not value.is_integer():
        raise ValueError(f"must be a whole number, not {value:g}")
    return int(value)


def _text(value: Any) -> Any:
    return str(value) if type(value) is int else value


def whole_number(least: int, most: int) -> tuple[Any, ...]:
    """Annotations for an `int` that takes 2.0, but neither 2.5, "2" nor true."""
    return Field(strict=True, ge=least, le=most), BeforeValidator(_whole)


Number = Annotated[float, Field(strict=True)]
Positive = Annotated[float, Field(strict=True, gt=0)]
NonNegative = Annotated[float, Field(strict=True, ge=0)]
Probability = Annotated[float, Field(strict=True, ge=0, le=1)]
OpenProbability = Annotated[float, Field(strict=True, gt=0, lt=1)]
Longitude = Annotated[float, Field(strict=True, ge=-180, le=360)]
Latitude = Annotated[float, Field(strict=True, ge=-90, le=90)]
Count = Annotated[int, *whole_number(0, 10**9)]
PositiveCount = Annotated[int, *whole_number(1, 10**9)]
Year = Annotated[int, *whole_number(-(10**9), 10**9)]
Label = Annotated[
    str,
    Field(min_length=1, max_length=500),
    BeforeValidator(_text, json_schema_input_type=str | int),
]
"""A name or an id. A whole number is taken as its digits."""

ModelT = TypeVar("ModelT", bound=BaseModel)


def location_of(steps: Iterable[str | int]) -> str:
    """Write a path as `counts[2].eruptions`, without the `<tags>` that name a union's members."""
    written = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps)
    return "".join(step for step in written if not step.startswith(".<")).removeprefix(".")


def _message(error: ErrorDetails) -> str:
    """Speak in the words of JSON, where pydantic names Python's classes."""
    if error["type"] == "model_type":
        return "must be an object with named fields"
    if error["type"] == "sequence_str" or error.get("ctx") == {"class": "Sequence"}:
        return "must be a list. A file is sent as a file, and not named in the inputs"
    return error["msg"].removeprefix("Value error, ")


def typed_location(name: str, row: int | None, field: str) -> str:
    """Return the place of a field in rows that were typed in the inputs, such as `counts[2].group`."""
    return name if row is None else f"{name}[{row}]{field and '.'}{field}"


def validate(
    model: type[ModelT], inputs: Any, locate: Callable[[str], str] = lambda path: path or "inputs"
) -> ModelT:
    """Check `inputs` against `model`, or raise `InputError`. `locate` gives the place of a field's path.

    A validator raises `ValueError` for its own field, or `InputError` for a path within its model.
    """
    try:
        if _is_large(inputs):
            checked: ModelT = _stopping_early(model).validate_python(inputs)
            return checked
        return model.model_validate(inputs)
    except ValidationError as error:
        problems = []
        for each in error.errors(include_url=False, include_input=False)[:MOST_PROBLEMS]:
            cause = each.get("ctx", {}).get("error")
            if isinstance(cause, InputError):
                found = [(location_of([*each["loc"], path]), message) for path, message in cause.problems]
            else:
                found = [(location_of(each["loc"]), _message(each))]
            problems += [Problem(locate(path), message) for path, message in found]
        raise InputError(*problems) from None


def _is_large(inputs: Any) -> bool:
    values = [inputs]
    for value in values:  # The list grows as it is walked.
        if isinstance(value, dict | list):
            if len(values) + len(value) > MOST_VALUES_CHECKED_IN_FULL:
                return True
            values += value.values() if isinstance(value, dict) else value
    return False


@cache
def _stopping_early(model: type[BaseModel]) -> SchemaValidator:
    def marked(schema: Any) -> Any:
        if type(schema) is list:
            return list(map(marked, schema))
        if type(schema) is not dict:
            return schema
        mark = {"fail_fast": True} if schema.get("type") in ("list", "dict") else {}
        return {key: marked(part) for key, part in schema.items()} | mark

    # pydantic would otherwise take each inner model's own validator, which lacks the marks.
    return SchemaValidator(marked(model.__pydantic_core_schema__), _use_prebuilt=False)


Locate = Callable[[int | None, str], str]
"""It gives the place of a row's field in the user's data. The row None stands for all the rows."""
