"""Kombu's Redis transport, on the store's own connections and within the store's own keys."""

from typing import Any

from kombu.transport import redis as kombu_redis

from hazprobe_jobs.store.connections import connection_pool


class Watched:
    """Tells the event loop that a connection has closed, as kombu's own connections do."""

    def __init__(self, *, channel: Any, **options: Any) -> None:
        self._channel = channel
        super().__init__(**options)

    def disconnect(self, *arguments: Any, **options: Any) -> None:
        super().disconnect(*arguments, **options)  # type: ignore[misc]
        if self._channel._registered:
            self._channel._on_connection_disconnect(self)


class Channel(kombu_redis.Channel):
    # Kombu would note each message in keys that all Celery applications share, and requeue what it found
    # there, whoever's it was. Here the reaper offers a lost step again.
    ack_emulation = False
    do_restore = False
    keyprefix_queue = "hazprobe:binding:%s"
    keyprefix_binding_permanent = "hazprobe:binding-permanent:%s"
    keyprefix_binding_deadlines = "hazprobe:binding-deadlines"

    def _get_pool(self: Any, asynchronous: bool = False) -> Any:
        url = self.connection.client.transport_options["url"]
        return connection_pool(url, Watched, channel=self) if asynchronous else connection_pool(url)

    def _brpop_read(self: Any, **options: Any) -> Any:
        """The consumer never gives its connection back to the pool. Kombu opens a closed one again."""
        try:
            return super()._brpop_read(**options)  # type: ignore[misc]
        finally:
            if self.client.connection.is_outdated:
                self.client.connection.disconnect()


class Transport(kombu_redis.Transport):
    Channel = Channel
