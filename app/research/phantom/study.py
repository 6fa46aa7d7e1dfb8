"""Writes the phantom's scans as DICOM MR images."""

from pathlib import Path
from typing import Any

import numpy as np
from pydicom import Dataset
from pydicom.dataset import FileMetaDataset
from pydicom.uid import UID, MRImageStorage

from ....operators.domain.volume import Volume
from .description import Phantom
from .scans import scans

DATE = "20240101"
TIME = "120000"


def write_phantom_study(folder: Path, phantom: Phantom | None = None) -> str:
    """A folder a series. Returns the StudyInstanceUID."""
    phantom = phantom or Phantom()
    syntax = UID(phantom.transfer_syntax)
    for series, scan in enumerate(scans(phantom), 1):
        series_folder = folder / f"{series}-{scan.attributes['SeriesDescription']}"
        series_folder.mkdir(parents=True, exist_ok=True)
        image = Dataset()
        image.update(_study(phantom) | scan.attributes)
        image.SeriesInstanceUID, image.SeriesNumber = phantom.uid(series), series
        number = 0
        for volume, attributes in scan.stacks:
            image.update(attributes)
            for index in range(volume.grid.shape[0])[:: -1 if phantom.reversed_slices else 1]:
                number += 1
                image.SOPInstanceUID, image.InstanceNumber = phantom.uid(series, number), number
                _set_slice(image, volume, index)
                if syntax.is_compressed:
                    image.compress(syntax, generate_instance_uid=False)
                image.file_meta.TransferSyntaxUID = syntax
                image.save_as(series_folder / f"{number:04}.dcm", enforce_file_format=True)
    return phantom.uid("study")


def _set_slice(image: Dataset, volume: Volume, index: int) -> None:
    slice_mm, *pixel_mm = volume.grid.spacing_mm.round(6).tolist()
    image.SliceThickness, image.PixelSpacing = slice_mm, pixel_mm
    image.ImagePositionPatient = volume.grid.to_lps_mm([index, 0, 0]).round(5).tolist()
    image.file_meta = FileMetaDataset()
    pixels = volume.array[index].clip(0, 4095).round().astype(np.uint16)
    image.set_pixel_data(pixels, "MONOCHROME2", 16, generate_instance_uid=False)


def _study(phantom: Phantom) -> dict[Any, Any]:
    return {
        "SpecificCharacterSet": "ISO_IR 192",
        "SOPClassUID": MRImageStorage,
        "PatientName": phantom.patient_name,
        "PatientID": phantom.patient_id,
        "PatientBirthDate": "",
        "PatientSex": "M",
        "PatientPosition": phantom.patient_position,
        "StudyInstanceUID": phantom.uid("study"),
        "StudyDescription": "Synthetic prostate MRI",
        "StudyID": "1",
        "StudyDate": DATE,
        "StudyTime": TIME,
        "AcquisitionDate": DATE,
        "AcquisitionTime": TIME,
        "AccessionNumber": "",
        "ReferringPhysicianName": "",
        "FrameOfReferenceUID": phantom.uid("frame of reference"),
        "PositionReferenceIndicator": "",
        "Modality": "MR",
        "Manufacturer": "Synthetic",
        "BodyPartExamined": "PROSTATE",
        "MagneticFieldStrength": 3,
        "MRAcquisitionType": "2D",
        "ScanOptions": "",
        "EchoTrainLength": "",
        "ImageOrientationPatient": np.round(phantom.orientation, 8).tolist(),
    }
