"""The requests of `posterior` and of its three checks, which fit counts of eruptions by period."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import compress
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, PrivateAttr, StrictBool, model_validator

from hazprobe.errors import InputError
from hazprobe.eruptions import priors as core
from hazprobe.eruptions.checks.scores import free_parameters
from hazprobe.eruptions.counts import Counts
from hazprobe.eruptions.exposure import row_exposures
from hazprobe.inputs.eruptions.catalogue import CatalogueOptions, ReportOn
from hazprobe.inputs.eruptions.counts import (
    CountRow,
    LaterCountRow,
    LaterWindow,
    Period,
    check_periods,
    check_row,
)
from hazprobe.inputs.eruptions.priors import Priors, core_prior
from hazprobe.inputs.notations import (
    PERIOD,
    RECORDED_PERIOD,
    SHARE,
    WHOLE,
    Notation,
    read_number,
    read_share,
    write_number,
)
from hazprobe.inputs.options import (
    QUANTILES_OPTION,
    SIGNIFICANCE_OPTION,
    Fold,
    Horizon,
    Option,
    Seed,
    Side,
    Significance,
)
from hazprobe.inputs.tables import Tables
from hazprobe.limits import check_limit
from hazprobe.schema import (
    Count,
    Label,
    Locate,
    Model,
    NonNegative,
    OpenProbability,
    PositiveCount,
    Probability,
    typed_location,
)
from hazprobe.wording import quoted

_OF_POSTERIOR_ALONE = ("horizon_years", "local_records")
_LOCAL_RECORD = "263280: 3 in 1000 years, recording 80%, active"

QuantileLevel = Annotated[float, Field(strict=True, ge=1e-6, le=1 - 1e-6)]


class EruptionModel(Model):
    """The model, without its data."""

    periods: Annotated[
        list[Period],
        *Option(
            "Years with one standard of recording each. One period's recording must be known.",
            "START-END[:P]",
            flag="period",
            label="Periods",
            notation=PERIOD,
            typing="Type them as 1600-1799 and 1800-2020:100%. After the colon comes the share of eruptions "
            "that were recorded, or its prior, such as 50% to 90%.",
            leads=True,
        ),
    ] = Field(min_length=1)
    priors: Priors = Field(default_factory=Priors)
    """The priors of `active_share`, `mean_rate` and `rate_cv`. The defaults fit any size threshold."""
    method: Annotated[
        Literal["adaptive", "paper"],
        *Option(
            "The paper computes as its section 4.5 does: a Sobol refinement, then a 15-point midpoint grid.",
            "NAME",
            fold=Fold.COMPUTING,
        ),
    ] = "adaptive"
    recording_by_group: Annotated[
        StrictBool, *Option("Give each group of rows its own value of every uncertain recording.")
    ] = False
    assume_steady: Annotated[
        StrictBool,
        *Option(
            "Keep the periods as given, though their dates show a trend.",
            more="Otherwise, where the dates of known recording show a trend (P < 0.001), "
            "the recording before the year from which they are steady is estimated.",
        ),
    ] = False
    catalogue: CatalogueOptions | None = None
    tables: Tables = {}

    @model_validator(mode="before")
    @classmethod
    def _not_too_many_rows(cls, inputs: Any) -> Any:
        if isinstance(inputs, dict) and isinstance(rows := inputs.get("counts"), list):
            check_limit("max_count_rows", len(rows), "rows", "counts")
        return inputs

    @model_validator(mode="after")
    def _identifiable(self) -> Self:
        check_periods(self.periods)
        if not self.anchors():
            raise InputError.at(
                "periods",
                "one period's recording must be fixed, or bounded at 0.5 or more; "
                "otherwise rate and recording cannot be told apart",
            )
        if self.method == "paper" and (
            self.recording_by_group or len(self.core_priors().uncertain_periods) > 1
        ):
            raise InputError.at("method", "paper takes one uncertain recording and no groups; use adaptive")
        return self

    @property
    def given_rows(self) -> Sequence[CountRow]:
        """The rows of `counts`, where the request has any."""
        return getattr(self, "counts", None) or []

    def anchors(self) -> list[int]:
        """The periods whose recording is known well enough to fix the scale of the rates."""
        recording = enumerate(self.core_priors().recording)
        return [index for index, prior in recording if prior.low >= 0.5 or prior.low == prior.high > 0]

    def core_priors(self) -> core.Priors:
        return core.Priors(
            active_share=core_prior(self.priors.active_share),
            mean_rate=core_prior(self.priors.mean_rate),
            rate_cv=core_prior(self.priors.rate_cv),
            recording=tuple(core_prior(period.recording) for period in self.periods),
        )

    def group_names(self, rows: Sequence[CountRow]) -> list[str]:
        """Return the groups in the order of their numbers. There are none without `recording_by_group`."""
        return sorted({row.group or "" for row in rows}) if self.recording_by_group else []

    def core_counts(self, rows: Sequence[CountRow]) -> Counts:
        whole = [float(period.years) for period in self.periods]
        numbers = {name: number for number, name in enumerate(self.group_names(rows))}
        return Counts.of(
            eruptions=np.array([row.eruptions for row in rows]),
            years=np.array([row.years_observed or whole for row in rows]),
            volcanoes=np.array([row.volcanoes for row in rows]),
            group=np.array([numbers.get(row.group or "", 0) for row in rows]),
        )

    def check_rows(self, rows: Sequence[CountRow], locate: Locate) -> None:
        """Refuse rows that this model cannot take. `locate` gives each one's place in the user's data."""
        for index, row in enumerate(rows):
            check_row(row, self.periods, partial(locate, index))
            if self.recording_by_group and row.group is None:
                raise InputError.at(locate(index, "group"), "recording_by_group needs a group on every row")
            if self.priors.active_share == 0 and any(row.eruptions):
                raise InputError.at(
                    "priors.active_share",
                    f"is 0, so nothing can erupt, but {locate(index, '')} has an eruption",
                )
        groups, uncertain = len(self.group_names(rows)), len(self.core_priors().uncertain_periods)
        source = locate(None, "")
        check_limit("max_count_rows", len(rows), "rows", source)
        check_limit("max_groups", groups, "groups", source)
        check_limit("max_recordings", groups * uncertain, "uncertain recordings (groups × periods)", source)
        if any(row.years_observed for row in rows):
            counts = self.core_counts(rows)
            row_exposures(counts, self.core_priors())
            if counts.years.any() and not counts.years[:, self.anchors()].any():
                raise InputError.at(
                    source,
                    "years_observed is 0 in every period whose recording is known, "
                    "so rate and recording cannot be told apart",
                )

    def check_data(self, locate: Locate) -> None:
        """Refuse a request whose data are missing, or do not suit the rest of it."""


class FitRequest(EruptionModel):
    """The model with its data."""

    counts: Sequence[CountRow] = Field(default_factory=list, min_length=1)
    """The eruptions of each volcano, by period. Files may take their place."""
    quantiles: Annotated[list[QuantileLevel], *QUANTILES_OPTION] = Field(
        default=[0.05, 0.5, 0.95], min_length=1, max_length=101
    )
    report_on: ReportOn | None = None

    @model_validator(mode="after")
    def _typed_rows_fit(self) -> Self:
        if self.counts:
            self.check_data(partial(typed_location, "counts"))
        return self

    def check_data(self, locate: Locate) -> None:
        if not self.counts:
            raise InputError.at("counts", "are needed: as rows, as a table, or as a catalogue of eruptions")
        self.check_rows(self.counts, locate)
        self.reported()  # It refuses terms that match no row.

    def idle_inputs(self) -> list[str]:
        """Return a sentence for each input that has no effect."""
        return self.report_on.unmatched(self.counts) if self.report_on else []

    def reported(self) -> list[bool]:
        """Tell, for each row, whether `report_on` asks for it."""
        return (self.report_on or ReportOn()).matches(self.counts, self.catalogue)


def check_can_be_simulated(volcanoes: int, periods: int, location: str) -> None:
    check_limit(
        "max_simulated_counts", volcanoes * periods, "simulated counts (volcanoes × periods)", location
    )


class LocalRecord(Model):
    """One volcano's own record, read with the population's posterior as its prior."""

    id: Label
    """If a row of `counts` has this id, that row is left out of this volcano's prior."""
    eruptions: Count
    years: Annotated[NonNegative, Field(le=1e9)]
    recording: Probability = 1
    active: StrictBool = False
    """Whether the volcano is known to be active. If not, its prior has the lump at zero."""

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if self.eruptions and not self.years * self.recording:
            raise ValueError("an eruption is recorded where years or recording is 0")
        return self


