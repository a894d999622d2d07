"""The account of what became of each row of a catalogue."""

from enum import StrEnum
from typing import Literal

from hazprobe.schema import Model


class DropReason(StrEnum):
    """Why a row is not in the fit. A row has the first reason that applies, in this order."""

    NOT_SELECTED = "not_selected"
    DUPLICATE = "duplicate"
    DISCREDITED = "discredited"
    UNCERTAIN = "uncertain"
    NO_YEAR = "no_year"
    OUTSIDE_PERIODS = "outside_periods"
    NO_SIZE = "no_size"
    BELOW_THRESHOLD = "below_threshold"
    NO_VOLCANO = "no_volcano"
    UNLISTED_VOLCANO = "unlisted_volcano"
    OTHER_TYPE = "other_type"
    FIRST_ERUPTED_LATER = "first_erupted_later"
    BEFORE_COMPLETE = "before_complete"
    LATER_WINDOW = "later_window"
    OLD_AND_SMALL = "old_and_small"


class Dropped(Model):
    reason: DropReason
    """`later_window` rows are kept from the fit, and are what a forecast is tested on."""
    rows: int


class LeftOut(Model):
    """A volcano outside the population, with eruptions that would otherwise count."""

    id: str | None
    name: str | None
    volcano_type: str | None
    country: str | None = None
    reason: DropReason
    eruptions: int


class Intake(Model):
    """What happened to every eruption row of a catalogue. `counted` and `dropped` add up to `rows`."""

    summary: str
    rows: int
    counted: int
    dropped: list[Dropped]
    left_out: list[LeftOut]
    """The volcanoes that `report_on` asks for come first, and then those with the most eruptions."""
    population: Literal["listed", "erupted"]
    """How the volcanoes were chosen. A catalogue that is its own list of volcanoes is `erupted`."""
    downloaded: str | None
    """The date in the catalogue's title rows or time stamp, as YYYY-MM-DD."""
