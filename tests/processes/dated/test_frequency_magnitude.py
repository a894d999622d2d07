"""All data are made up."""

from functools import cache

import numpy as np
import pytest
from lxml import html
from matplotlib.figure import Figure
from scipy import stats

import hazprobe
from hazprobe.analyses.eruptions.dated_fit import Fitted
from hazprobe.analyses.eruptions.frequency_magnitude import _complete_period
from hazprobe.errors import InputError
from hazprobe.processes.eruptions import FREQUENCY_MAGNITUDE as PROCESS
from hazprobe.processes.rendering import open_result
from tests.live.examples import example_result
from tests.processes.dated.few_draws import few_draws
from tests.processes.dated.made_up import (
    EIGHT,
    chances,
    codes,
    computed,
    curve,
    curve_of_lists,
    table_of,
    volcano,
)
from tests.processes.reports.results import report, stored


@cache
def example():
    return curve(EIGHT, later=(2021, 2030))


def catalogue():
    return open_result(*stored("sizes"))


def test_no_curve_crosses_and_the_volcanoes_add_up_to_the_total():
    result = catalogue()
    assert [size.min_vei for size in result.sizes] == [0, 3, 4, 5, 6, 7]
    for sizes in (result.sizes, *(each.sizes for each in result.volcanoes)):
        figures = [[size.rate.mean, *(q.value for q in size.rate.quantiles)] for size in sizes]
        assert np.all(np.diff(figures, axis=0) <= 0)
    for k, total in enumerate(result.sizes):
        assert sum(each.sizes[k].rate.mean for each in result.volcanoes) == pytest.approx(total.rate.mean)
        assert total.return_period_years[0].value == pytest.approx(1 / total.rate.quantiles[2].value)


def test_a_total_is_wider_than_if_its_volcanoes_shared_nothing():
    result = catalogue()
    assert result.sizes[5].rate.sd > 1.3 * np.linalg.norm(
        [each.sizes[5].rate.sd for each in result.volcanoes]
    )


def test_equal_records_tie_in_every_figure_and_are_shown_as_tied():
    result = example()
    busiest, *_, maple, rowan, willow = result.volcanoes
    assert maple.sizes == rowan.sizes == willow.sizes
    assert (busiest.sizes[0].rank, maple.sizes[0].rank) == (1, 6)
    page = hazprobe.report(result)
    assert "6. (3 tied)" in page
    assert page.count(">=6<") == 3


def test_the_sensitivity_is_told_where_it_matters():
    """The example's one VEI 5 is before 1950, and it has nothing larger. This fit has all its draws."""
    result = PROCESS.result_model.model_validate(example_result(PROCESS.id))
    wider, shorter = result.sensitivity.wider_priors, result.sensitivity.shorter_record
    assert not wider.sizes[0].matters
    (low, high), (wider_low, wider_high) = (each.sizes[5].rate.interval for each in (result, wider))
    assert wider_high / wider_low > high / low
    assert shorter.sizes[3].matters
    assert shorter.sizes[3].ratio == shorter.sizes[3].rate.median / result.sizes[3].rate.median < 0.8
    assert "With only the record from 1950, the median rate is multiplied by" in result.summary
    assert "no eruption of VEI 6 or more" in result.summary


def test_a_hindcast_scores_the_chances_of_its_own_length():
    """`later` is as long as the horizon, and nothing erupts in it."""
    result = example()
    for k, size in enumerate(result.hindcast):
        assert size.log_score == pytest.approx(np.log1p(-chances(result)[:, k]).sum())
        assert size.tails.at_most == pytest.approx(1 - result.sizes[k].any_probability, abs=0.01)


def test_every_row_is_accounted_for_and_later_years_stay_out_of_the_fit():
    result = catalogue()
    dropped = {each.reason: each.rows for each in result.intake.dropped}
    assert result.intake.counted + sum(dropped.values()) == result.intake.rows
    assert result.intake.counted == sum(cell.eruptions for cell in result.recording)
    assert result.hindcast[0].observed == dropped["later_window"]
    assert result.complete_period.end == 1999


def test_unknown_sizes_count_as_small():
    result = example()
    assert [(cell.min_vei, cell.unknown_size) for cell in result.recording if cell.unknown_size] == [
        (0, 1)
    ] * 2
    assert [size.observed for size in result.complete_period.sizes[:2]] == [15, 3]


def test_over_a_thousand_million_years_every_size_is_all_but_certain():
    result = curve(EIGHT, horizon_years=1e9)
    assert np.all((chances(result) > 0.99) & (chances(result) <= 1))
    assert [size.rate.mean for size in result.sizes] == [size.rate.mean for size in example().sizes]
    assert "is over 99.9%" in result.headline


