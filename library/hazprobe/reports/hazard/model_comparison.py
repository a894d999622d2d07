"""The report of `model-comparison`."""

from typing import TYPE_CHECKING

from hazprobe.findings.hazard.model_comparison import by_name, finding
from hazprobe.reports import axes
from hazprobe.reports.hazard.intake import intake_section
from hazprobe.reports.maps import Mark, Style, station_map
from hazprobe.reports.page import IN_TABLE, Chart, Column, Finding, Page, Section, Table
from hazprobe.results.hazard.model_comparison import ComparisonResult, ModelScore, StationShare
from hazprobe.wording import counted, exact, expected_count, level, number, p_value, short

if TYPE_CHECKING:
    from matplotlib.figure import Figure


_MOST_NAMED = 6
_ENSEMBLE = Style("The ensemble did better", "^", axes.BLUE)
_RIVAL = Style("The rival did better", "v", axes.VERMILION)
_NEITHER = Style("Neither", "o", "white")


def _interval_name(result: ComparisonResult) -> str:
    return f"{level(1 - result.asked.significance)} interval"


def _finding(result: ComparisonResult) -> Finding:
    numbers = [(f"{result.exceedances:,}", f"seen, at {counted(result.network.stations, 'station')}")]
    numbers += [
        (expected_count(model.expected), f"expected by the {name}") for name, model in by_name(result).items()
    ]
    if difference := result.difference:
        span = " to ".join(map(number, difference.interval))
        numbers.insert(0, (number(difference.value), f"nats for the ensemble, within {span}"))
    return Finding(
        tone="pass" if result.better else "weak",
        verdict="Separated" if result.better else "Not separated",
        headline=finding(result),
        meaning="Chance is an unlikely reason for the difference. The better model may still be wrong."
        if result.better
        else "Chance could explain the difference in their scores. That does not make them equally good.",
        numbers=numbers,
    )


def _difference_chart(result: ComparisonResult) -> Chart | None:
    if not (difference := result.difference):
        return None

    def draw(figure: "Figure") -> None:
        [panel] = axes.panels(figure, 1)
        panel.plot(difference.value, 0, "o", color=axes.BLUE, label="Difference", zorder=3)
        low, high = difference.interval
        panel.hlines(0, low, high, color=axes.PALE_BLUE, linewidth=10, label=_interval_name(result))
        panel.axvline(0, color=axes.INK, linestyle="--", linewidth=1.2, label="Equally good")
        reach = 1.15 * max(-low, high, 0.01)
        panel.set(xlim=(-reach, reach), xlabel="The ensemble's log score less the rival's, in nats")
        axes.label_rows(panel, [""])
        axes.legend(figure)

    caption = (
        "To the right of the dashed line the ensemble did better, and to the left the rival. "
        "If the bar crosses the line, the models are not separated."
    )
    return Chart("difference", "The difference between the two scores", caption, 1.5, draw)


def _models_table(result: ComparisonResult) -> Table:
    columns: list[Column[tuple[str, ModelScore]]] = [
        Column("Model", lambda pair: pair[0].capitalize(), "text"),
        Column("Expected", lambda pair: expected_count(pair[1].expected)),
        Column("Log score", lambda pair: number(pair[1].log_score, 4) or "ruled out"),
        Column(
            "Gain over a flat map", lambda pair: "" if pair[1].gain is None else exact(round(pair[1].gain, 2))
        ),
        Column("P, alone", lambda pair: p_value(pair[1].p_value, result.asked.significance)),
        Column("Result", lambda pair: "Rejected" if pair[1].rejected else "Not rejected", "outcome"),
    ]
    note = (
        "A higher log score is better. The gain sets a model against a flat map with its own mean rate "
        "at every "
        "station: above 0, it knew where the hazard is higher. P is the verdict of the ontological test."
    )
    return Table.of(
        "Each model", list(by_name(result).items()), columns, note=note, mark=lambda pair: pair[1].rejected
    )


def _weightiest_first(result: ComparisonResult) -> list[StationShare]:
    return sorted(result.stations, key=lambda each: (each.difference is not None, -abs(each.difference or 0)))


def _map(result: ComparisonResult) -> Chart | None:
    marks = []
    for rank, each in enumerate(_weightiest_first(result)):
        if each.lon is not None and each.lat is not None and each.difference is not None:
            style = _NEITHER if abs(each.difference) < 1e-6 else _ENSEMBLE if each.difference > 0 else _RIVAL
            marks.append(
                Mark(
                    each.lon, each.lat, style, abs(each.difference), (each.site or "") * (rank < _MOST_NAMED)
                )
            )
    caption = (
        "A mark is larger where the station adds more to the difference. The lower model wins wherever "
        "nothing "
        "was seen, and one earthquake marks all the stations near it, so read no verdict from a patch "
        "of the map."
    )
    styles = [_NEITHER, _ENSEMBLE, _RIVAL]
    return station_map("Where each model did better", caption, styles, marks) if len(marks) > 1 else None


def _stations_table(result: ComparisonResult) -> Table:
    def name(each: StationShare) -> str:
        place = "" if each.lon is None else f"{exact(each.lon, 6)}°, {exact(each.lat, 6)}°"
        return short(each.site) or place

    columns: list[Column[StationShare]] = [
        Column("Site", name, "text"),
        Column("Years", lambda each: exact(each.years, 6)),
        Column("Seen", lambda each: f"{each.exceedances:,}"),
        Column("Ensemble expected", lambda each: expected_count(each.ensemble_expected)),
        Column("Rival expected", lambda each: expected_count(each.rival_expected)),
        Column("Share of the difference", lambda each: number(each.difference, 2) or "ruled out"),
    ]
    note = "Above 0, the ensemble did better. A station's rows, at every threshold, are added up."
    return Table.of(
        "Each station, the weightiest first", _weightiest_first(result), columns, note=note, rest_in=IN_TABLE
    )


def page(result: ComparisonResult) -> Page:
    return Page(
        title="Comparison of two hazard models" + (f" of {short(result.imt, 30)}" if result.imt else ""),
        finding=_finding(result),
        sections=[
            Section("The scores", [_difference_chart(result), _models_table(result)]),
            Section("Where they differ", [_map(result), _stations_table(result)]),
            *([intake_section(result.intake)] if result.intake else []),
        ],
        method="A model's score is the sum of the log probabilities that it gave to the stations' counts, "
        "under the experts' distribution of Marzocchi and Jordan (2014).",
    )
