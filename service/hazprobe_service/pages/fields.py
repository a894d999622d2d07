"""A process's flags as the fields of a form, with what its request model says of each."""

from dataclasses import dataclass
from functools import cache

from hazprobe.processes.flags import Flag
from hazprobe.processes.registry import PROCESSES
from hazprobe_service.ogc_schemas import ogc_schema


@dataclass(frozen=True)
class Field:
    flag: Flag
    is_required: bool
    default: str
    choices: list[str]

    @property
    def name(self) -> str:
        """In the form, where a file part may have the name of the flag."""
        return f"input-{self.flag.name}"

    @property
    def label(self) -> str:
        return self.flag.option.label or self.flag.name.replace("-", " ").capitalize()

    @property
    def pattern(self) -> str:
        """How to write a value that is no plain number, name or choice."""
        return "" if self.choices or self.flag.convert in (int, float, str) else self.flag.metavar


@cache
def fields_of(process_id: str) -> list[Field]:
    process, fields = PROCESSES[process_id], []
    request = ogc_schema(process.request_model, "validation")
    for flag in process.flags:
        schema, is_required = request, True
        for name in flag.path.split("."):
            is_required &= name in schema.get("required", ())
            schema = schema["properties"][name]
        default, choices = schema.get("default"), schema.get("enum", [])
        if schema.get("type") == "boolean":
            default, choices = "yes" if default else "no", ["yes", "no"]
        words = flag.option.unset or ("none" if default in (None, []) else str(default))
        fields.append(Field(flag, is_required, words, choices))
    return fields
