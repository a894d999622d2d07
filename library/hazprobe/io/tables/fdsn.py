"""The two answers of an FDSN station service, text and StationXML. Both become the same table."""

import re
from collections.abc import Iterator
from functools import partial

from lxml import etree

from hazprobe.data.names import Cell
from hazprobe.errors import InputError
from hazprobe.io.swelling import pieces_of, streamed_elements, too_much
from hazprobe.io.tables.sheets import NumberedRow, Sheet, most_cells

_CELLS_PER_TAG = 4
"""A tag takes about as long to read as this many cells."""
_MOST_BARE_ROWS = 1000
_SMALLER_DOWNLOAD = "Download it with level=channel, which leaves out the responses"
_STATION_HEADERS = ("Network", "Station", "Latitude", "Longitude", "Elevation", "StartTime", "EndTime")
_CHANNEL_HEADERS = ("Location", "Channel", "Depth", "SensorDescription", "ScaleUnits")
_CHANNEL_PATHS = (
    "{*}Depth",
    "{*}Sensor/{*}Description",
    "{*}Response/{*}InstrumentSensitivity/{*}InputUnits/{*}Name",
)


def is_station_text(start: str) -> bool:
    return bool(re.search(r"^#? ?Network *\| *Station *\|", start, re.MULTILINE | re.IGNORECASE))


def without_quoting(text: str) -> str:
    """The format quotes nothing, so a mark that opens a description must not swallow the rows below."""
    return re.sub(r'(?<=\|)( *)"(?![^"|\r\n]*" *(?:[|\r\n]|$))', r"\1'", text)


def is_station_xml(start: str) -> bool:
    return bool(re.search(r"<(\w+:)?FDSNStationXML\b", start))


def station_xml_sheet(name: str, text: str) -> Sheet:
    """Return a row for each channel or, if the file has none, for each station. Its number is its line's."""
    if text.count("<") > (most := most_cells() // _CELLS_PER_TAG):
        raise InputError.at(
            name,
            f"has more tags than the limit of {most:,} (HAZPROBE_MAX_UNPACKED_BYTES). {_SMALLER_DOWNLOAD}",
        )
    return Sheet(partial(_rows, name, text, bool(re.search(r"<(\w+:)?Channel\s", text))))


def _rows(name: str, text: str, has_channels: bool) -> Iterator[NumberedRow]:
    yield 0, [*_STATION_HEADERS, *_CHANNEL_HEADERS * has_channels]
    pieces, bare = map(str.encode, pieces_of(text.lstrip())), 0
    refusal = too_much(name, "tags and attributes", _SMALLER_DOWNLOAD)
    try:
        for element in streamed_elements(pieces, ("{*}Station", "{*}Channel"), refusal):
            if not element.get("code") and (bare := bare + 1) > _MOST_BARE_ROWS:
                raise InputError.at(name, "is StationXML, but its stations or channels have no codes")
            # A station with no channel keeps a row, so that it is known to have no accelerometer.
            if element.find("{*}Channel") is None:
                yield element.sourceline or 0, _cells(element)
    except (etree.XMLSyntaxError, KeyError):
        raise InputError.at(name, "is StationXML, but damaged or cut short. Download it again") from None


def _cells(element: etree._Element) -> list[Cell]:
    """A channel that does not give its own place or dates has its station's."""
    nodes = {etree.QName(node).localname: node for node in (element, *element.iterancestors())}
    station, channel = nodes["Station"], nodes.get("Channel")
    place = (
        element.findtext(f"{{*}}{tag}") or station.findtext(f"{{*}}{tag}") for tag in _STATION_HEADERS[2:5]
    )
    dates = (element.get(edge) or station.get(edge) for edge in ("startDate", "endDate"))
    cells = [nodes["Network"].get("code"), station.get("code"), *place, *dates]
    if channel is not None:
        cells += [channel.get("locationCode"), channel.get("code"), *map(channel.findtext, _CHANNEL_PATHS)]
    return [cell or "" for cell in cells]
