import numpy as np
import pytest
from scipy import stats

from hazprobe.analyses.eruptions import model_check as parts
from hazprobe.processes.eruptions import MODEL_CHECK as PROCESS
from hazprobe.processes.examples import TABLE_1
from hazprobe.uploads import Upload
from tests.processes.checks.running import CATALOGUE, by_name, codes, refusal, run

QUICK = {"seed": 1, "check_replications": 400}
TWO_KNOWN = [{"start": 1801, "end": 1900, "recording": 1}, {"start": 1901, "end": 2000, "recording": 1}]


def check(inputs, uploads=None):
    return run("model-check", QUICK | inputs, uploads)


def real(result):
    return result["lineup"][result["observed_position"]]


def rows(*records):
    return [{"eruptions": eruptions, "volcanoes": volcanoes} for eruptions, volcanoes in records]


def test_table_1_passes_and_its_statistics_are_the_textbook_ones():
    result = check(TABLE_1)
    checks = by_name(result["checks"])
    table = np.repeat(
        *zip(*((row["eruptions"], row["volcanoes"]) for row in TABLE_1["counts"]), strict=True), axis=0
    )
    totals = table.sum(axis=1)
    assert [checks[name]["observed"] for name in ("quiet_volcanoes", "largest_count")] == [182, 6]
    assert checks["dispersion"]["observed"] == pytest.approx(totals.var(ddof=1) / totals.mean())
    contingency = stats.chi2_contingency(table[totals > 0], correction=False).statistic
    assert checks["period_split"]["observed"] == pytest.approx(contingency / 81, rel=0.01)
    assert not result["rejected"]
    assert all(sum(each["replicated"]["histogram"]["probability"]) > 0.99 for each in checks.values())
    assert (len(result["lineup"]), codes(result)) == (10, ["drawn_dates"])
    assert real(result)["eruptions"] == [1, 5]  # the first of three rows with six
    for suspect in result["lineup"]:
        assert np.histogram(suspect["event_years"], [1600, 1800, 2011])[0].tolist() == suspect["eruptions"]


def test_replicates_follow_the_posterior_predictive_law():
    """With θ alone uncertain and no active volcano quiet, the quiet ones are beta-binomial."""
    priors = {"mean_rate": 1, "rate_cv": 0.1}
    counts = rows(([100, 100], 6), ([0, 0], 14))
    result = check({"periods": TWO_KNOWN, "priors": priors, "counts": counts, "check_replications": 3000})
    quiet, law = by_name(result["checks"])["quiet_volcanoes"], stats.betabinom(20, 15, 7)
    assert quiet["replicated"]["sd"] == pytest.approx(law.std(), rel=0.05)
    assert quiet["tails"]["at_least"] == pytest.approx(law.sf(13), abs=0.03)
    assert quiet["tails"]["at_most"] == pytest.approx(law.cdf(14), abs=0.03)


@pytest.mark.parametrize(
    ("counts", "priors", "failing"),
    [
        (rows(([8, 0], 20), ([0, 8], 20), ([0, 0], 30)), {}, "period_split"),
        (rows(([1, 1], 100), ([2, 1], 100), ([40, 40], 1)), {}, "largest_count"),
        (rows(([5, 5], 60)), {}, "dispersion"),
        (rows(([3, 3], 40), ([0, 0], 40)), {"active_share": 1, "rate_cv": 0.2}, "quiet_volcanoes"),
    ],
)
def test_each_check_finds_its_kind_of_misfit(counts, priors, failing):
    result = check({"periods": TWO_KNOWN, "counts": counts, "priors": priors})
    assert by_name(result["checks"])[failing]["tails"]["p_value"] < 0.0125
    assert result["rejected"]


def test_recording_by_group_and_windows_are_replicated():
    """One group missed nine in ten early eruptions, and another was watched for half of the time."""
    generator, counts = np.random.default_rng(1), []
    for group, recording, years in (
        ("poor", 0.1, [100, 100]),
        ("good", 0.9, [100, 100]),
        ("late", 0.9, [10, 90]),
    ):
        drawn = generator.poisson(generator.gamma(2, 0.1, (25, 1)) * years * [recording, 1])
        counts += [{"eruptions": row, "group": group, "years_observed": years} for row in drawn.tolist()]
    inputs = {"periods": [{"start": 1801, "end": 1900}, TWO_KNOWN[1]], "counts": counts}
    assert not check(inputs | {"recording_by_group": True})["rejected"]
    assert by_name(check(inputs)["checks"])["period_split"]["tails"]["p_value"] < 0.0125


