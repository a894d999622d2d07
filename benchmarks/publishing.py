"""From a benchmark's lines to the screen."""

import os
import platform
import re
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path


def hardware() -> str:
    listing = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", listing.read_text()) if listing.exists() else None
    return (
        f"{named[1] if named else platform.machine()}, {os.cpu_count()} cores, {platform.system()}, "
        f"Python {platform.python_version()}, numpy {version('numpy')}, scipy {version('scipy')}"
    )


def publish(lines: Iterable[str]) -> int:
    """Print each line as it comes, and return the exit code: 1 if a target was missed."""
    has_missed = False
    for line in lines:
        print(line, flush=True)
        has_missed |= "**no**" in line
    return int(has_missed)
