"""Made-up regions in which one event can reach the whole network: a trench, and wind storms."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from benchmarks.earthquakes import Region
from hazprobe.arrays import Floats

_GREAT = 7.0


@dataclass(frozen=True)
class Trench(Region):
    """Earthquakes of magnitude 7 or more break a trench west of the network. The rest are in the crust."""

    width_km: float = 250
    largest: float = 9.0
    quakes_a_year: float = 0.1
    great_a_year: float = 0.12

    def _rates(self, shares: Floats) -> Floats:
        great = shares * (self._magnitudes > _GREAT)
        return super()._rates(shares - great) + self.great_a_year * great / great.sum(axis=1, keepdims=True)

    def _log_medians(self, magnitudes: Floats, epicentres: Floats) -> Floats:
        east, north = self._layout[0].T
        size = magnitudes[:, None] - 8
        past_its_end = np.maximum(abs(north - 2 * epicentres[:, 1:]) - 90 * 4**size, 0)
        km = np.sqrt((east + self.width_km / 2 + 70) ** 2 + past_its_end**2 + 35**2)
        on_the_trench = -1.7 + 0.8 * size - 0.15 * size**2 - 0.8 * np.log(km / 100) - 0.001 * km
        return np.where(
            magnitudes[:, None] > _GREAT, on_the_trench, super()._log_medians(magnitudes, epicentres)
        )


@dataclass(frozen=True)
class Storms(Region):
    """Each storm crosses from west to east, and its gusts fall off over hundreds of km from its track.

    The magnitude stands for its depth, and the epicentre for where its track lies.
    """

    levels: ClassVar[Floats] = 32 * 1.12 ** np.arange(-6.0, 7)
    thresholds: ClassVar[list[float]] = [28, 32, 36]
    most: ClassVar[float] = 100
    measure: ClassVar[dict[str, str]] = {"unit": "m/s"}
    event_sd: ClassVar[float] = 0.07
    within_sd: ClassVar[float] = 0.08
    median_sd: ClassVar[float] = 0.03

    width_km: float = 500
    quakes_a_year: float = 3
    site_sd: float = 0

    def _log_medians(self, magnitudes: Floats, epicentres: Floats) -> Floats:
        off_the_track = self._layout[0][:, 1] - 2 * epicentres[:, 1:]
        return np.log(23) + 0.2 * (magnitudes[:, None] - 5) - (off_the_track / 700) ** 2
