"""A made-up seismic region: its logic tree with exact curves, and histories of what its stations record.

Earthquakes are Poisson in time, on faults and in the background, with Gutenberg-Richter magnitudes. Log
shaking is a median plus three normal terms: the earthquake's, the station's lasting one, and one that is
correlated between near stations. Nothing here comes from the method that it is used to test.
"""

import itertools
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from scipy import special

from hazprobe.arrays import Floats, Ints

LAST_YEAR = 2020
_KM_A_DEGREE = 111.195
_NEIGHBOURS_KM = 12.0
_BIN = 0.25


@dataclass(frozen=True)
class Quakes:
    times: Floats
    shaking: Floats
    """In g, by earthquake and station."""


@dataclass(frozen=True)
class Region:
    levels: ClassVar[Floats] = 0.08 * 1.5 ** np.arange(-6.0, 7)
    """The middle one is the threshold. A series has the records above the third, and none above `most`."""
    thresholds: ClassVar[list[float]] = [0.04, 0.08, 0.16]
    most: ClassVar[float] = 3.0
    measure: ClassVar[dict[str, str]] = {"unit": "g", "imt": "PGA"}
    event_sd: ClassVar[float] = 0.38
    within_sd: ClassVar[float] = 0.6
    median_sd: ClassVar[float] = 0.28
    """The step of the log median between branches, at a `spread` of 1."""

    stations: int = 60
    years: int = 40
    """The oldest station's. Each other one was built in the first half of them."""
    width_km: float = 350
    towns: int = 0
    """If there are any, the stations huddle in them."""
    town_share: float = 0
    """Of the variance of the stations' lasting terms, the share that a town has in common."""
    quakes_a_year: float = 2.5
    largest: float = 7.25
    attenuation: float = 1.25
    site_sd: float = 0.4
    aftershocks: bool = False
    spread: float = 0.5
    """Of the tree. At 1, the expected total has a coefficient of variation of about 0.4."""
    seed: int = 1

    @property
    def threshold(self) -> float:
        return self.thresholds[1]

    @cached_property
    def _layout(self) -> tuple[Floats, Ints, Floats, Ints]:
        """The stations' places in km, the years before each was built, the epicentres, and their towns."""
        rng, half = np.random.default_rng(self.seed), self.width_km / 2
        places = rng.uniform(-half, half, (self.stations, 2))
        towns = np.arange(self.stations)
        if self.towns:
            towns = rng.integers(self.towns, size=self.stations)
            places = places[towns] + rng.normal(0, 8, places.shape)
        built = rng.integers(self.years // 2 + 1, size=self.stations)
        ends = rng.uniform(-half - 50, half + 50, (2, 4, 1, 2))
        faults = ends[0] + np.linspace(0, 1, 50)[:, None] * (ends[1] - ends[0])
        return (
            places,
            built - built.min(),
            np.r_[faults.reshape(-1, 2), rng.uniform(-half - 100, half + 100, (400, 2))],
            towns,
        )

    @cached_property
    def _magnitudes(self) -> Floats:
        return np.arange(5 + _BIN / 2, self.largest + _BIN, _BIN)

    @cached_property
    def tree(self) -> tuple[Floats, Floats, Floats]:
        """The 81 branches' weights, their yearly rates by magnitude, and their shifts of the log median."""
        choices = np.array(list(itertools.product((-1, 0, 1), repeat=4)))
        activity, b_value, top, shift = (self.spread * choices * [0.4, 0.12, 0.3, self.median_sd]).T[
            ..., None
        ]
        shares = 10 ** (-(1 + b_value) * self._magnitudes)
        shares *= np.clip((self.largest + top - self._magnitudes) / _BIN + 0.5, 0, 1)
        return np.where(choices, 0.25, 0.5).prod(axis=1), np.exp(activity) * self._rates(shares), shift[:, 0]

    def _rates(self, shares: Floats) -> Floats:
        return self.quakes_a_year * shares / shares.sum(axis=1, keepdims=True)

    def _log_medians(self, magnitudes: Floats, epicentres: Floats) -> Floats:
        """By earthquake and station. A large rupture is near to a wide area."""
        apart = np.linalg.norm(epicentres[:, None] - self._layout[0], axis=2)
        size = magnitudes[:, None] - 6
        distances = np.hypot(np.maximum(apart - 6 * np.exp(1.1 * size), 0), 8)
        return (
            -1.55
            + 0.85 * size
            - 0.09 * size**2
            - self.attenuation * np.log(distances / 10)
            - 0.002 * distances
        )

    @cached_property
    def ensemble(self) -> dict[str, Any]:
        """As a request has it."""
        (weights, rates, shifts), sources = self.tree, self._layout[2]
        curves = np.empty((self.stations, len(weights), len(self.levels)))
        medians = np.array(
            [self._log_medians(np.full(len(sources), size), sources) for size in self._magnitudes]
        )
        for shift in np.unique(shifts):
            scores = (medians[..., None] + shift - np.log(self.levels)) / np.hypot(
                self.event_sd, self.within_sd
            )
            chances = special.ndtr(scores).mean(axis=1)
            curves[:, shifts == shift] = np.einsum("bm,msl->sbl", rates[shifts == shift], chances)
        sites = [
            {"id": f"S{number}", "lon": lon, "lat": lat, "curves": own.tolist()}
            for number, ((lon, lat), own) in enumerate(zip(self.places.tolist(), curves, strict=True))
        ]
        described = {"quantity": "annual_rate"} | self.measure
        return described | {"levels": self.levels.tolist(), "weights": weights.tolist(), "sites": sites}

    @cached_property
    def totals(self) -> Floats:
        """Each branch's rate at the threshold, summed over the stations."""
        return np.array([site["curves"] for site in self.ensemble["sites"]]).sum(axis=0)[
            :, len(self.levels) // 2
        ]

    @cached_property
    def mean_alone(self) -> dict[str, Any]:
        """The same model, as one that publishes no uncertainty."""
        return self.ensemble | {"mean_only": True}

    @property
    def places(self) -> Floats:
        return self._layout[0] / _KM_A_DEGREE

    @property
    def first_years(self) -> Ints:
        return LAST_YEAR + 1 - self.years + self._layout[1]

    @cached_property
    def _neighbours(self) -> Floats:
        places = self._layout[0]
        return np.linalg.cholesky(np.exp(-np.linalg.norm(places[:, None] - places, axis=2) / _NEIGHBOURS_KM))

    def quakes(
        self, rng: np.random.Generator, branch: int, years: int, *, factor: float = 1, real: bool = True
    ) -> Quakes:
        """Unless they are `real`, they are as an engine draws them: no aftershocks, and no lasting terms."""
        _, rates, shifts = self.tree
        magnitudes = np.repeat(self._magnitudes, rng.poisson(years * factor * rates[branch]))
        times, epicentres = (
            rng.uniform(0, years, len(magnitudes)),
            rng.choice(self._layout[2], len(magnitudes)),
        )
        if real and self.aftershocks:
            # The largest is about 1.2 units smaller (Båth), and they die away as 1/t (Omori).
            main = np.repeat(np.arange(len(times)), rng.poisson(10 ** (magnitudes - 6.2)))
            sizes = np.minimum(5 + rng.exponential(1 / np.log(10), len(main)), magnitudes[main])
            moved = rng.normal(size=(len(main), 2)) * 4 * np.exp(1.1 * (magnitudes[main, None] - 6))
            times = np.r_[times, times[main] + 10 ** rng.uniform(-4, 0.5, len(main))]
            magnitudes, epicentres = np.r_[magnitudes, sizes], np.r_[epicentres, epicentres[main] + moved]
        lasting = self.site_sd if real else 0
        own, of_towns = rng.normal(0, lasting, (2, self.stations))
        logs = self._log_medians(magnitudes, epicentres) + shifts[branch]
        logs += np.sqrt(1 - self.town_share) * own + np.sqrt(self.town_share) * of_towns[self._layout[3]]
        logs += np.sqrt(self.within_sd**2 - lasting**2) * rng.normal(size=logs.shape) @ self._neighbours.T
        logs += rng.normal(0, self.event_sd, (len(logs), 1))
        return Quakes(times[times < years], np.exp(logs[times < years]))

    def history(
        self, rng: np.random.Generator, factor: float = 1, branch: int | None = None
    ) -> list[dict[str, Any]]:
        """A series of peaks. Nature is a branch, drawn by its weight, at `factor` times its rate."""
        branch = rng.choice(len(self.tree[0]), p=self.tree[0]) if branch is None else branch
        quakes = self.quakes(rng, branch, self.years, factor=factor)
        years = LAST_YEAR + 1 - self.years + quakes.times.astype(int)
        recorded = np.argwhere((quakes.shaking > self.levels[2]) & (years[:, None] >= self.first_years))
        return [
            {
                "site": f"S{site}",
                "year": int(years[quake]),
                "value": min(float(quakes.shaking[quake, site]), self.most),
                "event": f"E{quake}",
            }
            for quake, site in recorded.tolist()
        ]

    def operating(self) -> list[dict[str, Any]]:
        return [
            {"site": f"S{site}", "start": first, "end": LAST_YEAR}
            for site, first in enumerate(self.first_years.tolist())
        ]

    def as_series(self, series: list[dict[str, Any]]) -> dict[str, Any]:
        return {"series": series, "operating": self.operating(), "unit": self.measure["unit"]}

    def counts(self, series: list[dict[str, Any]]) -> list[dict[str, Any]]:
        seen = [
            site
            for site, _ in {(peak["site"], peak["year"]) for peak in series if peak["value"] > self.threshold}
        ]
        return [
            {
                "site": row["site"],
                "exceedances": seen.count(row["site"]),
                "years": row["end"] + 1 - row["start"],
            }
            for row in self.operating()
        ]

    def fields(self, years: int, least: float) -> dict[str, bytes]:
        """Files in OpenQuake's layout, with `years` simulated for each branch and values from `least` up."""
        rng, events, values = np.random.default_rng(self.seed), [], []
        for branch in range(len(self.tree[0])):
            shaking = self.quakes(rng, branch, years, real=False).shaking
            shaking = shaking[shaking.max(axis=1) >= least]
            first = len(events)
            events += [f"{first + quake},{branch}\n" for quake in range(len(shaking))]
            values += [
                f"{first + quake},{shaking[quake, site]:.5E},{site}\n"
                for quake, site in np.argwhere(shaking >= least).tolist()
            ]
        mesh = [f"{site},{lon},{lat}\n" for site, (lon, lat) in enumerate(self.places.tolist())]
        return {
            "gmf-data.csv": "".join(["event_id,gmv_PGA,site_id\n", *values]).encode(),
            "events.csv": "".join(["event_id,rlz_id\n", *events]).encode(),
            "sitemesh.csv": "".join(["site_id,lon,lat\n", *mesh]).encode(),
        }
