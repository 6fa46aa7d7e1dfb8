"""A simulated cohort with MRI and spectroscopy, of the paper's size, in which each misleads in its own way.

A gland holds three foci. The cancer shows in both; one mimic, like prostatitis, shows on MRI alone; and the
other, like stromal hyperplasia, has the spectrum of cancer alone.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from pydicom import dcmread

from ....operators.domain.tables import write_table
from ....operators.domain.volume import Grid, Volume
from ....operators.domain.volume_files import write_volume
from ..cohort import CASES_FILE
from ..phantom import Phantom, PhantomLesion, write_phantom_study
from ..phantom.anatomy import Pelvis
from .simulated_mrs import simulate_spectroscopy, spectroscopy_object

PAPERS_PATIENTS = 29
METAVOXEL_MM = 7.0
GRID_SHAPE = (6, 8, 8)
SUBSAMPLES = 4  # Along each side of a metavoxel.
# Choline, creatine and citrate.
HEALTHY, LOW_GRADE, HIGH_GRADE = np.array([(0.5, 0.35, 1.6), (0.8, 0.35, 0.8), (1.3, 0.3, 0.45)])
VOXEL_SPREAD, PATIENT_SPREAD = 0.3, 0.1  # Of the logarithm of each amount.
NOISE = 0.12


@dataclass(frozen=True)
class SimulatedPatient:
    phantom: Phantom  # Its lesions are what MRI shows: the mimic, then the cancer.
    spectral_mimic: PhantomLesion
    grade_group: int

    @classmethod
    def drawn(cls, seed: int) -> "SimulatedPatient":
        random = np.random.default_rng(seed)
        high = seed % 5 in (1, 3)
        phantom = Phantom(
            gland_ml=random.uniform(19, 26), t2w_pixels=192, field_of_view_mm=120, dce_phases=0, seed=seed
        )
        turn = random.uniform(0, 2 * np.pi)

        def focus(degrees: float, reach: float, diameter_mm: float, adc: float) -> PhantomLesion:
            angle = turn + np.radians(degrees)
            x, y, z = (phantom.gland_radii_mm * (reach * np.cos(angle), reach * np.sin(angle), 0)).tolist()
            return PhantomLesion((x, y, z), diameter_mm * random.uniform(0.9, 1.1), random.normal(adc, 80))

        cancer = focus(0, 0.65, 30, 750 if high else 900)
        return cls(
            replace(phantom, lesions=(focus(135, 0.8, 16, 850), cancer)),
            focus(225, 0.8, 20, 0),
            4 if high else 2,
        )

    def truth(self) -> tuple[Volume, Volume]:
        """The gland and the cancer, on the T2w's grid."""
        pelvis = Pelvis(self.phantom, self.phantom.t2w_grid)
        return Volume(pelvis.gland, pelvis.grid), Volume(pelvis.lesions[-1], pelvis.grid)

    def write_study(self, folder: Path) -> str:
        """As DICOM. Returns the StudyInstanceUID."""
        uid = write_phantom_study(folder, self.phantom)
        random = np.random.default_rng([self.phantom.seed, 1])
        affine = np.eye(4)
        affine[:3, :3] = self.phantom.t2w_grid.axes * METAVOXEL_MM
        affine[:3, 3] = random.uniform(-2, 2, 3) - affine[:3, :3] @ (np.array(GRID_SHAPE) - 1) / 2
        grid = Grid(GRID_SHAPE, affine)
        amounts = self._metabolites(grid) * random.lognormal(0, PATIENT_SPREAD, 3)
        amounts *= random.lognormal(0, VOXEL_SPREAD, amounts.shape)
        image = dcmread(min(folder.rglob("*.dcm")), stop_before_pixels=True)
        dataset = spectroscopy_object(simulate_spectroscopy(amounts, grid, NOISE, random), image)
        dataset.save_as(folder / "mrs.dcm", enforce_file_format=True)
        return uid

    def _metabolites(self, grid: Grid) -> np.ndarray:
        """(*grid.shape, 3): the mean of the tissues in each metavoxel."""
        foci = replace(self.phantom, lesions=(self.spectral_mimic, self.phantom.lesions[-1]))
        pelvis = Pelvis(foci, grid.respaced(METAVOXEL_MM / SUBSAMPLES))
        amounts = pelvis.gland[..., None] * HEALTHY
        amounts[pelvis.lesions[0]] = LOW_GRADE
        amounts[pelvis.lesions[1]] = HIGH_GRADE if self.grade_group > 2 else LOW_GRADE
        split = [count for size in grid.shape for count in (size, SUBSAMPLES)]
        return amounts.reshape(*split, 3).mean(axis=(1, 3, 5))


def write_simulated_patients(folder: Path, seeds: Iterable[int] = range(PAPERS_PATIENTS)) -> None:
    """Writes `studies/` and `masks/` for `prepare`, and the grades in `cohort/`, which it is to fill."""
    grades = []
    for seed in seeds:
        patient, name = SimulatedPatient.drawn(seed), f"simulated-{seed:02}"
        patient.write_study(folder / "studies" / name)
        (folder / "masks" / name).mkdir(parents=True, exist_ok=True)
        for kind, mask in zip(("gland", "lesion"), patient.truth(), strict=True):
            write_volume(mask, folder / "masks" / name / f"{kind}.nii.gz")
        grades.append((name, patient.grade_group))
    write_table(folder / "cohort" / CASES_FILE, ("case", "isup"), grades)
