from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest

from hazprobe.limits import limits
from hazprobe_cli.main import use_one_thread
from tests.live.service import KEYS, OPERATOR_KEY, Service

REFERENCE_DATA = Path(__file__).parents[2] / "shared"

use_one_thread()


@pytest.fixture(scope="session")
def reference_data():
    """The folder of third-party files and acceptance cases that may not be redistributed."""
    if not (REFERENCE_DATA / "data").is_dir():
        pytest.skip("the third-party reference data is not beside this checkout")
    return REFERENCE_DATA


@pytest.fixture
def set_limit(monkeypatch):
    """Change a limit in this process for one test: `set_limit("max_periods", 2)`."""

    def change(setting, value):
        monkeypatch.setenv(f"HAZPROBE_{setting.upper()}", str(value))
        limits.cache_clear()

    yield change
    limits.cache_clear()


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """`hazprobe serve` as a user starts it, with no keys. Tests share it, so they must not harm it."""
    with Service(tmp_path_factory.mktemp("service")) as shared:
        yield shared.start()


@pytest.fixture(scope="session")
def keyed_service(tmp_path_factory):
    """A shared service that has two owners, an operator, the `drill` process and callbacks on loopback."""
    folder = tmp_path_factory.mktemp("keyed")
    with Service(
        folder, drills=True, api_keys=KEYS, operator_key=OPERATOR_KEY, callback_hosts="127.0.0.1"
    ) as shared:
        yield shared.start()


@pytest.fixture
def own_service(tmp_path):
    """Start a service for this test alone, with the `drill` process: `own_service(lease_seconds=2)`."""
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(Service(tmp_path, drills=True, **settings)).start()
    print((tmp_path / "log").read_text()[-20_000:])  # shown if the test failed


@pytest.fixture
def background():
    """Make a call from another thread, and get its future."""
    threads = ThreadPoolExecutor(200)
    yield threads.submit
    threads.shutdown(wait=False)
