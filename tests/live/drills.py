"""The hazprobe command, with ways to hold and to wreck a job. Everything else is the product's own.

Each part of every process notes its start in the file `starts` of DRILL_FOLDER, and then waits for as
long as a file `hold` or `hold-<part>` is there. The added process `drill` misbehaves as it is told.
While `hold-writing` is there, no file gets its second piece. While `few-draws` is, chains are short.
"""

import ctypes
import os
import random
import signal
import sys
import time
from contextlib import nullcontext
from dataclasses import replace
from functools import cache
from pathlib import Path
from runpy import run_path
from typing import Literal

from hazprobe.errors import ComputationError
from hazprobe.processes.definition import FilePart, Process
from hazprobe.processes.registry import PROCESSES
from hazprobe.reports.page import Finding, Page, Scope
from hazprobe.results.result import Result
from hazprobe.schema import Model
from hazprobe_cli.main import main
from hazprobe_jobs.store.contents import Contents

FOLDER = Path(os.environ["DRILL_FOLDER"])


class Drill(Model):
    name: str = "drill"
    parts: int = 1
    act: Literal["work", "kill-child", "kill-worker", "hang", "crash", "refuse", "hoard"] = "work"
    gate: str | None = None
    """Each part waits until a file of this name is in the folder."""
    locked_seconds: int = 0
    """Spent in one call that holds the GIL."""
    result_bytes: int = 0
    """Random ones, so that compression leaves as many."""
    events_bytes: int = 0
    ballast: str = ""
    files: list[tuple[str, str, int]] = []


class DrillPart(Model):
    number: float


class DrillResult(Result):
    numbers: list[float]
    filler: str

    def table_rows(self):
        return [{"number": number} for number in self.numbers]


def wait_while(condition):
    while condition():
        time.sleep(0.02)


def note_start(name, part):
    with (FOLDER / "starts").open("a") as starts:
        starts.write(f"{name} {part} {os.getpid()}\n")


def read(request, uploads, ready):
    if "note" in uploads:
        (FOLDER / "reading").write_text(str(os.getpid()))
        wait_while((FOLDER / "hold-reading").exists)
    return [(part, file.name, len(file.content)) for part in uploads for file in uploads[part]]


def compute(job, part):
    wait_while(lambda: job.gate and not (FOLDER / job.gate).exists())
    ctypes.PyDLL(None).sleep(job.locked_seconds)
    match job.act:
        case "kill-child":
            os.kill(os.getpid(), signal.SIGKILL)
        case "kill-worker":
            os.kill(os.getppid(), signal.SIGKILL)
            signal.pause()
        case "hang":
            signal.pause()
        case "crash":
            raise ZeroDivisionError("a private detail")
        case "refuse":
            raise ComputationError("The integral did not settle.")
        case "hoard":
            bytearray(2**60)
    return DrillPart(number=random.Random(part.number).random())


def merge(job, parts):
    result = DrillResult(
        summary="",
        warnings=[],
        settings=job.model_dump(),
        numbers=[part.number for part in parts],
        filler=random.Random(0).randbytes(job.result_bytes).hex(),
    ).stating(["Drilled."])
    if job.events_bytes:
        result.add_output("events.csv", random.Random(job.events_bytes).randbytes(job.events_bytes))
    return result


def page(result):
    note_start(f"{result.settings['name']}-report", 0)
    wait_while((FOLDER / f"hold-{result.settings['name']}-report").exists)
    return Page("Drill", Finding("estimate", "Drill", result.summary, ""), Scope("Drill", []), [], "")


@cache
def short_chains():
    return run_path(str(Path(__file__).parents[1] / "processes" / "dated" / "few_draws.py"))["few_draws"]


def chains():
    return short_chains()() if (FOLDER / "few-draws").exists() else nullcontext()


def watched(process):
    def compute_when_free(job, part):
        index = part.number
        note_start(job.name if isinstance(job, Drill) else process.id, index)
        wait_while(lambda: (FOLDER / "hold").exists() or (FOLDER / f"hold-{index}").exists())
        with chains():
            return process.compute(job, part)

    def merge(job, parts):
        with chains():
            return process.merge(job, parts)

    return replace(process, compute=compute_when_free, merge=merge)


def write_piece_when_free(self, name, piece, write=Contents.write_piece):
    wait_while(lambda: name.endswith("/1") and (FOLDER / "hold-writing").exists())
    write(self, name, piece)


def die_before_publishing_once():
    from hazprobe_jobs.store.broker import Publisher

    def publish_or_die(self, offers, publish=Publisher.publish):
        if (FOLDER / "die-before-publishing").exists():
            (FOLDER / "die-before-publishing").unlink()
            os.kill(os.getpid(), signal.SIGKILL)
        publish(self, offers)

    Publisher.publish = publish_or_die


PROCESSES["drill"] = Process(
    id="drill",
    title="Drill",
    description="Misbehaves on request.",
    example={},
    file_parts={"note": FilePart("One file."), "sheets": FilePart("Any files.", repeatable=True)},
    request_model=Drill,
    job_model=Drill,
    part_model=DrillPart,
    result_model=DrillResult,
    read=read,
    start=lambda request, files: request.model_copy(update={"files": files}),
    plan=lambda job: job.parts,
    compute=compute,
    merge=merge,
    page=page,
)
PROCESSES.update({name: watched(process) for name, process in PROCESSES.items()})
Contents.write_piece = write_piece_when_free

if __name__ == "__main__":
    if sys.argv[1:] == ["api"]:
        die_before_publishing_once()
    sys.exit(main())
