import json
import subprocess
import sys

import pytest

from hazprobe_cli.run import run
from hazprobe_jobs.processes.registry import PROCESSES
from tests.live.examples import TABLE_1, TABLE_1_FILE, in_process
from tests.live.service import HAZPROBE, environment


def hazprobe(*arguments, stdin="", **settings):
    return subprocess.run(
        [HAZPROBE, *arguments], input=stdin, env=environment(**settings), capture_output=True, text=True
    )


def test_a_request_body_and_its_inner_object_both_give_the_result():
    whole = hazprobe("run", "posterior", TABLE_1_FILE)
    inner = hazprobe("run", "posterior", "-", stdin=json.dumps(TABLE_1))

    assert (whole.returncode, whole.stderr) == (0, "")
    assert json.loads(whole.stdout) == json.loads(inner.stdout) == in_process("posterior", TABLE_1)


def test_a_file_part_is_a_flag(tmp_path):
    (tmp_path / "inputs.json").write_text(json.dumps({"periods": TABLE_1["periods"]}))
    (tmp_path / "counts.csv").write_text("Name,1600-1799,1800-2010\nFirst,1,2\nSecond,0,0\nThird,0,4\n")

    done = hazprobe("run", "posterior", tmp_path / "inputs.json", "--counts", tmp_path / "counts.csv")

    assert json.loads(done.stdout)["data"]["eruptions"] == [1, 6]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["posterior", "absent.json"], "hazprobe: absent.json: cannot be read"),
        (["posterior", "-"], "hazprobe: counts[0].eruptions[0]: "),
        (["prior"], "posterior"),
    ],
)
def test_bad_input_is_exit_code_2_with_its_place(arguments, words):
    done = hazprobe("run", *arguments, stdin=json.dumps(TABLE_1 | {"counts": [{"eruptions": [-1, 0]}]}))

    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("process", PROCESSES)
def test_help_lists_the_file_parts(process, capsys):
    with pytest.raises(SystemExit):
        run([process, "--help"])

    printed = capsys.readouterr().out
    assert all(f"--{part.replace('_', '-')} FILE" in printed for part in PROCESSES[process].file_parts)


def test_help_loads_no_heavy_library():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", HAZPROBE, "--help"], capture_output=True, text=True
    )

    assert "serve" in done.stdout
    assert not any(name in done.stderr for name in ("numpy", "pydantic", "fastapi", "celery"))


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"port": "eighty"}, "HAZPROBE_PORT"),
        ({"max_periods": 0}, "HAZPROBE_MAX_PERIODS"),
        ({"api_keys": "a-secret-without-owner"}, "HAZPROBE_API_KEYS: entry 1 is not owner:key"),
        ({"api_keys": "ash:a-secret,tephra:a-secret"}, "entry 2 repeats the key"),
        ({"api_keys": ","}, "HAZPROBE_API_KEYS"),
        ({"redis_url": "amqp://:a-secret@localhost"}, "HAZPROBE_REDIS_URL"),
        ({}, "set HAZPROBE_REDIS_URL"),
    ],
)
def test_a_bad_setting_is_named_but_never_shown(tmp_path, settings, words):
    done = hazprobe("worker", data_dir=tmp_path, **settings)

    assert done.returncode == 1
    [line] = done.stderr.splitlines()
    assert words in line
    assert "a-secret" not in line
