"""Simulated prostate spectroscopy, and its DICOM object."""

from typing import Any

import numpy as np
from pydicom import Dataset
from pydicom.dataset import FileMetaDataset
from pydicom.uid import ExplicitVRLittleEndian, MRSpectroscopyStorage, generate_uid

from ....operators.domain.volume import Grid
from ....operators.export.header import item
from ....operators.grade.spectroscopy import WATER_PPM, Spectroscopy

FREQUENCY_MHZ = 127.7
BANDWIDTH_HZ = 1250.0
POINTS = 512
LINE_WIDTH_HZ = 7.0
# The lines (ppm, share) of choline, creatine and citrate, then of what is left of water and fat.
LINES = (((3.21, 1.0),), ((3.03, 1.0),), ((2.65, 0.5), (2.59, 0.5)), ((WATER_PPM, 1.0),), ((1.3, 1.0),))
WATER_AND_FAT = (6.0, 1.0)
SHARED_WITH_IMAGES = ("SpecificCharacterSet", "Patient", "Study", "FrameOfReferenceUID", "Manufacturer")


def simulate_spectroscopy(
    metabolites: np.ndarray, grid: Grid, noise: float, random: np.random.Generator
) -> Spectroscopy:
    """From amounts (*grid.shape, 3) of choline, creatine and citrate. Voxels are shifted and out of phase."""
    seconds = np.arange(POINTS) / BANDWIDTH_HZ
    decays = [
        sum(share * np.exp(2j * np.pi * (WATER_PPM - ppm) * FREQUENCY_MHZ * seconds) for ppm, share in lines)
        for lines in LINES
    ]
    each = (*grid.shape, 1)
    amounts = np.concatenate([metabolites, random.random((*grid.shape, 2)) * WATER_AND_FAT], axis=-1)
    shift_hz = (random.uniform(-0.1, 0.1) + random.normal(0, 0.02, each)) * FREQUENCY_MHZ
    width_hz = LINE_WIDTH_HZ * random.uniform(0.8, 1.3, each)
    fid = amounts @ np.array(decays)
    fid *= np.exp(2j * np.pi * (shift_hz * seconds + random.random(each)) - np.pi * width_hz * seconds)
    fid += noise * (random.standard_normal(fid.shape) + 1j * random.standard_normal(fid.shape))
    return Spectroscopy(fid.astype(np.complex64), grid, BANDWIDTH_HZ, FREQUENCY_MHZ)


def spectroscopy_object(spectroscopy: Spectroscopy, image: Dataset) -> Dataset:
    """A new series in the study of `image`, with the attributes that a reader of spectra needs."""
    grid = spectroscopy.grid
    dataset = Dataset()
    for element in image:
        if element.keyword.startswith(SHARED_WITH_IMAGES):
            dataset.add(element)
    series_uid = generate_uid(entropy_srcs=[image.StudyInstanceUID, "spectroscopy"])
    slice_mm, *pixel_mm = grid.spacing_mm.round(6).tolist()
    orientation = grid.axes[:, :0:-1].T.ravel().round(8).tolist()
    corners = grid.to_lps_mm([(index, 0, 0) for index in range(grid.shape[0])]).round(5).tolist()
    attributes: Any = {
        "SOPClassUID": MRSpectroscopyStorage,
        "SOPInstanceUID": generate_uid(entropy_srcs=[series_uid]),
        "SeriesInstanceUID": series_uid,
        "SeriesNumber": 90,
        "SeriesDescription": "csi3d_prostate",
        "InstanceNumber": 1,
        "Modality": "MR",
        "ImageType": ["ORIGINAL", "PRIMARY", "SPECTROSCOPY", "NONE"],
        "ResonantNucleus": "1H",
        "SpectralWidth": spectroscopy.bandwidth_hz,
        "TransmitterFrequency": spectroscopy.frequency_mhz,
        "ChemicalShiftReference": spectroscopy.centre_ppm,
        "NumberOfFrames": grid.shape[0],
        "Rows": grid.shape[1],
        "Columns": grid.shape[2],
        "DataPointRows": 1,
        "DataPointColumns": spectroscopy.fid.shape[-1],
        "SignalDomainColumns": "TIME",
        "DataRepresentation": "COMPLEX",
        "SharedFunctionalGroupsSequence": _items(
            PixelMeasuresSequence=_items(SliceThickness=slice_mm, PixelSpacing=pixel_mm),
            PlaneOrientationSequence=_items(ImageOrientationPatient=orientation),
        ),
        "PerFrameFunctionalGroupsSequence": [
            _items(PlanePositionSequence=_items(ImagePositionPatient=corner))[0] for corner in corners
        ],
        "SpectroscopyData": spectroscopy.fid.conj().astype("<c8").tobytes(),
    }
    dataset.update(attributes)
    dataset.file_meta = FileMetaDataset()
    dataset.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
    return dataset


def _items(**attributes: object) -> list[Dataset]:
    return [item(**attributes)]
