"""The questions on the start page. Each has one form, which puts in front what that question needs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from hazprobe.processes import examples
from hazprobe.processes.definition import AnyProcess
from hazprobe.processes.flags import value_at
from hazprobe.processes.registry import PROCESSES


class Download(NamedTuple):
    """A file part, as one question speaks of it."""

    help: str = ""
    label: str = ""
    is_needed: bool = False
    instead: str = ""
    """The part that can take a needed one's place."""


@dataclass(frozen=True)
class Question:
    process_id: str
    about: str = ""
    """It tells the questions of one process apart."""
    asks: str = ""
    """The question, where that of the process will not do."""
    answer: str = ""
    """What the report will say."""
    takes: str = ""
    """The files that it takes, in a few words."""
    downloads: Mapping[str, Download] = field(default_factory=dict)
    """The file parts in front."""
    front: tuple[str, ...] = ()
    """The paths of the inputs in front."""
    needed: tuple[str, ...] = ()
    """Those that this question needs, though its process does not."""
    preset: Mapping[str, Any] = field(default_factory=dict)
    """The inputs that its form opens with."""
    own_example: Mapping[str, Any] | None = None
    suits: Callable[[Mapping[str, Any]], object] = lambda _: True
    """Whether a job with these inputs asked this question."""

    @property
    def process(self) -> AnyProcess:
        return PROCESSES[self.process_id]

    @property
    def title(self) -> str:
        return self.asks or self.process.question or self.process.title

    @property
    def example(self) -> Mapping[str, Any]:
        return self.own_example or self.process.example


_ERUPTIONS = (
    "The Smithsonian's eruption search (volcano.si.edu), with no filter, as it is downloaded. "
    "Or your own table, with the columns volcano, year and VEI."
)
_VOLCANOES = Download(
    "The Smithsonian's Holocene volcano list, from the same day. "
    "Or your own table, which names every volcano, the quiet ones too."
)
_LISTS = "the Smithsonian's lists of eruptions and of volcanoes, or your own"
_DATED = {"eruptions": Download(_ERUPTIONS, is_needed=True), "volcanoes": _VOLCANOES}
_COUNTED = {
    "eruptions": Download(_ERUPTIONS, is_needed=True, instead="counts"),
    "volcanoes": _VOLCANOES,
    "counts": Download("In place of both lists: a table with a row a volcano, and a column a period."),
}
_LISTS_OR_COUNTS = "the Smithsonian's two lists, or a table of counts"
_PLACES = ("report_on.countries", "report_on.names")
_COUNTING = ("periods", "catalogue.min_vei")

_SHAKING = {
    "ensemble": Download(
        "OpenQuake's hazard curves with realizations.csv, loose or zipped. Or a published mean with its "
        "fractiles, as curves or maps, such as New Zealand's; or the answer of USGS's web service.",
        is_needed=True,
    ),
    "series": Download(
        "A flatfile of GeoNet, ESM or NGA-West2. Or a table with the columns site, year and value.",
        "Series of peaks",
        is_needed=True,
        instead="observations",
    ),
    "operating": Download(
        "When each station ran, for a series: an FDSN inventory at level=channel, GeoNet's recorders.csv "
        "and sensors.csv, or a table with the columns site, start and end."
    ),
    "stations": Download("Optional: a table with the column site, and any of lon, lat, vs30 and region."),
    "observations": Download("In place of a series: a table with the columns site, exceedances and years."),
}
_OF_SHAKING = (
    "threshold",
    "return_period_years",
    "imt",
    "ensemble.investigation_time",
    "records.window",
    "unit",
)