@pytest.mark.parametrize("dates", [[1951, 1966, 1990], [1951.66, 1966.31, 1990.11]])
def test_real_dates_stand_in_the_line_up_and_their_form_gives_nothing_away(dates):
    window = {"years_observed": [0, 60]}
    kelut = {"id": 263280, "name": "Kelut", "eruptions": [0, 3], "event_years": dates[::-1]}
    counts = [row | window for row in [*rows(([0, 2], 9), ([0, 0], 5)), kelut]]
    result = check({"periods": TWO_KNOWN, "counts": counts})
    assert real(result)["event_years"] == dates
    assert result["observed_volcano"] == {"row": 2, "id": "263280", "name": "Kelut", "dates_drawn": False}
    assert "drawn_dates" not in codes(result)
    everyones = np.concatenate([suspect["event_years"] for suspect in result["lineup"]])
    assert everyones.min() >= 1941
    assert everyones.max() < 2001
    assert ((everyones % 1 == 0) == (dates[0] % 1 == 0)).all()


def test_the_seed_decides_the_shuffle():
    inputs = {"periods": TWO_KNOWN, "counts": rows(([1, 2], 3)), "replications": 2, "check_replications": 100}
    results = [check(inputs | {"seed": seed}) for seed in range(12)]
    assert {result["observed_position"] for result in results} == {0, 1, 2}
    assert check(inputs | {"seed": 0}) == results[0]
    assert "low_power" in codes(results[0])


def test_a_line_up_can_span_parts(monkeypatch):
    monkeypatch.setattr(parts, "_COUNTS_A_SECOND", 300_000)
    inputs = TABLE_1 | QUICK | {"replications": 450}
    assert PROCESS.plan(PROCESS.prepare(inputs, {})) == 4
    result = check(inputs)
    assert (len(result["lineup"]), result["check_replications"]) == (451, 450)
    assert len({tuple(suspect["event_years"]) for suspect in result["lineup"]}) == 451


def test_no_eruptions_and_very_many_are_both_checked():
    none = check({"periods": TWO_KNOWN[:1], "counts": rows(([0], 30))})
    assert (real(none)["event_years"], none["rejected"], len(none["checks"])) == ([], False, 3)
    many = check({"periods": TWO_KNOWN, "counts": rows(([9000, 9100], 1), ([5000, 4950], 1))})
    assert (real(many)["eruptions"], len(real(many)["event_years"])) == ([9000, 9100], 5000)


def test_a_catalogue_is_fitted_whole_and_checked_where_report_on_says():
    inputs = {
        "periods": TABLE_1["periods"],
        "catalogue": {"min_vei": 4},
        "report_on": {"countries": ["Sudia"]},
    }
    listed = run("posterior", inputs, CATALOGUE)["volcanoes"]
    busiest = max(listed, key=lambda volcano: sum(volcano["eruptions"]))
    result = check(inputs, CATALOGUE)
    assert result["data"]["volcanoes"] == len(listed)
    assert result["observed_volcano"]["name"] == busiest["name"]
    assert real(result)["event_years"] == busiest["event_years"]


def test_the_smithsonians_line_up_has_keluts_dates(reference_data):
    folder = reference_data / "data" / "gvp-4.8.6"
    files = {"eruptions": "eruption_list.csv", "volcanoes": "GVP_Volcano_List_Holocene.xls"}
    uploads = {part: [Upload(name, (folder / name).read_bytes())] for part, name in files.items()}
    options = {"catalogue": {"min_vei": 4}, "report_on": {"countries": ["Indonesia"]}}
    result = check({"periods": TABLE_1["periods"], **options}, uploads)
    assert result["observed_volcano"]["name"] == "Kelut"
    assert {1919, 1951, 1966, 1990} < set(real(result)["event_years"])


def test_inputs_that_have_no_effect_are_named():
    idle = {"horizon_years": 50, "local_records": [{"id": "x", "eruptions": 1, "years": 10}]}
    counts = [row | {"group": "all"} for row in TABLE_1["counts"]]
    inputs = TABLE_1 | idle | {"counts": counts, "report_on": {"groups": ["all"], "ids": ["Etna"]}}
    (warning,) = PROCESS.prepare(inputs, {}).warnings
    assert warning.code == "ignored_input"
    assert all(word in warning.message for word in ("horizon_years", "local_records", "Etna"))


@pytest.mark.parametrize("field", ["replications", "check_replications"])
def test_more_replications_than_the_limit_are_refused(field):
    assert refusal("model-check", TABLE_1 | {field: 100_001}).startswith(f"{field}: 100,001 replications")
