"""The requests of `ontological-test` and `model-comparison`."""

from typing import Annotated, Any, Self, TypeVar

from pydantic import AliasChoices, Field, ValidationInfo, field_validator, model_validator

from hazprobe.errors import InputError
from hazprobe.inputs.hazard.ensemble import EnsembleInput, Reading
from hazprobe.inputs.hazard.intensity import LEVEL, IntensityInput, Threshold
from hazprobe.inputs.hazard.profiles import HAZARDS, AnnualFigure, HazardName, SeriesKind
from hazprobe.inputs.hazard.records import (
    ROW_LIMITS,
    FlatfileRules,
    Observation,
    OperatingPeriod,
    Peak,
    StationGround,
    check_order,
)
from hazprobe.inputs.hazard.units import imt_key
from hazprobe.inputs.notations import MONTH, SPAN
from hazprobe.inputs.options import Fold, Option, Side, Significance
from hazprobe.inputs.tables import Tables
from hazprobe.limits import check_limit
from hazprobe.ontology.laws import Counting
from hazprobe.ontology.predictive import Extension
from hazprobe.schema import Label, Model, NonNegative, Positive, Year, whole_number

MOST_MEASURES, MOST_RETURN_PERIODS, MOST_LOOKS = 30, 100, 200

ItemT = TypeVar("ItemT")

_ONE_OR_SEVERAL = {
    "threshold": "must be a number, or a list of numbers",
    "return_period_years": "must be a number above 0, or a list of such numbers",
    "imt": "must be a name, or a list of names",
}


def _as_list(given: ItemT | list[ItemT] | None) -> list[ItemT]:
    return given if isinstance(given, list) else [] if given is None else [given]


