"""The requests of `ontological-test` and `model-comparison`."""

from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from hazprobe.errors import InputError
from hazprobe.inputs.hazard.ensemble import EnsembleInput
from hazprobe.inputs.hazard.records import (
    ROW_LIMITS,
    FlatfileRules,
    Observation,
    OperatingPeriod,
    Peak,
    StationGround,
)
from hazprobe.inputs.hazard.units import imt_key
from hazprobe.inputs.options import Option, Side, Significance
from hazprobe.inputs.tables import Tables
from hazprobe.limits import check_limit
from hazprobe.ontology.laws import Counting
from hazprobe.ontology.predictive import Extension
from hazprobe.schema import Label, Model, NonNegative, Positive, whole_number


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
            "The unit of the values in the series, such as g or cm/s2.",
            "UNIT",
            unset="as the series states it",
        ),
    ] = None
    threshold: Annotated[
        Positive | Annotated[list[Positive], Field(min_length=1)] | None,
        *Option(
            "The shaking that counts, in the ensemble's unit.",
            "LEVEL",
            unset="none; curves need this or a return period",
            more="With `series`, it may be a list.",
            leads=True,
        ),
    ] = None
    return_period_years: Annotated[
        Positive | None,
        *Option(
            "In place of a threshold, each station takes the level that the mean curve exceeds so often.",
            "YEARS",
            flag="return-period",
            label="Return period, in years",
            leads=True,
        ),
    ] = None
    imt: Annotated[
        Label | None,
        *Option(
            "The intensity measure, such as PGA.",
            "NAME",
            label="Intensity measure",
            unset="as the files state it",
        ),
    ] = None
    site_tolerance_km: Annotated[
        NonNegative, *Option("How far a station may be from its site.", "KM", label="Site tolerance, in km")
    ] = 1
    counting: Annotated[Counting, *Option("Count the years with an exceedance, or the events.", "WHAT")] = (
        "years"
    )
    tables: Tables = {}

    @model_validator(mode="before")
    @classmethod
    def _not_too_many_rows(cls, inputs: Any) -> Any:
        for name, setting in ROW_LIMITS.items() if isinstance(inputs, dict) else ():
            if isinstance(rows := inputs.get(name), list):
                check_limit(setting, len(rows), "rows", name)
        return inputs

    @field_validator("threshold", mode="wrap")
    @classmethod
    def _one_message_for_both_forms(cls, given: Any, check: Any) -> Any:
        try:
            return check(given)
        except ValueError:
            raise ValueError("must be a number above 0, or a list of such numbers") from None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for name, model in self.models.items():
            if self.imt and model.imt and imt_key(self.imt) != imt_key(model.imt):
                raise InputError.at("imt", f"differs from {name}.imt. Give only one of them")
        if self.return_period_years and self.thresholds:
            raise InputError.at("return_period_years", "is given beside threshold. Give only one of them")
        if self.records and self.counting == "events" and self.records.decluster is None:
            raise InputError.at(
                "records.decluster",
                "is required to count events, since aftershocks are not independent and most models leave "
                "them out. Give true, or false if the records are declustered already",
            )
        if len(set(self.thresholds)) < len(self.thresholds):
            raise InputError.at("threshold", "lists a threshold twice")
        return self

    @property
    def models(self) -> dict[str, EnsembleInput]:
        """Each model by the name of its input and file part, `ensemble` first."""
        return {name: value.named(name) for name, value in self if isinstance(value, EnsembleInput)}

    @property
    def thresholds(self) -> list[float]:
        if isinstance(self.threshold, list):
            return self.threshold
        return [] if self.threshold is None else [self.threshold]


class VerdictRequest(HazardRequest):
    """What a verdict on a model allows for, and how strict it is."""

    correlation_km: Annotated[
        Annotated[NonNegative, Field(le=1e6)] | None,
        *Option(
            "Two stations this far apart have half-correlated years. At 0, all are independent.",
            "KM",
            label="Correlation distance, in km",
            unset="from a series; with counts, 150 for ground motion and else no limit",
        ),
    ] = None
    site_scatter: Annotated[
        Annotated[NonNegative, Field(le=3)] | None,
        *Option(
            "The sd of the log of each station's unknown, lasting amplification.",
            "SD",
            unset="0.4 for several stations on ground-motion curves, else 0",
        ),
    ] = None
    independence_km: Annotated[
        NonNegative | None,
        *Option(
            "Only stations at least this far apart are pooled, longest record first.",
            "KM",
            label="Pooling distance, in km",
        ),
    ] = 0
    extension: Annotated[
        Extension,
        *Option(
            "Fit a Beta to the branches (beta), take them as they are (discrete), or reject only if both do.",
            "NAME",
            more="For events, a Gamma takes the Beta's place.",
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
        ),
    ]


class OntologicalRequest(VerdictRequest):
    fields: FieldsInput | None = None
    """The length of the ground-motion fields, whose files give the total's exact law."""


class ComparisonRequest(VerdictRequest):
    rival: EnsembleInput = EnsembleInput()
    """The other model. Thresholds, and their unit, are those of `ensemble`."""
