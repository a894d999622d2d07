import pytest

from hazprobe.errors import InputError
from hazprobe.processes.eruptions import POSTERIOR as PROCESS
from hazprobe.processes.examples import TABLE_1

EARLY, LATE = TABLE_1["periods"]
THREE_PERIODS = [{"start": 1500, "end": 1599}, EARLY, LATE]


def row(**fields):
    return {"counts": [{"eruptions": [0, 0]}, {"eruptions": [1, 1]} | fields]}


def prior(**priors):
    return {"priors": priors}


@pytest.mark.parametrize(
    ("changes", "location", "cause"),
    [
        (row(eruptions=[-1, 0]), "counts[1].eruptions[0]", "greater than or equal to 0"),
        (row(eruptions=[0, 1.5]), "counts[1].eruptions[1]", "whole number"),
        (row(eruptions=[True, 0]), "counts[1].eruptions[0]", "integer"),
        (row(eruptions=[1]), "counts[1].eruptions", "2 periods"),
        (row(volcanoes=0), "counts[1].volcanoes", "greater than or equal to 1"),
        (row(years_observed=[201, 5]), "counts[1].years_observed[0]", "more than the 200"),
        (row(years_observed=[0, 5]), "counts[1].eruptions[0]", "years_observed is 0"),
        (row(event_years=[1700, 1750]), "counts[1].event_years", "[2, 0]"),
        (row(colour="red"), "counts[1].colour", "not permitted"),
        (row() | {"periods": [EARLY | {"recording": 0}, LATE]}, "counts[1].eruptions[0]", "recording is 0"),
        (row() | {"recording_by_group": True}, "counts[0].group", "every row"),
        ({"counts": []}, "counts", "at least 1"),
        ({"counts": [{"eruptions": [1, 0], "years_observed": [200, 0]}]}, "counts", "told apart"),
        ({"periods": [LATE, EARLY | {"end": 1800}]}, "periods[0]", "overlaps"),
        ({"periods": [EARLY | {"end": 1500}, LATE]}, "periods[0]", "before it starts"),
        ({"periods": [EARLY, LATE | {"recording": {"beta": [90, 10]}}]}, "periods", "told apart"),
        ({"periods": [EARLY, LATE | {"recording": 90}]}, "periods[1].recording", "impossible"),
        ({"periods": THREE_PERIODS, "method": "paper"}, "method", "one uncertain recording"),
        (
            {
                "periods": THREE_PERIODS,
                "counts": [{"eruptions": [0] * 3, "years_observed": [n, 9, 9]} for n in (9, 3)],
            },
            "counts[1].years_observed",
            "must share",
        ),
        (prior(mean_rate={"uniform": [2, 1]}), "priors.mean_rate", "below the upper"),
        (prior(mean_rate={"log_uniform": [0, 1]}), "priors.mean_rate", "above 0"),
        (prior(mean_rate={"beta": [1, 1]}), "priors.mean_rate", "beta is for probabilities"),
        (prior(mean_rate=0), "priors.mean_rate", "impossible"),
        (prior(rate_cv={"uniform": [-1, 1]}), "priors.rate_cv", "impossible"),
        (prior(active_share={"uniform": [0, 2]}), "priors.active_share", "impossible"),
        (prior(active_share={"beta": [0, 2]}), "priors.active_share", "positive"),
        (prior(active_share=0), "priors.active_share", "nothing can erupt"),
        ({"quantiles": [0]}, "quantiles[0]", "greater than"),
        ({"report_on": {"countries": ["Atlantis"]}}, "report_on", "matches no row"),
        ({"local_records": [{"id": "a", "eruptions": 1, "years": 0}]}, "local_records[0]", "is 0"),
        (
            {
                "counts": [{"eruptions": [0, 0], "id": "a"}] * 2,
                "local_records": [{"id": "a", "eruptions": 0, "years": 9}],
            },
            "counts[1]",
            "is the same volcano",
        ),
    ],
)
def test_bad_input_is_refused_with_its_place_and_cause(changes, location, cause):
    with pytest.raises(InputError) as refusal:
        PROCESS.prepare(TABLE_1 | changes, {})
    (problem,) = refusal.value.problems
    assert problem.location == location
    assert cause in problem.message


def test_a_whole_number_may_be_written_with_a_decimal_point():
    assert PROCESS.prepare(TABLE_1 | row(eruptions=[2.0, 0]), {}).request.counts[1].eruptions == [2, 0]


@pytest.mark.parametrize(
    "setting", ["max_count_rows", "max_periods", "max_groups", "max_recordings", "max_years"]
)
def test_input_past_a_limit_is_refused_with_the_name_of_its_setting(set_limit, setting):
    inputs = TABLE_1 | {
        "counts": [{"eruptions": [0, 0], "group": name} for name in "ab"],
        "recording_by_group": True,
    }
    set_limit(setting, 1)
    with pytest.raises(InputError, match=f"HAZPROBE_{setting.upper()}"):
        PROCESS.prepare(inputs, {})


def test_200_groups_with_20_periods_are_refused_and_with_five_run_in_parts():
    def inputs(periods):
        spans = [{"start": 1600 + 20 * j, "end": 1619 + 20 * j} for j in range(periods)]
        counts = [{"eruptions": [n % 4] * periods, "group": str(n)} for n in range(200)]
        return {
            "periods": [*spans[:-1], spans[-1] | {"recording": 1}],
            "counts": counts,
            "recording_by_group": True,
        }

    with pytest.raises(InputError, match=r"3,800 uncertain recordings .* \(HAZPROBE_MAX_RECORDINGS\)"):
        PROCESS.prepare(inputs(20), {})
    assert PROCESS.plan(PROCESS.prepare(inputs(5), {})) == 3
