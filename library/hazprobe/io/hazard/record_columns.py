"""The columns of station records: the headers that each field may have, and how its cells are read."""

import math
import re
from collections.abc import Callable, Sequence
from functools import partial

from hazprobe.data.rows import Moment
from hazprobe.errors import InputError
from hazprobe.inputs.hazard.intensity import arabic
from hazprobe.inputs.hazard.units import KNOWN_UNITS, conversion, imt_key, unit_key
from hazprobe.io.hazard.columns import SITE, VS30, station_codes
from hazprobe.io.hazard.lookalikes import MEASURE_NAME, MISSING_CODES
from hazprobe.io.tables.column import Column
from hazprobe.io.tables.dates import moments_in
from hazprobe.io.tables.labels import LATITUDE, LONGITUDE, codes_in
from hazprobe.io.tables.rows import TableField
from hazprobe.io.tables.search import having
from hazprobe.io.tables.table import Table
from hazprobe.wording import quoted


def known_numbers(column: Column, least: float = -math.inf, most: float = math.inf) -> list[float | None]:
    """Return None for a blank, and for a code such as -999."""
    values = [None if value in MISSING_CODES else value for value in column.optional_numbers()]
    for row, value in enumerate(values):
        if value is not None and not least <= value <= most:
            raise column.error(row, f"must be from {least:g} to {most:g}, not {value:g}")
    return values


def peaks_in(column: Column, *, is_signed: bool = False, may_lack: bool = False) -> list[float | None]:
    """Return the size of each motion. A column that `may_lack` a value has None there."""
    values = known_numbers(column) if may_lack else column.numbers()
    for row, value in enumerate(values):
        if value and value < 0 and not is_signed:
            raise column.error(
                row,
                "is negative. If the peaks have signs, give their absolute values; "
                "if it marks a missing peak, remove the row; if it lies below a datum, give hazard",
            )
    return [value and abs(value) for value in values]


def _thresholds(column: Column) -> list[float | None]:
    """A degree of intensity may be in Roman numerals."""
    return column.edited(lambda text: str(arabic(text))).optional_numbers()


def _speeds(column: Column) -> list[float | None]:
    return [speed if speed and speed > 0 else None for speed in column.optional_numbers()]


def _depths(column: Column) -> list[float | None]:
    """GeoNet writes 999 for a depth that is not known."""
    return [None if depth == 999 else depth for depth in known_numbers(column)]


def _of_the_station(*names: str) -> list[str]:
    return [f"{owner} {name}" for owner in ("station", "st", "sta", "site") for name in names]


def _period_edges(column: Column) -> list[Moment | None]:
    """A period needs its month, which 01/07/2001 alone does not tell."""
    edges = moments_in(column)
    for index, edge in enumerate(edges):
        if edge and edge.precision == "year" and len(set(edge.day or ())) > 1:
            raise column.error(index, "could have its day first or its month. Write dates as 2001-07-01")
    return edges


_MEASURES = "flow|discharge|stage|rainfall|intensity"
_PLAIN_MEASURE = re.compile(rf"(peak )?({_MEASURES}) ?([(\[](?P<unit>.*)[)\]])?", re.IGNORECASE)
_ODD_UNIT = re.compile(r"[(\[](?P<unit>((?P<scale>[x×] ?10|10\^|1000)|[^()\[\]]*/)[^()\[\]]*)[)\]]$")
"""It finds brackets that hold a ratio or a multiplier, as in "Flow (ML/day)" or "Flow (x1000 m3/s)"."""
_ANY_MEASURE = re.compile(
    rf"{_MEASURES}|value|max|runoff|rain|precip|level|height|speed|gust|surge|accel|veloc"
    rf"|\b({MEASURE_NAME}|p?sa|mcs|ems|q|peak|cms|cfs|m3)\b",
    re.IGNORECASE,
)
_longitudes = partial(known_numbers, least=-180, most=360)
_latitudes = partial(known_numbers, least=-90, most=90)
RECORD_COLUMNS = {
    "site": TableField(SITE, partial(station_codes, also=("NA", "NULL"))),
    "network": TableField(("network", "#network", "network code"), partial(station_codes, also=("NA",))),
    # A bare lon may be the epicentre's, so one that names the station comes first.
    "lon": TableField((*_of_the_station("lon", "long", "longitude"), *LONGITUDE), _longitudes),
    "lat": TableField((*_of_the_station("lat", "latitude"), *LATITUDE), _latitudes),
    "vs30": TableField((*VS30, "preferred_vs30_m_s", "vs30_m_s", "vs30_m_sec", "vs30_median"), _speeds),
    "sensor_depth": TableField(("sensor depth", "sensor depth (m)", "sensor depth m"), _depths),
    "stratum": TableField(("stratum",), codes_in),
    "region": TableField(("region",), codes_in),
    "imt": TableField(("imt",)),
    "threshold": TableField(("threshold",), _thresholds),
    "site_factor": TableField(("site_factor",), partial(Column.optional_numbers, least=0)),
    "calibration": TableField(("calibration",), Column.yes_or_no),
    "exceedances": TableField(("exceedances",), partial(Column.integers, least=0)),
    "years": TableField(
        ("years", "years observed", "number of years", "duration"), partial(Column.numbers, least=0)
    ),
    "start": TableField(("start", "start year", "start date", "start time"), _period_edges),
    "end": TableField(("end", "end year", "end date", "end time"), _period_edges),
    "year": TableField(
        ("year", "event time", "origin time", "date time", "date", "time", "water year"), moments_in
    ),
    "month": TableField(("month",), partial(known_numbers, least=0, most=31)),
    "day": TableField(("day",), partial(known_numbers, least=0, most=31)),
    "month_day": TableField(("month_day",), partial(known_numbers, least=0, most=1231)),
    "value": TableField(("value",), peaks_in),
    "event": TableField(("event", "event id", "earthquake", "earthquake id", "eqid"), codes_in),
    "magnitude": TableField(("magnitude", "mag", "mw"), partial(known_numbers, least=-3, most=10)),
    "event_lon": TableField(("event lon", "event longitude"), _longitudes),
    "event_lat": TableField(("event lat", "event latitude"), _latitudes),
}


