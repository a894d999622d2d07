"""The report of each process."""

from typing import Any

from hazprobe_jobs.reports import posterior
from hazprobe_jobs.reports.page import Report

REPORTS: dict[str, Report[Any]] = {
    "posterior": posterior.REPORT,
}
