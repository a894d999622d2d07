"""A typed client of the service."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, partial
from typing import Any, Literal, Self, TypeVar
from urllib.parse import quote

from hazprobe.data.rows import DataObject
from hazprobe.errors import InputError
from hazprobe.processes.arguments import Inputs, read_uploads
from hazprobe.processes.registry import PROCESSES, process_named
from hazprobe.results.eruptions.forecast_test import ForecastTestResult
from hazprobe.results.eruptions.model_check import ModelCheckResult
from hazprobe.results.eruptions.posterior import PosteriorResult
from hazprobe.results.eruptions.verification import VerificationResult
from hazprobe.results.hazard.ontological_test import OntologicalResult
from hazprobe.results.outputs import DRAWS, EVENTS
from hazprobe.results.result import Result
from hazprobe_cli.connection import Connection
from hazprobe_cli.errors import JobFailedError, ServiceError
from hazprobe_cli.stored_files import StoredFile, form_part, listed, path_of, sendable, without_known
from hazprobe_cli.submitting import Subscriber, start_job

__all__ = ["Client", "InputError", "Job", "JobFailedError", "ListedJob", "ServiceError", "StoredFile"]

ResultT = TypeVar("ResultT", bound=Result)

Given = Inputs | DataObject | None
LOCAL_URL = "http://127.0.0.1:8000"
_POLL_SECONDS, _WATCHED_POLL_SECONDS = 10, 1


@dataclass(frozen=True)
class Job:
    """A job on a service. It stays there until it is deleted."""

    id: str
    _connection: Connection

    def _path(self, *steps: str) -> str:
        return "/".join(quote(step, safe="") for step in ("jobs", self.id, *steps))

    @cached_property
    def process(self) -> str:
        return str(self._connection.request("GET", self._path()).json()["processID"])

    def found(self) -> "ListedJob":
        """Return the job with its present status. Raises `ServiceError` if there is no such job."""
        return ListedJob.of(self._connection.request("GET", self._path()).json(), self._connection)

    def rerun(
        self, inputs: Given = None, *data: DataObject, subscriber: Subscriber | None = None, **keywords: Any
    ) -> "Job":
        """Start a new job with this one's inputs, seed and files, but for those that are given here.

        It takes the arguments of `Client.submit`. `inputs` is a JSON merge patch. None, in it or for a
        keyword, removes that input or those files.
        """
        routes = self._path("rerun"), self._path("rerun")
        job_id = start_job(
            self._connection, routes, self.process, [inputs, *data], keywords, subscriber, is_patch=True
        )
        return Job(job_id, self._connection)

    def wait(self, on_progress: Callable[[int], object] | None = None) -> Self:
        """Return once the job has succeeded. `on_progress` hears the percentage about once a second."""
        prefer = {"Prefer": f"wait={_WATCHED_POLL_SECONDS if on_progress else _POLL_SECONDS}"}
        while True:
            status = self._connection.request("GET", self._path(), headers=prefer).json()
            if on_progress:
                on_progress(status["progress"])
            if status["status"] == "successful":
                return self
            if status["status"] in ("failed", "dismissed"):
                raise JobFailedError(status.get("message") or f"The job was {status['status']}.")
            # With no worker the job would wait for ever; this runs out of patience instead.
            self._connection.request("GET", "health")

    def result_json(self) -> bytes:
        return self._connection.request("GET", self._path("results")).content

    def result(self, model: type[ResultT]) -> ResultT:
        """Return the result with its events or draws. Fields that a later release adds are left out."""
        result = model.model_validate_json(self.result_json(), extra="ignore")
        for name in result.outputs:
            result.attachments[name] = self._connection.request("GET", self._path(name)).content
        return result

    def report(self) -> bytes:
        """One HTML file."""
        return self._connection.request("GET", self._path("report")).content

    def table(self) -> bytes:
        """The result's main table, as CSV."""
        return self._connection.request("GET", self._path("table.csv")).content

    def geojson(self) -> bytes:
        """The main table with a point for each row, if the result has places."""
        return self._connection.request("GET", self._path("table.geojson")).content

    def events(self) -> bytes:
        """An outlook's simulated futures, as CSV."""
        return self._connection.request("GET", self._path(EVENTS)).content

    def draws(self) -> bytes:
        """The joint draws of `frequency-magnitude`, as netCDF."""
        return self._connection.request("GET", self._path(DRAWS)).content

    def figure(self, name: str, format: Literal["svg", "png"] = "svg") -> bytes:
        return self._connection.request("GET", self._path("figures", f"{name}.{format}")).content

    def delete(self) -> None:
        """Stop the job and remove its data. A job that is already gone is no error."""
        self._connection.delete(self._path(), "no-such-job")


