"""How a catalogue of eruptions becomes counts, and the account of what happened to its rows."""

from hazprobe_jobs.schemas.fields import Model


class CatalogueOptions(Model):
    """Which eruptions and volcanoes of an uploaded catalogue count."""


class Intake(Model):
    """What happened to every eruption row of a catalogue."""

    rows: int
    counted: int
