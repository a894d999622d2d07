"""The report of `frequency-magnitude`."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby

from hazprobe.findings.eruptions import frequency_magnitude as findings
from hazprobe.findings.eruptions.frequency_magnitude import how_often, place_of
from hazprobe.findings.eruptions.horizon import years_ahead, years_named
from hazprobe.reports import axes, charts
from hazprobe.reports.axes import Panel
from hazprobe.reports.eruptions import size_curves as curves
from hazprobe.reports.eruptions.ranking import with_those_in_eruption
from hazprobe.reports.eruptions.scope import dated_scope
from hazprobe.reports.eruptions.sections import chance_span, intake_section, years_label
from hazprobe.reports.page import Block, Finding, Page, Section, Table
from hazprobe.reports.verdicts import p_note
from hazprobe.results.eruptions import frequency_magnitude as results
from hazprobe.results.eruptions.frequency_magnitude import FrequencyMagnitudeResult, size_words
from hazprobe.wording import exact, expected_count, level, number, p_value, percent, span_label

_CLASSES = ("≤2", "3", "4", "5", "6", "≥7")
PeriodRow = tuple[str, list[results.SizeRecording]]


def _finding(result: FrequencyMagnitudeResult) -> Finding:
    size = result.sizes[results.LEADING_SIZE]
    words = size_words(size.min_vei)
    agrees = not any(each.decision.rejected for each in result.complete_period.sizes)
    within = f"chance of {words} in {years_named(result.starts, result.horizon_years, result.asked_in)}"
    others = [
        (how_often(s.rate)[0], f"{size_words(s.min_vei)}, in the long run")
        for s in result.sizes
        if s.min_vei in (0, 5, 6)
    ]
    return Finding(
        tone="estimate" if agrees else "weak",
        verdict="Long-term estimate" if agrees else "Long-term estimate, at odds with the record",
        headline=with_those_in_eruption(
            findings.main_finding(result, result.subject), result.activity, result.complete_period.end
        ),
        meaning="Rates are long-run medians, and cover eruptions whether or not they get recorded. They rest "
        "on the record of past eruptions, and take no account of any present unrest.",
        numbers=[(percent(size.any_probability), within), *others],
    )


def _volcano_sections(result: FrequencyMagnitudeResult) -> list[Section]:
    """The total's table has all that there is to say of one volcano."""
    if len(result.volcanoes) == 1:
        return [Section("Where it is", [curves.map_chart(result)])]
    return [
        Section(
            "Which volcanoes lead at each size", [curves.map_chart(result), curves.leaders_chart(result)]
        ),
        curves.directory(result),
    ]


def page(result: FrequencyMagnitudeResult) -> Page:
    horizon = years_named(result.starts, result.horizon_years, result.asked_in)
    return Page(
        title="Frequency and magnitude",
        finding=_finding(result),
        scope=dated_scope(result, result.intake, len(result.volcanoes), horizon),
        sections=[
            Section("How often each size happens", [_total_chart(result), _total_table(result)]),
            *_volcano_sections(result),
            Section("Does the fit agree with the complete record?", [_agreement_table(result)]),
            Section("Years that the fit did not see", [_hindcast_table(result)]),
            Section("What the answer depends on", [_sensitivity_table(result)]),
            Section(
                "Each volcano's curve",
                [curves.curves_chart(result), curves.all_curves_chart(result), curves.volcano_table(result)],
            ),
            Section("How complete the record is", [_recording_chart(result), _recording_table(result)]),
            intake_section(result.intake),
        ],
        method=f"One hierarchical Poisson model covers all sizes. {_rates_in_words(result)} "
        "The shared parameters are drawn by Hamiltonian Monte Carlo. The numerical error is about "
        f"{exact(result.numerical_error, 1)} posterior standard deviations at most.",
    )


def _rates_in_words(result: FrequencyMagnitudeResult) -> str:
    if result.long_run_from is None:
        return "Each volcano erupts at steady rates, and recording depends on size, period and region."
    return (
        "A volcano's large eruptions come at steady rates. Those of VEI 3 or less come in spells, and their "
        f"long-run rate is the mean since {result.long_run_from}. Recording depends on size, period, "
        "place and how well the volcano has been studied."
    )


def _total_chart(result: FrequencyMagnitudeResult) -> Block:
    def draw(panel: Panel) -> None:
        curves.draw_curve(panel, [size.rate for size in result.sizes])
        for place, size in enumerate(result.complete_period.sizes):
            longest, shortest = map(curves.return_period, size.agreeing_rates or size.recorded_interval)
            beside = place + 0.08
            if size.observed:
                panel.vlines(beside, shortest, longest, color=axes.VERMILION, linewidth=1.2)
                label = f"Recorded, {years_label(result.complete_period)}"
                panel.plot(beside, 1 / size.recorded_rate, "s", color=axes.VERMILION, label=label)
            else:
                label = "None recorded"
                panel.plot(beside, shortest, "^", color=axes.VERMILION, fillstyle="none", label=label)
        curves.share_years_scale([panel], 8)
        panel.set(xlabel=curves.SIZE_AXIS, ylabel=curves.YEARS_AXIS)

    bars = f"the {level(results.RECORDED_LEVEL)} interval of that count alone"
    if result.complete_period.sizes[0].agreeing_rates:
        bars = "a bar through which the curve must pass, or the result warns that the two disagree"
    caption = (
        "The return period is the average time between eruptions, and no countdown. Squares are what the "
        f"complete period recorded, each with {bars}. "
        "Where it recorded none, a triangle is the shortest return period that this allows."
    )
    title = f"Return periods at {place_of(result)}"
    return charts.one_panel("curve", title, caption, 3.9, draw, legend_columns=4)


