"""A second model, read beside the ensemble."""

import pytest

from hazprobe.errors import InputError
from hazprobe.inputs.hazard.ensemble import EnsembleInput
from hazprobe.inputs.hazard.requests import HazardRequest
from hazprobe.schema import validate
from hazprobe.uploads import Upload
from tests.processes.ontological.evidence import evidence_of


class TwoModels(HazardRequest):
    rival: EnsembleInput = EnsembleInput()


def model(**changes):
    curves = {"levels": [0.1, 0.4], "sites": [{"curves": [[0.04, 0.01]]}]}
    return curves | {"quantity": "annual_rate", "unit": "g", "imt": "PGA"} | changes


def gathered(rival, /, **uploads):
    rows = [{"exceedances": 1, "years": 50}]
    inputs = {"ensemble": model(), "rival": rival, "threshold": 0.2, "observations": rows}
    return evidence_of(validate(TwoModels, inputs), uploads)


def test_the_rivals_levels_are_converted_to_the_ensembles_unit():
    evidence = gathered(model(levels=[10, 40], unit="%g"))
    rival = evidence.models["rival"]
    assert rival.curves(rival.places[0]).rates_at(0.2) == pytest.approx([0.02])
    assert evidence.settings["rival"]["unit"] == "%g"
    assert evidence.settings["rival"]["sites"] == evidence.settings["ensemble"]["sites"]


@pytest.mark.parametrize(
    ("changes", "location"),
    [
        ({"unit": None}, "rival.unit"),
        ({"unit": "cm/s"}, "rival.unit"),
        ({"imt": "SA(1.0)"}, "rival.imt"),
        ({"levels": [0.4, 0.1]}, "rival.levels"),
        ({"investigation_time": 50}, "rival.investigation_time"),
    ],
)
def test_the_rivals_faults_are_located_at_the_rival(changes, location):
    with pytest.raises(InputError) as refusal:
        gathered(model(**changes))
    assert refusal.value.problems[0].location == location


def test_a_fault_in_the_rivals_file_names_the_part_and_its_inputs():
    file = Upload("ensemble.csv", b"weight,0.1,0.4\n1,2,1\n")
    with pytest.raises(InputError, match=r"^rival: ensemble\.csv.* set rival\.quantity"):
        gathered({"investigation_time": 1}, rival=[file])