def _read_local_record(text: str) -> dict[str, Any]:
    pattern = r"(.+?) ?: ?(\S+) (?:eruptions? )?in ([^a-z]+) years?(?:,? recording ([^a-z]+?))?(,? active)?"
    if not (match := re.fullmatch(pattern, " ".join(text.split()), re.IGNORECASE)):
        raise ValueError(f"{quoted(text)} is not like {_LOCAL_RECORD}")
    record = {"id": match[1], "eruptions": WHOLE.read(match[2]), "years": read_number(match[3])}
    return record | {"recording": read_share(match[4] or "1"), "active": bool(match[5])}


def _write_local_record(given: dict[str, Any]) -> str:
    record = LocalRecord.model_validate(given)
    counted = f"{record.id}: {record.eruptions} in {write_number(record.years)} years"
    return f"{counted}, recording {write_number(record.recording)}" + ", active" * record.active


class PosteriorRequest(FitRequest):
    horizon_years: Horizon = 10
    local_records: Annotated[
        list[LocalRecord],
        *Option(
            "Volcanoes with a record of their own, each read with the population as its prior.",
            "RECORD",
            flag="local-record",
            label="Local records",
            notation=Notation(_read_local_record, _write_local_record),
            typing=f"Type them as {_LOCAL_RECORD}. The last two parts may be left out.",
            fold=Fold.REPORT,
        ),
    ] = Field(default=[], max_length=1000)

    @model_validator(mode="after")
    def _local_records_fit(self) -> Self:

        for index, record in enumerate(self.local_records):
            if record.eruptions and not record.active and self.priors.active_share == 0:
                raise InputError.at(f"local_records[{index}]", "has an eruption, but active_share is 0")
        return self


