"""OpenQuake's ground-motion fields. They run to millions of rows, so they are read in pieces."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hazprobe.arrays import Floats
from hazprobe.data.hazard.model import check_distinct
from hazprobe.errors import InputError
from hazprobe.inputs.hazard.units import imt_key
from hazprobe.io.hazard.openquake_files import REALIZATION, ExportHeader, Realizations
from hazprobe.io.tables.archives import unpack
from hazprobe.io.tables.labels import LATITUDE, LONGITUDE, codes_in
from hazprobe.io.tables.long_table import LongTable
from hazprobe.io.tables.search import having, read_table
from hazprobe.limits import check_limit
from hazprobe.uploads import Upload
from hazprobe.wording import first_few, quoted

_SITE, _EVENT, _BRANCH = ("custom_site_id", "site_id", "sid"), ("event_id", "eid", "id"), ("rlz_id",)
_AS_WRITTEN = "Send the file as OpenQuake wrote it"
_CHECKSUM = re.compile(r"checksum=(\d+)")


def _kind(headers: Sequence[str]) -> str | None:
    if any(header.lower().startswith("gmv_") for header in headers):
        return "gmf-data"
    columns = {
        "realizations": (["weight"], _BRANCH),
        "events": (_EVENT, _BRANCH),
        "sitemesh": (_SITE, ["lon"], ["lat"]),
    }
    return next((kind for kind, names in columns.items() if having(*names)(headers)), None)


@dataclass(frozen=True)
class Shaking:
    """Ground motions, each with its earthquake, its branch and its site, sorted by branch."""

    events: NDArray[np.int32]
    """Each value's earthquake, as the rank of its id."""
    branches: NDArray[np.int32]
    sites: NDArray[np.int32]
    values: Floats
    least: float
    """The smallest value above 0 in the whole file: about the calculation's `minimum_intensity`."""


