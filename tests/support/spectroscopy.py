"""Small spectroscopy scans with known amounts."""

import numpy as np
from pydicom import Dataset
from scipy.spatial.transform import Rotation

from prostate_cad.app.research.sesmik.simulated_mrs import simulate_spectroscopy, spectroscopy_object
from prostate_cad.operators.domain.volume import Grid


def oblique_grid(shape=(3, 4, 5)):
    affine = np.eye(4)
    affine[:3, :3] = Rotation.from_euler("xz", (15, 8), degrees=True).as_matrix()[:, ::-1] * (8, 7, 6)
    affine[:3, 3] = (-12, 5, 30)
    return Grid(shape, affine)


def scan_and_amounts(seed=0, noise=0.01, grid=None):
    grid, random = grid or oblique_grid(), np.random.default_rng(seed)
    amounts = random.uniform((0.3, 0.2, 0.3), (1.5, 0.5, 1.8), (*grid.shape, 3))
    return simulate_spectroscopy(amounts, grid, noise, random), amounts


def as_dicom(scan):
    image = Dataset()
    image.StudyInstanceUID = "1.2.3"
    return spectroscopy_object(scan, image)
