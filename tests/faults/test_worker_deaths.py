"""Workers and their children are really killed here, by the ids of processes that the test started."""

import time

import psutil
import pytest

from hazprobe.processes.registry import PROCESSES
from hazprobe_jobs.store.records import JobRecord, job_key
from tests.live.examples import TABLE_1, example_of, example_result, in_process
from tests.live.service import eventually, is_gone

SHORT_LEASE = 3


def test_with_the_defaults_a_killed_job_runs_again_and_gives_the_same_numbers(own_service):
    service = own_service()
    hold = service.folder / "hold"
    hold.touch()
    job = service.submit("posterior", TABLE_1)
    [first] = eventually(lambda: service.starts("posterior"))

    service.descendant(first.pid).kill()
    eventually(lambda: len(service.starts("posterior")) == 2)
    service.part("worker").kill()
    eventually(lambda: len(service.starts("posterior")) == 3)
    hold.unlink()

    assert service.result(job) == in_process("posterior", TABLE_1)
    assert 'hazprobe_step_retries_total{process="posterior"} 2.0' in service.http.get("/metrics").text


@pytest.mark.parametrize("process", [*PROCESSES, "drill"])
def test_a_killed_child_loses_only_its_own_part(keyed_service, process):
    inputs = {"parts": 6} if process == "drill" else example_of(process)
    earlier = len(keyed_service.starts(process))
    hold = keyed_service.folder / "hold-0"
    hold.touch()
    try:
        job = keyed_service.submit(process, inputs)
        [held] = eventually(lambda: [one for one in keyed_service.starts(process)[earlier:] if one.part == 0])
        keyed_service.descendant(held.pid).kill()
    finally:
        hold.unlink()

    result = keyed_service.result(job)

    parts = sorted(start.part for start in keyed_service.starts(process)[earlier:])
    assert parts == [0, *range(len(parts) - 1)]
    unharmed = (
        keyed_service.post(process, inputs, {}).json() if process == "drill" else example_result(process)
    )
    assert result == unharmed


def test_a_job_that_kills_its_child_fails_after_three_attempts(keyed_service):
    job = keyed_service.submit("drill", {"name": "child-killer", "act": "kill-child"})
    other = keyed_service.submit("posterior", TABLE_1)

    problem = keyed_service.outcome(job).json()

    assert problem["type"] == "urn:hazprobe:worker-lost"
    assert "3 attempts" in problem["detail"]
    assert len(keyed_service.starts("child-killer")) == 3
    assert keyed_service.result(other) == in_process("posterior", TABLE_1)


def test_a_job_that_kills_its_whole_worker_does_not_take_a_long_neighbour_down(own_service):
    service = own_service(lease_seconds=SHORT_LEASE)
    neighbour = service.submit("drill", {"name": "neighbour", "gate": "go"})
    eventually(lambda: service.starts("neighbour"))
    killer = service.submit("drill", {"name": "killer", "act": "kill-worker"})

    def is_last_attempt():
        return JobRecord.parse(service.redis().get(job_key(neighbour))).open[0].attempts == 3

    for lives in (2, 3):
        eventually(lambda lives=lives: len(service.events("worker ready")) >= lives)
    eventually(lambda: is_last_attempt() or service.status(killer)["status"] == "failed")
    time.sleep(1)  # time enough for the killer to strike, if it were let in beside the neighbour
    (service.folder / "go").touch()

    assert service.result(neighbour)["summary"] == "Drilled."
    assert service.outcome(killer).json()["type"] == "urn:hazprobe:worker-lost"
    assert len(service.starts("killer")) == 3


def test_a_hanging_job_and_one_of_too_many_parts_fail_at_their_time_limits_and_free_their_slots(own_service):
    service = own_service(time_limit_seconds=3, max_job_seconds=6)
    job = service.submit("drill", {"name": "hanger", "act": "hang"})
    long = service.submit("drill", {"parts": 60, "locked_seconds": 1})
    status = eventually(lambda: "secondsLeft" in (status := service.status(long)) and status)

    problem = service.outcome(job).json()

    assert problem["type"] == "urn:hazprobe:time-limit"
    assert "3 s" in problem["detail"]
    assert status["secondsLeft"] > 25
    assert (
        "6 s for all its parts together (HAZPROBE_MAX_JOB_SECONDS)" in service.outcome(long).json()["detail"]
    )
    [start] = service.starts("hanger")
    eventually(lambda: not psutil.pid_exists(start.pid))
    assert service.redis().hlen("hazprobe:slots") == 0
    assert service.result(service.submit("drill", {}))["summary"] == "Drilled."


def test_a_healthy_job_that_holds_the_gil_for_many_leases_runs_once(own_service):
    service = own_service(lease_seconds=2)

    service.result(service.submit("drill", {"locked_seconds": 8}))

    assert len(service.starts("drill")) == 1


def test_sigterm_lets_short_work_finish_and_requeues_the_rest_without_blame(own_service):
    service = own_service(shutdown_seconds=3)
    short = service.submit("drill", {"name": "short", "gate": "soon"})
    long = service.submit("drill", {"name": "long", "gate": "later"})
    eventually(lambda: service.starts("short") and service.starts("long"))
    family = service.family()

    service.launcher.terminate()
    eventually(lambda: "Warm shutdown" in service.log_text())
    (service.folder / "soon").touch()

    assert service.launcher.wait(60) == 0
    assert all(map(is_gone, family))
    (service.folder / "later").touch()
    service.start()
    assert service.result(short)["summary"] == service.result(long)["summary"] == "Drilled."
    assert (len(service.starts("short")), len(service.starts("long"))) == (1, 2)
    assert [event["attempt"] for event in service.events("step started")] == [1, 1, 1]
