"""A hazard ensemble as JSON, and what must be said of one that comes in files."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, GetCoreSchemaHandler, GetPydanticSchema, PrivateAttr, StrictBool, model_validator
from pydantic_core import CoreSchema, core_schema

from hazprobe.arrays import Floats
from hazprobe.errors import InputError, Problem
from hazprobe.inputs.hazard.profiles import AnnualFigure
from hazprobe.inputs.notations import SHARE
from hazprobe.inputs.options import Fold, Option
from hazprobe.limits import check_limit
from hazprobe.ontology.extremes import Distribution
from hazprobe.schema import (
    Label,
    Latitude,
    Longitude,
    Model,
    NonNegative,
    Number,
    OpenProbability,
    Probability,
)

Quantity = Literal["probability", "annual_rate"]
Sign = Literal["positive", "negative"]
BetaParameter = Annotated[float, Field(strict=True, ge=1e-12, le=1e20)]
InvestigationTime = Annotated[float, Field(strict=True, ge=1e-6, le=1e9)]
LEAST_VS30, MOST_VS30 = 30, 10_000
Vs30 = Annotated[float, Field(strict=True, ge=LEAST_VS30, le=MOST_VS30)]
# Without fail_fast, curves in percent would be answered with millions of errors.
Values = Annotated[list[NonNegative], Field(min_length=1, fail_fast=True)]
Probabilities = Annotated[list[Probability], Field(min_length=1, fail_fast=True)]


def _as_array(curves: list[list[float]]) -> Floats:
    """Done site by site, so that the checked copies of millions of lists never exist at once."""
    if len(lengths := set(map(len, curves))) > 1:
        raise ValueError(f"has curves of {min(lengths)} and of {max(lengths)} values. Give each one a level")
    return np.fromiter(chain.from_iterable(curves), np.float64).reshape(len(curves), -1)


def _curves_schema(_: Any, schema_of: GetCoreSchemaHandler) -> CoreSchema:
    lists = schema_of.generate_schema(Annotated[list[Values], Field(min_length=1, fail_fast=True)])
    as_lists = core_schema.plain_serializer_function_ser_schema(np.ndarray.tolist, return_schema=lists)
    return core_schema.no_info_after_validator_function(_as_array, lists, serialization=as_lists)


class Reading(NamedTuple):
    """What the rest of a request says about how to read its models."""

    has_datum: bool = False
    """Whether levels may be zero or negative. Between a curve's points, log rate is then linear in level."""
    return_period_of: AnnualFigure = "rate"

    def rate_of(self, return_period: float) -> float:
        """Return the annual rate of a return period in years. One of a probability must be above 1."""
        return 1 / return_period if self.return_period_of == "rate" else -math.log1p(-1 / return_period)


class Place(Model):
    lon: Longitude | None = None
    lat: Latitude | None = None

    @model_validator(mode="after")
    def _both_or_neither(self) -> Self:
        if (self.lon is None) != (self.lat is None):
            raise ValueError("needs both lon and lat, or neither")
        return self


class Ground(Place):
    vs30: Vs30 | None = None
    """The mean speed of shear waves in the top 30 m, in m/s."""


class SiteCurves(Ground):
    id: Label | None = None
    curves: Annotated[Floats, GetPydanticSchema(_curves_schema)]
    """One curve a branch, with one value a level. Branches are in the same order at every site."""


