"""Asking the API on this machine whether it is up."""

import http.client
from contextlib import closing


def own_address(host: str) -> str:
    """Return where to reach an API that listens on `host`."""
    return {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)


def answers(host: str, port: int, path: str, seconds: float) -> bool:
    try:
        with closing(http.client.HTTPConnection(host, port, timeout=seconds)) as connection:
            connection.request("GET", path)
            return connection.getresponse().status == 200
    except (OSError, UnicodeError, http.client.HTTPException):
        return False
