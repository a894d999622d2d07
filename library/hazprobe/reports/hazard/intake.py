"""The section that says which records and stations were used."""

from collections.abc import Mapping
from typing import Any

from hazprobe.data.hazard.intake import RECORD_REASONS, STATION_REASONS, NetworkIntake
from hazprobe.reports.page import Hidden, Section, Table, pair_table
from hazprobe.results.hazard.ontological_test import HazardResult
from hazprobe.wording import counted, number, short


def intake_sections(result: HazardResult) -> list[Section]:
    sections = [
        _section(own, f", for {short(own.imt, 30)}" * bool(result.further_intakes)) for own in result.intakes
    ]
    for first in sections[:1]:
        first.topic = "data"
    return sections


def _section(intake: NetworkIntake, measure: str) -> Section:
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
    return Section(f"The records that were used{measure}", [_strongest(intake), records, stations, hidden])


def _strongest(intake: NetworkIntake) -> Table[Any]:
    reasons: dict[Any, str] = {**RECORD_REASONS, **STATION_REASONS}
    table = Table("The strongest records that were left out", intake.strongest_left_out)
    table.text("Station", lambda record: short(record.site))
    table.text("Date", lambda record: record.date)
    table.column(f"Value, in {short(intake.unit, 10)}", lambda record: number(record.value))
    table.text("Reason", lambda record: reasons[record.reason])
    if strongest := intake.strongest:
        least = f"{number(strongest.least)} {short(intake.unit, 10)}"
        table.note = (
            f"Of the {counted(strongest.records, 'record')} of {least} or more, "
            f"{counted(strongest.left_out, 'was', 'were')} left out. That counts neither repeats, "
            "aftershocks that were removed, nor earthquakes below the least magnitude."
        )
    return table


def _tally(what: str, used: int, left_out: Mapping[Any, int], reasons: Mapping[Any, str]) -> Table[Any]:
    rows = [("Used", used), *((f"Left out: {reasons[why]}", count) for why, count in left_out.items())]
    rows.append(("In all", used + sum(left_out.values())))
    return pair_table(what, ("What became of them", what), [(label, f"{count:,}") for label, count in rows])
