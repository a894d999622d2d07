"""The processes on offer."""

from hazprobe_jobs.processes import forecast_test, model_check, ontological_test, posterior, verification
from hazprobe_jobs.processes.definition import AnyProcess

_ALL: list[AnyProcess] = [
    posterior.PROCESS,
    verification.PROCESS,
    model_check.PROCESS,
    forecast_test.PROCESS,
    ontological_test.PROCESS,
]
PROCESSES = {process.id: process for process in _ALL}
