"""The subcommands that start, describe or back up the service."""

import json
import socket
from pathlib import Path

from hazprobe_cli.printable import printable
from hazprobe_jobs.logs import configure_logging
from hazprobe_jobs.settings import Settings, SetupError, load_settings
from hazprobe_service.listener import bind

CHECK_SECONDS = 5


def serve() -> int:
    from hazprobe_cli.launcher import launch

    settings = _set_up()
    launch(settings)
    return 0


def api() -> int:
    settings = _set_up()
    with bind(settings) as listener:
        _require_store(settings)
        from hazprobe_service.server import run_api

        run_api(settings, listener)
    return 0


def worker() -> int:
    settings = _set_up()
    _require_store(settings)
    from hazprobe_worker.app import run_worker

    return run_worker(settings)


def check_api() -> int:
    from hazprobe_cli.probes import answers, own_address

    settings = load_settings()
    if not answers(own_address(settings.host), settings.port, "/live", CHECK_SECONDS):
        raise SetupError(f"no API answers on {settings.host}, port {settings.port}")
    return 0


def check_worker() -> int:
    from redis import RedisError

    from hazprobe_jobs.store.database import Database
    from hazprobe_jobs.store.statistics import live_workers

    try:
        workers = live_workers(Database(load_settings().store_url))
    except RedisError as error:
        raise SetupError(f"Redis does not answer: {error}") from None
    if not any(name.endswith(f"@{socket.gethostname()}") for name in workers):
        raise SetupError("no worker on this machine is up")
    return 0


def backup(file: Path) -> int:
    from hazprobe_cli.backups import write_backup

    settings = _with_data_folder()
    write_backup(settings, file)
    print(printable(f"Copied the jobs in {settings.data_dir}, and their files, to {file}."))
    return 0


def restore(file: Path) -> int:
    from hazprobe_cli.backups import restore_backup

    settings = _with_data_folder()
    restore_backup(file, settings)
    print(printable(f"Restored the jobs to {settings.data_dir}. Start `hazprobe serve` on it."))
    return 0


def _with_data_folder() -> Settings:
    settings = load_settings()
    if settings.redis_url:
        raise SetupError(
            "HAZPROBE_REDIS_URL is set, so the jobs are not in a data folder; back up that Redis"
        )
    return settings


def openapi() -> int:
    from hazprobe_service.app import create_app
    from hazprobe_service.openapi import openapi_document

    print(json.dumps(openapi_document(create_app(load_settings())), indent=2))
    return 0


def _set_up() -> Settings:
    settings = load_settings()
    configure_logging(settings.log_level)
    return settings


def _require_store(settings: Settings) -> None:
    if not settings.redis_url and not settings.has_private_socket_folder:
        raise SetupError("set HAZPROBE_REDIS_URL, or use `hazprobe serve`, which brings its own Redis")
