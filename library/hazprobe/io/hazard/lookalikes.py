"""Columns of station records and of models that would change the test if they were passed over."""

from collections.abc import Collection

from hazprobe.inputs.hazard.units import KNOWN_UNITS, unit_key
from hazprobe.io.tables.accounting import Lookalike, headed, holding, varies
from hazprobe.io.tables.column import Column

MEASURE_NAME = r"pg[avd]|mmi|sa ?\([\d.]+\)"

_VERTICAL = r"[besh][hnlg][z3]|z|v|u[-/]?d?|up|vert(ical)?"
_COMPONENT = r"[besh][hnlg][enz123]|ew|ns|ud|vertical|horizontal|rotd\d+"
_COMPONENT_HEADER = headed(r"(.*component|comp|cmp|chan|channel|orientation|direction|axis)(code|name|id)?")
_NUMBERS = Column.holds_numbers

_OF_FIELDS = [
    Lookalike(
        "each row's threshold",
        (
            headed(
                r".*thresh.*|(pg[avd]|sa|im|intensity|shaking|test|exceedance)?(levels?|iml|cutoff|limit)(\W.*|g)?"
            ),
        ),
        "threshold",
    ),
    Lookalike(
        "a site factor",
        (headed(r".*amplif.*|.*(site|soil|amp|correction)(factor|term|coefficient|amp).*|amp|af|factor"),),
        "site_factor",
    ),
    Lookalike(
        "the mark of calibration rows", (headed(r"(is|for)?calibrat(e|ion)(\W.*)?|training"),), "calibration"
    ),
    Lookalike("a longitude", (headed(r"(st|sta|station|site)?(lon|long|longitude)(\W.*|deg.*)?"),), "lon"),
    Lookalike("a latitude", (headed(r"(st|sta|station|site)?(lat|latitude)(\W.*|deg.*)?"),), "lat"),
    Lookalike("the Vs30", (headed(r"vs30(median|mean|value|ms|mps|msec|\W.*)?"), _NUMBERS), "vs30"),
    Lookalike("each row's measure", (holding(MEASURE_NAME, all),), "imt"),
    Lookalike(
        "the unit",
        (
            headed(r".*unit.*|uom"),
            lambda column: any(unit_key(text) in KNOWN_UNITS for text in column.distinct),
        ),
        "unit",
    ),
]
_STATION = Lookalike(
    "each row's station", (headed(r"(station|site|sta|stn)(name|code|no|number|id)?"), varies), "site"
)
_STANDING = [
    Lookalike("a mark of which rows are good", signs)
    for signs in (
        (
            headed(r"(is)?(valid|usable|used?|(in|ex)cluded?|reject(ed)?|flag|qc)\W*"),
            lambda column: len(set(column.texts())) > 1,
        ),
        (holding(r"rejected|excluded?|invalid|spurious|false trigger|offline|outage|not operating"),),
    )
]
_OF_RECORDS = [
    Lookalike("the component, with a vertical one", (_COMPONENT_HEADER, holding(_VERTICAL))),
    Lookalike("the component, with more than one", (_COMPONENT_HEADER, varies)),
    Lookalike("the component, with more than one", (holding(_COMPONENT, all), varies)),
    Lookalike(
        "the measure or its period, with more than one",
        (headed(r"((intensity)?measure|im|parameter|quantity|(spectral|sa)period|damping)(\W.*)?"), varies),
    ),
]
_SEVERAL = Lookalike(
    "the number of records or stations that a row stands for",
    (
        headed(r"n|count|(n|no|num|number)?(of)?(stations|sites|occurrences|times)"),
        _NUMBERS,
        holding(r"(?!1(\.0*)?$).*"),
    ),
    advice="give each its own row",
)
_EXPOSURE = Lookalike(
    "time in which the station did not record",
    (
        headed(
            r"(completeness|coverage|availability|(up|down)time|gaps?|gapyears|(years)?missing(years)?)(\W.*)?"
        ),
    ),
    advice="give only the years in which it did",
)
_OF_PARTS = {
    "observations": [
        *_OF_RECORDS,
        _SEVERAL,
        _EXPOSURE,
        Lookalike(
            "each row's threshold", (headed(rf"({MEASURE_NAME}|intensity)(\W.*|g)?"), _NUMBERS), "threshold"
        ),
    ],
    "series": [
        *_OF_RECORDS,
        _SEVERAL,
        Lookalike(
            "the period of the motion, with more than one",
            (headed(r"(period|t|frequency)(\W.*|s|hz)?"), _NUMBERS, varies),
        ),
        Lookalike("a site factor", _OF_FIELDS[1].signs, advice="give it in operating, as site_factor"),
    ],
    "operating": [_EXPOSURE],
    "stations": [],
    "ensemble": [
        Lookalike(
            "the years that the probabilities refer to",
            (headed(r"(investigation|exposure|inv)(time|period|years).*|timespan|years"), _NUMBERS),
            "investigation time",
        ),
    ],
}


def lookalikes(part: str, absent: Collection[str]) -> list[Lookalike]:
    """Return the columns to look out for. `absent` are the part's fields that the table lacks."""
    # With places, stations are told apart whatever their names.
    stations = [_STATION] if part == "series" or "lon" in absent else []
    every = [*_OF_FIELDS, *stations, *_STANDING, *_OF_PARTS[part]]
    return [lookalike for lookalike in every if lookalike.field is None or lookalike.field in absent]
