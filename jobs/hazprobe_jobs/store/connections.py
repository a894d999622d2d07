"""Connections that follow the primary through a failover. Everything that talks to Redis uses them.

A demoted server keeps its connections open, refuses writes and goes on answering reads with old data.
"""

# mypy: disable-error-code=no-untyped-call

import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from math import inf
from typing import Any

import redis
from redis import BlockingConnectionPool, Redis, RedisError, ResponseError

from hazprobe_jobs.store.redis_url import RedisUrl, read_url

LIFETIME_SECONDS = 20  # an address may come to lead elsewhere while the old server knows nothing of it
ASKING_SECONDS = 0.5


class Sentinels:
    """Where the sentinels say that the primary is. While none answers, their last word stands."""

    def __init__(self, url: RedisUrl) -> None:
        self._clients = [Redis(connection_pool=BlockingConnectionPool(**each)) for each in url.sentinels]
        self._name = url.primary_name
        self._primary: tuple[str, int] | None = None
        self._due = 0.0

    def primary(self) -> tuple[str, int]:
        if self._primary and time.monotonic() < self._due:
            return self._primary
        self._due = time.monotonic() + ASKING_SECONDS
        try:
            self._primary = self._ask()
        except RedisError:
            self._due = time.monotonic() + LIFETIME_SECONDS / 4
            if not self._primary:
                raise
        return self._primary

    def _ask(self) -> tuple[str, int]:
        causes = []
        for client in self._clients:
            try:
                # This names the new primary as soon as it is promoted. redis-py's own search lags behind.
                if found := client.execute_command("SENTINEL", "GET-MASTER-ADDR-BY-NAME", self._name):
                    self._clients = sorted(self._clients, key=lambda other: other is not client)
                    return found[0].decode(), int(found[1])
                causes.append("it knows no such name")
            except RedisError as error:
                causes.append(str(error))
        raise redis.ConnectionError(f"no sentinel says where {self._name} is: {'; '.join(causes)}")


@dataclass
class Route:
    """What the connections of one process share, so that they change to a new primary together."""

    url: RedisUrl
    sentinels: Sentinels | None
    met_replica: float = -inf
    """When one of them last found itself at a replica."""


class PrimaryConnection(redis.connection.AbstractConnection):
    """A mix-in for redis-py's connections. A pool calls `connect` each time that it lends one."""

    host: str
    port: int

    def __init__(self, *, route: Route, **options: Any) -> None:
        self._route, self._opened = route, -inf
        super().__init__(**options)

    @property
    def is_outdated(self) -> bool:
        if self._opened < max(time.monotonic() - LIFETIME_SECONDS, self._route.met_replica):
            return True
        return self._route.sentinels is not None and self._route.sentinels.primary() != (self.host, self.port)

    def connect(self) -> None:
        if self._sock and not self.is_outdated:
            # The embedded Redis is spared a question before each command. It has no replica.
            if isinstance(self, redis.UnixDomainSocketConnection):
                return
            with suppress(redis.ConnectionError):
                self._require_primary()
                return
        self.disconnect()
        if self._route.sentinels:
            self.host, self.port = self._route.sentinels.primary()
        self._opened = time.monotonic()
        super().connect()
        self._require_primary()

    def _require_primary(self) -> None:
        # Unlike ROLE and INFO, HELLO is open to every user. A proxy may not know it.
        with suppress(ResponseError):
            self.send_command("HELLO", 2)
            reply = self.read_response()
            if dict(zip(reply[::2], reply[1::2], strict=True)).get(b"role") == b"replica":
                self._route.met_replica = time.monotonic()
                self.disconnect()
                raise redis.ConnectionError("the address leads to a replica, and not to the primary")


def connection_pool(url: str, *bases: type, **options: Any) -> BlockingConnectionPool:
    """Make a pool, without connecting. Its connections also derive from `bases`, which get `options`."""
    route = _route_of(url)
    options = route.url.options | options
    kind = options.pop("connection_class", redis.Connection)
    connection_class = type(kind.__name__, (*bases, PrimaryConnection, kind), {})
    return BlockingConnectionPool(connection_class=connection_class, route=route, **options)


@cache
def _route_of(url: str) -> Route:
    parsed = read_url(url)
    return Route(parsed, Sentinels(parsed) if parsed.sentinels else None)
