"""Volcanoes with dated eruptions, and the choice of those that count and of those that are reported."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Literal, Protocol, Self

from pydantic import Field, StrictBool, model_validator

from hazprobe.errors import InputError
from hazprobe.inputs.notations import NAMES, TEXT, VEI, WHOLE, pairs
from hazprobe.inputs.options import Fold, Option
from hazprobe.schema import Label, Latitude, Longitude, Model, Number, PositiveCount, Year, whole_number
from hazprobe.spelling import nearest, place_key, volcano_key
from hazprobe.wording import did_you_mean, quoted

CatalogueColumn = Literal[
    "id",
    "volcano",
    "year",
    "era",
    "year_bp",
    "end",
    "size",
    "vei",
    "magnitude",
    "category",
    "type",
    "country",
    "region",
    "lon",
    "lat",
]
Vei = Annotated[int, *whole_number(0, 8)]

_BETWEEN_COUNTRIES = re.compile(r"[-–]\s*(?:(?:administered|claimed) by)?", re.IGNORECASE)
_KEYS: Mapping[str, Callable[[str], str]] = {
    "countries": place_key,
    "groups": place_key,
    "ids": lambda text: text.strip().casefold(),
    "names": volcano_key,
}
_MOST_PIECES = 3
"""One name has at most so many pieces between commas."""
_MOST_HELPED = 5
"""The nearest names are sought for this many unknown ones, since each takes a pass over all the rows."""


class AnySizeOptions(Model):
    """Which volcanoes of an uploaded catalogue count, with eruptions of any VEI, or of none."""

    volcano_types: Annotated[
        list[Label] | None,
        *Option(
            "The types of volcano that count, such as stratovolcano.",
            "TYPE",
            flag="volcano-type",
            label="Types of volcano",
            unset="all",
            more="That one also takes `Stratovolcano(es)` and `Stratovolcano?`.",
            fold=Fold.POPULATION,
        ),
    ] = Field(default=None, min_length=1)
    include_ids: Annotated[
        list[Label],
        *Option(
            "Volcanoes that count whatever their type, by their ids.",
            "ID",
            flag="include-id",
            label="Volcanoes to add, by id",
            fold=Fold.POPULATION,
        ),
    ] = []
    include_uncertain: Annotated[
        StrictBool,
        *Option(
            "Count uncertain eruptions too. Discredited ones never count.",
            label="Count uncertain eruptions",
            fold=Fold.POPULATION,
        ),
    ] = False
    population: Annotated[
        Literal["listed", "erupted"],
        *Option(
            "All the listed volcanoes, or only those that erupted at this size by the end of the last "
            "period. That selects on the outcome, and raises the rates of quiet volcanoes.",
            "WHICH",
            fold=Fold.POPULATION,
        ),
    ] = "listed"
    population_size: Annotated[
        PositiveCount | None,
        *Option(
            "The number of volcanoes, quiet ones included, in place of a volcano list.",
            label="Size of the population",
            fold=Fold.POPULATION,
        ),
    ] = None
    group_by: Annotated[
        Label | None,
        *Option(
            "The column that gives each volcano its group: region, subregion, country or any header.",
            "HEADER",
            fold=Fold.POPULATION,
        ),
    ] = None
    complete_from: Annotated[
        dict[Label, Year],
        *Option(
            "The first year of each group's record. Earlier years are unobserved, and their rows dropped.",
            "GROUP=YEAR",
            notation=pairs(WHOLE, "Northern Arc = 1700"),
            typing="Type them as Northern Arc = 1700.",
            fold=Fold.POPULATION,
        ),
    ] = {}
    whole: Annotated[
        StrictBool,
        *Option(
            "Vouch that the file holds every recorded eruption of these years, volcanoes and sizes. "
            "One that seems not to is then read with a warning, and not refused.",
            label="The catalogue is whole",
            fold=Fold.POPULATION,
        ),
    ] = False
    columns: Annotated[
        dict[CatalogueColumn, Label],
        *Option(
            "The headers of the catalogue's columns that are not recognised.",
            "FIELD=HEADER",
            flag="column",
            label="Column names of the catalogue",
            notation=pairs(TEXT, "year = Onset"),
            typing="Type them as year = Onset.",
            more='Give a dict such as `{"year": "Onset"}`.',
            fold=Fold.TABLES,
        ),
    ] = {}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.complete_from and self.group_by is None:
            raise ValueError("complete_from gives a year for each group, so it needs group_by")
        if self.population_size is not None and self.population == "erupted":
            raise ValueError("population erupted is counted from the catalogue, so leave out population_size")
        if self.population_size is not None and self.group_by is not None:
            raise ValueError(
                "population_size does not say which group the quiet volcanoes are in; "
                "group_by needs a volcano list in its place"
            )
        return self

    @property
    def scale(self) -> Literal["vei", "magnitude"]:
        return "vei"

    @property
    def threshold(self) -> float | None:
        return None

    @property
    def scale_name(self) -> str:
        return "VEI" if self.scale == "vei" else "magnitude"

    @property
    def size_words(self) -> str:
        return self.words_from(self.threshold)

    def words_from(self, least: float | None) -> str:
        return "any size" if least in (None, -math.inf) else f"{self.scale_name} {least:g} or more"

    def counts(self, size: float | None, least: float | None = None) -> bool:
        """Tell whether a size is `least` or more, or by default the threshold. At −inf an unknown one is."""
        least = self.threshold if least is None else least
        return least is None or (-math.inf if size is None else size) >= least


class CatalogueOptions(AnySizeOptions):
    """Which eruptions and volcanoes of an uploaded catalogue count."""

    min_vei: Annotated[
        Vei | None,
        *Option(
            "The smallest eruption of a catalogue that counts, by its Volcanic Explosivity Index.",
            label="Smallest VEI",
            notation=VEI,
            unset="none; a catalogue needs one",
            more="Give this or `min_magnitude`.",
            leads=True,
            fold=Fold.POPULATION,
        ),
    ] = None
    min_magnitude: Annotated[
        Number | None,
        *Option(
            "The smallest magnitude that counts, in place of a VEI.",
            "M",
            label="Smallest magnitude",
            fold=Fold.POPULATION,
        ),
    ] = None

    @model_validator(mode="after")
    def _one_threshold(self) -> Self:
        if (self.min_vei is None) == (self.min_magnitude is None):
            raise ValueError("give either min_vei or min_magnitude: the smallest eruption that counts")
        return self

    @property
    def scale(self) -> Literal["vei", "magnitude"]:
        return "magnitude" if self.min_vei is None else "vei"

    @property
    def threshold(self) -> float | None:
        return self.min_vei or self.min_magnitude or 0


class OutlookOptions(CatalogueOptions):
    """The size that an outlook speaks of, and which volcanoes count. The fit uses eruptions of all sizes."""

    min_vei: Annotated[
        Vei | None,
        *Option(
            "The size that the headline, the total and the ranks speak of: this VEI or more.",
            label="Smallest VEI",
            notation=VEI,
            unset="0, which is every eruption, of unknown size too",
            leads=True,
            fold=Fold.POPULATION,
        ),
    ] = None
    min_magnitude: Annotated[
        Number | None,
        *Option(
            "The smallest magnitude that the outlook speaks of, in place of a VEI.",
            "M",
            label="Smallest magnitude",
            fold=Fold.POPULATION,
        ),
    ] = None

    @model_validator(mode="after")
    def _one_threshold(self) -> Self:
        if self.min_magnitude is None:
            self.min_vei = self.min_vei or 0
        elif self.min_vei is not None:
            raise ValueError("give either min_vei or min_magnitude, and not both")
        return self

    @property
    def threshold(self) -> float | None:
        return self.min_vei or self.min_magnitude


class DatedEruption(Model):
    year: Year
    """The year in which it started, negative for BCE."""
    vei: Vei | None = None
    """Its Volcanic Explosivity Index. Leave it out if it is unknown."""
    end: Year | None = None
    """The year in which it ended."""


class DatedVolcano(Model):
    """A volcano with its eruptions. List the quiet ones too."""

    id: Label
    name: Label | None = None
    country: Label | None = None
    type: Label | None = None
    region: Label | None = None
    lon: Longitude | None = None
    lat: Latitude | None = None
    eruptions: list[DatedEruption] = []


class Placed(Protocol):
    id: str | None
    name: str | None
    country: str | None


class ReportOn(Model):
    """Rows that match any of these are reported. The fit uses all rows."""

    countries: Annotated[
        list[Label],
        *Option(
            "The countries to report on. The fit uses all.",
            "NAME",
            flag="country",
            label="Countries",
            unset="all",
            typing="Type them as Chile, Peru.",
            notation=NAMES,
            fold=Fold.REPORT,
        ),
    ] = []
    groups: Annotated[
        list[Label],
        *Option(
            "The groups to report on.", "NAME", flag="group", label="Groups", notation=NAMES, fold=Fold.REPORT
        ),
    ] = []
    ids: Annotated[
        list[Label],
        *Option(
            "The volcanoes to report on, by their ids.",
            "ID",
            flag="id",
            label="Volcanoes, by id",
            notation=NAMES,
            fold=Fold.REPORT,
        ),
    ] = []

    names: Annotated[
        list[Label],
        *Option(
            "The volcanoes to report on, by their names. Namesakes are all reported.",
            "NAME",
            flag="name",
            label="Volcanoes, by name",
            typing="Type them as Etna, Merapi.",
            notation=NAMES,
            fold=Fold.REPORT,
        ),
    ] = []

    def terms(self) -> dict[tuple[str, str], str]:
        """What is asked for, as it is compared and as it was typed."""
        return {(field, _KEYS[field](text)): text for field, texts in self for text in texts}

    def asks_for(self, rows: Sequence[Placed]) -> list[bool]:
        """Tell, for each row, whether one of the terms names it."""
        wanted = self.terms().keys()
        fields = {field for field, _ in wanted}
        return [not wanted.isdisjoint(_terms_of(row, fields)) for row in rows]

    def met_by(self, rows: Sequence[Placed]) -> "ReportOn":
        """Return only the terms that some row answers to, and those of a field that no row has."""
        met = {}
        for field, texts in self:
            keys = {key for row in rows for _, key in _terms_of(row, {field})} if texts else ()
            met[field] = [text for text in texts if not keys or _KEYS[field](text) in keys]
        return self.model_copy(update=met)

    def matches(self, rows: Sequence[Placed], population: AnySizeOptions | None = None) -> list[bool]:
        """Tell, for each row, whether it is reported. With no terms all are, and terms must match some.

        A term that lists several, such as "Chile, Peru", is replaced by them, and one that differs from
        the rows' only in its capitals takes theirs. `population` is what chose the rows from a catalogue.
        """
        if not (rows and self.terms()):
            return [True] * len(rows)
        for field, texts in self:
            if any("," in text for text in texts):
                is_known = _known_in(rows, field)
                texts[:] = [each for text in texts for each in _parted(text, is_known)]
            if texts and field != "ids":
                spelt = {label.casefold(): label for row in rows for label in _labels(row, field)}
                texts[:] = [spelt.get(text.casefold(), text) for text in texts]
        if not any(found := self.asks_for(rows)):
            advice = "".join(self._suggestions(rows).values())
            if self.groups and not any(_labels(row, "groups") for row in rows):
                advice += " The rows have no groups: a catalogue needs catalogue.group_by."
            if population and population.volcano_types and (self.names or self.ids):
                advice += (
                    " Volcanoes of other types than catalogue.volcano_types are not fitted."
                    " To add one, give its id in catalogue.include_ids."
                )
            message = f"matches no row of the fitted volcanoes by its country, group, id or name.{advice}"
            raise InputError.at("report_on", message.removesuffix("."))
        return found

    def unmatched(self, rows: Sequence[Placed]) -> list[str]:
        """A sentence for each term that no row answers to."""
        return [
            f"In report_on, no volcano matches {quoted(text)}.{suggestion}"
            for text, suggestion in self._suggestions(rows).items()
        ] + [
            f"In report_on, {quoted(text)} was read as one name. To mean several, give each by itself."
            for field, texts in self
            if any("," in text for text in texts)
            for is_known in [_known_in(rows, field)]
            for text in texts
            if "," in text and all(map(is_known, [text, *_pieces(text)]))
        ]

    def _suggestions(self, rows: Sequence[Placed]) -> dict[str, str]:
        """Map each term that no row answers to, as it was typed, to the nearest that one would."""
        terms = self.terms()
        fields = {field for field, _ in terms}
        present = set().union(*(_terms_of(row, fields) for row in rows))
        absent = [(term[0], text) for term, text in terms.items() if term not in present]

        def suggestion(field: str, text: str) -> str:
            labels, pieces = [label for row in rows for label in _labels(row, field)], _pieces(text)
            if len(pieces) > 1 and (runs := _known_runs(pieces, _known_in(rows, field))):
                known = {index for run in runs for index in run}
                if not (unknown := [piece for index, piece in enumerate(pieces) if index not in known]):
                    return " Its commas can be read in more than one way, so give each name by itself."
                near = did_you_mean(nearest(unknown[0], labels))
                return f" No fitted row answers to {quoted(unknown[0])}.{near}"
            return did_you_mean(nearest(text, labels) or nearest(next(iter(pieces), text), labels))

        return {
            text: suggestion(field, text) if index < _MOST_HELPED else ""
            for index, (field, text) in enumerate(absent)
        }


def _known_in(rows: Sequence[Placed], field: str) -> Callable[[str], bool]:
    """A place's key has no punctuation, but "Chile, Peru" lists two countries and is not "Chile-Peru"."""

    def key(text: str) -> tuple[str, bool]:
        return _KEYS[field](text), field != "names" and "," in text

    keys = {key(label) for row in rows for label in _labels(row, field)}
    return lambda text: key(text) in keys


