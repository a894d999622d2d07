import json

import pytest

from hazprobe.errors import InputError
from hazprobe.processes.hazard import ONTOLOGICAL_TEST as PROCESS
from hazprobe.uploads import Upload


def _uploads(parts):
    """A part is the text of one file, or files by name."""
    named = {
        part: files if isinstance(files, dict) else {f"{part}.csv": files} for part, files in parts.items()
    }
    return {
        part: [Upload(name, text.encode() if isinstance(text, str) else text) for name, text in files.items()]
        for part, files in named.items()
    }


@pytest.fixture
def run():
    """The result's JSON. The job passes through JSON too, as it does in the queue."""

    def result(inputs, **parts):
        stored = PROCESS.prepare(inputs, _uploads(parts)).model_dump_json()
        job = PROCESS.job_model.model_validate_json(stored)
        written = PROCESS.run(job).model_dump_json()
        assert PROCESS.result_model.model_validate_json(written).model_dump_json() == written
        return json.loads(written)

    return result


@pytest.fixture
def refusal():
    """What `prepare` says, as "location: message"."""

    def said(inputs, **parts):
        with pytest.raises(InputError) as refused:
            PROCESS.prepare(inputs, _uploads(parts))
        return str(refused.value)

    return said


@pytest.fixture
def network():
    """Made-up curves of rates ∝ level⁻², at two sites 1.1 km apart and a third far from both.

    It asks for the paper's verdict, whose laws have closed forms.
    """
    places = {"A": (13.0, 42.0, 1), "B": (13.0, 42.01, 1), "C": (15.0, 42.0, 2)}
    sites = [
        {
            "id": name,
            "lon": lon,
            "lat": lat,
            "curves": [[rate * scale, rate * scale / 4, rate * scale / 16] for rate in (0.02, 0.06)],
        }
        for name, (lon, lat, scale) in places.items()
    ]
    ensemble = {"levels": [0.1, 0.2, 0.4], "quantity": "annual_rate", "unit": "g", "sites": sites}
    paper = {"correlation_km": 0, "site_scatter": 0, "extension": "beta"}
    return {"ensemble": ensemble, "threshold": 0.1, "independence_km": 30} | paper
