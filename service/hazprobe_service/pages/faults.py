"""From problems with inputs and files to faults in a form's own words, each beside its control."""

import re
from collections.abc import Collection, Iterable

from hazprobe.errors import MissingColumns, Problem
from hazprobe.uploads import Uploads
from hazprobe.wording import short
from hazprobe_service.pages.fields import JSON_FIELD, Field, Form
from hazprobe_service.pages.filled import Fault
from hazprobe_service.pages.questions import QUESTIONS

COLUMNS = {
    "site": "each row's station, gauge or town",
    "year": "the year or the date",
    "value": "the value that was recorded",
    "exceedances": "the number of exceedances",
    "years": "the number of years observed",
    "start": "the start of each period",
    "end": "the end of each period",
    "lon": "the longitude",
    "lat": "the latitude",
    "vs30": "the Vs30",
    "volcano": "the volcano's name",
    "vei": "the VEI",
    "magnitude": "the magnitude",
}
"""Each ends the question "Which column has ...?". A table of counts is asked for its periods instead."""
MOST_HEADERS = 500

_TERM = re.compile(r'"[^"]*"|(?<![\w./-])[a-z]\w*(?:\.[a-z]\w*)*(?![\w/-])')
_PRIOR_AS_JSON = re.compile(r'\{"(\w+)": \[a, b\]\}')
_TO_A_PART = re.compile(r"(?P<verb>Send|, or else send) it as (?P<part>\w+)$")
_CELL = re.compile(r'(?P<file>.+), row [\d,]+, column "(?P<column>\w+)"')
_PLAINER = {
    r"^Field required": "is needed",
    r"^(Input|String|List|Value) should": "must",
    r" after validation": "",
    r"\blog_uniform\b": "log-uniform",
    r"^Extra inputs are not permitted": "is no input of this question",
    r" \(\S+\.columns maps other headers\)": "",
    r"^(one period's recording must be fixed)": r"\1, as in 1800-2020: 100%",
    r"\b(to|Give) true\b": r"\1 yes",
    r"\b(to|yes, or) false\b": r"\1 no",
}


