"""The stations of a flatfile and an inventory: when each ran, where it stands, and whether it is tested."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from hazprobe.data.hazard.exceedances import StationHistory, check_years_in_all
from hazprobe.data.hazard.intake import STATION_REASONS, StationReason
from hazprobe.data.hazard.placed_model import PlacedModel
from hazprobe.data.hazard.placing import UnreachedError, try_placing
from hazprobe.data.hazard.records import Records, moments_of
from hazprobe.data.hazard.stations import facts_of, keys_among, listed_facts, station_key, station_names
from hazprobe.data.rows import Moment, Rows
from hazprobe.errors import InputError
from hazprobe.inputs.hazard.ensemble import errors_of
from hazprobe.inputs.hazard.records import FlatfileRules, StationRow
from hazprobe.inputs.hazard.requests import HazardRequest
from hazprobe.limits import check_limit
from hazprobe.ontology.coverage import Period, covered_years, merged
from hazprobe.schema import validate
from hazprobe.wording import quoted, some_quoted

_LATEST_YEAR = 9999
"""A larger number is a spreadsheet's count of days."""


class Inventory:
    """The stations that ran for long enough. `stations` wins over `operating`, and that over the flatfile."""

    def __init__(
        self, records: Records, record_names: Sequence[str], request: HazardRequest, rules: FlatfileRules
    ) -> None:
        start, end = rules.window.start, rules.window.end + 1
        flatfile, rows, listed = records.rows("series"), records.rows("operating"), records.only("stations")
        names = [name for each in records.sets["operating"] for name in station_names(each.rows)]
        periods = _running_periods(rows)
        # One file may name networks where another does not.
        keys = keys_among(names, {station_key(name) for name in names if "." in name}, "operating")
        known = {key for key, period in zip(keys, periods, strict=True) if period}
        self.record_keys = keys_among(record_names, known, "series")
        """The station of each record."""
        if self.record_keys and known.isdisjoint(self.record_keys):
            raise InputError.at(
                "operating",
                f"has none of the stations of {flatfile.name}, such as {some_quoted(record_names, 3)}. Its "
                f"accelerometers are at {some_quoted(sorted(map(str.upper, known)), 3)}. Give both the same "
                "names",
            )
        clipped = {
            row: (max(period[0], start), min(period[1], end))
            for row, period in enumerate(periods)
            if period and max(period[0], start) < min(period[1], end)
        }
        spans: dict[str, list[Period]] = defaultdict(list)
        for row, period in clipped.items():
            spans[keys[row]].append(period)
        check_years_in_all(len(spans) * (end - start) * max(len(request.thresholds), 1), "records.window")
        within = [row for row, time in enumerate(moments_of(flatfile, "time")) if start <= time.year < end]
        facts = [
            facts_of(flatfile, self.record_keys, within, "series"),
            facts_of(rows, keys, clipped, "operating"),
            listed_facts(listed, known) if listed else {},
        ]
        spellings = zip([*keys, *self.record_keys], [*names, *record_names], strict=True)
        longest = dict(sorted(set(spellings), key=lambda pair: (len(pair[1]), pair[1])))
        self.stations: dict[str, StationHistory] = {}
        """The stations that are tested, by their keys and in that order."""
        self.thresholds: dict[str, Sequence[float]] = {}
        self.left_out: dict[str, StationReason] = {}
        """The reason for each other station, by its name."""
        for key in sorted(known.union(self.record_keys)):
            ran, name = merged(spans.get(key, ())), longest[key]
            whole = covered_years(ran, rules.min_coverage)
            if counted := ran if request.counting == "events" else merged((year, year + 1) for year in whole):
                said = {field: value for each in facts for field, value in each.get(key, {}).items()}
                locate = partial(_location, name)
                source = validate(StationRow, {"site": name or None, **said}, locate)
                self.stations[key] = StationHistory(source, locate, counted, np.array(whole))
                self.thresholds[key] = [source.threshold] if source.threshold else request.thresholds
            else:
                self.left_out[name] = "no_years" if key in known else "no_periods"
        check_limit("max_count_rows", sum(map(len, self.thresholds.values())), "rows", "operating")
        self.other_instruments = periods.count(None) + sum(
            each.rows.unselected for each in records.sets["operating"]
        )

    def keep_within_reach(self, models: Mapping[str, PlacedModel], request: HazardRequest) -> None:
        """Leave out the stations at which any model has no curve, and find a return period's levels."""
        stations, has_several, example = self.stations, len(self.stations) > 1, ""
        for name, model in models.items():
            ids = {site.id.casefold() for site in model.sites if site.id}
            # Among several stations, one without a place is not taken to stand at a model's only site.
            for key, station in list(stations.items()) if has_several else ():
                if station.source.lon is None and (station.source.site or "").casefold() not in ids:
                    self.left_out[stations.pop(key).source.site or ""] = "no_place"
            places = try_placing(list(stations.values()), model.sites, request.site_tolerance_km)
            with errors_of(name):
                model.load(places)
            for (key, station), place in zip(list(stations.items()), places, strict=True):
                try:
                    if isinstance(place, UnreachedError):
                        raise place
                    if not self.thresholds[key]:
                        self.thresholds[key] = [model.threshold_of(request, station.source, place)]
                    model.check_reaches(station, place, self.thresholds[key])
                except UnreachedError as error:
                    self.left_out[stations.pop(key).source.site or ""] = error.obstacle
                    example = f". For example, in the {name}: {error}"
        if not stations:
            reasons = Counter(self.left_out.values()).most_common()
            tally = "; ".join(f"{STATION_REASONS[why]} ({number:,})" for why, number in reasons)
            raise InputError.at("records", f"no station is left to test: {tally}{example}")

    def ran_at(self, key: str, time: Moment) -> bool:
        periods = self.stations[key].periods
        return any(start <= time.start < end or time.start < start < time.end for start, end in periods)


def _running_periods(rows: Rows) -> list[Period | None]:
    """Return None for an instrument that does not count. One that still runs ends at infinity."""
    periods: list[Period | None] = []
    edges = zip(moments_of(rows, "start"), rows["end"], rows["is_other_instrument"], strict=True)
    for row, (start, end, is_other) in enumerate(edges):
        for name, edge in (("start", start), ("end", end)):
            if edge and edge.year > _LATEST_YEAR:
                raise rows.error(row, name, f"must be {_LATEST_YEAR} or less, not {edge.year:.15g}")
        if end and end.end < start.start:
            raise rows.error(row, "end", "is before the start")
        periods.append(None if is_other else (start.start, end.end if end else math.inf))
    return periods


def _location(name: str | None, field: str) -> str:
    return f"station {quoted(name)}, {field}" if name else f"operating.{field}"
