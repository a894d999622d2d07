"""A copy of Redis's log, rewritten so that it holds what is there now and nothing that was deleted."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import redis

from hazprobe_cli.embedded_redis import embedded_redis
from hazprobe_jobs.settings import Settings, SetupError
from hazprobe_jobs.store.database import Database
from hazprobe_jobs.store.remains import clear_remains

ROUND_SECONDS = 0.02
PATIENCE_SECONDS = 600


def compact(folder: Path) -> set[str]:
    """Rewrite the log in a data folder that nobody else uses. Returns the ids of the files that it needs."""
    settings = Settings(data_dir=folder, redis_url=None)
    database = Database(f"{settings.store_url}?socket_timeout={PATIENCE_SECONDS}")

    def wait_for(condition: Callable[[], object]) -> None:
        while server.is_running:
            with suppress(redis.ConnectionError):
                if condition():
                    return
            time.sleep(ROUND_SECONDS)
        raise failure()

    def is_at_rest() -> bool:
        state = database.info("persistence")
        return not (state["loading"] or state["aof_rewrite_in_progress"] or state["aof_rewrite_scheduled"])

    def failure() -> SetupError:
        said = "".join((folder / "redis" / "redis.log").read_text().splitlines()[-1:])
        return SetupError(
            f"Redis could not rewrite a copy of the jobs in {folder.parent}. It needs the memory and the "
            f"disk for one; TMPDIR names another folder. Its last words: {said}"
        )

    with embedded_redis(settings) as server:
        server.start_if_due()
        try:
            wait_for(lambda: database.redis.config_set("auto-aof-rewrite-percentage", 0))
            wait_for(is_at_rest)
            database.redis.config_set("appendfsync", "no")
            file_ids = clear_remains(database)
            database.redis.bgrewriteaof()
            wait_for(is_at_rest)
            if database.info("persistence")["aof_last_bgrewrite_status"] != "ok":
                raise failure()
        except redis.RedisError:
            raise failure() from None
        finally:
            server.kill()
    return file_ids
