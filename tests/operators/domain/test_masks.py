import json
import subprocess

import numpy as np
import pytest

from prostate_cad.app.research.phantom import Phantom
from prostate_cad.app.research.phantom.anatomy import Pelvis
from prostate_cad.operators.domain.errors import DataError
from prostate_cad.operators.domain.masks import read_mask_on
from prostate_cad.operators.domain.volume import Volume
from prostate_cad.operators.domain.volume_files import write_volume

SMALL = {"t2w_pixels": 128, "dce_phases": 0}
GRID = Phantom(**SMALL).t2w_grid


@pytest.fixture(scope="module")
def gland():
    return Volume(Pelvis(Phantom(**SMALL), GRID).gland, GRID)


def code(value, meaning):
    return {"CodeValue": value, "CodingSchemeDesignator": "SCT", "CodeMeaning": meaning}


def test_a_mask_is_placed_by_position_and_not_by_index(tmp_path, gland):
    write_volume(gland.cropped(gland.bounding_box()).cropped(np.s_[::-1, ::-1, :]), tmp_path / "mask.nrrd")
    np.testing.assert_array_equal(read_mask_on(tmp_path / "mask.nrrd", GRID).array, gland.array)


def test_a_segmentation_by_dcmqi_gives_the_segment_asked_for(tmp_path, gland, phantom_study, program):
    labels = gland.array.astype(np.uint8)
    labels[3:6, 5:20, 5:30] = 2
    write_volume(gland.with_array(labels), tmp_path / "labels.nrrd")
    segments = [
        {
            "labelID": number,
            "SegmentLabel": meaning,
            "SegmentAlgorithmType": "MANUAL",
            "SegmentedPropertyCategoryCodeSequence": code("123037004", "Anatomical Structure"),
            "SegmentedPropertyTypeCodeSequence": code(value, meaning),
        }
        for number, value, meaning in [(1, "41216001", "Prostate"), (2, "89837001", "Bladder")]
    ]
    (tmp_path / "meta.json").write_text(json.dumps({"segmentAttributes": [segments]}))
    t2w = next(phantom_study(**SMALL).glob("1-*"))
    arguments = [
        "--inputImageList",
        "labels.nrrd",
        "--inputMetadata",
        "meta.json",
        "--outputDICOM",
        "seg.dcm",
    ]
    command = [program("itkimage2segimage"), *arguments, "--inputDICOMDirectory", t2w]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    np.testing.assert_array_equal(
        read_mask_on(tmp_path / "seg.dcm", GRID, prefer="prostate").array, labels == 1
    )
    np.testing.assert_array_equal(read_mask_on(tmp_path / "seg.dcm", GRID).array, labels > 0)


def test_a_mask_of_another_study_is_refused(tmp_path, gland):
    far = np.eye(4)
    far[2, 3] = 200
    write_volume(gland.moved(far), tmp_path / "mask.nii.gz")
    with pytest.raises(DataError, match="another study"):
        read_mask_on(tmp_path / "mask.nii.gz", GRID)


def test_an_image_is_not_a_segmentation(phantom_study):
    with pytest.raises(DataError, match="not a readable DICOM Segmentation"):
        read_mask_on(next(phantom_study(**SMALL).rglob("*.dcm")), GRID)
