"""Write what follows from the request models: the library's functions, and the reference of the library.

python -m tools.generate
"""

import inspect
import subprocess
import textwrap
from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel

from hazprobe.processes.definition import AnyProcess
from hazprobe.processes.flags import Keyword, members
from hazprobe.processes.registry import PROCESSES

ROOT = Path(__file__).parent.parent
QUESTIONS, REFERENCE = ROOT / "library/hazprobe/questions.py", ROOT / "docs/reference.md"
WIDTH = 106

_COUNTS = """\
>>> counts = [{"eruptions": [n], "volcanoes": k} for n, k in [(0, 40), (1, 9), (2, 3), (5, 1)]]
"""
_CATALOGUE = """\
>>> years = {"A": [1911, 1936, 1958, 1983, 2009], "B": [1963, 1967], "C": []}
>>> volcanoes = [{"id": v, "eruptions": [{"year": y, "vei": 3} for y in years[v]]} for v in years]
"""
_BETA = """\
>>> model = hazprobe.read_hazard_model({"beta": [1.0, 10.7]})
>>> records = hazprobe.read_records(observations=[{"exceedances": 10, "years": 50}])
"""
# Every example is made up, and the tests run each one.
EXAMPLES = {
    "posterior": _COUNTS
    + """\
>>> posterior(hazprobe.read_counts(counts), periods=["1800-2020:1"], horizon_years=5).headline
'The chance of an eruption within 5 years, at one or more of 53 volcanoes, is 36%.'""",
    "verification": """\
>>> verification(periods=["1800-2020:1"], volcanoes=50, replications=10, seed=1).passed
True""",
    "model-check": _COUNTS
    + """\
>>> model_check(hazprobe.read_counts(counts), periods=["1800-2020:1"], seed=1).rejected
False""",
    "forecast-test": """\
>>> counts = [{"eruptions": [0], "volcanoes": 40}, {"eruptions": [6], "later_eruptions": 1}]
>>> forecast_test(counts=counts, periods=["1800-2000:1"], later="2001-2020:1").rejected
False""",
    "frequency-magnitude": _CATALOGUE
    + """\
>>> rates = frequency_magnitude(hazprobe.read_catalogue(volcanoes), periods=["1900-2019"], seed=1)
>>> [size.min_vei for size in rates.sizes]
[0, 3, 4, 5, 6, 7]""",
    "eruption-outlook": _CATALOGUE
    + """\
>>> outlook = eruption_outlook(hazprobe.read_catalogue(volcanoes), min_vei=3, periods=["1900-2019"])
>>> outlook.to_frame()["id"].tolist()
['A', 'B', 'C']""",
    "ontological-test": _BETA
    + """\
>>> ontological_test(model, records, alternative="greater").headline
'The observations do not reject the ensemble (P = 0.12, significance 0.05).'""",
    "model-comparison": _BETA
    + """\
>>> model_comparison(model, hazprobe.read_hazard_model({"beta": [1.0, 300]}), records).better
'ensemble'""",
}

_REQUEST = "Or a whole request: a dict, a request model or the path of a JSON file. Keywords override it."
_OF_COUNTS = {"inputs": ("Counts | Catalogue | Inputs", f"A `Counts` or a `Catalogue`. {_REQUEST}")}
_OF_DATES = {"inputs": ("Catalogue | Inputs", f"A `Catalogue`. {_REQUEST}")}
_MODEL = ("HazardModel | Inputs", f"A `HazardModel`. {_REQUEST}")
POSITIONAL = {
    "frequency-magnitude": _OF_DATES,
    "eruption-outlook": _OF_DATES,
    "ontological-test": {"inputs": _MODEL, "second": ("Records", "The `Records` that test it.")},
    "model-comparison": {
        "inputs": _MODEL,
        "second": ("HazardModel | Records", "The rival `HazardModel`."),
        "third": ("HazardModel | Records", "The `Records` on which they are compared."),
    },
}
_DATA_OBJECTS = {
    "counts": "Counts",
    "eruptions": "Catalogue",
    "ensemble": "HazardModel",
    "rival": "HazardModel",
    "records": "Records",
}

HEAD = '''\
"""A function for each question. `python -m tools.generate` writes this file from the request models.

A keyword that is left at None has its default. A file is a path or a data frame.
"""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, cast

from pydantic import BaseModel

from hazprobe.processes.arguments import Files, Inputs
from hazprobe.data.eruptions.catalogue import Catalogue
from hazprobe.data.eruptions.counts import Counts
from hazprobe.data.hazard.model import HazardModel
from hazprobe.data.hazard.records import Records
from hazprobe.running import answer
{results}

Fields = Mapping[str, Any] | BaseModel
"""A dict with the fields that the guides list, or the model of `hazprobe.models` that has them."""
Years = Fields | str | tuple[int, int] | tuple[int, int, float]
"""A span such as "1800-2010:0.9", (1800, 2010, 0.9) or {{"start": 1800, "end": 2010, "recording": 0.9}}."""
'''


