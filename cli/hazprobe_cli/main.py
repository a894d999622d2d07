"""The hazprobe command. Each subcommand imports what it needs, so that `--help` is quick."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from hazprobe.errors import HazprobeError, InputError
from hazprobe_cli.errors import ServiceError
from hazprobe_cli.printable import printable

FAILED, BAD_INPUT, NO_SERVICE, INTERRUPTED = 1, 2, 3, 130
THREAD_SETTINGS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    use_one_thread()
    try:
        return _dispatch(arguments)
    except InputError as error:
        for location, message in error.problems:
            print(printable(f"hazprobe: {location}: {message}"), file=sys.stderr)
        return BAD_INPUT
    except HazprobeError as error:
        print(printable(f"hazprobe: {error}"), file=sys.stderr)
        return NO_SERVICE if isinstance(error, ServiceError) else FAILED
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE


def use_one_thread() -> None:
    """Call before numpy loads. Jobs run side by side, and a sum must not depend on the number of cores."""
    os.environ.update(dict.fromkeys(THREAD_SETTINGS, "1"))


def _dispatch(arguments: Sequence[str]) -> int:
    if arguments and arguments[0] in ("run", "rerun", "jobs", "files"):
        from hazprobe_cli.files_command import files
        from hazprobe_cli.jobs_command import jobs
        from hazprobe_cli.run import rerun, run

        return {"run": run, "rerun": rerun, "jobs": jobs, "files": files}[arguments[0]](arguments[1:])
    options = _parser().parse_args(arguments)

    from hazprobe_cli import commands

    match options.command:
        case "serve":
            return commands.serve()
        case "api":
            return commands.check_api() if options.check else commands.api()
        case "worker":
            return commands.check_worker() if options.check else commands.worker()
        case "backup":
            return commands.backup(options.file)
        case "restore":
            return commands.restore(options.file)
        case _:
            return commands.openapi()


class _ShowVersion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object) -> None:
        from importlib.metadata import version

        print(f"hazprobe {version('hazprobe')}")
        parser.exit()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="hazprobe",
        description="Fit and test probabilistic natural-hazard models.",
        epilog="Settings are environment variables: HAZPROBE_HOST, HAZPROBE_PORT, HAZPROBE_WORKERS, "
        "HAZPROBE_DATA_DIR, HAZPROBE_REDIS_URL, HAZPROBE_API_KEYS, and others in docs/deployment.md.",
    )
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add(name: str, purpose: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=purpose, description=purpose)

    add("serve", "start Redis, the workers and the API, and keep them running")
    add("run", "run one job, in this process or on a service")
    add("rerun", "run a service's job again, with some inputs or files changed")
    add("jobs", "list or delete jobs on a service")
    add("files", "store, list, read or delete files on a service")
    add("api", "start the API alone").add_argument(
        "--check", action="store_true", help="start nothing; succeed if the API on this machine answers"
    )
    add("worker", "start a worker alone").add_argument(
        "--check", action="store_true", help="start nothing; succeed if a worker on this machine is up"
    )
    add(
        "backup", "copy the jobs and their files to a new file, whether or not `serve` is running"
    ).add_argument("file", type=Path, metavar="FILE.tgz")
    add("restore", "unpack a backup into a data folder that has no jobs").add_argument(
        "file", type=Path, metavar="FILE.tgz"
    )
    add("openapi", "print the API's OpenAPI document")
    return parser
