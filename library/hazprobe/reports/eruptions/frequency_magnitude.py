"""The report of `frequency-magnitude`."""

from itertools import groupby
from typing import TYPE_CHECKING

from hazprobe.findings.eruptions.frequency_magnitude import (
    how_often,
    main_finding,
    place_of,
    years_between,
    years_interval,
)
from hazprobe.reports import axes
from hazprobe.reports.eruptions.sections import intake_section
from hazprobe.reports.eruptions.size_curves import (
    PLACES,
    SIZE_AXIS,
    YEARS_AXIS,
    all_curves_chart,
    curves_chart,
    draw_curve,
    leaders_chart,
    return_period,
    share_years_scale,
    volcano_table,
)
from hazprobe.reports.page import Chart, Column, Finding, Page, Section, Table
from hazprobe.reports.verdicts import p_note
from hazprobe.results.eruptions.frequency_magnitude import (
    AGREEMENT_SIGNIFICANCE,
    LEADING_SIZE,
    RECORDED_LEVEL,
    TELLING_RATIO,
    FrequencyMagnitudeResult,
    Refit,
    SizeAgreement,
    SizeHindcast,
    SizeRecording,
    SizeTotal,
    size_words,
)
from hazprobe.wording import counted, exact, expected_count, level, number, p_value, percent, span_label

if TYPE_CHECKING:
    from matplotlib.figure import Figure


_CLASSES = ("≤2", "3", "4", "5", "6", "≥7")
PeriodRow = tuple[str, list[SizeRecording]]


def _finding(result: FrequencyMagnitudeResult) -> Finding:
    size = result.sizes[LEADING_SIZE]
    words, agrees = (
        size_words(size.min_vei),
        not any(s.decision.rejected for s in result.complete_period.sizes),
    )
    within = f"chance of {words} within {counted(result.horizon_years, 'year')}"
    others = [(how_often(s.rate)[0], size_words(s.min_vei)) for s in result.sizes if s.min_vei in (0, 5, 6)]
    return Finding(
        tone="estimate" if agrees else "weak",
        verdict="Long-term estimate" if agrees else "Long-term estimate, at odds with the record",
        headline=main_finding(result, result.subject),
        meaning="Rates are medians, and cover eruptions whether or not they get recorded. They rest on the "
        "historical record and on steady rates, and take no account of any present unrest.",
        numbers=[(percent(size.any_probability), within), *others],
    )


def page(result: FrequencyMagnitudeResult) -> Page:
    return Page(
        title="Frequency and magnitude",
        finding=_finding(result),
        sections=[
            Section("How often each size happens", [_total_chart(result), _total_table(result)]),
            Section("Does the fit agree with the complete record?", [agreement_table(result)]),
            Section("Years that the fit did not see", [hindcast_table(result)]),
            Section("What the answer depends on", [sensitivity_table(result)]),
            Section("Which volcanoes lead at each size", [leaders_chart(result)]),
            Section(
                "Each volcano's curve",
                [curves_chart(result), all_curves_chart(result), volcano_table(result)],
            ),
            Section("How complete the record is", [_recording_chart(result), _recording_table(result)]),
            intake_section(result.intake),
        ],
        method="One hierarchical Poisson model covers all sizes. Each volcano erupts at steady rates of its "
        "own, which lean on those of its type, and recording depends on size, period and region. The shared "
        "parameters are drawn by Hamiltonian Monte Carlo. The numerical error of a total's mean is about "
        f"{exact(result.numerical_error, 1)} posterior standard deviations at most.",
    )


def _complete(result: FrequencyMagnitudeResult) -> str:
    return span_label(result.complete_period.start, result.complete_period.end)


def _total_chart(result: FrequencyMagnitudeResult) -> Chart:
    def draw(figure: "Figure") -> None:
        [panel] = axes.panels(figure, 1)
        draw_curve(panel, [size.rate for size in result.sizes])
        for place, size in enumerate(result.complete_period.sizes):
            longest, shortest = map(return_period, size.recorded_interval)
            beside = place + 0.08
            if size.observed:
                panel.vlines(beside, shortest, longest, color=axes.VERMILION, linewidth=1.2)
                label = f"Recorded, {_complete(result)}"
                panel.plot(beside, 1 / size.recorded_rate, "s", color=axes.VERMILION, label=label)
            else:
                panel.plot(
                    beside, shortest, "^", color=axes.VERMILION, fillstyle="none", label="None recorded"
                )
        share_years_scale([panel], 8)
        panel.set(xlabel=SIZE_AXIS, ylabel=YEARS_AXIS)
        axes.legend(figure, 4)

    caption = (
        "The return period is the average time between eruptions, and no countdown. Squares are what the "
        f"complete period recorded, with the {level(RECORDED_LEVEL)} interval of that count alone. Where it "
        "recorded none, a triangle is the shortest return period that this allows."
    )
    return Chart("curve", f"Return periods at {place_of(result)}", caption, 3.9, draw)


def _total_table(result: FrequencyMagnitudeResult) -> Table:
    columns: list[Column[SizeTotal]] = [
        Column("Size", lambda size: size_words(size.min_vei), "text"),
        Column("Median return period, years", lambda size: years_between(size.rate.median)),
        Column(result.sizes[0].rate.interval_name, lambda size: years_interval(size.rate)),
        Column("Median rate a year", lambda size: number(size.rate.median, 2)),
        Column("Mean rate a year", lambda size: number(size.rate.mean, 2)),
        Column(
            f"Chance in {counted(result.horizon_years, 'year')}", lambda size: percent(size.any_probability)
        ),
    ]
    note = "“Any size” includes eruptions of unknown size."
    return Table.of(f"Eruptions at {place_of(result)}", result.sizes, columns, note=note)


