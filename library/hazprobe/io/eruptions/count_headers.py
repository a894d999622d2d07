"""Headers that name years, such as 1600-1799 and Years observed 1600-1799."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Literal

from hazprobe.data.names import DASHES, header_key
from hazprobe.io.tables.notation import is_number

Years = tuple[int, int]
Meaning = Literal["eruptions", "years_observed", "later_eruptions"]

_ERA = r"(?: ?(bce?|ce|ad)(?![a-z]))?"
_SPAN = re.compile(
    rf"(?<![\da-z])(?:x|(-))?(\d{{1,10}}){_ERA}(?: ?(?:-|to|\.\.?|_) ?| )(-?\d{{1,10}}){_ERA}(?!\d)"
)
_MEANINGS: dict[str, Meaning] = {
    **dict.fromkeys(("", "eruptions", "recordederuptions", "count", "counts", "n", "period"), "eruptions"),
    **dict.fromkeys(("yearsobserved", "observedyears"), "years_observed"),
    **dict.fromkeys(("later", "latereruptions"), "later_eruptions"),
}


def plain_text(text: str) -> str:
    return re.sub(f"[{DASHES}]", "-", unicodedata.normalize("NFKC", text).casefold())


def spans_in(text: str) -> list[Years]:
    return [_years(match) for match in _SPAN.finditer(plain_text(text))]


def span_headers(headers: Sequence[str]) -> dict[int, tuple[Years, Meaning | None]]:
    """Map the position of each header that names one span of years to that span and its meaning."""
    found = {}
    for position, header in enumerate(headers):
        # The dash of eruptions-1600-1799 joins words, and is no minus sign.
        text = re.sub(r"(?<=[a-z]{3})[-_.]?(?=\d)", " ", plain_text(header))
        if len(matches := list(_SPAN.finditer(text))) == 1:
            words = re.sub(r"\b(in|from|ad)\b|[^\w ]", "", _SPAN.sub(" ", text))
            found[position] = _years(matches[0]), _MEANINGS.get(header_key(words))
    return found


def names_a_period(headers: Sequence[str]) -> bool:
    """A row of data may have a cell like 21.244 or 1883-08, but it has plain numbers too."""
    spans = [span for span, meaning in span_headers(headers).values() if meaning == "eruptions"]
    return any(start <= end for start, end in spans) and not any(map(is_number, headers))


def label_of(years: Years) -> str:
    return f"{years[0]}-{years[1]}"


def _years(match: re.Match[str]) -> Years:
    minus, start, start_era, end, end_era = match.groups(default="")
    end_sign = -1 if end_era.startswith("b") else 1
    start_sign = -1 if minus or (start_era or end_era).startswith("b") else 1
    first, last = start_sign * int(start), end_sign * int(end)
    return first, last if last >= first else abs(last)  # The second dash of 1600--1799 is no minus sign.