class HazardRequest(Model):
    """A model, the records that test it, and what counts as an exceedance."""

    ensemble: EnsembleInput = EnsembleInput()
    observations: Annotated[list[Observation], Field(min_length=1)] | None = None
    """Counts of exceedances, with the years in which they were counted."""
    series: Annotated[list[Peak], Field(fail_fast=True)] | None = None
    """Recorded peaks, in place of `observations`. They need `operating`, `unit` and a threshold."""
    operating: Annotated[list[OperatingPeriod], Field(min_length=1)] | None = None
    """The years in which each station ran. An operating year with no record in `series` is a quiet year."""
    stations: Annotated[list[StationGround], Field(min_length=1)] | None = None
    """The stations' places and ground, which win over those in any other table."""
    records: FlatfileRules | None = None
    unit: Annotated[
        Label | None,
        *Option(
            "The unit of the values in the series, such as g, cm/s2 or m3/s.",
            "UNIT",
            unset="as the series states it",
            label="Unit of the series",
            fold=Fold.RECORDS,
        ),
    ] = None
    threshold: Annotated[
        Threshold | Annotated[list[Threshold], Field(min_length=1)] | None,
        *Option(
            "The level that counts, in the model's unit or as a degree of intensity.",
            "LEVEL",
            unset="none; curves need this or a return period",
            notation=LEVEL,
            more="With `series`, it may be a list.",
            leads=True,
            fold=Fold.VERDICT,
        ),
    ] = None
    return_period_years: Annotated[
        Positive | Annotated[list[Positive], Field(min_length=1)] | None,
        *Option(
            "Each site is tested at the level that the model exceeds so often, in place of a threshold.",
            "YEARS",
            flag="return-period",
            label="Return period, in years",
            more="With `series`, it may be a list.",
            leads=True,
            fold=Fold.VERDICT,
        ),
    ] = None
    imt: Annotated[
        Label | Annotated[list[Label], Field(min_length=1)] | None,
        *Option(
            "The intensity measure, such as PGA.",
            "NAME",
            label="Intensity measure",
            unset="as the files state it",
            more="It may be a list, if the records are a flatfile or name each row's `imt`.",
            fold=Fold.MODEL,
        ),
    ] = None
    site_tolerance_km: Annotated[
        NonNegative | None,
        *Option(
            "How far a station may be from its site.",
            "KM",
            label="Site tolerance, in km",
            unset="1; for a model on a grid, its spacing",
            fold=Fold.RECORDS,
        ),
    ] = None
    counting: Annotated[
        Counting, *Option("Count the years with an exceedance, or the events.", "WHAT", fold=Fold.RECORDS)
    ] = "years"
    hazard: Annotated[
        HazardName | None,
        *Option(
            "The kind of hazard, which sets words, units and defaults.",
            "NAME",
            unset="earthquake for ground motion and intensity, else other",
            fold=Fold.RECORDS,
        ),
    ] = None
    return_period_of: Annotated[
        AnnualFigure | None,
        *Option(
            "Whether one over a return period is an annual rate or an annual probability.",
            "WHAT",
            unset="probability for flood and rain, else rate",
            label="Meaning of a return period",
            fold=Fold.MODEL,
        ),
    ] = None
    series_of: Annotated[
        SeriesKind | None,
        *Option(
            "A year with no value is missing among annual maxima, and quiet among peaks.",
            "WHAT",
            unset="as the hazard and the series show",
            label="Kind of series",
            fold=Fold.RECORDS,
        ),
    ] = None
    year_starts: Annotated[
        int,
        *whole_number(1, 12),
        *Option(
            "The month in which a year starts: 10 for water years. A year is named for its start.",
            "MONTH",
            label="First month of a year",
            notation=MONTH,
            fold=Fold.RECORDS,
        ),
    ] = 1
    intensity: IntensityInput | None = None
    tables: Tables = {}

    @model_validator(mode="before")
    @classmethod
    def _not_too_many_rows(cls, inputs: Any) -> Any:
        for name, setting in ROW_LIMITS.items() if isinstance(inputs, dict) else ():
            if isinstance(rows := inputs.get(name), list):
                check_limit(setting, len(rows), "rows", name)
        return inputs

    @field_validator("threshold", "return_period_years", "imt", mode="wrap")
    @classmethod
    def _one_message_for_both_forms(cls, given: Any, check: Any, field: ValidationInfo) -> Any:
        try:
            return check(given)
        except ValueError:
            raise ValueError(_ONE_OR_SEVERAL[field.field_name or ""]) from None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        measures = list(map(imt_key, self.measures))
        for name, model in self.models.items():
            if model.imt and measures not in ([], [imt_key(model.imt)]):
                raise InputError.at("imt", f"differs from {name}.imt. Give only one of them")
        if self.return_periods and self.thresholds:
            raise InputError.at("return_period_years", "is given beside threshold. Give only one of them")
        if self.reading.return_period_of == "probability" and min(self.return_periods, default=2) <= 1:
            raise InputError.at(
                "return_period_years",
                'must be above 1 for an annual probability. For a rate, set return_period_of to "rate"',
            )
        if self.series_of == "annual_maxima" and self.counting == "events":
            raise InputError.at("counting", "annual maxima cannot count events. Count years")
        may_shake = self.hazard in (None, "earthquake", "other")
        if self.records and (self.series_of == "annual_maxima" or self.year_starts != 1 or not may_shake):
            raise InputError.at(
                "records",
                "is for a flatfile of peaks in calendar years. Give each station's years in operating "
                "instead",
            )
        if self.records and self.counting == "events" and self.records.decluster is None:
            raise InputError.at(
                "records.decluster",
                "is required to count events, since aftershocks are not independent and most models leave "
                "them out. Give true, or false if the records are declustered already",
            )
        for name, what, values, most in (
            ("threshold", "threshold", self.thresholds, None),
            ("return_period_years", "return period", self.return_periods, MOST_RETURN_PERIODS),
            ("imt", "measure", measures, MOST_MEASURES),
        ):
            if len(set(values)) < len(values):
                raise InputError.at(name, f"lists a {what} twice")
            if most and len(values) > most:
                raise InputError.at(name, f"lists {len(values):,} {what}s, and the limit is {most}")
        return self

    @property
    def models(self) -> dict[str, EnsembleInput]:
        """Each model by the name of its input and file part, `ensemble` first."""
        return {name: own.within(name, self.reading) for name, own in self if isinstance(own, EnsembleInput)}

    @property
    def reading(self) -> Reading:
        """A hazard that is not named is read as `other` is, and so is an earthquake."""
        hazard = HAZARDS[self.hazard or "other"]
        return Reading(hazard.has_datum, self.return_period_of or hazard.return_period_of)

    @property
    def thresholds(self) -> list[float]:
        return _as_list(self.threshold)

    @property
    def return_periods(self) -> list[float]:
        return _as_list(self.return_period_years)

    @property
    def measures(self) -> list[str]:
        return _as_list(self.imt)