def agreement_table(result: FrequencyMagnitudeResult) -> Table:
    columns: list[Column[SizeAgreement]] = [
        Column("Size", lambda size: size_words(size.min_vei), "text"),
        Column("Recorded", lambda size: f"{size.observed:,}"),
        Column("Fitted", lambda size: expected_count(size.expected)),
        Column("P", lambda size: p_value(size.decision.p_value, AGREEMENT_SIGNIFICANCE)),
        Column("Result", lambda size: "disagrees" if size.decision.rejected else "agrees", "outcome"),
    ]
    return Table.of(
        f"Eruptions of {_complete(result)} at {place_of(result)}",
        result.complete_period.sizes,
        columns,
        note="The fit has seen these years, so agreeing with them is the least it must do. "
        f"{p_note(AGREEMENT_SIGNIFICANCE)}",
        mark=lambda size: size.decision.rejected,
    )


def hindcast_table(result: FrequencyMagnitudeResult) -> Table | None:
    if not result.hindcast:
        return None
    columns: list[Column[SizeHindcast]] = [
        Column("Size", lambda size: size_words(size.min_vei), "text"),
        Column("Recorded", lambda size: f"{size.observed:,}"),
        Column("Forecast", lambda size: expected_count(size.expected)),
        Column("Chance of so many or more", lambda size: percent(size.tails.at_least)),
        Column("Of so few or fewer", lambda size: percent(size.tails.at_most)),
        Column("Log score", lambda size: exact(round(size.log_score, 1))),
    ]
    note = (
        "The log score sums the log probability given to whether each volcano erupted. Nearer 0 is better, "
        "beside another forecast of the same volcanoes and years. If recording improved after the last "
        "period, more small eruptions are recorded than were forecast."
    )
    title = f"Eruptions of {result.later_label} at {place_of(result)}"
    return Table.of(title, result.hindcast, columns, note=note)


def sensitivity_table(result: FrequencyMagnitudeResult) -> Table:
    refits = [refit for _, refit in result.sensitivity if refit]

    def written(size: SizeTotal) -> str:
        median, ends = how_often(size.rate)
        return f"{median} ({ends})" if ends else median

    def column(refit: Refit) -> Column[int]:
        return Column(f"With {refit.description}", lambda k: written(refit.sizes[k]), "text")

    columns: list[Column[int]] = [
        Column("Size", lambda k: size_words(result.sizes[k].min_vei), "text"),
        Column("As fitted", lambda k: written(result.sizes[k]), "text"),
        *map(column, refits),
    ]
    return Table.of(
        f"Eruptions at {place_of(result)}, under other assumptions",
        PLACES,
        columns,
        note=f"Medians and intervals. In a marked row a median moves by a factor of {TELLING_RATIO} or "
        "more. These fits have half the draws, and a numerical error of about "
        f"{exact(max(refit.numerical_error for refit in refits), 1)} posterior standard deviations at most.",
        mark=lambda k: any(refit.sizes[k].matters for refit in refits),
    )


def _by_period(result: FrequencyMagnitudeResult) -> list[PeriodRow]:
    periods = groupby(result.recording, lambda cell: span_label(cell.start, cell.end))
    return [(label, list(cells)) for label, cells in periods]


def _recording_chart(result: FrequencyMagnitudeResult) -> Chart | None:
    *periods, (complete, _) = _by_period(result)
    interval = result.sizes[0].rate.interval_name

    def draw(figure: "Figure") -> None:
        for panel, (label, cells) in zip(axes.panels(figure, len(periods)), periods, strict=True):
            shares = {place: cell.probability for place, cell in enumerate(cells) if cell.probability}
            if interval and shares:
                lows, highs = zip(*(share.interval for share in shares.values()), strict=True)
                panel.vlines(list(shares), lows, highs, color=axes.PALE_BLUE, linewidth=7, label=interval)
            panel.plot(
                list(shares), [s.median for s in shares.values()], "o", color=axes.BLUE, label="Median"
            )
            panel.set(title=label, xlim=(-0.5, len(cells) - 0.5))
            panel.set_xticks(PLACES, _CLASSES)
            axes.chance_scale(panel)
        figure.supxlabel("VEI")
        figure.supylabel("Share on record")
        axes.legend(figure)

    caption = (
        f"The share of each size's eruptions that is on record with that size, if {complete} has them all. "
        "Eruptions of unknown size count as VEI 2 or less. A size with no dot is not counted in that period."
    )
    title = f"Recording at {place_of(result)}"
    return Chart("recording", title, caption, axes.grid_height(len(periods)), draw) if periods else None


def _recording_table(result: FrequencyMagnitudeResult) -> Table:
    def written(cell: SizeRecording) -> str:
        if cell.probability is None:
            return "not counted"
        is_complete = cell.start == result.complete_period.start
        return f"{cell.eruptions:,} ({'all' if is_complete else percent(cell.probability.median)})"

    def column(k: int) -> Column[PeriodRow]:
        return Column(f"VEI {_CLASSES[k]}", lambda row: written(row[1][k]))

    columns: list[Column[PeriodRow]] = [
        Column("Period", lambda row: row[0], "text"),
        *map(column, PLACES),
        Column("Of unknown size", lambda row: f"{row[1][0].unknown_size:,}"),
    ]
    note = (
        "In brackets is the median share of the true eruptions that these are. "
        "Those of unknown size are among those of VEI 2 or less."
    )
    return Table.of(f"Eruptions counted at {place_of(result)}", _by_period(result), columns, note=note)
