"""The job that `frequency-magnitude` and `eruption-outlook` share: each volcano's dated eruptions."""

import math
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cached_property
from itertools import pairwise
from typing import Generic, Self, TypeVar

import numpy as np
from pydantic import Field, model_validator

from hazprobe.analyses.parts import PackedArray
from hazprobe.arrays import Ints
from hazprobe.data.eruptions.catalogue import Catalogue, Eruption, Onset, VolcanoRecord
from hazprobe.data.eruptions.coverage import ENOUGH_SIZES, MANY_UNSIZED, late_start
from hazprobe.data.eruptions.intake import DropReason, Intake
from hazprobe.data.eruptions.selection import Selection
from hazprobe.data.names import type_key
from hazprobe.errors import InputError
from hazprobe.eruptions.activity.fit import Question
from hazprobe.eruptions.activity.history import FIRST_LARGE, SIZES, UNKNOWN, Eruptions, History
from hazprobe.eruptions.activity.rates import Window
from hazprobe.inputs.eruptions.catalogue import AnySizeOptions, ReportOn
from hazprobe.inputs.eruptions.counts import Span
from hazprobe.inputs.eruptions.dated_requests import (
    DatedRequest,
    EruptionOutlookRequest,
    FrequencyMagnitudeRequest,
)
from hazprobe.limits import check_limit, limits
from hazprobe.notices import Notice, WarningCode, ignored_inputs
from hazprobe.results.eruptions.frequency_magnitude import MIN_VEI
from hazprobe.schema import Model
from hazprobe.uploads import FileDigest, file_digests
from hazprobe.wording import quoted

RequestT = TypeVar("RequestT", bound=DatedRequest)

OUTER_LEVELS = (0.05, 0.95)
"""The ends of the interval that every chance has."""

_CUTS = (-100_000, -12_000, -5000, 1, 1000, 1500, 1800, 1900, 1950)
"""The years in which the default periods start."""
_DEEP_PAST = -5000
_FEWEST_COMPLETE_YEARS = 10
"""The last period sets the level of every rate, so no default cut leaves it shorter than this."""
_SIZE_STEP = 0.1
"""Magnitudes are given to this, so the smallest of a list may lie so far above its cut."""
_KINDS = {
    "stratovolcano": ("strato", "composite", "complex", "compound"),
    "caldera": ("caldera",),
    "shield": ("shield",),
    "submarine": ("submarine",),
    "dome": ("lavadome", "dome"),
}


def kind_of(volcano: VolcanoRecord) -> str:
    key = type_key(volcano.type or "")
    return next((kind for kind, keys in _KINDS.items() if key in keys), "other")


def group_of(volcano: VolcanoRecord) -> str | None:
    return volcano.group or volcano.region


def _numbered(labels: Sequence[str]) -> Ints:
    return np.unique(labels, return_inverse=True)[1]


def _size_origin(options: AnySizeOptions) -> float:
    """Return the size at which class 0 starts. Magnitudes are cut so that a class starts at the one asked."""
    asked = options.threshold or 0
    return 0 if options.scale == "vei" else round(asked - min(max(math.floor(asked), 1), SIZES - 1), 9)


def _size_class(size: float | None, origin: float) -> int:
    return UNKNOWN if size is None else min(max(math.floor(round(size - origin, 9)), 0), SIZES - 1)


