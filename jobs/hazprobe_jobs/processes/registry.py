"""The processes on offer."""

from hazprobe_jobs.processes.definition import AnyProcess

_ALL: list[AnyProcess] = []
PROCESSES = {process.id: process for process in _ALL}
