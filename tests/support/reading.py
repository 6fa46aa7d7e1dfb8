"""The load and select stages as plain calls."""

import numpy as np

from prostate_cad.operators.domain.volume import Volume
from prostate_cad.operators.load.find import find_studies
from prostate_cad.operators.load.study import load_study
from prostate_cad.operators.select.choose import choose
from prostate_cad.operators.select.read import read_inputs


def load(path):
    (files,) = find_studies(path)
    return load_study(files)


def read(path, options=None, **chosen_series):
    """The inputs, and all warnings."""
    study = load(path)
    selection = choose(study, options, chosen_series)
    inputs, left_out = read_inputs(selection)
    return inputs, [*study.warnings, *selection.warnings, *left_out]


def volumes(inputs):
    """Every volume by a name, but for the high-b image, whose b-value an anonymiser may have taken."""
    phases = inputs.dce.signal if inputs.dce else ()
    return (
        {"t2w": inputs.t2w}
        | {f"b={b:g}": volume for b, volume in inputs.dwi.items()}
        | {name: ready.volume for name, ready in inputs.ready_maps.items()}
        | {f"flip {one.flip_deg:g}, TR {one.tr_ms:g}": one.volume for one in inputs.t1_images}
        | {f"phase {number}": Volume(phase, inputs.dce.grid) for number, phase in enumerate(phases, 1)}
    )


def assert_same_volume(found, expected, name=""):
    """The same values at the same places in the patient, however they are stored."""
    found, expected = found.upright(), expected.upright()
    if found.grid.shape != expected.grid.shape:
        extents_mm = [one.grid.shape * one.grid.spacing_mm for one in (found, expected)]
        np.testing.assert_allclose(*extents_mm, atol=0.01, err_msg=name)
        found = found.resampled(expected.grid)
    assert found.grid.matches(expected.grid), name
    np.testing.assert_allclose(found.array, expected.array, rtol=1e-4, atol=0.01, err_msg=name)
