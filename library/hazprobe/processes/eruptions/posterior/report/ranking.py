"""The volcanoes, from the most likely to erupt to the least."""

from collections.abc import Iterator
from typing import TypeVar

from hazprobe.eruptions.expectation import eruption_chance
from hazprobe.processes.eruptions.posterior.models import LocalVolcano, PosteriorResult, Volcano, VolcanoRate
from hazprobe.processes.eruptions.posterior.summary import last_year, subject_of
from hazprobe.processes.eruptions.ranking import APART, Ranking
from hazprobe.processes.eruptions.report import period_labels, volcano_name
from hazprobe.reports.intervals import Range
from hazprobe.reports.page import IN_TABLE, Chart, Column, Table
from hazprobe.reports.spreadsheet import Record
from hazprobe.wording import counted, number, percent, short

RateT = TypeVar("RateT", bound=VolcanoRate)

_COPIED = ("rank", "id", "name", "country", "group", "lon", "lat", "volcanoes")


def name_of(volcano: Volcano, most: int = 100) -> str:
    name = volcano_name(volcano.name, volcano.id, volcano.row, most)
    return name if volcano.volcanoes == 1 else f"{name} (each of {volcano.volcanoes:,})"


def _chance_at(rate: float, result: PosteriorResult) -> float:
    return eruption_chance(rate, result.forecast.horizon_years)


def _label(volcano: Volcano) -> str:
    if volcano.name or volcano.id:
        return name_of(volcano, 26)
    counts = (
        " + ".join(map(str, volcano.eruptions)) if len(volcano.eruptions) <= 3 else sum(volcano.eruptions)
    )
    return f"{counted(volcano.volcanoes, 'volcano', 'volcanoes')} with {counts} recorded"


def chart(result: PosteriorResult, ranking: Ranking[Volcano]) -> Chart | None:
    interval, caption = Range.of(result.new_volcano.rate), ""

    def ends(volcano: Volcano) -> list[float]:
        return [_chance_at(end, result) for end in interval.ends(volcano.rate)] if interval else []

    if interval:
        caption += (
            " Its bar shows how far that chance could move if the volcano's true rate were known. "
            "Where bars overlap, the order is uncertain."
        )
    if not all(volcano.name or volcano.id for volcano in ranking.others):
        caption += " Volcanoes with no name are known by their recorded eruptions, period by period."
    bar = (interval.label, ends) if interval else None
    return ranking.chart(result.forecast.horizon_years, _label, bar, caption)


def _rate_columns(result: PosteriorResult, _kind: type[RateT]) -> list[Column[RateT]]:
    interval = Range.of(result.new_volcano.rate)

    def span(volcano: VolcanoRate) -> str:
        ends = interval.ends(volcano.rate) if interval else ()
        return " to ".join(dict.fromkeys(percent(_chance_at(end, result)) for end in ends))

    def active(volcano: VolcanoRate) -> str:
        return "yes" if volcano.active_probability == 1 else percent(volcano.active_probability)

    horizon = counted(result.forecast.horizon_years, "year")
    return [
        Column(f"Chance in {horizon}", lambda volcano: percent(volcano.eruption_probability)),
        Column(interval.label if interval else "", span),
        Column("Mean rate a year", lambda volcano: number(volcano.rate.mean)),
        Column("Can reach this size", active),
    ]


def tables(result: PosteriorResult, ranking: Ranking[Volcano]) -> list[Table | None]:
    def recorded(volcano: Volcano) -> str:
        counts = volcano.eruptions if len(volcano.eruptions) <= 3 else [sum(volcano.eruptions)]
        return " + ".join(f"{count:,}" for count in counts)

    place = "Country" if any(volcano.country for volcano in result.volcanoes) else "Group"
    columns: list[Column[Volcano]] = [
        Column("Volcano", name_of, "text"),
        *_rate_columns(result, Volcano),
        Column("Recorded eruptions", recorded),
        Column(place, lambda volcano: short(getattr(volcano, place.lower()), 60), "text"),
    ]
    periods, size = period_labels(result.as_fitted), subject_of(result).size or "the size that is counted"
    note = (
        f"Recorded eruptions are those of {' + '.join(periods) if len(periods) <= 3 else 'all the periods'}. "
        f"“Can reach this size” is the chance that the volcano ever has eruptions of {size}, whatever "
        f"smaller ones it has; an interval starts at 0 where it may not. {ranking.note}"
    )
    apart = Table.of(f"In eruption at the end of {last_year(result)}", ranking.erupting, columns, note=APART)
    columns = [Column("Rank", ranking.place), *columns]
    ranked = Table.of("The ranked list", ranking.others, columns, note=note, rest_in=IN_TABLE)
    return [table if table.rows else None for table in (apart, ranked)]


def local_table(result: PosteriorResult) -> Table | None:
    columns: list[Column[LocalVolcano]] = [
        Column("Volcano", lambda volcano: short(volcano.id), "text"),
        Column("Eruptions in its record", lambda volcano: f"{volcano.eruptions:,}"),
        *_rate_columns(result, LocalVolcano),
    ]
    note = "Each starts from what the other volcanoes show, and is then updated with its own local record."
    title = "Volcanoes with a record of their own"
    return Table.of(title, result.local, columns, note=note) if result.local else None


def records(result: PosteriorResult) -> Iterator[Record]:
    periods = [f"eruptions_{period['start']}_{period['end']}" for period in result.as_fitted["periods"]]
    ranking = Ranking(result.volcanoes)
    for volcano in ranking.erupting + ranking.others:
        quantiles = volcano.rate.quantiles
        yield {
            **{name: getattr(volcano, name) for name in _COPIED},
            "input_row": volcano.row + 1,
            **dict(zip(periods, volcano.eruptions, strict=True)),
            "horizon_years": result.forecast.horizon_years,
            "eruption_probability": volcano.eruption_probability,
            **{f"eruption_probability_q{q.probability}": _chance_at(q.value, result) for q in quantiles},
            "active_probability": volcano.active_probability,
            "rate_mean": volcano.rate.mean,
            "rate_sd": volcano.rate.sd,
            **{f"rate_q{q.probability}": q.value for q in quantiles},
            **ranking.cells(volcano),
        }
