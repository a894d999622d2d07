"""The job that `frequency-magnitude` and `eruption-outlook` share: each volcano's dated eruptions."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Generic, TypeVar

from hazprobe.data.eruptions.catalogue import Catalogue, Eruption, VolcanoRecord
from hazprobe.data.eruptions.coverage import late_start
from hazprobe.data.eruptions.intake import Intake
from hazprobe.data.eruptions.selection import Selection
from hazprobe.errors import InputError
from hazprobe.inputs.eruptions.catalogue import ReportOn
from hazprobe.inputs.eruptions.counts import Span
from hazprobe.inputs.eruptions.dated_requests import DatedRequest
from hazprobe.limits import check_limit
from hazprobe.notices import Notice, ignored_inputs
from hazprobe.schema import Model
from hazprobe.uploads import FileDigest, file_digests

RequestT = TypeVar("RequestT", bound=DatedRequest)


class DatedJob(Model, Generic[RequestT]):
    request: RequestT
    """The request, with `periods` and `last_year` filled in."""
    volcanoes: list[VolcanoRecord]
    reported: list[int]
    """The indices of the volcanoes that `report_on` asks for."""
    files: list[FileDigest]
    warnings: list[Notice]
    intake: Intake

    @property
    def periods(self) -> list[Span]:
        return self.request.periods or []


def dated_job(request: RequestT, catalogue: Catalogue) -> tuple[DatedJob[RequestT], Selection]:
    """Return the job, and the selection of eruptions behind it."""
    options, report_on = request.catalogue, request.report_on or ReportOn()
    eruptions = catalogue.eruptions_by(options.scale, options.include_uncertain)
    periods = request.periods or _default_periods(request.CUTS, _last_year(request, catalogue), eruptions)
    request = request.model_copy(update={"periods": periods, "last_year": periods[-1].end})
    selection = Selection(catalogue, options, periods, request.later)
    volcanoes = _population(selection, periods[-1])
    reported = [index for index, wanted in enumerate(report_on.matches(volcanoes)) if wanted]
    if not reported:
        raise InputError.at(
            "report_on", "matches no volcano by its country, id or group. Groups need catalogue.group_by"
        )
    model = type(request)
    job = DatedJob[model](  # type: ignore[valid-type]
        request=request,
        volcanoes=volcanoes,
        reported=reported,
        files=file_digests(catalogue.uploads),
        warnings=selection.warnings + ignored_inputs(report_on.unmatched(volcanoes)),
        intake=selection.intake(report_on),
    )
    return job, selection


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


def _default_periods(cuts: Sequence[int], last_year: int, eruptions: Sequence[Eruption]) -> list[Span]:
    """Return the periods from the catalogue's start, or from its first year if it starts late."""
    first = min((each.year for each in eruptions if each.year is not None), default=math.inf)
    start = max(cut for cut in cuts if cut <= max(first, cuts[0]))
    while first < last_year + 1 and start <= last_year:
        if (late := late_start(eruptions, start, last_year)) is None:
            check_limit("max_years", last_year + 1 - start, "years", "last_year")
            edges = [start, *(cut for cut in cuts if start < cut <= last_year), last_year + 1]
            return [Span(start=edge, end=after - 1) for edge, after in pairwise(edges)]
        start = late
    raise InputError.at("last_year", f"the fit would end in {last_year}, before the record starts")
