"""Requests to a service, repeated through its outages, with its problems raised as errors."""

import time
from collections.abc import Iterator
from typing import Any

import httpx

from hazprobe.errors import HazprobeError, InputError, Problem
from hazprobe_cli.errors import ServiceError

PAGE = 1000

_PASSING = {408, 429, 502, 503, 504}
_LOOPBACK = {"localhost", "127.0.0.1", "::1"}
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.25, 5.0
_TIMEOUT = httpx.Timeout(600, connect=10)
"""Reading a large upload takes the service a while, and it answers only then."""


def error_of(answer: httpx.Response) -> HazprobeError:
    if not answer.headers.get("content-type", "").startswith("application/problem+json"):
        message = f"the answer was {answer.status_code} {answer.reason_phrase}, and not from hazprobe"
        return ServiceError(message, answer.status_code)
    problem = answer.json()
    if errors := problem.get("errors"):
        return InputError(*(Problem(error["location"], error["message"]) for error in errors))
    if answer.status_code == httpx.codes.REQUEST_ENTITY_TOO_LARGE:
        return InputError.at("request", problem["detail"])
    kind = problem["type"].replace(":", "/").split("/")[-1]
    # Such a 404 most often comes from a wrong address, and its detail would not show that.
    detail = f"the service has no {answer.url.path}" if kind == "not-found" else problem["detail"]
    return ServiceError(detail, answer.status_code, kind)


class Connection:
    def __init__(self, url: str, api_key: str | None, patience: float) -> None:
        try:
            address = httpx.URL(url)
        except httpx.InvalidURL:
            address = httpx.URL()
        if address.scheme not in ("http", "https") or not address.host:
            raise InputError.at("url", "must be an address such as http://127.0.0.1:8000")
        if api_key and not (api_key.isascii() and api_key.strip().isprintable()):
            raise InputError.at("api_key", "must be one line of ASCII")
        self._patience = patience
        self._http = httpx.Client(
            base_url=address,
            headers={"Authorization": f"Bearer {api_key.strip()}"} if api_key else {},
            timeout=_TIMEOUT,
            # A proxy named in the environment could not reach this machine's service, and would see the key.
            trust_env=address.host not in _LOOPBACK,
        )

    def request(self, method: str, path: str, **options: Any) -> httpx.Response:
        """The successful answer. The request must be safe to repeat."""
        pause, deadline = _FIRST_PAUSE_SECONDS, None
        while True:
            try:
                answer = self._http.request(method, path, **options)
            except httpx.TransportError as cause:
                place = self._http.base_url.netloc.decode()
                error: HazprobeError = ServiceError(
                    f"no answer from {place}: {cause or type(cause).__name__}"
                )
                asked = ""
            else:
                if answer.is_success:
                    return answer
                error, asked = error_of(answer), answer.headers.get("retry-after", "")
                if answer.status_code not in _PASSING:
                    raise error
            deadline = deadline or time.monotonic() + self._patience
            if (left := deadline - time.monotonic()) <= 0:
                raise error
            time.sleep(min(int(asked) if asked.isdecimal() else pause, left))
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)

    def listed(self, path: str, **query: Any) -> Iterator[dict[str, Any]]:
        """Yield the entries of `jobs` or `files`, page after page. A parameter that is None is left out."""
        first = {name: value for name, value in query.items() if value is not None} | {"limit": PAGE}
        asked: httpx.QueryParams | None = httpx.QueryParams(first)
        while asked:
            page = self.request("GET", path, params=asked).json()
            yield from page[path]
            # Only the link's query is used, since behind a proxy its host may be one that the key is not for.
            following = (httpx.URL(link["href"]).params for link in page["links"] if link["rel"] == "next")
            asked = next(following, None)

    def delete(self, path: str, absent: str) -> None:
        """Pass over the problem of the kind `absent`, since a repeated request may have done the work."""
        try:
            self.request("DELETE", path)
        except ServiceError as error:
            if error.kind != absent:
                raise

    def close(self) -> None:
        self._http.close()
