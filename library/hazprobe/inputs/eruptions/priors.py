"""Priors as a request writes them."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, Discriminator, Field, Tag, model_validator

from hazprobe.eruptions import priors as core
from hazprobe.inputs.notations import PRIOR
from hazprobe.inputs.options import Option
from hazprobe.schema import Model, Number

Pair = Annotated[list[Number], Field(min_length=2, max_length=2)]


def _check_order(low: float, high: float) -> None:
    if not low < high:
        raise ValueError(
            f"the lower bound, {low:g}, must be below the upper, {high:g}; to fix a value, give one number"
        )
    if high - low < 1e-9 * abs(high):
        raise ValueError("the bounds are too close to tell apart; to fix a value, give one number")


class UniformPrior(Model):
    uniform: Pair
    """The lower and the upper bound."""

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        _check_order(*self.uniform)
        return self


class LogUniformPrior(Model):
    log_uniform: Pair
    """The lower and the upper bound. Every factor of ten between them is equally likely."""

    @model_validator(mode="after")
    def _ordered_and_positive(self) -> Self:
        _check_order(*self.log_uniform)
        if self.log_uniform[0] <= 0:
            raise ValueError("a log_uniform prior needs a lower bound above 0")
        return self


class BetaPrior(Model):
    beta: Pair
    """The two shapes."""

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if not all(0.05 <= shape <= 1e7 for shape in self.beta):
            raise ValueError("both shapes of a beta prior must be positive, from 0.05 to 1e7")
        return self


def _kind(prior: Any) -> str | None:
    if isinstance(prior, int | float):
        return "<fixed>"
    names = list(prior) if isinstance(prior, dict) else list(getattr(prior, "__dict__", ()))
    return f"<{names[0]}>" if len(names) == 1 else None


def core_prior(prior: float | UniformPrior | LogUniformPrior | BetaPrior) -> core.Prior:
    match prior:
        case UniformPrior():
            return core.Uniform(*prior.uniform)
        case LogUniformPrior():
            return core.LogUniform(*prior.log_uniform)
        case BetaPrior():
            return core.Beta(*prior.beta)
        case _:
            return core.Fixed(prior)


def _between(most: float, *, may_be_zero: bool) -> AfterValidator:
    """Hold a prior within 1e-15 to `most`. A uniform one may always start at 0."""

    def check(prior: Any) -> Any:
        low, high = core_prior(prior).low, core_prior(prior).high
        if low < 0 or high > most or (high == 0 and not may_be_zero):
            lowest = "from 0" if may_be_zero else "above 0, up"
            raise ValueError(f"an impossible prior: its values must lie {lowest} to {most:g}")
        if any(0 < bound < 1e-15 for bound in (low, high)):
            raise ValueError("a prior's bound or value that is not 0 must be at least 1e-15")
        return prior

    return AfterValidator(check)


def _discriminator(forms: str) -> Discriminator:
    return Discriminator(_kind, custom_error_type="prior", custom_error_message=f"a prior is {forms}")


_Fixed = Annotated[Number, Tag("<fixed>")]
_Uniform = Annotated[UniformPrior, Tag("<uniform>")]
_LogUniform = Annotated[LogUniformPrior, Tag("<log_uniform>")]
_Beta = Annotated[BetaPrior, Tag("<beta>")]
_ScalePrior = Annotated[
    _Fixed | _Uniform | _LogUniform,
    _discriminator('a number, {"uniform": [a, b]} or {"log_uniform": [a, b]}; beta is for probabilities'),
]

ProbabilityPrior = Annotated[
    _Fixed | _Uniform | _LogUniform | _Beta,
    _discriminator('a number, {"uniform": [a, b]}, {"log_uniform": [a, b]} or {"beta": [a, b]}'),
    _between(1, may_be_zero=True),
]
RatePrior = Annotated[_ScalePrior, _between(1e6, may_be_zero=False)]
VariationPrior = Annotated[_ScalePrior, _between(1e3, may_be_zero=False)]


def any_probability() -> UniformPrior:
    """Defaults come from factories, because generators of clients refuse an object as a schema's default."""
    return UniformPrior(uniform=[0, 1])


class Priors(Model):
    """The defaults fit any size threshold."""

    active_share: Annotated[
        ProbabilityPrior,
        *Option(
            "The prior of θ, the share of volcanoes that can erupt at all.",
            "PRIOR",
            label="Prior of the active share",
            unset="uniform on 0 to 1",
            notation=PRIOR,
            typing="Type it as 0.5, as 0.2 to 1, or as beta 2, 5.",
        ),
    ] = Field(default_factory=any_probability)
    mean_rate: Annotated[
        RatePrior,
        *Option(
            "The prior of μ, the mean of the active volcanoes' yearly rates.",
            "PRIOR",
            label="Prior of the mean rate",
            unset="log-uniform on 1e-6 to 100",
            notation=PRIOR,
            typing="Type it as 0.01, as 0 to 0.02, or as log-uniform 1e-4 to 1.",
        ),
    ] = Field(default_factory=lambda: LogUniformPrior(log_uniform=[1e-6, 100]))
    rate_cv: Annotated[
        VariationPrior,
        *Option(
            "The prior of κ, the sd of those rates over their mean.",
            "PRIOR",
            label="Prior of the rates' spread",
            unset="log-uniform on 0.1 to 10",
            notation=PRIOR,
            typing="Type it as the mean rate's.",
        ),
    ] = Field(default_factory=lambda: LogUniformPrior(log_uniform=[0.1, 10]))
