"""What the eruption model does by default about a trend and a sparse record. All records are made up."""

import math

import numpy as np
import pytest
from scipy import stats

import hazprobe
from hazprobe.analyses.eruptions.steady_rates import cut_at
from hazprobe.errors import ComputationError, InputError
from hazprobe.eruptions import bounds
from hazprobe.inputs.eruptions.count_requests import PosteriorRequest
from tests.processes.posterior.test_posterior_dates import FIXED, dated, period, rows_of

WHOLE = [period(1800, 1999, recording=1)]
CUT = [period(1800, 1949), period(1950, 1999, recording=1)]
RISING = [[1805 + 14 * n, *range(1950 + n % 5, 2000, 5)] for n in range(10)]
"""Ten eruptions in the first 150 years, and a hundred in the last 50."""
TELLS_OF_THE_CUT = "known only from 1950"


def numbers(result):
    words = {"headline", "sentences", "topics", "summary", "warnings"}
    return result.model_dump(exclude=words | {"settings", "refitted_periods", "record"})


@pytest.mark.parametrize(
    ("process", "more"),
    [
        (hazprobe.posterior, {}),
        (hazprobe.model_check, {"seed": 1, "check_replications": 100}),
        (hazprobe.forecast_test, {"later": period(2000, 2009, recording=1)}),
        (hazprobe.verification, {"seed": 1, "replications": 20}),
    ],
    ids=["posterior", "model-check", "forecast-test", "verification"],
)
def test_a_trend_gives_what_the_cut_periods_would_in_every_process(process, more):
    """Reference: the same dates, with the periods cut in the request."""
    refitted, typed = (process(dated(periods, *RISING) | more) for periods in (WHOLE, CUT))
    assert numbers(refitted) == numbers(typed)
    assert [each.model_dump() for each in refitted.refitted_periods] == typed.settings["periods"]
    assert (refitted.settings["periods"], typed.refitted_periods) == (WHOLE, None)
    assert refitted.warnings[0].code == "rates_change"
    assert TELLS_OF_THE_CUT in refitted.summary
    assert "Chance that an eruption of 1800–1949 was recorded" in hazprobe.report(refitted)


def test_the_refit_has_the_late_years_rate_and_the_record_is_of_the_periods_as_given():
    inputs = dated(WHOLE, *RISING)
    refitted, as_given = (hazprobe.posterior(inputs | {"assume_steady": each}) for each in (False, True))
    assert refitted.forecast.rate.mean == pytest.approx(100 / 50, rel=0.05)
    assert as_given.forecast.rate.mean == pytest.approx(110 / 200, rel=0.05)
    assert refitted.record == as_given.record
    assert [warning.code for warning in refitted.warnings].count("rates_change") == 1
    assert rows_of(refitted)[0]["eruptions_1950_1999"] == "10"


def test_the_papers_method_and_a_doubtful_trend_keep_the_periods():
    assert hazprobe.posterior(dated(WHOLE, *RISING) | FIXED | {"method": "paper"}).refitted_periods is None
    doubtful = hazprobe.posterior(dated(WHOLE, [*range(1800, 2000, 8), *range(1950, 2000, 4)]) | FIXED)
    assert 0.001 < doubtful.record.trend.decision.p_value < 0.05
    assert (doubtful.refitted_periods, doubtful.warnings[0].code) == (None, "rates_change")


def test_every_known_recording_before_the_cut_is_estimated_whatever_the_order_of_the_periods():
    given = [period(1900, 1999, recording=0.9), period(1800, 1849, recording={"uniform": [0.5, 1]})]
    given += [period(1850, 1899, recording=0.9), period(1700, 1799, recording={"uniform": [0, 0.3]})]
    result = hazprobe.posterior(dated(given, *RISING) | FIXED)
    unknown = {"uniform": [0, 1]}
    assert [(each.start, each.model_dump()["recording"]) for each in result.fitted_periods] == [
        (1900, unknown),
        (1950, 0.9),
        (1800, unknown),
        (1850, unknown),
        (1700, {"uniform": [0, 0.3]}),
    ]
    assert result.data.eruptions == [3, 100, 4, 3, 0]


