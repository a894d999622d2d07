"""Celery's part: messages that name a step. The record is the truth, so one may be lost or come twice."""

from collections.abc import Iterable

import structlog
from celery import Celery
from kombu.exceptions import KombuError
from redis import RedisError

from hazprobe_jobs.store.records import Step

TASK = "hazprobe.step"
QUEUE = "hazprobe:queue"
SILENCE_SECONDS = 5  # after which the consumer gives up a connection

log = structlog.get_logger("hazprobe.broker")


def celery_app(url: str) -> Celery:
    app = Celery("hazprobe", set_as_current=False)
    app.conf.update(
        # These two, unlike broker_url, do not give way to another program's CELERY_BROKER_URL.
        # They are only a name: the transport connects as the store does, to `url`.
        broker_read_url="redis://store",
        broker_write_url="redis://store",
        broker_transport="hazprobe_jobs.store.transport:Transport",
        broker_transport_options={
            "url": url,
            "health_check_interval": SILENCE_SECONDS,
            "max_retries": 0,
            "priority_steps": [0],
        },
        task_serializer="json",
        accept_content=["json"],
        task_ignore_result=True,
        task_publish_retry=False,
    )
    return app


class Publisher:
    def __init__(self, url: str) -> None:
        self._app = celery_app(url)

    def publish(self, offers: Iterable[Step]) -> None:
        """Send what can be sent. The reaper offers the rest again."""
        for step in offers:
            try:
                self._app.send_task(TASK, args=list(step), queue=QUEUE, ignore_result=True)
            except (KombuError, RedisError, OSError) as error:
                log.warning("message not sent", job_id=step.job_id, error=str(error))
                return