class Faults:
    """It gathers the faults of one form, each once."""

    def __init__(self, form: Form) -> None:
        self.form = form
        self._found: dict[tuple[str, ...], Fault] = {}
        self._paths = {field.flag.path: field for field in form.fields}
        # Messages name an input by its path, or by its last step. A rival's comes after the ensemble's.
        last_steps = {path.rpartition(".")[2]: field for path, field in reversed(self._paths.items())}
        self._terms = last_steps | self._paths
        self._choices = {choice for field in form.fields for choice in field.choices if "_" in choice}
        self._left_out: set[str] = set()

    def __bool__(self) -> bool:
        return bool(self._found)

    def in_order(self) -> list[Fault]:
        order = ["", *self.form.labels]
        return sorted(self._found.values(), key=lambda fault: order.index(fault.control))

    def add(self, control: str, message: str, within: str = "") -> None:
        self._add(Fault(control=control, within=within, message=message))

    def _add(self, fault: Fault) -> None:
        """A place keeps its first fault."""
        self._found.setdefault((fault.control, fault.within, "" if fault.control else fault.message), fault)

    def leave_out(self, *controls: str) -> None:
        """Note that the checks go on without these controls. What then seems to lack them is no fault."""
        self._left_out.update(controls)

    def has(self, control: str) -> bool:
        return any(fault.control == control for fault in self._found.values())

    def hinders(self, part: str) -> bool:
        """Tell whether a part, or the way to read it, is at fault already."""
        [columns] = (each.columns for each in self.form.parts if each.name == part)
        ways = (
            field
            for path, field in self._paths.items()
            if path == columns or path.startswith(f"tables.{part}.")
        )
        return any(map(self.has, [part, *(field.name for field in ways)]))

    def add_problems(
        self,
        problems: Iterable[Problem],
        uploads: Uploads,
        typed: Collection[str],
        others: Collection[str],
        part: str = "",
    ) -> set[str]:
        """Return the controls that are blamed.

        `typed` has the paths of the filled fields, and `others` the names of the inputs that came as JSON.
        `part` is that of the files which were being read, if that is known.
        """
        blamed = set()
        for problem in problems:
            control, within = self._place(problem, uploads, typed, others, part)
            if control in blamed and control in uploads:
                # A file that seems to be in the wrong part may only have other headers.
                first = next(fault for fault in self._found.values() if fault.control == control)
                if not first.columns:
                    first.columns, first.headers = self._missing(control, problem.location)
            elif self._left_out.isdisjoint(
                [control, *(field.name for field in self._named_in(problem.message))]
            ):
                blamed.add(control)
                self._add_problem(control, within, problem)
        return blamed

    def _add_problem(self, control: str, within: str, problem: Problem) -> None:
        message, parts = self._with_parts_labelled(self._reworded(problem.message))
        # A part's own check tells whose a fault is, where its location did not, as for a zip's member.
        self._found.pop(("", within, message), None)
        columns, headers = self._missing(control, problem.location)
        if (cell := _CELL.fullmatch(within)) and cell["column"] in set(columns) - set(headers):
            # The first row to need the column is not at fault, and the file has no such cell to look at.
            within, advice = cell["file"], message.partition(". ")[2]
            message = ". ".join(filter(None, [f'has no column "{cell["column"]}"', advice]))
        self._add(
            Fault(
                control=control,
                within=within,
                message=message,
                remedies=[*(field.name for field in self._named_in(problem.message)), *parts],
                columns=columns,
                headers=headers,
            )
        )

    def _with_parts_labelled(self, message: str) -> tuple[str, list[str]]:
        """Return the message with this form's labels for the file parts that it advises, and their names."""
        labels = {part.name: f"“{part.label}”" for part in self.form.parts}
        if message.endswith(both := "series with operating"):
            return message.removesuffix(both) + "{series} with {operating}".format_map(labels), []
        if not (advice := _TO_A_PART.search(message)):
            return message, []
        said, part = message[: advice.start()], advice["part"]
        if part in labels:
            return f"{said}{advice['verb']} it as {labels[part]}", [part]
        if advice["verb"] != "Send":
            return said, []
        others = [f"“{each.title}”" for each in QUESTIONS if part in each.downloads]
        elsewhere = f". The start page has one that does: {others[0]}" if others else ""
        return f"{said}This question takes no such file{elsewhere}", []

    def _missing(self, control: str, location: str) -> tuple[list[str], list[str]]:
        is_mappable = any(part.name == control and part.columns in self._paths for part in self.form.parts)
        if not (isinstance(location, MissingColumns) and is_mappable):
            return [], []
        headers = dict.fromkeys(" ".join(header.split()) for header in location.headers if header.strip())
        columns = [field for field in location.fields if field in COLUMNS or control == "counts"]
        return (columns, list(headers)[:MOST_HEADERS]) if columns and headers else ([], [])

    def _place(
        self, problem: Problem, uploads: Uploads, typed: Collection[str], others: Collection[str], part: str
    ) -> tuple[str, str]:
        """Return the control to blame, and the place within it."""
        location, parts = str(problem.location), [each.name for each in self.form.parts]
        if (model := location.partition(": ")[0]) in parts and model != location:
            return model, location.partition(": ")[2]
        for name in sorted(uploads, key=lambda name: name != part):
            if any(_is_within(location, file.name) for file in uploads[name]):
                return name, location
        path = next((path for path in self._paths if _is_within(location, path)), None)
        if path and (path in typed or not (path in others or path in uploads)):
            return self._paths[path].name, _entry(location.removeprefix(path))
        if location in parts:
            return location, ""
        if any(_is_within(location, name) for name in others):
            return JSON_FIELD, location
        if below := [field for path, field in self._paths.items() if path.startswith(f"{location}.")]:
            filled = [field for field in below if field.flag.path in typed]
            named = [field for field in self._named_in(problem.message) if field in below]
            return [*named, *filled, *below][0].name, ""
        return part, "" if location == JSON_FIELD else location

    def _named_in(self, message: str) -> list[Field]:
        return [
            self._terms[term] for term in _TERM.findall(message) if term in self._terms and _is_code(term)
        ]

    def _reworded(self, message: str) -> str:
        def word(match: re.Match[str]) -> str:
            if match[0].strip('"') in self._choices:
                return match[0].replace("_", " ")
            is_field = match[0] in self._terms and _is_code(match[0])
            return f"“{self._terms[match[0]].label}”" if is_field else match[0]

        def plainer(words: str) -> str:
            for pattern, replacement in _PLAINER.items():
                words = re.sub(pattern, replacement, words)
            return words

        # Users' own text is in quotation marks, and so is every odd piece.
        pieces = re.split(r'("[^"]*")', _PRIOR_AS_JSON.sub(r"\1", message))
        return _TERM.sub(word, "".join(each if at % 2 else plainer(each) for at, each in enumerate(pieces)))


def _is_code(term: str) -> bool:
    """A plain word, such as threshold, reads well as it is."""
    return "_" in term or "." in term or term == "imt"


def _is_within(location: str, start: str) -> bool:
    return bool(re.match(rf"{re.escape(start)}(?![\w-])", location))


def _entry(rest: str) -> str:
    """
    >>> _entry("[1].recording"), _entry(".start")
    ('entry 2, recording', 'start')
    """
    numbered = re.sub(r"\[(\d+)\]", lambda match: f".entry {int(match[1]) + 1}", rest)
    return short(", ".join(filter(None, numbered.split("."))))
