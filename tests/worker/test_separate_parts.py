"""`hazprobe api` and `hazprobe worker` on their own, as containers and further machines run them."""

import shutil
import subprocess

import pytest
import redis

from tests.live.examples import TABLE_1, in_process
from tests.live.service import PATIENCE_SECONDS, Service, eventually, free_port, is_gone


@pytest.fixture
def redis_url(tmp_path):
    port = free_port()
    server = shutil.which("redis-server") or shutil.which("valkey-server")
    options = ["--bind", "127.0.0.1", "--port", str(port), "--requirepass", "a-secret/@", "--save", ""]
    options += ["--user", "modest", "on", ">a-secret/@", "~*", "&*", "+@all", "-@dangerous"]
    with subprocess.Popen([server, *options], cwd=tmp_path, stdout=subprocess.DEVNULL) as process:
        yield f"redis://:a-secret%2F%40@127.0.0.1:{port}/3"
        process.kill()


def test_workers_come_and_go_around_one_api(tmp_path, redis_url):
    with Service(tmp_path, drills=True, redis_url=redis_url, workers=1, lease_seconds=3) as service:
        api = service.spawn("api")
        eventually(lambda: "no-worker" in service.http.get("/health").text)
        assert service.post("posterior", TABLE_1, {}).status_code == 503
        assert service.http.get("/jobs").json()["jobs"] == []
        assert service.spawn("worker", "--check").wait(PATIENCE_SECONDS) == 1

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
        assert service.spawn("worker", "--check").wait(PATIENCE_SECONDS) == 0

        for worker in (first, second):
            worker.terminate()
        assert first.wait(PATIENCE_SECONDS) == second.wait(PATIENCE_SECONDS) == 0
        assert service.http.get("/health").status_code == 503
        api.terminate()
        assert api.wait(PATIENCE_SECONDS) == 0
        assert "appendonly is off" in [event["cause"] for event in service.events("Redis could lose jobs")]
        assert "a-secret" not in service.log_text()


def test_a_user_without_dangerous_commands_and_a_database_in_the_query_work(tmp_path, redis_url):
    url = redis_url.replace("//", "//modest").replace("/3", "?db=2")
    with Service(tmp_path, redis_url=url) as service:
        service.start()

        assert service.post("posterior", TABLE_1, {}).json() == in_process("posterior", TABLE_1)
        assert "hazprobe_store_limit_bytes 2.147483648e+09" in service.http.get("/metrics").text
        assert list(redis.Redis.from_url(redis_url).info("keyspace")) == ["db2"]
        assert "INFO is not allowed" in service.events("Redis could lose jobs")[0]["cause"]
