"""Write a small data folder of made-up jobs: each of them once finished, and once unfinished."""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from hazprobe.processes.registry import PROCESSES
from hazprobe_cli.client import Client
from hazprobe_cli.embedded_redis import embedded_redis
from hazprobe_jobs.settings import Settings
from hazprobe_jobs.store.broker import QUEUE
from tests.live.examples import TABLE_1, example_of
from tests.live.service import ROOT, Service, eventually

EXAMPLES = ROOT / "examples"
OPENQUAKE = EXAMPLES / "openquake"
CATALOGUE = {part: EXAMPLES / f"made-up-{part}.csv" for part in ("eruptions", "volcanoes")}
ENSEMBLE = {"ensemble": [OPENQUAKE / "hcurves-csv.zip", OPENQUAKE / "realizations_1.csv"]}
SERIES = {part: OPENQUAKE / f"{part}.csv" for part in ("series", "operating")}
PUBLISHED = {
    "ensemble": EXAMPLES / "published/made-up-maps.csv",
    "series": EXAMPLES / "published/made-up-flatfile.csv",
    "operating": EXAMPLES / "published/made-up-inventory.txt",
    "stations": EXAMPLES / "published/made-up-stations.csv",
}


def sample_jobs():
    """Each process's example, and jobs that fill the fields which the examples leave empty."""
    catalogue = json.loads((EXAMPLES / "catalogue.json").read_text())
    later = example_of("forecast-test")
    stations = [
        {"site": "ALFA", "lon": 12.996, "lat": 42.002, "exceedances": 4, "years": 51},
        {"site": "CHAR", "lon": 13.9, "lat": 41.602, "exceedances": 14, "years": 51, "site_factor": 1.4},
        {"site": "DELT", "lon": 14.802, "lat": 41.102, "exceedances": 3, "years": 46, "calibration": True},
    ]
    published = json.loads((EXAMPLES / "published/inputs.json").read_text())
    published |= {"return_period_years": 25, "records": {"window": {"start": 1995, "end": 2021}}}
    mean_alone = published | {"ensemble": published["ensemble"] | {"mean_only": True}}
    rising = {
        "periods": [{"start": 1800, "end": 1999, "recording": 1}],
        "counts": [
            {"eruptions": [5], "event_years": [1810 + 7 * row, *range(1950 + row % 12, 1998, 12)]}
            for row in range(20)
        ],
    }
    return [
        *((process, example_of(process), {}) for process in PROCESSES),
        ("posterior", catalogue, CATALOGUE),
        ("posterior", TABLE_1 | {"local_records": [{"id": "A", "eruptions": 3, "years": 1000}]}, {}),
        ("model-check", catalogue | {"seed": 1, "check_replications": 100}, CATALOGUE),
        ("forecast-test", later | {"counts": later["counts"][1:]}, {}),
        ("ontological-test", OPENQUAKE / "records.json", ENSEMBLE | SERIES),
        ("ontological-test", {"threshold": 0.05, "independence_km": 50, "observations": stations}, ENSEMBLE),
        ("ontological-test", published, PUBLISHED),
        ("ontological-test", mean_alone, PUBLISHED),
        ("posterior", rising, {}),
        ("posterior", {"periods": rising["periods"], "counts": [{"eruptions": [0], "volcanoes": 10}]}, {}),
    ]


def write_sample_store(target):
    with tempfile.TemporaryDirectory() as folder, Service(Path(folder), drills=True) as service:
        client = Client(service.start().url)
        for process, inputs, files in sample_jobs():
            client.submit(process, inputs, **files).wait()
        # Stopped with one of its parts stored.
        for part in range(1, 3):
            (service.folder / f"hold-{part}").touch()
        half_done = client.submit("verification", example_of("verification"))
        eventually(lambda: service.status(half_done.id)["progress"])
        (service.folder / "hold").touch()
        for process, inputs, files in sample_jobs():
            client.submit(process, inputs, **files)
        service.stop()

        # Rewritten, the log holds the state alone, and no trace of this machine's workers.
        with embedded_redis(Settings(data_dir=service.settings["data_dir"])) as server:
            server.start_if_due()
            redis = service.redis()
            eventually(redis.ping)
            redis.delete("unacked", "unacked_index", "unacked_mutex", QUEUE)
            redis.bgrewriteaof()
            eventually(lambda: not redis.info("persistence")["aof_rewrite_in_progress"])
            server.kill()
        unwanted = shutil.ignore_patterns("lock", "socket", "redis.log")
        shutil.copytree(service.settings["data_dir"], target, ignore=unwanted)


if __name__ == "__main__":
    write_sample_store(sys.argv[1])
