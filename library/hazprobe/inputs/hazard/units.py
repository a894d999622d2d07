"""Units of shaking, and OpenQuake's choice of them."""

import re
import unicodedata

STANDARD_GRAVITY = 9.80665

_IN_SI = {
    "g": ("m/s2", STANDARD_GRAVITY),
    "%g": ("m/s2", STANDARD_GRAVITY / 100),
    "m/s2": ("m/s2", 1.0),
    "cm/s2": ("m/s2", 0.01),
    "gal": ("m/s2", 0.01),
    "m/s": ("m/s", 1.0),
    "cm/s": ("m/s", 0.01),
    "m": ("m", 1.0),
    "cm": ("m", 0.01),
}
KNOWN_UNITS = tuple(_IN_SI)
_UNIT_OF_IMT = {"PGA": "g", "SA": "g", "AVGSA": "g", "PGV": "cm/s", "PGD": "cm", "IA": "m/s", "MMI": "MMI"}


def unit_key(unit: str) -> str:
    """One spelling for cm/s2, CM/S², cm/sec^2 and cm/s/s."""
    plain = re.sub(r"[\s^*]", "", unicodedata.normalize("NFKC", unit)).lower()
    return plain.replace("/sec", "/s").replace("/s/s", "/s2")


def conversion(unit: str, to: str) -> float | None:
    """What a value in `unit` must be multiplied by; None if that is not known."""
    source, target = unit_key(unit), unit_key(to)
    if source == target:
        return 1.0
    if source in _IN_SI and target in _IN_SI and _IN_SI[source][0] == _IN_SI[target][0]:
        return _IN_SI[source][1] / _IN_SI[target][1]
    return None


def imt_key(imt: str) -> str:
    """One spelling for SA(1.0), sa(1) and SA(1.00)."""
    return re.sub(r"\d*\.?\d+", lambda number: f"{float(number[0]):g}", imt.replace(" ", "").upper())


def unit_of_imt(imt: str) -> str | None:
    return _UNIT_OF_IMT.get(imt_key(imt).partition("(")[0])