class DatedJob(Model, Generic[RequestT]):
    request: RequestT
    """The request, with `periods` and `last_year` filled in."""
    volcanoes: list[VolcanoRecord]
    reported: list[int]
    """The indices of the volcanoes that `report_on` asks for."""
    smallest: int | None = None
    """The class at which the eruptions were cut. Without it, they were cut at the size that is asked for."""
    this_year: int = Field(default_factory=lambda: datetime.now(UTC).year)
    files: list[FileDigest]
    warnings: list[Notice]
    intake: Intake
    seed_is_drawn: bool = False
    """The request gave no seed, so that of an earlier fit will do."""
    kept: dict[str, dict[str, PackedArray]] = {}
    """What an earlier job computed from the same fit: arrays, under their chain, topic and question."""

    @model_validator(mode="after")
    def _counting_the_old_and_small(self) -> Self:
        """A job that was stored for an earlier model holds eruptions that its intake says are dropped."""
        intake = self.intake
        for dropped in [each for each in intake.dropped if each.reason is DropReason.OLD_AND_SMALL]:
            intake.dropped.remove(dropped)
            intake.counted += dropped.rows
            intake.summary += f" It also counts {dropped.rows:,} that are old and small."
        return self

    @property
    def periods(self) -> list[Span]:
        return self.request.periods or []

    @property
    def first_year(self) -> int:
        return self.periods[-1].end + 1 if self.request.first_year is None else self.request.first_year

    @cached_property
    def size_origin(self) -> float:
        return _size_origin(self.request.catalogue)

    @property
    def asked_size(self) -> int:
        return _size_class(self.request.catalogue.threshold or 0, self.size_origin)

    @property
    def question(self) -> Question:
        request, now = self.request, self.periods[-1].end + 1
        windows = [Window(self.first_year - now, float(request.horizon_years))]
        if request.later:
            windows.append(Window(request.later.start - now, request.later.years))
        return Question(np.array(self.reported), windows, [*request.quantiles, 0.5, *OUTER_LEVELS])

    def size_of(self, onset: Onset) -> int:
        return _size_class(onset.size, self.size_origin)

    @cached_property
    def history(self) -> History:
        volcanoes, start = self.volcanoes, self.periods[0].start
        onsets = [onset for volcano in volcanoes for onset in volcano.eruptions]
        eruptions = Eruptions(
            volcano=np.repeat(np.arange(len(volcanoes)), [len(each.eruptions) for each in volcanoes]),
            year=np.array([onset.year for onset in onsets], float),
            size=np.array(list(map(self.size_of, onsets)), np.int64),
            end=np.array([onset.end for onset in onsets], float),
        )
        return History(
            eruptions,
            periods=np.array([(period.start, period.end + 1) for period in self.periods]),
            type=_numbered(list(map(kind_of, volcanoes))),
            region=_numbered([group_of(volcano) or "" for volcano in volcanoes]),
            first_year=np.array(
                [start if each.recorded_from is None else each.recorded_from for each in volcanoes]
            ),
            smallest=self.asked_size if self.smallest is None else self.smallest,
        )


def dated_job(request: RequestT, catalogue: Catalogue) -> DatedJob[RequestT]:
    options, report_on = request.catalogue, request.report_on or ReportOn()
    eruptions = catalogue.eruptions_by(options.scale, options.include_uncertain)
    periods = request.periods or _default_periods(_last_year(request, catalogue), eruptions)
    request = request.model_copy(update={"periods": periods, "last_year": periods[-1].end})
    request.check_windows()
    smallest = _smallest(eruptions, options)
    least = smallest + _size_origin(options) if smallest else -math.inf
    selection = Selection(catalogue, options, periods, request.later, least)
    volcanoes = _population(selection, periods[-1])
    check_limit("max_groups", len(set(map(group_of, volcanoes))), "regions or groups", "volcanoes")
    if not any(volcano.eruptions for volcano in volcanoes):
        raise InputError.at(
            "periods", "no eruption counts in them, so the priors alone would give the answer"
        )
    model = type(request)
    job = DatedJob[model](  # type: ignore[valid-type]
        request=request,
        volcanoes=volcanoes,
        reported=[
            index for index, wanted in enumerate(report_on.matches(volcanoes, request.catalogue)) if wanted
        ],
        smallest=smallest,
        seed_is_drawn="seed" not in request.model_fields_set,
        files=file_digests(catalogue.uploads),
        warnings=selection.warnings
        + ignored_inputs(report_on.unmatched(volcanoes))
        + _warn_of_unknown_sizes(volcanoes, periods[-1], options.scale_name)
        + _warn_of_a_cut(eruptions, options),
        intake=selection.intake(report_on),
    )
    _check_outputs(job)
    if (dominant := job.history.dominant) is not None:
        name = quoted(volcanoes[dominant].name or volcanoes[dominant].id or "")
        message = (
            f"{name} has so many eruptions that it alone sets the earlier periods' recording. The long-run "
            "rates of small eruptions can then be off twofold, beyond their intervals. "
            f"Compare a fit whose only period is {periods[-1].label}."
        )
        job.warnings.append(Notice(code=WarningCode.COARSE_GRID, message=message))
    return job


def _check_outputs(job: DatedJob[RequestT]) -> None:
    """Refuse a file that would be too large. Eruptions are expected at the last period's rate."""
    request, volcanoes, history = job.request, len(job.reported), job.history
    if isinstance(request, FrequencyMagnitudeRequest):
        rates = request.keep_draws * volcanoes * len(MIN_VEI)
        check_limit("max_kept_rates", rates, "rates (draws × volcanoes × sizes)", "keep_draws")
    if isinstance(request, EruptionOutlookRequest):
        counts = request.simulations * volcanoes
        check_limit("max_simulated_counts", counts, "counts (simulations × volcanoes)", "simulations")
        eruptions, is_recent = history.eruptions, history.period_of == len(job.periods) - 1
        is_asked = np.isin(eruptions.volcano, job.reported) & (eruptions.size >= (job.asked_size or UNKNOWN))
        rate = (is_recent & is_asked).sum() / job.periods[-1].years
        check_simulated_eruptions(request.simulations * rate * request.horizon_years)


def check_simulated_eruptions(expected: float) -> None:
    check_limit("max_simulated_eruptions", expected, "eruptions, expected in all the futures,", "simulations")