def has_fields(*fields: str) -> Callable[[Sequence[str]], bool]:
    """Return a test of whether a row is a header with all these fields."""
    return having(*(RECORD_COLUMNS[field].headers for field in fields))


def lone_measure(headers: Sequence[str]) -> str | None:
    """Return a header such as "Flow (m3/s)", which stands for `value` where no other could.

    Its brackets must hold a known unit, since no other can be checked against the model's.

    >>> lone_measure(["date", "Flow (m3/s)"]), lone_measure(["date", "intensity", "PGA"])
    ('Flow (m3/s)', None)
    """
    found = [header for header in headers if _ANY_MEASURE.search(header.replace("_", " "))]
    plain = len(found) == 1 and _PLAIN_MEASURE.fullmatch(found[0].replace("_", " "))
    return found[0] if plain and (not plain["unit"] or unit_key(plain["unit"]) in KNOWN_UNITS) else None


def stated_measures(table: Table, quantity: Column | None) -> list[tuple[str, str]]:
    """The measure may be in a column, in the title, or in a header such as PGA_RotD50."""
    said = [(table.name, table.stated("imt"))]
    in_header = rf"(?<![a-z])({MEASURE_NAME})(?![a-z])"
    if quantity and (named := re.search(in_header, quantity.header, re.IGNORECASE)):
        said.append((quantity.location(), named[0]))
    if column := table.find("imt"):
        texts = column.texts()
        said += [(column.location(texts.index(text)), text) for text in dict.fromkeys(texts)]
    return [(location, measure) for location, measure in said if measure]


def stated_units(table: Table, quantity: Column | None) -> dict[str, str | None]:
    """Return the unit of each measure in the column `imt`, by its key. With no such column, the key is empty.

    The unit may be in a column, in the title, or at the end of a header such as PGA (g).
    """
    column, named = table.find("unit", "units"), table.find("imt")
    measures = named.texts() if named else [None] * len(table)
    keys = {measure: imt_key(measure or "") for measure in measures}
    firsts: dict[str, str | None] = dict.fromkeys(keys.values() or [""])
    for index, unit in reversed(list(enumerate(column.texts()))) if column else ():
        firsts[keys[measures[index]]] = unit
    for index, unit in enumerate(column.texts()) if column else ():
        if column and unit_key(unit or "") != unit_key(firsts[keys[measures[index]]] or ""):
            raise column.error(index, "differs from the first row's unit. Convert the table to one unit")
    end_of_header = re.split(r"[ _(\[]", quantity.header.rstrip(")]"))[-1] if quantity else None
    mentions = [
        text for text in (table.stated("units?"), end_of_header) if unit_key(text or "") in KNOWN_UNITS
    ]
    # A unit that is not known cannot be converted, and must not pass for the model's.
    odd = _ODD_UNIT.search(quantity.header) if quantity else None
    if odd and (odd["scale"] or unit_key(end_of_header or "") not in KNOWN_UNITS):
        mentions.append(odd["unit"])

    def agreed(first: str | None) -> str | None:
        said = list(filter(None, [first, *mentions]))
        if any(conversion(unit, said[0]) != 1 for unit in said):
            raise InputError.at(
                table.name, f"gives its unit as {' and '.join(map(quoted, said))}. Keep the right one"
            )
        return next(iter(said), None)

    return {key: agreed(first) for key, first in firsts.items()}
