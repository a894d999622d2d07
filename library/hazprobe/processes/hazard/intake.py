"""From a flatfile and an inventory to counts of exceedances, with a reason for all that is left out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import compress
from math import floor
from typing import TypeVar, get_args

import numpy as np

from hazprobe.arrays import Bools, Floats
from hazprobe.errors import InputError
from hazprobe.ontology.declustering import dependent_events
from hazprobe.processes.hazard.counts import Count, Exceedance, chronicle_of, exceeds
from hazprobe.processes.hazard.models.intake import (
    RECORD_REASONS,
    STATION_REASONS,
    LeftOutStation,
    NetworkIntake,
    Obstacle,
    RecordIntake,
    RecordReason,
    StationIntake,
)
from hazprobe.processes.hazard.models.records import FlatfileRules
from hazprobe.processes.hazard.readers.flatfile import Flatfile
from hazprobe.processes.hazard.readers.record_checks import is_long_gap
from hazprobe.processes.hazard.roster import Roster
from hazprobe.wording import counted, listed

ReasonT = TypeVar("ReasonT")


def check_covers_window(flatfile: Flatfile, rules: FlatfileRules) -> None:
    """The years before a flatfile starts and after it stops would pass for quiet."""
    start, end = rules.window.start, rules.window.end
    years = {floor(time.year) for time in flatfile.times if start <= time.year < end + 1}
    span = f"records from {min(years)} to {max(years)} only" if years else "no record"
    gap = max(min(years) - start, end - max(years)) / (end + 1 - start) if years else 1
    if not years or is_long_gap(gap, len(years)):
        raise InputError.at(
            "records.window",
            f"is {start} to {end}, but {flatfile.table.name} has {span} within it, and the other years would "
            "pass for quiet. Narrow the window or, if they were quiet, add rows with the value 0 at its ends",
        )


def reasons_of_records(flatfile: Flatfile, roster: Roster, rules: FlatfileRules) -> list[RecordReason | None]:
    """None for a record that is used."""
    years = np.array([time.year for time in flatfile.times])
    stations = [roster.stations.get(key) for key in roster.record_keys]
    tests: dict[RecordReason, Iterable[object]] = {
        "outside_window": (years < rules.window.start) | (years >= rules.window.end + 1)
    }
    if rules.min_magnitude is not None or rules.decluster:
        (magnitudes,) = _source(flatfile, "decluster" if rules.decluster else "min_magnitude", "magnitude")
        tests["no_magnitude"] = np.isnan(magnitudes)
        if rules.min_magnitude is not None:
            tests["below_magnitude"] = magnitudes < rules.min_magnitude
    if rules.decluster:
        tests["dependent"] = _dependent(flatfile)
    tests["station_left_out"] = [station is None for station in stations]
    tests["outside_years"] = [
        station and not station.ran_at(time) for station, time in zip(stations, flatfile.times, strict=True)
    ]
    tests["no_value"] = np.isnan(flatfile.values)
    reasons: list[RecordReason | None] = [None] * len(years)
    for reason, applies in tests.items():
        reasons = [found or (reason if own else None) for found, own in zip(reasons, applies, strict=True)]
    seen = set()
    for row in np.argsort(-flatfile.values).tolist():
        time = flatfile.times[row]
        # With no id and no exact time, only an equal value on the same day shows a repeat.
        event = flatfile.events[row] or (time.precision == "day" and (time.start, flatfile.values[row]))
        if event and not reasons[row]:
            reasons[row] = "repeated" if (roster.record_keys[row], event) in seen else None
            seen.add((roster.record_keys[row], event))
    return reasons


def _source(flatfile: Flatfile, option: str, *names: str) -> list[Floats]:
    if absent := [name for name in names if name not in flatfile.sources]:
        raise InputError.at(
            f"records.{option}",
            f"needs each record's {listed(absent)}. Add that, or map it in tables.series.columns",
        )
    return [flatfile.sources[name] for name in names]


def _dependent(flatfile: Flatfile) -> Bools:
    """Among all the flatfile's earthquakes, within the window or not."""
    days = [time.start if time.precision in ("day", "time") else np.nan for time in flatfile.times]
    if days and np.isnan(days).all():
        raise InputError.at(
            "records.decluster", "needs the date of each record, and the series has only years"
        )
    rows = np.column_stack([days, *_source(flatfile, "decluster", "magnitude", "event_lon", "event_lat")])
    described = list(map(tuple, np.nan_to_num(rows, nan=np.inf).tolist()))
    # An earthquake's records may differ in their times, so the earliest stands for it.
    keys = [event or own for event, own in zip(flatfile.events, described, strict=True)]
    first: dict[object, int] = {}
    for row in sorted(range(len(keys)), key=described.__getitem__):
        first.setdefault(keys[row], row)
    events = rows[list(first.values())]
    dependent = dict(zip(first, dependent_events(events[:, 0], events[:, 1], events[:, 2:]), strict=True))
    return np.array([dependent[key] for key in keys], dtype=bool)


