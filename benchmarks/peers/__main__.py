"""Time Stan, PyMC with nutpie, and NumPyro on the posterior's model, beside hazprobe.

uv run --group peers python -m benchmarks.peers ERUPTIONS VOLCANOES
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from importlib.metadata import version
from pathlib import Path

from hazprobe_cli.main import use_one_thread

use_one_thread()  # As in a worker, and before numpy loads.

from benchmarks import in_process, workloads  # noqa: E402
from benchmarks.peers.comparison import compare  # noqa: E402
from benchmarks.publishing import hardware, publish  # noqa: E402
from benchmarks.rows import duration, speed_up  # noqa: E402
from benchmarks.unit import median_seconds  # noqa: E402
from hazprobe.processes.examples import TABLE_1  # noqa: E402


def _lines(pair: workloads.Pair) -> Iterator[str]:
    contests = [
        ("Table 1", workloads.request_of(TABLE_1), 0.001, 5000),
        ("GVP VEI 2, five periods", workloads.request_of(workloads.VEI_2_FIVE_PERIODS, pair), 0.01, 20),
    ]
    yield (
        "| work | sampler | 4 × 1,000 draws | their error | error of 4 × 10,000 "
        "| to our accuracy, extrapolated | over ours |"
    )
    yield "|---" * 7 + "|"
    targets = []
    with tempfile.TemporaryDirectory() as folder:
        for work, request, tolerance, least in contests:
            ours = median_seconds(partial(in_process.summaries, request), 21, time.process_time)
            for peer in compare(request, tolerance, Path(folder)):
                factor = peer.seconds_to_tolerance / ours
                yield (
                    f"| {work} | {peer.name} | {duration(peer.seconds)} | {peer.error:.3f} sd "
                    f"| {peer.long_run_error:.3f} sd | {duration(peer.seconds_to_tolerance)} "
                    f"| {factor:,.0f} times |"
                )
                if peer.name == "Stan":
                    targets.append(speed_up(f"{work}, against Stan at {tolerance} sd", factor, least))
    yield from ("", "| work | measured | target | met |", "|---|---|---|---|")
    yield from (row.markdown() for row in targets)
    versions = ", ".join(f"{name} {version(name)}" for name in ("cmdstanpy", "pymc", "nutpie", "numpyro"))
    yield from ("", f"With {versions}, on {hardware()}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.peers", description=__doc__.splitlines()[0])
    parser.add_argument("eruptions", type=Path)
    parser.add_argument("volcanoes", type=Path)
    options = parser.parse_args()
    sys.exit(publish(_lines((options.eruptions, options.volcanoes))))