SECTIONS = {
    "Volcanoes": [
        Question(
            "eruption-outlook",
            answer="Each volcano's chance of a new eruption, at every size. It rests on past dates and "
            "sizes, and knows nothing of present unrest.",
            takes=_LISTS,
            downloads=_DATED,
            front=(*_PLACES, "catalogue.min_vei", "horizon_years", "first_year", "last_year"),
        ),
        Question(
            "frequency-magnitude",
            answer="The long-run return period of each size, for one volcano, a country or the world.",
            takes=_LISTS,
            downloads=_DATED,
            front=(*_PLACES, "horizon_years", "last_year"),
        ),
    ],
    "Hazard models": [
        Question(
            "ontological-test",
            asks="Do records of earthquakes reject the hazard model?",
            answer="Whether ground shaking exceeded its levels as often as the model says, allowing for the "
            "model's own uncertainty and for earthquakes that stations share.",
            takes="an OpenQuake export or a published model, with a flatfile or with counts",
            downloads=_SHAKING,
            front=_OF_SHAKING,
        ),
        Question(
            "ontological-test",
            about="floods",
            asks="Is the 10-year flood exceeded once in ten years?",
            answer="Whether gauges exceeded their return levels as often as they should. Rain, sea level "
            "and wind go the same way.",
            takes="return levels or fitted distributions, with annual maxima",
            downloads={
                "ensemble": Download(
                    "A row a gauge, with return levels such as RP10 and RP100, or with the location, scale "
                    "and shape of a fitted distribution.",
                    is_needed=True,
                ),
                "series": Download(
                    "A row for each gauge and year, with the columns site, date and flow. "
                    "Use years that the model has not seen.",
                    "Series of annual maxima",
                    is_needed=True,
                    instead="observations",
                ),
            },
            front=(
                "hazard",
                "return_period_years",
                "ensemble.unit",
                "unit",
                "year_starts",
                "ensemble.mean_only",
            ),
            preset={"hazard": "flood"},
            own_example=examples.FLOODS,
            suits=lambda inputs: value_at(inputs, "hazard") in ("flood", "rain", "sea_level", "wind"),
        ),
        Question(
            "ontological-test",
            about="intensity",
            asks="Do centuries of felt intensities reject the hazard model?",
            answer="Whether towns felt each degree as often as the model says, and how far that rests on "
            "the conversion from ground motion.",
            takes="hazard curves, a catalogue of intensities, and the years in which it is complete",
            downloads={
                "ensemble": Download(
                    "Curves of ground motion or of intensity at the towns: an OpenQuake export, or a "
                    "published mean with its fractiles.",
                    is_needed=True,
                ),
                "series": Download(
                    "A row for each town and earthquake, with its date and its degree, such as VII or "
                    "VI-VII, as Italy's catalogues have it.",
                    "Series of felt intensities",
                    is_needed=True,
                    instead="observations",
                ),
                "operating": Download(
                    "The years in which each town's history is complete: a table with the columns site, "
                    "threshold, start and end.",
                    "Complete (operating) periods",
                    is_needed=True,
                    instead="observations",
                ),
            },
            front=("threshold", "intensity.scale", "intensity.conversion", "ensemble.investigation_time"),
            needed=("intensity.scale",),
            own_example=examples.INTENSITY,
            suits=lambda inputs: value_at(inputs, "intensity"),
        ),
        Question(
            "model-comparison",
            answer="Which of two models predicted the same records better, or that these cannot tell.",
            takes="two models, with the records of any test above",
            downloads={
                "ensemble": _SHAKING["ensemble"],
                "rival": Download("The other model, in any of those forms.", is_needed=True),
                **_SHAKING,
            },
            front=(*_OF_SHAKING[:4], "rival.investigation_time", *_OF_SHAKING[4:]),
        ),
    ],
}
OF_THE_PAPER = [
    Question(
        "posterior",
        answer="Each volcano's steady rate at one size, and how much of the early record is missing.",
        takes=_LISTS_OR_COUNTS,
        downloads=_COUNTED,
        front=(*_COUNTING, "catalogue.volcano_types", *_PLACES, "horizon_years"),
    ),
    Question(
        "model-check",
        answer="The real record in a line-up with simulated ones, and numeric checks beside it.",
        takes=_LISTS_OR_COUNTS,
        downloads=_COUNTED,
        front=(*_COUNTING, "catalogue.volcano_types"),
    ),
    Question(
        "forecast-test",
        answer="Whether years that the fit has not seen had the eruptions that it forecast.",
        takes=_LISTS_OR_COUNTS,
        downloads=_COUNTED,
        front=("periods", "later", "catalogue.min_vei", "catalogue.volcano_types"),
    ),
    Question(
        "verification",
        answer="Whether fits to simulated data find the values that those were drawn from.",
        takes="no files, unless it is to copy their design",
        front=("periods", "volcanoes", "replications"),
    ),
]
QUESTIONS = [*(question for section in SECTIONS.values() for question in section), *OF_THE_PAPER]


def question_of(process_id: str, about: str = "") -> Question:
    """An unknown `about` gives the process's first question."""
    own = [question for question in QUESTIONS if question.process_id == process_id] or [Question(process_id)]
    return next((question for question in own if question.about == about), own[0])


def question_asked(process_id: str, inputs: Mapping[str, Any]) -> Question:
    own = (each for each in QUESTIONS if each.process_id == process_id and each.about and each.suits(inputs))
    return next(own, question_of(process_id))
