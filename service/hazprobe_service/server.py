"""The application on uvicorn."""

import signal
import socket
import sys

import structlog
import uvicorn
from fastapi import FastAPI

from hazprobe_jobs.settings import Settings
from hazprobe_service.app import create_app

SHUTDOWN_SECONDS = 5
KEEP_ALIVE_SECONDS = 75  # longer than clients and proxies keep a connection, so that they close it first

log = structlog.get_logger("hazprobe.api")


class _Server(uvicorn.Server):
    def __init__(self, app: FastAPI) -> None:
        config = uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        )
        super().__init__(config)
        self._app = app

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # Long polls answer now, and are not cut off later.
        self._app.state.backend.is_stopping = True
        await super().shutdown(sockets)


def run_api(settings: Settings, listener: socket.socket) -> None:
    """Serve until SIGTERM or Ctrl-C."""
    log.info("API starting", host=settings.host, port=settings.port)
    # Once it has stopped, uvicorn raises the signal again.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    _Server(create_app(settings)).run([listener])