@cache
def two_countries(country):
    """Fallen's large eruptions stopped in 1950. Recording cannot explain more in an earlier period."""
    fallen = [volcano(f"F{n}", range(1800 + n, 1950, 10), 4, country="Fallen") for n in range(3)]
    steady = [volcano(f"S{n}", range(1800 + n, 2020, 10), 4, country="Steady") for n in range(12)]
    periods = [(1800, 1949), (1950, 2019)]
    return curve(volcanoes=fallen + steady, periods=periods, countries=country, whole=True)


def test_the_record_is_that_of_the_reported_volcanoes():
    fallen, steady = two_countries("Fallen"), two_countries("Steady")
    assert [each.complete_period.sizes[2].observed for each in (fallen, steady)] == [0, 12 * 7]
    assert "record_disagrees" in codes(fallen)
    assert "at odds with the record" in PROCESS.page(fallen).finding.verdict
    assert "record_disagrees" not in codes(steady)


@pytest.mark.parametrize("country", ["Fallen", "Steady"])
def test_the_record_disagrees_exactly_where_the_drawn_curve_misses_its_bar(country):
    result, figure = two_countries(country), Figure()
    PROCESS.page(result).charts()["curve"].draw(figure)
    [panel], sizes = figure.axes, result.complete_period.sizes
    [medians] = (line.get_ydata() for line in panel.lines if line.get_label() == "Median")
    bars = {
        round(x): (low, high) for each in panel.collections[1:] for (x, low), (_, high) in each.get_segments()
    }
    for line in panel.lines:
        if line.get_label() == "None recorded":
            bars[round(line.get_xdata()[0])] = (line.get_ydata()[0], np.inf)
    misses = [not bars[k][0] < median < bars[k][1] for k, median in enumerate(medians)]
    assert misses == [size.decision.rejected for size in sizes]
    assert [1 / bars[k][0] for k in range(6)] == pytest.approx([size.agreeing_rates[1] for size in sizes])


@pytest.mark.parametrize(("end", "shift"), [(0, 0.999), (0, 1.001), (1, 0.999), (1, 1.001)])
def test_the_ends_of_the_bar_are_where_the_decision_turns(end, shift):
    """Small eruptions drift, so their bar is wider than a Poisson count's."""
    job, parts, result = computed(PROCESS.id)
    with few_draws():
        fitted = Fitted(job, parts)
    size, total = result.complete_period.sizes[0], result.sizes[0].model_copy(deep=True)
    assert size.agreeing_rates[1] * 71 > 1.01 * stats.chi2.isf(0.05 / 12, 2 * size.observed + 2) / 2
    total.rate.median = size.agreeing_rates[end] * shift
    moved = _complete_period(fitted, [total, *result.sizes[1:]]).sizes[0]
    assert moved.decision.rejected == ((shift > 1) == bool(end))


def test_a_volcano_in_eruption_is_marked():
    volcanoes = [
        {"id": "Going", "eruptions": [{"year": 1960, "vei": 3, "end": 2020}]},
        {"id": "Ended", "eruptions": [{"year": 1990, "vei": 3, "end": 1991}]},
    ]
    found = curve(volcanoes=volcanoes, periods=(1950, 2000))
    assert [each.erupting for each in found.volcanoes] == [True, False]
    assert "1 volcano was in eruption (Going)" in found.summary


def test_a_size_cannot_be_asked_for():
    with pytest.raises(InputError) as raised:
        PROCESS.prepare(EIGHT | {"catalogue": {"min_vei": 4}}, {})
    assert raised.value.problems[0].location == "catalogue.min_vei"


def test_the_report_has_every_figure_and_names_its_volcanoes():
    assert hazprobe.figure_names(catalogue()) == [
        "curve",
        "map",
        "ranking",
        "volcanoes",
        "all-volcanoes",
        "recording",
    ]
    assert "VEI 4 or more at the catalogue's 40 volcanoes" in html.fromstring(report("sizes")).findtext(
        ".//h1"
    )


def test_the_table_has_every_volcano_and_size_with_return_periods_and_the_totals():
    result = curve_of_lists()
    rows = {(row["id"], int(row["min_vei"])): row for row in table_of(result)}
    assert len(rows) == 40 * 6
    for each in result.volcanoes:
        for size, total in zip(each.sizes, result.sizes, strict=True):
            wanted = {
                "first_year": 2021,
                "rate_mean": size.rate.mean,
                "eruption_probability_low": size.interval[0],
                "eruption_probability_high": size.interval[1],
                "return_period_years": 1 / size.rate.median,
                "return_period_years_long": 1 / size.rate.quantiles[0].value,
                "return_period_years_short": 1 / size.rate.quantiles[2].value,
                "total_rate_median": total.rate.median,
                "total_return_period_years": 1 / total.rate.median,
                "total_any_probability": total.any_probability,
                "total_any_probability_high": total.any_interval[1],
            }
            assert {name: float(rows[each.id, size.min_vei][name]) for name in wanted} == wanted
