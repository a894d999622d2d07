"""What distances and a series say of shared events, and the law in lumps. All records are made up."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from hazprobe.ontology.comparison import correlation_of_series
from hazprobe.ontology.experiment import decisions, share_of_totals, verdict_levels
from hazprobe.ontology.laws import lumpy_at_most
from hazprobe.ontology.overdispersed import Sharing
from hazprobe.ontology.sharing import (
    DEPTHS,
    NO_LIMIT_KM,
    Peaks,
    Periods,
    Reach,
    SharedEvents,
    YearlyTotals,
    implied_dispersion,
)

STATIONS, YEARS, EXPECTED = 20, 30, 12
PERIODS = Periods(
    np.zeros(STATIONS),
    np.full(STATIONS, float(YEARS)),
    np.column_stack([np.zeros(STATIONS), np.arange(STATIONS, dtype=float)]),
    np.full(STATIONS, (EXPECTED - 1e-9) / STATIONS / YEARS),
)
"""Stations 111 km apart, so that at a distance of 1 m they are independent, and with no limit D is 20."""


def series(*events, counting="events"):
    """Each event is its year, the number of stations that recorded it, and its strength there."""
    years, strengths = (
        np.repeat([event[at] for event in events], [event[1] for event in events]) for at in (0, 2)
    )
    yearly = YearlyTotals.of(PERIODS, years[strengths > 1])
    return SharedEvents(PERIODS, counting, Reach(1e-3, NO_LIMIT_KM), (yearly, Peaks(years, strengths)))


def yearly_dispersion(*totals):
    """Reference: the sample variance of the yearly totals, over their mean."""
    every = np.r_[totals, np.zeros(YEARS - len(totals))]
    return every.var(ddof=1) / every.mean()


def test_weaker_records_show_the_sharing_that_a_calm_window_hides():
    shared = series((3, 1, 1.2), (9, 1, 1.1), (14, 10, 0.6), (20, 15, 0.3))
    assert shared.dispersion == pytest.approx(yearly_dispersion(1, 1, 10))
    assert shared.lump == shared.dispersion


def test_the_exceedances_own_dispersion_holds_where_it_is_the_larger():
    apart = [(year, 1, 2 + year) for year in range(EXPECTED)]
    assert series(*apart, (20, 18, 1.5)).dispersion == pytest.approx(yearly_dispersion(*[1] * EXPECTED, 18))


@pytest.mark.parametrize(
    ("events", "dispersion"),
    [
        pytest.param([(3, 3, 0.9), (9, 1, 1.1)], 3 * yearly_dispersion(3, 1), id="a third of those wanted"),
        pytest.param([(3, 2, 0.9)], 12, id="a sixth"),
        pytest.param([(3, 1, 0.05)], STATIONS, id="none"),
    ],
)
def test_missing_records_are_taken_to_fall_in_the_same_years(events, dispersion):
    assert series(*events).dispersion == pytest.approx(dispersion, rel=1e-6)


def test_missing_records_raise_the_dispersion_no_further_than_the_longest_distance():
    shared = series((3, 2, 0.9))
    short = SharedEvents(PERIODS, "events", Reach(1e-3, 150), shared.series)
    km = 111.195 * np.subtract.outer(*[np.arange(STATIONS)] * 2)
    assert short.dispersion == pytest.approx((1 / (1 + (km / 150) ** 2)).sum() / STATIONS, rel=1e-3)


@pytest.mark.parametrize(
    "quiet",
    [
        pytest.param([(year, 1, 0.09 - year / 1000) for year in range(YEARS)], id="noise"),
        pytest.param([(year, 1, 0.5) for year in range(YEARS)], id="one value for every quiet year"),
    ],
)
def test_what_fills_the_quiet_years_does_not_thin_the_dispersion(quiet):
    assert series((3, 3, 0.9), *quiet).dispersion == series((3, 3, 0.9)).dispersion


def test_exceedances_of_one_value_are_all_kept():
    assert series(*[(year, 1, 1.5) for year in range(20)]).dispersion == pytest.approx(1)


def test_the_correlation_of_a_series_gives_back_its_dispersion():
    shared = series((3, 1, 1.2), (14, 11, 0.6))
    correlation = shared.correlation_for(shared.dispersion)
    assert 0 < correlation.widespread < 1
    assert implied_dispersion(PERIODS, PERIODS, correlation, "events") == pytest.approx(shared.dispersion)


def test_a_comparison_wants_records_only_up_to_the_highest_hazard_that_the_total_allows():
    """Reference: 18 lone records give D = m / 18, so Wilson's m − 18 = z √(Dm) is linear in m."""
    periods, years = replace(PERIODS, means=10 * PERIODS.means), np.arange(18)
    found = YearlyTotals.of(periods, years), Peaks(years, np.full(18, 2.0))
    shared = SharedEvents(periods, "events", Reach(1e-3, NO_LIMIT_KM), found)
    highest = 18 / (1 - stats.norm.ppf(0.975) / np.sqrt(18))
    correlation = correlation_of_series(shared, 0.05)
    assert implied_dispersion(periods, periods, correlation, "events") == pytest.approx(np.ceil(highest) / 18)
    assert shared.dispersion == pytest.approx(10 * EXPECTED / 18)


