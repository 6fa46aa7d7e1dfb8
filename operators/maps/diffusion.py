"""ADC, and the image at b = 1400."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..domain.errors import DataError
from ..domain.inputs import Inputs
from ..domain.parameters import HIGH_B_S_MM2, ParameterMap
from ..domain.volume import Volume
from .decay import fit_decay
from .made import Made
from .ready import in_our_unit, plausible_median
from .region import around, gland_median

ADC_UNIT_MM2_S = 1e-6
MAX_FITTED_B_S_MM2 = 1000.0  # Above it, kurtosis and the noise floor bend the decay.
MIN_B_SPAN_S_MM2 = 300.0
MAX_ADC_DISAGREEMENT = 1.5
SCANNERS, FITTED = "the scanner's ADC map", "the ADC fitted from the DWI"


def add_diffusion_maps(inputs: Inputs, gland: Volume, made: Made) -> None:
    """Raises if there are diffusion images but they give no sound ADC."""
    faults: list[str] = []
    dwi: dict[float, Volume] = {}
    fitted = adc = None
    try:
        dwi = {b: around(gland, inputs.dwi[b], "the DWI") for b in sorted(inputs.dwi)}
        if len(dwi) > 1:
            fitted = _fit(dwi, gland)
    except DataError as error:
        faults.append(str(error))
    try:
        if "adc" in inputs.ready_maps:
            adc = _scanners_adc(inputs, gland, fitted and fitted[0].volume, made)
    except DataError as error:
        faults.append(str(error))

    adc = adc or (fitted and fitted[0])
    if not adc:
        raise DataError(" ".join(faults) or "The study has neither an ADC map nor DWI at two b-values.")
    made.warnings += [f"{fault} The analysis uses {FITTED if fitted else SCANNERS}." for fault in faults]
    made.maps["adc"] = adc
    made.anatomy["diffusion"] = adc.volume
    if not fitted:
        with made.optional("The analysis goes on without a high-b image."):
            made.maps["highb"] = _converted(inputs, dwi, adc.volume, gland)
    elif fitted[0].volume.grid.matches(adc.volume.grid):
        made.maps["highb"] = fitted[1]
    else:  # The scanner's ADC is from another scan than the DWI, and the gland may have moved between them.
        made.maps["highb"] = replace(fitted[1], acquisition="dwi")
        made.anatomy["dwi"] = fitted[0].volume


def _fit(dwi: Mapping[float, Volume], gland: Volume) -> tuple[ParameterMap, ParameterMap]:
    """ADC and the image at b = 1400."""
    first_far = next((b for b in dwi if b - min(dwi) >= MIN_B_SPAN_S_MM2), None)
    if first_far is None:
        raise DataError(f"The DWI's b-values ({_listed(dwi)}) lie too close together for an ADC fit.")
    used = {b: image for b, image in dwi.items() if b <= max(MAX_FITTED_B_S_MM2, first_far)}
    amplitude, rate = fit_decay(used)
    adc = rate.with_array(rate.array / np.float32(ADC_UNIT_MM2_S))
    plausible_median("adc", adc, gland, FITTED)
    source = f"from the DWI at {_listed(used)}"
    return (
        ParameterMap(adc, "diffusion", f"fitted {source}"),
        ParameterMap(decayed(amplitude, adc, HIGH_B_S_MM2), "diffusion", f"computed for b = 1400 {source}"),
    )


def _scanners_adc(inputs: Inputs, gland: Volume, fitted: Volume | None, made: Made) -> ParameterMap:
    adc = in_our_unit("adc", inputs.ready_maps["adc"], gland, SCANNERS, made)
    if fitted:
        ratio = gland_median(gland, adc, SCANNERS) / gland_median(gland, fitted, FITTED)
        if not 1 / MAX_ADC_DISAGREEMENT < ratio < MAX_ADC_DISAGREEMENT:
            raise DataError(f"In the gland, {SCANNERS} is {ratio:.2f} times {FITTED}.")
    return ParameterMap(adc, "diffusion", "the scanner's map")


def _converted(inputs: Inputs, dwi: Mapping[float, Volume], adc: Volume, gland: Volume) -> ParameterMap:
    """From the image whose b-value is nearest to 1400."""
    images = dict(dwi)
    if inputs.high_b and inputs.high_b.b_s_mm2 is not None:
        images[inputs.high_b.b_s_mm2] = around(gland, inputs.high_b.volume, "the high-b image")
    if not images:
        raise DataError("The study has no diffusion-weighted image whose b-value is known.")
    b = min(images, key=lambda b: abs(b - HIGH_B_S_MM2))
    method = "the scanner's image" if b == HIGH_B_S_MM2 else f"converted to b = 1400 from b = {b:g} with ADC"
    return ParameterMap(decayed(images[b], adc, HIGH_B_S_MM2 - b), "diffusion", method)


def decayed(image: Volume, adc: Volume, more_b_s_mm2: float) -> Volume:
    """The image at a b-value that much higher."""
    decay = np.exp(adc.resampled(image.grid).array * np.float32(-more_b_s_mm2 * ADC_UNIT_MM2_S))
    return image.with_array(image.array * decay)


def _listed(dwi: Mapping[float, Volume]) -> str:
    return "b = " + ", ".join(f"{b:g}" for b in dwi)
