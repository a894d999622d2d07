"""Signing in and out. The key is given once, and a cookie then stands for it."""

import re
from typing import Annotated, Any
from urllib.parse import parse_qs, quote, urlencode

from fastapi import APIRouter, Query, Request, Response

from hazprobe_jobs.settings import key_digest
from hazprobe_service.access import OwnPage, cookie_name, note_refused_key, sign_ins_of
from hazprobe_service.backend import CurrentBackend
from hazprobe_service.pages.layout import page, see_other
from hazprobe_service.problems import RefusalError

MOST_FORM_BYTES = 2**13

WayBack = Annotated[str, Query(alias="next")]

router = APIRouter(include_in_schema=False)


@router.get("/sign-in")
async def sign_in_page(request: Request, way_back: WayBack = "", refused: bool = False) -> Response:
    if not request.app.state.key_holders:
        return see_other(request, "")
    return page(request, "sign_in", way_back=way_back, is_refused=refused)


@router.post("/sign-in", dependencies=[OwnPage])
async def sign_in(request: Request, backend: CurrentBackend, way_back: WayBack = "") -> Response:
    digest = key_digest(await _typed_key(request))
    if digest not in request.app.state.key_holders:
        note_refused_key(request)
        return see_other(request, f"sign-in?{urlencode({'next': way_back, 'refused': 'true'})}")
    await _end(request, backend)
    # Whatever a browser could take for the start of another site's address is dropped or escaped.
    answer = see_other(request, quote(re.sub("^/+", "", way_back), safe="/?&=%+"))
    answer.set_cookie(value=await backend.call(sign_ins_of(request).begin, digest), **_cookie(request))
    return answer


@router.post("/sign-out", dependencies=[OwnPage])
async def sign_out(request: Request, backend: CurrentBackend) -> Response:
    await _end(request, backend)
    answer = see_other(request, "")
    answer.delete_cookie(**_cookie(request))
    return answer


def ask_to_sign_in(request: Request, refusal: RefusalError) -> Response:
    """Answer a browser that needs a key. A page that answered a form could not be gone back to."""
    way_back = request.url.path.removeprefix(request.scope.get("root_path", ""))
    way_back += f"?{request.url.query}" if request.url.query else ""
    if request.method == "POST":
        return see_other(request, f"sign-in?{urlencode({'next': way_back})}")
    return refusal.answer(page(request, "sign_in", way_back=way_back))


async def _end(request: Request, backend: CurrentBackend) -> None:
    if token := request.cookies.get(cookie_name(request)):
        await backend.call(sign_ins_of(request).end, token)


async def _typed_key(request: Request) -> str:
    """Anyone may send this form, so only a short one is read."""
    body = b""
    async for piece in request.stream():
        if len(body := body + piece) > MOST_FORM_BYTES:
            return ""
    return parse_qs(body.decode(errors="replace")).get("key", [""])[0].strip()


def _cookie(request: Request) -> dict[str, Any]:
    """Lax, and not strict, so that a link in a message opens its report."""
    return {
        "key": cookie_name(request),
        "path": request.scope.get("root_path") or "/",
        "secure": request.url.scheme == "https",
        "httponly": True,
        "samesite": "lax",
    }
