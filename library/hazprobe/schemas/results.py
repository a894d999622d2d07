"""What the results of all processes have in common."""

import hashlib
from collections.abc import Iterable
from copy import deepcopy
from enum import StrEnum
from importlib.metadata import version
from typing import Any

from pydantic import BaseModel, Field, ValidationInfo, model_validator
from pydantic_core import to_json

from hazprobe.schemas.fields import Model
from hazprobe.uploads import Uploads

VERSION = version("hazprobe")
FORMAT = 3
"""Of what is stored: records, jobs, parts and results."""


class WarningCode(StrEnum):
    PRIOR_BOUND = "prior_bound"
    COARSE_GRID = "coarse_grid"
    UNLISTED_VOLCANOES = "unlisted_volcanoes"
    LATE_CATALOGUE = "late_catalogue"
    EARLY_CATALOGUE_END = "early_catalogue_end"
    PARTIAL_CATALOGUE = "partial_catalogue"
    SELECTED_POPULATION = "selected_population"
    MISSING_SIZES = "missing_sizes"
    SPANS_CUTOFF = "spans_cutoff"
    RECORD_DISAGREES = "record_disagrees"
    IGNORED_INPUT = "ignored_input"
    RATES_CHANGE = "rates_change"
    DRAWN_DATES = "drawn_dates"
    PLANTED_FAULT = "planted_fault"
    EXTENSION_MATTERS = "extension_matters"
    MEAN_HAZARD_DISAGREES = "mean_hazard_disagrees"
    LOW_POWER = "low_power"
    NOT_EXCHANGEABLE = "not_exchangeable"
    UNCHECKED_WEIGHTS = "unchecked_weights"


class Notice(Model):
    """Something a reader of the result should know before trusting it."""

    code: WarningCode
    message: str


class FileDigest(Model):
    part: str
    name: str
    sha256: str
    encoding: str | None = None
    """What a text file was taken to be in. If names come out wrong, save it as UTF-8."""


class Curve(Model):
    """A distribution function, thinned for drawing."""

    value: list[float]
    probability: list[float]


class Result(Model):
    summary: str
    """The finding, in a few plain sentences."""
    warnings: list[Notice]
    version: str = Field(default=VERSION)
    """The version of hazprobe that computed this."""
    format: int = FORMAT
    """The version of these fields. A result of an earlier format is upgraded as it is read."""
    settings: dict[str, Any]
    """The inputs with every default filled in, and a SHA-256 in place of bulk data and of each file."""

    @model_validator(mode="before")
    @classmethod
    def _upgraded(cls, fields: Any, given: ValidationInfo) -> Any:
        # Format 1 wrote no number, and a result that is being made has no version yet.
        if isinstance(fields, dict) and "version" in fields and "format" not in fields:
            fields = fields if given.mode == "json" else deepcopy(fields)
            cls.upgrade_format_1(fields)
        return fields

    @staticmethod
    def upgrade_format_1(fields: dict[str, Any]) -> None:
        """Add what format 1 lacks, in place. Every stored value, and so the verdict, stays as it was."""


def file_digests(uploads: Uploads) -> list[FileDigest]:
    return [
        FileDigest(
            part=part,
            name=upload.name,
            sha256=upload.source.sha256,
            encoding=upload.encoding,
        )
        for part in sorted(uploads)
        for upload in sorted(uploads[part], key=lambda upload: upload.name)
    ]


def settings_of(request: BaseModel, *, bulk: Iterable[str], files: Iterable[FileDigest]) -> dict[str, Any]:
    """The `settings` of a result; `bulk` names the fields that give way to their SHA-256."""
    given = {name: value for name in bulk if (value := getattr(request, name)) is not None}
    settings = request.model_dump(mode="json", exclude=set(given))
    settings |= {
        name: {"sha256": hashlib.sha256(to_json(value)).hexdigest()} for name, value in given.items()
    }
    return settings | {"files": [file.model_dump() for file in files]}
