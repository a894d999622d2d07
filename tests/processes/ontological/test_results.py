import json
import math
from pathlib import Path

import pytest
from scipy import stats

from hazprobe.processes.hazard import ONTOLOGICAL_TEST as PROCESS

EXAMPLES = Path(__file__).parents[3] / "examples"
BETA = {"beta": [1.0, 10.7]}


def row(exceedances, years, site=None, **more):
    return {"exceedances": exceedances, "years": years, "site": site, **more}


def codes(result):
    return [warning["code"] for warning in result["warnings"]]


def twenty_curves(run, test):
    folder = EXAMPLES / "twenty-curves"
    return run(
        json.loads((folder / f"test-{test}.json").read_text()), ensemble=(folder / "curves.csv").read_text()
    )


def test_the_twenty_curves_rebuild_the_papers_first_test_and_its_figures(run):
    """Reference: the paper's Beta(1.0, 10.7), and scipy's laws for it."""
    result = twenty_curves(run, 1)
    test = result["tests"][0]
    assert (test["experts"]["alpha"], test["experts"]["beta"]) == pytest.approx((1.0, 10.7), rel=1e-3)
    assert (result["rejected"], codes(result)) == (False, ["mean_hazard_disagrees"])
    curves, steps, smooth, survival = test["figures"].values()
    assert (len(curves["branches"]), curves["tested_level"]) == (20, 0.29)
    assert curves["mean"][curves["levels"].index(0.29)] == pytest.approx(1 / 11.7, rel=1e-3)
    assert steps["probability"] == pytest.approx([(step + 1) / 20 for step in range(20)])
    assert smooth["probability"] == pytest.approx(stats.beta.cdf(smooth["value"], 1, 10.7), abs=1e-3)
    below = [count - 1 for count in survival["counts"]]
    assert survival["prior_predictive"] == pytest.approx(stats.betabinom.sf(below, 50, 1, 10.7), rel=2e-3)
    assert survival["mean_hazard"] == pytest.approx(stats.binom.sf(below, 50, 1 / 11.7), rel=5e-3)


def test_the_twenty_curves_fail_the_papers_second_test(run):
    result = twenty_curves(run, 2)
    assert result["combined"]["p_value"] == pytest.approx(0.0013, abs=1e-5)
    assert result["combined"]["homogeneity_p_value"] == pytest.approx(
        stats.fisher_exact([[0, 35], [10, 5]]).pvalue
    )
    assert result["p_value"] == 2 * result["combined"]["p_value"]
    assert "stratum A=1" in result["summary"]


def test_the_processes_own_example_runs(run):
    assert run(PROCESS.example)["rejected"]


def test_a_pass_that_a_tenfold_error_would_share_says_so(run):
    rare = {"probabilities": [0.05, 0.1], "investigation_time": 50}
    weak = run({"ensemble": rare, "observations": [row(0, 20)]})
    assert "low_power" in codes(weak)
    assert "Passing means little" in weak["summary"]
    assert codes(run({"ensemble": rare, "observations": [row(30, 20_000)]})) == []


def test_the_extension_chooses_the_verdict_and_a_difference_is_flagged(run):
    inputs = {
        "ensemble": {"probabilities": [0.02, 0.2], "investigation_time": 1},
        "observations": [row(54, 200)],
    }
    smooth, discrete = run(inputs | {"extension": "beta"}), run(inputs | {"extension": "discrete"})
    assert smooth["p_value"] == smooth["tests"][0]["prior_predictive"]["p_value"]
    assert discrete["p_value"] == pytest.approx(stats.binom.sf(53, 200, 0.2))
    assert (smooth["rejected"], discrete["rejected"]) == (False, True)
    assert "extension_matters" in set(codes(smooth)) & set(codes(discrete))
    survival = discrete["tests"][0]["figures"]["survival"]
    assert survival["deciding"][survival["counts"].index(54)] == pytest.approx(
        discrete["p_value"] / 2, rel=1e-5
    )


def test_events_may_outnumber_fractional_years(run, network):
    result = run(network | {"counting": "events", "observations": [row(3, 2.5, "A")]})
    assert result["tests"][0]["experts"] == pytest.approx(
        {"family": "gamma", "mean": 0.04, "sd": 0.02, "alpha": 4, "beta": 100}
    )
    assert result["p_value"] == pytest.approx(2 * stats.nbinom.sf(2, 4, 100 / 102.5))
    assert result["branches"][1]["log_score"] == pytest.approx(stats.poisson.logpmf(3, 0.15))


def test_a_site_factor_reads_the_curve_at_a_lower_level(run, network):
    inputs = network | {"counting": "events", "observations": [row(1, 10, "A", threshold=0.3, site_factor=2)]}
    assert run(inputs)["tests"][0]["expected"] == pytest.approx(10 * 0.04 / 1.5**2)


def test_strata_of_a_site_add_up_to_its_record_and_are_pooled_together(run, network):
    rows = [
        row(1, 30, "B"),
        row(0, 20, "A", stratum="calm"),
        row(4, 20, "A", stratum="swarm"),
        row(2, 10, "C"),
    ]
    result = run(network | {"observations": rows})
    assert [test["pooled"] for test in result["tests"]] == [False, True, True, True]
    assert [(total["rows"], total["exceedances"], total["years"]) for total in result["pooled"]] == [
        ([1, 2, 3], 6, 50)
    ]
    assert result["combined"]["homogeneity_p_value"] is None
    assert run(network | {"observations": rows, "independence_km": 0})["pooled"][0]["years"] == 80


