"""Send mixed jobs from many clients of several owners while parts of the service are killed at random.

    python -m benchmarks.soak [--jobs 2000] [--clients 20] [--seed 1] [--minutes 40]

It starts its own `hazprobe serve`, with the default settings and keys, on loopback and in a temporary folder.
A job is lost if it was acknowledged and is then unknown, stuck if it has no outcome when the time is up,
and wrong if it failed or its result differs from that of a run in this process. All three must be 0.
Then it times how soon work comes back after a kill, and how soon an outage is answered.
"""

import argparse
import json
import math
import random
import shutil
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx
import psutil

from hazprobe_cli.main import use_one_thread
from tests.live.service import ASYNC, Service, eventually, is_gone, kill

VICTIMS = {"child": 4, "api": 2, "worker": 2, "redis": 2, "everything": 1}
JOBS_BETWEEN_KILLS = (10, 70)
SEEDS = range(3)
BATCH = 5
RAREST_SHARE = 0.003
KEYS = {"ash": "first-secret", "tephra": "second-secret", "lahar": "third-secret", "tremor": "fourth-secret"}
CROWD = 40
MOST_SECONDS = {"child killed": 15, "worker killed": 15, "Redis frozen": 3, "Redis down": 3}


@dataclass(frozen=True)
class Kind:
    process: str
    inputs: dict[str, Any]
    parts: int
    result: dict[str, Any]
    seconds: float


def kinds_of_job() -> list[Kind]:
    """Every process's example; where it takes replications, with enough of them to be split."""
    from hazprobe.processes.registry import PROCESSES
    from tests.live.examples import example_of, in_process

    kinds = []
    for name, process in PROCESSES.items():
        examples = [example_of(name, seed) for seed in SEEDS]
        examples = examples if "seed" in examples[0] else examples[:1]
        if "replications" in process.request_model.model_fields:
            larger = (examples[0] | {"replications": count} for count in (100, 200, 400, 1000))
            examples += [one for one in larger if process.plan(process.prepare(one, {})) > 2][:1]
        for inputs in examples:
            began = time.process_time()
            result = in_process(name, inputs)
            parts = process.plan(process.prepare(inputs, {}))
            kinds.append(Kind(name, inputs, parts, result, time.process_time() - began))
    return kinds


def draw_mix(kinds: list[Kind], count: int, rng: random.Random) -> list[Kind]:
    """Quick jobs are common and slow ones rare, but every kind comes up."""
    surely = kinds * max(round(RAREST_SHARE * count), 1)
    weights = [1 / max(kind.seconds, 0.05) for kind in kinds]
    mix = (surely + rng.choices(kinds, weights, k=count))[:count]
    rng.shuffle(mix)
    return mix


def key_of(number: int) -> dict[str, str]:
    """The first owner sends as many jobs as the others together."""
    first, *others = KEYS.values()
    batch = number // BATCH
    return {"Authorization": f"Bearer {first if batch % 2 else others[batch // 2 % len(others)]}"}


class Clients:
    """Callers that do what the docs ask of them: retry on a 503 or a broken connection, with the same key."""

    def __init__(self, service: Service, mix: list[Kind], deadline: float) -> None:
        self._service, self._mix, self._deadline = service, mix, deadline
        self.job_ids: dict[int, str] = {}

    def run(self, numbers: range) -> list[str]:
        for number in numbers:
            kind = self._mix[number]
            route = f"/processes/{kind.process}/execution"
            headers = ASYNC | key_of(number) | {"Idempotency-Key": str(number)}
            if answer := self._insist("POST", route, json={"inputs": kind.inputs}, headers=headers):
                self.job_ids[number] = answer.raise_for_status().json()["jobID"]
        return [self.verdict(number) for number in numbers]

    def verdict(self, number: int) -> str:
        route = f"/jobs/{self.job_ids.get(number)}/results"
        headers = key_of(number) | {"Prefer": "wait=5"}
        answer = number in self.job_ids and self._insist("GET", route, headers=headers)
        if not answer:
            return "stuck"
        if answer.status_code == 404:
            return "lost"
        if answer.status_code != 200:
            print(route, answer.text, file=sys.stderr)
        return "right" if answer.json() == self._mix[number].result else "wrong"

    def _insist(self, method: str, route: str, **options: Any) -> httpx.Response | None:
        while True:
            with suppress(httpx.TransportError):
                answer = self._service.http.request(method, route, **options)
                if answer.status_code != 503 and "result-not-ready" not in answer.text[:200]:
                    return answer
            if time.monotonic() > self._deadline:
                return None
            time.sleep(0.2)


