"""The headers that catalogues use, and the columns that must not be passed over."""

from collections.abc import Mapping, Sequence

from hazprobe.data.eruptions.catalogue import Scale
from hazprobe.data.names import header_key
from hazprobe.inputs.eruptions.catalogue import CatalogueColumn
from hazprobe.io.eruptions.count_headers import names_a_period
from hazprobe.io.eruptions.count_rows import ONE_PERIOD
from hazprobe.io.eruptions.two_way import is_two_way
from hazprobe.io.tables.accounting import (
    Lookalike,
    Sign,
    counts_things,
    headed,
    holding,
    is_a_number_of_things,
    marks_some_rows,
    varies,
)
from hazprobe.io.tables.column import Column
from hazprobe.io.tables.labels import EXPOSURE, LATITUDE, LONGITUDE, VOLCANO_NUMBER
from hazprobe.io.tables.search import FileKind, having
from hazprobe.io.tables.table import Table

_USUAL_HEADERS: Mapping[str, Sequence[str]] = {
    "id": VOLCANO_NUMBER,
    "volcano": ("volcano name", "volcano", "name"),
    "year": (
        "start year",
        "start date year",
        "eruption start year",
        "eruption year",
        "year",
        "year (ce)",
        "year ce",
        "year (ad)",
        "year ad",
    ),
    "date": ("start date", "eruption date", "date"),
    "end": ("end year", "end date year", "eruption end year", "end date", "stop date"),
    "end_modifier": ("end year modifier", "end date year modifier"),
    "continuing": ("continuing eruption", "continuing", "ongoing"),
    "era": ("era", "bce/ce", "ce/bce", "bc/ad", "ad/bc"),
    "year_bp": ("year bp", "years bp", "age bp", "year (bp)"),
    "vei": ("vei", "explosivity index max", "volcanic explosivity index", "max vei", "size"),
    "vei_modifier": ("vei modifier", "explosivity index modifier"),
    "magnitude": ("magnitude", "eruption magnitude", "mag", "size"),
    "category": ("eruption category", "activity type"),
    "type": ("primary volcano type", "volcano type", "type"),
    "country": ("country",),
    "region": ("region", "volcanic region group", "volcanic region"),
    "last_eruption": ("last known eruption", "last eruption year", "last eruption"),
    "lon": LONGITUDE,
    "lat": LATITUDE,
}
# Recent GVP releases call the regions "region groups", and the subregions "regions".
_GROUPINGS: Mapping[str, Sequence[str]] = {
    "subregion": ("subregion", "volcanic region"),
    "tectonicsetting": ("tectonic setting", "tectonic settings"),
}
SCALES: tuple[Scale, ...] = ("vei", "magnitude")
DATES = {"year", "date", "year_bp"}
ERUPTION_NUMBER = ("eruption number", "eruption id", "eruption no", "activity id", "unit name")
_OF_AN_ERUPTION = frozenset(map(header_key, (*ERUPTION_NUMBER, "event number", "eruption start year")))
HARMLESS_UNITS = (
    r"y(ea)?rs?|(y(ea)?rs?,? )?(c\.?e\.?|a\.?d\.?)|[ymd]{1,4}([-/.][ymd]{2,4})*|months?|days?|date"
    r"|(decimal )?(deg(rees?)?|°)([ _]?(north|east|[ne]))?|k?m[3³]?( a\.?s\.?l\.?)?"
    r"|vei|index|0-8|text|name|id|units?|none|#|n|counts?|number|eruptions"
)
"""The units that change nothing in a table of eruptions. An era such as BCE, or ages BP, would."""

AGE_UNIT = r"(cal\.? ?|14c ?)?((yrs?|years|ka) ?)?b\.?p\.?|ka"

_DOUBTED = holding(r"(discredited|unconfirmed|doubtful|disputed|false report)( eruption)?|uncertain eruption")
_STANDING_HEADER = headed(r"(eruption)?(category|status|standing|certainty)")
_FLAG_HEADER = headed(r"(is)?(confirmed|uncertain|discredited|doubtful|valid|(in|ex)cluded?)\W*")
_COUNT_HEADER = headed(r"n|count|freq(uency)?|((n|no|num|number|#)(of)?)?(eruptions|events)|eruptioncount")

_STANDINGS = [
    Lookalike(
        "each eruption's standing",
        signs,
        advice='write Confirmed, Uncertain or Discredited in a column "Eruption Category"',
    )
    for signs in (
        (_DOUBTED,),
        (_STANDING_HEADER, holding(r"uncertain|possible|probable|\?")),
        (holding("confirmed.*"), holding("uncertain")),
        (_FLAG_HEADER, marks_some_rows),
    )
]
_AGE_UNITS = [Lookalike("the unit of ages", (holding(AGE_UNIT),), advice='give those in a column "Year BP"')]