class FieldExport:
    def __init__(self, uploads: Sequence[Upload]) -> None:
        self._files: dict[str, LongTable] = {}
        self.ignored: list[str] = []
        for upload in unpack(uploads, streamed=True):
            if not (file := LongTable.find(upload, lambda headers: bool(_kind(headers)), _AS_WRITTEN)):
                self.ignored.append(upload.name)
                continue
            kind = _kind(file.head.headers) or ""
            if (earlier := self._files.setdefault(kind, file)) is not file:
                raise InputError.at(file.name, f"is {kind}, and so is {earlier.name}. Send one")
        if missing := [kind for kind in ("gmf-data", "events", "sitemesh") if kind not in self._files]:
            others = f" Not recognised: {first_few(self.ignored)}. {_AS_WRITTEN}" if self.ignored else ""
            raise InputError.at(
                "fields",
                f"lacks OpenQuake's {' and '.join(missing)}, from oq export gmf_data and oq export "
                f"events.{others}",
            )
        titles = {" ".join(file.head.title): file for file in self._files.values()}
        marks = {mark[1]: file for title, file in titles.items() if (mark := _CHECKSUM.search(title))}
        if len(marks) > 1:
            one, other, *_ = (file.name for file in marks.values())
            raise InputError.at(
                one, f"and {other} have different checksums. Send the files of one calculation"
            )
        keyed_by = self._files["gmf-data"].head.require(*_SITE).header
        mesh = read_table(self._files["sitemesh"].upload, _SITE, LONGITUDE, LATITUDE)
        ids = mesh.require(keyed_by) if keyed_by != "sid" else mesh.require(*_SITE[::-1])
        self._site_ids = np.array([name or "" for name in codes_in(ids)])
        check_distinct(self._site_ids.tolist(), ids.location)
        self.places = np.array([mesh.require(*names).numbers() for names in (LONGITUDE, LATITUDE)]).T
        """The sites' longitudes and latitudes."""

    def realizations(self) -> Realizations | None:
        if not (file := self._files.get("realizations")):
            return None
        table = read_table(file.upload, REALIZATION, "weight")
        return Realizations.of(ExportHeader.of(file.name, table), table)

    def measure(self, imt: str | None) -> str:
        """The file's own spelling of `imt`, or its only measure."""
        own = [name[4:] for name in self._files["gmf-data"].head.headers if name.lower().startswith("gmv_")]
        if len(found := [name for name in own if imt is None or imt_key(name) == imt_key(imt)]) != 1:
            wanted = f"is {quoted(imt)}" if imt else "is needed"
            raise InputError.at("imt", f"{wanted}, and the fields have {first_few(own)}")
        return found[0]

    def above(self, measure: str, site_levels: Floats, branch_numbers: Sequence[int]) -> Shaking:
        """The values above each site's level. `branch_numbers` are the realizations', rising."""
        data, listed = self._files["gmf-data"], self._files["events"]
        pieces = listed.pieces((listed.head.require(*_EVENT), "i8"), (listed.head.require(*_BRANCH), "i8"))
        if not (columns := _joined(pieces, "events", listed)):
            raise InputError.at(listed.name, "has a header, but no events under it")
        event_ids, numbers = (column[np.argsort(columns[0], kind="stable")] for column in columns)
        branch_of = _Lookup(np.array(branch_numbers), listed, "realization", "the ensemble")(numbers)
        event_of = _Lookup(event_ids, data, "event", listed.name)
        site_of = _Lookup(self._site_ids, data, "site", self._files["sitemesh"].name)
        # One letter more than any id has, so that a longer one is not cut down to another's.
        site_type = f"U{max(map(len, self._site_ids)) + 1}"
        least = np.inf

        def exceeding() -> Iterator[list[NDArray[Any]]]:
            nonlocal least
            yield [np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0)]
            event, site, value = (data.head.require(*names) for names in (_EVENT, _SITE, [f"gmv_{measure}"]))
            for ids, names, values in data.pieces((event, "i8"), (site, site_type), (value, "f8")):
                if not (np.isfinite(values) & (values >= 0)).all():
                    raise InputError.at(data.name, f"has a value that is no ground motion. {_AS_WRITTEN}")
                events, sites = event_of(ids), site_of(names)
                chosen = values > site_levels[sites]
                least = min(least, values[values > 0].min(initial=np.inf))
                yield [events[chosen], sites[chosen], values[chosen]]

        events, sites, values = _joined(exceeding(), "values above the stations' thresholds", data)
        order = np.argsort(branch_of[events], kind="stable")
        events = events[order]
        return Shaking(events, branch_of[events], sites[order], values[order], float(least))


def _joined(pieces: Iterable[list[NDArray[Any]]], what: str, file: LongTable) -> list[NDArray[Any]]:
    """Whole columns, refused as soon as they pass the limit."""
    kept, rows = [], 0
    for piece in pieces:
        rows += len(piece[0])
        check_limit("max_curve_values", rows, what, file.name)
        kept.append(piece)
    return list(map(np.concatenate, zip(*kept, strict=True)))


class _Lookup:
    """A map from ids to their positions among the known ones. It refuses an unknown id."""

    def __init__(self, known: NDArray[Any], file: LongTable, what: str, source: str) -> None:
        self._order = np.argsort(known, kind="stable").astype(np.int32)
        self._sorted, self._words = known[self._order], (file.name, what, source)

    def __call__(self, ids: NDArray[Any]) -> NDArray[np.int32]:
        found = np.minimum(np.searchsorted(self._sorted, ids), len(self._sorted) - 1)
        if (unknown := self._sorted[found] != ids).any():
            name, what, source = self._words
            raise InputError.at(
                name,
                f"has the {what} {quoted(str(ids[unknown][0]))}, which {source} lacks. "
                "Send the whole export of one calculation, on the ensemble's logic tree",
            )
        return self._order[found]
