"""`hazprobe serve`: start Redis, the worker and the API, restart any that dies, and stop them in order."""

import signal
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack

import structlog

from hazprobe_cli.embedded_redis import cause_of_death, embedded_redis
from hazprobe_cli.probes import answers, own_address
from hazprobe_cli.supervision import Part
from hazprobe_jobs.settings import Settings, SetupError
from hazprobe_service.listener import bind

ROUND_SECONDS = 0.1
EXIT_SECONDS = 5

log = structlog.get_logger("hazprobe.serve")


def launch(settings: Settings) -> None:
    signals: list[int] = []
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup is honoured
            signal.signal(number, lambda received, _: signals.append(received))

    with ExitStack() as stack:
        store = [] if settings.redis_url else [stack.enter_context(embedded_redis(settings))]
        with bind(settings) as trial:
            host = trial.getsockname()[0]
        users = [Part(name, [sys.executable, sys.argv[0], name]) for name in ("worker", "api")]
        try:
            _supervise([*store, *users], own_address(host), settings, signals)
        finally:
            log.info("stopping")
            _stop(users, settings.shutdown_seconds + EXIT_SECONDS, signals)
            _stop(store, EXIT_SECONDS, signals)


def _supervise(parts: Sequence[Part], host: str, settings: Settings, signals: list[int]) -> None:
    is_ready = False
    while not signals:
        for part in parts:
            if (code := part.collect()) is not None:
                cause = cause_of_death(settings) if part.name == "redis" else "the log above says why"
                if code > 0 and not is_ready:
                    raise SetupError(f"{part.name} could not start; {cause}")
                log.warning(
                    "part died", part=part.name, exit_code=code, cause=cause if code > 0 else "a signal"
                )
            if pid := part.start_if_due():
                log.info("part started", part=part.name, pid=pid)
        if not is_ready and (is_ready := answers(host, settings.port, "/health", seconds=1)):
            url = f"http://{f'[{host}]' if ':' in host else host}:{settings.port}"
            data = {} if settings.redis_url else {"data": str(settings.data_dir)}
            log.info("ready", url=url, docs=f"{url}/docs", **data)
        time.sleep(ROUND_SECONDS)


def _stop(parts: Sequence[Part], seconds: float, signals: list[int]) -> None:
    """Ask, wait, then insist. A second Ctrl-C cuts the wait short."""
    for part in parts:
        part.ask_to_stop()
    deadline = time.monotonic() + seconds
    while any(part.is_running for part in parts) and time.monotonic() < deadline:
        if signals.count(signal.SIGINT) > 1:
            break
        time.sleep(ROUND_SECONDS / 2)
    for part in parts:
        part.kill()
