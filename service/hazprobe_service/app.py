"""The application, put together."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import Depends, FastAPI

from hazprobe.results.result import VERSION
from hazprobe_jobs.settings import Settings
from hazprobe_service.access import authenticate, identify, key_holders
from hazprobe_service.backend import Backend
from hazprobe_service.callbacks import CallbackSender
from hazprobe_service.gate import Gate
from hazprobe_service.pages import routes as pages
from hazprobe_service.pages import sign_in
from hazprobe_service.problems import install_problem_handlers, problem_answers
from hazprobe_service.routes import callbacks, discovery, files, operations, reports
from hazprobe_service.routes.documentation import install_documentation
from hazprobe_service.routes.execution import execution_router
from hazprobe_service.routes.jobs import jobs_router
from hazprobe_service.spool import remove_abandoned

WARM_UP_DELAY_SECONDS = 1  # the workers are starting too, and come first


@asynccontextmanager
async def _run_backend(app: FastAPI) -> AsyncIterator[None]:
    remove_abandoned()
    settings: Settings = app.state.settings
    backend = app.state.backend = Backend(settings)
    chores = [backend.endings.listen(settings.store_url), backend.keep_sweeping()]
    if settings.callback_hosts:
        chores.append(CallbackSender(backend, settings).run())
    tasks = [asyncio.create_task(chore) for chore in chores]
    warming = asyncio.get_running_loop().call_later(WARM_UP_DELAY_SECONDS, backend.pool.keep_one_ready)
    try:
        yield
    finally:
        warming.cancel()
        for task in tasks:
            task.cancel()
        backend.pool.close()


def create_app(settings: Settings) -> FastAPI:
    app = FastAPI(
        title="hazprobe",
        version=VERSION,
        summary="Fit and test probabilistic natural-hazard models, as OGC API - Processes jobs.",
        description="This page is for programmers. To run your own files and read the reports, "
        "use [the start page](./?f=html).",
        lifespan=_run_backend,
        openapi_url=None,
        responses=problem_answers(400, 403),
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.settings, app.state.key_holders = settings, key_holders(settings)
    for router in (pages.router, sign_in.router):
        app.include_router(router, dependencies=[Depends(identify)])
    for router in (
        execution_router(),
        jobs_router(),
        reports.router,
        files.router,
        callbacks.router,
        discovery.router,
    ):
        app.include_router(router, dependencies=[Depends(authenticate)], responses=problem_answers(401))
    app.include_router(operations.router)
    install_documentation(app)
    install_problem_handlers(app)
    app.add_middleware(Gate, settings=settings)
    return app
