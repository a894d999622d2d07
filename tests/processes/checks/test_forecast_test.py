import math

import numpy as np
import pytest
from scipy import stats

from hazprobe.analyses.eruptions import count_job
from hazprobe.analyses.eruptions import forecast_test as parts
from hazprobe.analyses.parts import Part
from hazprobe.eruptions.checks.later import prediction
from hazprobe.eruptions.fit import fit
from hazprobe.processes.eruptions import FORECAST_TEST as PROCESS
from hazprobe.processes.examples import TABLE_1
from hazprobe.processes.execution import encode
from tests.processes.checks.running import CATALOGUE, codes, refusal, run

DECADE = {"start": 2011, "end": 2020, "recording": 0.9}
# Each volcano's rate is Gamma(2 + s, 100 + 100), so its count in 50 recorded years is NB(2 + s, 0.8).
CONJUGATE = {
    "periods": [{"start": 1801, "end": 1900, "recording": 1}],
    "priors": {"active_share": 1, "mean_rate": 0.02, "rate_cv": 0.5**0.5},
    "later": {"start": 1901, "end": 2000, "recording": 0.5},
}


def conjugate(at_quiet, at_busy, **inputs):
    counts = [
        {"eruptions": [0], "volcanoes": 30, "later_eruptions": at_quiet, "country": "A"},
        {"eruptions": [8], "volcanoes": 10, "later_eruptions": at_busy, "country": "B"},
    ]
    return run("forecast-test", CONJUGATE | {"counts": counts} | inputs)


def test_every_figure_has_its_closed_form():
    result = conjugate(9, 41)
    for name, observed, law in (("total", 50, stats.nbinom(160, 0.8)), ("quiet", 9, stats.nbinom(60, 0.8))):
        test = result[name]
        assert (test["observed"], test["expected"]) == (observed, pytest.approx(law.mean()))
        assert test["tails"]["at_least"] == pytest.approx(law.sf(observed - 1))
        assert test["tails"]["at_most"] == pytest.approx(law.cdf(observed))
        assert stats.poisson.sf(law.isf(0.0125), test["power"]["factor_above"] * law.mean()) == pytest.approx(
            0.8
        )
        assert [each["value"] for each in test["predictive"]["quantiles"]] == law.ppf(
            [0.05, 0.5, 0.95]
        ).tolist()
        histogram = test["predictive"]["histogram"]
        assert histogram["probability"] == pytest.approx(np.diff(law.cdf(histogram["edges"])), abs=1e-8)
    assert result["p_value"] == 2 * min(result[name]["tails"]["p_value"] for name in ("total", "quiet"))
    assert result["information_gain"] == pytest.approx(9 * np.log(2 / 4) + 41 * np.log(10 / 4))
    assert [row["expected"] for row in result["erupted"]] == pytest.approx([15, 25])
    assert (result["rejected"], result["warnings"]) == (False, [])
    assert "better than equal rates" in result["summary"]


def test_the_right_total_at_the_wrong_volcanoes_is_rejected():
    result = conjugate(38, 2)
    assert result["total"]["tails"]["p_value"] > 0.9
    assert result["rejected"]
    assert result["information_gain"] < 0
    assert not conjugate(38, 2, alternative="less")["rejected"]


def test_report_on_narrows_the_test_and_not_the_fit():
    result = conjugate(500, 25, report_on={"countries": ["B"]})
    assert (result["data"]["volcanoes"], result["total"]["volcanoes"], result["rejected"]) == (40, 10, False)
    assert (result["total"]["observed"], result["total"]["expected"]) == (25, pytest.approx(25))
    assert result["quiet"]["tails"] == {"at_least": 1, "at_most": 1, "p_value": 1}
    assert result["quiet"]["power"] == {"factor_above": None, "factor_below": None}
    assert result["information_gain"] == pytest.approx(0, abs=1e-9)


def test_a_decade_after_table_1_agrees_with_the_posteriors_forecast_and_is_called_weak():
    counts = [TABLE_1["counts"][0] | {"later_eruptions": 1}, *TABLE_1["counts"][1:]]
    later = DECADE | {"recording": 1}
    none, one = (
        run("forecast-test", TABLE_1 | {"later": later, "counts": c}) for c in (TABLE_1["counts"], counts)
    )
    forecast = run("posterior", TABLE_1)["forecast"]
    assert one["total"]["expected"] == pytest.approx(forecast["expected_eruptions"], rel=1e-3)
    assert one["quiet"]["tails"]["at_least"] == pytest.approx(forecast["quiet"]["any_probability"], abs=1e-3)
    assert none["total"]["predictive"] == one["total"]["predictive"]  # the fit never sees the later counts
    assert (none["information_gain"], none["erupted"], codes(one)) == (None, [], ["low_power"])


