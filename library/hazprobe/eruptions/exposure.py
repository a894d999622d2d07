"""The sufficient statistics of a group of volcanoes.

A volcano's exposure is e = Σ_j Δ_j π_j, in years. Within a group it is written
e = fixed + slope × U, where U = Σ_j window_j π_j runs over the uncertain periods. The
likelihood then needs one axis for a group, however many periods are uncertain.
"""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from hazprobe.arrays import Bools, Floats, Ints
from hazprobe.errors import InputError
from hazprobe.eruptions.counts import Counts
from hazprobe.eruptions.priors import Fixed, Priors
from hazprobe.quadrature import gauss_rule


class Terms(NamedTuple):
    """Terms of a sum over volcanoes, on the first axis; the other axes are those of U."""

    exposure: Floats
    volcanoes: Floats
    eruptions: Floats


class GroupTerms(NamedTuple):
    """The terms of the volcanoes that are certainly active, and of those that may be inactive."""

    active: Terms
    quiet: Terms


@dataclass(frozen=True)
class Exposures:
    """Volcanoes merged by exposure, with the eruptions of all that were merged. Each is (exposures,)."""

    fixed: Floats
    slope: Floats
    volcanoes: Floats
    eruptions: Floats

    def terms(self, uncertain: Floats, order: int) -> Terms:
        """The terms at each U in `uncertain`: exact, or Gauss rules in log e where those are fewer.

        Volcanoes and eruptions each have a rule of at most `order` nodes, which errs by about exp(-`order`).
        """
        weights = [column for column in (self.volcanoes, self.eruptions) if column.any()]
        if len(self.fixed) > order:
            # The summands are analytic within π/2 of the real log e, so each node gains 2 asinh(π/range).
            log_range = np.ptp(self._logs(np.array([uncertain.min(), uncertain.max()])), axis=1).max()
            order = min(order, 1 + int(order / 2 / np.arcsinh(np.pi / (log_range + 1e-9))))
        if len(self.fixed) <= order * len(weights):
            column = (-1, *[1] * uncertain.ndim)
            exposure = self.fixed.reshape(column) + self.slope.reshape(column) * uncertain
            return Terms(exposure, self.volcanoes.reshape(column), self.eruptions.reshape(column))
        batches = np.array_split(
            uncertain.ravel(), min(uncertain.size, 1 + uncertain.size * len(self.fixed) // 2**15)
        )
        rules = np.concatenate([self._rules(batch, weights, order) for batch in batches], axis=-1)
        return Terms(*rules.reshape(3, -1, *uncertain.shape))

    def _logs(self, uncertain: Floats) -> Floats:
        return np.log(np.maximum(self.fixed + self.slope * uncertain[:, None], 1e-300))

    def _rules(self, uncertain: Floats, weights: list[Floats], order: int) -> Floats:
        log_exposure = self._logs(uncertain)
        rules = np.zeros((3, len(weights), order, len(uncertain)))
        for index, column in enumerate(weights):
            nodes, node_weights = gauss_rule(log_exposure, column, order)
            rules[0, index], rules[1 + index, index] = np.exp(nodes.T), node_weights.T
        return rules


@dataclass(frozen=True)
class GroupStatistics:
    """All that the likelihood keeps of the volcanoes that share their recording probabilities."""

    periods: Ints
    """The uncertain periods in which the group was observed."""
    window: Floats
    """Each of those periods' factor in U. With one period it is 1, so that U is π."""
    period_eruptions: Floats
    """The group's recorded eruptions X_j in each of those periods."""
    active: Exposures
    """Volcanoes that are certainly active."""
    quiet: Exposures
    """The volcanoes that may be inactive."""

    def terms(self, uncertain: Floats, order: int) -> GroupTerms:
        """Return the terms of the active and the quiet volcanoes, as `Exposures.terms` does."""
        return GroupTerms(self.active.terms(uncertain, order), self.quiet.terms(uncertain, order))

    @property
    def recording_key(self) -> tuple[bytes, ...]:
        """A key that is equal for groups whose U has the same weight."""
        return self.periods.tobytes(), self.window.tobytes(), self.period_eruptions.tobytes()

    @property
    def key(self) -> tuple[bytes, ...]:
        """A key that is equal for groups that the model cannot tell apart."""
        columns = *vars(self.active).values(), *vars(self.quiet).values()
        return *self.recording_key, *(column.tobytes() for column in columns)


class Classes(NamedTuple):
    """Groups that are alike, so that one can be computed for all. Most countries have few volcanoes."""

    of_group: list[int]
    first_groups: list[int]
    sizes: list[int]

    @classmethod
    def by(cls, keys: Iterable[Hashable]) -> Self:
        """Put groups with equal keys in one class.

        >>> Classes.by("abba")
        Classes(of_group=[0, 1, 1, 0], first_groups=[0, 1], sizes=[2, 2])
        """
        numbers: dict[Hashable, int] = {}
        of_group = [numbers.setdefault(key, len(numbers)) for key in keys]
        return cls(
            of_group, [*map(of_group.index, numbers.values())], [*map(of_group.count, numbers.values())]
        )


@dataclass(frozen=True)
class RowExposures:
    """Each row's exposure, as `fixed` + `slope` × its group's U."""

    counts: Counts
    fixed: Floats
    slope: Floats
    certainly_active: Bools
    windows: Floats
    """(groups, periods): the factors of U, 0 for a period that is fixed or that the group never saw."""

    def groups(self, chosen: Bools | None = None) -> list[GroupStatistics]:
        """The statistics of every group, from the `chosen` rows or from all."""
        informative = (self.fixed > 0) | (self.slope > 0) if chosen is None else chosen
        volcanoes = self.counts.volcanoes.astype(float)
        eruptions = volcanoes * self.counts.totals

        def merged(rows: Bools) -> Exposures:
            distinct, index = np.unique(self.fixed[rows] + 1j * self.slope[rows], return_inverse=True)
            sums = (np.bincount(index, column[rows]).astype(float) for column in (volcanoes, eruptions))
            return Exposures(distinct.real, distinct.imag, *sums)

        groups = []
        for index, window in enumerate(self.windows):
            rows, periods = informative & (self.counts.group == index), np.flatnonzero(window)
            by_period = volcanoes[rows] @ self.counts.eruptions[rows][:, periods]
            active, quiet = merged(rows & self.certainly_active), merged(rows & ~self.certainly_active)
            groups.append(GroupStatistics(periods, window[periods], by_period, active, quiet))
        return groups


def row_exposures(counts: Counts, priors: Priors) -> RowExposures:
    """Write each row's e = Σ_j Δ_j π_j as fixed + slope × U, in years.

    With one uncertain period U is π and the slope is Δ. With several, window_j is the group's longest
    Δ_j, and the slope is the row's Δ_j over that. Raises `InputError` where this differs between periods.
    """
    uncertain_years = np.zeros(counts.years.shape)
    uncertain_years[:, priors.uncertain_periods] = counts.years[:, priors.uncertain_periods]
    windows = np.zeros((counts.groups, counts.years.shape[1]))
    np.maximum.at(windows, counts.group, uncertain_years)
    windows = np.where((windows > 0).sum(axis=1, keepdims=True) == 1, np.sign(windows), windows)
    row_windows = windows[counts.group]
    slope = uncertain_years.sum(axis=1) / np.maximum(row_windows.sum(axis=1), 1e-300)
    unlike = np.abs(slope[:, None] * row_windows - uncertain_years) > 1e-9 * uncertain_years
    if unlike.any():
        raise InputError.at(
            f"counts[{unlike.any(axis=1).argmax()}].years_observed",
            "with several uncertain recordings, the rows of a group must share their years_observed in those "
            "periods, or have them in proportion. Fix all but one recording, or put rows with different "
            "windows in groups of their own and set recording_by_group",
        )
    return RowExposures(
        counts=counts,
        fixed=counts.years @ priors.fixed_recording + counts.outside_years,
        slope=slope,
        certainly_active=(counts.totals > 0) | counts.known_active | (priors.active_share == Fixed(1)),
        windows=windows,
    )
