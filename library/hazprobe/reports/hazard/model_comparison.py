"""The report of `model-comparison`."""

from hazprobe.findings.hazard.levels import omissions
from hazprobe.findings.hazard.model_comparison import by_name
from hazprobe.findings.scores import NATS
from hazprobe.reports import axes, charts
from hazprobe.reports.axes import Panel
from hazprobe.reports.hazard.intake import intake_sections
from hazprobe.reports.hazard.levels import levels_section
from hazprobe.reports.hazard.ontological_view import place_name
from hazprobe.reports.hazard.scope import compared
from hazprobe.reports.maps import Mark, Style, marks_map
from hazprobe.reports.page import IN_TABLE, Block, Finding, Page, Section, Table
from hazprobe.results.hazard.model_comparison import ComparisonResult, StationShare
from hazprobe.wording import counted, exact, expected_count, level, number, p_value, short

_MOST_NAMED = 6
_ENSEMBLE = Style("The ensemble did better", "^", axes.BLUE)
_RIVAL = Style("The rival did better", "v", axes.VERMILION)
_NEITHER = Style("Neither", ".", axes.GREY)


def _finding(result: ComparisonResult) -> Finding:
    where = counted(result.network.stations, "station")
    if (levels := sum(each.is_whole for each in result.by_level)) > 1:
        where += f", summed over {levels:,} levels"
    seen = "exceedances" if result.asked.counting == "events" else "station-years with an exceedance"
    numbers = [(f"{result.exceedances:,}", f"{seen}, at {where}")]
    for name, model in by_name(result).items():
        numbers.append((expected_count(model.expected), f"expected by the {name}"))
    if difference := result.difference:
        confidence = level(1 - result.asked.significance)
        span = " to ".join(map(number, difference.interval))
        numbers.insert(
            0, (number(difference.value), f"the ensemble's lead in log score ({confidence} interval {span})")
        )
    return Finding(
        tone="pass" if result.better else "weak",
        verdict="Separated" if result.better else "Not separated",
        headline=result.headline if omissions(result) else result.headline.removesuffix("."),
        meaning="Chance is an unlikely reason for the difference. The better model may still be wrong."
        if result.better
        else "Chance could explain the difference in their scores. That does not make them equally good.",
        numbers=numbers,
    )


def _difference_chart(result: ComparisonResult) -> Block:
    if not (difference := result.difference):
        return None

    def draw(panel: Panel) -> None:
        panel.plot(difference.value, 0, "o", color=axes.BLUE, label="Difference", zorder=3)
        (low, high), name = difference.interval, f"{level(1 - result.asked.significance)} interval"
        panel.hlines(0, low, high, color=axes.PALE_BLUE, linewidth=10, label=name)
        panel.axvline(0, color=axes.INK, linestyle="--", linewidth=1.2, label="Equally good")
        reach = 1.15 * max(-low, high, 0.01)
        panel.set(xlim=(-reach, reach), xlabel="The ensemble's log score less the rival's, in nats")
        axes.label_rows(panel, [""])

    caption = (
        "To the right of the dashed line the ensemble did better, and to the left the rival. "
        f"If the bar crosses the line, the models are not separated. {NATS}"
    )
    return charts.one_panel("difference", "The difference between the two scores", caption, 1.5, draw)


def _models_table(result: ComparisonResult) -> Block:
    models = by_name(result)
    table = Table("Each model", list(models))
    table.text("Model", str.capitalize)
    table.column("Expected", lambda name: expected_count(models[name].expected))
    table.column("Log score", lambda name: number(models[name].log_score, 4) or "ruled out")
    gains = {name: exact(round(model.gain, 2)) for name, model in models.items() if model.gain is not None}
    table.column("Gain over a flat map", lambda name: gains.get(name, ""))
    table.column("P of its own test", lambda name: p_value(models[name].p_value, result.asked.significance))
    table.outcome(lambda name: "Rejected" if models[name].rejected else "Not rejected", "Not rejected")
    table.note = (
        "A higher log score is better. The gain sets a model against a flat map with its own mean rate "
        "at every station: above 0, it knew where the hazard is higher. "
        "P tests each model against the records, without regard to the other."
    )
    return table


def _largest_difference_first(result: ComparisonResult) -> list[StationShare]:
    return sorted(result.stations, key=lambda each: (each.difference is not None, -abs(each.difference or 0)))


def _map(result: ComparisonResult) -> Block:
    marks = []
    for rank, each in enumerate(_largest_difference_first(result)):
        if each.lon is not None and each.lat is not None and each.difference is not None:
            style = _NEITHER if abs(each.difference) < 1e-6 else _ENSEMBLE if each.difference > 0 else _RIVAL
            name = (each.site or "") if rank < _MOST_NAMED else ""
            marks.append(Mark(each.lon, each.lat, style, abs(each.difference), name))
    caption = (
        "A mark is larger where the station adds more to the difference. The lower model wins wherever "
        f"nothing was seen, and one {result.profile.event} marks all the stations near it, so read no "
        "verdict from a patch of the map."
    )
    styles = [_NEITHER, _ENSEMBLE, _RIVAL]
    return marks_map("Where each model did better", caption, styles, marks) if len(marks) > 1 else None


def _stations_table(result: ComparisonResult) -> Block:

    table = Table("Each station, the weightiest first", _largest_difference_first(result), rest_in=IN_TABLE)
    table.text("Site", place_name)
    table.column("Years", lambda each: exact(each.years, 6))
    table.count("Seen", lambda each: each.exceedances)
    table.column("Ensemble expected", lambda each: expected_count(each.ensemble_expected))
    table.column("Rival expected", lambda each: expected_count(each.rival_expected))
    table.column("Share of the difference", lambda each: number(each.difference, 2) or "ruled out")
    table.note = "Above 0, the ensemble did better. A station's years and counts are summed over its levels."
    return table


def page(result: ComparisonResult) -> Page:
    return Page(
        title="Comparison of two hazard models" + (f" of {short(result.imt, 30)}" if result.imt else ""),
        finding=_finding(result),
        scope=compared(result),
        sections=[
            Section("The scores", [_difference_chart(result), _models_table(result)], "method"),
            levels_section(result, result.by_level),
            Section("Where they differ", [_map(result), _stations_table(result)]),
            *intake_sections(result),
        ],
        method="A model's score is the sum of the log probabilities that it gave to the stations' counts, "
        "under the experts' distribution of Marzocchi and Jordan (2014).",
    )
