"""A typed client of the service."""

import io
import json
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, BinaryIO, Literal, Self, TypeVar
from urllib.parse import quote

from hazprobe.data.rows import DataObject
from hazprobe.errors import InputError
from hazprobe.io.frames import FrameSource
from hazprobe.processes.arguments import Inputs, read_call, read_inputs, read_uploads
from hazprobe.processes.registry import PROCESSES, process_named
from hazprobe.results.eruptions.forecast_test import ForecastTestResult
from hazprobe.results.eruptions.model_check import ModelCheckResult
from hazprobe.results.eruptions.posterior import PosteriorResult
from hazprobe.results.eruptions.verification import VerificationResult
from hazprobe.results.hazard.ontological_test import OntologicalResult
from hazprobe.results.result import Result
from hazprobe.uploads import Upload
from hazprobe_cli.connection import Connection
from hazprobe_cli.errors import JobFailedError, ServiceError

__all__ = ["Client", "InputError", "Job", "JobFailedError", "ServiceError"]

ResultT = TypeVar("ResultT", bound=Result)

Given = Inputs | DataObject | None
_POLL_SECONDS, _WATCHED_POLL_SECONDS = 10, 1


def _sendable(part: str, file: Upload) -> tuple[str, BinaryIO]:
    """The service takes files, so a data frame travels as one."""
    if isinstance(file.source, FrameSource):
        return f"{part}.csv", io.BytesIO(file.source.frame.to_csv(index=False).encode())
    return file.name, file.source.open()


@dataclass(frozen=True)
class Job:
    """A job on a service. It stays there until it is deleted."""

    id: str
    _connection: Connection

    def _path(self, *steps: str) -> str:
        return "/".join(quote(step, safe="") for step in ("jobs", self.id, *steps))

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
        """A later release of the service may add fields, which are left out."""
        return model.model_validate_json(self.result_json(), extra="ignore")

    def report(self) -> bytes:
        """One HTML file."""
        return self._connection.request("GET", self._path("report")).content

    def table(self) -> bytes:
        """The result's main table, as CSV."""
        return self._connection.request("GET", self._path("table.csv")).content

    def figure(self, name: str, format: Literal["svg", "png"] = "svg") -> bytes:
        return self._connection.request("GET", self._path("figures", f"{name}.{format}")).content

    def delete(self) -> None:
        """Stop the job and remove its data. A job that is already gone is no error."""
        try:
            self._connection.request("DELETE", self._path())
        except ServiceError as error:
            if error.kind != "no-such-job":
                raise


class Client:
    """Each call submits a job, waits for it and returns its result.

    It takes the arguments of the library's function of the same name.
    Calls are repeated through an outage of up to `patience` seconds, and never start
    a job twice. They raise `InputError`, `JobFailedError` or `ServiceError`, with the service's message.
    """

    def __init__(
        self, url: str = "http://127.0.0.1:8000", api_key: str | None = None, *, patience: float = 60
    ) -> None:
        self._connection = Connection(url, api_key, patience)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def submit(self, process: str, inputs: Given = None, *data: DataObject, **keywords: Any) -> Job:
        """Start a job and return at once."""
        # A later release of the service may have a process that this one lacks.
        if process in PROCESSES or isinstance(inputs, DataObject):
            given, uploads, _ = read_call(process_named(process), [inputs, *data], keywords)
        else:
            given, uploads = read_inputs(inputs), read_uploads(keywords)
        text = json.dumps({"inputs": given})
        headers = {"Prefer": "respond-async", "Idempotency-Key": str(uuid.uuid4())}
        body: dict[str, Any] = {"content": text, "headers": headers | {"Content-Type": "application/json"}}
        if uploads:
            # httpx sends each piece by piece, and from its start again when the request is repeated.
            parts = [(part, _sendable(part, file)) for part, files in uploads.items() for file in files]
            body = {"files": [("inputs", ("inputs", text.encode())), *parts], "headers": headers}
        path = f"processes/{quote(process, safe='')}/{'upload' if uploads else 'execution'}"
        answer = self._connection.request("POST", path, **body)
        if answer.status_code != 201:
            raise ServiceError(
                f"the answer was {answer.status_code}, and not from hazprobe", answer.status_code
            )
        return self.job(answer.json()["jobID"])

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
