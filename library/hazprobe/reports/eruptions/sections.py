"""What the reports on eruptions share: their terms, their assumptions and the intake."""

import textwrap
from collections.abc import Sequence
from copy import copy
from dataclasses import replace

from hazprobe.data.eruptions.intake import DropReason, Intake
from hazprobe.inputs.eruptions.counts import Span
from hazprobe.reports.page import Block, Chart, Hidden, Section, Table, pair_table
from hazprobe.results.distributions import Distribution
from hazprobe.results.eruptions.fit import FitResult
from hazprobe.results.eruptions.subject import Subject
from hazprobe.results.topics import Topic
from hazprobe.schema import Model
from hazprobe.wording import exact, percent, short, span_label

_TITLE_LETTERS = 60
_LINE_INCHES = 0.18

SOURCE = "Rougier, Sparks and Cashman (2015)"
PARAMETERS = {
    "active_share": "Share that is active, θ",
    "mean_rate": "Mean rate a year, μ",
    "rate_cv": "Variation of rates, κ",
}
REASONS = {
    DropReason.NOT_SELECTED: "Not among the rows asked for",
    DropReason.DUPLICATE: "A duplicate of another row",
    DropReason.DISCREDITED: "A discredited eruption",
    DropReason.UNCERTAIN: "An uncertain eruption",
    DropReason.NO_YEAR: "No year",
    DropReason.OUTSIDE_PERIODS: "Outside the periods",
    DropReason.NO_SIZE: "No size",
    DropReason.BELOW_THRESHOLD: "Below the size threshold",
    DropReason.NO_VOLCANO: "No known volcano",
    DropReason.UNLISTED_VOLCANO: "Not in the volcano list",
    DropReason.OTHER_TYPE: "Another type of volcano",
    DropReason.FIRST_ERUPTED_LATER: "The volcano first erupted after the periods",
    DropReason.BEFORE_COMPLETE: "Before its group's record begins",
    DropReason.LATER_WINDOW: "Kept back to test the forecast",
    DropReason.OLD_AND_SMALL: "VEI 3 or less, or of unknown size, in a period that starts before 1500",
}


def years_label(span: Span) -> str:
    return span_label(span.start, span.end)


def chance_span(interval: Sequence[float] | None) -> str:
    """Write the interval of a chance. Ends that read alike are written once."""
    return " to ".join(dict.fromkeys(map(percent, interval or ())))


def period_labels(result: FitResult) -> list[str]:
    return [years_label(period) for period in result.fitted_periods]


def titled(subject: Subject, title: str, blocks: Sequence[Block], topic: Topic | None = None) -> Section:
    """Each figure and table of the section says what it is about, since it may be copied out alone."""
    about = f"(eruptions{subject.words})"

    def with_subject(block: Block) -> Block:
        if isinstance(block, Hidden):
            return replace(block, blocks=list(map(with_subject, block.blocks)))
        if not subject.words or not isinstance(block, Chart | Table):
            return block
        if isinstance(block, Table):
            table = copy(block)
            table.title = f"{block.title} {about}"
            return table
        lines = textwrap.wrap(about, _TITLE_LETTERS)
        height = block.height + _LINE_INCHES * len(lines)
        return replace(block, title="\n".join([block.title, *lines]), height=height)

    return Section(title, list(map(with_subject, blocks)), topic)


def prior_words(prior: float | Model) -> str:
    if not isinstance(prior, Model):
        return f"fixed at {exact(prior)}"
    [(family, (first, second))] = prior
    if family == "beta":
        return f"Beta({exact(first)}, {exact(second)})"
    return f"{family.replace('_', '-')}, {exact(first)} to {exact(second)}"


def assumptions(result: FitResult) -> Section:
    priors = [(label, prior_words(getattr(result.asked.priors, name))) for name, label in PARAMETERS.items()]
    priors += [
        (f"Chance that an eruption of {label} was recorded", prior_words(period.recording))
        for label, period in zip(period_labels(result), result.fitted_periods, strict=True)
    ]
    return Section("What was assumed", [pair_table("Priors", ("Quantity", "Before the data"), priors)])


def recording_table(periods: Sequence[tuple[Span, int, Distribution | str]], note: str = "") -> Block:
    """Each period comes with its eruptions, and with the share recorded or the words that replace it."""
    spans, eruptions, shares = zip(*periods, strict=True)
    estimates = {row: share for row, share in enumerate(shares) if isinstance(share, Distribution)}
    interval = next((share.interval_name for share in estimates.values()), "")
    table = Table("Recording by period", range(len(periods)), note)
    table.text("Period", lambda row: years_label(spans[row]))
    table.count("Eruptions in the record", lambda row: eruptions[row])
    table.column(
        "Mean share recorded", lambda row: percent(shares[row].mean) if row in estimates else shares[row]
    )
    table.column(interval, lambda row: shares[row].interval_text(percent) if row in estimates else "")
    return table


def intake_section(intake: Intake | None) -> Section:
    return Section("What went in from the catalogue", _intake_blocks(intake) if intake else [], "data")


def _intake_blocks(intake: Intake) -> list[Block]:
    headings = "Counted, or the first reason why not", "Rows"
    rows = [("Counted", f"{intake.counted:,}")]
    rows += [(REASONS[dropped.reason], f"{dropped.rows:,}") for dropped in intake.dropped]
    rows += [("All rows", f"{intake.rows:,}")]
    table = Table("Volcanoes left out, though they have eruptions that would count", intake.left_out)
    table.text("Volcano", lambda volcano: short(volcano.name))
    table.text("Id", lambda volcano: short(volcano.id))
    table.text("Type", lambda volcano: short(volcano.volcano_type))
    table.text("Country", lambda volcano: short(volcano.country, 60))
    table.text("Why it is left out", lambda volcano: REASONS[volcano.reason])
    table.count("Eruptions", lambda volcano: volcano.eruptions)
    table.note = "This report says nothing about these volcanoes. It does not find them safe."
    return [
        pair_table("Every eruption row, accounted for", headings, rows),
        table,
    ]
