"""How long a job has computed, how long it has left, and how long it has waited."""

import time

import pytest

from hazprobe_jobs.store.jobs import Submission
from hazprobe_jobs.store.records import JobRecord, Step
from hazprobe_jobs.store.statistics import read_statistics
from tests.live.store import submit

PAUSE = 0.1


def test_a_job_has_spent_the_time_of_its_finished_its_lost_and_its_running_steps(store, new_worker):
    worker, job, began = new_worker("one"), submit(store, parts=3), time.monotonic()
    worker.renew(2)
    for part in range(2):
        worker.claim(Step(job, part), part)
    time.sleep(PAUSE)
    worker.finish(Step(job, 0), 0, b"{}")
    worker.release(1, blamed=True)
    worker.claim(Step(job, 1), 2)
    time.sleep(PAUSE)

    [holding] = worker.renew(2)

    assert 3 * PAUSE - 0.005 < holding.job_seconds < 2 * (time.monotonic() - began) - PAUSE
    record = store.get("ash", job)
    assert min(record.spent_on_parts, record.open[1].spent) >= 1000 * PAUSE - 1
    assert record.spent - record.spent_on_parts - record.open[1].spent >= 1000 * PAUSE - 1


def test_the_time_of_the_parts_adds_up(store, new_worker):
    worker, job = new_worker("one"), submit(store, parts=3)
    worker.renew(1)
    for part in range(2):
        worker.claim(Step(job, part), 1)
        time.sleep(PAUSE / 10)
        worker.finish(Step(job, part), 1, b"{}")

    record = store.get("ash", job)
    assert record.spent_on_parts == record.spent > 0


def test_an_outage_does_not_count_as_work(store, new_worker):
    worker, job = new_worker("one"), submit(store)
    worker.renew(1)
    new_worker("one", lease=PAUSE).claim(Step(job, 0), 1)
    time.sleep(3 * PAUSE)

    [holding] = worker.renew(1)

    assert holding.job_seconds == PAUSE


def test_a_job_that_has_just_started_has_its_estimate_left(store, new_worker):
    worker = new_worker("one")
    worker.renew(1)
    waiting = store.submit("ash", Submission("posterior", b"{}", 1, estimate=600))

    running = worker.claim(Step(waiting.id, 0), 1)

    assert waiting.seconds_left is None
    assert running.message == "It should end in about 10 minutes."


@pytest.mark.parametrize(
    ("elapsed", "estimate", "parts_done", "left"),
    [
        pytest.param(40, 7, 20, 160, id="one slot"),
        pytest.param(20, 7, 20, 80, id="two slots"),
        pytest.param(80, 7, 20, 320, id="half a slot"),
        pytest.param(40, 100, 0, 60, id="no part done"),
        pytest.param(40, 30, 0, None, id="overdue"),
    ],
)
def test_the_time_left_follows_the_pace_so_far(elapsed, estimate, parts_done, left):
    """The job has computed for 40 s. Its 100 parts take 2 s each, where any are done."""
    times = {"started": 1, "updated": 1 + elapsed, "estimate": estimate, "spent": 40}
    times["spent_on_parts"] = 2 * parts_done
    record = JobRecord(
        **{name: 1000 * seconds for name, seconds in times.items()},
        **{"id": "", "process": "", "owner": "", "response": "raw", "status": "running"},
        parts=100,
        parts_done=parts_done,
        open={parts_done: {"attempts": 1, "spent": 1000 * (40 - 2 * parts_done)}},
    )

    assert record.seconds_left == left


def test_the_longest_wait_is_that_of_a_job_with_no_step_running(store, new_worker):
    worker, began = new_worker("one"), time.monotonic()
    worker.renew(1)
    assert read_statistics(store).oldest_waiting_seconds == 0
    old = Step(submit(store, owner="tephra"), 0)
    time.sleep(PAUSE)
    new = Step(submit(store), 0)

    assert PAUSE - 0.002 < read_statistics(store).oldest_waiting_seconds < time.monotonic() - began
    for pid, step in enumerate([old, new]):
        worker.claim(step, pid)
    time.sleep(PAUSE)
    assert read_statistics(store).oldest_waiting_seconds == 0
    released = time.monotonic()
    worker.release(0, blamed=False)
    assert read_statistics(store).oldest_waiting_seconds < time.monotonic() - released + 0.002
