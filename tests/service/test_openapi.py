import json
import re
import subprocess
import sys
from pathlib import Path

from hazprobe.processes.registry import PROCESSES
from tests.live.service import HAZPROBE, ROOT, Service

PUBLISHED = ROOT / "openapi" / "openapi.json"


def test_the_published_document_is_current(service):
    printed = subprocess.run([HAZPROBE, "openapi"], capture_output=True, check=True).stdout

    assert json.loads(printed) == service.http.get("/openapi.json").json()
    assert printed == PUBLISHED.read_bytes(), "run `./run openapi > openapi/openapi.json`"


def test_each_process_has_a_typed_route_and_every_reference_resolves(service):
    answer = service.http.get("/openapi.json")
    document = answer.json()

    assert set(re.findall(r'"#/components/schemas/([^"]+)"', answer.text)) <= set(
        document["components"]["schemas"]
    )
    for name, process in PROCESSES.items():
        body = document["paths"][f"/processes/{name}/execution"]["post"]["requestBody"]["content"]
        example = body["application/json"]["example"]["inputs"]
        assert example.keys() == process.example.keys() - {"priors", "alternative"}
        process.prepare(example, {})
        assert process.request_model.__name__ in document["components"]["schemas"]


def test_the_docs_page_loads_only_from_the_service(service):
    addresses = re.findall(r"""(?:src=|href=|url: )["']([^"']+)""", service.http.get("/docs").text)

    assert len(addresses) == 4
    for address in addresses:
        assert "//" not in address
        assert service.http.get(address).status_code == 200


def test_schemathesis_finds_no_server_error_and_no_answer_outside_its_schema(tmp_path):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    # A service of its own, since what this leaves in the queue would slow the other tests.
    with Service(tmp_path) as service:
        command = [
            Path(sys.executable).with_name("schemathesis"),
            "run",
            PUBLISHED,
            "--url",
            service.start().url,
        ]
        options = ["--seed=1", "--max-examples=10", f"--checks={checks}", "--phases=examples,fuzzing"]
        patience = ["--request-timeout=120", "--suppress-health-check=all", "--generation-database=none"]
        # A drawn job may be a long one; this bounds the wait for it.
        headers = ["--header=Prefer: wait=2"]
        done = subprocess.run(
            [*command, *options, *patience, *headers],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            check=False,
        )

    assert done.returncode == 0, done.stdout[-10_000:]
