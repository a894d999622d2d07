import json
import pickle

import matplotlib
import numpy as np
import pytest
from lxml import etree
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.path import Path

from hazprobe.processes.rendering import (
    UnknownFigureError,
    figure_names,
    page_of,
    render_figure,
    render_report,
)
from hazprobe.reports.coastlines import outlines
from tests.processes.reports.results import edited, report, stored


def drawn(process_id, result_json, name):
    figure = Figure()
    page_of(process_id, result_json).charts()[name].draw(figure)
    return figure.axes


def points(panel, label):
    [line] = (line for line in panel.lines if line.get_label().startswith(label))
    return line.get_xydata()


@pytest.mark.parametrize(
    ("case", "names"),
    [
        ("table 1", ["ranking", "parameters", "new-volcano", "recording"]),
        ("one quiet volcano, all fixed", ["ranking", "new-volcano"]),
        ("verified", ["qq", "ecdf-difference", "coverage"]),
        ("line-up", ["lineup", "largest-count", "checks"]),
        ("forecast missed", ["predictive", "power", "map"]),
        ("named network", ["bias", "map", "survival", "power", "curves", "experts"]),
        (
            "standing test",
            ["levels", "bias", "looks", "map", "years", "survival", "power", "curves", "experts"],
        ),
        ("no power", ["bias", "survival", "power", "experts"]),
    ],
)
def test_a_result_has_the_figures_that_it_has_something_for(case, names):
    assert figure_names(*stored(case)) == names


def test_the_figures_of_levels_and_looks_draw_the_result():
    process, result_json = stored("standing test")
    result = json.loads(result_json)
    levels, years = result["by_level"], result["looks"]["years"]

    [rates] = drawn(process, result_json, "levels")
    for label, count in (("Observed", "observed"), ("Mean", "expected")):
        wanted = [(each["return_period_years"], each[count] / each["years"]) for each in levels]
        assert points(rates, label) == pytest.approx(np.array(wanted))
    [bias] = drawn(process, result_json, "bias")
    assert [line.get_xdata()[0] for line in bias.lines[:3]] == [each["bias"]["factor"] for each in levels]
    first = drawn(process, result_json, "looks")[0]
    assert points(first, "Seen").tolist() == [[each["year"], each["totals"][0]["observed"]] for each in years]
    most, _, least = first.patches[0].get_data()
    assert np.column_stack([least, most]).tolist() == [each["totals"][0]["bounds"] for each in years]


def test_an_unknown_name_is_answered_with_the_known_ones_even_from_another_process():
    with pytest.raises(UnknownFigureError) as raised:
        render_figure(*stored("no power"), "map", "svg")
    assert str(pickle.loads(pickle.dumps(raised.value))).endswith("It has: bias, survival, power, experts.")


def test_names_stay_text_in_a_figure():
    root = etree.fromstring(render_figure(*stored("named groups"), "recording", "svg"))
    texts = {text.text for text in root.iter("{*}text")}
    assert {"<script>", "$x^", "$\\frac$", "=1+1", "桜島", "a b c"} <= texts
    assert not list(root.iter("{*}script"))
    assert render_figure(*stored("named groups"), "recording", "png").startswith(b"\x89PNG")


def test_the_same_result_gives_the_same_bytes_whatever_matplotlibs_settings_are():
    first = report("no power"), render_figure(*stored("no power"), "power", "png")
    with matplotlib.rc_context({"font.size": 30, "text.usetex": True, "savefig.bbox": "tight"}):
        assert (
            render_report(*stored("no power")),
            render_figure(*stored("no power"), "power", "png"),
        ) == first


def test_the_ranking_draws_each_chance_within_the_interval_of_its_rate():
    [panel] = drawn(*stored("named groups"), "ranking")
    first = min(json.loads(stored("named groups")[1])["volcanoes"], key=lambda volcano: volcano["rank"])
    low, _, high = (quantile["value"] for quantile in first["rate"]["quantiles"])
    assert points(panel, "Chance")[0].tolist() == [first["eruption_probability"], 0]
    assert panel.collections[0].get_segments()[0][:, 0] == pytest.approx(1 - np.exp([-10 * low, -10 * high]))


def test_the_observed_mark_is_at_the_height_of_the_one_sided_p_value():
    total, stratum, _ = drawn(*stored("strata"), "survival")
    result = json.loads(stored("strata")[1])
    for panel, test in ((total, result["pooled"][0]), (stratum, result["tests"][1])):
        assert points(panel, "Observed")[0] == pytest.approx([10, test["p_value"]], rel=1e-5)


def test_a_network_across_the_180th_meridian_stays_together_with_each_site_marked_by_its_result():
    [panel] = drawn(*stored("named network"), "map")
    tests = json.loads(stored("named network")[1])["tests"]
    assert {test["lon"] > 0 for test in tests} == {True, False}
    assert np.ptp(panel.get_xlim()) < 15
    assert points(panel, "Rejects the model").tolist() == [
        [test["lon"] % 360, test["lat"]] for test in tests[:2]
    ]
    key = [text.get_text() for text in panel.figure.legends[0].get_texts()]
    assert {"No exceedance (1)", "2 to 5 times (1)"} <= set(key)
    assert not any((marks.get_facecolor() == 1).all() for marks in panel.collections[:-1]), "a hollow mark"


@pytest.mark.parametrize(
    ("lon", "lat", "is_land"),
    [
        (175.5, -39.5, True),
        (172.5, -40.0, False),
        (175.9, -38.8, False),
        (183.45, -43.8, True),
        (360 - 76, 41, True),
    ],
    ids=["North Island", "Tasman Sea", "Lake Taupo", "Chatham Island", "Pennsylvania"],
)
def test_coastlines_part_land_from_water_on_both_sides_of_the_180th_meridian(lon, lat, is_land):
    around = [
        land
        for land, ring in outlines(lon - 3, lon + 3, lat - 3, lat + 3)
        if Path(ring).contains_point((lon, lat))
    ]
    assert (around or [False])[-1] == is_land


@pytest.mark.parametrize("position", [0, 20, 40])
def test_a_long_line_up_is_cut_to_a_fair_one_that_has_the_real_volcano(position):
    def lengthen(result):
        result |= {"lineup": (result["lineup"] * 5)[:41], "observed_position": position}

    [panel] = drawn(*edited("line-up", lengthen), "lineup")
    labels = [label.get_text() for label in panel.get_yticklabels()]
    assert str(position + 1) in labels
    assert 10 <= len(labels) <= 20


def test_an_observation_far_from_the_forecast_is_an_arrow_and_leaves_the_bars_their_room():
    def exaggerate(result):
        result["total"]["observed"] = 10**6

    [panel] = drawn(*edited("forecast missed", exaggerate), "predictive")
    assert points(panel, "Observed, off the scale")[0, 0] < panel.get_xlim()[1] < 20
    assert "1,000,000" in panel.get_title()


def test_noise_in_the_layouts_last_bits_does_not_reach_the_file(monkeypatch):
    steady, solve = render_figure(*stored("table 1"), "parameters", "svg"), ConstrainedLayoutEngine.execute

    def solve_with_noise(engine, figure):
        solve(engine, figure)
        for panel in figure.axes:
            panel.set_position(panel.get_position().translated(1e-15, 0))
            panel.set_in_layout(True)

    monkeypatch.setattr(ConstrainedLayoutEngine, "execute", solve_with_noise)

    assert render_figure(*stored("table 1"), "parameters", "svg") == steady
