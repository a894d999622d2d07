"""The columns that many tables share: ids, groups and coordinates."""

import re

from hazprobe.data.names import first_spellings, plain_id
from hazprobe.io.tables.column import Column

LONGITUDE = ("lon", "longitude", "long", "lng", "longitude decimal")
LATITUDE = ("lat", "latitude", "latitude decimal")
VOLCANO_NUMBER = ("volcano number", "vnum", "volcano id", "volcano no", "volcano num", "gvp number", "gvp id")
EXPOSURE = (
    r"((n|no|number)(of)?)?(years|yrs)((of|on)?(records?|observations?|data)|covered|monitored|recorded)?([\d(].*)?"
    r"|(years(of)?)?exposure(time|years|period)?([\d(].*)?"
    r"|.*((record|observation|observing)(length|period|time|years|span)|lengthofrecord).*"
    r"|(complete|recorded|observed|monitored|records?)(from|since|starts?|begins?)(year)?|startofrecord"
)
"""The keys of headers that say for how long, or since when, a volcano was watched."""


def ids_in(column: Column) -> list[str | None]:
    is_plain = re.fullmatch("[0-9]*", "".join(column.distinct))
    return (column if is_plain else column.edited(plain_id)).texts()


def volcano_ids_in(column: Column) -> list[str | None]:
    return column.names(ids_in)


def groups_in(column: Column) -> list[str | None]:
    return first_spellings(column.texts())


def longitudes_in(column: Column) -> list[float | None]:
    return column.optional_numbers(least=-180, most=360)


def latitudes_in(column: Column) -> list[float | None]:
    return column.optional_numbers(least=-90, most=90)


def codes_in(column: Column) -> list[str | None]:
    """Return the texts, without the .0 that a spreadsheet adds to a numeric id."""
    return [
        text[:-2] if text and text.endswith(".0") and text[:-2].isdigit() else text for text in column.texts()
    ]
