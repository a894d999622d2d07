"""What the Compose file promises. The shell fills in its variables, since it does that as Compose does."""

import ipaddress
import os
import re
import shutil
import subprocess

import psutil
import pytest
import redis
import yaml

from hazprobe_cli.main import main
from hazprobe_jobs.settings import Settings
from hazprobe_jobs.store.database import Database
from tests.live.service import ROOT, eventually, free_port

COMPOSE = yaml.safe_load((ROOT / "docker-compose.yml").read_text())
API, WORKER, REDIS = map(COMPOSE["services"].get, ("api", "worker", "redis"))
REQUIRED = {"api_keys": "ash:first-secret", "redis_password": "a-secret"}

needs_coreutils = pytest.mark.skipif(not shutil.which("numfmt"), reason="Redis's image has GNU coreutils")


def filled(text, **settings):
    variables = {f"HAZPROBE_{name.upper()}": value for name, value in (REQUIRED | settings).items()}
    return subprocess.check_output(["/bin/sh", "-c", f'printf %s "{text}"'], env=variables, text=True)


def variables_of(service, **settings):
    return {name: filled(text, **settings) for name, text in service["environment"].items()}


def with_a_route_out(**settings):
    internal = {name for name, network in COMPOSE["networks"].items() if network["internal"]}
    return [
        name
        for name, service in COMPOSE["services"].items()
        if {filled(network, **settings) for network in service["networks"]} - internal
    ]


def start_redis(folder, entry_point, **settings):
    """Run the container's command, with a script in place of the image's entry point."""
    (script := folder / "docker-entrypoint.sh").write_text(f"#!/bin/sh\n{entry_point}\n")
    script.chmod(0o755)
    variables = variables_of(REDIS, **settings) | {"PATH": f"{folder}:{os.environ['PATH']}"}
    command = [word.replace("$$", "$") for word in REDIS["command"]]
    return subprocess.Popen(
        command, cwd=folder, env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )


def test_the_api_and_the_workers_keep_files_on_one_volume():
    assert "files" in COMPOSE["volumes"]
    for service in (API, WORKER):
        assert "files:/files" in service["volumes"]
        assert variables_of(service)["HAZPROBE_FILES_URL"] == "file:///files"


def test_only_the_api_has_a_route_out_or_a_key():
    assert with_a_route_out() == ["api"]
    for name in ("HAZPROBE_API_KEYS", "HAZPROBE_OPERATOR_KEY"):
        assert variables_of(WORKER, operator_key="a-key")[name] == ""
        assert variables_of(API, operator_key="a-key")[name]


def test_another_redis_is_used_and_can_be_reached():
    url = "rediss://redis.example.org/2"

    for service in (API, WORKER):
        assert variables_of(service, redis_url=url)["HAZPROBE_REDIS_URL"] == url
    assert with_a_route_out(redis_url=url) == ["api", "worker"]
    assert filled(*WORKER["networks"], redis_url=url) in COMPOSE["networks"]


@pytest.mark.parametrize("host", ["", "localhost", "127.0.0.1", "0.0.0.0"])
def test_the_api_is_published_on_a_numeric_address(host):
    entries = yaml.safe_load((ROOT / API["extends"]["file"]).read_text())["services"]
    [ports] = entries[filled(API["extends"]["service"], host=host)]["ports"]
    address, outside, inside = filled(ports, port="9000").split(":")

    assert ipaddress.ip_address(address).is_loopback == (host != "0.0.0.0")
    assert (outside, inside) == ("9000", variables_of(API)["HAZPROBE_PORT"])


@pytest.mark.parametrize(("setting", "seconds"), [("", 15), ("90.5", 100.5)])
def test_the_grace_period_outlasts_the_shutdown(setting, seconds):
    period = filled(WORKER["stop_grace_period"], shutdown_seconds=setting)

    assert sum(map(float, period.split("s")[:-1])) == seconds


def test_memory_and_logs_are_bounded_and_uv_is_pinned():
    for service in (API, WORKER, REDIS):
        assert re.fullmatch(r"\d+GiB", filled(service["mem_limit"]))
        assert service["logging"]["options"].keys() == {"max-size", "max-file"}
    assert re.search(r"pip install .* uv==\d", (ROOT / "Dockerfile").read_text())


def test_the_health_check_passes_only_while_the_api_answers(service, monkeypatch, capsys):
    kind, program, *arguments = API["healthcheck"]["test"]
    assert (kind, program) == ("CMD", "hazprobe")
    monkeypatch.setenv("HAZPROBE_HOST", variables_of(API)["HAZPROBE_HOST"])

    for port, code in ((service.settings["port"], 0), (free_port(), 1)):
        monkeypatch.setenv("HAZPROBE_PORT", str(port))
        assert main(arguments) == code
    assert "no API answers" in capsys.readouterr().err


@needs_coreutils
@pytest.mark.parametrize("size", ["4GiB", "2gb", "1.5 gib", "500MB", "8388608"])
def test_redis_gets_the_size_that_hazprobe_would(tmp_path, size):
    started = start_redis(tmp_path, 'echo "$@"', redis_max_memory=size, redis_memory_limit="8g")

    assert f"--maxmemory {int(Settings(redis_max_memory=size).redis_max_memory)} " in started.communicate()[0]


@needs_coreutils
def test_redis_does_not_start_in_a_container_that_it_could_outgrow(tmp_path):
    started = start_redis(tmp_path, "exit 0", redis_max_memory="4GiB")

    assert "Set HAZPROBE_REDIS_MEMORY_LIMIT" in started.communicate()[0]
    assert started.returncode == 1


@needs_coreutils
def test_any_password_guards_redis_and_is_on_no_command_line(tmp_path):
    password, port = " a-secret @/:$HOME `id` \"'\\x41 #+%&é\t", free_port()
    program = shutil.which("redis-server") or shutil.which("valkey-server")
    entry_point = f'shift; exec {program} "$@" --bind 127.0.0.1 --port {port} --set-proc-title no'
    given = variables_of(WORKER, redis_password=password)
    settings = Settings(
        redis_url=f"redis://127.0.0.1:{port}", redis_password=given["HAZPROBE_REDIS_PASSWORD"]
    )

    with start_redis(tmp_path, entry_point, redis_password=password) as server:
        try:
            eventually(Database(settings.store_url).redis.ping, 30)
            with pytest.raises(redis.AuthenticationError):
                redis.Redis.from_url(f"redis://127.0.0.1:{port}").ping()
            assert "requirepass" not in " ".join(psutil.Process(server.pid).cmdline())
        finally:
            server.kill()
    with pytest.raises(subprocess.CalledProcessError):
        variables_of(REDIS, redis_password="")
