"""A mixture of Gamma distributions: the form of every volcano's posterior rate [RSC15, eq. 10]."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from hazprobe.arrays import Floats, Ints
from hazprobe.errors import ComputationError

_LOG_SMALLEST_RATE = -690.0
_LOG_LARGEST_RATE = 100.0
_LARGEST_SHAPE = 1e10
_MOST_STEPS = 200


@dataclass(frozen=True)
class GammaMixture:
    """F(λ) = Σ_i w_i P(α_i, λ/b_i), with P the regularised incomplete gamma function. λ is per year."""

    weights: Floats
    """They sum to 1. A few may be slightly negative."""
    shapes: Floats
    log_scales: Floats

    @classmethod
    def compressed(cls, weights: Floats, log_means: Floats, lines: Ints, shapes: Floats, step: float) -> Self:
        """Few components in place of many. Component i has the shape `shapes[lines[i]]`.

        A line's components move to a grid of log means, `step` of the Gamma's own width apart, with
        the weights of cubic interpolation, which keep three moments.
        """
        shapes = np.minimum(shapes, _LARGEST_SHAPE)
        gaps = step / np.sqrt(np.maximum(shapes, 1))
        lows, highs = np.full(len(shapes), np.inf), np.full(len(shapes), -np.inf)
        np.minimum.at(lows, lines, log_means)
        np.maximum.at(highs, lines, log_means)
        sizes = ((highs - lows) / gaps).astype(np.int64) + 4
        if sizes.sum() < len(weights):
            firsts = np.cumsum(sizes) - sizes
            position = (log_means - lows[lines]) / gaps[lines]
            cells = position.astype(np.int64)
            part = position - cells
            cells += firsts[lines]
            inner, outer = weights * (part + 1) * (part - 2) / 2, weights * part * (part - 1) / 6
            spread = (outer * (2 - part), inner * (part - 1), -inner * part, outer * (part + 1))
            weights = np.sum([np.bincount(cells + k, w, sizes.sum()) for k, w in enumerate(spread)], axis=0)
            lines = np.repeat(np.arange(len(shapes)), sizes)
            log_means = lows[lines] + gaps[lines] * (np.arange(len(lines)) - firsts[lines] - 1)
        return cls(weights / weights.sum(), shapes[lines], log_means - np.log(shapes)[lines])

    def cdf(self, rates: Floats) -> Floats:
        """Return the distribution function F at each of `rates`."""
        below = special.gammainc(self.shapes, rates[:, None] * np.exp(-self.log_scales)) @ self.weights
        return np.clip(below, 0, 1)

    def quantile(self, probabilities: Floats) -> Floats:
        """The rates at which F reaches `probabilities`, of shape (probabilities,).

        It applies Newton's method to log(-log(1 - F)) against log rate, nearly straight in both tails.
        """
        probabilities, places = np.unique(probabilities.round(15), return_inverse=True)
        probabilities = np.clip(probabilities, 1e-15, 1 - 1e-15)
        means = self.shapes * np.exp(self.log_scales)
        mean = self.weights @ means
        square_cv = self.weights @ ((means / mean - 1) ** 2 + (means / mean) ** 2 / self.shapes)
        shape = 1 / float(np.clip(square_cv, 1e-12, 10))
        guess = special.gammaincinv(shape, probabilities) * mean / shape
        log_rates = np.log(np.maximum(guess, 1e-300))
        low, high = np.full_like(guess, _LOG_SMALLEST_RATE), np.full_like(guess, _LOG_LARGEST_RATE)
        targets, log_norms = np.log(-np.log1p(-probabilities)), special.gammaln(self.shapes)
        unsolved = np.arange(len(guess))
        for step in range(_MOST_STEPS):
            at = log_rates[unsolved]
            log_x = np.minimum(at[:, None] - self.log_scales, 600)
            x = np.exp(log_x)
            below = np.clip(special.gammainc(self.shapes, x) @ self.weights, 1e-300, 1 - 1e-16)
            density = np.exp(self.shapes * log_x - x - log_norms) @ self.weights
            hazard = -np.log1p(-below)
            miss = np.log(hazard) - targets[unsolved]
            low[unsolved], high[unsolved] = (
                np.where(miss < 0, at, low[unsolved]),
                np.where(miss < 0, high[unsolved], at),
            )
            newton = at - miss * hazard * (1 - below) / np.maximum(density, 1e-290)
            # Newton can cycle on a lumpy mixture, so every other late step bisects.
            sound = (newton >= low[unsolved]) & (newton <= high[unsolved]) & (step < 8 or step % 2 == 0)
            log_rates[unsolved] = np.where(sound, newton, (low[unsolved] + high[unsolved]) / 2)
            close = sound & (np.abs(miss) < 1e-3) & (np.abs(newton - at) < 1e-3)
            unsolved = unsolved[~close & (high[unsolved] - low[unsolved] > 1e-10)]
            if not len(unsolved):
                return np.where(log_rates > _LOG_SMALLEST_RATE + 1, np.exp(log_rates), 0)[places]
        raise ComputationError("the search for a quantile of a volcano's rate did not converge")