def kill_at_random(
    service: Service, clients: Clients, rng: random.Random, done: threading.Event
) -> Counter[str]:
    """The pace follows the jobs, not the clock, so a slow machine gets as many kills as a fast one."""
    kills: Counter[str] = Counter()
    bag: list[str] = []
    due = 0
    while not done.wait(rng.uniform(0, 0.2)):
        if len(clients.job_ids) < due:
            continue
        due = len(clients.job_ids) + rng.randint(*JOBS_BETWEEN_KILLS)
        bag = bag or rng.sample(list(VICTIMS), counts=list(VICTIMS.values()), k=sum(VICTIMS.values()))
        victim = bag.pop()
        with suppress(psutil.NoSuchProcess, IndexError):  # it may be between lives
            if victim == "everything":
                kill(*service.family())
                service.launcher.wait()
                service.start()
            elif victim == "child":
                rng.choice(service.part("worker").children()).kill()
            else:
                service.part(victim).kill()
            kills[victim] += 1
    return kills


def seconds_to_run_again(service: Service, victim: str) -> float:
    """From a kill in the middle of a long job to the next attempt at one of its steps."""
    from tests.live.examples import example_of

    job = service.submit("verification", example_of("verification") | {"replications": 20_000})

    def starts() -> list[dict[str, Any]]:
        return [event for event in service.events("step started") if event["job_id"] == job]

    child = service.descendant(eventually(starts)[-1]["pid"])
    began = time.monotonic()
    kill(*child.parent().children() if victim == "child" else [child.parent()])
    eventually(lambda: any(event["attempt"] > 1 for event in starts()))
    seconds = time.monotonic() - began
    service.http.delete(f"/jobs/{job}")
    return seconds


def seconds_to_refuse(service: Service) -> float:
    """The slowest 503 of a crowd of requests."""
    with ThreadPoolExecutor(CROWD) as threads:
        answers = list(threads.map(service.http.get, ["/jobs", "/health"] * (CROWD // 2)))
    return max(
        answer.elapsed.total_seconds() if answer.status_code == 503 else math.inf for answer in answers
    )


def time_faults(service: Service) -> dict[str, float]:
    seconds = {f"{victim} killed": seconds_to_run_again(service, victim) for victim in ("child", "worker")}
    launcher, redis = service.family()[0], service.part("redis")
    launcher.suspend()  # so that it cannot restart Redis
    redis.suspend()
    seconds["Redis frozen"] = seconds_to_refuse(service)
    redis.kill()
    eventually(lambda: is_gone(redis))
    seconds["Redis down"] = seconds_to_refuse(service)
    launcher.resume()
    return seconds


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    for name, default in {"jobs": 2000, "clients": 20, "seed": 1, "minutes": 40}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    use_one_thread()
    rng = random.Random(options.seed)
    mix = draw_mix(kinds_of_job(), options.jobs, rng)
    numbers = range(len(mix))

    folder = Path(tempfile.mkdtemp(prefix="hazprobe-soak-"))
    keys = ",".join(map(":".join, KEYS.items()))
    with Service(folder, api_keys=keys) as service, ThreadPoolExecutor(options.clients + 1) as threads:
        service.start()
        began, done = time.monotonic(), threading.Event()
        clients = Clients(service, mix, began + 60 * options.minutes)
        killer = threads.submit(kill_at_random, service, clients, rng, done)
        try:
            batches = threads.map(clients.run, (numbers[start : start + BATCH] for start in numbers[::BATCH]))
            first = [verdict for batch in batches for verdict in batch]
        finally:
            done.set()
        kills, seconds = killer.result(), time.monotonic() - began
        # A result that was right must still be there after every later kill.
        verdicts = Counter(clients.verdict(n) if first[n] == "right" else first[n] for n in numbers)
        report = {
            "jobs": Counter(kind.process for kind in mix),
            "split jobs": sum(kind.parts > 1 for kind in mix),
            "seconds": round(seconds),
            "kills": kills,
            "steps run again": sum(event["attempt"] > 1 for event in service.events("step started")),
            **{name: verdicts[name] for name in ("right", "lost", "stuck", "wrong")},
        }
        print(json.dumps(report, indent=2), flush=True)
        times = time_faults(service)
    for fault, most in MOST_SECONDS.items():
        print(f"{fault}: {times[fault]:.1f} s, of at most {most} s")
    if verdicts["right"] < len(mix) or any(times[fault] > most for fault, most in MOST_SECONDS.items()):
        print(f"The service's log and data are in {folder}", file=sys.stderr)
        return 1
    shutil.rmtree(folder)
    return 0


if __name__ == "__main__":
    sys.exit(main())
