"""The processes on offer."""

from hazprobe_jobs.processes import ontological_test, posterior
from hazprobe_jobs.processes.definition import AnyProcess

_ALL: list[AnyProcess] = [
    posterior.PROCESS,
    ontological_test.PROCESS,
]
PROCESSES = {process.id: process for process in _ALL}