class Fault(Model):
    """An error planted on purpose, to show what the verification would notice."""

    shape_factor: Annotated[
        float,
        Field(strict=True, ge=0.01, le=100),
        *Option(
            "Plant an error: α times this in the likelihood, with β unchanged. The paper's appendix has 1.1.",
            "FACTOR",
            label="Planted error",
            fold=Fold.VERDICT,
        ),
    ]


class VerificationRequest(EruptionModel):
    volcanoes: Annotated[
        PositiveCount | None,
        *Option(
            "Simulate this many volcanoes, all observed throughout.",
            flag="volcano-count",
            label="Number of volcanoes",
            unset="those of the uploaded files",
            more="Give this or `counts`.",
        ),
    ] = None
    counts: Sequence[CountRow] | None = Field(default=None, min_length=1)
    """Only their design is used: the volcanoes, their groups and their `years_observed`."""
    replications: Annotated[PositiveCount, *Option("How many data sets to simulate.")] = 1000
    levels: Annotated[
        list[OpenProbability],
        *Option(
            "The levels of the snug credible sets.",
            "P",
            flag="level",
            label="Levels",
            notation=SHARE,
            fold=Fold.VERDICT,
        ),
    ] = Field(default=[0.5, 0.8, 0.95], min_length=1, max_length=20)
    significance: Significance = 0.01
    seed: Seed
    fault: Fault | None = None

    @model_validator(mode="after")
    def _verifiable(self) -> Self:
        check_limit("max_replications", self.replications, "replications", "replications")
        if self.volcanoes or self.counts:
            self.check_data(partial(typed_location, "counts"))
        return self

    def check_data(self, locate: Locate) -> None:
        if (self.volcanoes is None) == (self.counts is None):
            raise InputError.at("volcanoes", "give either this number or counts, whose design is then used")
        if self.counts is None and self.recording_by_group:
            raise InputError.at("recording_by_group", "needs counts with a group on every row, not volcanoes")
        self.check_rows(self.rows, locate)
        volcanoes = sum(row.volcanoes for row in self.rows)
        check_can_be_simulated(volcanoes, len(self.periods), locate(None, "") if self.counts else "volcanoes")
        quantities = len(self.quantity_names())
        if quantities == 1:
            raise InputError.at("priors", "every parameter is fixed, so nothing is left to verify. Free one")
        scores = f"scores ({quantities:,} quantities × replications)"
        check_limit("max_scores", quantities * self.replications, scores, "replications")

    @property
    def rows(self) -> Sequence[CountRow]:
        return self.counts or [CountRow(eruptions=[0] * len(self.periods), volcanoes=self.volcanoes or 1)]

    def quantity_names(self) -> list[str]:
        """Return the names in the order of a replication's scores."""
        priors = self.core_priors()
        recordings = [
            f"recording {self.periods[period].label}{group and f' ({group})'}"
            for group in self.group_names(self.rows) or [""]
            for period in priors.uncertain_periods
        ]
        return [*free_parameters(priors), *recordings, "log_likelihood"]


