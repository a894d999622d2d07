"""What a form makes of typed text and of files, with no service."""

import json
import re

import pytest

from hazprobe.schema import validate
from hazprobe.uploads import Upload
from hazprobe_service.pages.checking import FormCheck
from hazprobe_service.pages.faults import Faults
from hazprobe_service.pages.fields import form_of
from hazprobe_service.pages.filled import Filled, as_typed
from hazprobe_service.pages.questions import QUESTIONS, question_asked
from hazprobe_service.pages.sent import typed_in
from tests.live.service import ROOT

LISTS = {"eruptions": "made-up-eruptions.csv", "volcanoes": "made-up-volcanoes.csv"}
FLOODS = {"ensemble": "floods/made-up-return-levels.csv", "series": "floods/made-up-annual-maxima.csv"}
OF_FLOODS = {
    "Hazard": "flood",
    "Return period, in years": "2, 10",
    "Unit of the levels": "m3/s",
    "Unit of the series": "m3/s",
    "First month of a year": "10",
}
PERIODS = [{"start": 1600, "end": 1799}, {"start": 1800, "end": 2020, "recording": 1}]
OF_THE_GUIDES = {
    "posterior": {
        "periods": [{"start": -500, "end": 1799, "recording": {"beta": [2, 5]}}, PERIODS[1]],
        "priors": {
            "active_share": 0.5,
            "mean_rate": {"log_uniform": [1e-6, 1]},
            "rate_cv": {"uniform": [0.1, 2]},
        },
        "catalogue": {
            "min_vei": 4,
            "volcano_types": ["stratovolcano"],
            "include_ids": ["902030"],
            "population": "erupted",
            "group_by": "region",
            "complete_from": {"Northern Arc": 1700},
            "columns": {"year": "Onset"},
        },
        "report_on": {"countries": ["Sudia", "Korea, South"], "names": ["Ruiz, Nevado del"], "ids": ["1"]},
        "local_records": [{"id": "263280", "eruptions": 3, "years": 1000, "recording": 0.8, "active": True}],
        "recording_by_group": True,
        "quantiles": [0.025, 0.975],
    },
    "verification": {"periods": PERIODS, "volcanoes": 9, "fault": {"shape_factor": 1.1}, "method": "paper"},
    "forecast-test": {"periods": PERIODS, "later": {"start": 2021, "end": 2025, "recording": 0.9}},
    "eruption-outlook": {
        "catalogue": {"min_magnitude": 4.5},
        "draws": 1600,
        "later": {"start": 1990, "end": 2020},
    },
    "ontological-test": {
        "threshold": ["VI", 7, 50, 100],
        "intensity": {"scale": "EMS-98", "conversion": {"intercept": 1.7, "slope": 2.6, "sigma": 0.6}},
        "looks": {"first": 2023, "last": 2052},
        "ensemble": {"distribution": "gev", "heavy_tail_sign": "negative", "confidence": 0.95},
        "tables": {"operating": {"where": {"Location": ["2*", ""]}, "ignore": ["Notes, old"]}},
    },
    "model-comparison": {
        "imt": ["PGA", "SA(0.2)"],
        "rival": {"investigation_time": 50, "mean_only": True, "assumed_cv": 0.3},
        "records": {"window": {"start": 1995, "end": 2021}, "decluster": False},
    },
}


def upload(file):
    return (
        file
        if isinstance(file, Upload)
        else Upload(file.rpartition("/")[2], (ROOT / "examples" / file).read_bytes())
    )


def edited(path, old, new):
    return Upload("edited.csv", upload(path).content.replace(old.encode(), new.encode()))


def attempt(question, typed, files, **other_controls):
    """Return the job or None, and the faults by their labels. `typed` is by labels too."""
    process, _, about = question.partition(" ")
    filled = Filled(process=process, about=about)
    labels, faults = filled.form.labels, Faults(filled.form)
    names = {label: name for name, label in labels.items()}
    texts = {names[label]: text for label, text in typed.items()} | other_controls
    filled.typed = typed_in(filled, {name: [text] for name, text in texts.items()})
    uploads = {part: [upload(file)] for part, file in files.items()}
    prepare = filled.form.question.process.prepare
    job = FormCheck(filled, {}, uploads, faults).attempt(lambda execution: prepare(execution.inputs, uploads))
    return job, {labels.get(fault.control, ""): fault for fault in faults.in_order()}


