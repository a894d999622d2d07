"""The section that says which records and stations were used."""

from collections.abc import Mapping
from typing import Any

from hazprobe.data.hazard.intake import RECORD_REASONS, STATION_REASONS, NetworkIntake
from hazprobe.reports.page import Hidden, Section, Table, pair_table
from hazprobe.wording import counted, short


def intake_section(intake: NetworkIntake) -> Section:
    source = f"{intake.layout} flatfile" if intake.layout else "the series"
    records = _tally("Records", intake.records.used, intake.records.left_out, RECORD_REASONS)
    records.note = (
        f"The values are {short(intake.values)} of {source}, in {short(intake.unit)}. It is taken to "
        "be complete: any strong shaking that it lacks makes the model look too high."
    )
    stations = _tally("Stations", intake.stations.used, intake.stations.left_out, STATION_REASONS)
    stations.note = (
        f"Of those used, {counted(intake.stations.without_records, 'has', 'have')} no record within the "
        "window, which is taken for quiet."
    )
    left_out = Table("Stations that were left out", intake.stations_left_out)
    left_out.text("Station", lambda station: short(station.site))
    left_out.text("Reason", lambda station: STATION_REASONS[station.reason])
    hidden = Hidden("Show the stations that were left out", [left_out]) if left_out.rows else None
    return Section("The records that were used", [records, stations, hidden])


def _tally(what: str, used: int, left_out: Mapping[Any, int], reasons: Mapping[Any, str]) -> Table[Any]:
    rows = [("Used", used), *((f"Left out: {reasons[why]}", count) for why, count in left_out.items())]
    rows.append(("In all", used + sum(left_out.values())))
    return pair_table(what, ("What became of them", what), [(label, f"{count:,}") for label, count in rows])
