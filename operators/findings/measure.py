"""The one set of findings from which every output is made."""

from dataclasses import asdict

import numpy as np

from ..domain.case import Classified
from ..domain.image_number import image_number
from ..domain.result import Findings, Lesion
from ..domain.volume import Volume
from .diameters import gland_diameters, longest_axial_diameter
from .location import ZONE_LABELS, SectorMap

MIN_ADC_SHARE = 0.5  # With less of a lesion measured, its ADC is left unstated.


def measure(case: Classified) -> Findings:
    gland, psa = case.gland, case.request.psa_ng_ml
    box = gland.bounding_box()
    zones = case.zones.cropped(box)
    sectors = SectorMap(zones)
    not_assessed = gland.array[box] & np.isnan(case.probability.array[box])
    return Findings(
        gland_volume_ml=round(gland.volume_ml, 2),
        gland_diameters_mm=gland_diameters(gland),
        zone_volumes_ml={
            zone: round(zones.with_array(zones.array == label).volume_ml, 2)
            for zone, label in ZONE_LABELS.items()
        },
        not_assessed_ml=round(zones.with_array(not_assessed).volume_ml, 3),
        psa_ng_ml=psa,
        psa_density_ng_ml2=None if psa is None else round(psa / gland.volume_ml, 4),
        score=round(case.score, 4),
        lesions=tuple(
            _lesion(case, number, score, sectors) for number, score in enumerate(case.lesion_scores, 1)
        ),
    )


def _lesion(case: Classified, number: int, score: float, sectors: SectorMap) -> Lesion:
    whole = case.lesion_labels.with_array(case.lesion_labels.array == number)
    box = whole.bounding_box()
    mask = whole.cropped(box)
    lps_mm = mask.grid.to_lps_mm(np.argwhere(mask.array))
    diameter = longest_axial_diameter(mask)
    slice_index = box[0].start + diameter.slice_index
    adc = _adc_values(case, mask)
    return Lesion(
        center_lps_mm=lps_mm.mean(axis=0).round(2).tolist(),
        volume_ml=round(mask.volume_ml, 3),
        score=round(score, 4),
        longest_axial_mm=diameter.length_mm,
        longest_axial_ends_lps_mm=diameter.ends_lps_mm.round(2).tolist(),
        adc_mean_um2_s=round(float(adc.mean())) if adc.size else None,
        adc_p10_um2_s=round(float(np.percentile(adc, 10))) if adc.size else None,
        t2w_slice=slice_index,
        t2w_image_number=image_number(case.inputs, slice_index),
        **asdict(sectors.locate(lps_mm)),
    )


def _adc_values(case: Classified, mask: Volume) -> np.ndarray:
    if "adc" not in case.maps:
        return np.empty(0)
    values = case.maps["adc"].volume.resampled(mask.grid).array[mask.array]
    known = np.isfinite(values)
    return values[known] if known.mean() >= MIN_ADC_SHARE else np.empty(0)