def _type(annotation: Any, is_years: bool) -> str:
    def written(member: Any) -> str:
        if get_origin(member) is Literal:
            return f"Literal[{', '.join(map(repr, get_args(member)))}]"
        if get_origin(member) in (list, Sequence):
            return f"Iterable[{_type(get_args(member)[0], is_years)}]"
        return member.__name__ if member in (int, float, str, bool) else "Years" if is_years else "Fields"

    return " | ".join(map(written, members(annotation)))


def _help(keyword: Keyword) -> str:
    field, kind = keyword.field, members(keyword.field.annotation)[0]
    said = field.description or (issubclass(kind, BaseModel) and inspect.getdoc(kind))
    if not said:
        raise ValueError(f"{keyword.path} needs a description")
    has_default = isinstance(field.default, int | float | str | list) and field.default != []
    return " ".join(said.split()) + (
        f" Default: {field.default!r}." if has_default and "Default:" not in said else ""
    )


def _parameters(process: AnyProcess) -> dict[str, tuple[str, str]]:
    """Return the type and the help of each keyword."""
    found, keywords = {}, process.keywords
    for name in dict.fromkeys([*keywords, *process.file_parts]):
        types, said = [], []
        if keyword := keywords.get(name):
            notation = keyword.option and keyword.option.notation
            types.append(_type(keyword.field.annotation, bool(notation and notation.is_years)))
            said.append(_help(keyword))
        if part := process.file_parts.get(name):
            types.append("Files")
            said.append("It may be a file." if keyword else part.description)
        found[name] = " | ".join(filter(None, [*types, _DATA_OBJECTS.get(name)])), " ".join(said).strip()
    return found


def _function(process: AnyProcess, known: dict[str, str]) -> str:
    """`known` maps each parameter's line to the function that gives it, so that it is given once."""
    positional, keywords = POSITIONAL.get(process.id, _OF_COUNTS), _parameters(process)
    declared = [
        [f"{name}: {kind} | None = None," for name, (kind, _) in own.items()]
        for own in (positional, keywords)
    ]
    lines: list[str] = []
    shared: dict[str, list[str]] = {}
    for name, (_, said) in (positional | keywords).items():
        if name in positional or known.setdefault(f"{name} : {said}", process.name) == process.name:
            lines.append(f"{name} : {said}")
        else:
            shared.setdefault(known[f"{name} : {said}"], []).append(name)
    lines += [f"{', '.join(names)} : As in `{first}`." for first, names in shared.items()]
    described = [
        textwrap.fill(line, WIDTH, subsequent_indent="    ", break_on_hyphens=False) for line in lines
    ]
    result = process.result_model.__name__
    doc = "\n".join(
        [
            f"{process.question}\n",
            textwrap.fill(process.description, WIDTH),
            "\nParameters\n----------",
            *described,
            f"\nReturns\n-------\n{result} : Start with its `headline`, its `warnings` and `to_frame()`.",
            f"\nExamples\n--------\n>>> import hazprobe\n{EXAMPLES[process.id]}",
        ]
    )
    return (
        f"def {process.name}({' '.join(declared[0])} *, {' '.join(declared[1])}) -> {result}:\n"
        + textwrap.indent(f'"""{doc}\n"""\nreturn cast({result}, answer("{process.id}", locals()))\n', "    ")
    )


def questions() -> str:
    known: dict[str, str] = {}
    models = (process.result_model for process in PROCESSES.values())
    results = "\n".join(f"from {model.__module__} import {model.__name__}" for model in models)
    text = "\n\n".join(
        [HEAD.format(results=results), *(_function(process, known) for process in PROCESSES.values())]
    )
    for command in (["check", "--select=I", "--fix-only", "--quiet"], ["format"]):
        arguments = ["ruff", *command, "--stdin-filename", str(QUESTIONS)]
        text = subprocess.run(
            arguments, input=text, capture_output=True, text=True, check=True, cwd=ROOT
        ).stdout
    return text


def _entry(name: str, described: Any) -> Iterator[str]:
    """Yield a docstring's first sentence and its parameters as Markdown. `help()` has the rest."""
    text, *sections = (inspect.getdoc(described) or "").replace("\n    ", " ").split("\n\n")
    yield f"### `{name}`\n\n{text}"
    for section in sections:
        if section.startswith("Parameters\n"):
            lines = section.replace(f" {_REQUEST}", "").splitlines()[2:]
            yield "\n".join("- `{}`: {}".format(*line.split(" : ", 1)) for line in lines)


def reference() -> str:
    hazprobe = import_module("hazprobe")
    functions = {
        "Reading data": ["read_catalogue", "read_counts", "read_hazard_model", "read_records"],
        "Questions": [process.name for process in PROCESSES.values()],
        "Reports and tables": ["report", "table", "figure", "figure_names", "run"],
    }
    blocks = [
        "# Reference of the library",
        "This page lists every input, and is made from the docstrings. `help()` on a function adds what it "
        "returns and an example. In a question, `inputs`, `second` and `third` are the data objects, which "
        "you give first and without keywords. [A whole request](library.md#questions) may take their place.",
    ]
    for title, names in functions.items():
        blocks += [
            f"## {title}",
            *(each for name in names for each in _entry(name, getattr(hazprobe, name))),
        ]
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    QUESTIONS.write_text(questions())
    REFERENCE.write_text(reference())
