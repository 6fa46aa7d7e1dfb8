"""Parametric Maps: 32-bit floats on the T2w's lattice.

A missing value is written as declared padding, and not as NaN: with one NaN, OHIF shows a map as all low.
"""

from collections.abc import Iterator

import highdicom as hd
import numpy as np
from pydicom import Dataset
from pydicom.sr.codedict import codes

from ..domain.case import Measured
from ..domain.parameters import HIGH_B_S_MM2
from ..domain.result import NOTICE
from ..domain.volume import Grid
from .header import Header, coded, item, preencoded
from .multiframe import stand_ins, tied_to_study
from .quantities import QUANTITIES, ucum
from .series import SERIES
from .source import Source
from .wording import in_ascii

MARGIN_MM = 10.0
MISSING = -1.0
BACKGROUND = 0.0  # Beyond the gland in the probability map, where viewers should draw nothing.
LEAST_PROBABILITY = 1e-9  # So that what was assessed is never background.
PROBABILITY_METHOD = "Bayesian voxel classifier. Not assessed: 0 beyond the gland, and -1 inside it."


def probability_map(case: Measured, header: Header, source: Source) -> Dataset:
    """On the T2w's exact grid."""
    probability = case.probability.array
    values = np.full(probability.shape, BACKGROUND, np.float32)
    values[case.gland.array] = MISSING
    np.maximum(probability, LEAST_PROBABILITY, out=values, where=np.isfinite(probability))
    dataset = _blank(case.gland.grid, header, source)
    _fill(dataset, "probability", values, (LEAST_PROBABILITY, 1.0), 1.0, header)
    dataset.FloatPixelPaddingRangeLimit = BACKGROUND
    dataset.ImageComments = PROBABILITY_METHOD
    return dataset


def parameter_maps(case: Measured, header: Header, source: Source) -> Iterator[tuple[str, Dataset]]:
    """By name, on a box about the gland. It is one dataset, changed at each step, so save it at once."""
    grid = case.gland.grid.cropped(case.gland.bounding_box(MARGIN_MM))
    dataset = preencoded(_blank(grid, header, source))
    for name, made in case.maps.items():
        values = made.volume.resampled(grid).array
        measured = np.isfinite(values)
        known = values[measured]
        top = (
            QUANTITIES[name].window_top
            or (known.size and float(np.percentile(np.abs(known[::7]), 99.5)))
            or 1.0
        )
        span = float(known.min(initial=0)), float(known.max(initial=top))
        _fill(dataset, name, np.where(measured, values, MISSING), span, top, header)
        dataset.ImageComments = in_ascii(f"{made.method}. Missing: -1.")
        yield name, dataset


def _blank(grid: Grid, header: Header, source: Source) -> Dataset:
    """A map with its frames in place, and as yet no values."""
    dataset = hd.pm.ParametricMap(
        source_images=stand_ins(grid, source),
        pixel_array=np.zeros((grid.shape[0], 1, 1), np.float32),
        contains_recognizable_visual_features=False,
        real_world_value_mappings=[_mapping("probability", (0.0, 1.0))],
        voi_lut_transformations=[_window(1)],
        content_label="RESEARCH",
        content_description=NOTICE,
        **header.arguments("probability"),
    )
    del dataset.FloatPixelData
    dataset.FloatPixelPaddingValue = dataset.FloatPixelPaddingRangeLimit = MISSING
    # dcmqi reads no map without its anatomy.
    anatomy = item(AnatomicRegionSequence=coded(codes.SCT.Prostate), FrameLaterality="U")
    dataset.SharedFunctionalGroupsSequence[0].FrameAnatomySequence = [anatomy]
    return tied_to_study(dataset, grid, header, source)


def _fill(
    dataset: Dataset, name: str, values: np.ndarray, span: tuple[float, float], top: float, header: Header
) -> None:
    """`values` lie in `span`, and are shown from 0 to `top`."""
    header.identify(dataset, name)
    shared = dataset.SharedFunctionalGroupsSequence[0]
    shared.RealWorldValueMappingSequence = [_mapping(name, span)]
    shared.FrameVOILUTSequence = [_window(top)]
    dataset.FloatPixelData = values.astype("<f4", copy=False).tobytes()


def _mapping(name: str, span: tuple[float, float]) -> hd.pm.RealWorldValueMapping:
    quantity = QUANTITIES[name]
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
    return mapping


def _window(top: float) -> hd.VOILUTTransformation:
    return hd.VOILUTTransformation(window_center=top / 2, window_width=top, voi_lut_function="LINEAR_EXACT")
