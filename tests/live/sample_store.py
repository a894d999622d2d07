"""Write a small data folder: a finished job, a failed one, and an unfinished one of each process."""

import shutil
import sys
import tempfile
from pathlib import Path

from hazprobe_cli.embedded_redis import embedded_redis
from hazprobe_jobs.processes.registry import PROCESSES
from hazprobe_jobs.settings import Settings
from hazprobe_jobs.store.broker import QUEUES
from tests.live.examples import TABLE_1, example_of
from tests.live.service import ASYNC, Service, eventually

# On so many volcanoes, the paper's own method collapses.
TOO_SHARP = TABLE_1 | {
    "method": "paper",
    "counts": [row | {"volcanoes": 10_000 * row.get("volcanoes", 1)} for row in TABLE_1["counts"]],
}


def write_sample_store(target):
    with tempfile.TemporaryDirectory() as folder, Service(Path(folder), drills=True) as service:
        service.start()
        service.result(
            service.post("posterior", TABLE_1, ASYNC | {"Idempotency-Key": "table-1"}).json()["jobID"]
        )
        assert service.post("posterior", TOO_SHARP, {}).status_code == 422
        (service.folder / "hold").touch()
        for process in PROCESSES:
            service.submit(process, example_of(process))
        service.stop()

        # Rewritten, the log holds the state alone, and no trace of this machine's workers.
        with embedded_redis(Settings(data_dir=service.settings["data_dir"])) as server:
            server.start_if_due()
            redis = service.redis()
            eventually(redis.ping)
            redis.delete("unacked", "unacked_index", "unacked_mutex", *QUEUES)
            redis.bgrewriteaof()
            eventually(lambda: not redis.info("persistence")["aof_rewrite_in_progress"])
            server.kill()
        unwanted = shutil.ignore_patterns("lock", "socket", "redis.log")
        shutil.copytree(service.settings["data_dir"], target, ignore=unwanted)


if __name__ == "__main__":
    write_sample_store(sys.argv[1])
