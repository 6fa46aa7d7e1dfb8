"""Phantoms for training. They show gland sizes that the patients lack, and let the demo use the network."""

import numpy as np

from ....operators.domain.volume import Volume
from ..phantom import Phantom, PhantomLesion
from ..phantom.anatomy import Pelvis
from ..phantom.scans import scans

GLAND_SIZES_ML = (15, 22, 30, 40, 55, 80, 120, 170, 240)


def synthetic_cases() -> list[tuple[Volume, Volume]]:
    """(T2w, gland) pairs."""
    cases = []
    for seed, gland_ml in enumerate(GLAND_SIZES_ML, 1):
        random = np.random.default_rng(seed)
        places = random.uniform(-0.6, 0.6, (seed % 4, 3)) * Phantom(gland_ml=gland_ml).gland_radii_mm
        lesions = tuple(PhantomLesion(tuple(place), random.uniform(8, 22)) for place in places)
        phantom = Phantom(lesions, gland_ml, t2w_pixels=int(random.integers(128, 320)), seed=seed)
        t2w = next(scans(phantom)).stacks[0][0]
        cases.append((t2w, t2w.with_array(Pelvis(phantom, t2w.grid).gland)))
    return cases
