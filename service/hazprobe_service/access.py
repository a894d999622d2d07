"""Who may ask: addresses, hosts, origins and keys."""

import base64
import ipaddress
from dataclasses import dataclass
from typing import Annotated
from urllib.parse import urlsplit

import structlog
from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from starlette.datastructures import Headers

from hazprobe_jobs.settings import LOCAL_OWNER, Settings, SetupError, key_digest
from hazprobe_jobs.store.sign_ins import SignIns
from hazprobe_service.negotiation import is_from_browser
from hazprobe_service.problems import RefusalError

_bearer = HTTPBearer(
    auto_error=False,
    scheme_name="apiKey",
    description="Needed when HAZPROBE_API_KEYS is set. A browser signs in on the start page instead.",
)


log = structlog.get_logger("hazprobe.api")


@dataclass(frozen=True)
class Caller:
    """Who sent a request."""

    owner: str | None
    """It is None for the operator, who owns nothing, and may read and delete what any owner has."""
    address: str | None
    is_signed_in: bool = False
    """Whether a cookie stood for the key."""

    def may_see(self, owner: str | None) -> bool:
        return self.owner is None or owner in (None, self.owner)

    def note_deletion(self, event: str, owner: str, **about: str) -> None:
        role = "operator" if self.owner is None else "owner"
        log.info(event, owner=owner, deleted_by=role, address=self.address, **about)


def key_holders(settings: Settings) -> dict[bytes, str | None]:
    """Return each key's owner by the key's digest, and None for the operator's. Raises `SetupError`."""
    if settings.operator_key is None:
        return dict(settings.api_keys)
    key = settings.operator_key.get_secret_value().strip()
    if not settings.api_keys:
        fault = "needs HAZPROBE_API_KEYS, without which every caller may read and delete every job"
    elif not (key and key.isascii() and key.isprintable()):
        fault = "must be one line of ASCII"
    elif key_digest(key) in settings.api_keys:
        fault = "is also in HAZPROBE_API_KEYS. Give the operator a key that no owner has"
    else:
        return {**settings.api_keys, key_digest(key): None}
    raise SetupError(f"HAZPROBE_OPERATOR_KEY: {fault}")


def check_host_and_origin(request: Request, settings: Settings) -> None:
    """Keep web pages out: they can reach loopback too, directly or through a name that they control."""
    headers = request.headers
    host = headers.get("host", "").lower()
    if not settings.api_keys and not _names_loopback(host):
        raise RefusalError(
            400,
            "foreign-host",
            "Without HAZPROBE_API_KEYS, hazprobe answers only to localhost and to loopback addresses.",
        )
    origin = headers.get("origin")
    is_foreign = origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}")
    # Behind a proxy only the browser knows whether the page had this address's scheme too.
    if is_foreign or (not _is_reading(request) and _is_from_other_site(request)):
        raise RefusalError(403, "foreign-origin", "hazprobe takes no requests from other web pages.")


def _is_from_other_site(request: Request) -> bool:
    return request.headers.get("sec-fetch-site") in ("same-site", "cross-site")


def _is_reading(request: Request) -> bool:
    return request.method in ("GET", "HEAD")


def _names_loopback(host: str) -> bool:
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return "@" not in host and (name == "localhost" or ipaddress.ip_address(name).is_loopback)
    except ValueError:
        return False


async def _from_own_page(request: Request) -> None:
    """`Gate` has refused any other origin. A form that names none could be anyone's."""
    if "origin" not in request.headers:
        raise RefusalError(403, "foreign-origin", "A form is taken only from hazprobe's own pages.")


OwnPage = Depends(_from_own_page)


async def identify(
    request: Request, bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> Caller | None:
    """Find who holds the request's key, or is signed in. The pages show that as `request.state.caller`."""
    holders: dict[bytes, str | None] = request.app.state.key_holders
    if not holders:
        return Caller(LOCAL_OWNER, _address(request))
    token, caller = request.cookies.get(cookie_name(request)), None
    if has_key := "authorization" in request.headers:
        key = bearer.credentials if bearer else _basic_password(request) if _is_meant(request) else ""
        # Digests are compared, so the time taken says nothing about a key.
        digest: bytes | None = key_digest(key)
    elif token and _is_meant(request):
        digest = await request.app.state.backend.call(sign_ins_of(request).digest_of, token)
    else:
        digest = None
    if digest in holders:
        caller = Caller(holders[digest], _address(request), is_signed_in=not has_key)
    elif has_key:
        note_refused_key(request)
    request.state.caller = caller
    return caller


async def authenticate(request: Request, caller: Annotated[Caller | None, Depends(identify)]) -> Caller:
    """Every route that needs a key comes through here."""
    if caller:
        return caller
    # A browser that is offered Basic asks in a box of its own, and never signs out of that.
    offers_basic = _is_meant(request) and not is_from_browser(request)
    challenges = [b'Basic realm="hazprobe"', b"Bearer"] if offers_basic else [b"Bearer"]
    raise RefusalError(
        401,
        "unauthorized",
        "Send your API key as `Authorization: Bearer KEY`.",
        Headers(raw=[(b"www-authenticate", challenge) for challenge in challenges]),
    )


def _is_meant(request: Request) -> bool:
    """A browser sends a cookie or a Basic password by itself, whichever page made it ask.

    So those change something only from a page that names its origin, which `check_host_and_origin` has found
    to be this service. Another site's page may link to what they read, but not embed it.
    """
    if not _is_reading(request):
        return "origin" in request.headers
    return not _is_from_other_site(request) or request.headers.get("sec-fetch-dest") == "document"


def cookie_name(request: Request) -> str:
    """Services on different ports of one host share the browser's cookies."""
    return f"hazprobe-{request.url.port}" if request.url.port else "hazprobe"


def sign_ins_of(request: Request) -> SignIns:
    return SignIns(request.app.state.backend.store.database, request.app.state.key_holders)


def note_refused_key(request: Request) -> None:
    log.warning("key refused", address=_address(request), method=request.method, path=request.scope["path"])


def _address(request: Request) -> str | None:
    return request.client.host if request.client else None


def _basic_password(request: Request) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    try:
        return base64.b64decode(token).decode().partition(":")[2] if scheme.lower() == "basic" else ""
    except ValueError:
        return ""


CurrentCaller = Annotated[Caller, Depends(authenticate)]
"""A route that reads or deletes takes this."""


async def _require_owner(caller: CurrentCaller) -> str:
    if caller.owner is None:
        detail = "The operator's key reads and deletes, but has no share of the store. Use an owner's key."
        raise RefusalError(403, "not-an-owner", detail)
    return caller.owner


Owner = Annotated[str, Depends(_require_owner)]
"""A route that makes or stores something takes this, which turns the operator away."""
