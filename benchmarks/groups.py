"""Fits and forecast tests with many groups or windows. The figures are CPU time."""

import time
import tracemalloc
from collections.abc import Iterator

import numpy as np

from benchmarks import workloads
from benchmarks.rows import Row, duration, in_megabytes, in_units
from hazprobe.processes.definition import AnyProcess
from hazprobe.processes.eruptions import FORECAST_TEST as FORECAST_TEST
from hazprobe.processes.eruptions import POSTERIOR as POSTERIOR
from hazprobe.processes.execution import encode
from hazprobe.uploads import Upload

BY_COUNTRY: workloads.Inputs = {
    "periods": [
        *({"start": start, "end": start + 79} for start in range(1620, 1940, 80)),
        {"start": 1940, "end": 2019, "recording": 1},
    ],
    "recording_by_group": True,
    "catalogue": {"min_vei": 4, "group_by": "country"},
}
HINDCAST: workloads.Inputs = {
    "periods": [{"start": 1600, "end": 1799}, {"start": 1800, "end": 1979, "recording": 1}],
    "later": {"start": 1980, "end": 2019, "recording": 1},
}


def distinct_windows(count: int) -> workloads.Inputs:
    """A forecast test of made-up volcanoes, each watched for its own years."""
    generator = np.random.default_rng(1)
    rates = generator.gamma(0.7, 0.006, (count, 1)) * (generator.random((count, 1)) < 0.8)
    years = generator.uniform(20, 180, (count, 2))
    eruptions, later = generator.poisson(rates * years * [0.5, 1]), generator.poisson(40 * rates[:, 0])
    rows = zip(eruptions.tolist(), years.tolist(), later.tolist(), strict=True)
    return HINDCAST | {
        "counts": [{"eruptions": x, "years_observed": y, "later_eruptions": n} for x, y, n in rows]
    }


def many_groups(groups: int, periods: int) -> workloads.Inputs:
    """Made-up groups of 10 to 60 volcanoes over 400 years. The last period is fully recorded."""
    generator, years = np.random.default_rng(1), 400 // periods
    spans = [{"start": start, "end": start + years - 1} for start in range(1600, 2000, years)]
    rows = []
    for group in range(groups):
        size, recording = generator.integers(10, 60), np.r_[generator.random(periods - 1), 1]
        rates = generator.gamma(0.5, 0.01, size) * (generator.random(size) < 0.8)
        eruptions = generator.poisson(np.outer(rates, recording * years))
        rows += [{"group": str(group), "eruptions": row} for row in eruptions.tolist()]
    return {
        "periods": [*spans[:-1], spans[-1] | {"recording": 1}],
        "counts": rows,
        "recording_by_group": True,
    }


def timed(
    process: AnyProcess, inputs: workloads.Inputs, pair: workloads.Pair | None = None
) -> tuple[float, float]:
    """The seconds from inputs to JSON, and those of the longest part."""
    uploads = {part: [Upload(*file)] for part, file in workloads.files_of(pair).items()} if pair else {}
    start = time.process_time()
    job = process.prepare(inputs, uploads)
    ends = [time.process_time()]
    encode(process.run(job, lambda _: ends.append(time.process_time())))
    return time.process_time() - start, float(np.diff(ends).max())


def _growth_rows(pair: workloads.Pair) -> Iterator[Row]:
    """Each copy of a region has its own window, since groups that are alike would be computed once."""
    request = workloads.request_of(workloads.VEI_3_BY_REGION, pair)
    inputs = request.model_dump(
        exclude={"catalogue": True, "counts": {"__all__": {"event_years"}}}, exclude_none=True
    )
    rows, regions = inputs["counts"], len(request.group_names(request.counts))
    copies = [
        row | {"id": None, "group": f"{row['group']} {copy}", "years_observed": [200 - copy / 10, 211]}
        for copy in range(10)
        for row in rows
    ]
    tenfold = [row | {"volcanoes": 10 * row["volcanoes"]} for row in rows]
    plain, in_few, in_many = (
        float(np.median([timed(POSTERIOR, inputs | {"counts": each})[0] for _ in range(3)]))
        for each in (rows, tenfold, copies)
    )
    work = f"GVP VEI 3, ten times the volcanoes, in {10 * regions} regions against {regions}"
    yield Row(
        work,
        f"{in_many / in_few:.1f} times as long ({duration(in_many)})",
        "12 times",
        in_many <= 12 * in_few,
    )
    # More volcanoes make the posterior's ridge narrower, which takes more nodes.
    yield Row(f"against the real volcanoes in {regions} regions", f"{in_many / plain:.1f} times as long")


def group_rows(unit: float, pair: workloads.Pair | None) -> Iterator[Row]:
    seconds, longest = timed(FORECAST_TEST, distinct_windows(1000))
    yield Row(
        "forecast test on 1,000 distinct windows", f"{duration(seconds)}, longest part {duration(longest)}"
    )
    for groups, periods in ((200, 2), (200, 5), (50, 20)):
        seconds, longest = timed(POSTERIOR, many_groups(groups, periods))
        yield Row(
            f"{groups} groups × {periods} periods", f"{duration(seconds)}, longest part {duration(longest)}"
        )
    if pair is None:
        return
    seconds, longest = timed(FORECAST_TEST, workloads.VEI_3_BY_REGION | HINDCAST, pair)
    yield in_units("forecast test of GVP VEI 3 by region, files to result", seconds, unit, 1000)
    yield Row("its longest part", duration(longest))
    seconds, longest = timed(POSTERIOR, BY_COUNTRY, pair)
    yield in_units("GVP VEI 4, five periods, recording by country, files to result", seconds, unit, 2500)
    yield Row("its longest part", duration(longest))
    tracemalloc.start()
    timed(POSTERIOR, BY_COUNTRY, pair)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    yield in_megabytes("the most memory that it allocates", peak, 1000)
    yield from _growth_rows(pair)
