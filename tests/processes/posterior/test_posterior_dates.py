"""What `posterior` and `model-check` make of dates. All the records are made up."""

import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest

import hazprobe
from benchmarks.steadiness import World, posterior_rejections
from hazprobe.analyses.eruptions.steady_rates import dated_record
from hazprobe.inputs.eruptions.count_requests import PosteriorRequest
from hazprobe.processes.registry import PROCESSES
from tests.processes.reports.results import EXAMPLES

FIXED = {"priors": {"active_share": 1, "mean_rate": 0.05, "rate_cv": 1}}
AS_GIVEN = {"assume_steady": True}
CHECK = FIXED | {"seed": 1, "check_replications": 300}
BUSY = World("", 30, 200, 0.05)


def period(start, end, **recording):
    return {"start": start, "end": end, **recording}


def dated(periods, *volcanoes, **fields):
    def row(years):
        counts = [sum(each["start"] <= year <= each["end"] for year in years) for each in periods]
        return {"eruptions": counts, "event_years": list(years), **fields}

    return {"periods": periods, "counts": [row(years) for years in volcanoes]}


def record_of(inputs):
    return dated_record(PosteriorRequest(**inputs))


def rows_of(result):
    return list(csv.DictReader(io.StringIO(hazprobe.table(result).decode("utf-8-sig"))))


@pytest.mark.parametrize(
    "world", [World("", 15, 200, 0.01), World("", 10, 4, 2), World("", 3, 100, 0.2, False)]
)
def test_steady_records_are_rejected_no_more_often_than_the_significance_says(world):
    *_, either = posterior_rejections(world, 500, np.random.default_rng(1))
    assert 0.01 < either < 0.05 + 2.5 * (0.05 * 0.95 / 500) ** 0.5


@pytest.mark.parametrize(
    ("world", "failing"),
    [(BUSY, []), (BUSY._replace(rise=6), ["trend"]), (BUSY._replace(awake=0.3), ["wake_and_sleep"])],
)
def test_each_test_finds_its_own_departure_in_both_processes(world, failing):
    inputs = world.inputs(np.random.default_rng(2)) | AS_GIVEN
    result, checked = hazprobe.posterior(inputs | FIXED), hazprobe.model_check(inputs | CHECK)
    tests = {name: getattr(result.record, name) for name in ("trend", "wake_and_sleep")}
    for found in (tests.items(), [(check.name, check) for check in checked.checks]):
        rejected = [name for name, test in found if test.decision.rejected]
        # Spells can add up to a trend, but a trend that all share is no waking and sleeping.
        assert (rejected[-1:] if world.awake < 1 else rejected) == failing
    assert result.record.p_value == min(test.decision.p_value for test in tests.values())
    assert [warning.code for warning in result.warnings] == ["rates_change"] * len(failing)
    assert result.summary.startswith("The dates reject steady rates") == bool(failing)
    assert ("eruption-outlook" in result.summary) == (failing == ["wake_and_sleep"])


def test_a_step_is_dated_and_the_period_that_is_pointed_to_passes():
    years = [*range(1800, 1950, 10), *range(1950, 2000), *range(1950, 2000)]
    result = hazprobe.posterior(dated([period(1800, 1999, recording=1)], years) | FIXED | AS_GIVEN)
    assert (result.record.steady_from, result.record.halves) == (1950, [10, 105])
    assert "make 1950-1999 the period of known recording" in result.summary
    assert [(each.eruptions, each.expected) for each in result.record.by_decade[14:16]] == [
        (1, 5.75),
        (20, 5.75),
    ]
    assert not record_of(dated([period(1950, 1999, recording=1), period(1800, 1949)], years)).rejected
    assert "No trend from 1950" in hazprobe.figure(result, "record", "svg").decode()


@pytest.mark.parametrize(("early", "rejected"), [(0.2, False), (1, True)])
def test_periods_of_fixed_recording_are_compared_with_each_other(early, rejected):
    periods = [period(1700, 1799, recording=early), period(1900, 1999, recording=1)]
    assert record_of(dated(periods, [*range(1702, 1800, 5), *range(1900, 2000)])).rejected == rejected


