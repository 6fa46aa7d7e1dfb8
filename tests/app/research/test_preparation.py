"""`prepare`, then `train`, then `run --model`, on phantom studies."""

import numpy as np
import pytest

from prostate_cad.app.analyser import Analyser
from prostate_cad.app.research.classifier.card import train_classifier
from prostate_cad.app.research.cohort import read_cohort
from prostate_cad.app.research.phantom import Phantom
from prostate_cad.app.research.phantom.anatomy import Pelvis
from prostate_cad.app.research.preparation import find_sources, prepare_cohort
from prostate_cad.operators.domain.case import Request
from prostate_cad.operators.domain.errors import DataError
from prostate_cad.operators.domain.volume import Volume
from prostate_cad.operators.domain.volume_files import write_volume
from prostate_cad.operators.load.find import find_studies

SMALL = {"t2w_pixels": 128, "dce_phases": 0}


def prepared(root, benign=True):
    sources = find_sources(root / "studies", root / "masks", root / "cohort", benign=benign)
    return prepare_cohort(sources, root / "cohort", Analyser(), benign=benign)


@pytest.fixture
def root(tmp_path, phantom_study):
    (tmp_path / "masks").mkdir()
    (tmp_path / "studies").mkdir()
    (tmp_path / "studies" / "Ill").symlink_to(phantom_study(**SMALL))
    grid = Phantom(**SMALL).t2w_grid
    write_volume(Volume(Pelvis(Phantom(**SMALL), grid).lesions[0], grid), tmp_path / "masks" / "ill.nii.gz")
    return tmp_path


def test_a_model_trained_on_prepared_studies_finds_a_new_lesion(root, phantom_study):
    (root / "studies" / "Well").symlink_to(phantom_study(**SMALL, lesions=()))
    assert prepared(root) == 2
    ill, well = read_cohort(root / "cohort")
    lesion = ill.labels("lesion", ill.gland())
    assert np.nanmedian(ill.volume("adc").resampled(lesion.grid).array[lesion.array > 0]) < 850
    assert not well.labels("lesion", well.gland()).array.any()
    assert prepared(root) == 0

    card = train_classifier(
        root / "cohort", root / "model", family="Mgland", parameters=None, flat=False, atlas=None
    )
    assert "too few patients" in card
    files = find_studies(phantom_study(**SMALL, seed=5))[0]
    result = Analyser(models=root / "model").analyse(Request(files=files), root / "out")
    assert result.versions["classifier"] != Analyser().versions["classifier"]
    np.testing.assert_allclose(result.lesions[0].center_lps_mm, Phantom().lesions[0].center_lps_mm, atol=3)

    # The Segmentation that came out serves as a lesion mask: its gland and zones are passed over.
    (root / "studies" / "New").symlink_to(phantom_study(**SMALL, seed=5))
    (root / "masks" / "New.dcm").symlink_to(next((root / "out").glob("*/seg*.dcm")))
    assert prepared(root) == 1
    new = read_cohort(root / "cohort")[1]
    volume_ml = new.labels("lesion", new.gland()).volume_ml
    assert volume_ml == pytest.approx(sum(one.volume_ml for one in result.lesions), abs=0.02)


def test_a_misspelt_mask_never_makes_a_cancer_benign(root):
    (root / "masks" / "ill.nii.gz").rename(root / "masks" / "il.nii.gz")
    with pytest.raises(DataError, match="masks of il match no study"):
        prepared(root)


def test_a_gland_mask_is_not_taken_for_a_cancer(root):
    grid = Phantom(**SMALL).t2w_grid
    write_volume(Volume(Pelvis(Phantom(**SMALL), grid).gland, grid), root / "masks" / "ill.nii.gz")
    with pytest.raises(DataError, match="Case Ill: its lesion mask fills the gland"):
        prepared(root)


def test_bad_cases_are_named_and_the_others_are_kept(root, phantom_study):
    (root / "studies" / "Empty").mkdir()
    (root / "studies" / "Twin").symlink_to(phantom_study(**SMALL))
    with pytest.raises(DataError, match=r"(?s)Case Empty: .*Case Twin: it is the same study as case Ill"):
        prepared(root)
    assert [path.name for path in (root / "cohort").iterdir()] == ["Ill"]
