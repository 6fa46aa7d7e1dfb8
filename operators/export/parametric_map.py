"""Parametric Maps: 32-bit floats on the T2w's lattice, NaN where there is no value."""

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


@dataclass(frozen=True)
class Quantity:
    code: Code
    unit: Code
    window_top: float | None = None  # None where the scale differs from study to study.


def ucum(unit: str, meaning: str = "") -> Code:
    return Code(unit, "UCUM", meaning or unit)


QUANTITIES = {
    "probability": Quantity(codes.DCM.ProbabilityOfCancer, codes.UCUM.NoUnits, 1),
    "adc": Quantity(codes.DCM.ApparentDiffusionCoefficient, ucum("um2/s"), 2400),
    "highb": Quantity(codes.DCM.DiffusionWeighted, ucum("[arb'U]", "arbitrary unit")),
    "t2": Quantity(codes.DCM.T2, ucum("ms"), 300),
    "ktrans": Quantity(codes.DCM.Ktrans, ucum("/min")),
    "kep": Quantity(codes.DCM.Kep, ucum("/min")),
    "ve": Quantity(codes.DCM.Ve, codes.UCUM.NoUnits, 1),
    "augc90": Quantity(codes.DCM.IAUC90, ucum("mmol/l.s")),
}


def parametric_map(name: str, volume: Volume, method: str, header: Header, source: Source) -> Dataset:
    """`volume` lies on the T2w's grid or on a box cut from it. `method` is ASCII."""
    quantity = QUANTITIES[name]
    values = volume.array.astype(np.float32, copy=False)
    known = values[np.isfinite(values)]
    top = quantity.window_top or (float(np.percentile(known, 99.5)) if known.any() else 1.0)
    mapping = hd.pm.RealWorldValueMapping(
        lut_label=SERIES[name][1],
        lut_explanation=quantity.code.meaning,
        unit=quantity.unit,
        value_range=(float(known.min(initial=0)), float(known.max(initial=top))),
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
    dataset.ImageComments = method
    _restack(dataset, values)
    return finished(name, dataset, header, source)


def _restack(dataset: Dataset, values: np.ndarray) -> None:
    """Stores the frames along the normal. highdicom stores them against it, and dcmqi then mirrors the map."""
    frames = dataset.PerFrameFunctionalGroupsSequence[::-1]
    for number, frame in enumerate(frames, 1):
        frame.FrameContentSequence[0].DimensionIndexValues = number
    dataset.PerFrameFunctionalGroupsSequence = frames
    dataset.FloatPixelData = values.tobytes()
