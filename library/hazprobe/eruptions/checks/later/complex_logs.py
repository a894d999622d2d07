"""Complex logarithms and exponentials from real ones, which numpy computes several times as fast.

Sines and cosines come from the half angle's tangent, for the same reason.
"""

import numpy as np
from numpy.typing import NDArray

from hazprobe.arrays import Floats

Complexes = NDArray[np.complex128]


def _complex(real: Floats, imaginary: Floats) -> Complexes:
    result = np.empty(real.shape, complex)
    result.real, result.imag = real, imaginary
    return result


def _sine_and_versine(angle: Floats) -> tuple[Floats, Floats]:
    """Return the sine and 1 - cosine of the angle."""
    tangent = np.tan(angle / 2)
    sine = 2 * tangent / (1 + tangent * tangent)
    return sine, sine * tangent


def log1p(z: Complexes) -> Complexes:
    """log(1 + z), to full precision near both 0 and -1."""
    x, y = z.real + 1, z.imag
    square = y * y
    excess = z.real * (x + 1) + square
    log_square = np.log1p(np.maximum(excess, -0.5))
    if (small := excess < -0.5).any():
        log_square[small] = np.log(x[small] ** 2 + square[small])
    return _complex(log_square / 2, np.arctan2(y, x))


def expm1(z: Complexes) -> Complexes:
    """exp(z) - 1, to full precision near 0."""
    growth, (sine, versine) = np.expm1(z.real), _sine_and_versine(z.imag)
    modulus = growth + 1
    return _complex(growth - modulus * versine, modulus * sine)


def log_sum_exp(logs: Complexes, axis: int) -> Complexes:
    """log Σ exp(logs) along an axis, on any branch."""
    if logs.shape[axis] == 1:
        return logs.squeeze(axis)
    peak = logs.real.max(axis=axis, keepdims=True)
    modulus, (sine, versine) = np.exp(logs.real - peak), _sine_and_versine(logs.imag)
    x, y = (modulus * (1 - versine)).sum(axis=axis), (modulus * sine).sum(axis=axis)
    return _complex(np.log(x * x + y * y + 1e-300) / 2 + peak.squeeze(axis), np.arctan2(y, x))
