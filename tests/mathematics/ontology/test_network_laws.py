"""Shared earthquakes, site scatter and fields, each against a route of its own."""

import itertools

import numpy as np
import pytest
from scipy import integrate, stats

from hazprobe.ontology.curves import HazardCurves
from hazprobe.ontology.ensemble import Branches, Record, log_scores
from hazprobe.ontology.fields import FieldLaws, Stretches, total_masses
from hazprobe.ontology.network import distances_km
from hazprobe.ontology.overdispersed import OverdispersedTotal, Sharing
from hazprobe.ontology.predictive import Calibration, Options, Prediction
from hazprobe.ontology.scatter import LogCurves, SiteScatter
from hazprobe.ontology.sharing import NO_LIMIT_KM, Correlation, Periods, YearlyTotals, covariance

LEVELS, SLOPE, SD = np.array([0.08, 0.1, 0.15]), 2.0, 0.4
RATES, WEIGHTS = np.geomspace(0.01, 0.04, 12), np.full(12, 1 / 12)


def scattered(targets=1):
    """Power laws, under which the multiplier is exactly log-normal: exp(kσz − k²σ²/2)."""
    curves = LogCurves.around(
        HazardCurves(LEVELS, np.outer(RATES, (LEVELS / 0.1) ** -SLOPE), None), [0.1], SD
    )
    return Branches(np.tile(RATES, (targets, 1)), WEIGHTS, SiteScatter(SD, [(curves, 0.1)] * targets))


def over_the_scatter(function):
    spread = SLOPE * SD
    return integrate.quad_vec(
        lambda z: stats.norm.pdf(z) * function(RATES * np.exp(spread * z - spread**2 / 2)), -8, 8
    )[0]


@pytest.mark.parametrize("count", [0, 4, 20])
def test_a_stations_law_is_the_mixture_over_its_amplification(count):
    """Reference: scipy's binomial, integrated adaptively. The last tail is near 1e-3."""
    found = Prediction(scattered(), [Record(count, 50)], Options(extension="discrete")).tested("discrete")
    at_least = WEIGHTS @ over_the_scatter(lambda rates: stats.binom.sf(count - 1, 50, -np.expm1(-rates)))
    at_most = WEIGHTS @ over_the_scatter(lambda rates: stats.binom.cdf(count, 50, -np.expm1(-rates)))
    assert (found.at_least, found.at_most) == pytest.approx((at_least, at_most), rel=0.01)


def test_under_site_scatter_even_the_beta_must_fail_the_exact_mixture():
    prediction = Prediction(scattered(), [Record(25, 50)], Options(extension="beta"))
    assert prediction.tested("beta") == prediction.tested("discrete")


def test_the_rows_of_one_station_share_its_amplification_in_a_branchs_score():
    exact = over_the_scatter(
        lambda rates: stats.poisson.pmf(3, 20 * rates) * stats.poisson.pmf(4, 30 * rates)
    )
    assert np.exp(log_scores(scattered(), [Record(3, 20), Record(4, 30)], "events")) == pytest.approx(
        exact, rel=2e-3
    )


def test_a_curve_that_ends_in_zeros_keeps_its_rate():
    curves = LogCurves.around(HazardCurves(LEVELS, np.array([[0.1, 0, 0], [0, 0, 0]]), None), [0.09], SD)
    branches = Branches(np.array([[0.05, 0]]), np.array([0.5, 0.5]), SiteScatter(SD, [(curves, 0.09)]))
    assert branches.node_weights @ branches.node_rates(0) == pytest.approx([0.05, 0])


@pytest.mark.parametrize("ground", [1, 2.5])
def test_a_networks_total_is_negative_binomial_with_the_variance_of_all_three_causes(ground):
    """Reference: the log-normal's moments, and scipy's negative binomial."""
    records = [Record(3, 40, station, station) for station in range(5)]
    prediction = Prediction(
        scattered(5), records, Options(counting="events"), sharing=Sharing(3.0, shared_ground=ground)
    )
    means, lasting = 200 * RATES, ground * 5 * (40 * RATES) ** 2 * np.expm1((SLOPE * SD) ** 2)

    def at_least(mean, variance):
        return stats.nbinom.sf(14, mean**2 / (variance - mean), mean / variance)

    assert prediction.tested("discrete").at_least == pytest.approx(
        WEIGHTS @ at_least(means, 3 * means + lasting), rel=2e-3
    )
    variance = 3 * means.mean() + lasting.mean() + means.var()
    assert prediction.tested("beta").at_least == pytest.approx(at_least(means.mean(), variance), rel=2e-3)


def test_calibration_is_tempered_by_its_dispersion():
    branches = Branches(np.tile(RATES, (2, 1)), WEIGHTS)
    found = Calibration.of(branches, [Record(9, 100, 0)], [Record(0, 10, 1)], "events", dispersion=3)
    for update, power in ((found.tempered, 1 / 3), (found.independent, 1)):
        products = stats.poisson.pmf(9, 100 * RATES) ** power
        assert update.weights == pytest.approx(products / products.sum())


