"""The report of each process."""

from typing import Any

from hazprobe_jobs.reports import forecast_test, model_check, ontological, posterior, verification
from hazprobe_jobs.reports.page import Report

REPORTS: dict[str, Report[Any]] = {
    "posterior": posterior.REPORT,
    "verification": verification.REPORT,
    "model-check": model_check.REPORT,
    "forecast-test": forecast_test.REPORT,
    "ontological-test": ontological.REPORT,
}
