"""Macroseismic intensity in a request: its scale, and how ground motion is converted to it."""

import re
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, Field, WrapValidator

from hazprobe.inputs.hazard.units import unit_key
from hazprobe.inputs.notations import NUMBER, Notation, read_number, write_number
from hazprobe.inputs.options import Fold, Option
from hazprobe.ontology.intensity_relations import RELATIONS
from hazprobe.schema import Model, Number
from hazprobe.wording import quoted

IntensityScale = Literal["MMI", "MCS", "EMS-98"]
_OWN_RELATION = "intercept 1.7, slope 2.6, sigma 0.6"
ROMAN = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII")


def scale_named(unit: str | None) -> IntensityScale | None:
    return next(
        (scale for scale in get_args(IntensityScale) if unit_key(scale) == unit_key(unit or "")), None
    )


def arabic(given: Any) -> Any:
    """Return a Roman degree as its number, and anything else as it is."""
    return ROMAN.index(given.upper()) + 1 if isinstance(given, str) and given.upper() in ROMAN else given


Threshold = Annotated[Number, BeforeValidator(arabic)]
"""A level, or a degree of intensity, which may be written in Roman numerals."""


def _read_level(text: str) -> float:
    """A unit is refused and not dropped, since it may be another than the model's."""
    if re.fullmatch(r"[\d., ]*(%?g|gal|[cm]?m\S*)", text):
        raise ValueError(f"{quoted(text)} is not a number. Type the number alone, in the model's unit")
    return read_number(str(arabic(text)))


LEVEL = NUMBER._replace(read=_read_level)


class Coefficients(Model):
    """Intensity is `intercept` + `slope` × log10 of the motion in cm/s² or cm/s, with the scatter `sigma`."""

    intercept: Annotated[float, Field(strict=True, ge=-100, le=100)]
    slope: Annotated[float, Field(strict=True, ge=0.1, le=100)]
    sigma: Annotated[float, Field(strict=True, ge=0, le=3)]
    """The standard deviation of intensity at a given motion, in degrees."""


def _name_or_coefficients(given: Any, check: Any) -> Any:
    if isinstance(given, dict):
        return Coefficients.model_validate(given)
    if isinstance(given, str) and given.lower() in RELATIONS:
        return given.lower()
    if isinstance(given, Coefficients):
        return check(given)
    raise ValueError(f"must be one of {', '.join(RELATIONS)}; or your own intercept, slope and sigma")


def _read_conversion(text: str) -> str | dict[str, float]:
    if text.lower() in RELATIONS:
        return text
    as_cited = "-".join(re.findall(r"\w+", re.sub(r"\b(and|et al)\b", "", text.lower())))
    if as_cited in RELATIONS:
        return as_cited
    pattern = r"intercept (\S+?)[,;]? slope (\S+?)[,;]? sigma (\S+)"
    if not (match := re.fullmatch(pattern, " ".join(text.lower().replace("=", " ").split()))):
        raise ValueError(f"{quoted(text)} is none of {', '.join(RELATIONS)}, and is not like {_OWN_RELATION}")
    return dict(zip(Coefficients.model_fields, map(read_number, match.groups()), strict=True))


def _write_conversion(given: str | dict[str, float]) -> str:
    if isinstance(given, str):
        return given
    return ", ".join(f"{name} {write_number(given[name])}" for name in Coefficients.model_fields)


class IntensityInput(Model):
    """Says that thresholds and values are degrees of intensity."""

    scale: Annotated[
        IntensityScale,
        *Option(
            "The scale, if thresholds and values are degrees of intensity.",
            "NAME",
            flag="intensity-scale",
            unset="none, unless the unit is a scale",
            fold=Fold.INTENSITY,
        ),
    ]
    conversion: Annotated[
        Annotated[str | Coefficients, WrapValidator(_name_or_coefficients)] | None,
        *Option(
            f"The relation from ground motion to intensity: {', '.join(RELATIONS)}.",
            "NAME",
            unset="none; curves of ground motion need one",
            notation=Notation(_read_conversion, _write_conversion),
            typing=f"Or type your own, on log10 of cm/s² or cm/s, as {_OWN_RELATION}.",
            suggestions=tuple(RELATIONS),
            fold=Fold.INTENSITY,
        ),
    ] = None
    component: Annotated[
        Literal["RotD50", "geometric_mean", "larger", "RotD100"] | None,
        *Option(
            "The model's component, for a published relation.",
            "NAME",
            flag="conversion-component",
            label="Component for the conversion",
            unset="the files' own, or else RotD50",
            fold=Fold.INTENSITY,
        ),
    ] = None
    curves: Annotated[
        Literal["whole_degrees", "continuous"] | None,
        *Option(
            "How curves in intensity are read.",
            "HOW",
            flag="intensity-curves",
            label="Curves in intensity",
            unset="as whole degrees, if they have no others and are not OpenQuake's",
            fold=Fold.INTENSITY,
        ),
    ] = None
