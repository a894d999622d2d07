"""All data are made up, but for the Smithsonian's lists in the last test."""

import csv
import io
import json
from functools import cache

import numpy as np
import pytest
from lxml import html
from scipy import stats

import hazprobe
from hazprobe.analyses.parts import PackedArray, Part
from hazprobe.errors import ComputationError, InputError
from hazprobe.processes.eruptions import FREQUENCY_MAGNITUDE as PROCESS
from hazprobe.processes.execution import encode
from hazprobe.processes.rendering import open_result
from tests.processes.reports.results import report, stored

QUICK = {"seed": 1, "draws": 400}


@cache
def example():
    job = PROCESS.prepare(PROCESS.example | QUICK | {"later": {"start": 2021, "end": 2030}}, {})
    parts = [PROCESS.compute(job, Part(number, 8)) for number in range(PROCESS.plan(job))]
    return job, parts, PROCESS.merge(job, parts)


def catalogue():
    return open_result(*stored("sizes"))


def one_volcano(*eruptions, **inputs):
    volcanoes = [{"id": "A", "eruptions": [{"year": year, "vei": vei} for year, vei in eruptions]}]
    return QUICK | {"volcanoes": volcanoes, "last_year": 2019} | inputs


def codes(found):
    return [warning.code for warning in found.warnings]


def test_no_curve_crosses_and_the_volcanoes_add_up_to_the_total():
    result = catalogue()
    assert [size.min_vei for size in result.sizes] == [0, 3, 4, 5, 6, 7]
    for sizes in (result.sizes, *(volcano.sizes for volcano in result.volcanoes)):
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
    *_, result = example()
    busiest, *_, maple, rowan, willow = result.volcanoes
    assert maple.sizes == rowan.sizes == willow.sizes
    assert (busiest.sizes[0].rank, maple.sizes[0].rank) == (1, 6)
    page = hazprobe.report(result)
    assert "6. (3 tied)" in page
    assert page.count(">=6<") == 3


def test_a_part_depends_on_the_stored_job_and_its_number_alone():
    job, parts, result = example()
    again = PROCESS.compute(PROCESS.job_model.model_validate_json(encode(job)), Part(5, 8))
    assert again == parts[5] != parts[4]
    assert (
        PROCESS.merge(job, [PROCESS.part_model.model_validate_json(encode(part)) for part in parts]) == result
    )


def test_chains_that_disagree_fail_the_job():
    job, parts, result = example()
    assert result.numerical_error <= 0.1
    astray = parts[-1].model_copy(deep=True)
    astray.chain["total_mean"] = PackedArray.of(2 * astray.chain["total_mean"].array())
    with pytest.raises(ComputationError, match=r"did not settle.*Raise draws"):
        PROCESS.merge(job, [*parts[:-1], astray])


def test_the_sensitivity_is_told_where_it_matters():
    """The example's one VEI 5 is before 1950, and it has nothing larger."""
    *_, result = example()
    wider, shorter = result.sensitivity.wider_priors, result.sensitivity.shorter_record
    assert not wider.sizes[0].matters
    assert wider.sizes[5].rate.quantiles[0].value < result.sizes[5].rate.quantiles[0].value / 2
    assert shorter.sizes[3].matters
    assert shorter.sizes[3].ratio == shorter.sizes[3].rate.median / result.sizes[3].rate.median < 0.8
    assert "With only the record from 1950, the median rate is multiplied by" in result.summary
    assert "no eruption of VEI 6 or more" in result.summary


def test_a_hindcast_scores_the_chances_of_its_own_length():
    """`later` is as long as the horizon, and nothing erupts in it."""
    *_, result = example()
    for k, size in enumerate(result.hindcast):
        chances = np.array([volcano.sizes[k].eruption_probability for volcano in result.volcanoes])
        assert size.log_score == pytest.approx(np.log1p(-chances).sum())
        assert size.tails.at_most == pytest.approx(1 - result.sizes[k].any_probability, abs=0.01)


def test_every_row_is_accounted_for_and_later_years_stay_out_of_the_fit():
    result = catalogue()
    dropped = {each.reason: each.rows for each in result.intake.dropped}
    assert result.intake.counted + sum(dropped.values()) == result.intake.rows
    assert result.intake.counted == sum(cell.eruptions for cell in result.recording)
    assert result.hindcast[0].observed == dropped["later_window"]
    assert result.complete_period.end == 1999


