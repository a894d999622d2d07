"""The only list of the processes."""

from hazprobe.errors import InputError
from hazprobe.processes import eruptions, hazard
from hazprobe.processes.definition import AnyProcess

_ALL: list[AnyProcess] = [
    eruptions.POSTERIOR,
    eruptions.VERIFICATION,
    eruptions.MODEL_CHECK,
    eruptions.FORECAST_TEST,
    eruptions.FREQUENCY_MAGNITUDE,
    eruptions.ERUPTION_OUTLOOK,
    hazard.ONTOLOGICAL_TEST,
    hazard.MODEL_COMPARISON,
]
PROCESSES = {process.id: process for process in _ALL}


def process_named(name: str) -> AnyProcess:
    """Find a process by its id, or by the name of its function."""
    if process := PROCESSES.get(name.replace("_", "-")):
        return process
    raise InputError.at("process", f"{name[:80]!r} is none of {', '.join(PROCESSES)}")
