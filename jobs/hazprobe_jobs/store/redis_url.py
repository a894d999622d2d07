"""What HAZPROBE_REDIS_URL says. It is read here alone, so it means the same to the store and to Celery.

A fault is a `ValueError` that shows no part of a password.
"""

# mypy: disable-error-code=no-untyped-call

import inspect
import re
from collections.abc import Mapping
from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, parse_qsl, unquote, urlencode, urlsplit

from redis import BlockingConnectionPool, Redis, RedisError
from redis.backoff import NoBackoff
from redis.connection import URL_QUERY_ARGUMENT_PARSERS, parse_url
from redis.retry import Retry

TIMEOUT_SECONDS = 2
SCHEMES = ("redis://", "rediss://", "unix://", "redis+sentinel://", "rediss+sentinel://")
TLS_FILES = ("ssl_ca_certs", "ssl_ca_path", "ssl_certfile", "ssl_keyfile")

# A URL can give what redis-py converts from text, and what it takes as text.
OPTIONS = {*URL_QUERY_ARGUMENT_PARSERS, "port", "path"} | {
    name
    for name, parameter in inspect.signature(Redis).parameters.items()
    if re.search(r"\bstr\b", str(parameter.annotation))
}
DEFAULTS = {
    "socket_timeout": TIMEOUT_SECONDS,
    "socket_connect_timeout": TIMEOUT_SECONDS,
    "timeout": TIMEOUT_SECONDS,
    "max_connections": 100,
}
# A request may have to wait for a sentinel that is silent.
SENTINEL_DEFAULTS = DEFAULTS | {"port": 26379, "socket_timeout": 0.5, "socket_connect_timeout": 0.5}
# The store reads replies in this one form, and not every command of its own may be sent twice.
FIXED = {
    "protocol": 2,
    "legacy_responses": True,
    "decode_responses": False,
    "encoding": "utf-8",
    "encoding_errors": "strict",
    "retry": Retry(NoBackoff(), 0),
}


@dataclass(frozen=True, repr=False)
class RedisUrl:
    options: dict[str, Any]
    """The arguments of a pool of connections to the server that has the data."""
    sentinels: tuple[dict[str, Any], ...] = ()
    """The same for each sentinel, if they say which server that is."""
    primary_name: str = ""


def read_url(url: str) -> RedisUrl:
    if not url.startswith(SCHEMES):
        raise ValueError(f"must begin with {', '.join(SCHEMES[:-1])} or {SCHEMES[-1]}")
    scheme, _, rest = url.partition("://")
    scheme, has_sentinels, _ = scheme.partition("+")
    parsed = _with_sentinels(scheme, rest) if has_sentinels else _of_one_server(url)
    if scheme == "rediss":
        for options in (parsed.options, *parsed.sentinels[:1]):
            try:
                BlockingConnectionPool(**options).make_connection()._build_ssl_context()
            except (OSError, TypeError, ValueError) as error:
                raise ValueError(f"its ssl_ options cannot be used: {error}") from None
    return parsed


def _of_one_server(url: str) -> RedisUrl:
    parts = _split(url)
    _check(parts)
    return RedisUrl(_options(parts, parse_qsl(parts.query)))


def _with_sentinels(scheme: str, rest: str) -> RedisUrl:
    found = re.fullmatch(r"([^/?#]*@)?([^/?#@,]+(?:,[^/?#@,]+)*)/([^/?#@]+)(/\d*)?(\?.*)?", rest)
    if not found:
        raise ValueError(
            f"is not like {scheme}+sentinel://:PASSWORD@HOST:PORT,HOST:PORT/NAME/0; "
            "percent-encode the password"
        )
    user, hosts, name, database, query = found.groups("")
    data = _split(f"{scheme}://{user}primary{database}{query}")
    _check(data, prefix="sentinel_")
    given = parse_qsl(data.query)
    shared = [option for option in given if not option[0].startswith("sentinel_")]
    own = [(name.removeprefix("sentinel_"), value) for name, value in given if (name, value) not in shared]
    own += [option for option in shared if option[0].startswith(("ssl_", "socket_"))]
    sentinels = tuple(
        _options(_split(f"{scheme}://{host}"), own, SENTINEL_DEFAULTS) for host in hosts.split(",")
    )
    return RedisUrl(_options(data, shared), sentinels, unquote(name))


def _split(url: str) -> SplitResult:
    """A password that is not encoded passes for the host or the port, and libraries quote those in errors."""
    try:
        parts = urlsplit(url)
        is_clean = parts.port != 0 and "#" not in url
    except ValueError:
        is_clean = False
    if is_clean and (
        parts.scheme == "unix" or (re.fullmatch(r"/?\d*/?", parts.path) and "@" not in parts.query)
    ):
        return parts
    raise ValueError("is not like redis://:PASSWORD@HOST:PORT/0; percent-encode the password")


def _check(parts: SplitResult, prefix: str = "") -> None:
    given = parse_qsl(parts.query)
    for number, (name, value) in enumerate(given):
        if fault := _fault_of(parts, name.removeprefix(prefix), value):
            # What follows a password may be the rest of it.
            if any("password" in earlier for earlier, _ in given[:number]):
                raise ValueError(f"an option after the password {fault}; percent-encode the password")
            raise ValueError(f"the option {name} {fault}")


def _fault_of(parts: SplitResult, name: str, value: str) -> str | None:
    if name not in OPTIONS and name not in FIXED:
        return "is not one that redis-py takes from a URL"
    try:
        options = _options(parts, [(name, value)])
        BlockingConnectionPool(**options).make_connection()
    except TypeError:
        return f"does not go with {parts.scheme}://"
    except (ValueError, RedisError):
        return "has a value that redis-py does not take"
    if isinstance(number := options[name], int | float) and not 0 <= number < inf:
        return "must be 0 or more"
    if name in ("socket_timeout", "socket_connect_timeout", "socket_read_size") and not number:
        return "must be more than 0"
    if name in TLS_FILES and not Path(value).exists():
        return "names a file that does not exist"
    return None


def _options(
    parts: SplitResult, given: list[tuple[str, str]], defaults: Mapping[str, Any] = DEFAULTS
) -> dict[str, Any]:
    return {
        **defaults,
        **parse_url(f"{parts.scheme}://{parts.netloc}{parts.path}?{urlencode(given)}"),
        **FIXED,
    }
