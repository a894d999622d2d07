"""From inputs and files to a job, for every process of the eruption model."""

from collections.abc import Mapping
from typing import Any, Generic, TypeVar

from hazprobe_jobs.processes.definition import FilePart
from hazprobe_jobs.schemas.catalogue import Intake
from hazprobe_jobs.schemas.eruption_requests import EruptionModel
from hazprobe_jobs.schemas.fields import Model, validate
from hazprobe_jobs.schemas.results import FileDigest, Notice, file_digests
from hazprobe_jobs.uploads import Uploads

RequestT = TypeVar("RequestT", bound=EruptionModel)

ERUPTION_FILES = {
    "counts": FilePart("Counts: a row a volcano, a table of frequencies, or a two-way table."),
    "eruptions": FilePart("A catalogue of eruptions, in place of counts."),
    "volcanoes": FilePart("The catalogue's list of volcanoes, quiet ones included."),
}


class EruptionJob(Model, Generic[RequestT]):
    """A checked request, with what reading its files revealed."""

    request: RequestT
    files: list[FileDigest]
    warnings: list[Notice] = []
    intake: Intake | None = None


def prepare_eruption_job(
    model: type[RequestT], inputs: Mapping[str, Any], uploads: Uploads
) -> EruptionJob[RequestT]:
    return EruptionJob[model](request=validate(model, inputs), files=file_digests(uploads))  # type: ignore[valid-type]