def test_the_last_known_period_is_never_given_up():
    periods = [period(1800, 1949, recording=1), period(1950, 1999)]
    result = hazprobe.posterior(dated(periods, [1820, *range(1900, 1950, 2)], *RISING) | FIXED)
    assert (result.record.trend.decision.p_value < 0.001, result.record.steady_from) == (True, 1950)
    assert result.refitted_periods is None


def test_a_catalogues_short_record_is_divided_from_its_end():
    inputs = dated(WHOLE, *RISING) | FIXED | {"catalogue": {"min_vei": 2}}
    inputs["counts"] += [{"eruptions": [0], "years_observed": [years]} for years in (30, 80)]
    request = PosteriorRequest(**inputs)
    rows = cut_at(request, 1950).counts
    assert [row.years_observed for row in rows[-2:]] == [[0, 30], [30, 50]]


@pytest.mark.parametrize(
    ("row", "cause"),
    [({"eruptions": [2]}, "event_years"), ({"eruptions": [0], "years_observed": [80]}, "years_observed")],
)
def test_rows_that_cannot_be_divided_are_refused_with_the_ways_out(row, cause):
    inputs = dated(WHOLE, *RISING) | FIXED
    inputs["counts"].append(row)
    with pytest.raises(InputError, match=rf"show a trend.*counts\[10\]\.{cause}.*assume_steady"):
        hazprobe.posterior(inputs)
    assert hazprobe.posterior(inputs | {"assume_steady": True}).record.rejected


def test_a_fall_is_not_put_down_to_poor_early_recording():
    falling = [[3799 - year for year in years] for years in RISING]
    assert "cannot explain a fall" in hazprobe.posterior(dated(WHOLE, *falling) | FIXED).summary


def quiet(volcanoes, *others, **more):
    counts = [{"eruptions": [0], "volcanoes": volcanoes}, *({"eruptions": [each]} for each in others)]
    return {"periods": WHOLE, "counts": counts} | more


@pytest.mark.parametrize("lowest", [1e-6, 1e-9])
def test_no_eruption_gives_an_upper_limit_that_no_bound_moves(lowest):
    """Reference: the rate at which 200 years pass without an eruption one time in twenty."""
    result = hazprobe.posterior(quiet(10, priors={"mean_rate": {"log_uniform": [lowest, 100]}}))
    assert result.forecast.return_period_years is None
    assert result.forecast.rate_at_most == pytest.approx(math.log(20) / 200)
    assert "at most 0.015 a year" in result.summary
    assert not any(words in result.summary for words in ("one in", "expect", "90% interval"))
    page = hazprobe.report(result)
    assert "is at most 14%" in page.partition("<h1>")[2].partition("</h1>")[0]
    assert "the return period, in years" not in page


def test_the_limit_counts_only_years_of_known_recording_at_its_least():
    periods = [
        period(1600, 1799, recording={"uniform": [0.2, 1]}),
        period(1800, 1999, recording={"uniform": [0.5, 1]}),
    ]
    result = hazprobe.posterior(
        {"periods": periods, "counts": [{"eruptions": [1, 0]}, {"eruptions": [0, 0]}]}
    )
    assert result.forecast.rate_at_most == pytest.approx(math.log(20) / 100)


@pytest.mark.parametrize(("years", "limit"), [(50, 1 / 50), (0, 1 / (9 * 200))])
def test_the_limit_of_a_reported_volcano_is_its_own_or_else_its_share(years, limit):
    inputs = quiet(9, report_on={"ids": ["A"]})
    inputs["counts"].append({"id": "A", "eruptions": [0], "years_observed": [years]})
    assert hazprobe.posterior(inputs).forecast.rate_at_most == pytest.approx(math.log(20) * limit)


