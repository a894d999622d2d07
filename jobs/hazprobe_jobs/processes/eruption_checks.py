"""What `model-check` and `forecast-test` share: the inputs of `posterior`, put to another use."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np

from hazprobe.arrays import Floats
from hazprobe_jobs.processes.eruption_fit import unmatched_terms
from hazprobe_jobs.processes.eruption_job import EruptionJob, prepare_eruption_job
from hazprobe_jobs.schemas.eruption_requests import PosteriorRequest
from hazprobe_jobs.schemas.model_check_result import Histogram
from hazprobe_jobs.schemas.results import Notice, WarningCode
from hazprobe_jobs.uploads import Uploads

RequestT = TypeVar("RequestT", bound=PosteriorRequest)

MOST_BINS = 60
DRAWN_TAIL = 0.001
"""A histogram leaves out at most this much on each side."""
_OF_POSTERIOR_ALONE = ("horizon_years", "local_records")


def prepare_check(
    model: type[RequestT], inputs: Mapping[str, Any], uploads: Uploads
) -> EruptionJob[RequestT]:
    job = prepare_eruption_job(model, inputs, uploads)
    ignored = [f"{name} has no effect on this check." for name in _OF_POSTERIOR_ALONE if inputs.get(name)]
    ignored += unmatched_terms(job.request)
    if ignored:
        job.warnings.append(Notice(code=WarningCode.IGNORED_INPUT, message=" ".join(ignored)))
    return job


def count_edges(least: float, most: float) -> Floats:
    """Equal bins that each hold the same number of whole numbers."""
    width = (most - least) // MOST_BINS + 1
    return least - 0.5 + width * np.arange((most - least) // width + 2)


def histogram(edges: Floats, below: Callable[[float], float]) -> Histogram:
    """`below` gives the probability below an edge."""
    masses = np.maximum(np.diff([below(edge) for edge in edges.tolist()]), 0)
    return Histogram(edges=edges.tolist(), probability=masses.tolist())
