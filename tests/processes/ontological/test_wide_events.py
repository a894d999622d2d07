"""The default verdict where one event reaches the whole network, and on a mean alone. Data are made up."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import hazprobe
from benchmarks import comparisons, false_alarms
from benchmarks.earthquakes import Region
from benchmarks.wide_events import Storms, Trench
from hazprobe.processes.hazard import MODEL_COMPARISON

TRENCH = Trench(stations=25, years=20, great_a_year=0.15, seed=21)
STORMS = Storms(stations=25, years=20, seed=22)
STATIONS = 12


def line(km_apart=30, unit="g", rate=0.1):
    """Stations whose mean hazard expects `rate` exceedances of 0.2 a year."""
    curves = [[[factor * rate * 4**step for step in (1, 0, -1)] for factor in (0.9, 1.1)]] * STATIONS
    sites = [
        {"id": f"S{n}", "lon": 13, "lat": n * km_apart / 111.195, "curves": own}
        for n, own in enumerate(curves)
    ]
    ensemble = {"levels": [0.1, 0.2, 0.4], "quantity": "annual_rate", "unit": unit, "sites": sites}
    return {"ensemble": ensemble, "threshold": 0.2}


def series(peaks, unit="g"):
    return {
        "series": [{"site": f"S{site}", "year": year, "value": value} for site, year, value in peaks],
        "operating": [{"site": f"S{n}", "start": 1991, "end": 2020} for n in range(STATIONS)],
        "unit": unit,
    }


def counts(seen):
    return {"observations": [{"site": f"S{n}", "exceedances": seen, "years": 30} for n in range(STATIONS)]}


TOGETHER = [(n, year, 0.1 + year % 7 / 100 + n / 1e4) for year in (1995, 2004, 2013) for n in range(STATIONS)]
"""Three events, each weak at every station."""
APART = [(n % STATIONS, 1991 + n % 30, 0.1 + n / 1e3) for n in range(36)]
"""As many weak records, spread evenly over the years."""


def test_a_calm_window_rejects_only_if_its_weak_records_were_not_shared(run):
    together, apart = (run(line() | series(peaks)) for peaks in (TOGETHER, APART))
    assert (together["rejected"], apart["rejected"]) == (False, True)
    assert together["pooled"][0]["exceedances"] == apart["pooled"][0]["exceedances"] == 0
    assert together["settings"]["correlation_km"] is None
    assert "stronger at three thresholds" in together["summary"]
    assert "cannot show a kind of event that did not happen" in apart["summary"]


def test_a_stated_distance_holds_against_a_series_that_shows_no_sharing(run):
    assert not run(line() | series(APART) | {"correlation_km": 300})["rejected"]


def test_a_years_largest_record_stands_for_it_where_years_are_counted(run):
    repeated = APART + [(0, 1991, 0.09 + n / 1e4) for n in range(20)]
    aftershocks = APART + [(0, 1991, 0.15 + n / 1e3) for n in range(20)]
    found = [run(line() | series(peaks))["pooled"][0]["dispersion"] for peaks in (repeated, aftershocks)]
    assert found[0] == found[1]


def test_a_flatfiles_weak_records_count_as_those_of_a_series_do(run):
    plain = series(TOGETHER) | {"unit": "cm/s2"}
    plain["series"] = [peak | {"value": 980.665 * peak["value"]} for peak in plain["series"]]
    plain["series"] += [{"site": "S0", "year": year, "value": 0} for year in (1991, 2020)]
    as_flatfile = plain | {"records": {"window": {"start": 1991, "end": 2020}}}
    one, other, in_g = (
        run(line() | each)["pooled"][0]["dispersion"] for each in (plain, as_flatfile, series(TOGETHER))
    )
    assert one == other == in_g > 10


def test_a_series_of_another_hazard_is_taken_to_share_more_than_one_of_ground_motion(run):
    """Reference: the sum over the pairs of stations, written out."""
    apart = np.subtract.outer(*[30 * np.arange(STATIONS)] * 2)
    for unit, km in (("g", 10), ("m", 50)):
        [total] = run(line(unit=unit) | series(APART, unit))["pooled"]
        quiet = 1 - total["expected"] / total["years"]
        assert total["dispersion"] == pytest.approx(
            quiet * (1 / (1 + (apart / km) ** 2)).sum() / STATIONS, rel=1e-3
        )


def test_counts_pass_an_empty_window_and_say_what_that_costs(run):
    safe, stated = (run(line() | counts(0) | more) for more in ({}, {"correlation_km": 10}))
    assert (safe["rejected"], stated["rejected"]) == (False, True)
    assert safe["power"]["factor_below"] is None
    assert "low_power" in [warning["code"] for warning in safe["warnings"]]
    assert all(
        words in safe["summary"] for words in ("reach 150 km", "A series wins it back", "correlation_km")
    )


def test_counts_of_another_hazard_need_no_places(run):
    inputs = line(unit="m") | counts(1)
    placed = run(inputs)
    inputs["ensemble"]["sites"] = [site | {"lon": None, "lat": None} for site in inputs["ensemble"]["sites"]]
    assert run(inputs)["p_value"] == placed["p_value"]
    assert "reach the whole network" in placed["summary"]


@pytest.mark.parametrize(("km_apart", "factor"), [(0.01, (1 + STATIONS) / 2), (300, 1)])
def test_neighbours_share_half_of_their_ground(km_apart, factor):
    [group] = false_alarms.PROCESS.prepare(line(km_apart) | counts(1), {}).groups
    assert group.sharing().shared_ground == pytest.approx(factor, rel=1e-4)


def test_several_totals_get_most_of_the_significance_but_not_in_the_papers_verdict(run):
    inputs = line() | series(APART) | {"threshold": [0.15, 0.2, 0.3]}
    default, paper = run(inputs), run(inputs | false_alarms.PAPER)
    for result, share in ((default, 0.9), (paper, 0.5)):
        assert result["p_value"] == pytest.approx(
            3 / share * min(each["p_value"] for each in result["pooled"])
        )
    assert (default["paper_p_value"], default["mean_hazard_p_value"]) == (
        paper["p_value"],
        paper["mean_hazard_p_value"],
    )
    compared = hazprobe.model_comparison(inputs | {"rival": inputs["ensemble"]})
    assert compared.ensemble.p_value == default["p_value"]


def test_a_calibration_in_a_calm_window_is_tempered_by_what_its_weak_records_share(run):
    def log_odds(peaks, calibrating):
        inputs = line() | series(peaks)
        for row in inputs["operating"][:calibrating]:
            row["calibration"] = True
        low, high = (branch["calibrated_weight"] for branch in run(inputs)["branches"])
        return np.log(low / high)

    # Half of the stations calibrate. Their events reach the tested half too, so D is nearly 12, and not 6.
    assert log_odds(APART, 6) / log_odds(TOGETHER, 6) > 7


def test_a_calm_window_gives_the_lower_model_no_win_if_its_weak_records_were_shared():
    models = line(rate=0.03) | {"rival": line()["ensemble"]}
    together, apart = (hazprobe.model_comparison(models | series(peaks)) for peaks in (TOGETHER, APART))
    assert (together.better, apart.better) == (None, "ensemble")
    swapped = models | {"ensemble": models["rival"], "rival": models["ensemble"]}
    other_way = hazprobe.model_comparison(swapped | series(TOGETHER))
    assert other_way.difference.standard_error == pytest.approx(together.difference.standard_error)


@pytest.mark.parametrize("region", [TRENCH, STORMS], ids=["trench", "storms"])
@pytest.mark.parametrize("way", ["counts", "series"])
def test_false_alarms_stay_within_the_significance(region, way):
    """Of 100 histories, a true share of 0.05 gives more than 9 only three times in a hundred."""
    assert false_alarms.rejected_share(way, region, false_alarms.histories(region, 100)) <= 0.09


def test_a_winner_among_equals_is_rare_beside_a_trench():
    assert comparisons.missed_share(comparisons.results(TRENCH, 0.69, 1.39, 60, as_series=True)) <= 0.1


def test_the_stated_power_allows_for_the_dispersion_that_another_rate_would_show():
    strong = [
        (n, 1991 + (5 * n + step) % 30, 0.21 + n / 100 + step / 1e3)
        for n in range(STATIONS)
        for step in range(3)
    ]
    weak_apart = [
        (n, year, 0.1 + (7 * n + 11 * year) % 89 / 1e3) for n in range(STATIONS) for year in range(1991, 2021)
    ]
    weak_together = [(n, year, 0.1 + year % 89 / 1e3 + n / 1e5) for n, year, _ in weak_apart]
    apart, together = (
        hazprobe.ontological_test(line() | series(strong + weak)).pooled[0]
        for weak in (weak_apart, weak_together)
    )
    assert (apart.dispersion, apart.p_value) == (together.dispersion, together.p_value)
    assert together.power.factor_above > 1.1 * apart.power.factor_above
    assert (together.power.factor_below or 0) < apart.power.factor_below / 1.1


def test_a_stated_power_holds_for_a_series_of_far_reaching_earthquakes():
    """Of 100 histories, a true share of 0.8 gives at least 70 but once in a hundred."""
    far = replace(false_alarms.REGIONS["great earthquakes, felt far"], stations=25)
    shares = [share for _, share in false_alarms.power_as_stated("series", far, 100)]
    assert shares
    assert min(shares) >= 0.7


def alone(**more):
    curve = {"levels": [0.1, 0.2], "quantity": "annual_rate", "sites": [{"curves": [[0.5, 0.1]]}]}
    return {"ensemble": curve | {"mean_only": True} | more, "threshold": 0.1}


@pytest.mark.parametrize("cv", [None, 0.2])
def test_a_mean_alone_has_a_stated_spread_and_the_bare_mean_beside_it(run, cv):
    """Reference: scipy's negative binomial, which is the Gamma's mixture, and its Poisson."""
    result = run(
        alone(assumed_cv=cv) | {"counting": "events", "observations": [{"exceedances": 72, "years": 100}]}
    )
    shape = (cv or 0.4) ** -2
    assert result["settings"]["ensemble"]["assumed_cv"] == (cv or 0.4)
    assert result["p_value"] == pytest.approx(2 * stats.nbinom.sf(71, shape, shape / (shape + 50)), rel=0.01)
    assert result["bare_mean"] == {"p_value": pytest.approx(2 * stats.poisson.sf(71, 50)), "rejected": True}
    assert not result["rejected"]
    assert "Taken as exact, the mean is rejected" in result["summary"]
    assert result["paper_p_value"] == pytest.approx(result["bare_mean"]["p_value"])
    assert "The mean hazard alone" not in result["summary"]


def test_the_spread_moves_no_expected_count_and_the_bare_mean_keeps_every_other_allowance(run):
    inputs = line() | counts(6)
    spread, bare = (
        run(inputs | {"ensemble": inputs["ensemble"] | {"mean_only": True, "assumed_cv": cv}})
        for cv in (None, 0)
    )
    assert spread["pooled"][0]["expected"] == pytest.approx(STATIONS * 30 * -np.expm1(-0.1), rel=1e-12)
    assert (spread["bare_mean"]["p_value"], bare["bare_mean"]) == (bare["p_value"], None)
    assert spread["p_value"] > bare["p_value"] > bare["mean_hazard_p_value"]


@pytest.mark.parametrize("cv", [1e-300, 2])
def test_the_ends_of_the_spread_keep_the_expected_count(run, cv):
    result = run(alone(assumed_cv=cv) | {"observations": [{"exceedances": 30, "years": 100}]})
    assert result["tests"][0]["expected"] == pytest.approx(100 * -np.expm1(-0.5))


def test_a_spread_is_refused_beside_branches(refusal):
    inputs = line() | counts(1)
    assert refusal(inputs | {"ensemble": inputs["ensemble"] | {"assumed_cv": 0.3}}).startswith(
        "ensemble.assumed_cv"
    )


def test_a_mean_alone_passes_where_its_unpublished_tree_is_right():
    region = Region(stations=40, quakes_a_year=10, spread=1, seed=23)
    records = false_alarms.histories(region, 100)
    spread, bare = (false_alarms.rejected_share(way, region, records) for way in false_alarms.OF_A_MEAN)
    assert spread <= 0.05 < bare


def test_a_comparison_takes_the_sharing_of_the_threshold_that_shows_the_most():
    lone = [(n, 1991 + n, 0.5 + n / 100) for n in range(STATIONS)]
    wide = [(n, year, 0.15 + year / 1e5 + n / 1e7) for year in range(2005, 2015) for n in range(STATIONS)]
    inputs = line() | series(lone + wide) | {"rival": line(rate=0.08)["ensemble"]}
    low, high, both = (
        MODEL_COMPARISON.prepare(inputs | {"threshold": each}, {}).correlation.widespread
        for each in (0.1, 0.4, [0.1, 0.4])
    )
    assert both == low > 0.5 > high


def test_the_verdicts_power_is_that_of_a_total_at_its_own_share_of_the_significance(run):
    """Reference: the totals' own power, when the whole significance is 0.05 × 0.9 / 3."""
    inputs = line(rate=0.3) | series(APART) | {"threshold": [0.15, 0.2, 0.3], "correlation_km": 1}
    totals = run(inputs | {"significance": 0.015})["pooled"]
    best = min(total["power"]["factor_above"] for total in totals)
    assert run(inputs)["power"]["factor_above"] == pytest.approx(best)


def test_the_bare_mean_at_several_thresholds_is_the_verdict_without_a_spread(run):
    inputs = line() | series(APART) | {"threshold": [0.15, 0.2, 0.3], "correlation_km": 50}
    spread, bare = (
        run(inputs | {"ensemble": inputs["ensemble"] | {"mean_only": True, "assumed_cv": cv}})
        for cv in (None, 0)
    )
    assert spread["bare_mean"]["p_value"] == bare["p_value"] < 1