@pytest.mark.parametrize(("highest", "is_decided"), [(1e-4, True), (4e-3, False)])
def test_a_bound_that_the_posterior_presses_decides_only_if_it_moves_the_total(highest, is_decided):
    """Reference: Garwood's limit, as a χ² quantile. The record's own mean rate is 0.005."""
    priors = {"active_share": 1, "rate_cv": 0.2, "mean_rate": {"log_uniform": [1e-6, highest]}}
    result = hazprobe.posterior(quiet(10, *[2] * 10, priors=priors))
    assert "prior_bound" in [warning.code for warning in result.warnings]
    assert (result.forecast.return_period_years is None) == is_decided
    assert result.forecast.rate_at_most == (
        pytest.approx(stats.chi2.ppf(0.95, 42) / 400) if is_decided else None
    )


def test_a_few_eruptions_keep_their_estimate_and_gain_the_limit():
    few, more = (hazprobe.posterior(quiet(10, *[1] * number)) for number in (4, 5))
    assert few.forecast.rate_at_most == pytest.approx(stats.chi2.ppf(0.95, 10) / 400)
    assert (few.forecast.return_period_years is None, more.forecast.rate_at_most) == (False, None)
    assert "the record alone allows a total rate of up to 0.046 a year" in few.summary


def test_a_fixed_mean_rate_has_no_bound_to_decide():
    forecast = hazprobe.posterior(quiet(10, priors={"mean_rate": 0.001})).forecast
    assert (forecast.rate_at_most, forecast.return_period_years is None) == (None, False)


@pytest.mark.parametrize("expected", [0.7, 3.1, 4.8, 6.4])
def test_what_is_reported_holds_the_total_of_a_sparse_list(expected):
    """Reference: the Poisson law of the count. Each total lies just past where some interval ends."""
    held = 0
    for count in range(16):
        by_volcano = np.bincount(np.arange(count) % 15, minlength=15).tolist()
        forecast = hazprobe.posterior(
            {"periods": WHOLE, "counts": [{"eruptions": [each]} for each in by_volcano]}
        ).forecast
        low, _, high = (each.value for each in forecast.rate.quantiles)
        low *= forecast.return_period_years is not None
        held += stats.poisson.pmf(count, expected) * (
            low <= expected / 200 <= (forecast.rate_at_most or high)
        )
    assert held >= 0.85


def test_the_lower_bound_decides_the_total_of_a_very_long_list_with_one_eruption():
    """Reference: with no bound, one eruption in 200 years gives an exponential law, of median log 2 / 200."""
    forecast = hazprobe.posterior(quiet(20_000, 1)).forecast
    assert forecast.rate.quantiles[1].value > 2 * math.log(2) / 200
    assert forecast.return_period_years is None


def test_a_pressed_bound_is_taken_to_decide_if_the_fit_without_it_fails(monkeypatch):
    def fail(*_, **__):
        raise ComputationError("out of reach")

    monkeypatch.setattr(bounds, "fit", fail)
    priors = {"active_share": 1, "rate_cv": 0.2, "mean_rate": {"log_uniform": [1e-6, 4e-3]}}
    forecast = hazprobe.posterior(quiet(10, *[2] * 10, priors=priors)).forecast
    assert forecast.return_period_years is None
    assert forecast.rate_at_most == pytest.approx(stats.chi2.ppf(0.95, 42) / 400)


def test_a_row_of_several_volcanoes_counts_the_eruptions_of_each():
    inputs = quiet(10)
    inputs["counts"].append({"eruptions": [1], "volcanoes": 5})
    assert hazprobe.posterior(inputs).forecast.rate_at_most is None


def test_a_few_reported_volcanoes_of_a_sparse_record_get_their_limit_too():
    """Reference: no eruption in 200 years allows a rate of up to ln(20) / 200."""
    inputs = quiet(10, 1, 1, report_on={"ids": ["calm"]})
    inputs["counts"].append({"id": "calm", "eruptions": [0]})
    assert 0 < hazprobe.posterior(inputs).forecast.rate_at_most <= math.log(20) / 200 * (1 + 1e-9)


def test_where_a_bound_decides_no_warning_sends_the_reader_to_the_medians():
    [warning] = hazprobe.posterior(quiet(10)).warnings
    assert "rate_at_most" in warning.message
    assert "Read the medians" not in warning.message
