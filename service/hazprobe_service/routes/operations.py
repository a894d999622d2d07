"""Routes for whoever runs the service."""

from typing import Literal

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from pydantic import BaseModel

from hazprobe_jobs.store.errors import DiskFullError, StoreFullError
from hazprobe_jobs.store.statistics import read_statistics
from hazprobe_service.access import CurrentCaller
from hazprobe_service.backend import CurrentBackend
from hazprobe_service.metrics import StoreMetrics
from hazprobe_service.problems import problem_answers

router = APIRouter(tags=["operations"])


class Liveness(BaseModel):
    status: Literal["ok"]


class Health(BaseModel, use_attribute_docstrings=True):
    status: Literal["ok", "full"]
    """While it is `full`, new jobs are refused. Reading and deleting still work."""
    workers: int
    detail: str | None = None
    """What is full."""


@router.get("/live")
async def live() -> Liveness:
    """The API answers, whatever the state of Redis and the workers."""
    return Liveness(status="ok")


@router.get("/health", response_model_exclude_none=True, responses=problem_answers(503))
async def health(backend: CurrentBackend) -> Health:
    """Redis and at least one worker are up."""
    workers = len(await backend.require_worker())
    try:
        await backend.call(backend.store.check_room)
    except (StoreFullError, DiskFullError) as error:
        return Health(status="full", workers=workers, detail=str(error))
    return Health(status="ok", workers=workers)


@router.get("/metrics", response_class=PlainTextResponse, responses=problem_answers(401, 503))
async def metrics(backend: CurrentBackend, caller: CurrentCaller) -> PlainTextResponse:
    """Prometheus metrics of the whole service, and of your own share. The operator gets every owner's."""
    statistics = await backend.call(read_statistics, backend.store)
    return PlainTextResponse(
        generate_latest(StoreMetrics(statistics, caller.owner)), media_type=CONTENT_TYPE_PLAIN_0_0_4
    )
