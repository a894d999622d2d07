"""The `posterior` process: eruption rates of many volcanoes from their recorded counts."""

from functools import partial

from hazprobe_jobs.processes.definition import Process
from hazprobe_jobs.processes.eruption_example import TABLE_1
from hazprobe_jobs.processes.eruption_job import ERUPTION_FILES, prepare_eruption_job
from hazprobe_jobs.processes.posterior.parts import PosteriorJob, PosteriorPart, compute, plan
from hazprobe_jobs.processes.posterior.result import merge
from hazprobe_jobs.schemas.eruption_requests import PosteriorRequest
from hazprobe_jobs.schemas.posterior_result import PosteriorResult

PROCESS = Process(
    id="posterior",
    title="Eruption rates",
    description="The posterior of Rougier, Sparks and Cashman: how many volcanoes are active, how their "
    "rates vary, how complete the record is, and each volcano's chance of erupting.",
    example=TABLE_1,
    file_parts=ERUPTION_FILES,
    request_model=PosteriorRequest,
    job_model=PosteriorJob,
    part_model=PosteriorPart,
    result_model=PosteriorResult,
    prepare=partial(prepare_eruption_job, PosteriorRequest),
    plan=plan,
    compute=compute,
    merge=merge,
)
