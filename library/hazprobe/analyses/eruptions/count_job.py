"""The job that `posterior` and its checks share: counts by period, and what is said of their fit."""

import hashlib
import pickle
from collections.abc import Iterable
from functools import cached_property, partial
from typing import Any, Generic, TypeVar

import numpy as np

from hazprobe.analyses.eruptions import steady_rates
from hazprobe.analyses.eruptions.steady_rates import RequestT, cut_at
from hazprobe.analyses.parts import Part
from hazprobe.arrays import Bools
from hazprobe.data.eruptions.catalogue import Catalogue
from hazprobe.data.eruptions.counts import Counts
from hazprobe.data.eruptions.intake import Intake
from hazprobe.data.eruptions.selection import Selection
from hazprobe.data.rows import Rows
from hazprobe.errors import InputError
from hazprobe.eruptions.bounds import pressed_bounds, upper_bound_decides_mean
from hazprobe.eruptions.counts import Counts as CountArrays
from hazprobe.eruptions.posterior import Posterior
from hazprobe.inputs.eruptions.count_requests import CheckRequest, FitRequest
from hazprobe.inputs.eruptions.counts import CountRow, LaterCountRow, Period, Span
from hazprobe.notices import Notice, WarningCode, ignored_inputs
from hazprobe.results.eruptions.fit import DataTotals, DatedRecord
from hazprobe.results.result import settings_of
from hazprobe.results.topics import Sentence
from hazprobe.schema import Model
from hazprobe.uploads import FileDigest, file_digests

CheckT = TypeVar("CheckT", bound=CheckRequest)
FitT = TypeVar("FitT", bound=FitRequest)

_MOST_KEPT = 3
"""Workers serve the jobs' owners in turn, so the fits of several jobs are kept."""
_kept: dict[bytes, Posterior] = {}


class CountJob(Model, Generic[RequestT]):
    """A checked request, with what reading its files revealed."""

    request: RequestT
    files: list[FileDigest]
    warnings: list[Notice] = []
    intake: Intake | None = None
    record: DatedRecord | None = None
    """The tests of steady rates, made on the periods as they were given."""
    cut_year: int | None = None
    """The year at which a trend cuts the periods. The recording before it is estimated."""

    @cached_property
    def fitted(self) -> RequestT:
        """The request that is computed."""
        return self.request if self.cut_year is None else cut_at(self.request, self.cut_year)

    @property
    def refitted_periods(self) -> list[Period] | None:
        return None if self.cut_year is None else self.fitted.periods

    @property
    def refit(self) -> list[str]:
        """The sentences that tell of a cut."""
        if not self.record or self.cut_year is None:
            return []
        return steady_rates.refit_words(self.record, self.cut_year)

    def shared_fields(self, warnings: list[Notice]) -> dict[str, Any]:
        """Return the fields that every result of such a job has, with these further warnings."""
        return {
            "summary": "",
            "warnings": self.warnings + warnings,
            "settings": settings_of(self.request, bulk=["counts"], files=self.files),
            "refitted_periods": self.refitted_periods,
            "intake": self.intake,
        }

    def with_refit(self, sentences: Iterable[Sentence]) -> list[Sentence]:
        """A cut changes what a check means, so it is told right after the headline."""
        headline, *rest = sentences
        return [headline, *self.refit, *rest]


