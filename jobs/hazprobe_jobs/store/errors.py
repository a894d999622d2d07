"""Why the store refuses. Each error takes its message, so that it can cross a pipe between processes."""

from hazprobe.errors import HazprobeError


class NoSuchJobError(HazprobeError):
    def __init__(self, message: str = "There is no such job.") -> None:
        super().__init__(message)


class StoreFullError(HazprobeError):
    def __init__(
        self, message: str = "The job store is full. Delete finished jobs, or give Redis more memory."
    ) -> None:
        super().__init__(message)


class DiskFullError(HazprobeError):
    """The disk that keeps the jobs has too little room for another."""


class TooManyJobsError(HazprobeError):
    """The job would be accepted once some of its owner's others had ended."""


class LaterFormatError(HazprobeError):
    def __init__(
        self, message: str = "A later version of hazprobe stored this job. Upgrade to read it."
    ) -> None:
        super().__init__(message)


class NoSuchFileError(HazprobeError):
    def __init__(self, message: str = "There is no such file.") -> None:
        super().__init__(message)


class InputsNotKeptError(HazprobeError):
    """The job cannot be run again."""


class LostFileError(HazprobeError):
    def __init__(
        self,
        message: str = "A file is missing from the file store, or is damaged. Whoever runs the service "
        "should check that every API and worker has the same HAZPROBE_FILES_URL.",
    ) -> None:
        super().__init__(message)


class FilesUnavailableError(HazprobeError):
    """The file store cannot be used just now. The message is for the log, and not for the caller."""


class LapsedDraftError(FilesUnavailableError):
    def __init__(self, message: str = "the lease on the files ran out before they were handed over") -> None:
        super().__init__(message)
