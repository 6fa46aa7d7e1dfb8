"""The cohort's patients that have raw series, as the inputs that a study would give."""

import json

import numpy as np
import SimpleITK as sitk

from prostate_cad.operators.domain.inputs import Dynamic, Inputs, ReadyMap, SpoiledImage
from prostate_cad.operators.domain.volume import Volume
from prostate_cad.operators.domain.volume_files import read_mask, read_volume

WHOLE = [f"ProstateX-{number:04}" for number in (0, 1, 3, 4, 5, 8, 10, 15)]


def whole_patient(data, name):
    """The inputs, and the gland on the T2w's grid."""
    folder = data / "cohort" / name
    timing = json.loads((folder / "dce.json").read_text())
    phases = sitk.ReadImage(str(folder / "dce.nii.gz"), sitk.sitkFloat32)
    grid = Volume.from_sitk(phases[:, :, :, 0]).grid
    inputs = Inputs(
        t2w=read_volume(folder / "t2w.nii.gz"),
        dwi={float(b): read_volume(folder / f"dwi_b{b}.nii.gz") for b in (50, 400, 800)},
        ready_maps={"adc": ReadyMap(read_volume(folder / "adc.nii.gz"), unit_declared=False)},
        dce=Dynamic(
            sitk.GetArrayFromImage(phases),
            grid,
            np.array(timing["times_s"]),
            timing["flip_deg"],
            timing["tr_ms"],
        ),
        t1_images=(
            SpoiledImage(read_volume(folder / "pd.nii.gz"), timing["pd_flip_deg"], timing["pd_tr_ms"]),
        ),
        field_strength_t=3.0,
    )
    return inputs, read_mask(folder / "gland.nii.gz").resampled(inputs.t2w.grid)
