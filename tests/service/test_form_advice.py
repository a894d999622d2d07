"""What a form advises after a person's slips, and what it understands unaided. No service is needed."""

import pytest

from hazprobe.errors import InputError
from hazprobe.inputs.eruptions.catalogue import DatedVolcano, ReportOn
from hazprobe_service.pages.fields import form_of
from tests.service.test_forms import FLOODS, LISTS, OF_FLOODS, attempt, edited

COUNTS = "openquake/observations.csv"
VOLCANOES = [DatedVolcano(id="1", name="Krakatau", country="Indonesia"), DatedVolcano(id="2", name="Etna")]


def test_a_file_is_never_sent_to_a_part_that_the_form_lacks():
    _, faults = attempt("eruption-outlook", {}, {"eruptions": "table1.csv"})

    assert "Send it as" not in faults["Eruptions"].message
    assert "This question takes no such file" in faults["Eruptions"].message
    assert form_of("posterior").question.title in faults["Eruptions"].message


def test_a_misplaced_file_is_sent_to_a_label_whose_fold_opens():
    _, faults = attempt("ontological-test floods", OF_FLOODS, FLOODS | {"series": COUNTS})

    assert faults["Series of annual maxima"].message.endswith("Send it as “Observations”")
    assert "observations" in faults["Series of annual maxima"].remedies


def test_parts_that_exclude_each_other_go_by_their_labels():
    _, faults = attempt("ontological-test floods", OF_FLOODS, FLOODS | {"observations": COUNTS})

    assert faults["Observations"].message.endswith("“Series of annual maxima” with “Operating periods”")


def test_a_column_that_the_file_lacks_is_not_blamed_on_a_cell():
    series = edited(FLOODS["series"], "station", "Where")
    _, faults = attempt("ontological-test floods", OF_FLOODS, FLOODS | {"series": series})
    fault = faults["Series of annual maxima"]

    assert (fault.within, fault.columns) == ("edited.csv", ["site"])
    assert fault.message.startswith('has no column "site"')


def test_periods_with_no_known_recording_are_shown_how_to_give_one():
    _, faults = attempt("posterior", {"Periods": "1600-1799, 1800-2010"}, {"counts": "table1.csv"})

    assert "as in 1800-2020: 100%" in faults["Periods"].message


def test_a_volcano_of_another_type_is_told_how_to_join_the_fit():
    typed = {
        "Periods": "1800-2020: 1",
        "Smallest VEI": "4",
        "Types of volcano": "stratovolcano",
        "Volcanoes, by name": "Cinder Island",
    }
    _, faults = attempt("posterior", typed, LISTS)

    assert "other types than “Types of volcano” are not fitted" in faults["Volcanoes, by name"].message
    assert faults["Volcanoes, by name"].message.endswith("“Volcanoes to add, by id”")


def test_a_list_with_every_name_misspelt_still_gets_a_suggestion():
    with pytest.raises(InputError, match='Did you mean "Krakatau"'):
        ReportOn(names=["Krakatoa, Etnna"]).matches(VOLCANOES)


def test_a_place_takes_the_capitals_of_the_data():
    report_on = ReportOn(countries=["indonesia"], names=["ETNA"])

    assert report_on.matches(VOLCANOES) == [True, True]
    assert (report_on.countries, report_on.names) == (["Indonesia"], ["Etna"])


def read(process, label, text):
    [field] = (each for each in form_of(process).fields if each.label == label)
    return field.flag.read_all(text)


@pytest.mark.parametrize(
    ("process", "label", "text", "meant"),
    [
        ("posterior", "Smallest VEI", "VEI 4", 4),
        ("eruption-outlook", "Smallest VEI", "4+", 4),
        ("ontological-test", "First month of a year", "October", 10),
        ("ontological-test", "Conversion", "Faenza and Michelini (2010)", "faenza-michelini-2010"),
        ("ontological-test", "Conversion", "Worden et al., 2012", "worden-2012"),
    ],
)
def test_a_value_may_be_typed_as_it_is_spoken(process, label, text, meant):
    assert read(process, label, text) == meant


@pytest.mark.parametrize(
    ("process", "label", "text"),
    [
        ("posterior", "Smallest VEI", "> 4"),
        ("ontological-test", "First month of a year", "Ju"),
        ("ontological-test", "Conversion", "Faenza and Michelini 2011"),
    ],
)
def test_a_value_that_is_only_near_is_refused(process, label, text):
    with pytest.raises(ValueError, match=text):
        read(process, label, text)


@pytest.mark.parametrize("text", ["0.05 g", "0.05g", "50 cm/s2"])
def test_a_threshold_with_a_unit_is_asked_for_in_the_models(text):
    with pytest.raises(ValueError, match="the number alone, in the model's unit"):
        read("ontological-test", "Threshold", text)
