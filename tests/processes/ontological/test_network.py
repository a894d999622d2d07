"""The default verdict on a network. All data are made up."""

import json
import random

import numpy as np
import pytest
from lxml import html
from scipy import stats

import hazprobe
from benchmarks import false_alarms
from benchmarks.earthquakes import Region
from tests.live.service import ROOT

SMALL = Region(stations=25, years=30, width_km=150, towns=3, seed=11)
OPENQUAKE = ROOT / "examples" / "openquake"


def town(stations=8, **more):
    """Stations 2 km apart, each of which expects 0.1 exceedances in 20 years."""
    curves = [[0.016, 0.004, 0.001], [0.024, 0.006, 0.0015]]
    sites = [{"id": f"S{n}", "lon": 13, "lat": 42 + n / 55, "curves": curves} for n in range(stations)]
    ensemble = {"levels": [0.1, 0.2, 0.4], "quantity": "annual_rate", "unit": "g", "sites": sites}
    return {"ensemble": ensemble | more, "threshold": 0.2}


def series(years, events=None, calibrating=()):
    peaks = [
        {"site": f"S{n}", "year": year, "value": 0.3, "event": events and events[n]}
        for n, year in enumerate(years)
    ]
    operating = [
        {"site": f"S{n}", "start": 2001, "end": 2020, "calibration": n in calibrating} for n in range(8)
    ]
    return {"series": peaks, "operating": operating, "unit": "g"}


def counts(seen, years=20):
    return {
        "observations": [
            {"site": f"S{n}", "exceedances": count, "years": years} for n, count in enumerate(seen)
        ]
    }


def test_one_earthquake_at_eight_stations_passes_and_the_summary_says_why(run):
    result = run(town() | series([2009] * 8, ["E1"] * 8))

    assert (result["rejected"], result["paper_rejected"]) == (False, True)
    assert result["pooled"][0]["dispersion"] == pytest.approx(8)
    assert (result["network"]["stations"], result["network"]["earthquakes"]) == (8, 1)
    by_year = result["network"]["by_year"]
    assert [year["observed"] for year in by_year] == [0] * 8 + [8] + [0] * 11
    assert sum(year["expected"] for year in by_year) == pytest.approx(result["pooled"][0]["expected"])
    for words in (
        "from 1 earthquake",
        "a dispersion of 8",
        "a site scatter of 0.4",
        "would differ: it rejects",
    ):
        assert words in result["summary"]


def test_yearly_totals_count_where_distances_imply_no_sharing(run):
    far = town() | {"correlation_km": 0.01}
    assert not run(far | series([2009] * 8))["rejected"]
    assert run(far | series(range(2001, 2009)))["rejected"]


def test_the_released_fields_keep_their_values_under_every_allowance(run):
    inputs = town() | counts([3, 0, 1, 0, 2, 0, 0, 1])
    default, paper = run(inputs), run(inputs | false_alarms.PAPER)

    assert (default["combined"], default["paper_p_value"]) == (paper["combined"], paper["p_value"])
    for one, other in zip(
        default["tests"] + default["pooled"], paper["tests"] + paper["pooled"], strict=True
    ):
        assert all(
            one[law] == other[law] for law in ("prior_predictive", "discrete", "mean_hazard", "expected")
        )
    assert default["p_value"] > paper["p_value"]


@pytest.mark.parametrize(
    ("described", "scatter", "km"),
    [
        ({}, 0.4, 150),
        ({"unit": "m"}, 0, 1e6),
        ({"unit": "m/s"}, 0, 1e6),
        ({"unit": "m/s", "imt": "PGV"}, 0.4, 150),
    ],
)
def test_only_ground_motion_has_site_scatter_and_a_limited_reach_by_default(run, described, scatter, km):
    settings = run(town(**described) | counts([0, 0]))["settings"]
    assert (settings["site_scatter"], settings["correlation_km"]) == (scatter, km)
    assert run(town(**described) | counts([0]))["settings"]["site_scatter"] == 0


def test_what_an_allowance_needs_is_asked_for(refusal, set_limit):
    unplaced = town()
    unplaced["ensemble"]["sites"] = [
        site | {"lon": None, "lat": None} for site in unplaced["ensemble"]["sites"]
    ]
    assert "set correlation_km to 0" in refusal(unplaced | counts([0, 0]))
    assert refusal({"ensemble": {"beta": [1, 9]}, "site_scatter": 0.3} | counts([0])).startswith(
        "site_scatter"
    )
    set_limit("max_correlated_periods", 2)
    assert "HAZPROBE_MAX_CORRELATED_PERIODS" in refusal(town() | counts([0, 0, 0]))


def test_a_map_of_one_level_is_scattered_as_a_power_law_of_three(run):
    def p_value(levels):
        model, curve = town(levels=levels), [0.004 * (level / 0.2) ** -3 for level in levels]
        ensemble = model["ensemble"] | {"quantity": "annual_rate", "investigation_time": None}
        ensemble["sites"] = [site | {"curves": [curve]} for site in ensemble["sites"]]
        return run(model | {"ensemble": ensemble} | counts([4, 0]))["p_value"]

    assert p_value([0.2]) == pytest.approx(p_value([0.1, 0.2, 0.4]), rel=1e-4)


