"""Reads DICOM MR Spectroscopy objects, of one voxel or of many."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from pydicom import Dataset

from ..domain.errors import DataError
from ..domain.volume import Grid
from .spectroscopy import WATER_PPM, Spectroscopy, check_kind

SLICE_TOLERANCE_MM = 0.1


def read_dicom_mrs(objects: Iterable[Dataset]) -> list[Spectroscopy]:
    """A grid a series, whether its slices are the frames of one object or lie in several."""
    series: dict[str, list[Spectroscopy]] = defaultdict(list)
    try:
        for dataset in objects:
            series[dataset.SeriesInstanceUID] += _frames(dataset)
        return [grid for frames in series.values() for grid in _stacked(frames)]
    except (AttributeError, IndexError, TypeError, ValueError) as error:
        raise DataError(
            "An MR Spectroscopy object lacks its geometry, its frequencies or its data."
        ) from error


def _frames(dataset: Dataset) -> Iterator[Spectroscopy]:
    shape = (int(dataset.NumberOfFrames), dataset.Rows, dataset.Columns, dataset.DataPointColumns)
    check_kind(str(dataset.ResonantNucleus), shape)
    for frame, fid in enumerate(_fids(dataset, shape)):
        yield Spectroscopy(
            fid[None],
            Grid((1, *shape[1:3]), _affine(dataset, frame)),
            float(dataset.SpectralWidth),
            float(dataset.TransmitterFrequency),
            float(dataset.get("ChemicalShiftReference") or WATER_PPM),
        )


def _fids(dataset: Dataset, shape: tuple[int, ...]) -> np.ndarray:
    kind = (dataset.SignalDomainColumns, dataset.DataRepresentation)
    if dataset.DataPointRows != 1 or kind not in {
        ("TIME", "COMPLEX"),
        ("FREQUENCY", "COMPLEX"),
        ("FREQUENCY", "REAL"),
    }:
        raise DataError("The spectroscopy is neither complex decays nor complex or real 1-D spectra.")
    order = ">" if dataset.original_encoding[1] is False else "<"
    points = np.frombuffer(dataset.SpectroscopyData, order + ("c8" if kind[1] == "COMPLEX" else "f4"))
    points = points.reshape(shape)
    if kind[0] == "TIME":
        return points.conj()
    # Spectra run from high ppm to low. Only one sign of their imaginary part gives a decay.
    fids = [np.fft.ifft(np.fft.ifftshift(spectra, axes=-1)) for spectra in (points, points.conj())]
    return max((fid[..., : shape[-1] // 2] for fid in fids), key=np.linalg.norm)


def _affine(dataset: Dataset, frame: int) -> np.ndarray:
    def macro(keyword: str) -> Dataset:
        own = dataset.PerFrameFunctionalGroupsSequence[frame].get(keyword)
        return (own or dataset.SharedFunctionalGroupsSequence[0].get(keyword))[0]

    along_row, along_column = np.reshape(macro("PlaneOrientationSequence").ImageOrientationPatient, (2, 3))
    measures = macro("PixelMeasuresSequence")
    affine = np.eye(4)
    affine[:3, :3] = np.column_stack([np.cross(along_row, along_column), along_column, along_row])
    affine[:3, :3] *= [measures.SliceThickness, *measures.PixelSpacing]
    affine[:3, 3] = macro("PlanePositionSequence").ImagePositionPatient
    return affine


def _stacked(frames: list[Spectroscopy]) -> list[Spectroscopy]:
    """One grid if the frames touch as the slices of one do, and otherwise a grid each."""
    normal = frames[0].grid.axes[:, 0]
    frames = sorted(frames, key=lambda frame: frame.grid.affine[:3, 3] @ normal)
    first = frames[0]
    origins = np.array([frame.grid.affine[:3, 3] for frame in frames])
    if (np.linalg.norm(np.diff(origins, axis=0), axis=1) < SLICE_TOLERANCE_MM).any():
        raise DataError(
            "A spectroscopy series has several spectra of one place, and it is not clear which to use."
        )
    whole = Grid((len(frames), *first.grid.shape[1:]), first.grid.affine)
    for index, frame in enumerate(frames):
        expected = whole.cropped(np.s_[index : index + 1, :, :])
        in_place = np.allclose(frame.grid.affine, expected.affine, atol=SLICE_TOLERANCE_MM)
        if not in_place or (frame.fid.shape, frame.bandwidth_hz) != (first.fid.shape, first.bandwidth_hz):
            return frames
    return [replace(first, fid=np.concatenate([frame.fid for frame in frames]), grid=whole)]
