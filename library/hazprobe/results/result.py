"""What the results of all questions have in common."""

import hashlib
import html
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from copy import deepcopy
from functools import cached_property
from importlib.metadata import version
from typing import TYPE_CHECKING, Any, Self

from pydantic import BaseModel, Field, ValidationInfo, model_validator
from pydantic_core import to_json

from hazprobe.errors import NoOutputError
from hazprobe.frames import frame_of
from hazprobe.notices import Notice
from hazprobe.results.geojson import feature_collection
from hazprobe.results.outputs import ASKED_BY, DRAWS, EVENTS, read_draws, read_events
from hazprobe.results.stored_formats import FROM_FORMAT_1, finding_of_format_2
from hazprobe.results.topics import Detail, Sentence, Topic
from hazprobe.schema import Model
from hazprobe.significance.tails import Alternative
from hazprobe.uploads import FileDigest

if TYPE_CHECKING:
    from pandas import DataFrame
    from xarray import Dataset

LONGEST_HEADLINE = 240
_NOTEBOOK_ROWS = 15

VERSION = version("hazprobe")
FORMAT = 3
"""The version of the format of stored records, jobs, parts and results."""

TableCell = str | float | bool | None
TableRow = Mapping[str, TableCell]


class Curve(Model):
    """A distribution function, thinned for drawing."""

    value: list[float]
    probability: list[float]


class Settings(BaseModel):
    """The settings that findings and reports read. Any release may have made them."""

    significance: float = 0.05
    alternative: Alternative = "two-sided"


class Result(Model):
    summary: str
    """The finding, in a few plain sentences. It starts with the headline."""
    headline: str = ""
    """The finding in one or two sentences, of 240 characters at most."""
    sentences: list[str] = []
    """The summary, point by point. The first is the headline."""
    topics: list[Topic] = []
    """What each of `sentences` is about. The `main` ones are the finding and its caveats."""
    warnings: list[Notice]
    version: str = Field(default=VERSION)
    """The version of hazprobe that computed this."""
    format: int = FORMAT
    """The version of the stored format. A result of an earlier one gains what it lacks as it is read."""
    settings: dict[str, Any]
    """The inputs with every default filled in, and a SHA-256 in place of bulk data and of each file."""
    outputs: list[str] = []
    """The names of the files that go with this result: `events.csv` or `draws.nc`, if one was asked for."""

    @model_validator(mode="before")
    @classmethod
    def _upgraded(cls, fields: Any, given: ValidationInfo) -> Any:
        # A result that is being made has no version yet, and format 1 wrote no number.
        if isinstance(fields, dict) and "version" in fields and "headline" not in fields:
            fields = fields if given.mode == "json" else deepcopy(fields)
            if "format" not in fields and (upgrade := FROM_FORMAT_1.get(cls.__name__)):
                upgrade(fields)
            fields |= finding_of_format_2(fields, LONGEST_HEADLINE)
        return fields

    def stating(self, sentences: Iterable[Sentence]) -> Self:
        """Return this result with its finding, whose first sentence is the headline."""
        said = [Detail("main", each) if isinstance(each, str) else each for each in sentences]
        self.topics, self.sentences = [each.topic for each in said], [each.text for each in said]
        self.headline, self.summary = self.sentences[0], " ".join(self.sentences)
        return self

    @cached_property
    def attachments(self) -> dict[str, bytes]:
        """The files of `outputs`, and any "fit" that can be used again. They are no part of the JSON."""
        return {}

    def add_output(self, name: str, content: bytes) -> None:
        self.outputs.append(name)
        self.attachments[name] = content

    def _output(self, name: str) -> bytes:
        if name not in self.outputs:
            raise NoOutputError(f"This result has no {name}. For that, {ASKED_BY[name]}.")
        if name not in self.attachments:
            raise NoOutputError(
                f"{name} is a file of its own, and no part of the result's JSON. A service has it at "
                f"/jobs/ID/{name}. In the library, ask again with the seed in the result's settings."
            )
        return self.attachments[name]

    @property
    def asked(self) -> Settings:
        return Settings.model_validate(self.settings)

    @abstractmethod
    def table_rows(self) -> Iterable[TableRow]:
        """Return the main table. It has at least one row, and the first has every column."""

    def to_frame(self) -> "DataFrame":
        """Return the main table as a pandas data frame, with the columns of `table.csv`."""
        return frame_of(list(self.table_rows()))

    @property
    def has_places(self) -> bool:
        """Whether the main table can be had as GeoJSON."""
        return any(None not in (row.get("lon"), row.get("lat")) for row in self.table_rows())

    def to_geojson(self) -> dict[str, Any]:
        """Return the main table as GeoJSON, with a point for each row. Raises `NoPlacesError`."""
        return feature_collection(self.table_rows())

    def events(self) -> "DataFrame":
        """Return the simulated futures of an outlook, with a row for each eruption."""
        return read_events(self._output(EVENTS), getattr(self, "volcanoes", ()))

    def draws(self) -> "Dataset":
        """Return the joint draws of `frequency-magnitude`: `rate` by `draw`, `volcano` and `min_vei`."""
        return read_draws(self._output(DRAWS))

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.headline}>"

    def __str__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str:
        """Give a notebook the headline, the warnings and the start of the table."""
        warnings = "".join(f"<p>Warning: {html.escape(each.message)}</p>" for each in self.warnings)
        table = self.to_frame().head(_NOTEBOOK_ROWS).to_html(index=False)
        more = f"<p>At most {_NOTEBOOK_ROWS} rows are shown. <code>to_frame()</code> has them all.</p>"
        # The classes keep a notebook from reading a name between dollar signs as mathematics.
        body = f"<p><strong>{html.escape(self.headline)}</strong></p>{warnings}{table}{more}"
        return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'


def settings_of(request: BaseModel, *, bulk: Iterable[str], files: Iterable[FileDigest]) -> dict[str, Any]:
    """Return the `settings` of a result. The fields that `bulk` names are replaced by their SHA-256."""
    given = {name: value for name in bulk if (value := getattr(request, name)) is not None}
    settings = request.model_dump(mode="json", exclude=set(given))
    for name, value in given.items():
        settings[name] = {"sha256": hashlib.sha256(to_json(value)).hexdigest()}
    return settings | {"files": [file.model_dump() for file in files]}
