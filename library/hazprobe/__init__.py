"""Fit and test probabilistic natural-hazard models.

    catalogue = hazprobe.read_catalogue("eruptions.csv", "volcanoes.csv")
    outlook = hazprobe.eruption_outlook(catalogue, min_vei=2, countries=["Chile"], horizon_years=5)
    outlook.headline, outlook.to_frame(), hazprobe.report(outlook)

The `read_` functions make data objects, and there is a function for each question. `hazprobe.models` has
the requests and results. The mathematics is in `hazprobe.eruptions`, `.ontology` and `.significance`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hazprobe.errors import ComputationError, HazprobeError, InputError

if TYPE_CHECKING:
    from hazprobe import eruptions as eruptions
    from hazprobe import models as models
    from hazprobe import ontology as ontology
    from hazprobe import significance as significance
    from hazprobe.data.eruptions.catalogue import Catalogue
    from hazprobe.data.eruptions.counts import Counts
    from hazprobe.data.hazard.model import HazardModel
    from hazprobe.data.hazard.records import Records
    from hazprobe.questions import (
        eruption_outlook,
        forecast_test,
        frequency_magnitude,
        model_check,
        model_comparison,
        ontological_test,
        posterior,
        verification,
    )
    from hazprobe.readers import read_catalogue, read_counts, read_hazard_model, read_records
    from hazprobe.running import figure, figure_names, report, run, table

    __version__: str

else:
    # A type checker does not see this function, and so catches a misspelt name.
    def __getattr__(name: str) -> Any:
        """Nothing is loaded before its first use, so that `hazprobe --help` is quick."""
        from importlib.util import find_spec

        if name == "__version__":
            return import_module("importlib.metadata").version("hazprobe")
        if name in __all__:
            homes = (import_module(f"hazprobe.{home}") for home in ("questions", "readers", "running"))
            return next(getattr(home, name) for home in homes if hasattr(home, name))
        if name.isidentifier() and not name.startswith("_") and find_spec(f"hazprobe.{name}"):
            return import_module(f"hazprobe.{name}")
        raise AttributeError(f"module 'hazprobe' has no attribute {name!r}")


__all__ = [
    "Catalogue",
    "ComputationError",
    "Counts",
    "HazardModel",
    "HazprobeError",
    "InputError",
    "Records",
    "eruption_outlook",
    "figure",
    "figure_names",
    "forecast_test",
    "frequency_magnitude",
    "model_check",
    "model_comparison",
    "ontological_test",
    "posterior",
    "read_catalogue",
    "read_counts",
    "read_hazard_model",
    "read_records",
    "report",
    "run",
    "table",
    "verification",
]


def __dir__() -> list[str]:
    return [*__all__, "models", "__version__"]
