"""What can go wrong with a job on a service, bad input aside."""

from hazprobe.errors import HazprobeError


class ServiceError(HazprobeError):
    """The service could not be reached, or refused. `kind` is the last word of its problem's `type`."""

    def __init__(self, message: str, status: int | None = None, kind: str | None = None) -> None:
        super().__init__(message)
        self.status, self.kind = status, kind


class JobFailedError(HazprobeError):
    """The job was accepted, and ended without a result."""
