"""The reference is simulation: Poisson counts, whose means have a lognormal factor for each station.

All records are made up. The first two are of one station, so they share its factor, and their slopes
partly cancel.
"""

import numpy as np
import pytest

from hazprobe.ontology.comparison import Contrast, standard_error
from hazprobe.ontology.network import distances_km
from hazprobe.ontology.sharing import NO_LIMIT_KM, Correlation, Periods

STATIONS = np.array([0, 0, 1, 2])
PLACES = np.array([[13.0, 42.0], [13.2, 42.1], [13.5, 41.8]])
STARTS, ENDS = np.array([1950.0, 2000, 1980, 1990]), np.array([2000.0, 2020, 2020, 2020])
YEARS = ENDS - STARTS
SLOPES = np.array([0.9, -0.6, 0.7, 1.2])
EXCEEDANCES = np.array([15, 8, 10, 6])
VARIATIONS = np.array([0.5, 0.3, 0.7])
"""By station."""
HISTORIES = 400_000


def error_of(means, variations, counted, correlation_km):
    contrast = Contrast(SLOPES, EXCEEDANCES, YEARS, means, variations[STATIONS], STATIONS)
    periods = Periods(STARTS, ENDS, PLACES[STATIONS], means)
    correlation = Correlation(correlation_km) if correlation_km else None
    return standard_error(contrast, periods, np.arange(len(YEARS)), counted, correlation, "events", 0.05)


def simulated_squares(variations, random, share_ground):
    """Of each history's departure from the mean difference of the scores, at the hazard that was seen."""
    km = np.array([distances_km(PLACES, np.tile(place, (3, 1))) for place in PLACES])
    correlations = np.where(km == 0, 1, share_ground * 0.5 * np.exp(-((km / 40) ** 2)))
    of_logs = np.log1p(correlations * np.outer(variations, variations))
    factors = np.exp(random.multivariate_normal(-of_logs.diagonal() / 2, of_logs, HISTORIES))
    return ((random.poisson(EXCEEDANCES * factors[:, STATIONS]) - EXCEEDANCES) @ SLOPES) ** 2


@pytest.mark.parametrize(
    ("tie", "is_series", "correlation_km"),
    [
        pytest.param(1, False, 0, id="independent stations"),
        pytest.param(1, False, 50, id="shared earthquakes"),
        pytest.param(0.5, False, 50, id="the models tie below what was seen"),
        pytest.param(1, True, 50, id="the jackknife is the larger variance"),
    ],
)
def test_site_scatter_adds_the_variance_that_lasting_amplifications_give(tie, is_series, correlation_km):
    # With each record's exceedances all in one year, the jackknife far exceeds the model of distances.
    records = np.repeat(np.arange(len(YEARS)), EXCEEDANCES)
    counted = (records, np.where(records == 0, 1999, 2005)) if is_series else None
    means, none, random = tie * EXCEEDANCES / YEARS, np.zeros(3), np.random.default_rng(0)

    scattered, plain = (error_of(means, each, counted, correlation_km) for each in (VARIATIONS, none))

    added = np.subtract(
        *(simulated_squares(each, random, bool(correlation_km)) for each in (VARIATIONS, none))
    )
    assert scattered**2 - plain**2 == pytest.approx(added.mean(), abs=4 * added.std() / np.sqrt(HISTORIES))


@pytest.mark.parametrize("variation", [0, 0.5])
def test_what_two_stations_share_never_cancels_their_opposite_errors(variation):
    """Reference: the variance of the difference of two counts of 20, correlated as at 10 km."""
    both, places = np.ones(2), np.array([[13.0, 42.0], [13.0, 42.2]])
    contrast = Contrast(
        np.array([1.0, -1]), np.array([20, 20]), 40 * both, both / 2, variation * both, np.arange(2)
    )
    periods = Periods(0 * both, 40 * both, places, both / 2)
    error = standard_error(contrast, periods, np.arange(2), None, Correlation(NO_LIMIT_KM), "events", 0.05)
    at_ten_km = 1 / (1 + (22.24 / 10) ** 2)
    assert error**2 == pytest.approx(40 * (1 - at_ten_km) + 2 * (20 * variation) ** 2, rel=1e-3)


def test_a_long_reach_allows_for_events_that_reach_only_the_stations_of_one_sign():
    """Reference: the variance of four counts of 20, written out at each distance. It is largest at 500 km."""
    ones, slopes, north = np.ones(4), np.array([1.0, 1, -1, -1]), np.array([0.0, 2, 20, 22])
    places = np.column_stack([0 * ones, north])
    contrast = Contrast(slopes, np.full(4, 20), 40 * ones, ones / 2, 0 * ones, np.arange(4))
    periods = Periods(0 * ones, 40 * ones, places, ones / 2)
    error = standard_error(contrast, periods, np.arange(4), None, Correlation(NO_LIMIT_KM), "events", 0.05)
    apart = 111.195 * np.subtract.outer(north, north)
    variances = [20 * slopes @ (1 / (1 + (apart / km) ** 2)) @ slopes for km in (10, 50, 150, 500)]
    assert error**2 == pytest.approx(max(variances), rel=0.01)
