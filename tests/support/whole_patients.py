"""The cohort's patients that have raw series, as the inputs that a study would give."""

import json
from dataclasses import replace

import numpy as np
import SimpleITK as sitk
from scipy.spatial.transform import Rotation

from prostate_cad.operators.domain.case import Mapped
from prostate_cad.operators.domain.inputs import Dynamic, Inputs, ReadyMap, SpoiledImage
from prostate_cad.operators.domain.volume import Grid, Volume
from prostate_cad.operators.domain.volume_files import read_mask, read_volume
from prostate_cad.operators.maps.options import MapsOptions
from prostate_cad.operators.maps.study_maps import make_maps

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


def rigid_motion(centre_mm, shift_mm, turn_deg, seed):
    """(4, 4): a turn about a random axis through the centre, and a shift in a random direction."""
    axis, direction = (v / np.linalg.norm(v) for v in np.random.default_rng(seed).normal(size=(2, 3)))
    motion = np.eye(4)
    motion[:3, :3] = Rotation.from_rotvec(axis * turn_deg, degrees=True).as_matrix()
    motion[:3, 3] = centre_mm - motion[:3, :3] @ centre_mm + direction * shift_mm
    return motion


def gland_points_mm(gland):
    return gland.grid.to_lps_mm(np.argwhere(gland.array)[::20])


def stored_otherwise(inputs):
    """The same images with slices and columns reversed, and rows and columns swapped."""

    def turned(volume):
        flipped = volume.cropped((slice(None, None, -1), slice(None), slice(None, None, -1)))
        array = flipped.array.transpose(0, 2, 1)
        return Volume(array, Grid(array.shape, flipped.grid.affine[:, [0, 2, 1, 3]]))

    phases = [turned(Volume(phase, inputs.dce.grid)) for phase in inputs.dce.signal]
    return replace(
        inputs,
        t2w=turned(inputs.t2w),
        dwi={b: turned(volume) for b, volume in inputs.dwi.items()},
        ready_maps={name: replace(m, volume=turned(m.volume)) for name, m in inputs.ready_maps.items()},
        dce=replace(inputs.dce, signal=np.stack([phase.array for phase in phases]), grid=phases[0].grid),
    )


def mapped_case(inputs, gland):
    """The case that the maps stage hands on."""
    made = make_maps(inputs, gland, MapsOptions())
    unused = dict.fromkeys(["request", "folder", "recipe", "versions", "study", "key"])
    case = Mapped(**unused, inputs=inputs, gland=gland, maps=made.maps, anatomy=made.anatomy)
    return case.noted(*made.warnings, **made.quality)
