"""Common inputs. Each is declared once, on its field, and its flag, form field and keyword follow."""

import secrets
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, Any

from pydantic import Field

from hazprobe.inputs.notations import SHARE, Notation
from hazprobe.schema import LARGEST_EXACT_INTEGER, Positive, whole_number
from hazprobe.significance.tails import Alternative


class Fold(StrEnum):
    """The groups in which a form folds its rarer inputs away, in their order."""

    REPORT = "What to report"
    POPULATION = "Which volcanoes and eruptions count"
    FIT = "How the model is fitted"
    MODEL = "More about the model"
    RIVAL = "More about the rival"
    RECORDS = "More about the records"
    INTENSITY = "Degrees of intensity"
    VERDICT = "How the verdict is reached"
    COMPUTING = "Precision, seed and extra files"
    TABLES = "Columns and rows of the files"


@dataclass(frozen=True)
class Option:
    """Marks a field of a request as one that people type. Write it as `Annotated[int, *Option(...)]`."""

    help: str
    """One or more sentences for a person at a terminal or a form."""
    metavar: str = "N"
    """Its unit, or the way to type it."""
    flag: str = ""
    """The name of its flag, where that of the field will not do."""
    label: str = ""
    """The label of its form field, where the name of the flag will not do."""
    unset: str = ""
    """Its default in words, where the field's default value does not tell it."""
    notation: Notation | None = None
    """How its value is typed, if that is no plain number, word or yes or no."""
    typing: str = ""
    """How to type such a value, in words."""
    suggestions: tuple[str, ...] = ()
    """Values that a form offers, where others may be typed too."""
    more: str = ""
    """What a programmer should know besides."""
    leads: bool = False
    """It states what is asked, so its flag comes before the others."""
    fold: Fold = Fold.FIT
    """Where it lies in a form that does not put it in front."""

    def __iter__(self) -> Iterator[Any]:
        sentences = [self.help, self.more, self.unset and f"Default: {self.unset}."]
        return iter([self, Field(description=" ".join(filter(None, sentences)))])


QUANTILES_OPTION = Option(
    "The probabilities at which each distribution is given.",
    "P",
    flag="quantile",
    label="Quantiles",
    notation=SHARE,
    fold=Fold.REPORT,
)
SIGNIFICANCE_OPTION = Option("The chance of a false alarm.", "P", notation=SHARE, fold=Fold.VERDICT)


Significance = Annotated[float, Field(strict=True, ge=1e-9, lt=1), *SIGNIFICANCE_OPTION]
Side = Annotated[
    Alternative,
    *Option(
        "The test looks for too many (greater), too few (less), or both (two-sided).",
        "SIDE",
        fold=Fold.VERDICT,
    ),
]
Seed = Annotated[
    int,
    *whole_number(0, LARGEST_EXACT_INTEGER),
    Field(default_factory=lambda: secrets.randbits(32)),
    *Option("The seed makes the run repeatable.", unset="drawn, and reported", fold=Fold.COMPUTING),
]
Horizon = Annotated[
    Positive,
    Field(le=1e9),
    *Option(
        "The length of the forecast.", "YEARS", flag="horizon", label="Horizon, in years", fold=Fold.REPORT
    ),
]
