from dataclasses import replace

import numpy as np
import pytest

from prostate_cad.operators.domain.case import Measured
from prostate_cad.operators.domain.volume import Volume
from prostate_cad.operators.export.segments import COLOURS, segments_of
from prostate_cad.operators.export.view import View
from prostate_cad.operators.findings.measure import measure
from support.measured import LEFT_LESION_LPS_MM, classified, hot, partly_assessed


def view_of(case, threshold=0.1):
    measured = Measured(**vars(case), findings=measure(case))
    return View(measured, segments_of(measured), threshold)


def tinted(picture):
    return np.ptp(np.asarray(picture.convert("RGB")), axis=2) > 30


def test_the_threshold_decides_what_is_coloured():
    lesion, gland, nothing = (view_of(classified(), threshold) for threshold in (0.1, 0.01, 0.95))
    areas = [tinted(view.fused(view.middle)).sum() * 0.875**2 for view in (lesion, gland, nothing)]
    assert areas == pytest.approx([np.pi * 7**2, np.pi * 25.5 * 19.1, 0], rel=0.1)


def test_gland_that_was_not_assessed_is_hatched_whatever_the_threshold():
    view = view_of(partly_assessed(classified(lesions=())), 0.95)
    rows, columns = np.nonzero(tinted(view.fused(view.middle)))
    lps_mm = view.grid.to_lps_mm(np.column_stack([np.full_like(rows, view.middle), rows, columns]))
    assert len(lps_mm) > 20
    assert (lps_mm[:, :2] < (-3, -11)).all()


def test_missing_adc_is_hatched_and_so_does_not_look_low():
    case = classified()
    adc = case.maps["adc"]
    half = replace(adc, volume=adc.volume.cropped(np.s_[:, :, 64:]))
    view = view_of(replace(case, maps={"adc": half}))
    picture = np.asarray(view.grey("adc", view.middle))
    columns = np.nonzero((picture == COLOURS["not assessed"]).all(axis=2))[1]
    assert len(columns) > 200
    assert columns.max() < picture.shape[1] / 2


def test_a_lesion_stays_round_and_in_place_when_pixels_are_not_square():
    case = classified()
    narrow = {n: v.cropped(np.s_[:, ::2, :]) for n, v in vars(case).items() if isinstance(v, Volume)}
    inputs = replace(case.inputs, t2w=case.inputs.t2w.cropped(np.s_[:, ::2, :]))
    view = view_of(replace(case, inputs=inputs, **narrow))
    pixels = np.argwhere(hot(np.asarray(view.fused(view.middle))))
    assert np.ptp(pixels, axis=0) * 0.875 == pytest.approx([13, 13], abs=1.5)
    assert view.grid.to_lps_mm([view.middle, *pixels.mean(axis=0)])[:2] == pytest.approx(
        LEFT_LESION_LPS_MM[:2], abs=0.7
    )