def test_an_eruption_that_the_model_rules_out_has_p_zero():
    counts = [{"eruptions": [0], "volcanoes": 3, "later_eruptions": 1}]
    result = run("forecast-test", CONJUGATE | {"priors": {"active_share": 0}, "counts": counts})
    assert (result["p_value"], result["rejected"], result["information_gain"]) == (0, True, None)


def test_a_catalogue_supplies_the_later_eruptions():
    periods = [{"start": 1600, "end": 1799}, {"start": 1800, "end": 1949, "recording": 1}]
    inputs = {
        "periods": periods,
        "catalogue": {"min_vei": 4},
        "later": DECADE | {"start": 1950},
        "horizon_years": 5,
    }
    result = run("forecast-test", inputs, CATALOGUE)
    held_back = {entry["reason"]: entry["rows"] for entry in result["intake"]["dropped"]}["later_window"]
    assert result["total"]["observed"] == held_back == sum(row["observed"] for row in result["erupted"]) > 0
    assert all(row["name"] for row in result["erupted"])
    assert "ignored_input" in codes(result)


def test_the_papers_method_says_that_it_cuts_the_tails():
    result = run("forecast-test", TABLE_1 | {"later": DECADE, "method": "paper"})
    assert result["total"]["expected"] == pytest.approx(4.36, abs=0.01)
    assert "coarse_grid" in codes(result)


@pytest.mark.parametrize(
    ("later", "message"),
    [
        (DECADE | {"start": 2010}, "later: 2010-2020 overlaps the period 1800-2010"),
        (DECADE | {"start": 1500}, "later: 1500-2020 overlaps the period 1600-1799"),
        (DECADE | {"recording": 0}, "later.recording: must be above 0"),
        ({"start": 2011, "end": 2020}, "later.recording"),
        (None, "later"),
    ],
)
def test_a_bad_later_window_is_refused(later, message):
    assert message in refusal("forecast-test", TABLE_1 | {"later": later})


@pytest.mark.parametrize(("records", "tests"), [([1, 1], 1), ([0, 0], 1), ([0, 1], 2)])
def test_the_significance_is_shared_only_if_there_are_two_tests(records, tests):
    """With rates all but fixed, the total is Poisson with mean 0.2: P(2 or more) = 1 − 1.2 exp(−0.2)."""
    inputs = {
        "periods": [{"start": 1901, "end": 2000, "recording": 1}],
        "priors": {"active_share": 1, "mean_rate": 0.01, "rate_cv": 0.0001},
        "later": {"start": 2001, "end": 2010, "recording": 1},
        "counts": [{"eruptions": [count], "later_eruptions": 1} for count in records],
        "alternative": "greater",
        "significance": 0.03,
    }
    result = run("forecast-test", inputs)

    assert result["p_value"] == pytest.approx(tests * (1 - 1.2 * math.exp(-0.2)), rel=1e-3)
    assert result["rejected"] == result["total"]["decision"]["rejected"] == (tests == 1)


def in_groups(years):
    counts = [
        {"eruptions": [n % 3], "volcanoes": 2 + n, "later_eruptions": n % 2, "group": str(n)}
        for n in range(9)
    ]
    periods = [{"start": 1901 - years, "end": 1900, "recording": {"uniform": [0.5, 1]}}]
    return PROCESS.prepare(CONJUGATE | {"periods": periods, "counts": counts, "recording_by_group": True}, {})


def test_many_groups_run_in_parts_that_give_the_result_of_one(monkeypatch):
    """A job that waits in format 1 has one part, whatever `plan` now says."""
    job = in_groups(100)
    whole = PROCESS.merge(job, [PROCESS.compute(job, Part(0, 1))])
    assert (PROCESS.plan(PROCESS.prepare(PROCESS.example, {})), PROCESS.plan(job)) == (1, 3)
    monkeypatch.setattr(parts, "_RECORDS_A_PART", 2)
    stored = [encode(PROCESS.compute(job, Part(number, 5))) for number in reversed(range(PROCESS.plan(job)))]
    assert PROCESS.merge(job, [*map(PROCESS.part_model.model_validate_json, reversed(stored))]) == whole
    assert len(whole.erupted) == 4


def test_jobs_that_take_turns_each_fit_once_and_keep_nothing(monkeypatch):
    jobs = in_groups(100), in_groups(50)
    alone, fits = [PROCESS.run(job) for job in jobs], []
    monkeypatch.setattr(count_job, "_kept", {})
    monkeypatch.setattr(prediction, "fit", lambda *given, **options: fits.append(1) or fit(*given, **options))
    turns = [[PROCESS.compute(job, Part(number, 3)) for job in jobs] for number in range(3)]
    assert [*map(PROCESS.merge, jobs, zip(*turns, strict=True))] == alone
    assert (len(fits), count_job._kept) == (2, {})
    for years in range(10, 15):
        PROCESS.compute(in_groups(years), Part(2, 4))
    assert len(count_job._kept) == 3