def _pieces(text: str) -> list[str]:
    return [piece.strip() for piece in text.split(",") if piece.strip()]


def _parted(text: str, is_known: Callable[[str], bool]) -> list[str]:
    """Return the known names that a text lists, if its commas allow just one reading, and else the text.

    >>> _parted("Etna, Ruiz, Nevado del", {"Etna", "Ruiz, Nevado del"}.__contains__)
    ['Etna', 'Ruiz, Nevado del']
    """
    if is_known(text) or not (pieces := _pieces(text)):
        return [text]
    readings: dict[int, list[list[str]]] = {0: [[]]}  # Those of the first so many pieces; two are enough.
    for run, name in _known_runs(pieces, is_known).items():
        longer = [[*so_far, name] for so_far in readings.get(run.start, [])]
        readings[run.stop] = [*readings.get(run.stop, []), *longer][:2]
    whole = readings.get(len(pieces), [])
    return whole[0] if len(whole) == 1 else [text]


def _known_runs(pieces: Sequence[str], is_known: Callable[[str], bool]) -> dict[range, str]:
    """Return each known name that neighbouring pieces make, by their places, in the order of their starts."""
    runs = (
        range(start, stop)
        for start in range(len(pieces))
        for stop in range(start + 1, min(start + _MOST_PIECES, len(pieces)) + 1)
    )
    return {run: name for run in runs if is_known(name := ", ".join(pieces[run.start : run.stop]))}


def _terms_of(row: Placed, fields: set[str]) -> set[tuple[str, str]]:
    return {(field, _KEYS[field](label)) for field in fields for label in _labels(row, field)}


def _labels(row: Placed, field: str) -> list[str]:
    """What a row answers to in one field of `report_on`.

    "Chile-Argentina" is in both countries, and so is "Japan - administered by Russia".
    "Whakaari/White Island" has either name.
    """
    label = getattr(
        row, {"countries": "country", "groups": "group", "ids": "id", "names": "name"}[field], None
    )
    if field == "countries" and label:
        return [label, *map(str.strip, _BETWEEN_COUNTRIES.split(label))]
    if field == "names" and (label := label or row.id):
        return [label, *label.split("/")]
    return [label] if label else []
