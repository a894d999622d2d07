"""The model as a recipe for data [RSC15, section 4.4].

Volcano by volcano: A ~ Bernoulli(θ), γ ~ Gamma(α, β) and X_j ~ Poisson(Δ_j π_j A γ). Nothing is
integrated out, and nothing is borrowed from the likelihood, the integrator or the priors'
quantiles, so that an error in any of those cannot cancel here.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from hazprobe.arrays import Floats, Ints
from hazprobe.errors import ComputationError
from hazprobe.eruptions.counts import Counts
from hazprobe.eruptions.priors import Beta, Fixed, LogUniform, Prior, Priors, Uniform

_BATCH = 500_000
_WORTH_MERGING = 2_000
_MOST_ERUPTIONS = 1e15
"""A double holds every whole number up to this, even in a sum over the periods."""


class Truth(NamedTuple):
    """One value of each parameter."""

    active_share: float
    mean_rate: float
    rate_cv: float
    recording: Floats
    """The recording probabilities, as (groups, periods)."""


@dataclass(frozen=True)
class Design:
    """Who was watched, and for how long: a table of counts without its eruptions."""

    years: Floats
    """The years observed, as (rows, periods)."""
    volcanoes: Ints
    group: Ints
    groups: int

    @classmethod
    def of(cls, counts: Counts) -> Self:
        """Return the design of a real table of counts."""
        return cls(counts.years, counts.volcanoes, counts.group, counts.groups)

    def merged(self) -> Self:
        """One row for each group and window, sorted, so that the order of a user's rows is of no account."""
        distinct, places = np.unique(np.column_stack([self.group, self.years]), axis=0, return_inverse=True)
        volcanoes = np.bincount(places, self.volcanoes).astype(np.int64)
        return type(self)(distinct[:, 1:], volcanoes, distinct[:, 0].astype(np.int64), self.groups)


class Dataset(NamedTuple):
    """What the volcanoes of a design recorded. Each entry stands for `volcanoes` of them, in one `row`."""

    row: Ints
    eruptions: Ints
    """The recorded eruptions, as (entries, periods)."""
    volcanoes: Ints

    def counts(self, design: Design) -> Counts:
        """Return the data as counts to fit. Every row of the design has an entry, so no group is lost."""
        return Counts.of(self.eruptions, design.years[self.row], self.volcanoes, design.group[self.row])


def _draw(prior: Prior, size: int, generator: np.random.Generator) -> Floats:
    match prior:
        case Fixed():
            return np.full(size, prior.value, dtype=float)
        case Uniform():
            # Down from the upper bound, so that a lower bound of 0 is never drawn.
            return prior.high - generator.uniform(0, prior.high - prior.low, size)
        case LogUniform():
            return np.exp(generator.uniform(np.log(prior.low), np.log(prior.high), size))
        case Beta():
            return generator.beta(prior.a, prior.b, size)


def draw_truth(priors: Priors, groups: int, generator: np.random.Generator) -> Truth:
    """Each group has its own draw of each uncertain recording."""
    share, rate, cv = (
        _draw(prior, 1, generator).item() for prior in (priors.active_share, priors.mean_rate, priors.rate_cv)
    )
    return Truth(share, rate, cv, np.column_stack([_draw(p, groups, generator) for p in priors.recording]))


def _merged(row: Ints, eruptions: Ints) -> Dataset:
    """Equal records become one entry, where they are many and small enough to be packed in an integer."""
    columns = np.column_stack([row, eruptions])
    if len(row) < _WORTH_MERGING or np.log2(sizes := columns.max(axis=0) + 1).sum() > 62:
        return Dataset(row, eruptions, np.ones_like(row))
    keys, volcanoes = np.unique(np.ravel_multi_index(tuple(columns.T), sizes), return_counts=True)
    row, *by_period = np.unravel_index(keys, sizes)
    return Dataset(row, np.column_stack(by_period), volcanoes)


def simulate(design: Design, truth: Truth, generator: np.random.Generator) -> Dataset:
    """One data set. The time is in proportion to the active volcanoes."""
    shape, scale = truth.rate_cv**-2, truth.mean_rate * truth.rate_cv**2
    recorded_years = design.years * truth.recording[design.group]
    active_so_far = generator.binomial(design.volcanoes, truth.active_share).cumsum()
    quiet, batches = design.volcanoes.copy(), []
    for start in range(0, active_so_far[-1], _BATCH):
        in_batch = np.diff(np.clip(active_so_far, start, start + _BATCH), prepend=start)
        row = np.repeat(np.arange(len(quiet)), in_batch)
        means = generator.gamma(shape, scale, (len(row), 1)) * recorded_years[row]
        if means.max() > _MOST_ERUPTIONS / means.shape[1]:
            raise ComputationError(
                f"a simulated volcano erupts about {means.max():.1g} times, which is too often to count. "
                "Lower the upper bound of mean_rate or of rate_cv"
            )
        eruptions = generator.poisson(means)
        erupted = eruptions.any(axis=1)
        quiet -= np.bincount(row[erupted], minlength=len(quiet))
        batches.append(_merged(row[erupted], eruptions[erupted]))
    rows = np.flatnonzero(quiet)
    batches.append(Dataset(rows, np.zeros((len(rows), design.years.shape[1]), np.int64), quiet[rows]))
    return Dataset(*map(np.concatenate, zip(*batches, strict=True)))