def there_and_back(process, inputs):
    """Return the form that these inputs fill, its long inputs, and the inputs that it then sends."""
    filled = Filled(process=process, about=question_asked(process, inputs).about)
    filled.typed, long = as_typed(filled.form, inputs)
    return filled, long, FormCheck(filled, long, {}, Faults(filled.form)).execution.inputs


def meaning(filled, inputs):
    return validate(filled.form.question.process.request_model, inputs).model_dump_json(exclude={"seed"})


@pytest.mark.parametrize(("process", "inputs"), OF_THE_GUIDES.items(), ids=OF_THE_GUIDES)
def test_what_the_guides_give_has_fields_and_reads_back_the_same(process, inputs):
    filled, long, again = there_and_back(process, inputs)

    assert "inputs" not in filled.typed
    assert not long
    assert meaning(filled, again) == meaning(filled, inputs)


@pytest.mark.parametrize("question", QUESTIONS, ids=lambda each: each.about or each.process_id)
def test_an_example_is_sound_and_is_changed_in_its_own_form(question):
    example = json.loads(json.dumps(question.example))
    filled, _, again = there_and_back(question.process_id, example)

    assert filled.form.question is question
    assert meaning(filled, again) == meaning(filled, question.example)
    assert len(set(filled.form.labels.values())) == len(filled.form.labels)
    assert question.process.prepare(again, {})


def test_a_value_that_no_text_would_give_back_stays_as_json():
    odd = {"imt": "a; b", "independence_km": None, "tables": {"series": {"where": {"a=b": "c", "n": 2}}}}
    filled, _, again = there_and_back("ontological-test", odd | {"unit": "g"})

    assert json.loads(filled.typed["inputs"]) == odd
    assert again == odd | {"unit": "g"}


def test_every_fault_is_said_at_once_in_the_forms_words():
    typed = {
        "Periods": "1600-1800\n1800-2020:1",
        "Horizon, in years": "-1",
        "Quantiles": "half",
        "Smallest VEI": "4",
    }
    files = {"eruptions": edited(LISTS["eruptions"], "VEI", "Class"), "volcanoes": "table1.csv"}
    job, faults = attempt("posterior", typed, files)

    assert job is None
    assert {label: fault.message[:31] for label, fault in faults.items()} == {
        "Eruptions": "found no header row with a volc",
        "Volcanoes": "was sent as volcanoes, but look",
        "Periods": "1800-2020 overlaps 1600-1800. B",
        "Horizon, in years": "must be greater than 0",
        "Quantiles": '"half" is not a number',
    }


@pytest.mark.parametrize(
    ("question", "typed", "files", "blamed"),
    [
        ("posterior", {}, {}, ["Eruptions", "Periods"]),
        ("posterior", {"Periods": "1800-2020:1"}, LISTS, ["Smallest VEI"]),
        ("posterior", {"Periods": "1800-2020:1", "Types of volcano": "shield"}, LISTS, ["Smallest VEI"]),
        ("posterior", {"Periods": "1800-2020:1", "Smallest VEI": "four"}, LISTS, ["Smallest VEI"]),
        (
            "verification",
            {"Periods": "1800-2020:1", "Prior of the mean rate": "beta 1 2"},
            {},
            ["Prior of the mean rate"],
        ),
        (
            "forecast-test",
            {"Periods": "1800-2000:1", "Later years": "2001-2020", "Smallest VEI": "4"},
            LISTS,
            ["Later years"],
        ),
        ("eruption-outlook", {"Complete from": "Arc = 1700"}, LISTS, ["Complete from"]),
        ("ontological-test", {}, {}, ["Model (ensemble)", "Series of peaks"]),
        (
            "ontological-test floods",
            OF_FLOODS | {"Return period, in years": "2,5"},
            FLOODS,
            ["Return period, in years"],
        ),
        ("ontological-test floods", OF_FLOODS | {"Threshold": "300"}, FLOODS, ["Return period, in years"]),
        ("ontological-test floods", OF_FLOODS | {"Smallest magnitude": "5"}, FLOODS, ["Flatfile's years"]),
        ("model-comparison", OF_FLOODS, FLOODS | {"rival": "table1.csv"}, ["Rival model"]),
    ],
)
def test_a_refusal_blames_only_its_own_field_and_has_no_code_in_it(question, typed, files, blamed):
    _, faults = attempt(question, typed, files)

    assert set(faults) == set(blamed)
    for fault in faults.values():
        said = re.sub(r'"[^"]*"|\S+\.csv', "", f"{fault.within} {fault.message}")
        assert not re.search(r"\w_\w|[a-z]\.[a-z]|[{\[]|Field required|Input should|\btrue\b", said)


