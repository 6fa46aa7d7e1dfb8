"""What users and scanners type: `--series`, units and names of the organ."""

import pytest

from prostate_cad.operators.domain.errors import UsageError
from prostate_cad.operators.select.choices import parse_choices
from prostate_cad.operators.select.options import SelectOptions
from prostate_cad.operators.select.organ import names_prostate
from prostate_cad.operators.select.units import unit_factor
from support.rewrites.vendors import item


def test_choices_as_typed():
    typed = ["T2W = 4", "high-b=NONE", "dce=10-54", "t1=7, 8"]
    assert parse_choices(typed) == {"t2w": "4", "highb": "none", "dce": "10-54", "t1": "7, 8"}


@pytest.mark.parametrize("typed", [["4"], ["flair=4"], ["t2w="], ["t2w=none"], ["adc=1", "ADC=2"]])
def test_wrong_choices(typed):
    with pytest.raises(UsageError, match="--series"):
        parse_choices(typed)


@pytest.mark.parametrize(
    ("parameter", "unit", "factor"),
    [
        ("adc", "10^-3 mm^2/s", 1000),
        ("adc", "10-6 mm²/s", 1),
        ("adc", "10*-6.mm2/s", 1),
        ("adc", "mm2/s", 1e6),
        ("adc", "um2/ms", 1000),
        ("adc", "US", None),
        ("t2", "s", 1000),
        ("ktrans", "10^-3/min", 0.001),
        ("ktrans", "ms", None),
        ("ve", "%", 0.01),
    ],
)
def test_units(parameter, unit, factor):
    assert unit_factor(parameter, unit) == pytest.approx(factor)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({"BodyPartExamined": "PROSTATE"}, True),
        ({"BodyPartExamined": "PELVIS", "StudyDescription": "MRT Prostata nativ"}, True),
        ({"ProtocolName": "t2_PI-RADS"}, True),
        ({"RequestedProcedureDescription": "mpx17"}, True),
        ({"BodyPartExamined": "PELVIS"}, False),
        ({"StudyDescription": "Hip prosthesis"}, False),
        ({"BodyPartExamined": "BRAIN", "StudyDescription": "Prostate cancer, staging"}, False),
        ({"BodyPartExamined": "PROSTATE", "Modality": "CT"}, False),
    ],
)
def test_names_of_the_prostate(values, expected):
    assert (
        names_prostate(item(**{"Modality": "MR"} | values), SelectOptions(prostate_words=["MPX17"]))
        is expected
    )
