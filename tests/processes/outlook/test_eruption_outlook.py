"""All the records are made up, but those of the `reference_data`."""

import numpy as np
import pytest

import hazprobe
from benchmarks.outlook import simulated, wandering
from hazprobe.analyses.eruptions.eruption_outlook import histories_of
from hazprobe.processes import eruptions
from hazprobe.processes.examples import ERUPTION_OUTLOOK
from tests.processes.checks.running import refusal

VOUCHED = ERUPTION_OUTLOOK | {"catalogue": {"min_vei": 2, "whole": True}, "seed": 1}


def run(**changes):
    return hazprobe.eruption_outlook(VOUCHED | changes)


def test_recent_eruptions_count_for_more_than_old_ones_and_equal_histories_tie():
    result = run()
    asleep, awake, *_ = result.volcanoes
    assert asleep.eruptions > awake.eruptions
    assert asleep.eruption_probability < awake.eruption_probability / 3
    assert [volcano.rank for volcano in result.volcanoes[-3:]] == [6, 6, 6]
    assert result.forecast.expected_eruptions == pytest.approx(
        sum(v.forecast_eruptions.mean for v in result.volcanoes)
    )
    assert "knows nothing of present unrest" in hazprobe.report(result).partition("</h1>")[2][:200]
    assert run() == result


def test_the_fit_does_not_see_later_and_the_hindcast_scores_its_forecast():
    early = {
        "periods": [{"start": 1900, "end": 1989}],
        "horizon_years": 30,
        "later": {"start": 1990, "end": 2019},
    }
    result = run(**early)
    blind = [
        each | {"eruptions": [e for e in each["eruptions"] if e["year"] < 1990]}
        for each in ERUPTION_OUTLOOK["volcanoes"]
    ]
    assert run(**early, volcanoes=blind).volcanoes == result.volcanoes
    counts, found = np.array([0, 6, 1, 0, 0, 0, 0, 0]), result.hindcast
    chances = np.array([volcano.eruption_probability for volcano in result.volcanoes])
    ends = np.array([[each.value for each in v.forecast_eruptions.quantiles] for v in result.volcanoes])
    assert (found.observed, found.busy_volcanoes) == (7, 1)
    assert found.log_score == pytest.approx(np.log(np.where(counts, chances, 1 - chances)).sum())
    assert found.coverage == ((ends[:, 0] <= counts) & (counts <= ends[:, 2])).mean() < 1
    sums = np.sum([(each.volcanoes, each.observed, each.expected) for each in found.calibration], axis=0)
    assert sums == pytest.approx([8, 2, chances.sum()])


def test_a_forecast_that_later_years_contradict_says_so():
    burst = {"id": "Sudden", "eruptions": [{"year": 2020 + n // 4, "vei": 2} for n in range(40)]}
    result = run(volcanoes=[*ERUPTION_OUTLOOK["volcanoes"], burst], later={"start": 2020, "end": 2029})
    assert result.hindcast.tails.at_least < 0.001
    assert "which rejects the forecast" in result.summary


def test_decades_end_with_the_record_and_leave_out_gaps_and_unwatched_years():
    volcanoes = [
        {
            "id": "A",
            "region": "North",
            "eruptions": [{"year": year, "vei": 2} for year in (1981, 1993, 1994, 2013)],
        },
        {"id": "B", "region": "South"},
    ]
    catalogue = {"min_vei": 2, "group_by": "region", "complete_from": {"South": 1990}}
    periods = [{"start": 1980, "end": 1995}, {"start": 2000, "end": 2013}]
    found = histories_of(
        eruptions.ERUPTION_OUTLOOK.prepare(
            {"volcanoes": volcanoes, "catalogue": catalogue, "periods": periods}, {}
        )
    )
    assert (found.eruptions[0].tolist(), found.period_eruptions.tolist()) == ([1, 1, 1, 1], [3, 1])
    assert found.years[found.window].tolist() == [
        [[4, 0], [10, 0], [2, 4], [0, 10]],
        [[0, 0], [4, 0], [2, 4], [0, 10]],
    ]


def test_the_intervals_hold_where_rates_wander_in_a_way_that_the_model_does_not_have():
    random = np.random.default_rng(1)
    busy, counts, rates, observed, expected = np.sum(
        [simulated(wandering(300, random), random) for _ in range(2)], axis=0
    )
    least = 0.9 - 3 * (0.09 / busy) ** 0.5
    assert (least < counts / busy < 0.995, least < rates / busy < 0.98) == (True, True)
    assert observed == pytest.approx(expected, rel=0.2)


@pytest.mark.parametrize(
    "changes",
    [
        {"catalogue": {"min_vei": 5}},
        {"volcanoes": ERUPTION_OUTLOOK["volcanoes"][:1]},
        {"periods": [{"start": 2017, "end": 2017}], "horizon_years": 0.01},
        {"periods": [{"start": 1900, "end": 2018}, {"start": 2019, "end": 2019}]},
        {
            "volcanoes": [
                {"id": "A", "eruptions": [{"year": 1950 + n // 40, "vei": 2} for n in range(400)]},
                {"id": "B"},
            ]
        },
    ],
    ids=["no eruption", "one volcano", "one year", "one complete year", "one burst"],
)
def test_extreme_records_give_an_ordered_result(changes):
    result = run(**changes)
    for volcano in result.volcanoes:
        assert (
            0
            < volcano.eruption_probability
            <= min(result.forecast.any_probability, volcano.forecast_eruptions.mean) + 1e-9
        )
        values = [each.value for each in volcano.rate.quantiles]
        assert values == sorted(set(values))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"catalogue": {}}, "min_vei"),
        ({"periods": [{"start": 1000, "end": 2019}]}, "span 1,020 years"),
        ({"later": {"start": 3000, "end": 3020}}, "must end within 1,000 years"),
        (
            {"horizon_years": 1000, "volcanoes": [{"id": "A", "eruptions": [{"year": 2000, "vei": 2}] * 50}]},
            "Shorten it",
        ),
    ],
)
def test_what_cannot_be_forecast_is_refused(changes, message):
    assert message in refusal("eruption-outlook", VOUCHED | changes)


def test_on_the_smithsonians_record_the_busiest_volcanoes_intervals_hold(reference_data):
    folder = reference_data / "data" / "gvp-4.9.3"
    files = {"eruptions": folder / "GVP_Eruption_Results.xlsx", "volcanoes": folder / "GVP_Volcano_List.xlsx"}
    inputs = {"catalogue": {"min_vei": 2}, "later": {"start": 1950, "end": 2019}, "seed": 1}
    result = hazprobe.eruption_outlook(inputs, **files)
    assert 0.85 < result.hindcast.busy_coverage < 0.97
    assert [volcano.erupting for volcano in result.volcanoes if volcano.name == "Yasur"] == [True]
