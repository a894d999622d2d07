"""The scripts' rules, on a real Redis with no worker, where the test decides who acts when."""

import time

import pytest
import redis

from hazprobe_cli.embedded_redis import embedded_redis
from hazprobe_jobs.settings import Settings
from hazprobe_jobs.store.broker import PARTS, WHOLE_JOBS
from hazprobe_jobs.store.database import CHUNK_BYTES
from hazprobe_jobs.store.errors import LaterFormatError, NoSuchJobError
from hazprobe_jobs.store.jobs import JobStore, Submission
from hazprobe_jobs.store.leases import Leases
from hazprobe_jobs.store.records import Failure, FailureReason, Status, Step, job_key
from tests.live.service import eventually

BRIEF, LONG = 0.01, 1000
FAILURE = Failure(reason=FailureReason.NOT_COMPUTABLE, detail='κ / "no"')


@pytest.fixture
def url(tmp_path):
    settings = Settings(data_dir=tmp_path / "a b#%41", redis_url=None)

    with embedded_redis(settings) as server:
        server.start_if_due()
        try:
            eventually(redis.Redis.from_url(settings.store_url).ping)
            yield settings.store_url
        finally:
            server.kill()


@pytest.fixture
def store(url):
    return JobStore(url)


def submit(store, job=b"{}", parts=1, key=None):
    return store.submit("ash", Submission("posterior", job, parts), key).id


def test_a_step_is_claimed_once_though_its_holder_may_ask_again(store, url):
    step, worker = Step(submit(store), 0), Leases(url, "one", LONG)

    assert worker.claim(step, 1).open[0].attempts == worker.claim(step, 1).open[0].attempts == 1
    assert worker.claim(step, 2) is None
    assert Leases(url, "two", LONG).claim(step, 1) is None


def test_only_the_current_attempt_may_finish_or_fail(store, url):
    step, slow, current = Step(submit(store), 0), Leases(url, "slow", BRIEF), Leases(url, "current", LONG)
    slow.claim(step, 1)
    assert eventually(lambda: current.reap(None)) == [step]
    current.claim(step, 1)

    assert [holding.is_current for holding in slow.renew(1)] == [False]
    assert not slow.finish(step, 1, b"stale")
    slow.fail(step, 1, FAILURE)
    assert current.finish(step, 1, b"fresh")
    assert store.result(store.get("ash", step.job_id)) == b"fresh"


@pytest.mark.parametrize("size", [1, CHUNK_BYTES, CHUNK_BYTES + 1, 3 * CHUNK_BYTES])
def test_values_of_any_size_come_back_whole_and_never_expire(store, url, size):
    value = (bytes(range(251)) * (size // 251 + 1))[:size]
    step, worker = Step(submit(store, value), 0), Leases(url, "one", LONG)

    worker.claim(step, 1)
    assert worker.inputs(step.job_id) == value
    worker.finish(step, 1, value[::-1])

    assert store.result(store.get("ash", step.job_id)) == value[::-1]
    assert store.database.redis.info("keyspace")["db0"]["expires"] == 0


def test_only_as_many_parts_are_published_as_there_are_slots(store, url):
    worker = Leases(url, "one", LONG)
    worker.renew(slots=3)

    job = submit(store, parts=100)
    assert store.database.redis.llen(PARTS) == 3
    worker.claim(Step(job, 1), 1)
    worker.finish(Step(job, 1), 1, b"{}")

    assert set(store.get("ash", job).open) == {0, 2, 3}


def test_a_failed_part_ends_the_job_and_its_other_parts(store, url):
    job, worker = submit(store, parts=5), Leases(url, "one", LONG)
    for number in (0, 1):
        worker.claim(Step(job, number), number)

    worker.fail(Step(job, 0), 0, FAILURE)

    record = store.get("ash", job)
    assert (record.status, record.failure) == (Status.FAILED, FAILURE)
    assert [(holding.pid, holding.is_current) for holding in worker.renew(1)] == [(1, False)]


def test_lost_messages_are_sent_again_but_a_long_queue_is_left_alone(store, url):
    worker = Leases(url, "one", BRIEF)
    for _ in range(5):
        submit(store)
    store.database.redis.rpop(WHOLE_JOBS)

    for _ in range(3):
        time.sleep(BRIEF)
        worker.reap(None)
        assert store.database.redis.llen(WHOLE_JOBS) == 5


def test_results_stay_unless_a_retention_is_set(store, url):
    step, worker = Step(submit(store, key="key"), 0), Leases(url, "one", LONG)
    unfinished = submit(store)
    worker.claim(step, 1)
    worker.finish(step, 1, b"{}")
    time.sleep(0.01)

    for days in (None, 1):
        worker.reap(days)
        assert store.get("ash", step.job_id).status is Status.SUCCESSFUL
    worker.reap(1e-9)

    with pytest.raises(NoSuchJobError):
        store.get("ash", step.job_id)
    assert store.get("ash", unfinished).status is Status.ACCEPTED
    assert store.database.redis.keys(f"*{step.job_id}*") == store.database.redis.keys("*idempotency*") == []


def test_a_record_of_a_later_format_is_not_misread(store):
    job = submit(store)
    store.database.redis.set(job_key(job), '{"format": 2}')

    with pytest.raises(LaterFormatError):
        store.get("ash", job)
