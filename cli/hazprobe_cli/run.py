"""`hazprobe run`: one job in this process, with no Redis."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hazprobe.errors import InputError
from hazprobe_jobs.execution import encode, prepare_job, read_execution, run_job
from hazprobe_jobs.processes.registry import PROCESSES
from hazprobe_jobs.settings import load_limits
from hazprobe_jobs.uploads import Upload, Uploads


def run(arguments: Sequence[str]) -> int:
    options = _parser().parse_args(arguments)
    load_limits()
    process = PROCESSES[options.process]
    uploads: Uploads = {
        part: [_read(name) for name in names]
        for part in process.file_parts
        if (names := getattr(options, part))
    }
    job = prepare_job(process, _inputs(options.inputs), uploads)
    sys.stdout.buffer.write(encode(run_job(process, job)) + b"\n")
    sys.stdout.flush()
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="hazprobe run", description="Run one job in this process, and print its result as JSON."
    )
    choices = parser.add_subparsers(dest="process", required=True, metavar="PROCESS")
    for process in PROCESSES.values():
        command = choices.add_parser(
            process.id, help=_literal(process.title), description=process.description
        )
        command.add_argument(
            "inputs",
            nargs="?",
            metavar="INPUTS.json",
            help="the inputs, or a whole request body; - reads standard input",
        )
        for name, part in process.file_parts.items():
            command.add_argument(
                f"--{name.replace('_', '-')}",
                dest=name,
                action="extend",
                nargs="+" if part.repeatable else 1,
                metavar="FILE",
                help=_literal(part.description),
            )
    return parser


def _literal(help_text: str) -> str:
    return help_text.replace("%", "%%")


def _inputs(name: str | None) -> dict[str, Any]:
    if name is None:
        return {}
    file = Upload("standard input", sys.stdin.buffer.read()) if name == "-" else _read(name)
    return read_execution(file.content, file.name, bare=True).inputs


def _read(name: str) -> Upload:
    try:
        return Upload(Path(name).name, Path(name).read_bytes())
    except OSError as error:
        raise InputError.at(name, f"cannot be read: {error.strerror}") from None
