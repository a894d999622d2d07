"""The section that says which records and stations were used."""

from hazprobe.data.hazard.intake import RECORD_REASONS, STATION_REASONS, LeftOutStation, NetworkIntake
from hazprobe.reports.page import Column, Hidden, Section, Table
from hazprobe.wording import counted, short


def intake_section(intake: NetworkIntake) -> Section:
    records, stations = intake.records, intake.stations
    of_records = [(RECORD_REASONS[reason], number) for reason, number in records.left_out.items()]
    of_stations = [(STATION_REASONS[reason], number) for reason, number in stations.left_out.items()]
    source = f"{intake.layout} flatfile" if intake.layout else "the series"
    columns: list[Column[LeftOutStation]] = [
        Column("Station", lambda station: short(station.site), "text"),
        Column("Reason", lambda station: STATION_REASONS[station.reason], "text"),
    ]
    left_out = Table.of("Stations that were left out", intake.stations_left_out, columns)
    return Section(
        "The records that were used",
        [
            _tally(
                "Records",
                records.used,
                of_records,
                f"The values are {short(intake.values)} of {source}, in {short(intake.unit)}. It is taken to "
                "be complete: any strong shaking that it lacks makes the model look too high.",
            ),
            _tally(
                "Stations",
                stations.used,
                of_stations,
                f"Of those used, {counted(stations.without_records, 'has', 'have')} no record within the "
                "window, which is taken for quiet.",
            ),
            Hidden("Show the stations that were left out", [left_out]) if left_out.rows else None,
        ],
    )


def _tally(what: str, used: int, left_out: list[tuple[str, int]], note: str) -> Table:
    rows = [("Used", used), *((f"Left out: {reason}", number) for reason, number in left_out)]
    columns: list[Column[tuple[str, int]]] = [
        Column("What became of them", lambda row: row[0], "text"),
        Column(what, lambda row: f"{row[1]:,}"),
    ]
    return Table.of(what, [*rows, ("In all", sum(number for _, number in rows))], columns, note=note)
