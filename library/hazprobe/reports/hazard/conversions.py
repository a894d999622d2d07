"""How the verdict of a test of intensities moves with the conversion."""

from hazprobe.findings.hazard.levels import level_name
from hazprobe.reports import axes, charts
from hazprobe.reports.axes import Panel
from hazprobe.reports.page import Section, Table
from hazprobe.results.hazard.intensity import OtherConversion
from hazprobe.results.hazard.ontological_test import OntologicalResult
from hazprobe.results.significance import Decision
from hazprobe.wording import expected_count, p_value

_MOST_COLUMNS = 4


def conversions_section(result: OntologicalResult) -> Section:
    title = "How the verdict moves with the conversion"
    if not (result.intensity and result.intensity.other_conversions):
        return Section(title, [])
    levels = [level for level in result.by_level if level.is_whole]
    decision = (
        result.looks.single_look
        if result.looks
        else Decision(p_value=result.p_value, rejected=result.rejected)
    )
    name = f"As tested: {result.intensity.relation or 'your coefficients'}"
    chosen = OtherConversion(name=name, expected=[level.expected for level in levels], decision=decision)
    every, significance = [chosen, *result.intensity.other_conversions], result.asked.significance
    first = levels[0]

    def draw(panel: Panel) -> None:
        for row, each in enumerate(every):
            mark, colour, label = (
                ("X", axes.VERMILION, "Rejected")
                if each.decision.rejected
                else ("o", axes.BLUE, "Not rejected")
            )
            panel.plot(each.expected[0], row, mark, color=colour, label=label)
        panel.axvline(first.observed, color=axes.INK, linestyle="--", linewidth=1.2, label="Seen")
        if first.possible > first.observed:
            panel.axvspan(
                first.observed, first.possible, color=axes.PALE_GREY, zorder=0, label="Uncertain degrees"
            )
        axes.label_rows(
            panel,
            [each.name for each in every],
            [f"P = {p_value(each.decision.p_value, significance)}" for each in every],
        )
        panel.set(xlim=(0, None), xlabel=f"Expected count of {level_name(result, first)} or more")

    caption = (
        "Each line is the whole test under another published relation, or under a change to the chosen one. "
        "A verdict that holds on only some lines says more of the conversion than of the model."
    )
    chart = charts.one_panel(
        "conversions", "What each conversion expects", caption, 0.2 + axes.list_height(len(every)), draw, 4
    )
    table = Table("The test under each conversion", every)
    table.text("Conversion", lambda each: each.name)
    for place, level in enumerate(levels[:_MOST_COLUMNS]):
        counts = {each.name: expected_count(each.expected[place]) for each in every}
        table.column(f"Expected, {level_name(result, level)}", lambda each: counts[each.name])  # noqa: B023
    table.column("P", lambda each: p_value(each.decision.p_value, significance))
    table.outcome(lambda each: "Rejected" if each.decision.rejected else "Not rejected", "Not rejected")
    return Section(title, [chart, table])
