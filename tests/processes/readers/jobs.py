"""Eruption jobs prepared from files."""

from collections.abc import Sequence

from hazprobe.analyses.eruptions.count_job import count_job
from hazprobe.inputs.eruptions.count_requests import PosteriorRequest
from hazprobe.inputs.eruptions.counts import LaterCountRow, LaterWindow
from hazprobe.io.eruptions.sources import data_for_counts
from hazprobe.schema import validate
from hazprobe.uploads import Upload

PERIODS = [{"start": 1600, "end": 1799}, {"start": 1800, "end": 2010, "recording": 1}]
LATER = {"start": 2011, "end": 2019, "recording": 1}


class RequestWithLater(PosteriorRequest):
    counts: Sequence[LaterCountRow] = []
    later: LaterWindow


def prepare(files, **inputs):
    """`files` gives each part's text or bytes. The fixtures' dates are not meant to be steady."""
    uploads = {
        part: [Upload(f"{part}.csv", content.encode() if isinstance(content, str) else content)]
        for part, content in files.items()
    }
    model = RequestWithLater if "later" in inputs else PosteriorRequest
    request = validate(model, {"periods": PERIODS, "assume_steady": True, **inputs})
    return count_job(request, data_for_counts(request, uploads, {}))


def codes(job):
    return [warning.code for warning in job.warnings]
