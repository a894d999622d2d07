"""The `Prefer` header (RFC 7240). What cannot be understood is ignored, as that says."""

import re
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Header, Request

LONGEST_WAIT_SECONDS = 3600


@dataclass(frozen=True)
class Preferences:
    respond_async: bool
    wait: float | None


async def _read_preferences(
    request: Request,
    _documented: Annotated[
        str,
        Header(
            alias="Prefer",
            description="`wait=N` holds the answer until the job ends or N seconds pass. "
            "On a POST, `respond-async` asks for the job's status in place of its result.",
        ),
    ] = "",
) -> Preferences:
    text = ",".join(request.headers.getlist("prefer")).lower()
    words = [word.strip() for word in re.split("[,;]", text)]
    waits = (re.fullmatch(r'wait *= *"?([0-9]+(?:\.[0-9]+)?)"?', word) for word in words)
    wait = next((min(float(match[1]), LONGEST_WAIT_SECONDS) for match in waits if match), None)
    return Preferences("respond-async" in words, wait)


Prefer = Annotated[Preferences, Depends(_read_preferences)]