def test_a_users_own_text_is_not_reworded():
    _, faults = attempt("posterior", {"Horizon, in years": "min_vei to true"}, {})
    assert faults["Horizon, in years"].message == '"min_vei to true" is not a number'

    renamed = edited(LISTS["eruptions"], "VEI", "min_vei to true")
    _, faults = attempt("eruption-outlook", {}, LISTS | {"eruptions": renamed})
    assert '"min_vei to true"' in faults["Eruptions"].message


@pytest.mark.parametrize(
    ("question", "typed", "files", "part", "old", "column"),
    [
        ("ontological-test floods", OF_FLOODS, FLOODS, "series", "flow (m3/s)", "value"),
        ("ontological-test floods", OF_FLOODS, FLOODS, "series", "station", "site"),
        ("eruption-outlook", {"Last year": "2020"}, LISTS, "eruptions", "Start Year", "year"),
        (
            "posterior",
            {"Periods": "1800-2010:1"},
            {"counts": Upload("", b"id,1800-2010\na,1\nb,0\n")},
            "counts",
            "1800-2010",
            "1800-2010",
        ),
    ],
)
def test_a_missing_column_is_asked_for_and_the_answer_mends_the_form(
    question, typed, files, part, old, column
):
    files = files | {part: edited(files[part], old, "Odd = one")}
    [fault] = attempt(question, typed, files)[1].values()

    assert (fault.control, fault.columns) == (part, [column])
    assert "Odd = one" in fault.headers
    assert "flatfile" not in fault.message
    job, faults = attempt(question, typed, files, **{f"column-{part}-{column}": "Odd = one"})
    assert job, faults


def test_an_answer_replaces_the_mapping_of_its_column_and_keeps_the_others():
    texts = {"input-series-columns": ["site = Gauge\r\nvalue = Old"], "column-series-value": ["New"]}

    assert typed_in(Filled(process="ontological-test"), texts) == {
        "input-series-columns": "site = Gauge\nvalue = New"
    }


def test_rows_that_are_kept_never_silently_outrank_typed_ones():
    filled = Filled(process="posterior", typed={"inputs": '{"counts": []}', "input-period": "1800-2020:1"})
    faults = Faults(filled.form)

    FormCheck(filled, {"counts": [{"eruptions": [1]}]}, {}, faults)

    assert [(fault.control, fault.within) for fault in faults.in_order()] == [("inputs", "counts")]


def test_a_lone_flow_needs_no_mapping():
    assert attempt("ontological-test floods", OF_FLOODS, FLOODS)[0]


@pytest.mark.parametrize(
    "headers",
    [
        "flow,stage (m)",
        "stage,Qmax",
        "flow,Value (m3/s)",
        "flow (ML/day),n",
        "flow (x1000 m3/s),n",
        "flow rank,n",
    ],
)
def test_a_measure_with_a_rival_or_with_an_unknown_unit_is_asked_for(headers):
    series = Upload("both.csv", f"station,date,{headers}\nAshford Weir,1986-05-31,207,2.1\n".encode())
    [fault] = attempt("ontological-test floods", OF_FLOODS, FLOODS | {"series": series})[1].values()
    assert fault.columns == ["value"]


@pytest.mark.parametrize("unit", ["ML/day", "x1000 m3/s"])
def test_a_column_that_is_chosen_by_hand_keeps_its_unknown_unit(unit):
    series = Upload("own.csv", f"station,date,Q ({unit})\nAshford Weir,1986-05-31,207\n".encode())
    chosen = {"column-series-value": f"Q ({unit})"}

    [fault] = attempt("ontological-test floods", OF_FLOODS, FLOODS | {"series": series}, **chosen)[1].values()

    assert unit in fault.message


def test_a_field_that_a_refusal_names_is_unfolded():
    mean = Upload("mean.csv", b"site,RP2,RP10\nAshford Weir,200,316\n")
    _, faults = attempt("ontological-test", OF_FLOODS, FLOODS | {"ensemble": mean})

    assert "set “Mean alone” to yes" in faults["Model (ensemble)"].message
    filled = Filled(process="ontological-test", faults=list(faults.values()))
    assert [form_of(filled.process).labels[name] for name in sorted(filled.in_use)] == [
        "Model (ensemble)",
        "Mean alone",
    ]
