import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from hazprobe.analyses.eruptions import posterior as parts
from hazprobe.processes.eruptions import POSTERIOR as PROCESS
from hazprobe.processes.examples import TABLE_1
from hazprobe.processes.execution import encode
from tests.mathematics.eruptions.brute_force import PAPER_PRIORS, Grid, table, table_1

PERIODS = TABLE_1["periods"]
# Made up.
NAMED = [
    {"eruptions": [0, 0], "volcanoes": 20, "country": "Chile", "group": "south"},
    {"eruptions": [1, 2], "id": 7, "name": "North Peak", "country": "Chile-Argentina", "group": "south"},
    {"eruptions": [0, 3], "id": "8", "country": "Japan", "group": "north"},
    {"eruptions": [0, 1], "volcanoes": 4, "country": "Japan", "group": "north"},
    {"eruptions": [4, 2], "id": "9", "country": "Peru", "group": "south"},
]


def run(**changes):
    return PROCESS.run(PROCESS.prepare(TABLE_1 | changes, {}))


def codes(result):
    return [warning.code for warning in result.warnings]


@pytest.fixture(scope="module")
def grid():
    return Grid(table_1(), PAPER_PRIORS, 24)


def test_the_example_file_is_the_example_of_the_api():
    assert json.loads((Path(__file__).parents[3] / "examples/table1.json").read_text()) == {"inputs": TABLE_1}


def test_table_1_gives_the_papers_table_2():
    printed = {
        0.4: 1.02,
        0.5: 1.50,
        0.6: 2.10,
        0.7: 2.89,
        0.8: 3.99,
        0.9: 5.95,
        0.95: 7.99,
        0.99: 13.22,
        0.999: 21.91,
    }
    result = run(quantiles=list(printed))
    per_kyr = {quantile.probability: 1000 * quantile.value for quantile in result.new_volcano.rate.quantiles}
    assert per_kyr == pytest.approx(printed, abs=0.011)
    assert result.data.model_dump() == {"volcanoes": 263, "quiet_volcanoes": 182, "eruptions": [50, 92]}
    assert result.warnings == []


def test_return_periods_are_quantiles_of_the_inverse_rate():
    new = run().new_volcano
    assert [period.probability for period in new.return_period_years] == [0.05, 0.5, 0.95]
    expected = [1 / quantile.value for quantile in reversed(new.rate.quantiles)]
    assert [period.value for period in new.return_period_years] == pytest.approx(expected)


def test_the_forecast_equals_the_brute_force_sums(grid):
    forecast = run(horizon_years=20).forecast
    rows = [grid.volcano(row) for row in range(15)]
    means = np.array([grid.mean(active * shape / rate) for active, shape, rate in rows])
    assert forecast.expected_eruptions == pytest.approx(20 * means @ grid.counts.volcanoes, rel=1e-4)
    assert forecast.quiet.expected_active == pytest.approx(182 * grid.mean(rows[0][0]), rel=1e-4)
    assert forecast.quiet.rate_if_active == pytest.approx(means[0] / grid.mean(rows[0][0]), rel=1e-4)


@pytest.mark.parametrize(("eruptions", "active"), [(3, True), (3, False), (0, True), (0, False)])
def test_a_local_record_updates_the_populations_posterior_by_brute_force(grid, eruptions, active):
    record = {"id": "new", "eruptions": eruptions, "years": 1000, "recording": 0.8, "active": active}
    result = run(local_records=[record])
    share = 1 if active else grid.share
    if_active = share * stats.nbinom.pmf(eruptions, grid.alpha, grid.beta / (grid.beta + 800))
    evidence = grid.mean(if_active + (1 - share) * (eruptions == 0))
    expected = grid.mean(if_active), grid.mean(if_active * (grid.alpha + eruptions) / (grid.beta + 800))
    (local,) = result.local
    assert (local.active_probability, local.rate.mean) == pytest.approx(
        np.array(expected) / evidence, rel=2e-4
    )
    assert result.parameters == run().parameters


def test_a_local_record_with_an_id_in_the_data_does_not_count_that_row_twice():
    (local,) = run(counts=NAMED, local_records=[{"id": "9", "eruptions": 6, "years": 400}]).local
    others = Grid(table([[0, 0], [1, 2], [0, 3], [0, 1]], [200, 211], [20, 1, 1, 4]), PAPER_PRIORS, 24)
    record = others.share * stats.nbinom.pmf(6, others.alpha, others.beta / (others.beta + 400))
    expected = others.mean(record * (others.alpha + 6) / (others.beta + 400)) / others.mean(record)
    assert (local.left_out_row, local.rate.mean) == (4, pytest.approx(expected, rel=2e-4))


