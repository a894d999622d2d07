"""What happens around every request: the access check, the last catch of errors, and a line in the log."""

import time

import structlog
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hazprobe_jobs.settings import Settings
from hazprobe_service.access import check_host_and_origin
from hazprobe_service.negotiation import check_format, is_from_browser, wants_html
from hazprobe_service.pages.layout import problem_page
from hazprobe_service.pages.sign_in import ask_to_sign_in
from hazprobe_service.preferences import APPLIED
from hazprobe_service.problems import RefusalError, problem_response, refusal_of

PROBES = {"/health", "/live", "/metrics"}

log = structlog.get_logger("hazprobe.api")


class Gate:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._settings = app, settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        began, status = time.monotonic(), None

        async def send_and_note(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                headers = MutableHeaders(scope=message)
                headers["X-Content-Type-Options"] = "nosniff"
                headers["X-Frame-Options"] = "SAMEORIGIN"
                headers.add_vary_header("Accept")  # any refusal may be a page
                headers.setdefault("Cache-Control", "no-store")
                if APPLIED in scope and status < 400:
                    headers["Preference-Applied"] = ", ".join(scope[APPLIED])
            await send(message)

        structlog.contextvars.clear_contextvars()
        request = Request(scope)
        try:
            check_host_and_origin(request, self._settings)
            check_format(request)
            await self._app(scope, receive, send_and_note)
        except Exception as error:
            if status is None:
                await _answer_to(request, error)(scope, receive, send_and_note)
            else:
                # The server drops the connection of an unfinished answer, and so the caller learns of it.
                log.warning("answer cut short", path=scope["path"], cause=refusal_of(error).kind)
        if job_id := scope.get("path_params", {}).get("jobID"):
            structlog.contextvars.bind_contextvars(job_id=job_id)
        # Neither headers nor the query are logged: a key could be in them.
        (log.debug if scope["path"] in PROBES else log.info)(
            "request",
            method=scope["method"],
            path=scope["path"],
            status=status,
            seconds=round(time.monotonic() - began, 3),
        )


def _answer_to(request: Request, error: Exception) -> Response:
    if isinstance(error, RefusalError) and error.status == 401 and is_from_browser(request):
        return ask_to_sign_in(request, error)
    return problem_page(request, error) if wants_html(request) else problem_response(error)