def flatfile_counts(
    flatfile: Flatfile,
    roster: Roster,
    reasons: Sequence[RecordReason | None],
    conversion: float,
    counts_events: bool,
) -> list[Count]:
    """One for each station and threshold, in the order of the stations' names."""
    used: dict[str, list[int]] = defaultdict(list)
    for row in sorted(range(len(reasons)), key=lambda row: (flatfile.times[row], flatfile.events[row] or "")):
        if not reasons[row]:
            used[roster.record_keys[row]].append(row)
    counts = []
    for key, station in roster.stations.items():
        recorded = np.array([floor(flatfile.times[row].year) for row in used[key]], dtype=np.int64)
        values = flatfile.values[used[key]] * conversion
        for threshold in station.thresholds:
            above = compress(zip(recorded.tolist(), used[key], strict=True), exceeds(values, threshold))
            exceedances = [Exceedance(year=year, event=flatfile.events[row]) for year, row in above]
            chronicle = chronicle_of(station.periods, np.array(station.whole_years), exceedances)
            number = len(chronicle.exceedances if counts_events else chronicle.years)
            years = sum(end - start for start, end in station.periods)
            counts.append(
                Count(
                    station.source, station.locate, threshold, number, years, chronicle, [(recorded, values)]
                )
            )
    return counts


def intake_of(
    flatfile: Flatfile, roster: Roster, reasons: Sequence[RecordReason | None], unit: str
) -> NetworkIntake:
    unselected: list[RecordReason] = ["not_selected"] * flatfile.table.unselected
    records = RecordIntake(
        total=len(reasons) + len(unselected),
        used=reasons.count(None),
        left_out=_tally([*unselected, *reasons], RECORD_REASONS),
    )
    heard = {
        key for key, reason in zip(roster.record_keys, reasons, strict=True) if reason != "outside_window"
    }
    stations = StationIntake(
        total=len(roster.stations) + len(roster.left_out),
        used=len(roster.stations),
        left_out=_tally(roster.left_out.values(), STATION_REASONS),
        without_records=len(roster.stations.keys() - heard),
    )
    return NetworkIntake(
        summary=_summary(records, stations),
        layout=flatfile.layout.owner if flatfile.layout else None,
        values=listed([column.header for column in flatfile.value_columns]),
        unit=unit,
        records=records,
        stations=stations,
        stations_left_out=[
            LeftOutStation(site=name, reason=why) for name, why in sorted(roster.left_out.items())
        ],
        other_instruments=roster.other_instruments,
    )


def _tally(reasons: Iterable[ReasonT | None], order: Iterable[ReasonT]) -> dict[ReasonT, int]:
    numbers = Counter(reasons)
    return {reason: numbers[reason] for reason in order if numbers[reason]}


def _summary(records: RecordIntake, stations: StationIntake) -> str:
    said = (
        f"The test used {records.used:,} of {counted(records.total, 'record')} and {stations.used:,} of "
        f"{counted(stations.total, 'station')}."
    )
    if stations.without_records:
        said += f" Of those, {counted(stations.without_records, 'has', 'have')} no record within the window."
    unreached = {why: number for why, number in stations.left_out.items() if why in get_args(Obstacle)}
    if unreached:
        why = max(unreached, key=unreached.__getitem__)
        said += (
            f" {counted(sum(unreached.values()), 'other station')} ran but could not be tested, most often "
            f"for {STATION_REASONS[why]}."
        )
    if unknown := sum(records.left_out.get(reason, 0) for reason in ("no_value", "no_magnitude")):
        said += f" {counted(unknown, 'record')} had no value or no magnitude, and may hide an exceedance."
    return said + " Any strong shaking that the records lack makes a model look too high."
