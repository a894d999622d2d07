"""The estimates behind the 422, on designs that once misled them."""

import pytest

from benchmarks.groups import many_groups
from hazprobe.processes.registry import PROCESSES
from tests.live.examples import example_of

QUIET = {"counts": [{"eruptions": [0, 0], "volcanoes": 10**6}, {"eruptions": [1, 2]}]}


def estimate(name, inputs):
    return PROCESSES[name].estimate(PROCESSES[name].prepare(inputs, {}))


@pytest.mark.parametrize(
    ("name", "inputs", "seconds"),
    [
        ("verification", many_groups(40, 5), 2800),
        ("verification", many_groups(200, 2), 6500),
        ("eruption-outlook", example_of("eruption-outlook") | {"draws": 20_000}, 250),
    ],
)
def test_an_estimate_is_within_twice_the_time_that_was_measured(name, inputs, seconds):
    """Each time is the number of parts, times the CPU time of a few of them."""
    assert seconds / 2 < estimate(name, inputs) < 2 * seconds


def test_volcanoes_that_never_erupt_do_not_count_against_a_check():
    """Its parts were timed at 400 s in all."""
    assert estimate("model-check", example_of("model-check") | QUIET | {"check_replications": 100_000}) < 400
