"""The inputs that are timed."""

from pathlib import Path
from typing import Any

from hazprobe.inputs.eruptions.count_requests import PosteriorRequest
from hazprobe.processes.eruptions import POSTERIOR as PROCESS
from hazprobe.processes.examples import PAPER_MODEL, TABLE_1
from hazprobe.uploads import Upload

Inputs = dict[str, Any]
Pair = tuple[Path, Path]
"""The Smithsonian's eruption list and volcano list."""

VERIFICATION: Inputs = PAPER_MODEL | {"volcanoes": 263, "replications": 1000, "seed": 1}


def table_1_times(factor: int) -> Inputs:
    return TABLE_1 | {"counts": [row | {"volcanoes": factor * row["volcanoes"]} for row in TABLE_1["counts"]]}


def _stratovolcanoes(min_vei: int, starts: list[int], **options: str) -> Inputs:
    """Periods up to 2010, of which the last is fully recorded."""
    ends = [start - 1 for start in starts[1:]]
    early = [{"start": start, "end": end} for start, end in zip(starts, ends, strict=False)]
    return {
        "periods": [*early, {"start": starts[-1], "end": 2010, "recording": 1}],
        "catalogue": {"min_vei": min_vei, "volcano_types": ["stratovolcano"], **options},
    }


VEI_4 = _stratovolcanoes(4, [1600, 1800])
VEI_2_FIVE_PERIODS = _stratovolcanoes(2, [1600, 1700, 1800, 1900, 1950])
VEI_3_BY_REGION = _stratovolcanoes(3, [1600, 1800], group_by="region") | {"recording_by_group": True}


NEW_ZEALAND = {
    "return_period_years": 50,
    "site_tolerance_km": 10,
    "ensemble": {"investigation_time": 50},
    "records": {"window": {"start": 2003, "end": 2016}, "min_magnitude": 5},
    "tables": {"stations": {"columns": {"site": "Name", "vs30": "Vs30_median"}}},
}
NEW_ZEALAND_FILES = {
    "nshm-2022-maps.csv": "ensemble",
    "NZdatabase_flatfile_PSA_05pc.csv": "series",
    "recorders.csv": "operating",
    "sensors.csv": "operating",
    "site-metadata.csv": "stations",
}


def files_of(pair: Pair) -> dict[str, tuple[str, bytes]]:
    return {
        part: (path.name, path.read_bytes())
        for part, path in zip(("eruptions", "volcanoes"), pair, strict=True)
    }


def request_of(inputs: Inputs, pair: Pair | None = None) -> PosteriorRequest:
    uploads = {part: [Upload(*file)] for part, file in files_of(pair).items()} if pair else {}
    return PROCESS.prepare(inputs, uploads).request
