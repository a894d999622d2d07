"""The flags, the form fields and the keywords of a process, as they follow from its request model."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, NamedTuple, Union, get_args, get_origin

from pydantic import BaseModel, TypeAdapter
from pydantic.fields import FieldInfo

from hazprobe.errors import InputError
from hazprobe.inputs.notations import NUMBER, WHOLE, WORDS, YES_OR_NO, Notation
from hazprobe.inputs.options import Option
from hazprobe.inputs.tables import TableOptions
from hazprobe.schema import validate
from hazprobe.wording import quoted

_GROUPS = ("catalogue", "report_on", "records")
"""Every field of these inputs is a keyword of its own."""
_NOTATIONS: Mapping[type, Notation] = {int: WHOLE, float: NUMBER, bool: YES_OR_NO}


class Flag(NamedTuple):
    """An input that a person can type, which the command offers as `--name`, and the form as a field."""

    name: str
    keyword: "Keyword"
    option: Option
    notation: Notation

    @property
    def path(self) -> str:
        """Its place in the inputs, such as `catalogue.min_vei`."""
        return self.keyword.path

    @property
    def repeatable(self) -> bool:
        return self.keyword.may_be_list or self.keyword.is_mapping

    @property
    def help(self) -> str:
        return f"{self.option.help} {self.option.typing}".strip()

    @property
    def metavar(self) -> str:
        return "yes|no" if self.notation is YES_OR_NO else self.option.metavar

    def read(self, text: str) -> Any:
        """Read a typed value, or raise a `ValueError` whose message is for the user."""
        return self.notation.read(text)

    def gathered(self, values: Sequence[Any]) -> Any:
        """Return the input that these values of the flag make."""
        if not self.keyword.is_mapping:
            return list(values) if self.keyword.is_list or len(values) > 1 else values[0]
        [(name, times)] = Counter(name for name, _ in values).most_common(1)
        if times > 1:
            raise InputError.at(self.path, f"names {quoted(name)} twice")
        return dict(values)

    def read_all(self, text: str) -> Any:
        """Return the input that a form's field holds, or None if it is empty."""
        pieces = map(str.strip, self.notation.split(text) if self.repeatable else [text])
        values = [self.read(piece) for piece in pieces if piece]
        return self.gathered(values) if values else None

    def write_all(self, given: Any) -> str | None:
        """Return the text for which `read_all` gives this input, or None if there is no such text."""
        values = given.items() if self.keyword.is_mapping and given else _listed(given)
        try:
            text = self.notation.between.join(map(self.notation.write, values))
            again, meant = (self.keyword.meaning(each) for each in (self.read_all(text), given))
        except (ValueError, TypeError, LookupError, AttributeError):  # It has a shape that nobody can type.
            return None
        return text if _listed(again) == _listed(meant) else None


def _listed(given: Any) -> list[Any]:
    return given if isinstance(given, list) else [given]


class Keyword(NamedTuple):
    path: str
    field: FieldInfo

    @property
    def option(self) -> Option | None:
        return next((each for each in self.field.metadata if isinstance(each, Option)), None)

    @property
    def is_list(self) -> bool:
        return all(self._lists)

    @property
    def may_be_list(self) -> bool:
        return any(self._lists)

    @property
    def is_mapping(self) -> bool:
        return get_origin(self.field.annotation) is dict

    @property
    def kind(self) -> Any:
        """The type of its value, or of each of its values."""
        kind = members(self.field.annotation)[0]
        return members(get_args(kind)[0])[0] if self.is_list else kind

    def meaning(self, given: Any) -> Any:
        """Return a value as the request would hold it."""
        adapter = _adapter_of(self.field)
        return adapter.dump_python(adapter.validate_python(given), warnings=False)

    @property
    def _lists(self) -> list[bool]:
        return [get_origin(each) in (list, Sequence) for each in members(self.field.annotation)]


@cache
def _adapter_of(field: FieldInfo) -> TypeAdapter[Any]:
    return TypeAdapter[Any](field.rebuild_annotation())


def members(annotation: Any) -> list[Any]:
    """Return the types that an annotation allows, without None and without their constraints."""
    if get_origin(annotation) is Annotated:
        return members(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        return [member for each in get_args(annotation) for member in members(each)]
    return [] if annotation is NoneType else [annotation]


def keywords_of(request: type[BaseModel]) -> dict[str, Keyword]:
    """Return a keyword for each input, and then one for each common input that lies within another."""
    keywords = {name: Keyword(name, field) for name, field in request.model_fields.items()}
    for parent, outer in request.model_fields.items():
        for name, field in getattr(members(outer.annotation)[0], "model_fields", {}).items():
            keyword = Keyword(f"{parent}.{name}", field)
            if parent in _GROUPS:
                keywords[name] = keyword
            elif option := keyword.option:
                # A rival has the same inputs as the ensemble.
                own = option.flag.replace("-", "_") or name
                keywords[f"{parent}_{own}" if own in keywords else own] = keyword
    return keywords


def flags_of(keywords: Mapping[str, Keyword]) -> list[Flag]:
    flags, order = [], list(keywords)
    for name, keyword in keywords.items():
        if option := keyword.option:
            notation = option.notation or _NOTATIONS.get(keyword.kind, WORDS)
            flags.append(Flag(option.flag or name.replace("_", "-"), keyword, option, notation))
    return sorted(flags, key=lambda flag: (not flag.option.leads, order.index(flag.path.partition(".")[0])))


def value_at(inputs: Any, path: str) -> Any:
    for step in path.split("."):
        inputs = inputs.get(step) if isinstance(inputs, dict) else None
    return inputs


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


def tables_of(part: str, inputs: Mapping[str, Any]) -> dict[str, TableOptions]:
    """Return the input `tables` for one part alone, whatever else is wrong with the inputs."""
    given = value_at(inputs, f"tables.{part}") or {}
    return {part: validate(TableOptions, given, lambda path: f"tables.{part}.{path}".rstrip("."))}
