"""The flatfiles that are known by their headers: what each calls its columns, and its units."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from hazprobe.data.hazard.records import Motion
from hazprobe.io.tables.search import having


class FlatfileLayout(NamedTuple):
    owner: str
    is_header: Callable[[Sequence[str]], bool]
    names: Mapping[str, tuple[str, ...]]
    """The headers of each field. A numeric field takes the first of them that a row has filled."""
    motion: Callable[[str], Motion | None]
    is_signed: bool = False


_GEONET = re.compile(r"(?:(pg[av])|f([\d.]+)sa)_(rotd\d+)", re.IGNORECASE)
_ESM = re.compile(r"(u|v|rotd\d+)_(?:(pg[avd])|t(\d+_\d+))", re.IGNORECASE)
_NGA = re.compile(r"(pg[avd]) ?\((.+)\)|t(\d+\.\d+)s|sa\((\d+\.\d+)\)", re.IGNORECASE)


def _geonet(header: str) -> Motion | None:
    """Read a GeoNet header. Its spectra are named by frequency, to four decimals."""
    if not (match := _GEONET.fullmatch(header)):
        return None
    imt = match[1].upper() if match[1] else f"SA({1 / float(match[2]):.3g})"
    return Motion(imt, match[3].lower(), "m/s" if imt == "PGV" else "g")


def _esm(header: str) -> Motion | None:
    if not (match := _ESM.fullmatch(header)):
        return None
    imt = match[2].upper() if match[2] else f"SA({match[3].replace('_', '.')})"
    return Motion(imt, match[1].lower(), {"PGV": "cm/s", "PGD": "cm"}.get(imt, "cm/s2"))


def _nga(header: str) -> Motion | None:
    """PEER has a file for each component, and the headers do not say which. RotD50's is the usual one."""
    if not (match := _NGA.fullmatch(header)):
        return None
    return Motion(match[1].upper() if match[1] else f"SA({match[3] or match[4]})", "rotd50", match[2] or "g")


LAYOUTS = (
    FlatfileLayout(
        "GeoNet's",
        having(["CuspID"], ["SiteCode"]),
        {
            "site": ("SiteCode",),
            "event": ("CuspID",),
            "year": ("Origin_time",),
            "magnitude": ("Mw",),
            "event_lon": ("HypLon",),
            "event_lat": ("HypLat",),
            "lon": ("StationLon",),
            "lat": ("StationLat",),
            "vs30": ("Vs30",),
        },
        _geonet,
    ),
    FlatfileLayout(
        "ESM's",
        having(["event_time"], ["network_code"], ["station_code"], ["st_latitude"]),
        {
            "site": ("station_code",),
            "network": ("network_code",),
            "event": ("event_id",),
            "year": ("event_time",),
            "magnitude": ("EMEC_Mw", "Mw", "Ms", "ML"),
            "event_lon": ("ev_longitude",),
            "event_lat": ("ev_latitude",),
            "lon": ("st_longitude",),
            "lat": ("st_latitude",),
            "vs30": ("vs30_m_sec", "vs30_m_sec_WA"),
        },
        _esm,
        is_signed=True,
    ),
    FlatfileLayout(
        "NGA-West2's",
        having(["Record Sequence Number"], ["EQID"]),
        # PEER's own headers, and then those of GEM's toolkit.
        {
            "site": ("Station Sequence Number", "Station ID"),
            "event": ("EQID",),
            "year": ("Year",),
            "month_day": ("MODY",),
            "month": ("Month",),
            "day": ("Day",),
            "magnitude": ("Earthquake Magnitude", "Magnitude"),
            "event_lon": ("Hypocenter Longitude (deg)", "Epicenter Longitude (deg; positive E)"),
            "event_lat": ("Hypocenter Latitude (deg)", "Epicenter Latitude (deg; positive N)"),
            "lon": ("Station Longitude", "Station Longitude (deg positive E)"),
            "lat": ("Station Latitude", "Station Latitude (deg positive N)"),
            "vs30": ("Vs30 (m/s) selected for analysis", "Preferred Vs30 (m/s)"),
        },
        _nga,
    ),
)


def layout_of(headers: Sequence[str]) -> FlatfileLayout | None:
    return next((layout for layout in LAYOUTS if layout.is_header(headers)), None)


def with_whole_headers(content: bytes) -> bytes:
    """The toolkit's copy of NGA-West2 has commas within headers that it does not quote.

    Read as it stands, every later header is over the wrong column, and PGA over a spectral value.
    """
    header = re.match(rb'(\xef\xbb\xbf)?Record Sequence Number,[^"\r\n]*(?=[\r\n])', content)
    if not header:
        return content
    return re.sub(rb",(?=[^()]*\)| *0=No)", b";", header[0]) + content[header.end() :]
