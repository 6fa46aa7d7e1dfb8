"""Parametric Maps: 32-bit floats on the T2w's lattice.

A missing value is written as declared padding, and not as NaN: with one NaN, OHIF shows a map as all low.
"""

from dataclasses import dataclass

import highdicom as hd
import numpy as np
from pydicom import Dataset
from pydicom.sr.codedict import codes
from pydicom.sr.coding import Code

from ..domain.parameters import HIGH_B_S_MM2
from ..domain.result import NOTICE
from ..domain.volume import Volume
from .header import Header, coded, item
from .multiframe import finished
from .series import SERIES
from .source import Source
from .wording import in_ascii

MISSING = -1.0
BACKGROUND = 0.0  # Beyond the gland in the probability map, where viewers should draw nothing.
LEAST_PROBABILITY = 1e-9  # So that what was assessed is never background.
PROBABILITY_METHOD = "Bayesian voxel classifier. Not assessed: 0 beyond the gland, and -1 inside it."


@dataclass(frozen=True)
class Quantity:
    code: Code
    unit: Code
    window_top: float | None = None  # None where the scale differs from study to study.


def ucum(unit: str, meaning: str = "") -> Code:
    return Code(unit, "UCUM", meaning or unit)


QUANTITIES = {
    "probability": Quantity(codes.DCM.ProbabilityOfCancer, codes.UCUM.NoUnits),
    "adc": Quantity(codes.DCM.ApparentDiffusionCoefficient, ucum("um2/s"), 2400),
    "highb": Quantity(codes.DCM.DiffusionWeighted, ucum("[arb'U]", "arbitrary unit")),
    "t2": Quantity(codes.DCM.T2, ucum("ms"), 300),
    "ktrans": Quantity(codes.DCM.Ktrans, ucum("/min")),
    "kep": Quantity(codes.DCM.Kep, ucum("/min")),
    "ve": Quantity(codes.DCM.Ve, codes.UCUM.NoUnits, 1),
    "augc90": Quantity(codes.DCM.IAUC90, ucum("mmol/l.s")),
}


def probability_map(probability: Volume, gland: Volume, header: Header, source: Source) -> Dataset:
    """On the T2w's exact grid."""
    values = np.full(probability.array.shape, BACKGROUND, np.float32)
    values[gland.array] = MISSING
    np.maximum(probability.array, LEAST_PROBABILITY, out=values, where=np.isfinite(probability.array))
    dataset = _map(
        "probability", probability.with_array(values), (LEAST_PROBABILITY, 1.0), 1.0, header, source
    )
    dataset.FloatPixelPaddingRangeLimit = BACKGROUND
    dataset.ImageComments = PROBABILITY_METHOD
    return dataset


def parameter_map(name: str, volume: Volume, method: str, header: Header, source: Source) -> Dataset:
    """`volume` lies on a box cut from the T2w's grid."""
    measured = np.isfinite(volume.array)
    known = volume.array[measured]
    top = QUANTITIES[name].window_top or (float(np.percentile(known, 99.5)) if known.any() else 0) or 1.0
    span = float(known.min(initial=0)), float(known.max(initial=top))
    values = np.where(measured, volume.array, MISSING).astype(np.float32, copy=False)
    dataset = _map(name, volume.with_array(values), span, abs(top), header, source)
    dataset.ImageComments = in_ascii(f"{method}. Missing: -1.")
    return dataset


def _map(
    name: str, volume: Volume, span: tuple[float, float], top: float, header: Header, source: Source
) -> Dataset:
    """Its values lie in `span`, and are shown from 0 to `top`."""
    quantity, values = QUANTITIES[name], volume.array
    mapping = hd.pm.RealWorldValueMapping(
        lut_label=SERIES[name][1],
        lut_explanation=quantity.code.meaning,
        unit=quantity.unit,
        value_range=span,
        slope=1,
        intercept=0,
        quantity_definition=quantity.code,
    )
    if name == "highb":
        b_value = item(
            ValueType="NUMERIC",
            ConceptNameCodeSequence=coded(codes.DCM.SourceImageDiffusionBValue),
            NumericValue=HIGH_B_S_MM2,
            MeasurementUnitsCodeSequence=coded(ucum("s/mm2")),
        )
        mapping.QuantityDefinitionSequence = [*mapping.QuantityDefinitionSequence, b_value]
    window = hd.VOILUTTransformation(window_center=top / 2, window_width=top, voi_lut_function="LINEAR_EXACT")
    dataset = hd.pm.ParametricMap(
        source_images=source.stand_ins(volume.grid),
        pixel_array=values,
        contains_recognizable_visual_features=False,
        real_world_value_mappings=[mapping],
        voi_lut_transformations=[window],
        content_label="RESEARCH",
        content_description=NOTICE,
        **header.arguments(name),
    )
    dataset.FloatPixelPaddingValue = dataset.FloatPixelPaddingRangeLimit = MISSING
    _restack(dataset, values)
    return finished(name, dataset, header, source)


def _restack(dataset: Dataset, values: np.ndarray) -> None:
    """Frames go along the normal. highdicom stores them against it, and dcmqi then mirrors the map."""
    frames = dataset.PerFrameFunctionalGroupsSequence[::-1]
    for number, frame in enumerate(frames, 1):
        frame.FrameContentSequence[0].DimensionIndexValues = number
    dataset.PerFrameFunctionalGroupsSequence = frames
    dataset.FloatPixelData = values.tobytes()
