"""A whole service, while its Redis changes to another server and the old one stays up."""

import time

import pytest

from hazprobe_jobs.store.database import ENDED_CHANNEL
from tests.live.files import pieces
from tests.live.receiver import Receiver
from tests.live.servers import Servers
from tests.live.service import ASYNC, Service, eventually
from tests.live.store import noise

RECOVERY_SECONDS = 30
PASSWORD, ENCODED = "a-secret /@:$+&", "a-secret%20%2F%40%3A%24%2B%26"


@pytest.fixture
def servers(tmp_path):
    with Servers(tmp_path) as servers:
        yield servers


def is_successful(service, job):
    return service.status(job).get("status") == "successful"


def test_the_service_follows_an_address_to_the_new_primary(servers, tmp_path):
    old, new = servers.pair(password=PASSWORD)
    address = servers.address(old)
    options = (
        "health_check_interval=1&socket_keepalive=true&decode_responses=true&protocol=3&max_connections=3"
    )
    url = f"redis://127.0.0.1:{address.port}?password={ENCODED}&{options}"
    # This is a task that another Celery application took hours ago, and has not acknowledged yet.
    old.hset("unacked", "tag", '[{"headers": {}, "properties": {"delivery_info": {}}}, "", "celery"]')
    old.zadd("unacked_index", {"tag": time.time() - 10_000})

    settings = {"redis_url": url, "workers": 1, "lease_seconds": 2, "callback_hosts": "127.0.0.1"}
    with Service(tmp_path, drills=True, **settings) as service, Receiver() as receiver:
        service.start()
        (tmp_path / "hold").touch()
        running = service.submit("drill", {"name": "running", "events_bytes": 77})
        eventually(lambda: service.starts("running"))
        eventually(lambda: b"running" in (new.get(f"hazprobe:job:{running}") or b""))

        # The job ends between the promotion and the demotion, so the new primary never hears of that.
        new.replicaof("NO", "ONE")
        (tmp_path / "hold").unlink()
        service.result(running)
        old.replicaof("127.0.0.1", new.port)
        assert service.http.get("/health").json()["type"] == "urn:hazprobe:store-unavailable"
        assert service.http.get(f"/jobs/{running}").status_code == 503
        assert service.http.get("/live").status_code == 200

        address.server = new
        eventually(lambda: is_successful(service, running), RECOVERY_SECONDS)
        assert len(service.starts("running")) == 2
        eventually(lambda: new.pubsub_numsub(ENDED_CHANNEL)[0][1] == 1, RECOVERY_SECONDS)
        assert service.http.get("/health").json()["status"] == "ok"
        body = {"inputs": {}, "subscriber": {"successUri": receiver.url}}
        assert service.http.post("/processes/drill/execution", json=body, headers=ASYNC).status_code == 201
        eventually(lambda: receiver.heard, RECOVERY_SECONDS)
        assert service.http.get(f"/jobs/{running}/events.csv").content == noise(77)
        stored = len(pieces(service))
        service.http.delete(f"/jobs/{running}")
        eventually(lambda: len(pieces(service)) == stored - 1)

        assert {key for key in new.scan_iter() if not key.startswith(b"hazprobe:")} == {
            b"unacked",
            b"unacked_index",
        }
        assert new.hkeys("unacked") == [b"tag"]
        assert len(service.events("part started")) == 2
        assert "a-secret" not in service.log_text()


def test_the_service_follows_sentinels_over_tls(servers, tmp_path):
    tls = servers.certificate()
    old, new = servers.pair(password=PASSWORD, tls=tls)
    lines = f"sentinel monitor hazard 127.0.0.1 {old.port} 1", f'sentinel auth-pass hazard "{PASSWORD}"'
    sentinel = servers.start(*lines, password="another-secret", sentinel=True, tls=tls)
    ignorant = servers.start(password="another-secret", sentinel=True, tls=tls)
    url = (
        f"rediss+sentinel://127.0.0.1:{ignorant.port},127.0.0.1:{sentinel.port}/hazard/2"
        f"?ssl_ca_certs={tls}&sentinel_password=another-secret"
    )
    with Service(tmp_path, drills=True, redis_url=url, redis_password=PASSWORD, workers=1) as service:
        service.start()
        result = service.result(earlier := service.submit("drill", {}))
        assert old.wait(1, 10_000) == 1

        sentinel.execute_command("SENTINEL", "FAILOVER", "hazard")
        eventually(lambda: new.pubsub_numsub(ENDED_CHANNEL)[0][1] == 1, RECOVERY_SECONDS)
        later = service.submit("drill", {})
        eventually(lambda: is_successful(service, later), RECOVERY_SECONDS)

        # The sentinel is slow to demote the old primary, which takes writes until then and loses them.
        assert old.role()[0] == b"master"
        assert service.result(earlier) == result
        assert list(new.info("keyspace")) == ["db2"]
        assert "secret" not in service.log_text()
