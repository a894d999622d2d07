"""The Celery worker: one prefork pool, and its keeper."""

import logging
import secrets
import socket
import warnings
from typing import Any

import structlog
from celery import signals
from celery.exceptions import SecurityWarning
from celery.worker.consumer import Consumer
from celery.worker.state import maybe_shutdown

from hazprobe_jobs.logs import configure_logging
from hazprobe_jobs.settings import Settings, load_settings
from hazprobe_jobs.store.broker import QUEUE, celery_app
from hazprobe_worker.idle import release_when_idle
from hazprobe_worker.keeper import Keeper

RECYCLE_KIBIBYTES = 2**20
RECONNECT_SECONDS = 0.5

log = structlog.get_logger("hazprobe.worker")


class PromptConsumer(Consumer):
    """Reconnects for ever at a steady pace. Celery's own pauses grow to half a minute."""

    def ensure_connected(self, conn: Any) -> Any:
        def report(error: Exception, _pause: float) -> None:
            if not causes:
                log.warning("waiting for Redis", error=str(error))
                causes.append(error)

        causes: list[Exception] = []
        pause = RECONNECT_SECONDS
        return conn.ensure_connection(
            report, interval_start=pause, interval_step=0, interval_max=pause, callback=maybe_shutdown
        )


@signals.setup_logging.connect
def _use_own_logging(**_: object) -> None:
    configure_logging(load_settings().log_level)
    # The keeper reports a dead child, with its job. The pool's own lines would only repeat that.
    logging.getLogger("multiprocessing").addHandler(logging.NullHandler())
    logging.getLogger("celery.worker.request").addFilter(
        lambda line: "WorkerLostError" not in line.getMessage()
    )


def run_worker(settings: Settings) -> int:
    """Work until SIGTERM, and return the exit code."""
    # As root, Celery advises an option that this command does not have.
    warnings.simplefilter("ignore", SecurityWarning)
    app = celery_app(settings.store_url)
    app.conf.update(
        include=[__name__, "hazprobe_worker.steps"],
        # Messages are acknowledged on receipt; leases, not Celery, bring lost work back.
        task_acks_late=False,
        worker_disable_prefetch=True,
        worker_prefetch_multiplier=1,
        worker_enable_prefetch_count_reduction=False,
        worker_enable_remote_control=False,
        worker_cancel_long_running_tasks_on_connection_loss=True,  # concerns late acknowledgement only
        worker_lost_wait=0.1,
        worker_proc_alive_timeout=60,
        worker_max_memory_per_child=RECYCLE_KIBIBYTES,
        broker_connection_retry_on_startup=True,
        worker_consumer=f"{__name__}:{PromptConsumer.__name__}",
        broker_channel_error_retry=True,
    )
    app.set_current()
    name = f"{secrets.token_hex(4)}@{socket.gethostname()}"
    keeper = Keeper(settings, name)
    release_when_idle(settings, name)

    def on_ready(**_: object) -> None:
        log.info("worker ready", worker=name, slots=settings.workers)
        keeper.start()

    signals.worker_ready.connect(on_ready, weak=False)
    signals.worker_shutting_down.connect(lambda **_: keeper.stop(), weak=False)
    worker = app.Worker(
        hostname=name,
        pool_cls="prefork",
        concurrency=settings.workers + 1,  # and the spare slot
        queues=[QUEUE],
        quiet=True,
        redirect_stdouts=False,
        without_mingle=True,
        without_gossip=True,
        without_heartbeat=True,
    )
    worker.start()
    keeper.stop()
    if keeper.is_alive():
        keeper.join()
    return worker.exitcode or 0
