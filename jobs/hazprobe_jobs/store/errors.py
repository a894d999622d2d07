"""Why the store refuses."""

from hazprobe.errors import HazprobeError


class NoSuchJobError(HazprobeError):
    def __init__(self) -> None:
        super().__init__("There is no such job.")


class StoreFullError(HazprobeError):
    def __init__(self) -> None:
        super().__init__("The job store is full. Delete finished jobs, or give Redis more memory.")


class TooManyJobsError(HazprobeError):
    def __init__(self, most: int) -> None:
        super().__init__(
            f"You have reached the limit of {most:,} unfinished jobs (HAZPROBE_MAX_UNFINISHED_JOBS). "
            "Wait for some to end, or delete some."
        )


class LaterFormatError(HazprobeError):
    def __init__(self) -> None:
        super().__init__("A later version of hazprobe stored this job. Upgrade to read it.")
