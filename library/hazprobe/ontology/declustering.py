"""Foreshocks and aftershocks, by the windows of Gardner and Knopoff [GK74]."""

import numpy as np

from hazprobe.arrays import Bools, Floats
from hazprobe.ontology.network import distances_km

_DAYS_A_YEAR = 365.25


def windows(magnitudes: Floats) -> tuple[Floats, Floats]:
    """Return the windows in km and days, by the usual fit to the paper's table.

    log₁₀ km = 0.1238 M + 0.983; log₁₀ days = 0.5409 M − 0.547 below M 6.5, and 0.032 M + 2.7389 from there.

    >>> np.round(windows(np.array([5.0, 7.0])))
    array([[ 40.,  71.],
           [144., 918.]])
    """
    log_days = np.where(magnitudes < 6.5, 0.5409 * magnitudes - 0.547, 0.032 * magnitudes + 2.7389)
    return 10 ** (0.1238 * magnitudes + 0.983), 10**log_days


def dependent_events(times: Floats, magnitudes: Floats, epicentres: Floats) -> Bools:
    """Flag the events within a larger mainshock's windows, before or after it. The first of equals wins.

    `times` are in years, and `epicentres` are rows of longitude and latitude. An event with a NaN is in no
    window, and has none.
    """
    km, days = windows(magnitudes)
    dependent, settled = np.zeros(len(times), dtype=bool), np.isnan(times + magnitudes + epicentres.sum(1))
    by_time = np.argsort(times)
    first, last = (np.searchsorted(times[by_time], times + sign * days / _DAYS_A_YEAR) for sign in (-1, 1))
    for event in np.lexsort((*epicentres.T, times, -magnitudes)):
        if not settled[event]:
            settled[event] = True
            near = by_time[first[event] : last[event]]
            near = near[~settled[near]]
            near = near[distances_km(epicentres[near], epicentres[[event]]) <= km[event]]
            dependent[near] = settled[near] = True
    return dependent
