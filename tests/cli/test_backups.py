"""Backups, and logs that a power cut has damaged."""

import gzip
import shutil
import tarfile
from pathlib import Path

import pytest
from structlog.testing import capture_logs

from hazprobe.uploads import InMemory
from hazprobe_cli import backups
from hazprobe_cli.main import main
from hazprobe_cli.redis_log import log_files
from hazprobe_jobs.settings import Settings
from hazprobe_jobs.store.contents import Contents
from hazprobe_jobs.store.database import Database
from hazprobe_jobs.store.files import Draft, label_of
from hazprobe_jobs.store.jobs import JobStore, Submission
from hazprobe_jobs.store.leases import Leases
from hazprobe_jobs.store.records import Callback, Status, Step
from tests.live.files import copies, store, unique, upload
from tests.live.service import KEYS, ROOT, Service, eventually
from tests.live.store import noise, running_redis


@pytest.fixture
def command(monkeypatch, capsys):
    """Run `hazprobe NAME FILE` on a data folder. Gives its complaint, if it fails."""

    def run(name, file, data_dir):
        monkeypatch.setenv("HAZPROBE_DATA_DIR", str(data_dir))
        return capsys.readouterr().err if main([name, str(file)]) else None

    return run


def redis_in(folder):
    return running_redis(Settings(data_dir=folder, redis_url=None))


def test_a_backup_taken_while_it_runs_restores_every_job_and_file(
    keyed_service, command, tmp_path, monkeypatch
):
    service, backup = keyed_service, tmp_path / "backup.tgz"
    file = store(service, content := unique())
    job = upload(service, {"note": ("sent", unique())}, inputs={"events_bytes": 77}).json()["jobID"]
    result = service.result(job)

    def delete_then_list(contents, list_pieces=Contents.piece_names):
        """The backup has the jobs of the moment before, so it needs these files still."""
        for address in (file["href"], f"/jobs/{job}"):
            service.http.delete(address)
        return list_pieces(contents)

    monkeypatch.setattr(Contents, "piece_names", delete_then_list)
    assert command("backup", backup, service.settings["data_dir"]) is None
    assert command("restore", backup, tmp_path / "data") is None

    assert backup.stat().st_mode & 0o077 == 0
    eventually(lambda: not copies(service, content))
    with Service(tmp_path, drills=True, api_keys=KEYS) as restored:
        assert restored.start().result(job) == result
        assert restored.http.get(f"{file['href']}/content").content == content
        assert restored.http.get(f"/jobs/{job}/events.csv").content == noise(77)
        assert restored.http.post(f"/jobs/{job}/rerun", json={"inputs": {}}).json() == result


def drafted(jobs, content):
    draft, source = Draft("ash"), InMemory(f"{content.decode()}.csv", content)
    jobs.files.gather(draft, {label_of(source.name, source.sha256): source})
    jobs.files.write(draft)
    return draft


def test_a_backup_has_no_byte_of_what_was_deleted_or_only_begun(command, tmp_path):
    settings = Settings(data_dir=tmp_path / "old", redis_url=None, api_keys=KEYS, lease_seconds=1000)
    marks = {name: unique() for name in ("kept", "finished", "running", "waiting", "begun", "staged")}

    def submit(name):
        mark = marks[name]
        callbacks = {Status.RUNNING: Callback(url=f"http://{name}.example/{mark.decode()}", host=name)}
        submission = Submission(
            "posterior", mark, 1, files=[mark.decode()], draft=drafted(jobs, mark), callbacks=callbacks
        )
        return jobs.submit("ash", submission, key=name).id

    with running_redis(settings):
        jobs, worker = JobStore(settings), Leases(settings, "one")
        worker.renew(slots=4)
        ids = {name: submit(name) for name in ("kept", "finished", "running", "waiting")}
        for pid, name in enumerate(("kept", "finished", "running")):
            assert worker.claim(Step(ids[name], 0), pid)
            assert name == "running" or worker.finish(Step(ids[name], 0), pid, marks[name])
        kept, kept_mark = ids.pop("kept"), marks.pop("kept")
        kept_record = jobs.get("ash", kept)
        for job in ids.values():
            jobs.dismiss("ash", job)
        drafted(jobs, marks["begun"])
        jobs.database.stage(marks["staged"] * 2**16)
        assert command("backup", tmp_path / "running.tgz", settings.data_dir) is None
    assert command("backup", tmp_path / "stopped.tgz", settings.data_dir) is None

    unwanted = marks | {f"id of {name}": job.encode() for name, job in ids.items()}
    for backup in ("running", "stopped"):
        packed = gzip.decompress((tmp_path / f"{backup}.tgz").read_bytes())
        assert [name for name, mark in unwanted.items() if mark in packed] == []
        assert command("restore", tmp_path / f"{backup}.tgz", tmp_path / backup) is None
        with running_redis(restored := settings.model_copy(update={"data_dir": tmp_path / backup})) as redis:
            jobs = JobStore(restored)
            assert jobs.get("ash", kept) == kept_record
            assert jobs.result(kept_record) == kept_mark
            assert [piece.read_bytes() for piece in restored.data_dir.glob("files/*/*")] == [kept_mark]
            assert redis.hget("hazprobe:file-bytes", "ash") == b"32"
            assert redis.smembers("hazprobe:receivers") == {b"ash@kept"}


