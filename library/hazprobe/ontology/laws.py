"""The laws of a count of exceedances, each tail to a relative 1e-8 down to 1e-300.

Every law takes annual rates: a year has an exceedance with probability φ = 1 − exp(−rate),
and a rate keeps the digits of both φ and 1 − φ.
"""

import math
from typing import Literal

import numpy as np
from scipy import special

from hazprobe.arrays import Floats
from hazprobe.significance.tails import CountLaw, Tails, poisson_tails, tabulated_law

Counting = Literal["years", "events"]
"""Whether a count is of years with an exceedance, or of the exceedances themselves."""

# For short tails, `betainc` multiplies φ^k by a huge coefficient, and loses digits once φ^k is subnormal.
_SHORT_TAIL = 40
_NEARLY_SUBNORMAL = -650.0


def binomial_tails(count: int, years: int, rates: Floats) -> tuple[Floats, Floats]:
    """P(X ≥ k) and P(X ≤ k) for each rate, with X the number of years with an exceedance [MJ14, eq. 3]."""
    if count > years:
        return np.zeros_like(rates), np.ones_like(rates)
    yes, no = -np.expm1(-rates), np.exp(-rates)
    return _at_least(count, years, yes, no), _at_least(years - count, years, no, yes)


def binomial_masses(years: int, rates: Floats) -> Floats:
    """P(X = k), by k from 0 to `years` and by rate."""
    counts = np.arange(years + 1.0)[:, None]
    ways = -math.log1p(years) - special.betaln(counts + 1, years - counts + 1)
    log_yes = np.log(np.maximum(-np.expm1(-rates), 1e-300))
    return np.asarray(np.exp(ways + counts * log_yes - (years - counts) * rates))


def _at_least(count: int, trials: int, yes: Floats, no: Floats) -> Floats:
    if count == 0:
        return np.ones_like(yes)
    tail: Floats = special.betainc(count, trials - count + 1, yes)
    if trials - count < _SHORT_TAIL and (tiny := yes < math.exp(_NEARLY_SUBNORMAL / count)).any():
        with np.errstate(divide="ignore"):
            log_yes, log_no = np.log(yes[tiny]), np.log(no[tiny])
        tail[tiny] = sum(
            np.exp(math.log(math.comb(trials, misses)) + (trials - misses) * log_yes + misses * log_no)
            for misses in range(trials - count + 1)
        )
    return tail


def rate_tails(count: int, years: float, rates: Floats, counting: Counting) -> tuple[Floats, Floats]:
    """P(X ≥ k) and P(X ≤ k) for each rate: binomial for years, and Poisson for events."""
    if counting == "years":
        return binomial_tails(count, int(years), rates)
    return poisson_tails(count, years * rates)


def yearly_means(rates: Floats, counting: Counting) -> Floats:
    """The mean of one year's count: 1 − exp(−rate) for years, and the rate for events."""
    return -np.expm1(-rates) if counting == "years" else rates


def mixed(tails: tuple[Floats, Floats], weights: Floats) -> Tails:
    """Return a mixture's tails, divided by the weights' rounded sum so that certainty stays exactly 1."""
    total = weights.sum()
    return Tails(float((tails[0] * weights).sum() / total), float((tails[1] * weights).sum() / total))


def negative_binomial_tails(count: float, means: Floats, variances: Floats) -> tuple[Floats, Floats]:
    """P(X ≥ k) and P(X ≤ k) for each mean m and variance V ≥ m: the shape is m² / (V − m).

    >>> negative_binomial_tails(2, np.array([1.0]), np.array([2.0]))
    (array([0.25]), array([0.875]))
    """
    means = np.maximum(means, 1e-300)
    # Nearer to the Poisson law, the two arguments below would lose their digits.
    excess = np.maximum(variances / means - 1, 1e-7)
    shape = np.maximum(means / excess, 1e-300)
    at_least = special.betainc(count, shape, excess / (1 + excess)) if count else np.ones_like(means)
    return at_least, special.betainc(shape, count + 1, 1 / (1 + excess))


def lumpy_at_most(count: int, lump: float, means: Floats, variances: Floats) -> Floats:
    """P(X ≤ k) for each mean m and variance V ≥ cm, if X comes in lumps of c.

    X / c is negative binomial, with the mean m / c and the variance V / c². Its distribution function is
    continued between whole numbers, and read at (k + 1/2) / c − 1/2, or at 0 if that is less. At V = cm
    the chance of no lump is exp(−m / c), the highest that any compound Poisson total can have.

    >>> lumpy_at_most(0, 10, np.array([20.0]), np.array([200.0])).round(4)
    array([0.1353])
    """
    lumps = max((count + 0.5) / lump - 0.5, 0)
    return negative_binomial_tails(lumps, means / lump, variances / lump**2)[1]


def known_rate_tails(count: int, years: float, rate: float, counting: Counting) -> Tails:
    """The tails when the rate is certain, as in a test of the mean hazard."""
    at_least, at_most = rate_tails(count, years, np.array([rate]), counting)
    return Tails(at_least.item(), at_most.item())


def log_likelihoods(count: int, years: float, rates: Floats, counting: Counting) -> Floats:
    """log P(X = k) for each rate; minus infinity where the count is impossible."""
    if counting == "events":
        return np.asarray(special.xlogy(count, years * rates) - years * rates - math.lgamma(count + 1))
    ways = math.lgamma(years + 1) - math.lgamma(count + 1) - math.lgamma(years - count + 1)
    return np.asarray(ways + special.xlogy(count, -np.expm1(-rates)) - (years - count) * rates)


def beta_binomial(years: int, alpha: float, beta: float) -> CountLaw:
    """The law of the years with an exceedance when φ is Beta(α, β) [MJ14, eq. 4].

    P(j + 1) / P(j) = (N − j)(α + j) / ((j + 1)(β + N − 1 − j)). The ratios are summed in logs, outward
    from the mean, so no gamma functions are subtracted and α + β may be as large as a float allows.

    >>> round(beta_binomial(50, 1.0, 10.7)(10).at_least, 6)
    0.120158
    """
    below = np.arange(years, dtype=np.float64)
    above = below[::-1]
    steps = np.log((above + 1) / (below + 1)) + (np.log(alpha + below) - np.log(beta + above))
    start = int(years * (alpha / (alpha + beta)))
    log_masses = np.concatenate([-np.cumsum(steps[:start][::-1])[::-1], [0], np.cumsum(steps[start:])])
    return tabulated_law(np.exp(log_masses - log_masses.max()))


def gamma_poisson(years: float, alpha: float, beta: float) -> CountLaw:
    """The negative binomial law of the events when the rate is Gamma with shape α and inverse scale β."""
    yes, no = years / (years + beta), beta / (years + beta)

    def tails(count: int) -> Tails:
        # Only the smaller of the two complementary arguments has all its digits.
        if yes < no:
            at_least, at_most = special.betainc(count, alpha, yes), special.betaincc(count + 1, alpha, yes)
        else:
            at_least, at_most = special.betaincc(alpha, count, no), special.betainc(alpha, count + 1, no)
        return Tails(float(at_least) if count else 1.0, float(at_most))

    return tails
