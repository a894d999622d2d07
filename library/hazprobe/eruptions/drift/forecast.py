"""Each volcano's present rate, and its eruptions to come, over draws of the shared parameters.

From the present rate, the count in years h_1, h_2, ... of the coming decades has the generating function

    P G_1 P G_2 ... 1,   where G_t = diag(exp(λ h_t (z − 1))),

which a Fourier transform turns into its probabilities.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy import fft, special

from hazprobe.arrays import Floats, Ints
from hazprobe.eruptions.drift.likelihood import DECADE, DriftModel, Shared
from hazprobe.eruptions.sampling import (
    LARGEST_ERROR,
    WARM_UP,
    checked_error,
    hamiltonian_states,
    laplace,
    standard_error,
)
from hazprobe.significance.tails import Tails

_DRAWS = (64, 128, 256, 512, 1024)
"""The chain goes on to the next length only if it is not yet accurate enough."""


class Window(NamedTuple):
    """A span of future years."""

    after: float
    """How long after the record's end it begins."""
    years: float

    def by_decade(self) -> Floats:
        ends = np.arange(0, self.after + self.years + DECADE, DECADE)
        return np.asarray(np.diff(np.clip(ends, self.after, self.after + self.years)))

    def most_eruptions(self, rates: Floats) -> int:
        """A count that even the highest rate does not reach."""
        mean = rates[-1] * self.years
        return fft.next_fast_len(int(mean + 8 * np.sqrt(mean)) + 16, real=True)


class Mixed:
    """A quantity's law at each of H histories, over D draws."""

    def __init__(self, values: Floats, draws: int, histories: int) -> None:
        self.values, self.masses = values, np.zeros((histories, len(values)))
        # (D, H), given each draw. The last is the chance of the lowest value.
        self.means, self.variances, self.lowest = np.zeros((3, draws, histories))

    def add(self, draw: int, masses: Floats) -> None:
        self.masses += masses / len(self.means)
        self.means[draw], self.lowest[draw] = masses @ self.values, masses[:, 0]
        self.variances[draw] = np.maximum(masses @ self.values**2 - self.means[draw] ** 2, 0)

    @property
    def mean(self) -> Floats:
        return np.asarray(self.means.mean(axis=0))

    @property
    def sd(self) -> Floats:
        return np.asarray(np.sqrt(self.variances.mean(axis=0) + self.means.var(axis=0)))

    def quantiles(self, probabilities: Sequence[float]) -> Floats:
        """Return the least values with these probabilities at or below them, as (H, probabilities)."""
        below = self.masses.cumsum(axis=1)
        return self.values.take(np.array([(below < each).sum(axis=1) for each in probabilities], np.int64).T)

    def smooth_quantiles(self, probabilities: Sequence[float]) -> Floats:
        """Return quantiles of rates. Each node's mass is spread over its cell, the lowest down to 0."""
        edges = np.r_[0, self.values * np.sqrt(self.values[1] / self.values[0])]
        return np.array([np.interp(probabilities, np.r_[0, each.cumsum()], edges) for each in self.masses])


def count_law(matrix: Floats, rates: Floats, window: Window) -> Floats:
    """(K, counts): the chance of each count in the window, given the present rate."""
    size, years = window.most_eruptions(rates), window.by_decade()
    exponents = np.outer(rates, np.exp(-2j * np.pi * np.arange(size // 2 + 1) / size) - 1)
    factors = {each: np.exp(each * exponents) for each in set(years.tolist())}
    generating = np.ones_like(exponents)
    for each in years[::-1].tolist():
        generating = (matrix @ (factors[each] * generating).view(float)).view(complex)
    return np.asarray(np.maximum(fft.irfft(generating, size), 0))


@dataclass(frozen=True)
class Coming:
    """The eruptions in one window."""

    counts: Mixed
    volcanoes: Ints
    """How many of the reported volcanoes have each history, as (H,)."""

    @property
    def total_means(self) -> Floats:
        """The mean total given each draw, as (D,). The volcanoes are independent given a draw."""
        return self.counts.means @ self.volcanoes

    @property
    def total_sd(self) -> float:
        return float(np.sqrt(self.counts.variances.mean(axis=0) @ self.volcanoes + self.total_means.var()))

    @property
    def any_probability(self) -> float:
        return float(-np.expm1(np.log(self.counts.lowest.clip(1e-300, 1)) @ self.volcanoes).mean())

    @property
    def chances(self) -> Floats:
        """The chance of at least one eruption for each history, as (H,)."""
        return np.asarray(np.minimum(self.counts.masses[:, 1:].sum(axis=1), 1))

    def total_tails(self, count: int) -> Tails:
        """Return the tails at `count` of the negative binomial with the total's mean and variance."""
        mean = self.total_means.mean()
        share = min(mean / self.total_sd**2, 1 - 1e-9)
        shape = mean * share / (1 - share)
        at_least = special.betainc(count, shape, 1 - share) if count else 1
        return Tails(float(at_least), float(special.betainc(shape, count + 1, share)))


@dataclass(frozen=True)
class Outlook:
    shared: Shared
    """The posterior draws of the shared parameters."""
    places: Ints
    """Each reported volcano's index among the H distinct histories."""
    rate: Mixed
    """The distribution of the rate in the last decade of the record."""
    coming: list[Coming]
    """The forecast for each window."""

    def errors(self) -> tuple[Floats, Floats]:
        """The standard errors of the mean rates, counts and totals; and the posterior sds of those."""
        pairs = [(each.means, each.sd) for each in (self.rate, *(each.counts for each in self.coming))]
        pairs += [(each.total_means[:, None], np.array([each.total_sd])) for each in self.coming]
        means, sds = map(np.hstack, zip(*pairs, strict=True))
        return standard_error(means[None]), sds


def _outlook(model: DriftModel, chain: Floats, reported: Ints, windows: Sequence[Window]) -> Outlook:
    histories, places, volcanoes = np.unique(
        model.of_volcano[reported], return_inverse=True, return_counts=True
    )
    rate = Mixed(model.rates, len(chain), len(histories))
    counts = [
        Mixed(np.arange(float(each.most_eruptions(model.rates))), len(chain), len(histories))
        for each in windows
    ]
    for draw, point in enumerate(chain):
        present, matrix = model.present(Shared.at(point))
        rate.add(draw, present[histories])
        for window, law in zip(windows, counts, strict=True):
            law.add(draw, present[histories] @ count_law(matrix, model.rates, window))
    return Outlook(Shared.at(chain), places, rate, [Coming(law, volcanoes) for law in counts])


def outlook(
    model: DriftModel, reported: Ints, windows: Sequence[Window], random: np.random.Generator
) -> tuple[Outlook, float]:
    """Return the outlook of the `reported` volcanoes and its error, or raise `ComputationError`."""
    normal = laplace(model.log_density, np.zeros(model.size))
    states = islice(hamiltonian_states(model.log_density, normal, random), WARM_UP, None)
    chain: list[Floats] = []
    for draws in _DRAWS:
        chain += islice(states, draws - len(chain))
        found = _outlook(model, np.array(chain), reported, windows)
        errors, sds = found.errors()
        if (errors <= LARGEST_ERROR * sds).all():
            break
    return found, checked_error(errors, sds)