@pytest.mark.parametrize("sample", ["format-1", "format-2"])
def test_a_released_store_comes_back_whole_from_its_own_backup_and_from_a_new_one(command, tmp_path, sample):
    def jobs_in(folder):
        with redis_in(folder) as redis:
            return {
                key: redis.get(key) if redis.type(key) == b"string" else redis.lrange(key, 0, -1)
                for key in redis.scan_iter("hazprobe:job:*")
                if redis.ttl(key) < 0
            }

    old = shutil.copytree(ROOT / "tests/jobs/store" / sample, tmp_path / "old")
    with tarfile.open(tmp_path / "released.tgz", "w:gz") as archive:
        for name in ["server.json", *log_files(old)]:
            archive.add(old / name, name)
    assert command("backup", tmp_path / "new.tgz", old) is None

    for backup in ("released", "new"):
        assert command("restore", tmp_path / f"{backup}.tgz", tmp_path / backup) is None
    assert jobs_in(tmp_path / "released") == jobs_in(tmp_path / "new") == jobs_in(old) != {}


def test_a_log_that_redis_cannot_read_gives_no_backup(command, tmp_path):
    with redis_in(tmp_path / "old") as redis:
        redis.set("kept", 1)
    last = tmp_path / "old" / log_files(tmp_path / "old")[-1]
    last.write_bytes(last.read_bytes() + b"damage\r\n")

    assert "Bad file format" in command("backup", tmp_path / "backup.tgz", tmp_path / "old")
    assert not (tmp_path / "backup.tgz").exists()


def test_a_rewrite_that_fails_gives_no_backup(command, tmp_path, monkeypatch):
    with redis_in(tmp_path / "old") as redis:
        redis.set("kept", 1)
    info, failed = Database.info, {"aof_last_bgrewrite_status": "err"}
    monkeypatch.setattr(Database, "info", lambda *arguments: info(*arguments) | failed)

    assert "could not rewrite" in command("backup", tmp_path / "backup.tgz", tmp_path / "old")
    assert not (tmp_path / "backup.tgz").exists()


def test_a_rewrite_of_the_log_during_the_backup_does_no_harm(command, tmp_path, monkeypatch):
    def open_then_rewrite(*arguments, open_log=backups._open_log):
        files = open_log(*arguments)
        redis.bgrewriteaof()
        eventually(lambda: not (tmp_path / "old" / last_file).exists())
        return files

    with redis_in(tmp_path / "old") as redis, monkeypatch.context() as patch:
        redis.set("kept", 1)
        last_file = log_files(tmp_path / "old")[-1]
        patch.setattr(backups, "_open_log", open_then_rewrite)
        assert command("backup", tmp_path / "backup.tgz", tmp_path / "old") is None

    assert command("restore", tmp_path / "backup.tgz", tmp_path / "new") is None
    with redis_in(tmp_path / "new") as redis:
        assert redis.get("kept") == b"1"


def test_nothing_is_written_over_and_a_damaged_backup_restores_nothing(command, tmp_path):
    old, new, backup = tmp_path / "old", tmp_path / "new", tmp_path / "backup.tgz"
    assert "holds no jobs" in command("backup", backup, old)
    with redis_in(old) as redis:
        redis.set("kept", 1)
    command("backup", backup, old)
    whole = backup.read_bytes()

    assert "exists" in command("backup", backup, old)
    assert "holds jobs already" in command("restore", backup, old)
    for damaged in (whole[:-20], whole[:-8] + bytes(8), b"not a backup"):
        backup.write_bytes(damaged)
        assert "cannot restore" in command("restore", backup, new)
    with tarfile.open(backup, "w:gz") as archive:
        archive.add(old / "server.json", "notes.txt")
    assert "not a whole backup" in command("restore", backup, new)
    assert sorted(path.name for path in new.rglob("*")) == ["lock", "redis"]


@pytest.mark.parametrize("cut_short", [b"", b"*3\r\n$3\r\nSET\r\n$4\r\nke", b"*1\r\n$5\r\nMULTI\r\n*"])
def test_a_log_that_ends_in_zeros_opens_and_the_damaged_file_is_kept(tmp_path, cut_short):
    with redis_in(tmp_path) as redis:
        redis.set("kept", bytes(10))
    last = tmp_path / log_files(tmp_path)[-1]
    last.write_bytes(damaged := last.read_bytes() + cut_short + bytes(100_000))

    with capture_logs() as lines, redis_in(tmp_path) as redis:
        assert redis.get("kept") == bytes(10)

    [line] = lines
    assert line["dropped"].startswith("100,000 zero bytes")
    assert Path(line["damaged_file"]).read_bytes() == damaged