class EnsembleInput(Model):
    """One of `beta`, `probabilities`, or `levels` with `sites`. Beside files, none of them."""

    beta: Annotated[list[BetaParameter], Field(min_length=2, max_length=2)] | None = None
    """α and β of a Beta on the annual probability of exceedance."""
    probabilities: Probabilities | None = None
    """Each branch's probability of exceedance within `investigation_time`."""
    levels: Annotated[list[Number], Field(min_length=1, fail_fast=True)] | None = None
    """They may be negative for a hazard that is measured above a datum."""
    sites: Annotated[list[SiteCurves], Field(min_length=1, fail_fast=True)] | None = None
    weights: Annotated[
        Values | None,
        *Option(
            "One weight a branch, with a sum within 1% of 1.",
            "W",
            unset="the files' weights, or else equal ones",
            notation=SHARE,
            fold=Fold.MODEL,
        ),
    ] = None
    investigation_time: Annotated[
        InvestigationTime | None,
        *Option(
            "The years that the model's probabilities refer to.",
            "YEARS",
            label="Investigation time, in years",
            unset="as the files state it",
            fold=Fold.MODEL,
        ),
    ] = None
    quantity: Annotated[
        Quantity,
        *Option("What the curves hold. Annual rates need no investigation time.", "WHAT", fold=Fold.MODEL),
    ] = "probability"
    unit: Annotated[
        Label | None,
        *Option(
            "The unit of the model's levels, such as g, cm/s2 or m3/s.",
            "UNIT",
            label="Unit of the levels",
            unset="as the files state it",
            fold=Fold.MODEL,
        ),
    ] = None
    imt: Label | None = None
    """The intensity measure to take from the files, such as PGA or SA(1.0)."""
    confidence: Annotated[
        OpenProbability | None,
        *Option(
            "The share of the experts' doubt that lies between a table's lower and upper bounds.",
            "P",
            label="Confidence of the bounds",
            unset="90%",
            notation=SHARE,
            fold=Fold.MODEL,
        ),
    ] = None
    distribution: Annotated[
        Distribution | None,
        *Option(
            "The law whose fitted parameters the table holds, if no column names it.",
            "NAME",
            label="Fitted distribution",
            fold=Fold.MODEL,
        ),
    ] = None
    heavy_tail_sign: Annotated[
        Sign | None,
        *Option(
            "The sign of the table's shape for a heavy tail. A column headed k, kappa or c needs it.",
            "SIGN",
            label="Sign of a heavy tail",
            fold=Fold.MODEL,
        ),
    ] = None
    independent_sites: Annotated[
        StrictBool,
        *Option(
            "Whether the errors of a fitted distribution are independent from site to site.", fold=Fold.MODEL
        ),
    ] = False
    mean_only: Annotated[
        StrictBool,
        *Option(
            "Take the model's mean alone, as for one that publishes no uncertainty.",
            label="Mean alone",
            fold=Fold.MODEL,
        ),
    ] = False
    assumed_cv: Annotated[
        Annotated[NonNegative, Field(le=2)] | None,
        *Option(
            "The spread of a mean's unpublished branches: the sd of their rates, over their mean.",
            "CV",
            label="Spread of a mean alone",
            unset="0.4",
            more="That is typical of a logic tree, and 0 takes the hazard as known exactly.",
            notation=SHARE,
            fold=Fold.MODEL,
        ),
    ] = None

    @model_validator(mode="before")
    @classmethod
    def _within_limits(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        for name in ("probabilities", "weights"):
            check_limit("max_branches", len(_listed(given.get(name))), "branches", name)
        check_limit("max_branches", len(_listed(given.get("sites"))), "sites", "sites")
        sites = [
            _listed(site.get("curves")) for site in _listed(given.get("sites")) if isinstance(site, dict)
        ]
        check_limit("max_branches", max(map(len, sites), default=0), "branches", "sites")
        with suppress(TypeError):  # A curve that is no list is refused next, with its place.
            values = sum(map(len, chain.from_iterable(sites)))
            check_limit("max_curve_values", values, "curve values", "sites")
        return given

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if (self.levels is None) != (self.sites is None):
            raise ValueError("curves need both levels and sites")
        if len(forms := self.forms()) > 1:
            raise ValueError(f"has {' and '.join(forms)}. Give only one of them")
        if self.quantity == "annual_rate" and (self.beta or self.probabilities):
            raise InputError.at("quantity", "annual_rate is for curves. Give levels and sites")
        if self.quantity == "annual_rate" and self.investigation_time not in (None, 1):
            raise InputError.at(
                "investigation_time", "annual rates have none. Leave out either this or quantity"
            )
        if self.beta and (self.weights or self.mean_only or self.investigation_time not in (None, 1)):
            raise ValueError(
                "beta is on the annual probability, and takes no weights, mean_only or investigation_time"
            )
        return self

    _name: str = PrivateAttr("ensemble")
    _reading: Reading = PrivateAttr(Reading())

    @property
    def name(self) -> str:
        """The input that this is: `ensemble` or `rival`."""
        return self._name

    @property
    def reading(self) -> Reading:
        return self._reading

    def within(self, name: str, reading: Reading) -> Self:
        """Return this as the input `name` of a request."""
        copy = self.model_copy()
        copy._name, copy._reading = name, reading
        return copy

    def forms(self) -> list[str]:
        return [name for name in ("beta", "probabilities", "sites") if getattr(self, name)]


@contextmanager
def errors_of(name: str) -> Iterator[None]:
    """Place each error within the model called `name`. The readers place theirs within `ensemble`."""

    def placed(location: str) -> str:
        steps = re.split(r"[.\[]", location)
        is_input = steps[0] == "ensemble" and set(steps[1:2]) <= EnsembleInput.model_fields.keys()
        return name + location.removeprefix("ensemble") if is_input else f"{name}: {location}"

    try:
        yield
    except InputError as error:
        if name == "ensemble":
            raise
        raise InputError(*(Problem(placed(where), message) for where, message in error.problems)) from error


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
