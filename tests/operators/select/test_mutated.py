"""Whatever the headers say, the answer is a result or our own error."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from prostate_cad.operators.domain.errors import CadError, DataError
from prostate_cad.operators.load.find import find_studies
from prostate_cad.operators.load.study import load_study
from prostate_cad.operators.select.choose import choose
from prostate_cad.operators.select.read import read_inputs
from support.mutations import mutations, write_mutated
from support.reading import read, volumes
from support.rewrites import EditableStudy, vendors
from support.rewrites.study import T2W, pixels, set_pixels

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture(scope="module")
def tiny_studies(small_files, tmp_path_factory):
    """Classic and enhanced, with few pixels."""
    folders = []
    for rewrite in (vendors.philips, vendors.enhanced_with_an_object_a_volume, lambda study: None):
        study = EditableStudy(small_files)
        for image in study.images:
            set_pixels(image, pixels(image)[:48, :48])
            corner = np.array(study.series[T2W][0].ImagePositionPatient) - image.ImagePositionPatient
            normal = np.cross(*np.reshape(image.ImageOrientationPatient, (2, 3)))
            image.ImagePositionPatient = (
                (image.ImagePositionPatient + corner - normal * (corner @ normal)).round(5).tolist()
            )
        rewrite(study)
        folders.append(study.write(tmp_path_factory.mktemp("tiny")))
        assert read(folders[-1])[0].series.keys() == {"t2w", "dwi", "adc", "highb", "dce", "t1"}
    return folders


def check(folder, changes):
    with write_mutated(folder, changes):
        for files in find_studies(folder):
            try:
                inputs, _ = read_inputs(choose(load_study(files)))
            except CadError as error:
                assert str(error).endswith(".")
                assert "ProstateX" not in str(error)
                continue
            assert np.isfinite(inputs.t2w.array).all()
            for volume in volumes(inputs).values():
                assert (volume.array.shape, volume.array.dtype) == (volume.grid.shape, np.float32)
                assert volume.grid.voxel_ml > 0
            assert inputs.dce is None or (np.diff(inputs.dce.times_s) > 0).all()


@settings(max_examples=60)
@given(st.integers(0, 2), mutations())
def test_mutated_headers(tiny_studies, which, changes):
    check(tiny_studies[which], changes)


@pytest.mark.acceptance
@settings(max_examples=1000)
@given(st.integers(0, 2), mutations())
def test_many_mutated_headers(tiny_studies, which, changes):
    check(tiny_studies[which], changes)


@pytest.mark.parametrize(
    ("side", "message"),
    [(60_000, "more than the limit of 4096 a side"), (4096, "more than the limit of 100,000,000")],
)
def test_images_past_the_limit_are_refused_from_their_headers(study, tmp_path, side, message):
    for image in study.series[T2W]:
        image.Rows = image.Columns = side
        image.PixelSpacing = [0.05, 0.05]
    with pytest.raises(DataError, match=message):
        read(study.write(tmp_path))
