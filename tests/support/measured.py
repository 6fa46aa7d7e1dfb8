"""A phantom as it reaches the findings and export stages, with its truth in place of the models' guesses."""

import subprocess
from copy import deepcopy
from dataclasses import replace
from functools import cache
from io import BytesIO
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pydicom
import SimpleITK as sitk
from matplotlib.path import Path as Polygon
from PIL import Image
from pydicom.uid import EnhancedMRImageStorage

from prostate_cad.app.research.phantom.anatomy import Pelvis
from prostate_cad.app.research.phantom.description import Phantom, PhantomLesion
from prostate_cad.app.research.phantom.study import write_phantom_study
from prostate_cad.operators.domain.case import Classified, Measured, Request
from prostate_cad.operators.domain.inputs import Inputs
from prostate_cad.operators.domain.parameters import ParameterMap
from prostate_cad.operators.domain.volume import Volume
from prostate_cad.operators.export.options import ExportOptions
from prostate_cad.operators.export.outputs import write_outputs
from prostate_cad.operators.findings.measure import measure

SMALL = Phantom(t2w_pixels=128, field_of_view_mm=112, dce_phases=0)
LEFT_LESION_LPS_MM = (13.0, 9.0, 0.0)
DOZEN = tuple(
    PhantomLesion((x, y, z), 6.0) for x, y, z in product((-11.0, 11.0), (-7.0, 9.0), (-9.0, 0.0, 9.0))
)
_TILT = np.radians(20)
# Feet first changes no coordinate in itself, but with it the rows may be stored running the other way.
POSTURES = {
    "head first": {},
    "feet first": {"patient_position": "FFS", "orientation": (-1, 0, 0, 0, 1, 0)},
    "reversed slices": {"reversed_slices": True},
    "prone": {"patient_position": "HFP", "orientation": (-1, 0, 0, 0, -1, 0)},
    "transposed and tilted": {"orientation": (0, np.cos(_TILT), -np.sin(_TILT), 1, 0, 0)},
}


@cache
def _scanned(phantom):
    with TemporaryDirectory() as folder:
        write_phantom_study(Path(folder), phantom)
        images = [pydicom.dcmread(path) for path in Path(folder).glob("1-*/*.dcm")]
    grid = phantom.t2w_grid
    images.sort(key=lambda image: grid.to_index(image.ImagePositionPatient)[0])
    return images, Pelvis(phantom, grid)


def classified(**fields):
    """`fields` are those of a `Phantom`. Each lesion has probability 0.9, and the rest of the gland 0.02."""
    phantom = replace(SMALL, **fields)
    images, pelvis = _scanned(phantom)
    t2w = Volume(np.array([image.pixel_array for image in images], np.float32), pelvis.grid)
    labels = np.zeros(t2w.array.shape, np.uint8)
    for rank, lesion in enumerate(pelvis.lesions, 1):
        labels[lesion] = rank
    place = t2w.grid.to_lps_mm(np.moveaxis(np.indices(labels.shape), 0, -1)) / phantom.gland_radii_mm
    central = np.linalg.norm(place - (0, -0.35, 0), axis=-1) < 0.68
    adc = pelvis.textured("adc", 0.3)
    arrays = {
        "adc": adc,
        "highb": pelvis.of("b0") * np.exp(-1400e-6 * adc),
        "ktrans": pelvis.of("ktrans_per_min"),
    }
    series = images[0].SeriesInstanceUID
    return Classified(
        request=Request(files=None, psa_ng_ml=8.0),
        folder=Path(),
        recipe="recipe",
        versions={"software": "1.2.3", "classifier": "0123456789ab"},
        study=None,
        key=phantom.uid("key"),
        inputs=Inputs(
            t2w,
            tuple(deepcopy(images)),
            tuple((index, 0) for index in range(len(images))),
            series={"t2w": (series,)},
            series_labels={series: "1 t2_tse_tra"},
        ),
        gland=t2w.with_array(pelvis.gland),
        maps={
            name: ParameterMap(t2w.with_array(a), "diffusion", "the truth, in mm²/s")
            for name, a in arrays.items()
        },
        anatomy={},
        probability=t2w.with_array(np.where(pelvis.gland, np.where(labels, 0.9, 0.02), np.nan).astype("f4")),
        zones=t2w.with_array((pelvis.gland * (1 + central)).astype(np.uint8)),
        lesion_labels=t2w.with_array(labels),
        lesion_scores=tuple(0.9 - 0.05 * rank for rank in range(len(pelvis.lesions))),
        score=0.9 if pelvis.lesions else 0.02,
        parameters=("adc", "highb"),
    )


