"""The store's statistics as Prometheus metrics."""

from collections.abc import Iterator

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

from hazprobe.processes.registry import PROCESSES
from hazprobe_jobs.store.records import FailureReason, Status
from hazprobe_jobs.store.statistics import Statistics

DURATION_POWERS = range(4, 24, 2)  # of two milliseconds: 16 ms to 70 minutes


class StoreMetrics(Collector):
    def __init__(self, statistics: Statistics, owner: str | None) -> None:
        """The owner None is the operator."""
        self._statistics, self._owner = statistics, owner

    def collect(self) -> Iterator[Metric]:
        state = self._statistics
        for name, meaning, value in [
            ("queue_depth", "Steps that wait for a worker", state.waiting_steps),
            ("running_steps", "Steps that a worker holds", state.running_steps),
            (
                "oldest_waiting_job_seconds",
                "The longest wait of a job for a worker",
                state.oldest_waiting_seconds,
            ),
            ("workers", "Workers that are up", len(state.workers)),
            ("worker_slots", "Steps that the workers can run at once", sum(state.workers.values())),
            ("store_used_bytes", "Memory that Redis uses", state.ledger.used),
            ("store_limit_bytes", "Redis's maxmemory", state.ledger.limit),
        ]:
            yield GaugeMetricFamily(f"hazprobe_{name}", meaning, value)
        yield from self._shares()
        endings = [Status.SUCCESSFUL, Status.FAILED, Status.DISMISSED]
        yield self._counter("jobs_accepted", "Jobs accepted", "accepted")
        yield self._counter("jobs_finished", "Jobs that have ended", "finished", status=[*endings])
        yield self._counter("job_failures", "Jobs that have failed", "failures", reason=[*FailureReason])
        yield self._counter("step_retries", "Steps requeued after their worker stopped", "retries")
        yield self._durations()

    def _shares(self) -> Iterator[Metric]:
        """Another owner's figures would show when it stored a file, and how large that is."""
        ledger = self._statistics.ledger
        everyone = ledger.owners | {*(ledger.stored + ledger.reserved + ledger.files)}
        owners = sorted(everyone) if self._owner is None else [self._owner]
        for name, meaning, sizes in [
            ("file", "What an owner has in the file store", ledger.files),
            ("stored", "What an owner's jobs and files take of the share", ledger.stored + ledger.charged),
            ("reserved", "What is kept free for an owner's unfinished jobs", ledger.reserved),
            ("share", "What the two may add up to", {owner: ledger.share(owner) for owner in ledger.owners}),
        ]:
            family = GaugeMetricFamily(f"hazprobe_owner_{name}_bytes", meaning, labels=["owner"])
            for owner in owners:
                family.add_metric([owner], sizes.get(owner, 0))
            yield family

    def _counter(self, name: str, meaning: str, counted_as: str, **label: list[str]) -> Metric:
        family = CounterMetricFamily(f"hazprobe_{name}", meaning, labels=["process", *label])
        further = [[str(value)] for values in label.values() for value in values] or [[]]
        for labels in ([process, *rest] for process in PROCESSES for rest in further):
            family.add_metric(labels, self._statistics.counters.get((counted_as, *labels), 0))
        return family

    def _durations(self) -> Metric:
        counters = self._statistics.counters
        family = HistogramMetricFamily(
            "hazprobe_job_duration_seconds", "From acceptance to success", labels=["process"]
        )
        for process in PROCESSES:
            jobs = {int(name[2]): n for name, n in counters.items() if name[:2] == ("duration", process)}
            buckets = [
                (str(2**top / 1000), sum(n for power, n in jobs.items() if power <= top))
                for top in DURATION_POWERS
            ]
            seconds = counters.get(("milliseconds", process), 0) / 1000
            family.add_metric([process], [*buckets, ("+Inf", sum(jobs.values()))], seconds)
        return family
