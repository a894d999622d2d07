"""The manual's examples work as typed and print what it shows, and its links lead somewhere."""

import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import pytest

from hazprobe.processes.registry import PROCESSES
from tests.live.service import HAZPROBE, ROOT, environment

PAGES = [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(sh|python|text)\n(.*?)^```", re.MULTILINE | re.DOTALL)
FIGURE = re.compile(r"(?<![\d.])(\d{1,3}(?:\.\d+)?)(?!\d)")
ADDRESS = "http://127.0.0.1:8000"
# A pipe must not hide a failure, nor curl an error's status.
STRICT = (
    'set -eo pipefail\ncurl() { command curl --noproxy "*" "$@" -w "%{stderr}status %{http_code}\\n"; }\n'
)
END = "-- end of an example --"
# A Markov chain takes another path where a processor rounds differently, and its figures move a little.
SAMPLED_PAGES = {"guide-volcanoes.md"}


@dataclass
class Example:
    language: str
    code: str
    shown: str | None = None


def examples_of(page):
    """A `text` block that comes after an example shows what that example prints."""
    examples = []
    for language, content in BLOCK.findall(page.read_text()):
        if language != "text":
            examples.append(Example(language, content))
        elif examples:
            examples[-1].shown = content
    return examples


def run_together(language, examples, address, folder):
    """Run examples in one process, as a reader would, and return what each printed."""
    end = f"print({END!r})\n" if language == "python" else f"echo '{END}'\n"
    code = "".join(example.code + end for example in examples)
    code = code.replace(ADDRESS, address).replace("/tmp/", f"{folder}/")
    command = [sys.executable, "-c", code] if language == "python" else ["bash", "-c", STRICT + code]
    variables = environment() | {"PATH": f"{Path(HAZPROBE).parent}:{os.environ['PATH']}"}
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, f"{code}\n{done.stderr}"
    assert not re.search(r"status [^2]", done.stderr), f"{code}\n{done.stdout[:1000]}"
    return done.stdout.split(END)[:-1]


def assert_alike(printed, shown, tolerance):
    """Lines may break anywhere. Words and years must be equal, and other figures within the tolerance."""
    got, wanted = (FIGURE.split(" ".join(text.split())) for text in (printed, shown))
    assert got[::2] == wanted[::2], printed
    assert [*map(float, got[1::2])] == pytest.approx([*map(float, wanted[1::2])], rel=tolerance), printed


@pytest.fixture
def checkout(tmp_path):
    """A folder with the examples, where `./run` has already done its set-up."""
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "run").symlink_to(HAZPROBE)
    return tmp_path


@pytest.mark.parametrize("page", [page for page in PAGES if examples_of(page)], ids=lambda page: page.name)
def test_the_examples_work_and_print_what_is_shown(page, checkout, request):
    examples = examples_of(page)
    code, address = "".join(example.code for example in examples), ADDRESS
    if "subscriber" in code:
        address = request.getfixturevalue("own_service")(callback_hosts="127.0.0.1").url
    elif ADDRESS in code:
        address = request.getfixturevalue("service").url

    printed = []
    for language, neighbours in groupby(examples, lambda example: example.language):
        printed += run_together(language, neighbours, address, checkout)

    for example, output in zip(examples, printed, strict=True):
        if example.shown is not None:
            assert_alike(output, example.shown, 0.1 if page.name in SAMPLED_PAGES else 0)
    for written in re.findall(r'(?:--report |--table |Path\(")/tmp/([^\s"]+)', code):
        assert (checkout / written).stat().st_size > 100


@pytest.mark.parametrize("page", sorted(ROOT.glob("docs/guide-*.md")), ids=lambda page: page.name)
def test_a_guide_asks_a_question_and_answers_it_in_python_on_its_first_screen(page):
    first_screen = page.read_text().splitlines()[:30]

    assert first_screen[0].endswith("?")
    assert [line for line in first_screen if re.match(r"```\w", line)][:2] == ["```python", "```text"]


def test_the_commands_that_guides_show_without_running_them_have_real_flags():
    guides = "".join(page.read_text() for page in ROOT.glob("docs/guide-*.md")).replace("\\\n", "")
    commands = re.findall(r"^\$ hazprobe run (\S+)(.*)", guides, re.MULTILINE)

    assert commands
    for process_id, arguments in commands:
        process = PROCESSES[process_id]
        known = {"report", "table", *process.file_parts, *(flag.name for flag in process.flags)}
        assert set(re.findall(r" --([\w-]+)", arguments)) <= known


@pytest.mark.parametrize("process_id", ["verification", "model-check", "forecast-test"])
def test_the_requests_among_the_examples_are_valid(process_id):
    paths = list(ROOT.glob(f"examples/{process_id}*.json"))

    assert paths
    for path in paths:
        PROCESSES[process_id].prepare(json.loads(path.read_text())["inputs"], {})


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_the_readme_lists_every_page(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
    assert page.name == "README.md" or f"]({page.relative_to(ROOT)})" in (ROOT / "README.md").read_text()
