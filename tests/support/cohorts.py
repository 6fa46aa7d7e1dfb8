"""Small synthetic patients for the voxel classifier, in memory or as a cohort's files."""

import numpy as np

from prostate_cad.operators.domain.volume import Grid, Volume
from prostate_cad.operators.domain.volume_files import write_volume

AFFINE = np.array([[0, 0, 2.0, -31], [0, 2.0, 0, -29], [3.0, 0, 0, -13.5], [0, 0, 0, 1]])
GRID = Grid((10, 30, 32), AFFINE)
PLACES = GRID.to_lps_mm(np.moveaxis(np.indices(GRID.shape), 0, -1))


def ball(centre, radius=7.0):
    return np.linalg.norm(PLACES - centre, axis=-1) < radius


def images(seed, lesion_at=None):
    """The volumes of one patient by name. Cancer is dark on ADC and bright on the others."""
    rng = np.random.default_rng(seed)
    radius = np.linalg.norm(PLACES / (np.array([22, 18, 12]) * rng.uniform(0.9, 1.1)), axis=-1)
    gland = radius < 1
    peripheral = gland & (radius > 0.55) & (PLACES[..., 1] > 0)
    lesion = np.zeros_like(gland) if lesion_at is None else ball(lesion_at) & gland
    noise = rng.normal(size=(3, *GRID.shape))
    arrays = {
        "adc": 1300 * np.exp(0.15 * peripheral - 0.65 * lesion + 0.17 * noise[0]),
        "highb": 20 * np.exp(0.7 * lesion + 0.17 * noise[1]),
        "ktrans": 0.2 * np.exp(1.0 * lesion + 0.6 * noise[2]),
    }
    arrays = {name: array.astype(np.float32) for name, array in arrays.items()}
    arrays |= {"gland": gland, "lesion": lesion, "zones": (2 * gland - peripheral).astype(np.uint8)}
    return {name: Volume(array, GRID) for name, array in arrays.items()}


def write_case(folder, volumes):
    folder.mkdir(parents=True, exist_ok=True)
    for name, volume in volumes.items():
        write_volume(volume, folder / f"{name}.mha")


def write_cohort(folder, cancers=4, benign=2):
    """Cases are named cancer0, ... and benign0, ..."""
    for number in range(cancers):
        place = ((-1) ** number * 10, 4 + number % 3, 0)
        write_case(folder / f"cancer{number}", images(number, place))
    for number in range(benign):
        write_case(folder / f"benign{number}", images(100 + number))
    return folder
