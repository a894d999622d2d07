"""Data sets from the posterior predictive distribution, and what is compared [RSC15, section 4.4]."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from hazprobe.arrays import Floats, Ints
from hazprobe.eruptions.checks.simulation import Dataset, Design, Truth, simulate
from hazprobe.eruptions.draws import weighted_draws
from hazprobe.eruptions.posterior import Posterior
from hazprobe.significance.tails import Tails

_DRAWS_A_REPLICATE = 4
_LEAST_DRAWS = 1000


def replicates(
    posterior: Posterior, design: Design, count: int, generator: np.random.Generator
) -> Iterator[Dataset]:
    """Yield data sets, each with parameters from the posterior and a wholly new set of volcanoes."""
    draws, weights = weighted_draws(posterior, max(_DRAWS_A_REPLICATE * count, _LEAST_DRAWS), generator)
    below = weights.cumsum()
    # Systematic resampling, which takes no draw twice unless its weight calls for that.
    chosen = np.searchsorted(below, below[-1] * (np.arange(count) + generator.random()) / count)
    for index in chosen:
        yield simulate(design, Truth(*(axis[index] for axis in draws)), generator)


class MostActive(NamedTuple):
    row: int
    eruptions: Ints


def most_active(dataset: Dataset) -> MostActive:
    """The volcano with the most recorded eruptions. A tie goes to the first row."""
    totals = dataset.eruptions.sum(axis=1)
    tied = np.flatnonzero(totals == totals.max())
    first = tied[dataset.row[tied].argmin()]
    return MostActive(int(dataset.row[first]), dataset.eruptions[first])


def event_times(
    eruptions: Ints, starts: Floats, years: Floats, most: int, generator: np.random.Generator
) -> Floats:
    """Draw at most `most` event times. A Poisson process spreads them uniformly over each window."""
    if eruptions.sum() > most:
        eruptions = generator.multinomial(most, eruptions / eruptions.sum())
    period = np.repeat(np.arange(len(eruptions)), eruptions)
    return np.sort(starts[period] + years[period] * generator.random(len(period)))


@dataclass(frozen=True)
class Statistics:
    """Functions of a data set, the same for the data and for every replicate."""

    exposure: Floats
    """(rows, periods): years observed times the posterior mean of the recording probability."""

    @classmethod
    def of(cls, posterior: Posterior, design: Design) -> Self:
        recording = np.array([[margin.mean for margin in group] for group in posterior.recording])
        return cls(design.years * recording[design.group])

    def __call__(self, dataset: Dataset) -> dict[str, float]:
        exposure, totals = self.exposure[dataset.row], dataset.eruptions.sum(axis=1).astype(float)
        found = {
            "quiet_volcanoes": float(dataset.volcanoes[totals == 0].sum()),
            "largest_count": float(totals.max()),
            "dispersion": _dispersion(totals, exposure.sum(axis=1), dataset.volcanoes),
        }
        if exposure.shape[1] > 1:
            erupted = totals > 0
            found["period_split"] = _split(
                dataset.eruptions[erupted], exposure[erupted], dataset.volcanoes[erupted]
            )
        return found


def _dispersion(totals: Floats, exposure: Floats, volcanoes: Ints) -> float:
    """Pearson's χ² a degree of freedom, against one rate for all. With equal exposures: variance/mean."""
    if not totals.any():
        return 0.0
    seen = exposure > 0
    expected = exposure[seen] * (volcanoes @ totals) / (volcanoes @ exposure)
    chi_square = volcanoes[seen] @ ((totals[seen] - expected) ** 2 / expected)
    return float(chi_square / max(volcanoes[seen].sum() - 1, 1))


def _split(eruptions: Ints, exposure: Floats, volcanoes: Ints) -> float:
    """Pearson's χ² a degree of freedom, against each volcano's total spread in proportion to exposure."""
    seen = exposure > 0
    expected = exposure * (eruptions.sum(axis=1) / exposure.sum(axis=1))[:, None]
    chi_square = volcanoes @ ((eruptions - expected) ** 2 / np.where(seen, expected, 1)).sum(axis=1)
    return float(chi_square / max(volcanoes @ (seen.sum(axis=1) - 1), 1))


def sampled_tails(observed: float, replicated: Floats) -> Tails:
    """The data count as one of the sample, so that neither tail is 0. Values equal up to rounding tie.

    >>> sampled_tails(2.0, np.array([0.0, 1.0, 2.0]))
    Tails(at_least=0.5, at_most=1.0)
    """
    slack = 1e-12 * abs(observed)
    sides = replicated >= observed - slack, replicated <= observed + slack
    return Tails(*((int(side.sum()) + 1) / (len(replicated) + 1) for side in sides))