def _smallest(eruptions: Sequence[Eruption], options: AnySizeOptions) -> int:
    """Return the class at which the catalogue seems to be cut, but none above the one that is asked for.

    GVP gives VEI 2 to most small eruptions, so a list that has that size is taken to have them all.
    """
    origin = _size_origin(options)
    size = min((each.size for each in eruptions if each.size is not None), default=0)
    # A class of magnitudes that the cut runs through is not whole, so the next is the first that counts.
    least, asked = (
        math.ceil(round(size - origin - _SIZE_STEP, 9)),
        _size_class(options.threshold or 0, origin),
    )
    return min(least, asked) if least >= FIRST_LARGE - 1 else 0


def _warn_of_a_cut(eruptions: Sequence[Eruption], options: AnySizeOptions) -> list[Notice]:
    """Warn if a list that is too short to be refused seems to be cut above the size that is asked for."""
    sizes, origin = [each.size for each in eruptions if each.size is not None], _size_origin(options)
    least, asked = _size_class(min(sizes), origin), _size_class(options.threshold or 0, origin)
    message = (
        f"The catalogue has nothing below {options.scale_name} {min(sizes):g}. If it was cut there, the "
        "rates and chances of smaller sizes are far too low: send those eruptions too, or ask the outlook "
        "for a size that the list covers."
    )
    seems_cut = len(sizes) < ENOUGH_SIZES and least >= FIRST_LARGE - 1 and least > asked
    return [Notice(code=WarningCode.MISSING_SIZES, message=message)] * seems_cut


def _warn_of_unknown_sizes(volcanoes: Sequence[VolcanoRecord], complete: Span, scale: str) -> list[Notice]:
    sizes = [onset.size for each in volcanoes for onset in each.eruptions if complete.holds(onset.year)]
    message = (
        f"{sizes.count(None):,} of the {len(sizes):,} eruptions of {complete.label} have no {scale}, "
        "and count as small. If some were large, the rates of the larger sizes are too low."
    )
    is_many = sizes.count(None) > MANY_UNSIZED * len(sizes)
    return [Notice(code=WarningCode.MISSING_SIZES, message=message)] * is_many


def _population(selection: Selection, complete: Span) -> list[VolcanoRecord]:
    check_limit("max_dated_volcanoes", len(selection.volcanoes) + selection.unnamed, "volcanoes", "volcanoes")
    for volcano in selection.volcanoes:
        if volcano.recorded_from is not None and volcano.recorded_from > complete.start:
            raise InputError.at(
                f"catalogue.complete_from.{volcano.group}",
                f"is {volcano.recorded_from}, but the last period, {complete.label}, is taken as complete "
                "everywhere. Give periods whose last starts no earlier",
            )
    if not selection.unnamed:
        return selection.volcanoes
    # Where only the volcanoes that erupted have a type or a region, having one would foretell the outcome.
    named = [volcano.model_copy(update={"type": None, "region": None}) for volcano in selection.volcanoes]
    return named + [VolcanoRecord()] * selection.unnamed


def _last_year(request: DatedRequest, catalogue: Catalogue) -> int:
    whole, last_year = catalogue.last_whole_year, request.last_year
    if last_year is None:
        last_year = request.later.start - 1 if request.later else whole
    elif whole is not None and last_year > whole:
        raise InputError.at(
            "last_year",
            f"is {last_year}, but {whole} was the last whole year when the eruptions were downloaded. "
            "The time since would pass for quiet",
        )
    if last_year is None:
        raise InputError.at(
            "last_year",
            "is needed, since the eruptions do not say when they were downloaded. "
            "Give the last whole year that they cover",
        )
    return last_year


def _default_periods(last_year: int, eruptions: Sequence[Eruption]) -> list[Span]:
    """Return periods that take in the whole catalogue, and no years from before a sudden start."""
    years = [each.year for each in eruptions if each.year is not None]
    first = min(years, default=math.inf)
    start = math.floor(first) if first < _DEEP_PAST else max(cut for cut in _CUTS if cut <= first)
    start = max(start, last_year + 1 - limits().max_years)
    while first < last_year + 1 and start <= last_year:
        if (late := late_start(eruptions, start, last_year)) is None:
            edges = [
                start,
                *(cut for cut in _CUTS if start < cut <= last_year + 1 - _FEWEST_COMPLETE_YEARS),
                last_year + 1,
            ]
            return [Span(start=edge, end=after - 1) for edge, after in pairwise(edges)]
        if late < _DEEP_PAST:
            # A stray date must not take the oldest rows of the record with it, so the next period is tried.
            cut = min(cut for cut in _CUTS if cut > start)
            late = math.floor(min([late, *(year for year in years if year >= cut)]))
        start = late
    raise InputError.at("last_year", f"the fit would end in {last_year}, before the record starts")
