"""What a Redis URL may say, and where its connections lead."""

import pytest
import redis
from celery import Celery

from hazprobe_jobs.settings import Settings, SetupError, load_settings
from hazprobe_jobs.store import connections
from hazprobe_jobs.store.broker import QUEUE, TASK, Publisher, celery_app
from hazprobe_jobs.store.database import Database
from hazprobe_jobs.store.records import Step
from hazprobe_jobs.store.redis_url import read_url
from tests.live.servers import Servers
from tests.live.service import eventually


@pytest.fixture
def servers(tmp_path):
    with Servers(tmp_path) as servers:
        yield servers


def test_no_read_is_served_by_a_demoted_server(servers):
    old, new = servers.start("user default on nopass ~* &* +@all -role -info"), servers.start()
    address = servers.address(old)
    store = Database(f"redis://127.0.0.1:{address.port}").redis
    store.set("news", "stale")
    new.set("news", "fresh")
    never_returned = store.connection_pool.get_connection()

    # It follows a sentinel, which gives it no data.
    old.replicaof("127.0.0.1", servers.start(sentinel=True).port)
    with pytest.raises(redis.ConnectionError, match="leads to a replica"):
        store.get("news")
    assert never_returned.is_outdated
    address.server = new
    assert store.get("news") == b"fresh"


def test_connections_leave_an_old_primary_that_was_never_told(servers, monkeypatch):
    monkeypatch.setattr(connections, "LIFETIME_SECONDS", 0.3)
    old, new = servers.start(), servers.start()
    address = servers.address(old)
    url = f"redis://127.0.0.1:{address.port}"
    store, received = Database(url).redis, []
    store.set("server", "old")
    new.set("server", "new")

    def has_message():
        try:
            consumer.drain_events(timeout=0.1)
        except TimeoutError:
            return False
        return received

    with (app := celery_app(url)).connection_for_read() as consumer:
        queue = app.amqp.queues[QUEUE]
        with consumer.Consumer([queue], callbacks=[lambda body, _: received.append(body[0])]):
            assert not has_message()
            address.server = new
            # The message is as released versions wrote it, through kombu's own transport.
            released = Celery(broker=f"redis://127.0.0.1:{new.port}", set_as_current=False)
            released.send_task(TASK, args=["job", 0], queue=QUEUE, ignore_result=True)

            assert eventually(has_message, 30) == [["job", 0]]
    assert store.get("server") == b"new"


def test_an_open_connection_goes_where_the_sentinels_point(servers, monkeypatch):
    monkeypatch.setattr(connections, "ASKING_SECONDS", 0)
    old, new = servers.start(), servers.start()
    sentinel = servers.start(f"sentinel monitor hazard 127.0.0.1 {old.port} 2", sentinel=True)
    store = Database(f"redis+sentinel://127.0.0.1:{sentinel.port}/hazard").redis
    store.incr("count")

    sentinel.execute_command("SENTINEL", "REMOVE", "hazard")
    sentinel.execute_command("SENTINEL", "MONITOR", "hazard", "127.0.0.1", new.port, 2)
    store.incr("count")

    assert old.get("count") == new.get("count") == b"1"


def test_the_last_word_of_the_sentinels_stands_when_they_are_gone(servers, monkeypatch):
    monkeypatch.setattr(connections, "ASKING_SECONDS", 0)
    primary = servers.start()
    sentinels = [
        servers.start(f"sentinel monitor hazard 127.0.0.1 {primary.port} 2", sentinel=True) for _ in "ab"
    ]
    hosts = ",".join(f"127.0.0.1:{sentinel.port}" for sentinel in sentinels)
    store = Database(f"redis+sentinel://{hosts}/hazard").redis
    with pytest.raises(redis.ConnectionError, match="no sentinel says where other is: it knows no such name"):
        Database(f"redis+sentinel://{hosts}/other").redis.ping()

    for sentinel in sentinels:
        servers.processes[sentinel.port].kill()
        servers.processes[sentinel.port].wait()
        store.incr("count")
    assert primary.get("count") == b"2"


