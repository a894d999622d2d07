"""A line of the benchmark's table."""

from typing import NamedTuple


class Row(NamedTuple):
    work: str
    measured: str
    target: str = ""
    met: bool | None = None

    def markdown(self) -> str:
        verdict = {True: "yes", False: "**no**", None: ""}[self.met]
        return f"| {self.work} | {self.measured} | {self.target} | {verdict} |"


def duration(seconds: float) -> str:
    return (
        f"{1000 * seconds:.3g} ms"
        if seconds < 0.9995
        else f"{seconds:.3g} s"
        if seconds < 100
        else f"{seconds:,.0f} s"
    )


def in_units(work: str, seconds: float, unit: float, most: float) -> Row:
    ratio = seconds / unit
    written = f"{ratio:.1f}" if ratio < 10 else f"{ratio:,.0f}"
    return Row(work, f"{written} B ({duration(seconds)})", f"{most:,} B", ratio <= most)


def in_seconds(work: str, seconds: float, most: float) -> Row:
    return Row(work, duration(seconds), duration(most), seconds <= most)


def in_megabytes(work: str, size: int, most: int) -> Row:
    return Row(work, f"{size / 1e6:,.0f} MB", f"{most:,} MB", size <= most * 1e6)


def speed_up(work: str, factor: float, least: float) -> Row:
    written = f"{factor:.2f}" if factor < 10 else f"{factor:,.0f}"
    return Row(work, f"{written} times", f"{least:,} times", factor >= least)
