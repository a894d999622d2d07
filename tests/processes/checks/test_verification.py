import numpy as np
import pytest
from scipy import stats

from hazprobe.analyses.eruptions import verification as parts
from hazprobe.analyses.parts import Part
from hazprobe.processes.eruptions import VERIFICATION as PROCESS
from hazprobe.processes.examples import PAPER_MODEL, TABLE_1
from hazprobe.processes.registry import PROCESSES
from tests.processes.checks.running import CATALOGUE, by_name, codes, refusal, run

PAPER = PAPER_MODEL | {"volcanoes": 263, "seed": 1}


@pytest.fixture(scope="module")
def verified():
    return run("verification", PAPER | {"replications": 400})


def test_the_posterior_passes_on_the_papers_design(verified):
    assert verified["passed"]
    assert (verified["tolerance"], verified["checks"], verified["warnings"]) == (0.01, 18, [])
    names = ["active_share", "mean_rate", "rate_cv", "recording 1600-1799", "log_likelihood"]
    assert list(by_name(verified["quantities"])) == names


def test_the_papers_planted_error_is_found():
    result = run("verification", PAPER | {"replications": 400, "fault": {"shape_factor": 1.1}})
    rate = by_name(result["quantities"])["mean_rate"]
    assert not result["passed"]
    assert not rate["passed"]
    assert not rate["band"]["inside"]
    assert "mean_rate" in result["summary"]
    assert codes(result) == ["planted_fault"]


def test_what_is_drawn_follows_from_the_scores(verified):
    for quantity in verified["quantities"]:
        scores, band = np.array(quantity["scores"]), quantity["band"]
        assert len(scores) == 400
        assert quantity["ks_p_value"] == pytest.approx(stats.kstest(scores, "uniform").pvalue, abs=1e-3)
        assert band["ecdf"] == pytest.approx((scores[:, None] <= band["probability"]).mean(axis=0))
        assert quantity["qq"]["observed"][::199] == [scores.min(), scores.max()]
    for coverage in verified["coverage"]:
        for point in coverage["trace"]:
            assert point["estimate"] == np.mean(scores[: point["replications"]] >= 1 - coverage["level"])
        assert (point["replications"], point["interval"]) == (400, coverage["interval"])


def test_the_result_does_not_depend_on_how_the_work_is_divided(monkeypatch):
    inputs = PAPER | {"replications": 17}
    in_two = run("verification", inputs)
    monkeypatch.setattr(parts, "_LEAST_IN_A_SHORT_PART", 3)
    assert PROCESS.plan(PROCESS.prepare(inputs, {})) == 5
    assert run("verification", inputs) == in_two


def test_counts_lend_only_their_design():
    of_table = run("verification", TABLE_1 | {"seed": 1, "replications": 3})
    assert of_table["quantities"] == run("verification", PAPER | {"replications": 3})["quantities"]
    assert codes(of_table) == ["low_power"]


def test_a_costlier_design_gets_shorter_parts():
    grouped = [{"eruptions": [0, 0], "volcanoes": 30, "group": group} for group in range(19)]
    designs = (
        PAPER,
        PAPER | {"volcanoes": 10**6},
        PAPER_MODEL | {"counts": grouped, "recording_by_group": True},
    )
    small, *costly = (PROCESS.plan(PROCESS.prepare(design, {})) for design in designs)
    assert small > 1
    assert min(costly) > 10 * small


def test_the_default_priors_and_the_papers_method_can_be_verified():
    defaults = run(
        "verification", {"periods": PAPER["periods"], "volcanoes": 263, "seed": 1, "replications": 60}
    )
    paper = run("verification", PAPER | {"method": "paper", "replications": 30})
    assert (defaults["passed"], paper["passed"], paper["tolerance"]) == (True, True, None)


def test_a_catalogue_gives_each_groups_recording_a_quantity():
    options = {"min_vei": 4, "group_by": "country", "complete_from": {"Sudia": 1700}}
    inputs = PAPER_MODEL | {"catalogue": options, "recording_by_group": True, "replications": 2}
    result = run("verification", inputs, CATALOGUE)
    assert "recording 1600-1799 (Sudia)" in by_name(result["quantities"])
    assert len(result["quantities"]) == 4 + result["design"]["groups"] > 5
    assert result["intake"]["counted"] > 0
    assert isinstance(result["settings"]["seed"], int)


ALL_FIXED = {
    "periods": [{"start": 1800, "end": 2010, "recording": 0.9}],
    "priors": {"active_share": 0.8, "mean_rate": 0.002, "rate_cv": 1},
}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (ALL_FIXED, "priors: every parameter is fixed"),
        ({"replications": 100_001}, "replications: 100,001 replications are more than the limit"),
        ({"replications": 0}, "replications"),
        ({"volcanoes": None}, "volcanoes: give either"),
        ({"counts": TABLE_1["counts"]}, "volcanoes: give either"),
        ({"recording_by_group": True}, "recording_by_group: needs counts"),
        ({"volcanoes": 10**9}, "volcanoes: 2,000,000,000 simulated counts"),
        ({"levels": [95]}, "levels[0]"),
        ({"fault": {"shape_factor": 0}}, "fault.shape_factor"),
    ],
)
def test_bad_input_is_refused(change, message):
    assert message in refusal("verification", PAPER | change)


def test_more_scores_than_a_result_can_hold_are_refused():
    counts = [{"eruptions": [0, 0], "group": group} for group in range(96)]
    inputs = PAPER_MODEL | {"counts": counts, "recording_by_group": True, "replications": 60_000}
    assert "replications: 6,000,000 scores" in refusal("verification", inputs)


def test_a_job_planned_in_another_number_of_parts_still_has_each_replication_once():
    process = PROCESSES["verification"]
    job = process.prepare(process.example | {"replications": 5, "seed": 1}, {})
    results = [
        process.merge(job, [process.compute(job, Part(number, total)) for number in range(total)])
        for total in (process.plan(job), process.plan(job) + 2)
    ]
    assert results[0] == results[1]