@dataclass(frozen=True)
class ListedJob(Job):
    """A job, with what the service said of it when it was asked."""

    process_id: str
    owner: str
    status: str
    created: datetime

    @classmethod
    def of(cls, said: Mapping[str, Any], connection: Connection) -> Self:
        created = datetime.fromisoformat(said["created"])
        return cls(said["jobID"], connection, said["processID"], said["owner"], said["status"], created)


class Client:
    """Each call submits a job, waits for it and returns its result.

    It takes the arguments of the library's function of the same name.
    Calls are repeated through an outage of up to `patience` seconds, and never start
    a job twice. They raise `InputError`, `JobFailedError` or `ServiceError`, with the service's message.
    """

    def __init__(self, url: str = LOCAL_URL, api_key: str | None = None, *, patience: float = 60) -> None:
        self._connection = Connection(url, api_key, patience)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def submit(
        self,
        process: str,
        inputs: Given = None,
        *data: DataObject,
        subscriber: Subscriber | None = None,
        **keywords: Any,
    ) -> Job:
        """Start a job and return at once. A file that the service already has is not sent again."""
        route = f"processes/{quote(process, safe='')}"
        routes = f"{route}/execution", f"{route}/upload"
        return self.job(start_job(self._connection, routes, process, [inputs, *data], keywords, subscriber))

    def store(self, path: str | os.PathLike[str]) -> StoredFile:
        """Keep a file on the service until it is deleted. One that the service already has is not sent."""
        [file] = read_uploads({"file": path})["file"]
        known, _ = without_known(self._connection, {"file": [file := sendable("file", file)]})
        if known:
            answer = self._connection.request("PUT", path_of(known["file"][0]))
        else:
            answer = self._connection.request("POST", "files", files=[form_part("file", file)])
        return StoredFile.of(answer.json(), self._connection)

    def jobs(self, *, owner: str | None = None, status: str | Sequence[str] = ()) -> list[ListedJob]:
        """Return your jobs, newest first. The operator gets those of every owner, or of `owner`."""
        found = self._connection.listed("jobs", owner=owner, status=status)
        return [ListedJob.of(said, self._connection) for said in found]

    def files(self, *, owner: str | None = None) -> list[StoredFile]:
        """Return your stored files, newest first. The operator gets those of every owner, or of `owner`."""
        return list(listed(self._connection, owner=owner))

    def file(self, file_id: str) -> StoredFile:
        """Find a file by its id or its href."""
        return StoredFile.of(self._connection.request("GET", path_of(file_id)).json(), self._connection)

    def callback_secret(self) -> str:
        """Return the secret with which a Standard Webhooks library checks your callbacks."""
        return str(self._connection.request("GET", "callbacks/secret").json()["secret"])

    def job(self, job_id: str) -> Job:
        return Job(job_id, self._connection)

    def posterior(self, inputs: Given = None, *data: DataObject, **keywords: Any) -> PosteriorResult:
        return self.submit("posterior", inputs, *data, **keywords).wait().result(PosteriorResult)

    def verification(self, inputs: Given = None, *data: DataObject, **keywords: Any) -> VerificationResult:
        return self.submit("verification", inputs, *data, **keywords).wait().result(VerificationResult)

    def model_check(self, inputs: Given = None, *data: DataObject, **keywords: Any) -> ModelCheckResult:
        return self.submit("model-check", inputs, *data, **keywords).wait().result(ModelCheckResult)

    def forecast_test(self, inputs: Given = None, *data: DataObject, **keywords: Any) -> ForecastTestResult:
        return self.submit("forecast-test", inputs, *data, **keywords).wait().result(ForecastTestResult)

    def ontological_test(self, inputs: Given = None, *data: DataObject, **keywords: Any) -> OntologicalResult:
        return self.submit("ontological-test", inputs, *data, **keywords).wait().result(OntologicalResult)

    def run(self, process: str, inputs: Given = None, *data: DataObject, **keywords: Any) -> Any:
        """Any process, by its id."""
        found = process_named(process)
        return self.submit(found.id, inputs, *data, **keywords).wait().result(found.result_model)

    def __getattr__(self, name: str) -> Callable[..., Any]:
        """Every process is a method. One that is written out above only adds its types."""
        if name.replace("_", "-") not in PROCESSES:
            raise AttributeError(f"'Client' object has no attribute {name!r}")
        return partial(self.run, name)
