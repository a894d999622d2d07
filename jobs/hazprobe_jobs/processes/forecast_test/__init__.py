"""The `forecast-test` process: the fitted model against years that it has not seen."""

from functools import partial

from hazprobe_jobs.processes.definition import Process, one_part, only_part
from hazprobe_jobs.processes.eruption_checks import prepare_check
from hazprobe_jobs.processes.eruption_example import TABLE_1
from hazprobe_jobs.processes.eruption_job import ERUPTION_FILES
from hazprobe_jobs.processes.forecast_test.computation import ForecastTestJob, compute
from hazprobe_jobs.schemas.check_requests import ForecastTestRequest
from hazprobe_jobs.schemas.forecast_result import ForecastTestResult

_MADE_UP_LATER_ERUPTIONS = {(0, 0): 2, (0, 2): 1, (1, 1): 1, (2, 3): 1}

PROCESS = Process(
    id="forecast-test",
    title="Forecast test",
    description="Fit the eruption model, then test it on a later window: the total, the eruptions at quiet "
    "volcanoes, and whether its ranking beat equal rates. The example's later decade is made up.",
    example=TABLE_1
    | {
        "counts": [
            row | {"later_eruptions": _MADE_UP_LATER_ERUPTIONS.get(tuple(row["eruptions"]), 0)}
            for row in TABLE_1["counts"]
        ],
        "later": {"start": 2011, "end": 2020, "recording": 0.9},
    },
    file_parts=ERUPTION_FILES,
    request_model=ForecastTestRequest,
    job_model=ForecastTestJob,
    part_model=ForecastTestResult,
    result_model=ForecastTestResult,
    prepare=partial(prepare_check, ForecastTestRequest),
    plan=one_part,
    compute=compute,
    merge=only_part,
)
