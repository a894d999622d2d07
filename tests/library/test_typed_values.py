"""Values as people type them, in a form or after a flag."""

import re

import pytest

import hazprobe
from hazprobe.errors import InputError
from hazprobe.inputs.eruptions.catalogue import ReportOn
from hazprobe.inputs.eruptions.counts import CountRow
from hazprobe.processes.registry import PROCESSES
from hazprobe.results.eruptions.subject import Subject

FLAGS = {flag.name: flag for name in ("ontological-test", "posterior") for flag in PROCESSES[name].flags}
EARLY = {"start": 1600, "end": 1799}
PLACES = {
    "Etna": "Italy",
    "Azul, Cerro": "Chile",
    "Tacora": "Chile-Peru",
    "Misti, El": "Peru",
    "Halla": "Korea, South",
    "Negro, Cerro": "Nicaragua",
    "Negro": "Made-up Land",
    "Cerro": "Made-up Land",
}
ROWS = [CountRow(eruptions=[0], name=name, country=country) for name, country in PLACES.items()]


@pytest.mark.parametrize(
    ("flag", "text", "value"),
    [
        *(
            ("period", text, [EARLY])
            for text in ("1600 - 1799", "1600–1799", "1600 to 1799", " 1600:1799\r\n")
        ),
        ("period", "−5000--1", [{"start": -5000, "end": -1}]),
        ("period", "1600-1799: 90%", [EARLY | {"recording": 0.9}]),
        ("period", "1600-1799 0,9", [EARLY | {"recording": 0.9}]),
        ("period", "1600-1799: 0,1-1", [EARLY | {"recording": {"uniform": [0.1, 1]}}]),
        ("period", "1600-1799 (90%)", [EARLY | {"recording": 0.9}]),
        ("period", "1600-1799:0..0.9", [EARLY | {"recording": {"uniform": [0, 0.9]}}]),
        ("period", "1600-1799: 50%-90%", [EARLY | {"recording": {"uniform": [0.5, 0.9]}}]),
        ("period", "1600-1799, 1800-2020:1", [EARLY, {"start": 1800, "end": 2020, "recording": 1}]),
        ("mean-rate", "log-uniform on 1e-6 to 1e-2", {"log_uniform": [1e-6, 0.01]}),
        ("mean-rate", "1e-3", 0.001),
        ("significance", "5 %", 0.05),
        ("horizon", "2,5", 2.5),
        ("population-size", "1,416", 1416),
        ("threshold", "0,05", 0.05),
        ("threshold", "0,05; 0,1", [0.05, 0.1]),
        ("threshold", "0.04,0.08", [0.04, 0.08]),
        ("threshold", "vi, VII and 8", [6, 7, 8]),
        ("return-period", "25 50 100", [25, 50, 100]),
        ("return-period", "25,50,100", [25, 50, 100]),
        ("return-period", "2475 975 475", [2475, 975, 475]),
        ("return-period", "1,000.5", 1000.5),
        ("return-period", "475, 10 000", [475, 10_000]),
        ("quantile", "5%,50%,95%", [0.05, 0.5, 0.95]),
        ("quantile", "0,025 0,500", [0.025, 0.5]),
        ("imt", "PGA, SA(0,2)", ["PGA", "SA(0,2)"]),
        ("horizon", " ", None),
    ],
)
def test_a_value_is_understood_as_it_was_meant(flag, text, value):
    assert FLAGS[flag].read_all(text) == value


@pytest.mark.parametrize(
    ("flag", "text", "said"),
    [
        ("horizon", "2,475", "could be 2475 or 2.475"),
        ("return-period", "1,000", "could be 1000 or 1.000"),
        ("return-period", "2,5", "could be one number or several"),
        ("return-period", "2 475", "could be one number or several"),
        ("return-period", "475, 2,475", "could be one number or several"),
        ("return-period", "475,2 475", "could be"),
        ("return-period", "475 10 000", "could be"),
        ("return-period", "475,975,2,475", "could be"),
        ("return-period", "100 2 475", "could be"),
        ("return-period", "10,000 100,000", "could be"),
        ("threshold", "1.250,5", "could be"),
        ("threshold", "2 000,5", "could be"),
        ("mean-rate", "(0,1)", "is not like"),
        ("threshold", "0,1,0,2", "not a number"),
        ("horizon", "10%", "not a number"),
        ("horizon", "nan", "not a number"),
        ("population-size", "1.416", "not a whole number"),
        ("period", "1600-1799: 0.5 to 90%", "one end only"),
        ("period", "1600-1799:most", "is not like 0.9"),
        ("window", "2003-2016:1", "is not like 2003-2016"),
        ("column", "year = A\nyear = B", "twice"),
    ],
)
def test_a_value_that_could_mean_two_things_or_none_is_refused(flag, text, said):
    with pytest.raises(ValueError, match=said):
        FLAGS[flag].read_all(text)


@pytest.mark.parametrize(
    ("field", "text", "names"),
    [
        ("countries", "Chile, Peru", ["Azul, Cerro", "Tacora", "Misti, El"]),
        ("countries", "Chile-Peru", ["Tacora"]),
        ("countries", "Korea, South", ["Halla"]),
        ("countries", "Korea, South,Italy", ["Etna", "Halla"]),
        ("names", "Azul, Cerro", ["Azul, Cerro"]),
        ("names", "Misti, El, Etna, Cerro Azul", ["Etna", "Azul, Cerro", "Misti, El"]),
    ],
)
def test_the_data_tell_a_list_from_a_name_with_a_comma(field, text, names):
    report_on = ReportOn(**{field: [text]})

    assert [row.name for row, is_in in zip(ROWS, report_on.matches(ROWS), strict=True) if is_in] == names
    assert report_on.unmatched(ROWS) == []


def test_a_list_with_a_stranger_or_with_two_readings_is_never_guessed_at():
    with pytest.raises(InputError, match=r'No fitted row answers to "Etnna"\. Did you mean "Etna"'):
        ReportOn(names=["Azul, Cerro, Etnna"]).matches(ROWS)
    with pytest.raises(InputError, match="more than one way"):
        ReportOn(names=["Negro, Cerro, Etna"]).matches(ROWS)
    assert "was read as one name" in ReportOn(names=["Negro, Cerro"]).unmatched(ROWS)[0]


def test_a_result_names_the_countries_of_a_list_one_by_one():
    result = hazprobe.posterior(
        counts=ROWS, periods="1800 – 2020: 90%", countries="Chile, Peru", rate_cv="1,5"
    )

    assert result.settings["report_on"]["countries"] == ["Chile", "Peru"]
    assert result.settings["priors"]["rate_cv"] == 1.5


def test_a_name_that_matches_nothing_is_never_given_another_volcanos_figures():
    result = hazprobe.posterior(counts=ROWS, periods="1800-2020:1", names=["Fuji", "Etna"], countries="Japon")

    assert result.subject.cells()["place"] == "Etna"
    assert "at Etna" in result.summary
    assert not {"Fuji", "Japon"} & set(re.findall(r"\w+", result.summary))
    # A check lists no volcanoes, and so cannot tell which name matched.
    assert Subject("", [], [], ["Fuji", "Etna"]).among(1) != "Fuji"