def test_two_stations_at_one_site_are_not_independent(run, network):
    rows = [row(1, 30, lon=15.001, lat=42), row(1, 40, "north", lon=15, lat=42.005)]
    tests = run(network | {"observations": rows})["tests"]
    assert [(test["site"], test["pooled"]) for test in tests] == [("C", False), ("north", True)]
    assert tests[1]["distance_km"] == pytest.approx(0.556, abs=1e-3)


def test_sites_with_a_threshold_each_share_one_total(run, network):
    result = run(network | {"observations": [row(1, 30, "A"), row(1, 30, "C", threshold=0.2)]})
    assert [total["threshold"] for total in result["pooled"]] == [None]
    assert len(result["branches"]) == 2


def test_nested_thresholds_are_never_added_up(run, network):
    rows = [row(k, 30, site, threshold=level) for site in "AC" for k, level in ((9, 0.1), (1, 0.2))]
    result = run(network | {"observations": rows})
    assert [(total["threshold"], total["rows"]) for total in result["pooled"]] == [
        (0.1, [0, 2]),
        (0.2, [1, 3]),
    ]
    assert [test["exceedances"] for test in result["tests"]] == [9, 1, 9, 1]
    smallest = min(result["combined"]["p_value"], 2 * result["pooled"][0]["p_value"])
    assert (result["p_value"], result["branches"]) == (2 * smallest, None)


def test_calibration_at_another_site_reweights_the_branches(run, network):
    rows = [row(0, 40, "A", calibration=True), row(5, 10, "B", calibration=True), row(8, 30, "C")]
    result = run(network | {"observations": rows, "extension": "discrete", "alternative": "greater"})
    low = 1 / (1 + math.exp(-40 * 0.04))
    tails = stats.binom.sf(7, 30, [-math.expm1(-0.04), -math.expm1(-0.12)])
    assert result["branches"][0]["calibrated_weight"] == pytest.approx(low)
    assert result["p_value"] == pytest.approx(tails @ [low, 1 - low])
    assert [known["used"] for known in result["calibration"]] == [True, False]
    assert (len(result["tests"]), result["pooled"]) == (1, None)


def test_each_threshold_is_calibrated_by_its_own_rows_only(run, network):
    def rows(level):
        return [row(2, 20, "A", threshold=level, calibration=True), row(3, 30, "A", threshold=level)]

    both = run(network | {"observations": rows(0.1) + rows(0.2)})["tests"]
    alone = [run(network | {"observations": rows(level)})["p_value"] for level in (0.1, 0.2)]
    assert [test["p_value"] for test in both] == alone


def test_an_impossible_count_leaves_no_updated_weights(run):
    result = run(
        {"ensemble": {"probabilities": [0, 0], "investigation_time": 1}, "observations": [row(1, 30)]}
    )
    assert result["p_value"] == 0
    assert [(branch["updated_weight"], branch["log_score"]) for branch in result["branches"]] == [
        (None, None)
    ] * 2


def test_only_the_least_likely_rows_carry_figures(run):
    tests = run({"ensemble": BETA, "observations": [row(k, 40) for k in range(10, 30)]})["tests"]
    assert [test["figures"] is not None for test in tests] == [False] * 8 + [True] * 12


def test_settings_hold_the_defaults_and_a_digest_that_follows_the_curves(run, network):
    inputs = network | {"observations": [row(1, 30, "A")]}
    settings = run(inputs)["settings"]
    assert (settings["extension"], settings["site_tolerance_km"]) == ("beta", 1)
    assert list(settings["observations"]) == ["sha256"]
    network["ensemble"]["sites"][2]["curves"][0][0] *= 2
    assert run(inputs)["settings"]["ensemble"]["sites"] != settings["ensemble"]["sites"]


def at_path(value, path):
    for step in path.split("/"):
        value = value[int(step) if isinstance(value, list) else step]
    return value


def test_the_reference_cases_hold(run, refusal, reference_data):
    """Reference: tails computed with mpmath at 60 digits, on real exports of the engine."""
    paths = sorted(
        path
        for kind in ("ontological-test", "network")
        for path in (reference_data / "cases" / kind).glob("*.json")
    )
    assert paths
    for path in paths:
        case = json.loads(path.read_text())
        if case["process"] != PROCESS.id:
            continue
        parts = {
            part: {file.name: file.read_bytes() for pattern in patterns for file in path.parent.glob(pattern)}
            for part, patterns in case.get("files", {}).items()
        }
        if "refused" in case:
            assert any(word in refusal(case["inputs"], **parts).lower() for word in case["refused"]), (
                path.stem
            )
            continue
        result = run(case["inputs"], **parts)
        for where, wanted, *tolerance in case["expect"]:
            found = at_path(result, where)
            holds = found >= tolerance[0] if wanted == ">=" else abs(found - wanted) <= sum(tolerance)
            assert holds, (path.stem, where)


def test_without_curves_a_threshold_on_one_row_does_not_split_the_total(run):
    rows = [row(0, 35, threshold=0.29), row(10, 15)]
    [total] = run({"ensemble": BETA, "observations": rows})["pooled"]
    assert (total["threshold"], total["exceedances"], total["years"]) == (0.29, 10, 50)
