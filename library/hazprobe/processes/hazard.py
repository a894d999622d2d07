"""The processes on hazard models."""

from collections.abc import Mapping
from typing import Any

from hazprobe.analyses.hazard import model_comparison, ontological_test, predictions, preparation
from hazprobe.analyses.hazard.job import OntologicalJob
from hazprobe.inputs.hazard.requests import ComparisonRequest, OntologicalRequest
from hazprobe.io.hazard.sources import data_for_hazard
from hazprobe.processes import examples
from hazprobe.processes.definition import FilePart, Process
from hazprobe.processes.hazard_files import check_model, check_records
from hazprobe.reports.hazard.model_comparison import page as model_comparison_page
from hazprobe.reports.hazard.ontological_test import page as ontological_test_page
from hazprobe.results.hazard.model_comparison import ComparisonResult
from hazprobe.results.hazard.ontological_test import OntologicalResult

_FILES = {
    "ensemble": FilePart(
        "OpenQuake's curve files and realizations.csv, loose or zipped; one table of branches; "
        "or a published mean with its fractiles, as curves or maps.",
        repeatable=True,
        label="Model (ensemble)",
        check=check_model,
    ),
    "observations": FilePart("A table with the columns exceedances and years.", check=check_records),
    "series": FilePart(
        "Recorded peaks or annual maxima: a table with the columns site, year and value; or a flatfile.",
        check=check_records,
    ),
    "operating": FilePart(
        "When each station recorded: tables with the columns site, start and end; or inventories.",
        repeatable=True,
        label="Operating periods",
        check=check_records,
    ),
    "stations": FilePart(
        "A table with the column site, and any of lon, lat, vs30, site_factor and region.",
        check=check_records,
    ),
}
_FIELDS = FilePart(
    "OpenQuake's gmf-data, events, sitemesh and realizations, loose or zipped.",
    repeatable=True,
    label="Ground-motion fields",
    columns="",
)
_RIVAL = FilePart(
    "The other model, in any form that ensemble takes.",
    repeatable=True,
    label="Rival model",
    check=check_model,
)


def _multiplies_rows(inputs: Mapping[str, Any]) -> bool:
    """Lists of levels, looks and conversions multiply the rows, and 20 kB can take seconds."""
    lists = (inputs.get(name) for name in ("threshold", "return_period_years"))
    return any(isinstance(each, list) for each in lists) or any(map(inputs.get, ("looks", "intensity")))


ONTOLOGICAL_TEST = Process(
    id="ontological-test",
    title="Test a hazard ensemble against observations",
    question="Do my stations' records reject the hazard model?",
    description="Whether observed exceedances reject the experts' distribution of a logic tree, after "
    "Marzocchi and Jordan (2014): for one record, for strata, or for a network whose stations"
    " share events, with the power of each test.",
    example=examples.ONTOLOGICAL_TEST,
    file_parts=_FILES | {"fields": _FIELDS},
    request_model=OntologicalRequest,
    job_model=OntologicalJob,
    part_model=predictions.OntologicalPart,
    result_model=OntologicalResult,
    read=data_for_hazard,
    start=preparation.prepare,
    plan=predictions.plan,
    estimate=predictions.estimate,
    compute=ontological_test.compute,
    merge=ontological_test.merge,
    page=ontological_test_page,
    is_slow_to_prepare=_multiplies_rows,
)

MODEL_COMPARISON = Process(
    id="model-comparison",
    title="Compare two hazard models",
    question="Is one hazard model better than another on these records?",
    description="Whether one hazard model predicted the records better than another, by a proper score "
    "whose standard error allows for shared events. The example's models and records are"
    " made up.",
    example=examples.MODEL_COMPARISON,
    file_parts=_FILES | {"rival": _RIVAL},
    request_model=ComparisonRequest,
    job_model=model_comparison.ComparisonJob,
    part_model=model_comparison.ComparisonPart,
    result_model=ComparisonResult,
    read=data_for_hazard,
    start=model_comparison.prepare,
    plan=model_comparison.plan,
    estimate=model_comparison.estimate,
    compute=model_comparison.compute,
    merge=model_comparison.merge,
    page=model_comparison_page,
    is_slow_to_prepare=_multiplies_rows,
)
