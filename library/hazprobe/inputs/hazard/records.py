"""Station records, as a request writes them."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StrictBool, WrapValidator, model_validator

from hazprobe.inputs.hazard.ensemble import Ground
from hazprobe.inputs.hazard.intensity import Threshold
from hazprobe.inputs.notations import SHARE, SPAN
from hazprobe.inputs.options import Fold, Option
from hazprobe.schema import Count, Label, Latitude, Longitude, Model, Number, Positive, Year

ROW_LIMITS = dict.fromkeys(("observations", "operating", "stations"), "max_count_rows") | {
    "series": "max_years"
}

Component = Literal["RotD50", "RotD100", "geometric_mean", "larger", "vertical"]


def _year_or_date(given: Any, check: Any) -> Any:
    try:
        return check(given)
    except ValueError:
        raise ValueError("must be a whole year, or a date such as 2011-02-21") from None


YearOrDate = Annotated[
    Year | Annotated[str, Field(pattern=r"^\d{4}-\d\d-\d\d", max_length=40)], WrapValidator(_year_or_date)
]


def check_order(start: int | str, end: int | str) -> None:
    """Dates are checked as they are read."""
    if isinstance(start, int) and isinstance(end, int) and end < start:
        raise ValueError(f"ends in {end}, before its start in {start}")


class StationRow(Ground):
    site: Label | None = None
    """The id of one of the ensemble's sites; or any name for the station, beside its `lon` and `lat`."""
    stratum: Label | None = None
    """A name for years that are judged exchangeable with each other."""
    region: Label | None = None
    """A name for stations whose total gets its own rows in `by_level`."""
    imt: Label | None = None
    """The row's measure, where several are tested."""
    threshold: Threshold | None = None
    """The row's own threshold, in the ensemble's unit. By default it is the request's."""
    site_factor: Positive = 1
    """How much the station's ground amplifies shaking, over the ground of the curves."""
    calibration: StrictBool = False
    """Only update the experts' distribution with this row, and do not test it."""

    def thresholds(self, asked: Sequence[float]) -> Sequence[float]:
        """Return the row's own threshold, or else those that were `asked` for."""
        return asked if self.threshold is None else [self.threshold]


class Observation(StationRow):
    exceedances: Count
    """Years with an exceedance; with `counting` of `events`, the exceedances themselves."""
    years: Annotated[float, Field(strict=True, ge=1e-6)]


class OperatingPeriod(StationRow):
    """Years in which a station would have recorded any exceedance. Both end years belong to them."""

    start: YearOrDate
    end: YearOrDate

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        check_order(self.start, self.end)
        return self


def _number_or_degree(given: Any, check: Any) -> Any:
    try:
        return check(given)
    except ValueError:
        raise ValueError("must be a finite number, or a degree of intensity") from None


class Peak(Model):
    """A recorded peak, or a year's maximum."""

    site: Label | None = None
    year: YearOrDate
    value: Annotated[Number | Annotated[str, Field(max_length=40)] | None, WrapValidator(_number_or_degree)]
    """A degree of intensity may be written as VII or VI-VII. Null is a missing annual maximum."""
    imt: Label | None = None
    """The value's measure, where several are tested."""
    event: Label | None = None
    """The id of the earthquake, or other event."""
    magnitude: Number | None = None
    event_lon: Longitude | None = None
    event_lat: Latitude | None = None
    """The epicentre and the magnitude serve the input `records`."""


class StationGround(Ground):
    """A station's place and ground, which win over those in any other table."""

    site: Label
    network: Label | None = None
    region: Label | None = None
    site_factor: Positive | None = None


class RecordWindow(Model):
    """Both end years belong to it."""

    start: Year
    end: Year

    @model_validator(mode="after")
    def _past_and_in_order(self) -> Self:
        check_order(self.start, self.end)
        if self.end >= (date.today() + timedelta(days=1)).year:
            raise ValueError(
                f"ends in {self.end}, which is not over. Give the last whole year of the records"
            )
        return self


class FlatfileRules(Model):
    """Says that `series` is a flatfile and `operating` an inventory, and what of them counts."""

    window: Annotated[
        RecordWindow,
        *Option(
            "The years in which the flatfile has every exceedance at every running station.",
            "START-END",
            label="Flatfile's years",
            unset="none; a flatfile needs them",
            notation=SPAN,
            typing="Type them as 1995-2021.",
            fold=Fold.RECORDS,
        ),
    ]
    min_magnitude: Annotated[
        Number | None,
        *Option(
            "The model's least magnitude. Records of smaller earthquakes are left out.",
            "M",
            label="Smallest magnitude",
            fold=Fold.RECORDS,
        ),
    ] = None
    min_coverage: Annotated[
        float,
        Field(strict=True, gt=0, le=1),
        *Option(
            "A calendar year counts if the station ran for this share of it.",
            "P",
            label="Least coverage of a year",
            notation=SHARE,
            fold=Fold.RECORDS,
        ),
    ] = 0.95
    decluster: Annotated[
        StrictBool | None,
        *Option(
            "Leave out foreshocks and aftershocks, by Gardner and Knopoff's windows.",
            unset="no; state it to count events",
            fold=Fold.RECORDS,
        ),
    ] = None
    component: Annotated[
        Component | None,
        *Option(
            "The model's component, which the flatfile must have.", "NAME", unset="RotD50", fold=Fold.RECORDS
        ),
    ] = None


ROW_MODELS: dict[str, type[Model]] = {
    "observations": Observation,
    "series": Peak,
    "operating": OperatingPeriod,
    "stations": StationGround,
}
"""The row of each input that holds records. A file part of the same name may take its place."""
