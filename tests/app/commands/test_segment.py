import shutil

import nibabel
import numpy as np
import pytest
from typer.testing import CliRunner

from prostate_cad.app.cli import cli
from prostate_cad.operators.domain.errors import UsageError
from prostate_cad.operators.domain.volume import dice


def segment(t2w, mask):
    return CliRunner().invoke(cli, ["segment", str(t2w), "-o", str(mask)], catch_exceptions=False)


def test_the_mask_lies_on_the_volumes_grid(data, tmp_path):
    folder = data / "gland" / "ProstateX-0029"
    assert segment(folder / "t2w.nii.gz", tmp_path / "new" / "mask.nii.gz").exit_code == 0
    mask, truth = nibabel.load(tmp_path / "new" / "mask.nii.gz"), nibabel.load(folder / "gland.nii.gz")
    np.testing.assert_allclose(mask.affine, truth.affine, atol=1e-3)
    assert dice(mask.get_fdata() == 1, truth.get_fdata() > 0) > 0.9


@pytest.mark.parametrize(
    ("name", "cause"), [("t2w.nii.gz", "overwrite the image"), ("mask.png", "must end in")]
)
def test_a_wrong_output_is_refused(data, tmp_path, name, cause):
    t2w = shutil.copy(data / "gland" / "ProstateX-0029" / "t2w.nii.gz", tmp_path)
    with pytest.raises(UsageError, match=cause):
        segment(t2w, tmp_path / name)