class CheckRequest(FitRequest):
    """The inputs of a `posterior` run can be sent to its checks as they are."""

    _ignored: list[str] = PrivateAttr([])

    @model_validator(mode="wrap")
    @classmethod
    def _without_inputs_of_posterior(cls, inputs: Any, check: Callable[[Any], Self]) -> Self:
        if not isinstance(inputs, dict):
            return check(inputs)
        request = check({name: value for name, value in inputs.items() if name not in _OF_POSTERIOR_ALONE})
        request._ignored = [name for name in _OF_POSTERIOR_ALONE if inputs.get(name)]
        return request

    def idle_inputs(self) -> list[str]:
        return [f"{name} has no effect on this check." for name in self._ignored] + super().idle_inputs()


class ModelCheckRequest(CheckRequest):
    """`report_on` narrows what is checked, and `quantiles` are those of each check's replicates."""

    replications: Annotated[PositiveCount, *Option("How many simulated data sets stand in the line-up.")] = 9
    check_replications: Annotated[
        PositiveCount,
        Field(ge=100),
        *Option(
            "The replicates behind the numeric checks.",
            label="Replicates for the numeric checks",
            more="Never fewer than `replications` are used.",
            fold=Fold.COMPUTING,
        ),
    ] = 2000
    significance: Significance = 0.05
    seed: Seed

    @model_validator(mode="after")
    def _not_too_large(self) -> Self:
        for name in ("replications", "check_replications"):
            check_limit("max_replications", getattr(self, name), "replications", name)
        return self

    def check_data(self, locate: Locate) -> None:
        super().check_data(locate)
        volcanoes = sum(row.volcanoes for row in compress(self.counts, self.reported()))
        check_can_be_simulated(volcanoes, len(self.periods), locate(None, ""))


class ForecastTestRequest(CheckRequest):
    """`report_on` narrows what is tested, and `quantiles` are those of the predicted counts."""

    counts: Sequence[LaterCountRow] = Field(default_factory=list, min_length=1)
    """The eruptions of each volcano, by period and in the later years. Files may take their place."""
    later: Annotated[
        LaterWindow,
        *Option(
            "The years to test on, and their recording.",
            "START-END:P",
            label="Later years",
            notation=RECORDED_PERIOD,
            typing="Type them as 2011-2020:100%.",
        ),
    ]
    alternative: Side = "two-sided"
    significance: Annotated[float, Field(strict=True, ge=1e-5, lt=1), *SIGNIFICANCE_OPTION] = 0.05

    @model_validator(mode="after")
    def _unseen(self) -> Self:
        later = self.later
        check_limit("max_years", later.years, "years", "later")
        for period in self.periods:
            if later.start <= period.end and period.start <= later.end:
                raise InputError.at(
                    "later",
                    f"{later.label} overlaps the period {period.label}, and a forecast is tested on years "
                    "that the fit has not seen. Both end years belong to a period",
                )
        if later.recording < 1e-15:
            raise InputError.at("later.recording", "must be above 0, or nothing is recorded to test on")
        return self
