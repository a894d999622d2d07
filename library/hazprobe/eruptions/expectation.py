"""The eruptions expected of many volcanoes, and the volcanoes' ranks [RSC15, section 4.1]."""

import numpy as np

from hazprobe.arrays import Floats, Ints


def expected_eruptions(volcanoes: Ints, mean_rates: Floats, years: float) -> Floats:
    """E N_r = n_r × E λ_r × t, for each row r of n_r like volcanoes. Rates are per year."""
    return volcanoes * mean_rates * years


def expected_active(
    volcanoes: Ints, active_probabilities: Floats, mean_rates: Floats
) -> tuple[float, float | None]:
    """How many of these rows' volcanoes are active, Σ n_r P(A_r), and the mean rate of one that is.

    The latter is Σ n_r E λ_r / Σ n_r P(A_r), per year, since an inactive volcano's rate is 0.
    """
    active = float(volcanoes @ active_probabilities)
    return active, float(volcanoes @ mean_rates) / active if active else None


def eruption_chance(rate: float, years: float) -> float:
    """1 − exp(−λt). It rises with the rate, so a quantile of the rate gives that of the chance."""
    return float(-np.expm1(-rate * years))


def ranks(chances: Floats, mean_rates: Floats, volcanoes: Ints) -> Ints:
    """Each row's rank by its chance of erupting: 1 plus the number of volcanoes ahead of it.

    Where eruptions are all but certain the chances tie, and the rates decide. Both are rounded first,
    so that equal records in different groups do not differ in their last bits.

    >>> ranks(np.array([0.1, 0.5, 0.1]), np.array([0.01, 0.07, 0.01]), np.array([1, 3, 2]))
    array([4, 1, 4])
    """
    # Complex numbers sort by their real part, then by their imaginary one.
    order = np.unique(-_rounded(chances, 12) - 1j * _rounded(mean_rates, 10), return_inverse=True)[1]
    tied = np.bincount(order, volcanoes).astype(np.int64)
    return (1 + np.cumsum(tied) - tied)[order]


def _rounded(values: Floats, digits: int) -> Floats:
    distinct, places = np.unique(values, return_inverse=True)
    return np.array([float(f"{value:.{digits}g}") for value in distinct])[places]