def test_a_short_record_is_no_trend():
    century = [period(1900, 1999, recording=1)]
    late = dated(century, range(1960, 2000), years_observed=[40])
    record = record_of(late | {"catalogue": {"min_vei": 2}})
    assert record.trend.statistic == pytest.approx(0, abs=1e-9)
    assert [each.expected for each in record.by_decade] == pytest.approx([0] * 6 + [10] * 4)
    assert record_of(dated(century, range(1900, 1940), years_observed=[40])) is None


def test_a_volcano_in_eruption_stands_apart_and_a_tie_is_shown():
    counts = [{"name": f"Quiet {n}", "eruptions": [0], "erupting": False} for n in range(30)]
    counts += [{"name": "Busy", "eruptions": [9]}, {"name": "Endless", "eruptions": [0], "erupting": True}]
    result = hazprobe.posterior({"periods": [period(1900, 1999, recording=1)], "counts": counts} | FIXED)
    assert "1 volcano was in eruption (Endless)" in result.summary
    cells = [(row["name"], row["erupting"], row["sharing_rank"]) for row in rows_of(result)[:3]]
    assert cells == [("Endless", "True", ""), ("Busy", "", "1"), ("Quiet 0", "False", "30")]
    figure = hazprobe.figure(result, "ranking", "svg").decode()
    assert "=2: Each of 30 volcanoes" in figure
    assert not any(name in figure for name in ("Quiet", "Endless"))
    before, _, after = hazprobe.report(result).partition("<h3>The ranked list")
    assert ">Endless<" in before
    assert ">Endless<" not in after


def test_everything_says_what_it_is_about_and_the_reported_countrys_absentees_come_first():
    files = {part: EXAMPLES / f"made-up-{part}.csv" for part in ("eruptions", "volcanoes")}
    inputs = json.loads((EXAMPLES / "catalogue.json").read_text())
    inputs["catalogue"] = {"min_vei": 3, "volcano_types": ["stratovolcano"]}
    everywhere = hazprobe.posterior(inputs | {"report_on": None}, **files).intake.left_out
    country = next(each.country for each in everywhere if each.country not in (None, everywhere[0].country))
    result = hazprobe.posterior(inputs | {"report_on": {"countries": [country]}}, **files)
    assert result.intake.left_out[0].country == country
    assert f"that would be reported on ({result.intake.left_out[0].name}" in result.summary
    about = {(row["size"], row["volcano_types"], row["place"]) for row in rows_of(result)}
    assert about == {("VEI 3 or more", "stratovolcano", country)}
    headline = hazprobe.report(result).partition("<h1>")[2].partition("</h1>")[0]
    for text in (headline, hazprobe.figure(result, "ranking", "svg").decode(), result.summary):
        assert all(word in text for word in ("VEI 3 or more", "stratovolcano", country))


def test_a_mean_that_the_upper_bound_decides_does_not_lead():
    counts = [{"eruptions": [0], "volcanoes": 36}, {"eruptions": [1], "volcanoes": 2}, {"eruptions": [3]}]
    inputs = {"periods": [period(1700, 1999, recording=1)], "counts": counts}
    result = hazprobe.posterior(inputs | {"quantiles": [0.1]})
    narrower = hazprobe.posterior(
        inputs | {"priors": {"mean_rate": {"log_uniform": [1e-6, 10]}}}
    ).parameters.mean_rate
    assert narrower.mean < result.parameters.mean_rate.mean / 2
    assert result.warnings[0].message.startswith("The upper bound of mean_rate, 100, decides")
    assert f"mean rate is {narrower.quantiles[1].value:.2g} a year" in result.summary


@pytest.mark.parametrize("process_id", ["posterior", "model-check"])
def test_a_part_that_the_first_release_stored_merges_and_draws(process_id):
    """The job and its part are as that release wrote them."""
    process = PROCESSES[process_id]
    stored = json.loads(Path(__file__).with_name("format-1-parts.json").read_text())[process_id]
    job = process.job_model.model_validate_json(json.dumps(stored["job"]))
    merged = process.merge(job, [process.part_model.model_validate_json(json.dumps(stored["part"]))])
    afresh = process.run(job)
    if process_id == "posterior":
        assert (merged.record, merged.record.rejected, merged.forecast.rate) == (afresh.record, True, None)
    else:
        assert merged.checks[-2:] == afresh.checks[-2:]
        assert merged.checks[-1].decision.rejected
    assert "Waking and sleeping" in hazprobe.report(merged)
