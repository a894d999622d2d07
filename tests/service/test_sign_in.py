"""Signing in on a page, and what the cookie can and cannot do."""

from contextlib import ExitStack

import httpx
import pytest

from tests.live.service import OPERATOR_KEY, eventually

PAGE = {"Accept": "text/html"}


@pytest.fixture
def new_browser(keyed_service):
    headers = PAGE | {"Origin": keyed_service.url}
    with ExitStack() as stack:
        yield lambda: stack.enter_context(
            httpx.Client(base_url=keyed_service.url, headers=headers, trust_env=False)
        )


@pytest.fixture
def signed_in(new_browser):
    browser = new_browser()
    browser.post("/sign-in", data={"key": " first-secret\n"})
    return browser


def test_a_page_asks_for_the_key_and_then_opens(new_browser):
    browser = new_browser()
    asked = browser.get("/jobs?limit=3")
    assert (asked.status_code, asked.headers["www-authenticate"]) == (401, "Bearer")
    assert 'action="/sign-in?next=%2Fjobs%3Flimit%3D3"' in asked.text
    assert browser.post("/processes/drill").headers["location"] == "/sign-in?next=%2Fprocesses%2Fdrill"

    answer = browser.post("/sign-in", params={"next": "/jobs?limit=3"}, data={"key": "third-secret"})

    assert answer.headers["location"] == "/jobs?limit=3"
    cookie, *attributes = answer.headers["set-cookie"].split("; ")
    assert (set(attributes), "secret" in cookie) == ({"HttpOnly", "Path=/", "SameSite=lax"}, False)
    for path in ("/", "/jobs"):
        assert "Signed in as <b>tephra</b>" in browser.get(path).raise_for_status().text


def test_behind_tls_the_cookie_never_travels_without_it(new_browser):
    answer = new_browser().post(
        "/sign-in", data={"key": OPERATOR_KEY}, headers={"X-Forwarded-Proto": "https"}
    )

    assert "; Secure" in answer.headers["set-cookie"]


@pytest.mark.parametrize("form", [{"key": "mistyped"}, {}, {"key": "first-secret", "more": "x" * 10_000}])
def test_a_wrong_key_is_said_to_be_wrong_and_is_logged(keyed_service, new_browser, form):
    def refusals():
        return sum(event["path"] == "/sign-in" for event in keyed_service.events("key refused"))

    browser, before = new_browser(), refusals()

    answer = browser.post("/sign-in", data=form, follow_redirects=True)

    assert ("That key is not one" in answer.text, len(browser.cookies)) == (True, 0)
    eventually(lambda: refusals() > before, 10)


@pytest.mark.parametrize(
    "way_back", ["//example.org", "\\example.org", "\t/example.org", "https://example.org"]
)
def test_the_way_back_stays_on_the_service(new_browser, way_back):
    answer = new_browser().post("/sign-in", params={"next": way_back}, data={"key": "first-secret"})

    first, second, *_ = answer.headers["location"]
    assert first == "/"
    assert second.isalpha() or second == "%"


@pytest.mark.parametrize("path", ["/sign-out", "/sign-in"])
def test_signing_out_or_in_again_ends_the_cookie_and_no_other(signed_in, new_browser, path):
    other, copy = new_browser(), new_browser()
    other.post("/sign-in", data={"key": "first-secret"})
    copy.cookies.update(signed_in.cookies)
    assert copy.get("/jobs").status_code == 200

    signed_in.post(path, data={"key": "third-secret"})

    assert [browser.get("/jobs").status_code for browser in (copy, other)] == [401, 200]
    assert len(signed_in.cookies) == (path == "/sign-in")


def test_another_site_can_link_to_a_page_but_cannot_use_the_cookie(keyed_service, signed_in):
    job = keyed_service.submit("drill", {})
    del signed_in.headers["Origin"]

    def status(destination):
        headers = {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": destination}
        return signed_in.get(f"/jobs/{job}", headers=headers).status_code

    assert [status(each) for each in ("document", "image", "iframe")] == [200, 401, 401]
    assert signed_in.delete(f"/jobs/{job}").status_code == 401
    for path in ("/sign-out", "/sign-in"):
        assert signed_in.post(path, data={"key": "third-secret"}).status_code == 403
    assert signed_in.delete(f"/jobs/{job}", headers={"Origin": keyed_service.url}).status_code == 200


def test_a_key_in_the_request_outranks_the_cookie(signed_in):
    assert signed_in.get("/jobs", headers={"Authorization": "Bearer mistyped"}).status_code == 401