def test_a_record_that_matches_a_branch_of_a_lopsided_tree_passes(run):
    """Reference: scipy's binomial mixture."""
    tree = {"probabilities": [0.03, 0.1], "weights": [0.2, 0.8], "investigation_time": 1}
    result = run({"ensemble": tree, "observations": [{"exceedances": 30, "years": 1000}]})
    assert result["p_value"] == pytest.approx(2 * stats.binom.cdf(30, 1000, [0.03, 0.1]) @ [0.2, 0.8])
    assert result["paper_rejected"]


def test_weights_are_tempered_by_shared_earthquakes_and_more_by_those_shared_with_tested_rows(run):
    def log_odds(result, name):
        low, high = (branch[name] for branch in result["branches"])
        return np.log(high / low)

    result = run(town() | series([2009] * 8))
    scores = [branch["log_score"] for branch in result["branches"]]
    assert log_odds(result, "updated_weight") == pytest.approx((scores[1] - scores[0]) / 8)

    together = series([2009] * 4, calibrating=range(4))
    apart = together | {
        "operating": [
            row if row["calibration"] else row | {"start": 1981, "end": 2000} for row in together["operating"]
        ]
    }
    independent, alone, shared = (
        log_odds(run(town() | {"correlation_km": 25} | records), "calibrated_weight")
        for records in (apart | {"correlation_km": 0}, apart, together)
    )
    assert alone == pytest.approx(independent / 4)
    assert independent / 8 < shared < independent / 7


@pytest.mark.parametrize("independence_km", [0, 15])
def test_nothing_depends_on_the_order_of_rows_or_sites(run, independence_km):
    inputs = {"ensemble": SMALL.ensemble, "threshold": 0.08, "unit": "g", "independence_km": independence_km}
    inputs |= {
        "series": false_alarms.histories(SMALL, 1, 2)[0],
        "operating": [row | {"start": 1991} for row in SMALL.operating()],
    }
    shuffled = json.loads(json.dumps(inputs))
    for rows in (shuffled["series"], shuffled["operating"], shuffled["ensemble"]["sites"]):
        random.Random(1).shuffle(rows)
    one, other = run(inputs), run(shuffled)

    for name in ("summary", "p_value", "power", "network", "branches"):
        assert one[name] == other[name]
    assert {row["site"]: row["pooled"] for row in one["tests"]} == {
        row["site"]: row["pooled"] for row in other["tests"]
    }


def test_the_number_of_parts_changes_nothing(run, monkeypatch):
    inputs = town() | series([2009, 2009, 2011]) | {"threshold": [0.2, 0.25]}
    whole = run(inputs)
    monkeypatch.setattr("hazprobe.analyses.hazard.predictions._SECONDS_A_ROW", 0.3)
    assert false_alarms.PROCESS.plan(false_alarms.PROCESS.prepare(inputs, {})) == 5
    assert run(inputs) == whole


@pytest.mark.parametrize("way", ["counts", "series", "calibrated by neighbours"])
def test_false_alarms_on_simulated_earthquakes_stay_within_the_significance(way):
    records = false_alarms.histories(SMALL, 100)
    assert false_alarms.rejected_share(way, SMALL, records) <= 0.05
    if way == "counts":
        assert (
            false_alarms.rejected_share("the paper's verdict", SMALL, records)
            > stats.binom.ppf(0.99, 100, 0.05) / 100
        )


def test_a_stated_power_holds_on_simulated_earthquakes():
    """Of 100 histories, a true share of 0.8 gives at least 70 but once in a hundred."""
    shares = [share for _, share in false_alarms.power_as_stated("counts", SMALL, 100)]
    assert shares
    assert min(shares) >= 0.7


def test_a_report_has_one_p_for_each_test_and_marks_that_follow_the_verdict(tmp_path):
    observations = tmp_path / "observations.csv"
    observations.write_text((OPENQUAKE / "observations.csv").read_text().replace("1.4,9,", "1.4,14,"))
    files = {
        "ensemble": [OPENQUAKE / "hcurves-csv.zip", OPENQUAKE / "realizations_1.csv"],
        "observations": observations,
    }
    result = hazprobe.ontological_test(
        {"threshold": 0.05, "independence_km": 50} | false_alarms.PAPER, **files
    )
    page = html.fromstring(hazprobe.report(result))

    # Holm's P for CHAR is below 0.05, and only the verdict's allowance for the total takes it above.
    assert (result.rejected, result.tests[2].adjusted_p_value < 0.05) == (False, True)
    assert not page.find_class("marked")
    assert "Too many" not in page.text_content()
    [row] = page.xpath('//div[h3="Each station, the least likely first"]//tr[td="CHAR"]')
    assert f"{result.p_value:.2g}" in [cell.text for cell in row]
