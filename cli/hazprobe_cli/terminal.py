"""What a person at a terminal sees of a job."""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.text import Text

from hazprobe_cli.printable import printable


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Gives a function that takes a percentage. Nothing is drawn unless standard error is a terminal."""
    columns = TextColumn(title), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    with Progress(
        *columns, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()
    ) as bar:
        task = bar.add_task(title, total=None)
        yield lambda percent: bar.update(task, completed=percent, total=100 if percent else None)


def show_summary(result_json: bytes, written: Sequence[Path]) -> None:
    result, console = json.loads(result_json), Console()
    console.print(Text(printable(result["summary"])))
    for warning in result["warnings"]:
        console.print(
            Text.assemble(
                (f"\nWarning, {printable(warning['code'])}: ", "bold yellow"), printable(warning["message"])
            )
        )
    hint = "Add --json for the whole result, or --report out.html for its figures."
    last_line = f"Wrote {' and '.join(map(str, written))}." if written else hint
    console.print(Text(f"\n{printable(last_line)}", "dim"), soft_wrap=True)