def partly_assessed(case):
    """With no probability at the gland's front, right and top, so that no mirror image looks the same."""
    lps_mm = case.gland.grid.to_lps_mm(np.moveaxis(np.indices(case.gland.grid.shape), 0, -1))
    lost = (lps_mm[..., 0] < -3) & (lps_mm[..., 1] < -11) & (lps_mm[..., 2] > -4)
    return replace(
        case, probability=case.probability.with_array(np.where(lost, np.nan, case.probability.array))
    )


def exported(case, folder, **options):
    """The measured case, whose `folder` holds the outputs."""
    folder.mkdir(parents=True, exist_ok=True)
    measured = Measured(**vars(case) | {"folder": folder}, findings=measure(case))
    write_outputs(measured, ExportOptions(**options))
    return measured


def only(*outputs):
    """Options that turn every other output off."""
    switches = [name for name, field in ExportOptions.model_fields.items() if field.annotation is bool]
    return {name: name in outputs for name in switches}


def validator_errors(*command):
    """What dciodvfy or dcentvfy calls an error."""
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    return [
        line for line in done.stderr.splitlines() if line.startswith(("Error", "Abort")) or "- Error" in line
    ]


def itk_volume(path):
    return Volume.from_sitk(sitk.ReadImage(path))


def centre_lps_mm(mask):
    return mask.grid.to_lps_mm(np.argwhere(mask.array).mean(axis=0))


def filled(polygons, grid):
    """The voxels whose centres lie in an odd number of polygons (corners, 3), given in LPS millimetres."""
    mask = np.zeros(grid.shape, bool)
    centres = np.argwhere(np.ones(grid.shape[1:]))
    for polygon in polygons:
        indices = grid.to_index(polygon)
        plane = round(indices[0, 0])
        assert np.allclose(indices[:, 0], plane, atol=1e-3)
        mask[plane] ^= Polygon(indices[:, 1:]).contains_points(centres).reshape(grid.shape[1:])
    return mask


def as_multiframe(case, objects=1):
    """With its T2w in enhanced objects, whose frames run from the head down."""
    images = case.inputs.t2w_images
    parts = np.array_split(np.arange(len(images))[::-1], objects)
    enhanced, frames = [], {}
    for at, part in enumerate(parts):
        image = deepcopy(images[part[0]])
        image.SOPClassUID, image.InstanceNumber, image.NumberOfFrames = (
            EnhancedMRImageStorage,
            at + 1,
            len(part),
        )
        image.PerFrameFunctionalGroupsSequence = [pydicom.Dataset() for _ in part]
        del image.ImagePositionPatient, image.ImageOrientationPatient, image.PixelSpacing
        enhanced.append(image)
        frames |= {index: (at, frame) for frame, index in enumerate(part)}
    ordered = tuple(frames[index] for index in range(len(images)))
    return replace(case, inputs=replace(case.inputs, t2w_images=tuple(enhanced), t2w_frames=ordered))


def pdf_text(program, path):
    return subprocess.check_output([program("pdftotext"), "-layout", path, "-"], encoding="utf-8")


def pdf_picture(program, path, dpi=100):
    """RGB (rows, columns, 3) of the first page."""
    png = subprocess.check_output([program("pdftoppm"), "-r", str(dpi), "-png", "-singlefile", path])
    return np.asarray(Image.open(BytesIO(png)).convert("RGB")).astype(int)


def hot(rgb):
    """Where a picture shows a probability near 0.9 over grey."""
    red, green, blue = np.moveaxis(rgb.astype(int), -1, 0)
    return (red - blue > 70) & (green - blue > 55) & (red - green < 40)
