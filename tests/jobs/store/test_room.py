"""Compression, owners' shares and reservations."""

import json
import shutil
from collections import Counter
from pathlib import Path

import pytest

from hazprobe_jobs.settings import Settings
from hazprobe_jobs.store.errors import StoreFullError, TooManyJobsError
from hazprobe_jobs.store.jobs import JobStore, Submission
from hazprobe_jobs.store.leases import Leases
from hazprobe_jobs.store.records import Status, Step
from hazprobe_jobs.store.room import Ledger
from tests.live.examples import in_process
from tests.live.service import eventually
from tests.live.store import noise, running_redis, submit

MEBIBYTE = 2**20


@pytest.fixture
def worker(new_worker):
    worker = new_worker("one")
    worker.renew(1000)
    return worker


def finish(worker, job, result):
    worker.claim(Step(job, 0), 1)
    return worker.finish(Step(job, 0), 1, result)


def fill(store, worker, owner):
    """Returns the owner's jobs, and the refusal of the next."""
    jobs = []
    while True:
        try:
            jobs.append(submit(store, owner=owner))
        except StoreFullError as error:
            return jobs, str(error)
        finish(worker, jobs[-1], noise(MEBIBYTE - 1000))


def test_a_result_of_many_branches_takes_a_fifth_of_its_size(store, worker):
    ensemble = {
        "probabilities": [0.01 + number / 700_001 for number in range(30_000)],
        "investigation_time": 1,
    }
    inputs = {"ensemble": ensemble, "observations": [{"exceedances": 1, "years": 50}]}
    result = json.dumps(in_process("ontological-test", inputs), separators=(",", ":")).encode()

    finish(worker, job := submit(store), result)

    assert store.result(store.get("ash", job)) == result
    assert store.ledger().taken() < len(result) / 5


@pytest.mark.parametrize(
    ("owners", "others", "share"),
    [
        ("a", {}, 800),
        ("ab", {}, 600),
        ("abcd", {}, 500),
        ("abcd", {"b": 300, "c": 300}, 100),
        ("a", {"z": 30}, 770),
    ],
)
def test_half_the_room_is_split_evenly_and_half_is_common(owners, others, share):
    assert Ledger(Counter(others), Counter(), set(owners), sum(others.values()), 1000).share("a") == share


def test_an_owner_at_the_limit_learns_what_to_delete_and_stops_nobody_else(store, worker):
    finish(worker, largest := submit(store), noise(3 * MEBIBYTE))

    _, refusal = fill(store, worker, "ash")

    assert f"Your largest: {largest} (3.0 MiB)" in refusal
    assert len(fill(store, worker, "tephra")[0]) >= 5
    store.dismiss("ash", largest)
    eventually(lambda: store.ledger().share("ash") > store.ledger().taken("ash") + MEBIBYTE / 2)
    submit(store)


def test_waiting_jobs_keep_their_room_and_the_next_is_told_to_wait(store, worker):
    jobs = []
    with pytest.raises(TooManyJobsError, match="kept for the results"):  # noqa: PT012
        for _ in range(100):
            jobs.append(submit(store, bytes(MEBIBYTE)))
    fill(store, worker, "tephra")

    assert all(finish(worker, job, noise(MEBIBYTE)) for job in jobs)


@pytest.mark.parametrize(("limit", "rival"), [("unfinished", "ash"), ("share", "ash"), ("room", "tephra")])
def test_a_job_is_refused_if_another_takes_its_room_after_the_check(
    store, settings, set_limit, monkeypatch, limit, rival
):
    """Each of the two jobs stores its inputs and reserves as much again.

    Any three of those four amounts fit, so a script that overlooked one would admit the job.
    """
    ledger = store.ledger()
    inputs = noise(int((ledger.room_for_jobs if limit == "room" else ledger.share("ash")) / 3.5))
    if limit == "unfinished":
        set_limit("max_unfinished_jobs", 1)
        inputs = b"{}"
    stage, rivals_store, taken = store.database.stage, JobStore(settings), []

    def stage_after_the_rival(value):
        """Staging comes after the check and before the script, so the rival always wins the race."""
        if not taken:
            submit(rivals_store, inputs, owner=rival)
            taken.append(rivals_store.ledger().taken())
        return stage(value)

    monkeypatch.setattr(store.database, "stage", stage_after_the_rival)

    with pytest.raises((StoreFullError, TooManyJobsError)):
        submit(store, inputs)

    assert [store.ledger().taken()] == taken
    assert store.database.redis.keys("hazprobe:staged:*") == []


