"""The library's functions and their results, as a scientist meets them."""

import ast
import inspect
import io
import json
import re
import subprocess
import sys
import tomllib
from functools import cache
from importlib.metadata import packages_distributions, version

import numpy as np
import pandas as pd
import pytest

import hazprobe
from hazprobe.processes.examples import ERUPTION_OUTLOOK, TABLE_1
from hazprobe.processes.registry import PROCESSES
from tests.live.examples import example_of
from tests.live.service import ROOT
from tests.processes.dated.few_draws import few_draws
from tools import generate

each_process = pytest.mark.parametrize("process", PROCESSES.values(), ids=PROCESSES)


@cache
@few_draws()
def result_of(process_id):
    return hazprobe.run(process_id, example_of(process_id))


def test_the_functions_and_the_reference_follow_the_request_models():
    """If this fails, run `python -m tools.generate`."""
    assert generate.QUESTIONS.read_text() == generate.questions()
    assert generate.REFERENCE.read_text() == generate.reference()


@each_process
@few_draws()
def test_each_input_and_each_file_is_a_keyword_that_the_docstring_names(process):
    function = getattr(hazprobe, process.name)
    parameters = inspect.signature(function).parameters
    assert {*process.request_model.model_fields, *process.file_parts} <= parameters.keys()
    assert set(parameters) <= set(re.findall(r"\w+", function.__doc__))
    assert function(**example_of(process.id)) == result_of(process.id)


@few_draws()
def test_keywords_add_to_a_request_and_override_it():
    result = hazprobe.eruption_outlook(
        ERUPTION_OUTLOOK | {"catalogue": {"min_vei": 1, "whole": True}},
        min_vei=np.int64(2),
        ids="Alder Peak",
        quantiles=np.array([0.1, 0.9]),
        periods=["1900-1949", (1950, 2009)],
        later=(2010, 2019),
    )
    settings = result.settings
    assert (settings["catalogue"]["min_vei"], settings["catalogue"]["whole"]) == (2, True)
    assert settings["periods"] == [{"start": 1900, "end": 1949}, {"start": 1950, "end": 2009}]
    assert (settings["later"], settings["quantiles"]) == ({"start": 2010, "end": 2019}, [0.1, 0.9])
    assert [volcano.id for volcano in result.volcanoes] == ["Alder Peak"]


def test_a_misspelt_keyword_is_never_taken_for_a_file():
    with pytest.raises(TypeError, match="country"):
        hazprobe.frequency_magnitude(country="Sudia")
    with pytest.raises(ValueError, match=r"country: is no input of .*Did you mean countries"):
        hazprobe.run("frequency-magnitude", country="Sudia")
    with pytest.raises(hazprobe.InputError, match="under the keyword of its part"):
        hazprobe.posterior(pd.DataFrame({"1800-2010": [1]}))


def test_mypy_catches_a_misspelt_function_keyword_or_field(tmp_path):
    program = """
import hazprobe
catalogue = hazprobe.read_catalogue("eruptions.csv", "volcanoes.csv")
outlook = hazprobe.eruption_outlook(catalogue, min_vei=2, countries=["Chile"], periods=[(1900, 2019)])
print(outlook.to_frame(), outlook.headline, outlook.forecast.any_probability, hazprobe.__version__)
hazprobe.eruption_outlok(catalogue)
hazprobe.eruption_outlook(catalogue, country="Chile")
outlook.forecast.any_probabilty
"""
    (tmp_path / "user.py").write_text(program)
    command = [sys.executable, "-m", "mypy", tmp_path / "user.py"]
    said = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert re.findall(r"user.py:(\d+): error", said.stdout) == ["6", "7", "8"]
    assert hazprobe.__version__ == version("hazprobe")


@each_process
def test_a_result_has_a_headline_a_frame_and_a_short_view(process):
    result = result_of(process.id)
    assert result.summary.startswith(result.headline)
    assert 20 < len(result.headline) <= 240
    assert len(repr(result)) < 300
    table = pd.read_csv(io.BytesIO(hazprobe.table(result)))
    assert (list(result.to_frame()), len(result.to_frame())) == (list(table), len(table))
    assert "<table" in result._repr_html_()


@pytest.mark.parametrize("name", ["posterior", "model_check", "frequency_magnitude", "eruption_outlook"])
@few_draws()
def test_long_names_neither_swell_the_headline_nor_become_markup(name):
    labels = [f"<b>{letter * 60}</b>" for letter in "ABCD"]
    volcanoes = [
        volcano | dict.fromkeys(("country", "type"), labels[index % 4])
        for index, volcano in enumerate(ERUPTION_OUTLOOK["volcanoes"])
    ]
    keywords = {"countries": labels, "volcano_types": labels} | (
        {} if "frequency" in name else {"min_vei": 2}
    )
    period = (1900, 2019, 1) if name in ("posterior", "model_check") else (1900, 2019)
    result = getattr(hazprobe, name)(hazprobe.read_catalogue(volcanoes), periods=period, **keywords)
    assert len(result.headline) <= 240
    assert "<b>" not in result._repr_html_()


def test_a_name_in_a_notebooks_headline_stays_text():
    result = hazprobe.posterior(counts=[{"name": "<i>A</i>", "eruptions": [9]}], periods=(1800, 2010, 1))
    assert "<i>A</i>" in result.headline
    assert "<i>" not in result._repr_html_()


def test_a_result_that_was_stored_without_a_headline_gets_one_from_its_summary():
    for summary in (
        "At Mt. St. Helens it is 0.5. More follows.",
        "; ".join(["a long list of rates"] * 20) + ".",
    ):
        stored = hazprobe.posterior(TABLE_1).model_dump(exclude={"headline", "sentences", "topics"}) | {
            "summary": summary
        }
        result = hazprobe.models.PosteriorResult.model_validate_json(json.dumps(stored))
        assert result.summary == summary == " ".join(result.sentences)
        assert summary.startswith(result.headline)
        assert 25 < len(result.headline) < min(len(summary), 241)


def test_every_package_that_is_imported_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    declared = {re.match(r"[\w-]+", each)[0] for each in project["project"]["dependencies"]} | {"hazprobe"}
    folders = [ROOT / each for each in project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]]
    imported = {
        (getattr(node, "module", None) or alias.name).partition(".")[0]
        for folder in folders
        for path in folder.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    }
    providers = packages_distributions()
    for module in imported - sys.stdlib_module_names - {folder.name for folder in folders}:
        assert declared & {name.lower().replace("_", "-") for name in providers[module]}, module
