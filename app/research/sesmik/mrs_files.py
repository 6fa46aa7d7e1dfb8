"""The spectroscopy in a case's or a finding's folder: mrs.nii.gz, or DICOM objects named mrs*.dcm."""

from collections.abc import Sequence
from pathlib import Path

from pydicom import Dataset, dcmread
from pydicom.errors import InvalidDicomError

from ....operators.domain.errors import DataError
from ....operators.grade.mrs_dicom import read_dicom_mrs
from ....operators.grade.spectroscopy import Spectroscopy
from ..cohort import Patient


def spectroscopy_files(patient: Patient) -> list[Path]:
    files = sorted(patient.folder.glob("[mM][rR][sS]*"))
    return [path for path in files if path.name.lower().endswith((".nii", ".nii.gz", ".dcm"))]


def read_spectroscopy(patient: Patient) -> list[Spectroscopy]:
    scans, objects = [], []
    for path in spectroscopy_files(patient):
        if path.suffix.lower() != ".dcm":
            from ....operators.grade.mrs_nifti import read_nifti_mrs

            scans.append(read_nifti_mrs(path))
            continue
        try:
            objects.append(dcmread(path))
        except (InvalidDicomError, OSError, EOFError) as error:
            raise DataError(f"{path.name} cannot be read as DICOM.") from error
    return scans + read_dicom_mrs(objects)


def write_spectroscopy(objects: Sequence[Dataset], folder: Path) -> None:
    """A study's MR Spectroscopy objects as NIfTI-MRS: mrs.nii.gz, then mrs_2.nii.gz and so on."""
    from ....operators.grade.mrs_nifti import write_nifti_mrs

    for number, scan in enumerate(read_dicom_mrs(objects), 1):
        write_nifti_mrs(scan, folder / ("mrs.nii.gz" if number == 1 else f"mrs_{number}.nii.gz"))
