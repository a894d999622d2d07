"""The `model-check` process: do data from the fitted model look like the real ones?"""

from functools import partial

from hazprobe_jobs.processes.definition import Process
from hazprobe_jobs.processes.eruption_checks import prepare_check
from hazprobe_jobs.processes.eruption_example import TABLE_1
from hazprobe_jobs.processes.eruption_job import ERUPTION_FILES
from hazprobe_jobs.processes.model_check.parts import ModelCheckJob, ModelCheckPart, compute, plan
from hazprobe_jobs.processes.model_check.result import merge
from hazprobe_jobs.schemas.check_requests import ModelCheckRequest
from hazprobe_jobs.schemas.model_check_result import ModelCheckResult

PROCESS = Process(
    id="model-check",
    title="Model check",
    description="The Turing test of Rougier, Sparks and Cashman: the most active volcano in a line-up with "
    "those of data simulated from the fitted model, and numeric checks beside it.",
    example=TABLE_1 | {"check_replications": 400},
    file_parts=ERUPTION_FILES,
    request_model=ModelCheckRequest,
    job_model=ModelCheckJob,
    part_model=ModelCheckPart,
    result_model=ModelCheckResult,
    prepare=partial(prepare_check, ModelCheckRequest),
    plan=plan,
    compute=compute,
    merge=merge,
)