def test_deeper_records_foresee_the_dispersion_at_other_rates():
    events = [*((year, 1, 2 + year) for year in range(EXPECTED)), (20, 12, 0.5), (21, 1, 0.2)]
    at_twice = DEPTHS.index(2)
    of_events, of_years = (series(*events, counting=each).deeper_dispersions for each in ("events", "years"))
    assert of_events[at_twice] == pytest.approx(yearly_dispersion(*[1] * EXPECTED, 12))
    assert of_years[at_twice] == pytest.approx(of_events[at_twice] / (1 - 24 / STATIONS / YEARS))
    assert of_events == sorted(of_events)


@pytest.mark.parametrize(("km", "lump"), [(1e-3, 1), (NO_LIMIT_KM, STATIONS)])
def test_counts_come_in_lumps_of_the_whole_network_only_if_events_reach_it(km, lump):
    assert SharedEvents(PERIODS, "events", Reach(km, km)).lump == pytest.approx(lump)


@pytest.mark.parametrize("lumps", [0, 1, 4])
def test_whole_lumps_follow_the_poisson_law(lumps):
    """Reference: scipy's Poisson. The counts from 7k − 3 to 7k + 3 are those nearest to k lumps of 7."""
    found = lumpy_at_most(7 * lumps + 3, 7, np.array([35.0]), np.array([7 * 35.0]))
    assert found == pytest.approx(stats.poisson.cdf(lumps, 5), rel=1e-5)


def test_an_empty_window_is_as_likely_as_no_event_at_all():
    """Reference: with two events expected, each at 20 stations, none comes with a chance of exp(−2)."""
    mean, none = np.array([40.0]), np.zeros(1)
    assert Sharing(20, lump=20).tails(0, mean, none)[1] == pytest.approx(np.exp(-2), rel=1e-5)
    assert Sharing(20).tails(0, mean, none)[1] < 0.002


@pytest.mark.parametrize(("totals", "of_totals"), [(1, 0.025), (3, 0.045)])
def test_the_tests_levels_add_up_to_the_significance_and_are_those_that_reject(totals, of_totals):
    share = share_of_totals(totals)
    row, total = verdict_levels(10, totals, 0.05, share)
    assert (10 * row + totals * total, totals * total) == pytest.approx((0.05, of_totals))
    decided = decisions([row] * 10, [total] * totals, 0.05, share)
    assert [each.p_value for each in decided] == pytest.approx([0.05] * (10 + totals))


def test_a_full_series_foresees_no_more_dispersion_than_there_are_stations():
    full = [(index % YEARS, 1, 0.2 + index / 1000) for index in range(STATIONS * YEARS)]
    assert series(*full, counting="years").deeper_dispersions[-1] == pytest.approx(STATIONS)


def test_no_dispersion_makes_stations_more_than_fully_correlated():
    correlation = series((3, 1, 1.2)).correlation_for(3 * STATIONS)
    assert implied_dispersion(PERIODS, PERIODS, correlation, "events") == pytest.approx(STATIONS)


def test_lumps_never_make_a_low_total_less_likely():
    """Reference: scipy's negative binomial, with a mean of 40 and a variance of 800."""
    found = np.array(
        [Sharing(20, lump=20).tails(count, np.array([40.0]), np.zeros(1))[1].item() for count in range(40)]
    )
    assert (found >= stats.nbinom.cdf(np.arange(40), 40 / 19, 1 / 20) - 1e-9).all()


def test_a_foreseen_dispersion_brings_its_own_lumps():
    """Reference: with two events expected, each at 20 stations, none comes with a chance of exp(−2)."""
    foreseen = Sharing(2, lump=2).at_dispersion(20)
    assert foreseen.tails(0, np.array([40.0]), np.zeros(1))[1] == pytest.approx(np.exp(-2), rel=1e-5)
