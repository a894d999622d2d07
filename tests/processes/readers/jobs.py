"""Eruption jobs prepared from files."""

from collections.abc import Sequence

from hazprobe.processes.eruptions.job import prepare_eruption_job
from hazprobe.processes.eruptions.models.counts import LaterCountRow, LaterWindow
from hazprobe.processes.eruptions.posterior.models import PosteriorRequest
from hazprobe.uploads import Upload

PERIODS = [{"start": 1600, "end": 1799}, {"start": 1800, "end": 2010, "recording": 1}]
LATER = {"start": 2011, "end": 2019, "recording": 1}


class RequestWithLater(PosteriorRequest):
    counts: Sequence[LaterCountRow]
    later: LaterWindow


def prepare(files, **inputs):
    """`files` gives each part's text or bytes. The fixtures' dates are not meant to be steady."""
    uploads = {
        part: [Upload(f"{part}.csv", content.encode() if isinstance(content, str) else content)]
        for part, content in files.items()
    }
    model = RequestWithLater if "later" in inputs else PosteriorRequest
    return prepare_eruption_job(model, {"periods": PERIODS, "assume_steady": True, **inputs}, uploads)


def codes(job):
    return [warning.code for warning in job.warnings]
