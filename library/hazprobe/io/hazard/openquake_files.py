"""One file of an OpenQuake export: a set of curves, or the list of realizations."""

import re
from dataclasses import dataclass

from hazprobe.data.hazard.model import check_distinct
from hazprobe.errors import InputError
from hazprobe.io.tables.labels import codes_in
from hazprobe.io.tables.table import Table

REALIZATION = ("rlz id", "ordinal")

_STATISTIC = r"(?<![a-z])(mean|std|max|quantile)(?![a-z])"
_BARE_KIND = r"^# ?(mean|std|max|quantile-[\d.]+),"
_FRACTION = r"quantile(?:_curves?|_maps?)?[-_ ](0\.0*[1-9]\d*)"
_IMT = r"[a-z]\w*(?:\([^)]*\))?"
_IMT_IN_NAME = r"(?:rlz-\d+|mean|std|-0\.\d+)-([a-z]+(?:\([^)]*\))?)(?:_\d+)?\.\w+$"


@dataclass(frozen=True, slots=True)
class ExportHeader:
    """What a file says of itself: in its first line or, where that is silent, in its name."""

    name: str
    checksum: str | None
    calculation: str | None
    investigation_time: float | None
    imt: str | None
    statistic: str | None
    """One of `mean`, `std`, `max` and `quantile`, or None for a branch."""
    fraction: float | None
    """The quantile's probability, if the statistic is a quantile."""
    number: int | None
    path: str | None
    """The branch path, which old files give in place of a number."""

    @property
    def is_branch(self) -> bool:
        return self.number is not None or self.path is not None

    @classmethod
    def of(cls, name: str, table: Table) -> "ExportHeader":
        return cls.titled(name, " ".join(table.title), table.name)

    @classmethod
    def titled(cls, name: str, title: str, location: str) -> "ExportHeader":
        base = name.rpartition("/")[2]
        kind = _field("kind", r"[\w. -]+", title) or _first(_BARE_KIND, title) or base.partition("smltp")[0]
        time = _field("investigation[_ ]time", r"\d+(?:[.,]\d+)?(?:e[-+]?\d+)?", title)
        if time and not 1e-6 <= float(time.replace(",", ".")) <= 1e9:
            raise InputError.at(location, f"its investigation_time of {time} years cannot be right")
        number = _first(r"rlz[-_ ]?(\d{1,9})", kind)
        statistic = None if number else _first(_STATISTIC, kind)
        trees = [_first(rf"{tree}_tree_path ?= ?[(\[]([^)\]]*)", title) for tree in ("source_model", "gsim")]
        paths = ["_".join(re.findall(r"[^'\", ]+", re.sub(r"\bu'", "'", tree))) for tree in trees if tree]
        return cls(
            name=name,
            checksum=_field("checksum", r"\d+", title),
            calculation=_first(r"(?:\)|[a-z]{2}|rlz-\d+)_(\d+)\.\w+$", base) if "smltp" not in base else None,
            investigation_time=float(time.replace(",", ".")) if time else None,
            imt=_field("imt", _IMT, title) or _first(_IMT_IN_NAME, base),
            statistic=statistic and statistic.lower(),
            fraction=float(fraction) if (fraction := _first(_FRACTION, kind)) else None,
            number=int(number) if number else None,
            path="~".join(paths) or None,
        )


def _first(pattern: str, text: str) -> str | None:
    match = re.search(pattern, text, re.IGNORECASE)
    return match[1] if match else None


def _field(name: str, pattern: str, title: str) -> str | None:
    return _first(rf"\b{name} ?= ?['\"]*({pattern})", title)


@dataclass(frozen=True)
class Realizations:
    """The rows of `realizations.csv`, by rising number."""

    header: ExportHeader
    numbers: list[int]
    paths: list[str | None]
    weights: list[float]
    weight_location: str

    @classmethod
    def of(cls, header: ExportHeader, table: Table) -> "Realizations":
        number, weight = table.require(*REALIZATION), table.require("weight")
        table.check_totals(down=[weight])
        numbers, weights = number.integers(least=0), weight.numbers(least=0)
        check_distinct(map(str, numbers), number.location)
        paths = codes_in(path) if (path := table.find("branch path", "uid")) else [None] * len(table)
        order = sorted(range(len(table)), key=numbers.__getitem__)
        return cls(
            header,
            [numbers[row] for row in order],
            [paths[row] for row in order],
            [weights[row] for row in order],
            weight.location(),
        )
