import numpy as np
import pytest

from support.reading import assert_same_volume, read, volumes
from support.rewrites import REWRITES


@pytest.mark.parametrize("name", REWRITES)
def test_a_rewritten_study_gives_the_same_volumes(name, study, original, tmp_path, program):
    program("dcmconv")
    REWRITES[name](study)
    inputs, warnings = read(study.write(tmp_path / "study"))

    found, expected = volumes(inputs), volumes(original)
    assert found.keys() == expected.keys()
    for key, volume in expected.items():
        assert_same_volume(found[key], volume, key)
    assert_same_volume(inputs.high_b.volume, original.high_b.volume)
    assert inputs.high_b.b_s_mm2 == (None if name == "anonymised" else 1000)
    np.testing.assert_allclose(inputs.dce.times_s, original.dce.times_s, atol=1e-3)
    assert (inputs.dce.flip_deg, inputs.dce.tr_ms, inputs.field_strength_t) == (14, 36, 3)
    assert warnings == []