def test_unknown_sizes_count_as_small_but_not_before_1500():
    job = PROCESS.prepare(one_volcano((900, None), (1200, 3), (1300, 4), (1600, None), (1990, 2)), {})
    assert (job.intake.counted, job.intake.dropped[0].reason, job.intake.dropped[0].rows) == (
        3,
        "old_and_small",
        2,
    )
    assert "counts 3 eruptions" in job.intake.summary
    *_, result = example()
    assert [cell.unknown_size for cell in result.recording if cell.unknown_size] == [1, 1]
    assert result.complete_period.sizes[0].observed == 15


def test_a_rate_that_has_fallen_is_at_odds_with_the_complete_period():
    """Recording cannot explain more eruptions in an earlier period."""
    eruptions = [(year, 2) for year in (*range(1800, 1950), 1960, 2019)]
    result = hazprobe.frequency_magnitude(one_volcano(*eruptions))
    small = result.complete_period.sizes[0]
    assert small.tails.at_most == pytest.approx(stats.poisson.cdf(2, 70 * result.sizes[0].rate.mean))
    assert small.decision.rejected
    assert "record_disagrees" in codes(result)
    assert "at odds with the record" in hazprobe.report(result)
    assert "record_disagrees" not in codes(example()[2])
    assert result.volcanoes[0].sizes[2].rate.median == result.sizes[2].rate.median


def test_a_volcano_in_eruption_is_marked():
    volcanoes = [
        {"id": "Going", "eruptions": [{"year": 1960, "vei": 3, "end": 2020}]},
        {"id": "Ended", "eruptions": [{"year": 1990, "vei": 3, "end": 1991}]},
    ]
    inputs = {"volcanoes": volcanoes, "periods": [{"start": 1950, "end": 2000}], "seed": 1, "draws": 400}
    found = hazprobe.frequency_magnitude(inputs)
    assert [volcano.erupting for volcano in found.volcanoes] == [True, False]
    assert "1 volcano was in eruption (Going)" in found.summary


def test_many_unknown_sizes_in_the_complete_period_are_warned_of():
    job = PROCESS.prepare(one_volcano((1960, None), (1980, None), (2000, 2), (2015, 3)), {})
    assert codes(job) == ["missing_sizes"]
    assert codes(example()[0]) == []


@pytest.mark.parametrize(
    ("inputs", "location"),
    [
        ({"catalogue": {"min_vei": 4}}, "catalogue.min_vei"),
        ({"periods": [{"start": 2000, "end": 2010}], "last_year": 2010}, "periods"),
        ({"draws": 10}, "draws"),
    ],
)
def test_bad_input_is_refused_by_name(inputs, location):
    with pytest.raises(InputError) as raised:
        PROCESS.prepare(one_volcano((1990, 2), (2015, 2), **inputs), {})
    assert raised.value.problems[0].location == location


def test_the_report_and_the_table_have_every_volcano_and_size():
    result = catalogue()
    assert hazprobe.figure_names(result) == ["curve", "ranking", "volcanoes", "all-volcanoes", "recording"]
    assert "VEI 4 or more at the catalogue's 40 volcanoes" in html.fromstring(report("sizes")).findtext(
        ".//h1"
    )
    rows = list(csv.DictReader(io.StringIO(hazprobe.table(result).decode("utf-8-sig"))))
    assert {(row["id"], row["min_vei"]): float(row["rate_mean"]) for row in rows} == {
        (volcano.id, str(size.min_vei)): size.rate.mean
        for volcano in result.volcanoes
        for size in volcano.sizes
    }


def test_the_smithsonians_record_to_1949_foretells_where_large_eruptions_followed(reference_data):
    case = reference_data / "cases" / "sizes" / "hindcast.json"
    given = json.loads(case.read_text())
    files = {part: case.parent / paths[0] for part, paths in given["files"].items()}
    result = hazprobe.frequency_magnitude(given["inputs"] | QUICK, **files)
    assert result.hindcast[2].observed == 52
    assert result.hindcast[2].log_score > -160
    assert "record_disagrees" not in codes(result)
