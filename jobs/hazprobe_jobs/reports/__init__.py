"""From a stored result to its report, its figures and its table.

Each function depends on the result alone. matplotlib and Jinja are loaded when something is first drawn.
Drawing changes matplotlib's global settings while it lasts, so call these from processes, not threads.
"""

from typing import Literal

from hazprobe.errors import HazprobeError
from hazprobe_jobs.reports.policy import CONTENT_SECURITY_POLICY
from hazprobe_jobs.reports.registry import REPORTS
from hazprobe_jobs.reports.spreadsheet import write_csv

__all__ = [
    "CONTENT_SECURITY_POLICY",
    "UnknownFigureError",
    "figure_names",
    "render_figure",
    "render_report",
    "render_table",
]


class UnknownFigureError(HazprobeError):
    """The result has no figure of that name."""


def render_report(process_id: str, result_json: bytes) -> str:
    """One self-contained HTML page."""
    from hazprobe_jobs.reports.html import write_html

    report = REPORTS[process_id]
    result = report.read(result_json)
    return write_html(process_id, result, report.page(result))


def figure_names(process_id: str, result_json: bytes) -> list[str]:
    """In the order of the page. They depend on the result: one site has no map."""
    report = REPORTS[process_id]
    return list(report.page(report.read(result_json)).charts())


def render_figure(process_id: str, result_json: bytes, name: str, format: Literal["svg", "png"]) -> bytes:
    """One figure of the report, with its title."""
    report = REPORTS[process_id]
    charts = report.page(report.read(result_json)).charts()
    if name not in charts:
        raise UnknownFigureError(f"This result has no figure {name[:80]!r}. It has: {', '.join(charts)}.")
    from hazprobe_jobs.reports.drawing import png, svg

    return png(charts[name]) if format == "png" else svg(charts[name], titled=True)


def render_table(process_id: str, result_json: bytes) -> bytes:
    """The main table as CSV: every row, at full precision."""
    report = REPORTS[process_id]
    return write_csv(report.table(report.read(result_json)))