class Headers:
    """The usual headers of each column, after any that `catalogue.columns` gives."""

    def __init__(self, columns: Mapping[CatalogueColumn, str], scales: Sequence[str] = SCALES) -> None:
        mapped = {
            own: name for role, name in columns.items() for own in (scales if role == "size" else [role])
        }
        taken = set(map(header_key, mapped.values()))
        self._names = {
            role: [name for name in names if header_key(name) not in taken]
            for role, names in _USUAL_HEADERS.items()
        }
        for role in self._names.keys() & mapped:
            self._names[role].insert(0, mapped[role])
        self._keys = {role: set(map(header_key, names)) for role, names in self._names.items()}

    def roles(self, headers: Sequence[str]) -> set[str]:
        present = set(map(header_key, headers))
        return {role for role, keys in self._keys.items() if keys & present}

    def of(self, *roles: str) -> dict[str, Sequence[str]]:
        return {role: self._names[role] for role in roles}

    def find(self, table: Table, role: str) -> Column | None:
        return table.find(*self._names[role])

    def found(self, table: Table) -> list[Column]:
        """The columns that have a role."""
        keys = set().union(*self._keys.values())
        return [column for column in table.columns if column.key in keys]

    def lists_eruptions(self, headers: Sequence[str], *scales: str) -> bool:
        roles = self.roles(headers)
        names_volcano = roles & {"id", "volcano"} or "id" in map(header_key, headers)
        return bool(names_volcano and roles & DATES and roles.intersection(scales))

    def describes_eruptions(self, headers: Sequence[str]) -> bool:
        """Whether each row is about an eruption, as in GVP's sheet of events, which has no sizes."""
        return self.lists_eruptions(headers, *SCALES) or not _OF_AN_ERUPTION.isdisjoint(
            map(header_key, headers)
        )

    def lists_volcanoes(self, headers: Sequence[str]) -> bool:
        roles = self.roles(headers)
        return bool(roles & {"id", "volcano"} and roles & {"type", "country", "lat"}) and not roles & DATES

    def groupings(self, table: Table) -> dict[str, Sequence[str]]:
        """Return the headers to try for each key that `group_by` may have, in order."""
        keys = dict.fromkeys([*(column.key for column in table.columns), *_GROUPINGS, *self._names])
        return {key: (key, *_GROUPINGS.get(key, ()), *self._names.get(key, ())) for key in keys if key}

    def file_kinds(self) -> dict[str, FileKind]:
        """Return what each file part of the questions on eruptions takes."""
        return {
            "counts": FileKind("a table of counts", _holds_counts),
            "eruptions": FileKind("a catalogue of eruptions", self.describes_eruptions),
            "volcanoes": FileKind("a list of volcanoes", self.lists_volcanoes),
        }


def _holds_counts(headers: Sequence[str]) -> bool:
    return names_a_period(headers) or is_two_way(headers) or having(ONE_PERIOD)(headers)


def _numbering(header: Sign) -> Sign:
    """Return a test that a column counts things, under this header or under one such as "No."."""

    def counts(column: Column) -> bool:
        may_be_ids = column.key == "n" and len(column.distinct) == sum(map(bool, column.texts()))
        return ((header(column) and not may_be_ids) or is_a_number_of_things(column)) and counts_things(
            column
        )

    return counts


_ERUPTION_LOOKALIKES = [
    Lookalike(
        "the number of eruptions that a row stands for",
        (_numbering(_COUNT_HEADER),),
        advice="give each eruption its own row",
    ),
    Lookalike("each year's era", (holding(r"b\.?c\.?(e\.?)?"), holding(r"[abcde. ]{2,6}", all)), "era"),
    Lookalike(
        "each size's scale, with more than one",
        (headed(r".*scale|(size)?(type|units?)"), holding("vei"), varies),
    ),
]
VOLCANO_LOOKALIKES = [
    Lookalike(
        "the number of volcanoes that a row stands for",
        (_numbering(headed(r"n|count|freq(uency)?|.*volcanoes|volcanocount")),),
        advice="give each volcano its own row",
    ),
    Lookalike(
        "the length or the start of each volcano's record",
        (headed(EXPOSURE), Column.holds_numbers),
        advice="give the first years in catalogue.complete_from, and group_by this column",
    ),
    Lookalike("each volcano's standing", (holding(r"discredited|not a volcano"),)),
]


def eruption_lookalikes(*, has_standings: bool, has_ages: bool) -> list[Lookalike]:
    return _ERUPTION_LOOKALIKES + _STANDINGS * (not has_standings) + _AGE_UNITS * (not has_ages)