def count_job(request: RequestT, data: Counts | Catalogue | None) -> CountJob[RequestT]:
    """Return the job of fitting `request` to `data`. A trend in their dates may cut its periods."""
    later: Span | None = getattr(request, "later", None)
    rows, warnings, intake = Rows("counts", 0), [], None
    if isinstance(data, Catalogue):
        assert request.catalogue
        selection = Selection(data, request.catalogue, request.periods, later)
        rows, warnings = selection.count_rows(), selection.warnings
        intake = selection.intake(getattr(request, "report_on", None))
    elif data:
        rows = data.in_periods(request.periods, later)
        warnings = rows.account_for(())
    if not request.given_rows:
        if data:
            request = request.model_copy(update={"counts": rows.models(LaterCountRow if later else CountRow)})
        request.check_data(rows.location)
    record, model = steady_rates.dated_record(request), type(request)
    job = CountJob[model](  # type: ignore[valid-type]
        request=request,
        files=file_digests(data.uploads if data else {}),
        warnings=warnings,
        intake=intake,
        record=record,
        cut_year=steady_rates.year_to_cut_at(request, record),
    )
    if record and job.cut_year is not None:
        try:
            cut_at(request, job.cut_year)
        except InputError as error:
            raise steady_rates.refusal_of_cut(error, record, job.cut_year) from None
        job.warnings.insert(0, Notice(code=WarningCode.RATES_CHANGE, message=" ".join(job.refit)))
    return job


def check_job(request: CheckT, data: Counts | Catalogue | None) -> CountJob[CheckT]:
    job = count_job(request, data)
    job.warnings += ignored_inputs([" ".join(job.request.idle_inputs())])
    return job


class RequestArrays(Generic[FitT]):
    """A request's counts, priors and reported rows, in the form that the mathematics takes."""

    def __init__(self, request: FitT) -> None:
        self.request = request
        self.counts, self.priors = request.core_counts(request.counts), request.core_priors()
        self.reported: Bools = np.array(request.reported())


def data_totals(counts: CountArrays) -> DataTotals:
    return DataTotals(
        volcanoes=int(counts.volcanoes.sum()),
        quiet_volcanoes=int(counts.volcanoes[counts.totals == 0].sum()),
        # Python's integers, because these products can overflow numpy's.
        eruptions=(counts.volcanoes.astype(object) @ counts.eruptions).tolist(),
    )


def bound_warnings(posterior: Posterior, request: FitRequest, *, decides_total: bool = False) -> list[Notice]:
    priors, periods, group_names = posterior.priors, request.periods, request.group_names(request.counts)
    parameters = [
        ("active_share", priors.active_share, posterior.active_share, True),
        ("mean_rate", priors.mean_rate, posterior.mean_rate, False),
        ("rate_cv", priors.rate_cv, posterior.rate_cv, False),
    ]
    for group, margins in zip(group_names or [""], posterior.recording, strict=True):
        for period, prior, margin in zip(periods, priors.recording, margins, strict=True):
            parameters.append((f"recording in {period.label}{group and f' ({group})'}", prior, margin, True))
    pressed = [
        f"{name} at {bound:g}"
        for name, prior, margin, is_probability in parameters
        for bound in pressed_bounds(prior, margin, is_probability=is_probability)
    ]
    sentences = []
    if decides_total:
        sentences.append(
            "A bound of mean_rate decides the total rate, medians and intervals included. "
            "Read forecast.rate_at_most, which no prior decides."
        )
    elif upper_bound_decides_mean(priors.mean_rate, posterior.mean_rate):
        sentences.append(
            f"The upper bound of mean_rate, {priors.mean_rate.high:g}, decides its posterior mean and that "
            "of a new volcano's rate, through a far tail that the data cannot rule out. Read the medians "
            "and intervals, or lower that bound to what you believe."
        )
    if pressed:
        sentences.append(
            f"The posterior piles up against the bounds of its priors: {', '.join(pressed)}. "
            "There the prior decides, not the data. Widen it, unless you are sure of the bound."
        )
    return [Notice(code=WarningCode.PRIOR_BOUND, message=" ".join(sentences))] if sentences else []


def fitted(fit: partial[Posterior], part: Part) -> Posterior:
    """Return `fit()`, and keep it for the job's later parts. The numbers are the same either way."""
    if part.total == 1:
        return fit()
    key = hashlib.sha256(pickle.dumps(fit)).digest()
    posterior = _kept.pop(key, None) or fit()
    if part.number < part.total - 1:
        _kept[key] = posterior
    for oldest in list(_kept)[:-_MOST_KEPT]:
        _kept.pop(oldest, None)
    return posterior
