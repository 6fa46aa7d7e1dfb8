from dataclasses import replace

import numpy as np
import pytest

from prostate_cad.app.research.phantom import Phantom, PhantomLesion
from prostate_cad.app.research.phantom.anatomy import Pelvis
from prostate_cad.model_artifacts import SHIPPED
from prostate_cad.operators.classify.model import read_model
from prostate_cad.operators.classify.options import ClassifyOptions
from prostate_cad.operators.classify.stage import classify_study
from prostate_cad.operators.domain.inputs import Inputs
from prostate_cad.operators.domain.volume import Volume
from prostate_cad.operators.domain.volume_files import read_mask
from prostate_cad.operators.maps.options import MapsOptions
from prostate_cad.operators.maps.study_maps import make_maps
from support.whole_patients import WHOLE, gland_points_mm, mapped_case, whole_patient


def with_endorectal_coil(inputs, gland):
    """Signal falls off from a coil 12 mm behind the gland, to about a third across it."""
    points = gland_points_mm(gland)
    coil = [points[:, 0].mean(), points[:, 1].max() + 12, points[:, 2].mean()]
    grid = inputs.dwi[50].grid
    offsets = grid.to_lps_mm(np.moveaxis(np.indices(grid.shape), 0, -1)) - coil
    gain = 1 + 8 * np.exp(-np.linalg.norm(offsets * [1, 1, 0.5], axis=-1) / 20)
    return replace(inputs, dwi={b: image.with_array(image.array * gain) for b, image in inputs.dwi.items()})


def classified(data, name, *, shaded):
    inputs, gland = whole_patient(data, name)
    inputs = replace(with_endorectal_coil(inputs, gland) if shaded else inputs, dce=None)
    return classify_study(mapped_case(inputs, gland), read_model(SHIPPED / "classifier"), ClassifyOptions())


@pytest.mark.parametrize("name", WHOLE)
def test_only_a_strong_shading_is_corrected(data, name):
    for shaded in (False, True):
        case = classified(data, name, shaded=shaded)
        assert ("shading" in case.maps["highb"].method) == shaded
        assert any("endorectal" in warning for warning in case.warnings) == shaded


@pytest.mark.parametrize("name", ["ProstateX-0003", "ProstateX-0008", "ProstateX-0010"])
def test_an_endorectal_coil_makes_no_lesion_in_a_clean_gland(data, name):
    assert classified(data, name, shaded=True).lesion_scores == ()


@pytest.mark.parametrize("name", ["ProstateX-0000", "ProstateX-0015"])
def test_the_cancer_stays_the_first_lesion(data, name):
    labels = classified(data, name, shaded=True).lesion_labels
    cancer = read_mask(data / "cohort" / name / "lesion.nii.gz").resampled(labels.grid)
    assert cancer.array[labels.array == 1].mean() > 0.25


@pytest.mark.parametrize("center_lps_mm", [(0, 14, 0), (0, -14, 0), (18, 0, 0), (0, 0, 14)])
def test_a_cancer_in_half_the_gland_is_not_taken_for_shading(center_lps_mm):
    phantom = Phantom((PhantomLesion(center_lps_mm, 42, adc=600),))
    pelvis = Pelvis(phantom, phantom.grid(80))
    dwi = {b: Volume(pelvis.of("b0") * np.exp(-b * 1e-6 * pelvis.of("adc")), pelvis.grid) for b in (50, 800)}
    made = make_maps(Inputs(dwi[50], dwi=dwi), Volume(pelvis.gland, pelvis.grid), MapsOptions())
    assert pelvis.lesions[0].sum() > 0.4 * pelvis.gland.sum()
    assert made.quality["diffusion_shading_ratio"] < 1.2
