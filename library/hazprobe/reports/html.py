"""A report's page written as HTML."""

from markupsafe import Markup

from hazprobe.reports.drawing import svg
from hazprobe.reports.opening import gravest_first, sentences_by_topic
from hazprobe.reports.page import OPEN_ROWS, Chart, Page
from hazprobe.reports.policy import CONTENT_SECURITY_POLICY, STYLE_SHEET, TEMPLATES
from hazprobe.reports.provenance import JobStamp, Provenance
from hazprobe.reports.templating import environment
from hazprobe.reports.terms import terms_of
from hazprobe.results.outputs import TITLES
from hazprobe.results.result import Result


def _inline(chart: Chart, *, narrow: bool = False) -> Markup:
    """The SVG is safe as markup, because an XML serializer has escaped its text."""
    return Markup(svg(chart, titled=False, narrow=narrow).decode())


_ENVIRONMENT = environment(TEMPLATES)
_ENVIRONMENT.filters |= {"svg": _inline, "kind": lambda block: type(block).__name__}


def write_html(result: Result, page: Page, provenance: Provenance, job: JobStamp | None) -> str:
    return _ENVIRONMENT.get_template("report.html").render(
        page=page,
        result=result,
        said=sentences_by_topic(result, page),
        warnings=gravest_first(result.warnings),
        terms=terms_of(page, result.summary),
        figures=list(page.charts()),
        provenance=provenance,
        job=job,
        output_titles=TITLES,
        open_rows=OPEN_ROWS,
        policy=CONTENT_SECURITY_POLICY,
        style_sheet=Markup(STYLE_SHEET),
    )