def _total_table(result: FrequencyMagnitudeResult) -> Block:
    table = Table(f"Eruptions at {place_of(result)}", result.sizes)
    table.text("Size", lambda size: size_words(size.min_vei))
    table.column("Median return period, years", lambda size: findings.years_between(size.rate.median))
    table.column(result.sizes[0].rate.interval_name, lambda size: findings.years_interval(size.rate))
    table.column("Median rate a year", lambda size: number(size.rate.median, 2))
    table.column("Mean rate a year", lambda size: number(size.rate.mean, 2))
    horizon = years_ahead(result.starts, result.horizon_years)
    table.column(f"Chance in {horizon}", lambda size: percent(size.any_probability))
    table.column("Its 90% interval", lambda size: chance_span(size.any_interval))
    table.note = f"“Any size” includes eruptions of unknown size. {curves.CHANCE_AND_PERIOD}"
    return table


def _agreement_table(result: FrequencyMagnitudeResult) -> Block:
    complete = result.complete_period
    table = Table(f"Eruptions of {years_label(complete)} at {place_of(result)}", complete.sizes)
    table.text("Size", lambda size: size_words(size.min_vei))
    table.count("Recorded", lambda size: size.observed)
    table.column("Fitted", lambda size: expected_count(size.expected))
    table.column("P", lambda size: p_value(size.decision.p_value, results.AGREEMENT_SIGNIFICANCE))
    table.outcome(lambda size: "disagrees" if size.decision.rejected else "agrees", passing="agrees")
    table.note = (
        "The fit has seen these years, so agreeing with them is the least it must do. "
        f"{p_note(results.AGREEMENT_SIGNIFICANCE)}"
    )
    return table


def _hindcast_table(result: FrequencyMagnitudeResult) -> Block:
    table = Table(f"Eruptions of {result.later_label} at {place_of(result)}", result.hindcast or [])
    table.text("Size", lambda size: size_words(size.min_vei))
    table.count("Recorded", lambda size: size.observed)
    table.column("Forecast", lambda size: expected_count(size.expected))
    table.column("Chance of so many or more", lambda size: percent(size.tails.at_least))
    table.column("Of so few or fewer", lambda size: percent(size.tails.at_most))
    table.column("Log score", lambda size: exact(round(size.log_score, 1)))
    table.note = (
        "The log score sums the log probability given to whether each volcano erupted. Nearer 0 is better, "
        "beside another forecast of the same volcanoes and years. If recording improved after the last "
        "period, more small eruptions are recorded than were forecast."
    )
    return table


def _sensitivity_table(result: FrequencyMagnitudeResult) -> Block:
    refits = [refit for _, refit in result.sensitivity if refit]

    def written(sizes: Sequence[results.SizeTotal], k: int) -> str:
        median, ends = how_often(sizes[k].rate)
        return f"{median} ({ends})" if ends else median

    table = Table(f"Eruptions at {place_of(result)}, under other assumptions", curves.PLACES)
    table.text("Size", lambda k: size_words(result.sizes[k].min_vei))
    table.text("As fitted", partial(written, result.sizes))
    for refit in refits:
        table.text(f"With {refit.description}", partial(written, refit.sizes))
    table.mark(lambda k: any(refit.sizes[k].matters for refit in refits))
    table.note = (
        f"Medians and intervals. In a marked row a median moves by a factor of {results.TELLING_RATIO} or "
        "more. A move that chance could explain is not marked: these fits have fewer draws, and a "
        "numerical error of about "
        f"{exact(max(refit.numerical_error for refit in refits), 1)} posterior standard deviations at most."
    )
    return table


def _by_period(result: FrequencyMagnitudeResult) -> list[PeriodRow]:
    periods = groupby(result.recording, lambda cell: span_label(cell.start, cell.end))
    return [(label, list(cells)) for label, cells in periods]


def _recording_chart(result: FrequencyMagnitudeResult) -> Block:
    *periods, (complete, _) = _by_period(result)
    interval = result.sizes[0].rate.interval_name

    def draw(panel: Panel, period: PeriodRow) -> None:
        label, cells = period
        shares = {place: cell.probability for place, cell in enumerate(cells) if cell.probability}
        if interval and shares:
            lows, highs = zip(*(share.interval for share in shares.values()), strict=True)
            panel.vlines(list(shares), lows, highs, color=axes.PALE_BLUE, linewidth=7, label=interval)
        panel.plot(list(shares), [s.median for s in shares.values()], "o", color=axes.BLUE, label="Median")
        panel.set(title=label, xlim=(-0.5, len(cells) - 0.5))
        panel.set_xticks(curves.PLACES, _CLASSES)
        axes.chance_scale(panel)

    caption = (
        f"The share of each size's eruptions that is on record, if {complete} has them all. "
        "Eruptions of unknown size count as VEI 2 or less. A size with no dot is not counted in that period."
    )
    title = f"Recording at {place_of(result)}"
    return charts.grid("recording", title, caption, periods, draw, ("VEI", "Share on record"))


def _recording_table(result: FrequencyMagnitudeResult) -> Block:
    def written(k: int, row: PeriodRow) -> str:
        cell = row[1][k]
        if cell.probability is None:
            return "not counted"
        is_complete = cell.start == result.complete_period.start
        return f"{cell.eruptions:,} ({'all' if is_complete else percent(cell.probability.median)})"

    table = Table(f"Eruptions counted at {place_of(result)}", _by_period(result))
    table.text("Period", lambda row: row[0])
    for k, name in enumerate(_CLASSES):
        table.column(f"VEI {name}", partial(written, k))
    table.count("Of unknown size", lambda row: row[1][0].unknown_size)
    table.note = (
        "In brackets is the median share of the true eruptions that these are. "
        "Those of unknown size are among those of VEI 2 or less."
    )
    return table
