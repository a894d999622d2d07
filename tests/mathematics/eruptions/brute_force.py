"""An independent route to the posterior: scipy's distributions on one dense grid over all free parameters.

It works volcano by volcano, in the parameters' own units, and shares no code with hazprobe.
"""

import numpy as np
from scipy import stats

from hazprobe.eruptions.counts import Counts
from hazprobe.eruptions.priors import Beta, Fixed, LogUniform, Priors, Uniform
from hazprobe.processes.examples import TABLE_1

PAPER_PRIORS = Priors(Uniform(0, 1), Uniform(0.001, 0.01), Uniform(0.1, 2), (Uniform(0, 0.9), Fixed(0.9)))
DEFAULT_PRIORS = Priors(Uniform(0, 1), LogUniform(1e-6, 100), LogUniform(0.1, 10), PAPER_PRIORS.recording)


def table(eruptions, years, volcanoes=None, group=None):
    volcanoes = np.ones(len(eruptions), int) if volcanoes is None else np.array(volcanoes)
    group = None if group is None else np.array(group)
    return Counts.of(np.array(eruptions), np.array(years, float), volcanoes, group)


def table_1(times=1):
    rows = TABLE_1["counts"]
    return table([row["eruptions"] for row in rows], [200, 211], [times * row["volcanoes"] for row in rows])


def _axis(prior, nodes, upper):
    if isinstance(prior, Fixed):
        return np.array([prior.value], float), np.ones(1)
    x, w = np.polynomial.legendre.leggauss(nodes)
    forward, back = (np.log, np.exp) if isinstance(prior, LogUniform) else (float, np.array)
    low, high = forward(prior.low), forward(prior.high if upper is None else upper)
    values = back(low + (high - low) * (x + 1) / 2)
    weights = w / 2 * (high - low) / (forward(prior.high) - low)
    return values, weights * stats.beta.pdf(values, prior.a, prior.b) if isinstance(prior, Beta) else weights


class Grid:
    """Axes: active_share, mean_rate, rate_cv, then each group's recordings. `below` cuts one axis short."""

    def __init__(self, counts, priors, nodes, below=(None, None)):
        self.arguments = counts, priors, nodes
        self.counts = counts
        listed = [priors.active_share, priors.mean_rate, priors.rate_cv, *priors.recording * counts.groups]
        sizes = np.broadcast_to(nodes, len(listed))
        axes = [_axis(p, sizes[i], below[1] if i == below[0] else None) for i, p in enumerate(listed)]
        self.values = np.ix_(*(values for values, _ in axes))
        self.share, mean, cv = self.values[:3]
        self.alpha, self.beta = cv**-2, cv**-2 / mean
        log_mass = sum(np.log(weights) for weights in np.ix_(*(weights for _, weights in axes)))
        for row, volcanoes in enumerate(counts.volcanoes):
            log_mass = log_mass + volcanoes * np.log(self._probability(row))
        self.log_evidence = log_mass.max() + np.log(np.exp(log_mass - log_mass.max()).sum())
        self.mass = np.exp(log_mass - self.log_evidence)

    def _exposures(self, row):
        periods = self.counts.years.shape[1]
        recording = self.values[3 + periods * self.counts.group[row] :][:periods]
        return [years * pi for years, pi in zip(self.counts.years[row], recording, strict=True)]

    def _probability(self, row):
        """A negative binomial total, split between the periods by a chain of binomials."""
        exposures, left = self._exposures(row), self.counts.eruptions[row].sum()
        active = stats.nbinom.pmf(left, self.alpha, self.beta / (self.beta + sum(exposures)))
        for period, count in enumerate(self.counts.eruptions[row][:-1]):
            active = active * stats.binom.pmf(count, left, exposures[period] / sum(exposures[period:]))
            left -= count
        return self.share * active + (1 - self.share) * (not self.counts.eruptions[row].any())

    def mean(self, values):
        return float((self.mass * values).sum())

    def moments(self, axis):
        mean = self.mean(self.values[axis])
        return mean, np.sqrt(self.mean((self.values[axis] - mean) ** 2))

    def probability_below(self, axis, value):
        return np.exp(Grid(*self.arguments, below=(axis, value)).log_evidence - self.log_evidence)

    def volcano(self, row):
        """At each node: the chance that the row's volcano is active, and its Gamma's shape and rate if so."""
        total = self.counts.eruptions[row].sum()
        active = 1.0 if total else 1 - (1 - self.share) / self._probability(row)
        return active, self.alpha + total, self.beta + sum(self._exposures(row))
