"""A stored result of an earlier format as today's JSON, without ever holding its long lists."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, BinaryIO

from pydantic import TypeAdapter

from hazprobe.io.json_stream import JsonStream
from hazprobe.processes.registry import PROCESSES

ROWS_A_BATCH = 200

_READ_BY_UPGRADES = {"warnings"}
_READ_BY_UPGRADES_OF_FORMAT_1 = {"warnings", "checks", "quantities", "coverage", "tests", "pooled"}
"""`results/stored_formats.py` needs these lists whole. The rows of any other gain only their defaults."""


def upgrade_result(process_id: str, stored: Iterable[bytes], ending: BinaryIO) -> bytes:
    """Return the beginning of the upgraded JSON. The long lists follow it, and are written to `ending`."""
    model, stream = PROCESSES[process_id].result_model, JsonStream(stored)
    held: dict[str, str] = {}
    written = set()
    for name in stream.names():
        # Later formats state their number ahead of those lists.
        needed_whole = _READ_BY_UPGRADES if "format" in held else _READ_BY_UPGRADES_OF_FORMAT_1
        if stream.peek() != "[" or name in needed_whole or name not in model.model_fields:
            held[name] = stream.value()
            continue
        batches = _batches(stream.items())
        held[name] = next(batches, "[]")
        if second := next(batches, None):
            rows: TypeAdapter[Any] = TypeAdapter(model.model_fields[name].annotation)
            written.add(name)
            ending.write(f",{json.dumps(name)}:[".encode())
            for number, batch in enumerate(chain([held[name], second], batches)):
                upgraded = rows.dump_json(rows.validate_json(batch), by_alias=True)
                ending.write(b"," * bool(number) + upgraded[1:-1])
            ending.write(b"]")
    ending.write(b"}")
    members = ",".join(f"{json.dumps(name)}:{text}" for name, text in held.items())
    result = model.model_validate_json(f"{{{members}}}")
    beginning: str = result.model_dump_json(by_alias=True, exclude=written)
    return beginning.removesuffix("}").encode()


def _batches(items: Iterator[str]) -> Iterator[str]:
    while batch := list(islice(items, ROWS_A_BATCH)):
        yield f"[{','.join(batch)}]"
