"""The density of U = Σ window_j π_j under the recordings' factors, prior(π_j) π_j^X_j.

It spans thousands of e-folds, and an FFT keeps only about 28 of them. But tilting commutes with
convolution: with every factor times exp(-t window_j π_j) and normalised by Z_j(t),

    density(U) = tilted density(U) exp(t U) Π_j Z_j(t).

So each of several tilts gives a plain bump, on a lattice of its own, and the bumps overlap.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import fft

from hazprobe.arrays import Floats
from hazprobe.eruptions.integration.margins import Margin
from hazprobe.eruptions.integration.scales import Scale
from hazprobe.eruptions.integration.tilting import interpolate_rows, tilted

_FFT_NOISE = 1e-12
_MOST_SHARPENING = 0.01


def _sharpened(masses: Floats, excess_variance: Floats) -> Floats:
    """Take out the variance, in cells², that binning added (Sheppard's correction), except at cliffs."""
    blur = excess_variance / 2 * np.diff(masses, 2, prepend=0, append=0)
    most = _MOST_SHARPENING * np.abs(masses)
    return masses - np.clip(blur, -most, most)


class TiltedConvolution:
    """The law of U on `points` lattice points, a row for each falling tilt, from `cells` cells a factor."""

    def __init__(
        self, factors: Sequence[Scale], window: Floats, tilts: Floats, points: int, cells: int
    ) -> None:
        self.window, self.tilts = window, tilts
        self.parts = [
            tilted(f, tilts * years, cells=cells, depth=22) for f, years in zip(factors, window, strict=True)
        ]
        lows = window[:, None] * np.array([part.scale.value(part.low) for part in self.parts])
        highs = window[:, None] * np.array([part.scale.value(part.high) for part in self.parts])
        means = window[:, None] * np.array([part.mean for part in self.parts])
        self.step = (highs - lows).sum(axis=0)[:, None] / (points - len(factors) - 1)
        edges = self.step * np.arange(int(((highs - lows) / self.step.T).max()) + 3)
        rows = zip(self.parts, lows, window, strict=True)
        masses = np.array([np.diff(part.cdf((low[:, None] + edges) / years)) for part, low, years in rows])
        # Each lattice is placed by its mean, so that a factor narrower than a cell is not displaced.
        indices = np.arange(masses.shape[-1])
        centres = masses @ indices
        self.origins = means - centres * self.step.T
        self.spectra = fft.rfft(masses, points)
        binned = np.vecdot(masses, (indices - centres[..., None]) ** 2).sum(axis=0)[:, None]
        exact = (window**2 @ np.array([part.variance for part in self.parts]))[:, None] / self.step**2
        self.masses = _sharpened(fft.irfft(self.spectra.prod(axis=0), points), binned - exact)
        self.values = self.origins.sum(axis=0)[:, None] + self.step * np.arange(points)
        self.means = means.sum(axis=0)
        self.log_totals = np.sum([part.log_total for part in self.parts], axis=0)

    def _partition_of_unity(self) -> Floats:
        """Each tilt's weight at its lattice points: 1 at its own mean, and 0 at its neighbours'.

        It is smooth, since a kink between two points would show in the lattice's sums.
        """
        position = np.interp(self.values, self.means, np.arange(len(self.means)))
        hats: Floats = np.maximum(1 - np.abs(position - np.arange(len(self.means))[:, None]), 0)
        return hats**2 * (3 - 2 * hats)

    def log_density(self, least: float, most: float) -> tuple[Floats, Floats]:
        """Values of U, and the untilted convolution at each. The lattice blurs the very ends of the range."""
        blur = self.step * (len(self.parts) + 1) / 2
        inside = (self.values > least + blur) & (self.values < most - blur)
        sound = (self._partition_of_unity() > 0.5) & inside & (self.masses > 1e4 * _FFT_NOISE)
        rows = np.nonzero(sound)[0]
        offsets = self.log_totals - np.log(self.step[:, 0])
        values = self.values[sound]
        return values, np.log(self.masses[sound]) + offsets[rows] + self.tilts[rows] * values

    def margins(self, log_rest: Callable[[Floats], Floats]) -> tuple[list[Margin], float]:
        """Each recording's margin, where the posterior is the factors times r(U) = exp(`log_rest`(U)).

        That of π_j is its own factor times ∫ r(window_j π_j + V) dV over the others' convolution.
        Also returns their total, which would be 1 if the Gauss rules over U were as fine as the lattice.
        """
        ratio = self._partition_of_unity() * (self.masses > _FFT_NOISE)
        rows, _ = used = np.nonzero(ratio)
        values = self.values[used]
        ratio[used] *= np.exp(log_rest(values) + self.tilts[rows] * values + self.log_totals[rows])
        conjugates = self.spectra.conj()
        # Running products from both ends leave out each factor in turn.
        before = np.concatenate([fft.rfft(ratio)[None], conjugates[:-1]]).cumprod(axis=0)
        before[:-1] *= conjugates[:0:-1].cumprod(axis=0)[::-1]
        margins = []
        for part, spectrum, years, origin in zip(self.parts, before, self.window, self.origins, strict=True):
            integrals = np.maximum(fft.irfft(spectrum, self.values.shape[1]), 0)
            positions = (years * part.values - origin[:, None]) / self.step
            margins.append(part.margin(part.masses * interpolate_rows(integrals, positions)))
        return margins, float(np.vdot(ratio, self.masses))
