"""Callbacks, to listeners on loopback."""

import base64
import hmac

import pytest

from hazprobe.errors import InputError
from hazprobe_jobs.settings import Settings
from hazprobe_service.subscribers import allowed
from tests.live.examples import TABLE_1
from tests.live.files import OTHER_OWNER
from tests.live.receiver import Receiver
from tests.live.service import ASYNC, eventually


@pytest.fixture
def calling(keyed_service):
    return keyed_service


@pytest.fixture
def receiver():
    with Receiver() as listening:
        yield listening


def subscribe(service, subscriber, inputs=None, process="drill", **beside):
    body = {"inputs": inputs or {}, "subscriber": subscriber, **beside}
    return service.http.post(f"/processes/{process}/execution", json=body, headers=ASYNC)


def to_all(receiver):
    return {
        name: f"{receiver.url}/{name}?token=private" for name in ("successUri", "inProgressUri", "failedUri")
    }


def is_signed(call, secret):
    """By the Standard Webhooks specification. The manual's example checks with its library."""
    signed = f"{call.headers['webhook-id']}.{call.headers['webhook-timestamp']}.".encode() + call.body
    digest = hmac.digest(base64.b64decode(secret.removeprefix("whsec_")), signed, "sha256")
    return call.headers["webhook-signature"] == f"v1,{base64.b64encode(digest).decode()}"


def test_a_subscriber_hears_of_the_start_and_gets_the_result(calling, receiver):
    job = subscribe(calling, to_all(receiver), {"gate": "heard"}, response="document").json()["jobID"]

    [start] = receiver.calls(1)
    (calling.folder / "heard").touch()
    _, end = receiver.calls(2)

    assert (start.path, end.path) == ("/inProgressUri?token=private", "/successUri?token=private")
    assert (start.json()["jobID"], start.json()["status"]) == (job, "running")
    assert end.body == calling.http.get(f"/jobs/{job}/results").content
    assert end.json()["result"]["value"]["summary"] == "Drilled."
    assert end.headers["link"] == f'<{calling.url}/jobs/{job}>; rel="monitor"'
    assert end.headers["webhook-id"] == f"{job}_successful"
    assert "authorization" not in end.headers
    assert "token=" not in calling.log_text()


def test_a_failed_job_sends_its_problem_and_a_rerun_calls_only_its_own_subscriber(calling, receiver):
    subscriber = {"successUri": f"{receiver.url}/first", "failedUri": f"{receiver.url}/failed"}
    job = subscribe(calling, subscriber, {"act": "refuse"}).json()["jobID"]
    [failure] = receiver.calls(1)
    assert (failure.path, failure.json()) == ("/failed", calling.outcome(job).json())

    for beside in ({}, {"subscriber": {"successUrl": f"{receiver.url}/second"}}):
        calling.http.post(f"/jobs/{job}/rerun", json={"inputs": {"act": None}, **beside})

    assert [call.path for call in receiver.calls(2)] == ["/failed", "/second"]


def test_a_callback_is_signed_with_its_owners_secret_which_can_be_replaced(calling, receiver):
    secret = calling.http.get("/callbacks/secret").json()["secret"]
    subscribe(calling, {"successUri": receiver.url}, TABLE_1, "posterior")
    [first] = receiver.calls(1)

    new = calling.http.delete("/callbacks/secret").json()["secret"]
    subscribe(calling, {"successUri": receiver.url})

    assert is_signed(first, secret)
    assert not is_signed(first, calling.http.get("/callbacks/secret", headers=OTHER_OWNER).json()["secret"])
    assert [is_signed(receiver.calls(2)[1], each) for each in (secret, new)] == [False, True]


def test_a_redirect_is_not_followed_and_the_waits_grow(calling, receiver):
    with Receiver() as elsewhere:
        receiver.statuses, receiver.location = [307, 500], elsewhere.url
        job = subscribe(calling, {"successUri": receiver.url}).json()["jobID"]
        first, second, third = receiver.calls(3)

    assert elsewhere.heard == []
    assert (second.time - first.time >= 2, third.time - second.time >= 4) == (True, True)
    assert {(call.headers["webhook-id"], call.body) for call in receiver.heard} == {
        (f"{job}_successful", first.body)
    }
    eventually(lambda: not calling.redis().keys("hazprobe:callbacks:*"))


def test_a_deleted_job_is_not_announced_again(calling, receiver):
    receiver.is_free.clear()
    receiver.statuses = [500]
    job = subscribe(calling, {"successUri": receiver.url}).json()["jobID"]
    receiver.calls(1)

    calling.http.delete(f"/jobs/{job}")
    receiver.is_free.set()

    eventually(lambda: not calling.redis().keys("hazprobe:callback[s-][:a]*"))
    assert len(receiver.heard) == 1


def test_an_idempotency_key_is_refused_with_another_subscriber(calling, receiver):
    first, second = (
        calling.http.post(
            "/processes/drill/execution",
            json={"inputs": {}, "subscriber": {"failedUri": f"{receiver.url}/{path}"}},
            headers=ASYNC | {"Idempotency-Key": "subscribed"},
        )
        for path in "ab"
    )

    assert first.status_code == 201
    assert "different request" in second.json()["detail"]


def test_a_host_that_is_not_listed_is_refused_and_hears_nothing(calling, service):
    with Receiver() as unlisted:
        for each, url in ((calling, f"http://localhost:{unlisted.port}"), (service, unlisted.url)):
            before = each.redis().get("hazprobe:last-number")
            answer = subscribe(each, {"failedUri": url}, TABLE_1, "posterior")

            assert (answer.status_code, answer.json()["errors"][0]["location"]) == (
                422,
                "subscriber.failedUri",
            )
            assert "HAZPROBE_CALLBACK_HOSTS" in answer.json()["detail"]
            assert each.redis().get("hazprobe:last-number") == before
    assert unlisted.heard == []


def test_the_class_is_claimed_only_where_hosts_are_listed(calling, service):
    assert ["/conf/callback" in each.http.get("/conformance").text for each in (calling, service)] == [
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("url", "host"),
    [
        ("https://ANY.example/a", "any.example:443"),
        ("http://any.example:81", "any.example:81"),
        ("https://one.example", "one.example:443"),
        ("http://[::1]:81/", "::1:81"),
        ("http://one.example", None),
        ("http://any.example.other.example", None),
        ("http://any.example@other.example", None),
        ("http://user:word@any.example", None),
        ("http://any.example:99999", None),
        ("ftp://any.example", None),
        ("any.example", None),
        ("http://any.example/\r\nHost: other", None),
        ("http://any.example/\ud800", None),
    ],
)
def test_an_address_must_match_a_listed_host_exactly(url, host):
    """Nothing is sent here: this only reads the address."""
    settings = Settings(callback_hosts="Any.example, one.example:443,[::1]:81")
    if host:
        assert allowed(url, settings).host == host
    else:
        with pytest.raises(InputError):
            allowed(url, settings)
