"""The inputs of `ontological-test`."""

from typing import Annotated, Any, Self

from pydantic import Field, StrictBool, field_validator, model_validator

from hazprobe.errors import InputError
from hazprobe.ontology.laws import Counting
from hazprobe.ontology.predictive import Extension
from hazprobe.significance.tails import Alternative
from hazprobe_jobs.limits import check_limit
from hazprobe_jobs.schemas.fields import Count, Label, Model, NonNegative, Positive, Year
from hazprobe_jobs.schemas.hazard_ensemble import EnsembleInput, Place
from hazprobe_jobs.schemas.significance import Significance

ROW_LIMITS = {"observations": "max_count_rows", "operating": "max_count_rows", "series": "max_years"}


class StationRow(Place):
    site: Label | None = None
    """The id of one of the ensemble's sites; or any name for the station, beside its `lon` and `lat`."""
    stratum: Label | None = None
    """A name for years that are judged exchangeable with each other."""
    threshold: Positive | None = None
    """In the ensemble's unit. Left out: the request's."""
    site_factor: Positive = 1
    """How much the station's ground amplifies shaking, over the ground of the curves."""
    calibration: StrictBool = False
    """Only update the experts' distribution with this row, and do not test it."""


class Observation(StationRow):
    exceedances: Count
    """Years with an exceedance; with `counting` of `events`, the exceedances themselves."""
    years: Annotated[float, Field(strict=True, ge=1e-6)]


class OperatingPeriod(StationRow):
    """Years in which a station would have recorded any exceedance. Both end years belong to them."""

    start: Year
    end: Year

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.end < self.start:
            raise ValueError(f"ends in {self.end}, before its start in {self.start}")
        return self


class Peak(Model):
    """A recorded peak, or a year's maximum."""

    site: Label | None = None
    year: Year
    value: NonNegative


class OntologicalRequest(Model):
    ensemble: EnsembleInput = EnsembleInput()
    observations: Annotated[list[Observation], Field(min_length=1)] | None = None
    series: Annotated[list[Peak], Field(fail_fast=True)] | None = None
    """In place of `observations`. Needs `operating`, `unit` and a threshold."""
    operating: Annotated[list[OperatingPeriod], Field(min_length=1)] | None = None
    """An operating year with no record in `series` is a quiet year."""
    unit: Label | None = None
    """Of the values in `series`."""
    threshold: Positive | Annotated[list[Positive], Field(min_length=1)] | None = None
    """In the ensemble's unit. With `series`, it may be a list."""
    imt: Label | None = None
    """The same as `ensemble.imt`."""
    site_tolerance_km: NonNegative = 1
    independence_km: NonNegative | None = None
    """Only stations at least this far apart are pooled, longest record first. Required with several."""
    counting: Counting = "years"
    extension: Extension = "beta"
    """`beta` fits a Beta (a Gamma, for events) to the branches; `discrete` takes them as they are."""
    alternative: Alternative = "two-sided"
    """`greater`: more exceedances than the model allows. `less`: fewer."""
    significance: Significance = 0.05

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
        if self.ensemble.beta and self.extension == "discrete":
            raise InputError.at("extension", "discrete needs branches, and a beta has none")
        if self.imt and self.ensemble.imt and self.imt != self.ensemble.imt:
            raise InputError.at("imt", "differs from ensemble.imt. Give only one of them")
        if len(set(self.thresholds)) < len(self.thresholds):
            raise InputError.at("threshold", "lists a threshold twice")
        return self

    @property
    def thresholds(self) -> list[float]:
        if isinstance(self.threshold, list):
            return self.threshold
        return [] if self.threshold is None else [self.threshold]
