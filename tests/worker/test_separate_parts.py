"""`hazprobe api` and `hazprobe worker` on their own, as containers and further machines run them."""

import shutil
import subprocess

import pytest

from tests.live.examples import TABLE_1, in_process
from tests.live.service import Service, eventually, free_port, is_gone


@pytest.fixture
def redis_url(tmp_path):
    port = free_port()
    server = shutil.which("redis-server") or shutil.which("valkey-server")
    options = ["--bind", "127.0.0.1", "--port", str(port), "--requirepass", "a-secret/@", "--save", ""]
    with subprocess.Popen([server, *options], cwd=tmp_path, stdout=subprocess.DEVNULL) as process:
        yield f"redis://:a-secret%2F%40@127.0.0.1:{port}/3"
        process.kill()


def test_workers_come_and_go_around_one_api(tmp_path, redis_url):
    with Service(tmp_path, drills=True, redis_url=redis_url, workers=1, lease_seconds=3) as service:
        api = service.spawn("api")
        eventually(lambda: "no-worker" in service.http.get("/health").text)
        assert service.post("posterior", TABLE_1, {}).status_code == 503
        assert service.http.get("/jobs").json()["jobs"] == []
        assert service.spawn("worker", "--check").wait(60) == 1

        # A job waits for the first worker. When that one freezes, the job moves to a second.
        (tmp_path / "hold").touch()
        job = service.submit("posterior", TABLE_1)
        first = service.spawn("worker")
        [start] = eventually(lambda: service.starts("posterior"))
        child = service.descendant(start.pid)
        child.parent().suspend()
        second = service.spawn("worker")
        eventually(lambda: len(service.starts("posterior")) == 2)

        # The first thaws, and finds that its attempt is no longer wanted.
        child.parent().resume()
        eventually(lambda: is_gone(child))
        (tmp_path / "hold").unlink()
        assert service.result(job) == in_process("posterior", TABLE_1)
        eventually(lambda: service.http.get("/health").json().get("workers") == 2)
        assert service.spawn("worker", "--check").wait(60) == 0

        for worker in (first, second):
            worker.terminate()
        assert first.wait(60) == second.wait(60) == 0
        assert service.http.get("/health").status_code == 503
        api.terminate()
        assert api.wait(60) == 0
        assert "appendonly is off" in [event["cause"] for event in service.events("Redis could lose jobs")]
        assert "a-secret" not in service.log_text()
