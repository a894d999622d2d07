"""Whether a request is answered with a page or with JSON, and with which compression."""

import re
from typing import Literal

from mimeparse import MimeTypeParseException, quality  # type: ignore[import-untyped]
from starlette.requests import Request

from hazprobe_service.problems import RefusalError

Coding = Literal["zstd", "gzip", "identity"]

FORMATS = ("html", "json")
_JAVA_DEFAULT = "text/html, image/gif, image/jpeg,"
_CODING = re.compile(r"\s*([\w*-]+)\s*(?:;\s*q=([01](?:\.[0-9]*)?)\s*)?")


def coding_for(request: Request) -> Coding:
    """Return what `Accept-Encoding` ranks highest. Zstandard wins a tie, but only if it is named."""
    entries = ",".join(request.headers.getlist("accept-encoding")).lower().split(",")
    ranks = {found[1]: float(found[2] or 1) for found in map(_CODING.fullmatch, entries) if found}
    offers: dict[Coding, float] = {
        "zstd": ranks.get("zstd", 0),
        "gzip": ranks.get("gzip", ranks.get("*", 0)),
        "identity": ranks.get("identity", ranks.get("*", 0)),
    }
    return max(offers, key=offers.__getitem__) if any(offers.values()) else "identity"


def check_format(request: Request) -> None:
    if not set(request.query_params.getlist("f")) <= set(FORMATS):
        raise RefusalError(
            400,
            "unknown-format",
            "f must be json or html. A job's links lead to its other formats, such as table.geojson.",
        )


def wants_html(request: Request) -> bool:
    chosen = request.query_params.get("f")
    return chosen == "html" if chosen in FORMATS else is_from_browser(request)


def is_from_browser(request: Request) -> bool:
    """A browser's `Accept` ranks HTML above JSON."""
    accept = request.headers.get("accept", "")
    # Java's own client asks for HTML first, unless it is told otherwise.
    if "text/html" not in accept or accept.startswith(_JAVA_DEFAULT):
        return False
    try:
        return bool(quality("text/html", accept) > quality("application/json", accept))
    except (MimeTypeParseException, ValueError):
        return False
