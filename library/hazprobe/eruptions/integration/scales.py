"""Coordinates in which a parameter's posterior is smooth and has short tails.

Ridges of the likelihood keep products such as θμ constant, so every coordinate is logarithmic
where the data can put it. A tail that never ends is drawn in with sinh.
"""

from abc import ABC, abstractmethod

import numpy as np
from scipy import special

from hazprobe.arrays import Floats
from hazprobe.eruptions.priors import Beta, Fixed, LogUniform, Prior, Uniform
from hazprobe.quadrature import Rule

_BEND = 3.0
"""A coordinate follows the logarithm for about this many e-folds before sinh takes over."""
_E_FOLDS_TO_ZERO = 80.0
"""How far below its upper bound a prior that reaches zero is followed. No allowed data get near."""


def sinh_map(coordinate: Floats) -> Floats:
    """c sinh(x/c): about x near 0, and exponential beyond the bend c."""
    return _BEND * np.sinh(coordinate / _BEND)


def arcsinh_map(mapped: Floats | float) -> Floats:
    """The inverse of `sinh_map`."""
    return np.asarray(_BEND * np.arcsinh(mapped / _BEND))


def log_sinh_slope(coordinate: Floats) -> Floats:
    """log cosh(x/c): the log of the derivative of `sinh_map`."""
    return np.log(np.cosh(coordinate / _BEND))


class Scale(ABC):
    """An increasing map from a coordinate, between `low` and `high`, to a parameter."""

    low: float
    high: float

    @abstractmethod
    def log_value(self, coordinate: Floats) -> Floats: ...

    @abstractmethod
    def log_weight(self, coordinate: Floats) -> Floats:
        """The log of the prior's density in this coordinate."""

    @abstractmethod
    def coordinate(self, value: Floats) -> Floats:
        """The inverse of `value`, held within the bounds."""

    def value(self, coordinate: Floats) -> Floats:
        return np.exp(self.log_value(coordinate))

    def log_weight_on(self, rule: Rule) -> Floats:
        """Return the log weight that each node of a quadrature rule should take."""
        return self.log_weight(rule.nodes)


class FixedScale(Scale):
    """An axis of no width, which gets one node."""

    def __init__(self, value: float) -> None:
        self.low = self.high = 0.0
        self.fixed = value

    def value(self, coordinate: Floats) -> Floats:
        return np.full_like(coordinate, self.fixed)

    def log_value(self, coordinate: Floats) -> Floats:
        return np.full_like(coordinate, np.log(self.fixed) if self.fixed else -np.inf)

    def log_weight(self, coordinate: Floats) -> Floats:
        return np.zeros_like(coordinate)

    def coordinate(self, value: Floats) -> Floats:
        return np.zeros_like(value)


class LogUniformScale(Scale):
    """The coordinate is the log of the parameter."""

    def __init__(self, prior: LogUniform) -> None:
        self.prior, self.low, self.high = prior, np.log(prior.low), np.log(prior.high)

    def log_value(self, coordinate: Floats) -> Floats:
        return coordinate

    def log_weight(self, coordinate: Floats) -> Floats:
        return np.full_like(coordinate, -np.log(self.high - self.low))

    def coordinate(self, value: Floats) -> Floats:
        return np.log(np.clip(value, self.prior.low, self.prior.high))


class UniformScale(Scale):
    """The parameter is its upper bound times exp(sinh_map(coordinate))."""

    def __init__(self, prior: Uniform) -> None:
        self.prior = prior
        self.least = max(prior.low, prior.high * np.exp(-_E_FOLDS_TO_ZERO))
        self.low, self.high = float(arcsinh_map(np.log(self.least / prior.high))), 0.0

    def log_value(self, coordinate: Floats) -> Floats:
        return sinh_map(coordinate) + float(np.log(self.prior.high))

    def log_weight(self, coordinate: Floats) -> Floats:
        log_width = float(np.log(self.prior.high - self.prior.low))
        return self.log_value(coordinate) + log_sinh_slope(coordinate) - log_width

    def coordinate(self, value: Floats) -> Floats:
        return arcsinh_map(np.log(np.clip(value, self.least, self.prior.high) / self.prior.high))


class BetaScale(Scale):
    """The log-odds are sinh_map(coordinate). They tame the poles that shapes below 1 put at 0 and 1."""

    def __init__(self, prior: Beta) -> None:
        self.prior = prior
        self.low = -float(arcsinh_map(_E_FOLDS_TO_ZERO / 2 * (1 + 1 / prior.a)))
        self.high = float(arcsinh_map(_E_FOLDS_TO_ZERO / 2 * (1 + 1 / prior.b)))

    def log_value(self, coordinate: Floats) -> Floats:
        return special.log_expit(sinh_map(coordinate))

    def log_weight(self, coordinate: Floats) -> Floats:
        a, b = self.prior.a, self.prior.b
        log_density = a * self.log_value(coordinate) + b * self.log_value(-coordinate)
        return log_density + log_sinh_slope(coordinate) - float(special.betaln(a, b))

    def coordinate(self, value: Floats) -> Floats:
        return np.clip(arcsinh_map(special.logit(np.clip(value, 0, 1))), self.low, self.high)


class RecordingScale(Scale):
    """A recording probability, weighted by the factor π^X that its recorded eruptions contribute."""

    def __init__(self, plain: Scale, eruptions: float) -> None:
        self.plain, self.eruptions, self.low, self.high = plain, eruptions, plain.low, plain.high

    def log_value(self, coordinate: Floats) -> Floats:
        return self.plain.log_value(coordinate)

    def log_weight(self, coordinate: Floats) -> Floats:
        return self.plain.log_weight(coordinate) + self.eruptions * self.plain.log_value(coordinate)

    def coordinate(self, value: Floats) -> Floats:
        return self.plain.coordinate(value)


def scale_of(prior: Prior) -> Scale:
    """The coordinate that suits this kind of prior."""
    match prior:
        case Fixed():
            return FixedScale(prior.value)
        case Uniform():
            return UniformScale(prior)
        case LogUniform():
            return LogUniformScale(prior)
        case Beta():
            return BetaScale(prior)
