"""`hazprobe run`: one job, in this process or on a service."""

import argparse
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hazprobe.errors import InputError
from hazprobe.processes.arguments import read_inputs, read_uploads
from hazprobe.processes.definition import AnyProcess
from hazprobe.processes.execution import encode
from hazprobe.processes.registry import PROCESSES
from hazprobe.processes.rendering import render_report, render_table
from hazprobe.uploads import Upload
from hazprobe_cli.client import Client, Job
from hazprobe_cli.input_flags import add_input_flags, with_flags
from hazprobe_cli.printable import printable
from hazprobe_cli.terminal import progress_bar, show_summary
from hazprobe_jobs.settings import load_limits

_EXIT_CODES = (
    "Exit codes: 0, a result, whatever its verdict; 1, the job failed; 2, bad input; "
    "3, the service could not be reached or refused."
)


@dataclass(frozen=True)
class _LocalJob:
    process_id: str
    result: bytes

    def result_json(self) -> bytes:
        return self.result

    def report(self) -> bytes:
        return render_report(self.process_id, self.result).encode()

    def table(self) -> bytes:
        return render_table(self.process_id, self.result)


def run(arguments: Sequence[str]) -> int:
    options = _parser().parse_args(arguments)
    load_limits()
    process = PROCESSES[options.process]
    for names in filter(None, (getattr(options, part) for part in process.file_parts)):
        # A flag that takes several files also takes an INPUTS.json that comes right after them.
        if not options.inputs and len(names) > 1 and names[-1].lower().endswith(".json"):
            options.inputs = names.pop()
    files = {part: names for part in process.file_parts if (names := getattr(options, part))}
    _check_outputs(
        [options.report, options.table], [options.inputs, *(n for ns in files.values() for n in ns)]
    )
    source = Upload("standard input", sys.stdin.buffer.read()) if options.inputs == "-" else options.inputs
    inputs = with_flags(process, read_inputs(source), options)
    if options.url is None:
        with progress_bar(process.id) as show:
            result = process.run(process.prepare(inputs, read_uploads(files)), show)
        _deliver(_LocalJob(process.id, encode(result)), options)
    else:
        with Client(options.url, os.environ.get("HAZPROBE_API_KEY"), patience=options.patience) as client:
            with progress_bar(process.id) as show:
                job = _run_remotely(client, process, inputs, files, show)
            _deliver(job, options)
    return 0


def _run_remotely(
    client: Client,
    process: AnyProcess,
    inputs: Mapping[str, Any],
    files: Mapping[str, list[str]],
    show: Callable[[float], None],
) -> Job:
    job = client.submit(process.id, inputs, **files)
    print(printable(f"hazprobe: job {job.id}"), file=sys.stderr, flush=True)
    try:
        return job.wait(show if sys.stderr.isatty() else None)
    except KeyboardInterrupt:
        job.delete()
        raise


def _check_outputs(outputs: Sequence[Path | None], inputs: Sequence[str | None]) -> None:
    """Before the work is done, and so that no input is ever written over."""
    taken = [Path(name) for name in inputs if name]
    for path in filter(None, outputs):
        if any(
            path.resolve() == other.resolve() or (path.exists() and other.exists() and path.samefile(other))
            for other in taken
        ):
            raise InputError.at(str(path), "is another file of this job too; choose another name")
        if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
            raise InputError.at(str(path), "cannot be written; name a file in a folder that exists")
        taken.append(path)


def _deliver(job: Job | _LocalJob, options: argparse.Namespace) -> None:
    """The files come first, since a pipe's reader may leave early."""
    result = job.result_json()
    for path, content in ((options.report, job.report), (options.table, job.table)):
        if path:
            try:
                path.write_bytes(content())
            except OSError as error:
                raise InputError.at(str(path), f"cannot be written: {error.strerror}") from None
    if sys.stdout.isatty() and not options.json:
        show_summary(result, [path for path in (options.report, options.table) if path])
    else:
        sys.stdout.buffer.write(result + b"\n")
        sys.stdout.flush()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="hazprobe run",
        description="Run one job. A terminal gets the finding; a pipe or a file, the whole result as JSON.",
        epilog=_EXIT_CODES,
    )
    choices = parser.add_subparsers(dest="process", required=True, metavar="PROCESS")
    for process in PROCESSES.values():
        command = choices.add_parser(
            process.id, help=_literal(process.title), description=process.description, epilog=_EXIT_CODES
        )
        command.add_argument(
            "inputs",
            nargs="?",
            metavar="INPUTS.json",
            help="the inputs, or a whole request body; - reads standard input",
        )
        files = command.add_argument_group("files")
        for name, part in process.file_parts.items():
            files.add_argument(
                f"--{name.replace('_', '-')}",
                dest=name,
                action="extend",
                nargs="+" if part.repeatable else 1,
                metavar="FILE",
                help=_literal(part.description),
            )
        add_input_flags(command, process)
        _add_delivery_flags(command)
    return parser


def _add_delivery_flags(command: argparse.ArgumentParser) -> None:
    output = command.add_argument_group("output")
    output.add_argument("--report", type=Path, metavar="OUT.html", help="write the report")
    output.add_argument("--table", type=Path, metavar="OUT.csv", help="write the main table")
    output.add_argument("--json", action="store_true", help="print the whole result on a terminal too")
    service = command.add_argument_group(
        "service", "Its key, if it needs one, is read from HAZPROBE_API_KEY."
    )
    service.add_argument("--url", help="run the job there, and not in this process")
    service.add_argument(
        "--patience", type=float, default=20, metavar="SECONDS", help="wait out an outage this long (20)"
    )


def _literal(help_text: str) -> str:
    return help_text.replace("%", "%%")
