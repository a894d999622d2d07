"""`ontological-test`: whether observations reject a hazard ensemble as a whole."""

from hazprobe_jobs.processes.definition import FilePart, Process, one_part, only_part
from hazprobe_jobs.processes.ontological.computation import compute
from hazprobe_jobs.processes.ontological.job import OntologicalJob
from hazprobe_jobs.processes.ontological.preparation import prepare
from hazprobe_jobs.schemas.ontological_request import OntologicalRequest
from hazprobe_jobs.schemas.ontological_result import OntologicalResult

PROCESS = Process(
    id="ontological-test",
    title="Test a hazard ensemble against observations",
    description="Exact P values of observed exceedances under the experts' distribution of a logic tree, "
    "after Marzocchi and Jordan (2014): for one record, for strata or for a network of stations, "
    "with the power of each test.",
    example={
        "ensemble": {"beta": [1.0, 10.7]},
        "observations": [
            {"stratum": "A=0", "exceedances": 0, "years": 35},
            {"stratum": "A=1", "exceedances": 10, "years": 15},
        ],
        "alternative": "greater",
    },
    file_parts={
        "ensemble": FilePart(
            "OpenQuake's curve files and realizations.csv, loose or zipped; or one table of branches.",
            repeatable=True,
        ),
        "observations": FilePart("A table with the columns exceedances and years."),
        "series": FilePart("Recorded peaks or annual maxima: a table with the columns site, year and value."),
        "operating": FilePart("When each station recorded: a table with the columns site, start and end."),
    },
    request_model=OntologicalRequest,
    job_model=OntologicalJob,
    part_model=OntologicalResult,
    result_model=OntologicalResult,
    prepare=prepare,
    plan=one_part,
    compute=compute,
    merge=only_part,
)
