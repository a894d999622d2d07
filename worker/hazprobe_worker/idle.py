"""A child that is idle says so now and then, since a failover can lose the news that it has finished.

The new primary would else hold the step for that child, on a lease that is renewed, until the time limit.
"""

import os
import threading
import time
from contextlib import suppress

from celery import signals
from redis import RedisError

from hazprobe_jobs.settings import Settings
from hazprobe_jobs.store.leases import Leases


def release_when_idle(settings: Settings, worker: str) -> None:
    """Call in the main process, before it forks."""
    busy = threading.Lock()

    def keep_releasing() -> None:
        leases = None
        while True:
            time.sleep(settings.lease_seconds)
            leases = leases or Leases(settings, worker)
            with busy, suppress(RedisError):
                leases.release(os.getpid(), blamed=False)

    signals.worker_process_init.connect(
        lambda **_: threading.Thread(target=keep_releasing, name="idle", daemon=True).start(), weak=False
    )
    signals.task_prerun.connect(lambda **_: busy.acquire(), weak=False)
    signals.task_postrun.connect(lambda **_: busy.release(), weak=False)
