"""The images that a scanner would make of the phantom."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import ndimage

from ....operators.domain.volume import Volume
from .anatomy import Pelvis
from .description import Phantom

B_VALUES_S_MM2 = (50, 400, 800)
COARSE_PIXEL_MM = 2.0
DCE_SPAN_S = 180.0
DCE_BASELINE_S = 25.0
DCE_TR_MS = 4.0
DCE_FLIP_DEG = 14.0
RELAXIVITY_L_MMOL_S = 4.0


@dataclass(frozen=True)
class Scan:
    """A series: stacks of slices, each with the DICOM attributes that set it apart."""

    attributes: dict[Any, Any]
    stacks: list[tuple[Volume, dict[Any, Any]]]


def scans(phantom: Phantom) -> Iterator[Scan]:
    random = np.random.default_rng(phantom.seed)
    yield _t2w(Pelvis(phantom, phantom.t2w_grid), random)
    coarse = Pelvis(phantom, phantom.grid(round(phantom.field_of_view_mm / COARSE_PIXEL_MM)))
    yield from _diffusion(coarse, random)
    if phantom.dce_phases:
        yield _dce(coarse, phantom.dce_phases, random)


def _t2w(pelvis: Pelvis, random: np.random.Generator) -> Scan:
    image = _acquired(pelvis, pelvis.textured("t2w"), 14, random)
    return Scan(_sequence("t2_tse_tra", "SE", "SK", 5000, 104, 160), [(image, {})])


def _diffusion(pelvis: Pelvis, random: np.random.Generator) -> Iterator[Scan]:
    b0, adc = pelvis.textured("b0", 0.6), pelvis.textured("adc", 0.5) * 1e-6
    images = [_acquired(pelvis, b0 * np.exp(-b * adc), 3, random) for b in B_VALUES_S_MM2]
    stacks = [(image, {"DiffusionBValue": b}) for image, b in zip(images, B_VALUES_S_MM2, strict=True)]
    yield Scan(_sequence("ep2d_diff_tra", "EP", "SK", 3000, 63, 90, "DIFFUSION", "TRACEW"), stacks)

    logs = np.log([np.maximum(image.array, 1).ravel() for image in images])
    fitted = images[0].with_array(-1e6 * np.polyfit(B_VALUES_S_MM2, logs, 1)[0].reshape(pelvis.grid.shape))
    attributes = _sequence("ep2d_diff_tra_ADC", "EP", "SK", 3000, 63, 90)
    yield Scan(attributes | {"ImageType": ["DERIVED", "PRIMARY", "DIFFUSION", "ADC"]}, [(fitted, {})])


def _dce(pelvis: Pelvis, phases: int, random: np.random.Generator) -> Scan:
    """The standard Tofts model, seen through a spoiled gradient echo."""
    seconds = np.arange(DCE_SPAN_S)
    after_s = np.maximum(seconds - DCE_BASELINE_S, 0)
    plasma_mmol_l = 9 * np.exp(-(((after_s - 10) / 5) ** 2)) + 1.8 * np.exp(-after_s / 350) * (after_s > 14)
    curves = [
        np.convolve(plasma_mmol_l * (after_s > 0), np.exp(-t.ktrans_per_min / t.ve * seconds / 60))[
            : len(seconds)
        ]
        * (t.ktrans_per_min / 60)
        for t in pelvis.tissues
    ]
    flip = np.radians(DCE_FLIP_DEG)
    density, uptake = 4000 * pelvis.textured("t2w", 0.3) ** 0.1, pelvis.textured("ve") / pelvis.of("ve")
    stacks = []
    for phase, time_s in enumerate(np.arange(phases) * DCE_SPAN_S / phases):
        mmol_l = np.array([np.interp(time_s, seconds, curve) for curve in curves])[pelvis.labels] * uptake
        left = np.exp(-DCE_TR_MS / 1000 * (1 / pelvis.of("t1_s") + RELAXIVITY_L_MMOL_S * mmol_l))
        signal = density * np.sin(flip) * (1 - left) / (1 - np.cos(flip) * left)
        timing = {
            "AcquisitionTime": f"12{10 + int(time_s // 60)}{time_s % 60:06.3f}",
            "AcquisitionNumber": phase + 1,
            "TemporalPositionIdentifier": phase + 1,
        }
        stacks.append((_acquired(pelvis, signal, 3, random), timing))
    attributes = _sequence("t1_vibe_tra_dyn", "GR", "SP", DCE_TR_MS, 1.5, DCE_FLIP_DEG)
    return Scan(attributes | {"MRAcquisitionType": "3D", "NumberOfTemporalPositions": phases}, stacks)


def _acquired(pelvis: Pelvis, signal: np.ndarray, noise: float, random: np.random.Generator) -> Volume:
    """Blurred in plane, with Rician noise."""
    blurred = ndimage.gaussian_filter(signal, (0, 0.6, 0.6))
    real, imaginary = noise * random.standard_normal((2, *signal.shape), np.float32)
    return Volume(np.hypot(blurred + real, imaginary), pelvis.grid)


def _sequence(
    name: str, kind: str, variant: str, tr_ms: float, te_ms: float, flip_deg: float, *image_type: str
) -> dict[str, Any]:
    return {
        "SeriesDescription": name,
        "ImageType": ["ORIGINAL", "PRIMARY", *(image_type or ["OTHER"])],
        "ScanningSequence": kind,
        "SequenceVariant": variant,
        "RepetitionTime": tr_ms,
        "EchoTime": te_ms,
        "FlipAngle": flip_deg,
    }
