"""What a result is about: the size of eruption, the types of volcano and the place."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from pydantic import BaseModel, Field

from hazprobe.inputs.eruptions.catalogue import Placed, ReportOn
from hazprobe.inputs.eruptions.count_requests import Fault
from hazprobe.inputs.eruptions.counts import Period
from hazprobe.inputs.eruptions.priors import Priors
from hazprobe.results.result import LONGEST_HEADLINE, Result, Settings, TableRow
from hazprobe.wording import counted, exact, listed, short

_MOST_NAMED = 4


def some_of(names: Sequence[str], most: int = _MOST_NAMED) -> str:
    """
    >>> some_of(["a", "b", "c", "d"], 3)
    'a, b and 2 more'
    """
    shown = [short(name, 40) for name in names[:most]]
    if len(names) > most:
        shown[-1] = f"{len(names) - most + 1:,} more"
    return "; ".join(shown) if len(shown) < 2 or any(", " in name for name in shown) else listed(shown)


class ChosenEruptions(BaseModel):
    min_vei: int | None = None
    min_magnitude: float | None = None
    volcano_types: list[str] | None = None
    include_ids: list[str] = []


class EruptionSettings(Settings):
    periods: list[Period]
    later: Period | None = None
    priors: Priors = Field(default_factory=Priors)
    catalogue: ChosenEruptions | None = None
    report_on: ReportOn | None = None
    fault: Fault | None = None


@dataclass(frozen=True)
class Subject:
    """The eruptions that a result is about. A field is empty if the inputs do not state it."""

    size: str
    """The size of eruption, such as "VEI 4 or more"."""
    types: Sequence[str]
    places: Sequence[str]
    """The countries and groups that are reported on."""
    volcanoes: Sequence[str]
    """The names of the volcanoes that were asked for by id or name."""

    @classmethod
    def of(cls, asked: EruptionSettings, reported: Sequence[Placed]) -> Self:
        """A name or a place that matched none of the `reported` volcanoes has no part in their figures."""
        chosen, report_on = asked.catalogue or ChosenEruptions(), asked.report_on or ReportOn()
        report_on, names = report_on.met_by(reported), {each.id: each.name for each in reported}
        sizes = (("VEI", chosen.min_vei), ("magnitude", chosen.min_magnitude))
        size = "".join(f"{scale} {exact(least)} or more" for scale, least in sizes if least is not None)
        types = chosen.volcano_types or []
        types = [*types, "some others"] if types and chosen.include_ids else types
        volcanoes = [names.get(id) or f"volcano {id}" for id in report_on.ids] + report_on.names
        places = report_on.countries + report_on.groups
        # Volcanoes that are all named need no type, and one that was added may be of another.
        return cls(size, [] if volcanoes and not places and chosen.include_ids else types, places, volcanoes)

    def headline(
        self, write: Callable[["Subject"], str], asides: Sequence[str] = ("",), joint: str = ". "
    ) -> str:
        """Return what `write` says of this subject, or of a briefer one if long names make that too long.

        The first of the `asides` that fits follows it, after the `joint`.
        """
        for said in map(write, (self, Subject(self.size, [], ["the chosen set"], []))):
            for aside in asides:
                whole = f"{said[:-1]}{joint}{aside}." if aside else said
                if len(whole) <= LONGEST_HEADLINE:
                    return whole
        return said

    def among(self, count: int) -> str:
        """Return the words that follow "at", such as "the 14 volcanoes in Italy" or "Etna"."""
        if not self.places and count == len(self.volcanoes) == 1:
            return some_of(self.volcanoes)
        volcanoes = "one volcano" if count == 1 else counted(count, "volcano", "volcanoes")
        return f"the {volcanoes}{self.where or ' reported on'}"

    @property
    def everywhere(self) -> Self:
        """The subject of what is fitted to all the volcanoes, reported or not."""
        return replace(self, places=["the whole record"] * bool(self.places or self.volcanoes), volcanoes=[])

    @property
    def of_size(self) -> str:
        """The words for the size that follow "eruptions", such as " of VEI 4 or more"."""
        return self.size and f" of {self.size}"

    @property
    def where(self) -> str:
        """The words that follow "volcanoes", such as " of type caldera in Japan"."""
        types, places, volcanoes = map(some_of, (self.types, self.places, self.volcanoes))
        named = volcanoes and (f" or at {volcanoes}" if places else f" ({volcanoes})")
        return (types and f" of type {types}") + (places and f" in {places}") + named

    @property
    def words(self) -> str:
        """All the words that follow "eruptions", such as " of VEI 4 or more in Japan"."""
        if self.volcanoes and not self.places:
            return f"{self.of_size} at {some_of(self.volcanoes)}"
        return self.of_size + " at volcanoes" * bool(self.types) + self.where

    def cells(self) -> TableRow:
        """Return the subject as the columns of a table, whose rows may be copied out alone."""
        return {
            "size": self.size,
            "volcano_types": "; ".join(self.types),
            "place": "; ".join([*self.places, *self.volcanoes]),
        }


class EruptionResult(Result):
    @property
    def asked(self) -> EruptionSettings:
        return EruptionSettings.model_validate(self.settings)

    @property
    def subject(self) -> Subject:
        return Subject.of(self.asked, getattr(self, "volcanoes", ()))
