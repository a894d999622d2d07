from pathlib import Path

import pytest

from hazprobe_jobs.limits import limits

REFERENCE_DATA = Path(__file__).parents[2] / "shared"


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
