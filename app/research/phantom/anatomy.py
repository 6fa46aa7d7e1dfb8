"""A pelvis of ellipsoids, and how each of its tissues looks on MRI."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from ....operators.domain.volume import Grid
from .description import Phantom

LONG_MM = 1000.0
TEXTURE_MM = 2.2
TEXTURE_KNOTS = 48


@dataclass(frozen=True)
class Tissue:
    t2w: float
    b0: float  # The diffusion-weighted signal at b = 0, with fat suppressed.
    adc: float  # 10⁻⁶ mm²/s.
    ktrans_per_min: float = 0.0
    ve: float = 0.3
    t1_s: float = 1.4
    texture: float = 0.06  # The spread of the signal inside the tissue, as a share of it.


FAT = Tissue(520, 35, 900, 0.01, 0.1, t1_s=0.4, texture=0.16)
MUSCLE = Tissue(90, 60, 1400, 0.04, 0.12, texture=0.18)
CORTEX = Tissue(40, 10, 500)
MARROW = Tissue(380, 30, 500, 0.03, 0.1, t1_s=0.6)
URINE = Tissue(850, 600, 2800, t1_s=3.5, texture=0.01)
WALL = Tissue(140, 130, 1400, 0.1)
GAS = Tissue(25, 5, 500)
VESICLE = Tissue(560, 400, 1900, 0.08, texture=0.3)
CAPSULE = Tissue(190, 220, 1500, 0.1)
PERIPHERAL = Tissue(500, 370, 1750, 0.12, texture=0.12)
CENTRAL = Tissue(300, 290, 1400, 0.2, texture=0.2)


class Pelvis:
    """The phantom's tissues on a grid. `gland` and `lesions` are the truth."""

    def __init__(self, phantom: Phantom, grid: Grid) -> None:
        self.grid = grid
        indices = np.indices(grid.shape, sparse=True, dtype=np.float32)
        self._lps_mm = [
            sum((float(w) * i for w, i in zip(row[:3], indices, strict=True) if w), np.float32(row[3]))
            for row in grid.affine[:3]
        ]
        self.tissues = [FAT]
        self.labels = np.zeros(grid.shape, np.uint8)
        radii = phantom.gland_radii_mm
        self._paint_surroundings(*radii)

        self.gland = self._paint(CAPSULE, (0, 0, 0), radii)
        self._paint(PERIPHERAL, (0, 0, 0), radii - 0.8)
        centre = radii * (0, -0.24, 0.12)
        self._paint(CAPSULE, centre, radii * (0.76, 0.72, 0.85) + 1, self.gland)
        self._paint(CENTRAL, centre, radii * (0.76, 0.72, 0.85), self.gland)
        self._paint(PERIPHERAL, radii * (0, -0.1, 0), (1.5, 2.5, LONG_MM), self.gland)  # The urethra.
        self.lesions = [
            self._paint(
                Tissue(160, 290, lesion.adc, 0.45),
                lesion.center_lps_mm,
                [lesion.diameter_mm / 2] * 3,
                self.gland,
            )
            for lesion in phantom.lesions
        ]

        knots = np.random.default_rng(phantom.seed).normal(0, 1.8, (TEXTURE_KNOTS,) * 3)
        places = [np.broadcast_to(mm / TEXTURE_MM, grid.shape) for mm in self._lps_mm]
        self._texture = ndimage.map_coordinates(knots, places, np.float32, order=1, mode="grid-wrap")

    def of(self, name: str) -> np.ndarray:
        """One property of the tissue in each voxel."""
        return np.array([getattr(tissue, name) for tissue in self.tissues], np.float32)[self.labels]

    def textured(self, name: str, strength: float = 1.0) -> np.ndarray:
        return self.of(name) * np.exp(strength * self.of("texture") * self._texture)

    def _paint_surroundings(self, width: float, depth: float, length: float) -> None:
        for side in (-1, 1):
            self._paint(MUSCLE, (side * (width + 27), 4, -10), (13, 46, 75))  # Obturator internus.
            self._paint(MUSCLE, (side * (width - 1), 12, -length - 4), (6, 36, 28))  # Levator ani.
            self._paint(MUSCLE, (side * 62, depth + 62, 0), (48, 22, LONG_MM))  # Gluteus maximus.
            self._paint(MUSCLE, (side * 62, -depth - 36, -20), (26, 24, 70))  # The adductors.
            for centre, radii in (
                ((side * (width + 56), -4, 12), np.array([20, 34, 60])),  # The hip.
                ((side * 19, -depth - 25, -8), np.array([18, 10, 26])),  # The pubis.
            ):
                self._paint(CORTEX, centre, radii)
                self._paint(MARROW, centre, radii - 2)
            self._paint(VESICLE, (side * 15, depth - 2, length + 7), (14, 6, 9))
        self._paint(WALL, (0, -12, length + 21), (34, 29, 25))
        self._paint(URINE, (0, -12, length + 22), (29, 24, 20))
        self._paint(WALL, (0, depth + 15, 0), (15, 13, LONG_MM))
        self._paint(GAS, (0, depth + 15, 10), (9, 7, 40))
        self._paint(WALL, (0, -2, -length - 6), (7, 7, 12))  # The sphincter.

    def _paint(
        self, tissue: Tissue, centre: ArrayLike, radii: ArrayLike, within: np.ndarray | bool = True
    ) -> np.ndarray:
        terms = zip(self._lps_mm, np.array(centre, np.float32), np.array(radii, np.float32), strict=True)
        inside = np.less_equal(sum(((mm - middle) / radius) ** 2 for mm, middle, radius in terms), 1) & within
        self.labels[inside] = len(self.tissues)
        self.tissues.append(tissue)
        return inside
