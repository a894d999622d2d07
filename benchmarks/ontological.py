"""Time and memory of `ontological-test` on a made-up network.

python benchmarks/ontological.py --branches 5000 --sites 200 --levels 20
"""

import argparse
import resource
import subprocess
import sys
import time
from dataclasses import dataclass
from typing import Any

import numpy as np

from hazprobe.processes.hazard import ONTOLOGICAL_TEST as PROCESS

THRESHOLD = 0.1


def synthetic_inputs(
    branches: int, sites: int, levels: int, *, years: int = 50, seed: int = 0
) -> dict[str, Any]:
    """Power-law curves of 50-year probabilities, and counts drawn from the first branch."""
    rng = np.random.default_rng(seed)
    shaking = np.geomspace(0.08, 2, levels)
    scales, slopes = rng.lognormal(0, 0.5, branches), rng.uniform(1.5, 2.2, (branches, 1))
    curves, observations = [], []
    for site in range(sites):
        at_threshold = rng.uniform(0.002, 0.02) * scales * rng.lognormal(0, 0.1, branches)
        rates = at_threshold[:, None] * (shaking / THRESHOLD) ** -slopes
        place = {"lon": site % 300 / 2, "lat": site // 300 / 5}
        curves.append({"id": f"S{site}", **place, "curves": (-np.expm1(-50 * rates)).tolist()})
        exceedances = int(rng.binomial(years, -np.expm1(-at_threshold[0])))
        observations.append({"site": f"S{site}", "exceedances": exceedances, "years": years})
    return {
        "ensemble": {
            "levels": shaking.tolist(),
            "weights": rng.dirichlet(np.ones(branches)).tolist(),
            "investigation_time": 50,
            "sites": curves,
        },
        "observations": observations,
        "threshold": THRESHOLD,
    }


@dataclass(frozen=True)
class Measurement:
    prepare_seconds: float
    """CPU time from the inputs to the job's JSON."""
    worker_seconds: float
    """CPU time from the job's JSON to the result's."""
    worker_peak_bytes: int
    job_bytes: int
    result_bytes: int


def measure(inputs: dict[str, Any]) -> Measurement:
    """The worker's share runs in a fresh process, so that its peak memory is its own."""
    start = time.process_time()
    job = PROCESS.prepare(inputs, {}).model_dump_json().encode()
    prepared = time.process_time() - start
    # A child starts with its parent's peak on Linux, so a small shell stands between the two.
    command = ["sh", "-c", '"$0" "$1" --worker; exit $?', sys.executable, __file__]
    seconds, peak, size = subprocess.run(
        command, input=job, stdout=subprocess.PIPE, check=True
    ).stdout.split()
    return Measurement(prepared, float(seconds), int(peak), len(job), int(size))


def _work() -> None:
    stored = sys.stdin.buffer.read()
    start = time.process_time()
    job = PROCESS.job_model.model_validate_json(stored)
    result = PROCESS.run(job).model_dump_json()
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(seconds, peak, len(result))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("branches", 1000), ("sites", 200), ("levels", 20), ("years", 50)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--extension", default="both", choices=["both", "beta", "discrete"])
    parser.add_argument("--counting", default="years", choices=["years", "events"])
    parser.add_argument("--worker", action="store_true", help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.worker:
        _work()
        return
    inputs = synthetic_inputs(given.branches, given.sites, given.levels, years=given.years)
    found = measure(inputs | {"extension": given.extension, "counting": given.counting})
    print(
        f"{given.branches:,} branches × {given.sites:,} sites × {given.levels} levels: "
        f"{found.prepare_seconds + found.worker_seconds:.2f} s of CPU "
        f"({found.prepare_seconds:.2f} to prepare, {found.worker_seconds:.2f} in the worker), "
        f"worker peak {found.worker_peak_bytes / 1e6:.0f} MB, "
        f"job {found.job_bytes / 1e6:.1f} MB, result {found.result_bytes / 1e6:.2f} MB"
    )


if __name__ == "__main__":
    main()