def test_equal_records_share_a_rank_that_counts_the_volcanoes_above():
    assert [row.rank for row in run(counts=NAMED).volcanoes] == [8, 2, 2, 4, 1]


def test_report_on_narrows_the_rows_and_the_forecast_but_not_the_fit():
    whole = run(counts=NAMED)
    part = run(counts=NAMED, report_on={"countries": [" argentina", "Atlantis"], "ids": [9]})
    assert [(row.row, row.id, row.rank) for row in part.volcanoes] == [(1, "7", 2), (4, "9", 1)]
    assert part.parameters == whole.parameters
    expected = 10 * (whole.volcanoes[1].rate.mean + whole.volcanoes[4].rate.mean)
    assert (part.forecast.volcanoes, part.forecast.expected_eruptions) == (2, pytest.approx(expected))
    assert (part.forecast.quiet.any_probability, part.forecast.quiet.rate_if_active) == (0, None)
    assert '"Atlantis"' in part.warnings[-1].message


def test_groups_replace_the_shared_recording():
    result = run(counts=NAMED, recording_by_group=True)
    assert result.parameters.recording is None
    assert [(group.name, group.volcanoes) for group in result.groups] == [("north", 5), ("south", 22)]
    north, south = result.groups
    assert north.recording[0].mean < south.recording[0].mean
    assert (north.recording[1].mean, north.recording[1].sd) == (0.9, 0)


def test_many_parts_give_the_result_of_one(monkeypatch):
    inputs = {"local_records": [{"id": str(n), "eruptions": n, "years": 300} for n in range(3)]}
    whole = run(**inputs)
    monkeypatch.setattr(parts, "_RECORDS_A_PART", 3)
    monkeypatch.setattr(parts, "_LOCAL_RECORDS_A_PART", 2)
    assert PROCESS.plan(PROCESS.prepare(TABLE_1 | inputs, {})) == 5
    assert run(**inputs) == whole


def test_a_prior_that_cuts_the_posterior_is_named():
    result = run(priors={"mean_rate": {"uniform": [0.0001, 0.001]}})
    assert codes(result) == ["prior_bound"]
    assert "mean_rate at 0.001" in result.warnings[0].message


def test_the_papers_method_reports_its_true_error(grid):
    result = run(method="paper")
    mean, sd = grid.moments(0)
    assert 0.001 < abs(result.parameters.active_share.mean - mean) / sd <= result.numerical_error < 0.2
    assert codes(result) == ["coarse_grid"]


@pytest.mark.parametrize(
    "changes",
    [
        {"counts": [{"eruptions": [0, 0]}], "priors": {}},
        {"counts": [{"eruptions": [0, 0]}], "priors": {"active_share": 0}},
        {"counts": [{"eruptions": [0, 0], "years_observed": [0, 0]}]},
        {"counts": [{"eruptions": [40_000, 90_000]}], "priors": {}},
        {"counts": [{"eruptions": [0, 0], "volcanoes": 10**9}], "priors": {}},
        {
            "priors": {"active_share": 1, "mean_rate": 0.002, "rate_cv": 1},
            "periods": [p | {"recording": 1} for p in PERIODS],
        },
        {"priors": {"rate_cv": 1000}},
        {"priors": {"rate_cv": {"uniform": [0, 3]}, "active_share": {"beta": [0.05, 0.05]}}},
        {"quantiles": [1e-6, 1 - 1e-6], "horizon_years": 1e9},
    ],
    ids=lambda changes: json.dumps(changes)[:60],
)
def test_extreme_inputs_give_a_finite_ordered_result(changes):
    result = PROCESS.result_model.model_validate_json(encode(run(**changes)))
    for rate in [result.new_volcano.rate, *(row.rate for row in result.volcanoes)]:
        values = [quantile.value for quantile in rate.quantiles]
        assert values == sorted(values)
    assert result.forecast.quiet.any_probability <= result.forecast.any_probability <= 1
    assert result.forecast.any_probability <= result.forecast.expected_eruptions * (1 + 1e-3)


def test_settings_hold_the_defaults_and_a_digest_of_the_counts():
    settings = run(priors={}).settings
    assert settings["priors"]["mean_rate"] == {"log_uniform": [1e-6, 100]}
    assert len(settings["counts"]["sha256"]) == 64
    assert settings["counts"] != run(counts=NAMED).settings["counts"]
