"""Every failure that hazprobe raises on purpose."""

from collections.abc import Sequence
from typing import NamedTuple, Self


class HazprobeError(Exception):
    """A failure whose message is written for the user."""


class Problem(NamedTuple):
    """One thing wrong with an input: where it is, and what would mend it."""

    location: str
    message: str


class MissingColumns(str):
    """The location of a problem with columns that a table lacks. A mapping of its headers would mend that."""

    fields: Sequence[str]
    headers: Sequence[str]

    @classmethod
    def at(cls, location: str, fields: Sequence[str], headers: Sequence[str]) -> Self:
        place = cls(location)
        place.fields, place.headers = fields, headers
        return place


class InputError(HazprobeError, ValueError):
    """The inputs cannot be used as they are."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    @classmethod
    def at(cls, location: str, message: str) -> Self:
        return cls(Problem(location, message))

    def __str__(self) -> str:
        return "; ".join(f"{location}: {message}" for location, message in self.problems)


class ComputationError(HazprobeError):
    """The inputs are valid, but no result of the promised accuracy could be had."""


class NoPlacesError(HazprobeError):
    """The result has nothing to put on a map."""


class NoOutputError(HazprobeError):
    """The result does not hold the file that is asked for."""