@pytest.mark.parametrize(("km", "widespread"), [(25, 0), (25, 0.3), (NO_LIMIT_KM, 0)])
def test_the_covariance_adds_up_every_pair_in_every_year_that_both_ran(km, widespread):
    """Reference: the sum written out, with distances along the sphere."""
    rng = np.random.default_rng(3)
    starts, places, means = rng.integers(0, 8, 6), rng.uniform(0, 0.8, (6, 2)), rng.uniform(0.01, 0.3, 6)
    periods = Periods(starts * 1.0, starts + 4.0, places, means)
    total = sum(
        np.sqrt(means[i] * (1 - means[i]) * means[j] * (1 - means[j]))
        * (widespread + (1 - widespread) / (1 + (distances_km(places[[i]], places[[j]]).item() / km) ** 2))
        for i, j, year in itertools.product(range(6), range(6), range(12))
        if max(starts[i], starts[j]) <= year < min(starts[i], starts[j]) + 4
    )
    assert covariance(periods, periods, Correlation(km, widespread), "years") == pytest.approx(
        total, rel=1e-4
    )


@pytest.mark.parametrize("stations_an_earthquake", [1, 4])
def test_yearly_totals_show_how_many_stations_share_an_earthquake(stations_an_earthquake):
    """Reference: simulation. The network triples midway, and its last year is half a year."""
    periods = Periods(np.array([0.0, 15]), np.array([29.5, 29.5]), np.zeros((2, 2)), np.array([0.5, 1.0]))
    rng, expected = np.random.default_rng(4), np.r_[np.full(15, 0.5), np.full(14, 1.5), 0.75]
    found = [
        YearlyTotals.of(periods, np.repeat(np.arange(30), stations_an_earthquake * rng.poisson(expected)))
        for _ in range(400)
    ]
    assert found[0].expected == pytest.approx(expected)
    assert np.mean([each.dispersion() for each in found]) == pytest.approx(stations_an_earthquake, rel=0.05)


def footprints(*kinds):
    """Pairs of event and record, from how many earthquakes reach each set of records."""
    reached = [records for count, records in kinds for _ in range(count)]
    return np.array([(event, record) for event, records in enumerate(reached) for record in records]).T


def test_events_follow_panjers_recursion():
    """Reference: the recursion itself, for ν = (1.7, 0.65, 0.1). A station that never ran counts
    for nothing.
    """
    sizes = [1.7, 0.65, 0.1]
    exact = [np.exp(-sum(sizes))]
    for total in range(1, 10):
        exact.append(sum(k * sizes[k - 1] * exact[total - k] for k in range(1, min(total, 3) + 1)) / total)
    pairs = footprints((170, [0, 3]), (65, [1, 2]), (10, [0, 1, 2]))
    masses = total_masses(*pairs, 1000, Stretches.of([[(0, 10)]] * 3 + [[]]), "events")
    assert FieldLaws(masses[None]).law(np.ones(1))(10).at_least == pytest.approx(1 - sum(exact), rel=1e-9)


def test_years_join_a_years_earthquakes_at_each_station_that_ran():
    """Reference: a simulation of the record itself. The second station runs in the last 4 of 10 years."""
    rng, rates = np.random.default_rng(5), np.array([0.5, 0.2, 0.6])
    first, second, both = rng.poisson(rates[:, None, None], (3, 100_000, 10))
    totals = (first + both > 0).sum(axis=1) + (second + both > 0)[:, 6:].sum(axis=1)
    pairs = footprints((1000, [0]), (400, [1]), (1200, [0, 1]))
    masses = total_masses(*pairs, 2000, Stretches.of([[(0, 10)], [(6, 10)]]), "years")
    assert masses[:15] == pytest.approx(np.bincount(totals, minlength=15) / len(totals), abs=0.005)


def test_power_counts_neither_on_a_wide_laws_low_totals_nor_on_a_window_having_an_event():
    """Reference: scipy's Poisson, of 40 lone exceedances and of two events that reach 20 stations each."""
    records = [Record(0, 50, station, station) for station in range(20)]
    total = OverdispersedTotal(Branches(np.full((20, 1), 0.02), np.ones(1)), records, "events")
    sharing = Sharing(20, lump=20)
    assert total.at_multiple(30, 2, sharing).at_most == pytest.approx(stats.poisson.cdf(30, 40), rel=1e-4)
    assert total.at_multiple(5, 2, sharing).at_least == pytest.approx(stats.poisson.sf(0, 2), rel=1e-4)


def test_power_allows_for_the_ground_that_neighbours_share():
    """Reference: the log-normal's moments, and scipy's negative binomial."""
    records = [Record(3, 40, station, station) for station in range(5)]
    found = OverdispersedTotal(scattered(5), records, "events").at_multiple(8, 3, Sharing(shared_ground=2.5))
    mean = 3 * 200 * RATES.mean()
    variance = mean + 2.5 * 5 * (mean / 5) ** 2 * np.expm1((SLOPE * SD) ** 2)
    expected = stats.nbinom.sf(7, mean**2 / (variance - mean), mean / variance)
    assert found.at_least == pytest.approx(expected, rel=1e-3)
