import numpy as np
import pytest

from prostate_cad.operators.domain.inputs import ReadyMap
from prostate_cad.operators.register.coverage import with_coverage
from support.tissue import GLAND, KTRANS, image, inputs
from support.whole_patients import mapped_case


def test_what_is_out_of_view_and_what_failed_are_counted_apart():
    ktrans = image(KTRANS).cropped((slice(6), slice(None), slice(None)))  # The lower half of the gland.
    ktrans.array[:, :13] = np.nan  # Its front half.
    case = with_coverage(mapped_case(inputs(ready_maps={"ktrans": ReadyMap(ktrans, True)}), GLAND))
    expected = {"ktrans_coverage_share": 0.5, "ktrans_missing_share": 0.5}
    expected |= {
        f"{name}_{kind}_share": kind == "coverage"
        for name in ("adc", "highb")
        for kind in ("coverage", "missing")
    }
    shares = {name: value for name, value in case.quality.items() if name.endswith("_share")}
    assert shares == pytest.approx({name: float(share) for name, share in expected.items()})
    assert case.warnings == ("The ktrans map has a value in only 25% of the gland.",)
