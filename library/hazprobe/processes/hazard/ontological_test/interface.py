"""What a process that gives a verdict on a hazard model offers, beside its files."""

from collections.abc import Mapping
from typing import Any

from hazprobe.processes.definition import ALTERNATIVE, SIGNIFICANCE, Flag

VERDICT_FLAGS = [
    Flag(
        "correlation-km",
        "correlation_km",
        float,
        "KM",
        "stations this far apart are half correlated; 0: none are",
        label="Correlation distance, in km",
        unset="from a series; with counts, 150 for ground motion and else no limit",
    ),
    Flag(
        "site-scatter",
        "site_scatter",
        float,
        "SD",
        "of the log of a station's unknown amplification",
        unset="0.4 for several stations on ground-motion curves, else 0",
    ),
    Flag(
        "independence-km",
        "independence_km",
        float,
        "KM",
        "pool only stations this far apart",
        label="Pooling distance, in km",
    ),
    Flag("extension", "extension", str, "NAME", "both, beta or discrete"),
    ALTERNATIVE,
    SIGNIFICANCE,
]


def lists_thresholds(inputs: Mapping[str, Any]) -> bool:
    """They multiply the rows, and 20 kB can take seconds."""
    return isinstance(inputs.get("threshold"), list)
