"""Measure every speed target in one run, and print the table.

uv run python -m benchmarks --gvp ERUPTIONS VOLCANOES
"""

import argparse
import runpy
import sys
from collections.abc import Iterator
from pathlib import Path

from hazprobe_cli.main import use_one_thread

use_one_thread()  # As in a worker, and before numpy loads.

from benchmarks import in_process, workloads  # noqa: E402
from benchmarks.activity.second_question import second_question_rows  # noqa: E402
from benchmarks.groups import group_rows  # noqa: E402
from benchmarks.large_files import large_file_rows  # noqa: E402
from benchmarks.memory import memory_rows  # noqa: E402
from benchmarks.publishing import hardware, publish  # noqa: E402
from benchmarks.rows import Row, duration  # noqa: E402
from benchmarks.served import served_rows  # noqa: E402
from benchmarks.unit import median_seconds, table_1_means  # noqa: E402


def _lines(options: argparse.Namespace) -> Iterator[str]:
    grid = runpy.run_path(options.unit)["means"] if options.unit else table_1_means
    unit = median_seconds(grid, 200)
    pairs = [tuple(pair) for pair in options.gvp]
    first = pairs[0] if pairs else None
    yield from (
        f"B = {duration(unit)} on {hardware()}.",
        "",
        "| work | measured | target | met |",
        "|---|---|---|---|",
    )
    for rows in (
        in_process.posterior_rows(unit, first),
        group_rows(unit, first),
        in_process.ontological_rows(unit),
        second_question_rows(unit, *first) if first else (),
        served_rows(unit, pairs, options.new_zealand),
        large_file_rows(),
        memory_rows(),
    ):
        yield from map(Row.markdown, rows)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__.splitlines()[0])
    parser.add_argument(
        "--gvp",
        nargs=2,
        type=Path,
        action="append",
        default=[],
        metavar=("ERUPTIONS", "VOLCANOES"),
        help="the Smithsonian's two lists; further pairs are timed as uploads only",
    )
    parser.add_argument(
        "--new-zealand", type=Path, metavar="FOLDER", help=f"with {', '.join(workloads.NEW_ZEALAND_FILES)}"
    )
    parser.add_argument(
        "--unit", metavar="SCRIPT", help="take B from this script's means(), not from unit.py"
    )
    options = parser.parse_args()
    return publish(_lines(options))


if __name__ == "__main__":
    sys.exit(main())