class VerdictRequest(HazardRequest):
    """What a verdict on a model allows for, and how strict it is."""

    correlation_km: Annotated[
        Annotated[NonNegative, Field(le=1e6)] | None,
        *Option(
            "Two stations this far apart have half-correlated years. At 0, all are independent.",
            "KM",
            label="Correlation distance, in km",
            unset="from a series; with counts, 150 for earthquakes and else no limit",
            fold=Fold.VERDICT,
        ),
    ] = None
    site_scatter: Annotated[
        Annotated[NonNegative, Field(le=3)] | None,
        *Option(
            "The sd of the log of each station's unknown, lasting amplification; for intensity, in degrees.",
            "SD",
            unset="for several stations on curves, 0.4 for ground motion and 0.5 for intensity; else 0",
            fold=Fold.VERDICT,
        ),
    ] = None
    independence_km: Annotated[
        NonNegative | None,
        *Option(
            "Only stations at least this far apart are pooled, longest record first.",
            "KM",
            label="Pooling distance, in km",
            fold=Fold.VERDICT,
        ),
    ] = 0
    extension: Annotated[
        Extension,
        *Option(
            "Fit a Beta to the branches (beta), take them as they are (discrete), or reject only if both do.",
            "NAME",
            more="For events, a Gamma takes the Beta's place.",
            fold=Fold.VERDICT,
        ),
    ] = "both"
    alternative: Side = "two-sided"
    significance: Significance = 0.05

    @model_validator(mode="after")
    def _has_branches(self) -> Self:
        if self.extension == "discrete" and any(model.beta for model in self.models.values()):
            raise InputError.at("extension", "discrete needs branches, and a beta has none")
        return self


class FieldsInput(Model):
    years: Annotated[
        int,
        *whole_number(1, 10**12),
        *Option(
            "The years that were simulated in the fields of each branch.",
            "YEARS",
            flag="field-years",
            label="Years of the fields",
            unset="none; fields need them",
            more="They are OpenQuake's investigation_time times ses_per_logic_tree_path.",
            fold=Fold.VERDICT,
        ),
    ]


class LookPlan(Model):
    """The test is repeated after each year from `first` to `last`, on all the records up to that year."""

    first: Annotated[Year, Field(validation_alias=AliasChoices("first", "start"))]
    last: Annotated[Year, Field(validation_alias=AliasChoices("last", "end"))]

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        check_order(self.first, self.last)
        if self.planned > MOST_LOOKS:
            raise ValueError(f"plans {self.planned:,} looks, and the limit is {MOST_LOOKS}")
        return self

    @property
    def planned(self) -> int:
        return self.last - self.first + 1


class OntologicalRequest(VerdictRequest):
    fields: FieldsInput | None = None
    """The length of the ground-motion fields, whose files give the total's exact law."""
    looks: Annotated[
        LookPlan | None,
        *Option(
            "The years after which the test is repeated. All of them together keep the significance.",
            "FIRST-LAST",
            label="Years of a standing test",
            unset="one test",
            more="It needs a series.",
            notation=SPAN,
            typing="Type them as 2023-2052.",
            fold=Fold.VERDICT,
        ),
    ] = None

    @model_validator(mode="after")
    def _not_both(self) -> Self:
        if self.looks and self.fields:
            raise InputError.at("looks", "cannot use fields, which give the law of one look. Leave one out")
        return self


class ComparisonRequest(VerdictRequest):
    rival: EnsembleInput = EnsembleInput()
    """The other model. Thresholds, and their unit, are those of `ensemble`."""
