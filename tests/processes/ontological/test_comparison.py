"""`model-comparison`. All data are made up."""

import numpy as np
import pytest
from scipy import stats

import hazprobe
from benchmarks import comparisons
from hazprobe.processes.hazard import MODEL_COMPARISON as PROCESS
from tests.processes.ontological.test_network import SMALL, counts, series, town

PLAIN = {"site_scatter": 0, "counting": "events"}


def certain(*rates):
    """One branch at each of the town's stations."""
    model = town(len(rates))["ensemble"]
    pairs = zip(model["sites"], rates, strict=True)
    return model | {"sites": [site | {"curves": [[4 * rate, rate, rate / 4]]} for site, rate in pairs]}


def compare(ensemble, rival, records, **more):
    return hazprobe.model_comparison(
        {"ensemble": ensemble, "rival": rival, "threshold": 0.2} | records | more
    )


def test_the_scores_of_two_betas_are_beta_binomial_and_one_count_does_not_separate_them():
    inputs = {"ensemble": {"beta": [1, 10.7]}, "rival": {"beta": [2, 8]}}
    result = hazprobe.model_comparison(inputs | {"observations": [{"exceedances": 10, "years": 50}]})

    scores = stats.betabinom.logpmf(10, 50, [1, 2], [10.7, 8])
    assert (result.ensemble.log_score, result.rival.log_score) == pytest.approx(scores)
    assert result.better is None
    assert result.summary.startswith("The records do not separate")


def test_scores_gains_shares_and_the_standard_error_of_independent_poisson_counts():
    """Reference: closed forms. More was seen than at the tie, so the variance is Σ g² m, at a total of 9."""
    ours, theirs, seen = np.array([0.3, 0.05]), np.array([0.1, 0.1]), [8, 1]
    result = compare(certain(*ours), certain(*theirs), counts(seen), correlation_km=0, **PLAIN)

    logs = stats.poisson.logpmf(seen, 20 * np.array([ours, theirs, [0.175, 0.175]]))
    assert [station.difference for station in result.stations] == pytest.approx(logs[0] - logs[1])
    assert (result.ensemble.gain, result.rival.gain) == pytest.approx((logs[0].sum() - logs[2].sum(), 0))
    slopes = np.log(ours / theirs)
    ties = (ours - theirs) / slopes
    assert result.difference.standard_error == pytest.approx(np.sqrt(slopes**2 @ (9 * ties / ties.sum())))


def test_each_models_own_verdict_is_that_of_its_ontological_test_and_a_swap_changes_only_the_sign():
    models, records = (town()["ensemble"], certain(*[0.1] * 8)), series([2003, 2003, 2017])
    result, swapped = compare(*models, records), compare(*models[::-1], records)

    for score, model in zip((result.ensemble, result.rival), models, strict=True):
        alone = hazprobe.ontological_test({"ensemble": model, "threshold": 0.2} | records)
        assert (score.p_value, score.rejected) == (alone.p_value, alone.rejected)
    assert swapped.difference.interval == pytest.approx([-end for end in result.difference.interval[::-1]])


def test_one_earthquake_does_not_decide_what_eight_would():
    models, far = (certain(*[0.001] * 8), certain(*[0.03] * 8)), {"correlation_km": 0.01} | PLAIN
    assert compare(*models, series(range(2001, 2009)), **far).better == "rival"
    assert compare(*models, series([2009] * 8), **far).better is None
    assert compare(*models, counts([1] * 8), **PLAIN).better is None


def test_a_calm_window_does_not_decide_for_the_lower_model():
    assert compare(certain(*[0.01] * 8), certain(*[0.03] * 8), counts([0] * 8)).better is None


def test_a_model_against_itself_is_not_separated():
    result = compare(town()["ensemble"], town()["ensemble"], counts([1, 0, 4]))
    assert (result.difference.value, result.better) == (0, None)


def test_a_model_that_ruled_out_what_was_seen_loses_and_its_report_draws():
    result = compare(certain(0.01, 0), certain(0.01, 0.01), counts([0, 1]))
    assert (result.ensemble.log_score, result.difference, result.better) == (None, None, "rival")
    assert "ruled out" in hazprobe.report(result)


def test_the_number_of_parts_changes_nothing(monkeypatch):
    whole = hazprobe.model_comparison(PROCESS.example)
    monkeypatch.setattr("hazprobe.analyses.hazard.predictions._SECONDS_A_ROW", 0.3)
    assert PROCESS.plan(PROCESS.prepare(PROCESS.example, {})) == 5
    assert hazprobe.model_comparison(PROCESS.example) == whole
    assert whole.better == "ensemble"


def test_among_equals_on_simulated_earthquakes_a_winner_is_rare():
    found = comparisons.results(SMALL, 0.69, 1.39, 60, as_series=False)
    assert np.mean([result.better is not None for result in found]) <= 0.05
