"""A result's report, its figures and its table.

Each function depends on the result alone, as a model or as it was stored. matplotlib and Jinja are loaded
when something is first drawn. Drawing changes matplotlib's global settings while it lasts, so call these
from processes, not threads.
"""

from typing import Literal

from pydantic_core import to_json

from hazprobe.errors import HazprobeError
from hazprobe.errors import NoPlacesError as NoPlacesError
from hazprobe.processes.registry import PROCESSES
from hazprobe.reports.page import Page
from hazprobe.reports.provenance import JobStamp, provenance
from hazprobe.reports.spreadsheet import write_csv
from hazprobe.results.result import Result


class UnknownFigureError(HazprobeError):
    """The result has no figure of that name."""


def open_result(process_id: str, result: Result | bytes) -> Result:
    """A result of any released format, as today's model."""
    model: type[Result] = PROCESSES[process_id].result_model
    return model.model_validate_json(result) if isinstance(result, bytes) else result


def mark_of_places(process_id: str, stored: bytes) -> bytes:
    """Return one byte if the result has places, and none if it has not."""
    return bytes(open_result(process_id, stored).has_places)


def page_of(process_id: str, result: Result | bytes) -> Page:
    return PROCESSES[process_id].page(open_result(process_id, result))


def render_report(process_id: str, result: Result | bytes, job: JobStamp | None = None) -> str:
    """One self-contained HTML page."""
    from hazprobe.reports.html import write_html

    result = open_result(process_id, result)
    inputs = PROCESSES[process_id].request_model.model_fields
    return write_html(result, page_of(process_id, result), provenance(process_id, inputs, result), job)


def figure_names(process_id: str, result: Result | bytes) -> list[str]:
    """Return the names in the order of the page. They depend on the result: one site has no map."""
    return list(page_of(process_id, result).charts())


def render_figure(process_id: str, result: Result | bytes, name: str, format: Literal["svg", "png"]) -> bytes:
    """One figure of the report, with its title."""
    charts = page_of(process_id, result).charts()
    if name not in charts:
        raise UnknownFigureError(f"This result has no figure {name[:80]!r}. It has: {', '.join(charts)}.")
    from hazprobe.reports.drawing import png, svg

    return png(charts[name]) if format == "png" else svg(charts[name], titled=True)


def render_table(process_id: str, result: Result | bytes) -> bytes:
    """The main table as CSV: every row, at full precision."""
    return write_csv(open_result(process_id, result).table_rows())


def render_geojson(process_id: str, result: Result | bytes) -> bytes:
    """The main table as GeoJSON. Raises `NoPlacesError` if no row has a place."""
    return to_json(open_result(process_id, result).to_geojson())
