from dataclasses import replace
from io import BytesIO

import pydicom
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from pydicom.dataelem import RawDataElement
from pydicom.tag import Tag

from prostate_cad.operators.export.header import OPTIONAL, REQUIRED
from support.measured import classified, exported

KEYWORDS = [*REQUIRED, *(keyword for keyword in OPTIONAL if "Sequence" not in keyword), "InstanceNumber"]
VALUES = st.binary(max_size=12) | st.sampled_from(
    [b"a\\b", b"1\\2", b"^^==", b"-1", b"2020-", b"\x1b$B\xff", b"x" * 300]
)


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(st.dictionaries(st.sampled_from(KEYWORDS), VALUES, min_size=3))
@example(dict.fromkeys(KEYWORDS, b"a\\b"))
@example(dict.fromkeys(KEYWORDS, b"1\\2"))
@example(dict.fromkeys(KEYWORDS, b"\xff\xfe"))
def test_no_patient_or_study_tag_can_cost_a_study_its_results(tmp_path_factory, values):
    case = classified(t2w_pixels=48, gland_ml=8, lesions=())
    encoded = BytesIO()
    case.inputs.t2w_images[0].save_as(encoded)
    image = pydicom.dcmread(BytesIO(encoded.getvalue()))
    for keyword, value in values.items():
        image[keyword] = RawDataElement(Tag(keyword), None, len(value), value, 0, True, True)
    inputs = replace(case.inputs, t2w_images=(image, *case.inputs.t2w_images[1:]))
    folder = exported(replace(case, inputs=inputs), tmp_path_factory.mktemp("outputs")).folder
    for name in ("segmentation", "adc", "measurements", "report", "structures"):
        assert pydicom.dcmread(folder / f"{name}.dcm").StudyInstanceUID == image.StudyInstanceUID
