"""What a phantom study shows, and how it is scanned. The gland's centre is the origin of the LPS frame."""

from dataclasses import dataclass

import numpy as np
from pydicom.uid import UID, ExplicitVRLittleEndian, generate_uid

from ....operators.domain.volume import Grid

GLAND_PROPORTIONS = np.array([1.2, 0.9, 1 / (1.2 * 0.9)])  # Width, depth and length.
STACK_PER_GLAND_LENGTH = 1.5


@dataclass(frozen=True)
class PhantomLesion:
    """A ball of cancer. By default it lies in the left peripheral zone of a 40 mL gland."""

    center_lps_mm: tuple[float, float, float] = (13.0, 9.0, 0.0)
    diameter_mm: float = 14.0
    adc: float = 700.0  # 10⁻⁶ mm²/s.


@dataclass(frozen=True)
class Phantom:
    lesions: tuple[PhantomLesion, ...] = (PhantomLesion(),)
    gland_ml: float = 40.0
    t2w_pixels: int = 256  # Along each side of the field of view.
    field_of_view_mm: float = 160.0
    dce_phases: int = 24  # 0 leaves the DCE out.
    orientation: tuple[float, ...] = (1, 0, 0, 0, 1, 0)  # ImageOrientationPatient.
    patient_position: str = "HFS"
    reversed_slices: bool = False
    patient_name: str = "Phantom^Synthetic"
    patient_id: str = "PHANTOM"
    transfer_syntax: str = ExplicitVRLittleEndian
    seed: int = 0  # Of the texture and the noise.

    @property
    def gland_radii_mm(self) -> np.ndarray:
        return GLAND_PROPORTIONS * np.cbrt(self.gland_ml * 1000 * 3 / (4 * np.pi))

    def uid(self, *names: object) -> UID:
        """The same for equal phantoms, and different otherwise."""
        return generate_uid(entropy_srcs=[repr(self), repr(names)])

    def grid(self, pixels: int, slice_mm: float = 3.0) -> Grid:
        """A stack of slices centred on the gland."""
        slices = int(np.ceil(2 * self.gland_radii_mm[2] * STACK_PER_GLAND_LENGTH / slice_mm))
        along_row, along_column = np.reshape(self.orientation, (2, 3))
        pixel_mm = self.field_of_view_mm / pixels
        affine = np.eye(4)
        affine[:3, :3] = np.column_stack([np.cross(along_row, along_column), along_column, along_row])
        affine[:3, :3] *= [slice_mm, pixel_mm, pixel_mm]
        affine[:3, 3] = -affine[:3, :3] @ ((np.array([slices, pixels, pixels]) - 1) / 2)
        return Grid((slices, pixels, pixels), affine)

    @property
    def t2w_grid(self) -> Grid:
        return self.grid(self.t2w_pixels)
