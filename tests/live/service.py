"""A real `hazprobe serve` on loopback, and the processes that it started."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import httpx
import psutil
import redis

from hazprobe_jobs.settings import Settings

ROOT = Path(__file__).parents[2]
HAZPROBE = str(Path(sys.executable).with_name("hazprobe"))
KEYS = "ash:first-secret, ash:second-secret, tephra:third-secret"
OPERATOR_KEY = "operating-secret"
ASYNC = {"Prefer": "respond-async"}
PATIENCE_SECONDS = 300  # only a fault waits this long; a loaded machine does not


class Start(NamedTuple):
    name: str
    part: int
    pid: int


def eventually(condition, seconds=PATIENCE_SECONDS):
    """The first true value of `condition()`. A refused connection counts as false."""
    deadline = time.monotonic() + seconds
    while True:
        with suppress(httpx.TransportError, redis.ConnectionError):
            if value := condition():
                return value
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.05)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def environment(**settings):
    """This process's environment with these HAZPROBE_ settings, and no others."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("HAZPROBE_")}
    return inherited | {f"HAZPROBE_{name.upper()}": str(value) for name, value in settings.items()}


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True


def kill(*processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


class Service:
    def __init__(self, folder, *, drills=False, **settings):
        self.folder = folder
        self.settings = {"port": free_port(), "data_dir": folder / "data", "workers": 2} | settings
        self.command = [sys.executable, str(Path(__file__).with_name("drills.py"))] if drills else [HAZPROBE]
        self.url = f"http://127.0.0.1:{self.settings['port']}"
        key = {"Authorization": "Bearer first-secret"} if "api_keys" in settings else {}
        self.http = httpx.Client(base_url=self.url, headers=key, timeout=PATIENCE_SECONDS, trust_env=False)
        self.variables = {"DRILL_FOLDER": str(folder)}
        self.launcher = None
        self._spawned = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.http.close()
        for process in self._spawned:
            if process.poll() is None:
                kill(*psutil.Process(process.pid).children(recursive=True), process)
                process.wait()

    def spawn(self, *arguments):
        with (self.folder / "log").open("a") as log:
            variables = environment(**self.settings) | self.variables
            process = subprocess.Popen([*self.command, *arguments], env=variables, stdout=log, stderr=log)
        self._spawned.append(process)
        return process

    def start(self):
        before = len(self.events("ready")), len(self.events("worker ready"))
        self.launcher = self.spawn("serve")

        def is_up():
            assert self.launcher.poll() is None, self.log_text()
            return len(self.events("ready")) > before[0] and len(self.events("worker ready")) > before[1]

        eventually(is_up)
        return self

    def stop(self):
        self.launcher.terminate()
        return self.launcher.wait(PATIENCE_SECONDS)

    def log_text(self):
        return (self.folder / "log").read_text() if (self.folder / "log").exists() else ""

    def events(self, event):
        lines = self.log_text().split("\n")[:-1]
        return [json.loads(line) for line in lines if line[:1] == "{" and f'"event": "{event}"' in line]

    def part(self, name):
        """The latest `redis`, `worker` or `api` that the launcher started."""
        pid = [event["pid"] for event in self.events("part started") if event["part"] == name][-1]
        return self.descendant(pid)

    def descendant(self, pid):
        """The process `pid`, provided that it comes from one that was started here."""
        process = psutil.Process(pid)
        if not {parent.pid for parent in process.parents()} & {own.pid for own in self._spawned}:
            raise psutil.NoSuchProcess(pid)
        return process

    def family(self):
        launcher = psutil.Process(self.launcher.pid)
        return [launcher, *launcher.children(recursive=True)]

    def redis(self):
        return redis.Redis.from_url(Settings(data_dir=self.settings["data_dir"], redis_url=None).store_url)

    def starts(self, name):
        """Each time that a part of the drill or of the process `name` began."""
        lines = (
            (self.folder / "starts").read_text().split("\n")[:-1] if (self.folder / "starts").exists() else []
        )
        every = [Start(job, int(part), int(pid)) for job, part, pid in map(str.split, lines)]
        return [start for start in every if start.name == name]

    def post(self, process, inputs, headers=ASYNC):
        return self.http.post(f"/processes/{process}/execution", json={"inputs": inputs}, headers=headers)

    def submit(self, process, inputs):
        answer = self.post(process, inputs)
        assert answer.status_code == 201, answer.text
        return answer.json()["jobID"]

    def status(self, job_id):
        return self.http.get(f"/jobs/{job_id}").json()

    def outcome(self, job_id):
        """The answer of the job's results route, once the job has ended."""

        def ended():
            answer = self.http.get(f"/jobs/{job_id}/results", headers={"Prefer": "wait=5"})
            return answer.status_code != 503 and "result-not-ready" not in answer.text[:200] and answer

        return eventually(ended)

    def result(self, job_id):
        answer = self.outcome(job_id)
        assert answer.status_code == 200, answer.text
        return answer.json()
