"""A request's dates, as the tests of steady rates take them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hazprobe.eruptions.steadiness import Clock, Dates
from hazprobe.processes.eruptions.models.counts import CountRow
from hazprobe.processes.eruptions.models.requests import EruptionModel


@dataclass
class DatedRows:
    """Of these rows, those that have dates, and whose years of observation can be placed in time."""

    request: EruptionModel
    rows: Sequence[CountRow]

    def __post_init__(self) -> None:
        periods = self.request.periods
        self.in_order = sorted(range(len(periods)), key=lambda index: periods[index].start)
        recording = self.request.core_priors().fixed_recording
        anchors = [index for index in self.in_order if index in self.request.anchors()]
        self.known = [index for index in anchors if recording[index]] or anchors[-1:]
        """The periods whose recording is fixed, or else the last in which it is bounded at 0.5 or more."""
        self._weights = recording.copy()
        self._weights[self.request.core_priors().uncertain_periods] = recording.max() or 1
        self._events = np.reshape(
            [
                (number, year, first_year)
                for number, row in enumerate(self.rows)
                if row.event_years and (first_year := self.first_year(row)) is not None
                for year in row.event_years
            ],
            (-1, 3),
        )

    def first_year(self, row: CountRow) -> float | None:
        """A catalogue's short records run to the end. Any other's years could lie anywhere in a period."""
        periods = [self.request.periods[index] for index in self.in_order]
        if row.years_observed is None:
            return periods[0].start
        observed = [row.years_observed[index] for index in self.in_order]
        first = next(index for index, years in enumerate(observed) if years)
        whole_from = first + (self.request.catalogue is not None)
        if observed[whole_from:] != [period.years for period in periods[whole_from:]]:
            return None
        return periods[first].end + 1 - observed[first]

    def dates(self, indices: Sequence[int]) -> Dates:
        """In these periods, which are in order. An uncertain recording counts as the best known one."""
        periods = [self.request.periods[index] for index in indices]
        starts, ends = np.array([(period.start, period.end + 1) for period in periods], float).T
        years = self._events[:, 1:2]
        volcano, year, first_year = self._events[((starts <= years) & (years < ends)).any(axis=1)].T
        return Dates(
            Clock.of(starts, ends, self._weights[list(indices)]),
            np.unique(volcano, return_inverse=True)[1],
            np.floor(year),
            np.maximum(first_year, starts[0]),
        )