def test_a_job_of_very_many_parts_does_not_reserve_the_store():
    assert Submission("verification", b"{}", 100_000).reservation < 100 * MEBIBYTE


def test_a_result_that_outgrows_its_room_waits_for_more_and_does_not_fail(store, worker):
    early, result = submit(store, owner="tephra"), noise(20 * MEBIBYTE)
    later, _ = fill(store, worker, "ash")

    assert not finish(worker, early, result)
    worker.reap(None)
    assert "waits for room" in store.get("tephra", early).message
    assert worker.claim(Step(early, 0), 1) is None

    for job in later:
        store.dismiss("ash", job)
    eventually(lambda: worker.reap(None) or not store.get("tephra", early).message)
    assert finish(worker, early, result)
    assert store.get("tephra", early).status is Status.SUCCESSFUL


def test_results_that_outgrow_their_room_leave_another_owner_what_is_assured(store, settings):
    keyless = Leases(settings.model_copy(update={"api_keys": {}}), "one")
    keyless.renew(1000)
    assured, jobs = store.ledger().assured, [submit(store) for _ in range(20)]

    stored = [finish(keyless, job, noise(2 * MEBIBYTE)) for job in jobs]
    keyless.reap(None)

    assert store.ledger().taken("ash") > store.ledger().share("ash")
    assert "waits for room" in store.get("ash", jobs[stored.index(False)]).message
    store.check_room()
    submit(store, noise(int(0.4 * assured)), owner="tephra")  # It reserves as much again.
    assert store.ledger().taken("tephra") > 0.8 * assured


def test_a_result_that_no_deletion_could_make_room_for_is_refused(store, worker):
    result = noise(store.ledger().largest_share - 4 * MEBIBYTE)

    with pytest.raises(StoreFullError, match="larger than your share"):
        finish(worker, submit(store, noise(5 * MEBIBYTE)), result)


def test_results_leave_room_for_the_owners_files_and_for_what_others_are_assured():
    """Of 1,000 bytes, results may take 950, and each of the two owners is assured 200."""
    stored, files = Counter(ash=100, tephra=50), Counter(ash=70)
    ledger = Ledger(stored, Counter(), {"ash", "tephra"}, used=150, limit=1000, files=files)

    assert ledger.largest_share == 750
    assert ledger.bounds("ash", for_results=True) == (750 - 70, 750 - 70 + 50)


def test_a_result_does_not_take_assured_room_that_is_freed_after_the_check(store, worker, monkeypatch):
    result, run = noise(store.ledger().largest_share - 8 * MEBIBYTE), worker.database.run
    finish(worker, theirs := submit(store, owner="tephra"), noise(6 * MEBIBYTE))
    finish(worker, submit(store), noise(9 * MEBIBYTE))

    def run_after_the_deletion(script, *arguments):
        if script == "reserve":
            store.dismiss("tephra", theirs)
        return run(script, *arguments)

    monkeypatch.setattr(worker.database, "run", run_after_the_deletion)

    assert not finish(worker, submit(store), result)


def test_the_accounts_need_no_memory_command_and_agree_with_it(store, worker):
    redis = store.database.redis
    redis.acl_setuser("default", enabled=True, commands=["-memory"])

    finish(worker, job := submit(store), noise(5 * MEBIBYTE // 2))

    redis.acl_setuser("default", enabled=True, commands=["+memory"])
    measured = sum(redis.memory_usage(key, samples=0) for key in redis.keys(f"*{job}*"))
    assert store.ledger().stored["ash"] == pytest.approx(measured, rel=0.05)


def test_the_accounts_of_a_format_1_store_are_made_and_come_back_to_nothing(tmp_path):
    shutil.copytree(Path(__file__).with_name("format-1-every-process"), tmp_path / "data")
    settings = Settings(data_dir=tmp_path / "data", redis_url=None)
    with running_redis(settings) as redis:
        store = JobStore(settings)
        results = sum(len(redis.lindex(key, 0)) for key in redis.keys("*:result"))
        assert store.ledger().stored["local"] > results > 0 < store.ledger().reserved["local"]

        for job in redis.zrange("hazprobe:jobs:local", 0, -1):
            store.dismiss("local", job.decode())

        assert set(redis.hvals("hazprobe:stored") + redis.hvals("hazprobe:reserved")) == {b"0"}
        assert redis.keys("*:local*") == []
