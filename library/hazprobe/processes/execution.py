"""The JSON that a user sends as a request, and the JSON that is stored."""

import json
from collections import Counter
from operator import countOf
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from hazprobe.errors import InputError
from hazprobe.io.swelling import load_json
from hazprobe.limits import check_limit, limits
from hazprobe.schema import Model, validate

ResponseForm = Literal["raw", "document"]

_CONTAINERS = {dict, list}
_QUALIFIERS = {"value", "mediaType", "encoding", "schema"}


class OutputFormat(BaseModel):
    media_type: Literal["application/json"] = Field(default="application/json", alias="mediaType")


class OutputChoice(Model):
    format: OutputFormat | None = None
    transmission_mode: Literal["value"] = Field(default="value", alias="transmissionMode")


class OutputChoices(Model):
    result: OutputChoice | None = None


class Execution(Model):
    """A request to run a process."""

    model_config = ConfigDict(frozen=True)

    inputs: dict[str, Any]
    outputs: OutputChoices | None = None
    """There is one output, `result`, so this can be left out."""
    response: ResponseForm = "raw"
    """`document` wraps the result as `{"result": {"value": ...}}`."""


ExecutionT = TypeVar("ExecutionT", bound=Execution)


def read_execution(model: type[ExecutionT], text: bytes, source: str, *, bare: bool) -> ExecutionT:
    """Read a request body or, with `bare`, also its inner object alone. `source` names it in messages."""
    body = _parse(text, source)
    if not isinstance(body, dict):
        raise InputError.at(source, "must be a JSON object")
    if "inputs" not in body:
        if not bare:
            raise InputError.at("inputs", 'is missing; send {"inputs": {...}}')
        body = {"inputs": body}
    execution = validate(model, body)
    inputs = {name: _plain(name, value) for name, value in execution.inputs.items()}
    return execution.model_copy(update={"inputs": inputs})


def encode(model: BaseModel) -> bytes:
    """A job, a part or a result, as it is stored and served."""
    return model.__pydantic_serializer__.to_json(model, by_alias=True)


def _parse(text: bytes, source: str) -> Any:
    try:
        document = load_json(text, source, object_pairs_hook=_without_repeats)
    except InputError:
        raise
    except json.JSONDecodeError as error:
        place = f"{source}, line {error.lineno}, column {error.colno}"
        raise InputError.at(place, f"is not valid JSON: {error.msg}") from None
    except UnicodeDecodeError:
        raise InputError.at(source, "is not JSON in UTF-8; save it with that encoding") from None
    except ValueError as error:
        raise InputError.at(source, f"cannot be read: {error}") from None
    except RecursionError:
        most = limits().max_json_depth
        raise InputError.at(
            source, f"is nested deeper than the limit of {most} (HAZPROBE_MAX_JSON_DEPTH)"
        ) from None
    _check_shape(document, source)
    return document


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
        raise ValueError(f"{name[:80]!r} is given twice in one object")
    return members


def _check_shape(document: Any, source: str) -> None:
    """A checked row takes several times its parsed size, so more than any process takes are not checked."""
    # The longest request has a series or an ensemble, and three shorter tables.
    most = max(limits().max_years, limits().max_branches) + 3 * limits().max_count_rows
    depth, objects, level = 0, 0, [document] if type(document) in _CONTAINERS else []
    while level:
        depth += 1
        objects += countOf(map(type, level), dict)
        if (rows := max(objects, max(map(len, level)))) > most:
            raise InputError.at(
                source,
                f"has at least {rows:,} rows, and the limits allow no process more than {most:,} "
                "(HAZPROBE_MAX_COUNT_ROWS, HAZPROBE_MAX_YEARS, HAZPROBE_MAX_BRANCHES)",
            )
        members = (node.values() if type(node) is dict else node for node in level)
        level = [value for values in members for value in values if type(value) in _CONTAINERS]
    check_limit("max_json_depth", depth, "levels of nesting", source)


def _plain(name: str, value: Any) -> Any:
    """Take off the standard's `{"value": ...}` wrapper, from an input or from each of its items."""
    if isinstance(value, list):
        return [_unwrapped(name, item) for item in value]
    return _unwrapped(name, value)


def _unwrapped(name: str, value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    if "href" in value:
        raise InputError.at(name, "is a link, and hazprobe never fetches a URL; send the value or the file")
    return value["value"] if "value" in value and value.keys() <= _QUALIFIERS else value
