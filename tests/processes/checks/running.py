"""The three checks, run with no queue."""

import json

import pytest

from hazprobe.errors import InputError
from hazprobe.processes.execution import encode
from hazprobe.processes.registry import PROCESSES
from hazprobe.uploads import Upload
from tests.live.service import ROOT

CATALOGUE = {
    part: [Upload(f"{part}.csv", (ROOT / "examples" / f"made-up-{part}.csv").read_bytes())]
    for part in ("eruptions", "volcanoes")
}


def run(process_id, inputs, uploads=None):
    """The job goes through its JSON, as it does on the way to a worker."""
    process = PROCESSES[process_id]
    job = process.job_model.model_validate_json(encode(process.prepare(inputs, uploads or {})))
    return json.loads(encode(process.run(job)))


def refusal(process_id, inputs):
    with pytest.raises(InputError) as caught:
        PROCESSES[process_id].prepare(inputs, {})
    return str(caught.value)


def codes(result):
    return [warning["code"] for warning in result["warnings"]]


def by_name(entries):
    return {entry["name"]: entry for entry in entries}
