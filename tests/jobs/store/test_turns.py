"""Which step gets the next slot."""

import time
from collections import Counter

import pytest

from hazprobe_jobs.store.records import Step
from tests.live.service import eventually
from tests.live.store import submit

TRIAL_SECONDS = 1


@pytest.fixture
def worker(new_worker):
    return new_worker("one")


def offered(store):
    names = store.database.redis.zrange("hazprobe:waiting", 0, -1)
    return {Step(job.decode(), int(number)) for job, number in (name.split(b"/") for name in names)}


def make_old(store):
    """As ten seconds would: no job so far may take a spare slot."""
    for owner in ("ash", "tephra"):
        store.database.redis.delete(f"hazprobe:newcomers:{owner}")


def run_next(store, worker, seconds_of):
    """Hold the one slot's step for as long as its owner's steps take. Returns the owner, and that time."""
    [step] = offered(store)
    owner, began = worker.claim(step, 1).owner, time.monotonic()
    time.sleep(seconds_of[owner])
    spent = time.monotonic() - began
    worker.finish(step, 1, b"{}")
    return owner, spent


def test_owners_share_the_time_whatever_the_length_of_their_steps_and_queues(store, worker):
    """By turns of one step each, the shorter steps would have a tenth of the slot."""
    for _ in range(30):
        submit(store)
    submit(store, parts=200, owner="tephra")
    make_old(store)
    worker.renew(1)

    spent, long_steps = Counter(), 0
    while long_steps < 6:
        owner, seconds = run_next(store, worker, {"ash": 0.3, "tephra": 0.03})
        spent[owner] += seconds
        long_steps += owner == "ash"

    assert 0.3 < spent["tephra"] / spent.total() < 0.6  # The last long step has not been answered yet.


def test_an_idle_owner_saves_up_no_time(store, worker):
    worker.renew(1)
    submit(store, owner="tephra")
    run_next(store, worker, {"tephra": 0})
    submit(store, parts=200)
    make_old(store)
    for _ in range(8):
        run_next(store, worker, {"ash": 0.1})
    worker.renew(0)
    submit(store, parts=200, owner="tephra")
    make_old(store)
    worker.renew(1)

    run_next(store, worker, {"ash": 0})
    served = [run_next(store, worker, {"ash": 0.1, "tephra": 0.1})[0] for _ in range(4)]

    assert set(served) == {"ash", "tephra"}


def test_a_lead_in_time_outlasts_a_turn_that_went_by_the_number_of_slots(store, worker):
    for owner in ("ash", "ash", "tephra"):
        submit(store, owner=owner)
    store.database.redis.zadd("hazprobe:turns", {"tephra": 5000})

    worker.renew(2)

    assert {store.get(None, step.job_id).owner for step in offered(store)} == {"ash", "tephra"}
    assert store.database.redis.zscore("hazprobe:turns", "tephra") == 5000


def test_time_counts_toward_a_turn_while_a_step_runs_but_not_in_the_spare_slot(store, worker):
    worker.renew(1)
    for pid, owner in enumerate(["ash", "tephra"]):
        worker.claim(Step(submit(store, owner=owner), 0), pid)
    time.sleep(0.1)

    worker.renew(1)

    leads = dict(store.database.redis.zrange("hazprobe:turns", 0, -1, withscores=True))
    assert leads[b"ash"] >= 100
    assert leads[b"tephra"] == 0


def test_an_owner_with_long_steps_does_not_come_to_hold_every_slot(store, worker):
    for _ in range(3):
        submit(store)
    split = submit(store, parts=10, owner="tephra")
    make_old(store)
    worker.renew(2)
    [long] = [step for step in offered(store) if step.job_id != split]
    worker.claim(long, 1)

    for _ in range(3):
        [step] = offered(store)
        assert step.job_id == split
        worker.claim(step, 2)
        worker.finish(step, 2, b"{}")


def test_the_spare_slot_is_given_up_only_to_a_new_job_and_costs_no_attempt(store, worker):
    worker.renew(1)
    steps = [Step(submit(store), 0) for _ in range(2)]
    for pid, step in enumerate(steps):
        worker.claim(step, pid)
    time.sleep(TRIAL_SECONDS)
    assert all(holding.is_current for holding in worker.renew(1))

    small = submit(store)

    assert {holding.pid: holding.is_current for holding in worker.renew(1)} == {0: True, 1: False}
    assert offered(store) == {Step(small, 0)}
    assert store.get("ash", steps[1].job_id).open[0].attempts == 0
    assert worker.claim(steps[1], 2) is None  # a stray message cannot jump the queue


def test_another_owners_new_job_gets_the_spare_slot_before_a_flood_of_newer_ones(store, worker):
    worker.renew(1)
    for pid in range(2):
        worker.claim(Step(submit(store), 0), pid)
    small = submit(store, owner="tephra")
    submit(store)

    assert eventually(lambda: worker.renew(1) and offered(store)) == {Step(small, 0)}


def test_a_step_moves_from_the_spare_slot_when_its_turn_comes(store, worker):
    worker.renew(1)
    first, second = (Step(submit(store), 0) for _ in range(2))
    worker.claim(first, 1)
    worker.claim(second, 2)

    worker.finish(first, 1, b"{}")

    assert not offered(store)
    assert {Step(submit(store), 0)} == offered(store)
    submit(store)
    time.sleep(TRIAL_SECONDS)
    assert [holding.is_current for holding in worker.renew(1)] == [True]
