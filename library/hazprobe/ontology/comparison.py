"""Which of two models predicted the records better, and whether chance could explain that.

The score is Σ_r log P(k_r), over the records' marginal predictive laws. It is proper however the records
depend on each other, which the joint log probability of independent stations is not. The dependence enters
only its standard error, for which each record's difference is taken as linear in its count: d_r ≈ a + g_r
k_r.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from hazprobe.arrays import Floats, Ints
from hazprobe.ontology.laws import Counting
from hazprobe.ontology.scatter import lasting_variance
from hazprobe.ontology.sharing import Correlation, Periods, SharedEvents, covariance
from hazprobe.significance.tails import CountLaw

_RULED_OUT = 1e-250
_SHORTER_KM = (10, 50, 150, 500)


def log_mass(law: CountLaw, count: int) -> float | None:
    """log P(X = k), as a difference within the smaller tail. None if the law rules the count out."""
    here = law(count)
    if here.at_least < here.at_most:
        mass = here.at_least - law(count + 1).at_least
    else:
        mass = here.at_most - (law(count - 1).at_most if count else 0)
    return math.log(mass) if mass > _RULED_OUT else None


def tying_means(one: Floats, other: Floats) -> Floats:
    """(b − a) / log(b / a): the true mean at which Poisson models with the means a and b score alike.

    >>> tying_means(np.array([1.0, 2.0]), np.array([math.e, 2.0])).round(3)
    array([1.718, 2.   ])
    """
    one, other = np.maximum(one, 1e-300), np.maximum(other, 1e-300)
    return np.asarray(np.maximum(one, other) * special.exprel(-abs(np.log(other) - np.log(one))))


@dataclass(frozen=True)
class Contrast:
    """The terms of the difference between two models' scores. Each array has one entry for each record."""

    slopes: Floats
    """The slope g: how much one more exceedance would add to the difference of the scores."""
    exceedances: Ints
    years: Floats
    means: Floats
    """The mean of a year's count at which the two models score alike."""
    variations: Floats
    """The coefficient of variation of that mean, from site scatter."""
    stations: Ints


def standard_error(
    contrast: Contrast,
    periods: Periods,
    records: Ints,
    counted: tuple[Ints, Ints] | None,
    correlation: Correlation | None,
    counting: Counting,
    significance: float,
) -> float:
    """Return the standard error of the difference of the scores.

    `records` has each period's record. `counted` has the record and the year of each exceedance in a series.
    If `correlation` is None, the stations share neither events nor ground.

    The variance is the larger of two, plus that of the stations' lasting amplifications. One is the model of
    distances. The other is the jackknife over calendar years, in its linear form:
    T / (T − 1) Σ_y (Σ_r g_r (x_ry − x̄_r))².

    A calm window would make any rival look sure to lose, so the model of distances is not taken at the
    hazard that was seen, S. It is taken where the models tie, held between S and Wilson's upper limit for
    the total.
    """
    stations = contrast.stations[records]

    def by_distance(means: Floats, factors: Floats, correlation: Correlation | None) -> float:
        # A year's count varies most at a chance of a half, which errs on the safe side of it.
        own = replace(periods, means=(np.minimum(means, 0.5) if counting == "years" else means)[records])
        if correlation:
            return covariance(own, own, correlation, counting, factors[records])
        order = np.argsort(stations, kind="stable")
        apart = np.split(order, np.flatnonzero(np.diff(stations[order])) + 1)
        return sum(
            covariance(own.select(one), own.select(one), Correlation(1), counting, factors[records[one]])
            for one in apart
        )

    tie, seen = float(contrast.years @ contrast.means), int(contrast.exceedances.sum())
    dispersion = max(by_distance(contrast.means, np.ones_like(contrast.means), correlation) / tie, 1)
    means = contrast.means / tie * np.clip(tie, seen, _highest_mean(seen, dispersion, significance))
    # Shared events cancel between stations whose slopes differ in sign, so a long reach alone is not safe.
    shorter = [Correlation(km) for km in _SHORTER_KM if correlation and km <= correlation.km]
    variance = max(by_distance(means, contrast.slopes, each) for each in {correlation, *shorter})
    if counted:
        variance = max(variance, _jackknife(contrast, periods, records, *counted))
    sds = contrast.slopes * contrast.years * means * contrast.variations
    lasting = np.bincount(contrast.stations, sds).astype(np.float64)
    places = np.zeros((len(lasting), 2))
    places[stations] = periods.places
    of_ground = max(float(lasting @ lasting), lasting_variance(lasting, places) if correlation else 0)
    return math.sqrt(max(variance, 0) + of_ground)


def correlation_of_series(shared: SharedEvents, significance: float) -> Correlation:
    """Estimate the stations' correlation from a series, at the hazard that `standard_error` uses.

    The periods of `shared` have the means at which the models tie. Wilson's limit and the dispersion depend
    on each other, so they are found in turn, downward from the tie, which ends at the safest pair.
    """
    assert shared.series
    seen, tie, dispersion = int(shared.series[0].observed.sum()), shared.periods.expected, shared.dispersion
    while (depth := _highest_mean(seen, dispersion, significance) / tie) < 1:
        if (lower := shared.dispersion_at(depth)) >= dispersion:
            break
        dispersion = lower
    return shared.correlation_for(dispersion)


def _highest_mean(seen: int, dispersion: float, significance: float) -> float:
    """Wilson's upper limit for a total S is the m at which m − S = z √(Dm)."""
    half = _normal_reach(significance) * math.sqrt(dispersion) / 2
    return (half + math.sqrt(half**2 + seen)) ** 2


def _normal_reach(significance: float) -> float:
    return -float(special.ndtri(significance / 2))


def _jackknife(
    contrast: Contrast, periods: Periods, records: Ints, counted: Ints, counted_years: Ints
) -> float:
    period, year, running = periods.calendar()
    own_means = (contrast.slopes * contrast.exceedances / contrast.years)[records[period]]
    years, place = np.unique(np.r_[counted_years, year], return_inverse=True)
    residuals = np.bincount(place, np.r_[contrast.slopes[counted], -running * own_means])
    return float(residuals @ residuals) * len(years) / max(len(years) - 1, 1)


@dataclass(frozen=True)
class Difference:
    value: float
    standard_error: float
    interval: tuple[float, float]

    @classmethod
    def of(cls, value: float, standard_error: float, significance: float) -> "Difference":
        """Return the difference with a normal interval that misses with a chance of `significance`."""
        reach = _normal_reach(significance) * standard_error
        return cls(value, standard_error, (value - reach, value + reach))

    @property
    def sign(self) -> int:
        """The sign of the difference, or 0 if the interval holds 0 or the models differ only by rounding."""
        return (self.interval[0] > 1e-6) - (self.interval[1] < -1e-6)
