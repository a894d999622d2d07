"""The `verification` process: does the posterior's code recover parameters that were drawn from the prior?"""

from functools import partial

from hazprobe_jobs.processes.definition import Process
from hazprobe_jobs.processes.eruption_example import PAPER_MODEL
from hazprobe_jobs.processes.eruption_job import ERUPTION_FILES, prepare_eruption_job
from hazprobe_jobs.processes.verification.parts import VerificationJob, VerificationPart, compute, plan
from hazprobe_jobs.processes.verification.result import merge
from hazprobe_jobs.schemas.check_requests import VerificationRequest
from hazprobe_jobs.schemas.verification_result import VerificationResult

PROCESS = Process(
    id="verification",
    title="Verification of the posterior",
    description="Draw parameters from your priors, simulate your design, fit, and test whether the "
    "posteriors are calibrated, as Rougier, Sparks and Cashman do in their section 3.",
    example=PAPER_MODEL | {"volcanoes": 263, "replications": 24},
    file_parts=ERUPTION_FILES,
    request_model=VerificationRequest,
    job_model=VerificationJob,
    part_model=VerificationPart,
    result_model=VerificationResult,
    prepare=partial(prepare_eruption_job, VerificationRequest),
    plan=plan,
    compute=compute,
    merge=merge,
)