def test_sentinels_have_their_own_user_and_share_the_rest():
    url = read_url(
        "rediss+sentinel://ash:a%2Cb@one,[::1]:7/my%20name/3"
        "?sentinel_username=tephra&sentinel_password=c&ssl_cert_reqs=none&client_name=api"
    )
    said = "host", "port", "username", "password", "db", "ssl_cert_reqs", "client_name"

    assert url.primary_name == "my name"
    assert [*map(url.options.get, said[2:])] == ["ash", "a,b", 3, "none", "api"]
    assert [[*map(sentinel.get, said)] for sentinel in url.sentinels] == [
        ["one", 26379, "tephra", "c", None, "none", None],
        ["::1", 7, "tephra", "c", None, "none", None],
    ]


def test_every_option_works_for_the_store_and_for_celery(servers):
    tls = servers.certificate()
    server = servers.start(password="a-secret", tls=tls)
    options = f"""socket_timeout=3 socket_connect_timeout=1.5 socket_read_size=1024 socket_keepalive=true
        retry_on_timeout=true retry_on_error=ConnectionError max_connections=1 timeout=1 db=0
        health_check_interval=1 protocol=3 legacy_responses=false decode_responses=true encoding=utf-16
        client_name=hazard username=default ssl_check_hostname=true ssl_cert_reqs=required
        ssl_ca_certs={tls} ssl_certfile={tls} ssl_keyfile={tls} ssl_ciphers=HIGH ssl_min_version=771"""
    url = f"rediss://127.0.0.1:{server.port}?password=a-secret"
    checked = Settings(redis_url="&".join([url, *options.split()])).store_url

    Publisher(checked).publish([Step("made-up-job", 0)])
    store = Database(checked).redis

    [message] = store.lrange(QUEUE, 0, -1)
    assert b"made-up-job" in message
    assert "hazard" in [client["name"] for client in server.client_list()]
    with pytest.raises(redis.ConnectionError, match="certificate verify failed"):
        Database(url).redis.ping()


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("redis://:a-secret@host?helth_check_interval=1", "the option helth_check_interval is not one"),
        ("redis://:a-secret@host?credential_provider=mine", "the option credential_provider is not one"),
        ("redis://:a-secret@host?socket_timeout=soon", "the option socket_timeout has a value"),
        ("redis://:a-secret@host?socket_timeout=0", "must be more than 0"),
        ("redis://:a-secret@host?db=-1", "must be 0 or more"),
        ("redis://:a-secret@host?ssl_cert_reqs=none", "does not go with redis://"),
        ("unix:///socket?socket_keepalive=true", "does not go with unix://"),
        ("rediss://:a-secret@host?ssl_cert_reqs=perhaps", "the option ssl_cert_reqs has a value"),
        ("rediss://:a-secret@host?ssl_ca_certs=/no/such.pem", "names a file that does not exist"),
        (f"rediss://:a-secret@host?ssl_ca_certs={__file__}", "its ssl_ options cannot be used"),
        ("redis://host?password=x&a-secret=y", "an option after the password"),
        ("redis://host?password=x#a-secret", "percent-encode"),
        ("redis://:a-secret@host/jobs", "is not like redis://"),
        ("redis+sentinel://:a-secret@one,two", "is not like redis+sentinel://"),
        ("redis+sentinel://:x/a-secret@one,two/name", "percent-encode"),
        ("redis+sentinel://one:a-secret/name", "percent-encode"),
        ("redis+sentinel://one/name?sentinel_password=x&a-secret=y", "an option after the password"),
        ("redis+sentinel://one/name?password=x&sentinel_a-secret=y", "an option after the password"),
    ],
)
def test_a_bad_url_is_a_setup_error_that_shows_no_password(monkeypatch, url, words):
    monkeypatch.setenv("HAZPROBE_REDIS_URL", url)

    with pytest.raises(SetupError, match=r"^HAZPROBE_REDIS_URL: ") as refusal:
        load_settings()

    assert words in str(refusal.value)
    assert "a-secret" not in str(refusal.value)


@pytest.mark.parametrize(
    ("url", "password"),
    [("redis://host", "a +@/:$&#%é"), ("redis://:own@host/1", "own"), ("unix:///socket?password=own", "own")],
)
def test_the_password_setting_serves_a_url_that_has_none(url, password):
    settings = Settings(redis_url=url, redis_password="a +@/:$&#%é")

    assert read_url(settings.store_url).options["password"] == password
