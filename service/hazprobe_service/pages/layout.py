"""From a template to an answer, in the reports' style."""

from pathlib import Path
from typing import Any

from fastapi import Request, Response
from markupsafe import Markup

from hazprobe.processes.registry import PROCESSES
from hazprobe.reports import policy
from hazprobe.reports.templating import environment
from hazprobe.results.outputs import TITLES
from hazprobe.results.result import VERSION
from hazprobe.wording import short
from hazprobe_jobs.store.kept_forms import KEPT_HOURS
from hazprobe_service.pages.faults import COLUMNS
from hazprobe_service.pages.questions import OF_THE_PAPER, SECTIONS
from hazprobe_service.problems import refusal_of
from hazprobe_service.resources import date_of

_TEMPLATES = Path(__file__).with_name("templates")
_STYLE_SHEET = policy.STYLE_SHEET + (_TEMPLATES / "pages.css").read_text(encoding="utf-8")
_POLICY = {"Content-Security-Policy": policy.policy_for(_STYLE_SHEET, "'self'") + "; frame-ancestors 'none'"}

_ENVIRONMENT = environment(_TEMPLATES)
_ENVIRONMENT.filters |= {"date": date_of, "short": short}
_ENVIRONMENT.globals |= {
    "style_sheet": Markup(_STYLE_SHEET),
    "version": VERSION,
    "processes": PROCESSES,
    "output_titles": TITLES,
    "sections": SECTIONS,
    "of_the_paper": OF_THE_PAPER,
    "columns_in_words": COLUMNS,
    "kept_hours": KEPT_HOURS,
}
_ENVIRONMENT.policies["json.dumps_kwargs"] = {"ensure_ascii": False}


def page(request: Request, template: str, **values: Any) -> Response:
    """A `resource` among the values is the JSON answer that the page stands for."""
    text = _ENVIRONMENT.get_template(f"{template}.html").render(values, root=_root(request), request=request)
    # A message may quote half a surrogate pair.
    return Response(text.encode(errors="replace"), headers=_POLICY, media_type="text/html")


def see_other(request: Request, path: str) -> Response:
    return Response(status_code=303, headers={"Location": _root(request) + path})


def _root(request: Request) -> str:
    return f"{request.scope.get('root_path', '')}/"


def problem_page(request: Request, error: Exception) -> Response:
    refusal = refusal_of(error)
    return refusal.answer(page(request, "problem", refusal=refusal))
