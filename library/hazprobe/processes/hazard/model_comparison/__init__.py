"""`model-comparison`: which of two hazard models did better on the same records."""

from hazprobe.processes.definition import FilePart, Process
from hazprobe.processes.hazard.interface import FILE_PARTS, FLAGS
from hazprobe.processes.hazard.model_comparison.computation import (
    ComparisonJob,
    ComparisonPart,
    compute,
    plan,
    prepare,
)
from hazprobe.processes.hazard.model_comparison.models import ComparisonRequest, ComparisonResult
from hazprobe.processes.hazard.model_comparison.report import REPORT
from hazprobe.processes.hazard.model_comparison.result import merge
from hazprobe.processes.hazard.ontological_test.interface import VERDICT_FLAGS, lists_thresholds

_MADE_UP_STATIONS = {
    "ALFA": (13.4, 42.35, 3),
    "BRAV": (15.2, 40.9, 2),
    "CHAR": (11.3, 43.8, 0),
    "DELT": (16.3, 39.3, 1),
    "ECHO": (13.1, 46.3, 2),
    "FOXT": (15.0, 37.5, 1),
    "GOLF": (7.6, 44.4, 0),
    "HOTL": (15.7, 41.7, 1),
}
"""Each one's longitude, latitude, and years with an exceedance."""


def _made_up_model(rate: float) -> dict[str, object]:
    curves = [[4 * rate * factor, rate * factor, rate * factor / 6] for factor in (0.7, 1, 1.3)]
    sites = [
        {"id": name, "lon": lon, "lat": lat, "curves": curves}
        for name, (lon, lat, _) in _MADE_UP_STATIONS.items()
    ]
    return {"levels": [0.05, 0.1, 0.2], "quantity": "annual_rate", "unit": "g", "sites": sites}


PROCESS = Process(
    id="model-comparison",
    title="Compare two hazard models",
    question="Is one hazard model better than another on these records?",
    description="Whether one hazard model predicted the records better than another, by a proper score whose "
    "standard error allows for shared earthquakes. The example's models and records are made up.",
    example={
        "ensemble": _made_up_model(0.03),
        "rival": _made_up_model(0.3),
        "threshold": 0.1,
        "correlation_km": 50,
        "observations": [
            {"site": name, "exceedances": count, "years": 50}
            for name, (_, _, count) in _MADE_UP_STATIONS.items()
        ],
    },
    file_parts=FILE_PARTS
    | {"rival": FilePart("The other model, in any form that ensemble takes.", repeatable=True)},
    flags=[*FLAGS, *VERDICT_FLAGS],
    request_model=ComparisonRequest,
    job_model=ComparisonJob,
    part_model=ComparisonPart,
    result_model=ComparisonResult,
    prepare=prepare,
    plan=plan,
    compute=compute,
    merge=merge,
    report=REPORT,
    is_slow_to_prepare=lists_thresholds,
)
