import pydicom
import pytest

from prostate_cad.operators.domain.own_objects import is_ours
from prostate_cad.operators.export.header import item
from prostate_cad.operators.export.not_analysed import not_analysed_image
from support.measured import validator_errors

STUDY = item(StudyInstanceUID="2.25.1")


@pytest.mark.parametrize("tags", [{}, {"PatientName": "山田^太郎", "PatientID": "7", "StudyDate": ""}])
def test_the_study_uid_is_all_that_it_needs(tags, program, tmp_path):
    path = tmp_path / "notice.dcm"
    not_analysed_image(item(StudyInstanceUID="2.25.1", **tags), "No T2w.", "key", ("2.25.9",)).save_as(path)
    assert validator_errors(program("dciodvfy"), path) == []
    image = pydicom.dcmread(path)
    assert is_ours(image)
    assert image.SeriesDescription == "RESEARCH NOT ANALYSED - Prostate CAD (revised)"
    assert (image.PatientName, image.ImageComments) == (tags.get("PatientName", ""), "No T2w.")


def test_the_reason_is_in_the_picture_and_a_long_one_stays_inside_it():
    short, long = (not_analysed_image(STUDY, reason, "key") for reason in ("No T2w.", "Many series. " * 2000))
    assert short.SOPInstanceUID == long.SOPInstanceUID
    differs = (short.pixel_array != long.pixel_array).any(axis=2)
    assert differs[160:420, 5:-5].sum() == differs.sum() > 1000
