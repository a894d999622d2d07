"""The operator's key, and what the log and the metrics say of owners."""

import re
import uuid

import pytest

from hazprobe.uploads import Upload
from hazprobe_cli import connection
from hazprobe_cli.main import main
from hazprobe_jobs.settings import Settings, SetupError
from hazprobe_jobs.store.files import label_of
from hazprobe_jobs.store.jobs import JobStore
from hazprobe_service.app import create_app
from tests.live.files import OTHER_OWNER, store, unique
from tests.live.service import KEYS, OPERATOR_KEY, eventually
from tests.live.store import submit

OPERATOR = {"Authorization": f"Bearer {OPERATOR_KEY}"}


@pytest.fixture
def service(keyed_service):
    return keyed_service


@pytest.fixture
def former(service):
    """An owner who has no key any more, with its job and its file."""
    owner = f"former-{uuid.uuid4().hex}"
    jobs = JobStore(Settings(data_dir=service.settings["data_dir"], redis_url=None))
    with jobs.files.draft(owner) as draft:
        source = Upload("made-up.csv", unique()).source
        [file] = jobs.files.gather(draft, {label_of(source.name, source.sha256): source}).values()
        jobs.files.write(draft)
        jobs.files.keep(draft, file)
    job = submit(jobs, owner=owner, process="drill")
    eventually(lambda: jobs.get(owner, job).finished)
    return owner, job, file


def listed(service, kind, headers=OPERATOR, **query):
    entries = service.http.get(f"/{kind}", params=query, headers=headers).json()[kind]
    return [(entry["owner"], entry["jobID" if kind == "jobs" else "id"]) for entry in entries]


def logged(service, event, **wanted):
    [line] = eventually(lambda: [line for line in service.events(event) if wanted.items() <= line.items()])
    return line


def test_the_operator_lists_and_reads_what_every_owner_has(service, former):
    owner, old_job, old_file = former
    job, file = service.submit("drill", {}), store(service, content := unique())
    result = service.result(job)

    assert listed(service, "jobs", limit=2) == [("ash", job), (owner, old_job)]
    assert listed(service, "files", limit=2) == [("ash", file["id"]), (owner, old_file.id)]
    assert listed(service, "jobs", owner=owner) == [(owner, old_job)]
    assert listed(service, "files", owner=owner) == [(owner, old_file.id)]
    assert listed(service, "files", sha256=old_file.sha256) == [(owner, old_file.id)]
    assert service.http.get(f"/jobs/{job}/results", headers=OPERATOR).json() == result
    assert service.http.get(f"{file['href']}/content", headers=OPERATOR).content == content
    assert f"Its owner is {owner}." in service.http.get("/jobs?f=html", headers=OPERATOR).text
    for page in ("", "/delete"):
        assert service.http.get(f"/jobs/{job}{page}?f=html", headers=OPERATOR).status_code == 200


def test_an_owner_who_names_another_finds_nothing(service):
    job, file = service.submit("drill", {}), store(service, unique())

    assert listed(service, "jobs", None, owner="ash", limit=1) == [("ash", job)]
    assert listed(service, "jobs", OTHER_OWNER, owner="ash") == []
    assert listed(service, "files", OTHER_OWNER, owner="ash") == []
    assert listed(service, "files", OTHER_OWNER, owner="ash", sha256=file["sha256"]) == []


def test_the_operator_makes_nothing_and_gets_no_secret(service):
    paths = service.http.get("/openapi.json").json()["paths"]
    routes = [(method, path) for path in paths for method in paths[path]]
    barred = [route for route in routes if route[0] in ("post", "put") or "secret" in route[1]]

    answers = {service.http.request(*route, headers=OPERATOR).json()["type"] for route in barred}

    assert answers == {"urn:hazprobe:not-an-owner"}


@pytest.mark.parametrize(("headers", "role"), [(None, "owner"), (OPERATOR, "operator")])
def test_each_deletion_is_logged_with_its_owner_its_deleter_and_the_address(service, headers, role):
    job, file = service.submit("drill", {}), store(service, unique())
    service.result(job)

    for path in (f"/jobs/{job}", file["href"]):
        assert service.http.delete(path, headers=headers).status_code == 200
        assert service.http.delete(path, headers=headers).status_code == 404

    for line in (
        logged(service, "job deleted", job_id=job),
        logged(service, "file deleted", file_id=file["id"]),
    ):
        assert (line["owner"], line["deleted_by"], line["address"]) == ("ash", role, "127.0.0.1")


def test_a_refused_key_is_logged_by_its_address_and_path_alone(service):
    path, key = f"/jobs/{uuid.uuid4()}", "zqxjkv-wvxzqj"

    assert service.http.get(path, headers={"Authorization": f"Bearer {key}"}).status_code == 401

    assert logged(service, "key refused", path=path)["address"] == "127.0.0.1"
    assert not any(piece in service.log_text() for piece in key.split("-"))


def test_metrics_name_other_owners_only_to_the_operator(service, former):
    own, everyones = (service.http.get("/metrics", headers=key).text for key in (OTHER_OWNER, OPERATOR))

    assert set(re.findall(r'owner="(.*?)"', own)) == {"tephra"}
    assert set(re.findall(r'owner="(.*?)"', everyones)) >= {"ash", "tephra", former[0]}
    assert f'hazprobe_owner_file_bytes{{owner="{former[0]}"}} 32.0' in everyones


def test_the_command_lists_and_deletes_for_the_operator_and_for_an_owner(
    service, former, monkeypatch, capsys
):
    owner, job, file = former
    own = [service.submit("drill", {}) for _ in range(2)]

    def command(*arguments):
        return main([*arguments, "--url", service.url]), capsys.readouterr().out.splitlines()

    monkeypatch.setenv("HAZPROBE_OPERATOR_KEY", OPERATOR_KEY)
    monkeypatch.setenv("HAZPROBE_API_KEY", "first-secret")
    assert command("jobs", "delete", own[0], job)[0] == 3
    assert [line.split()[0] for line in command("jobs", "list")[1][:2]] == own[::-1]
    assert command("jobs", "list", "--owner", owner) == (0, [])

    monkeypatch.delenv("HAZPROBE_API_KEY")
    in_one_page = [line.split()[0] for line in command("jobs", "list")[1]]
    monkeypatch.setattr(connection, "PAGE", 2)
    assert [line.split()[0] for line in command("jobs", "list")[1]] == in_one_page
    for kind, name in (("jobs", job), ("files", f"/files/{file.id}")):
        _, [line] = command(kind, "list", "--owner", owner)
        assert {name, owner} <= set(line.split())
        assert command(kind, "delete", name) == (0, [])
        assert command(kind, "list", "--owner", owner) == (0, [])


@pytest.mark.parametrize(
    ("keys", "key", "fault"),
    [({}, "apart", "needs HAZPROBE_API_KEYS"), (KEYS, "third-secret ", "no owner has"), (KEYS, " ", "ASCII")],
)
def test_an_operators_key_that_would_mislead_is_a_fault_of_the_setup(keys, key, fault):
    with pytest.raises(SetupError, match=fault) as raised:
        create_app(Settings(api_keys=keys, operator_key=key))

    assert "secret" not in str(raised.value)
