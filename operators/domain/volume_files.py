"""Volumes as NIfTI, MetaImage and NRRD files."""

import zlib
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from .errors import CadError, DataError
from .volume import Grid, Volume

NIFTI_SUFFIXES = (".nii.gz", ".nii")
SUFFIXES = (*NIFTI_SUFFIXES, ".mha", ".mhd", ".nrrd")
MAX_VOXELS = 1024 * 1024 * 512


def read_volume(path: Path) -> Volume:
    """A 3-D image as float32."""
    reader = sitk.ImageFileReader()
    reader.SetFileName(str(path))
    try:
        reader.ReadImageInformation()
        size = reader.GetSize()
        if len(size) != 3 or reader.GetNumberOfComponents() != 1:
            raise DataError(f"{path.name} is not a 3-D image of one value a voxel: its size is {size}.")
        if np.prod(size, dtype=float) > MAX_VOXELS:
            raise DataError(f"{path.name} has {size} voxels, more than the limit of {MAX_VOXELS:,}.")
        if path.name.lower().endswith(NIFTI_SUFFIXES):
            grid = Grid.from_sitk(reader)
            return Volume(_nifti_voxels(path).reshape(grid.shape), grid)
        reader.SetOutputPixelType(sitk.sitkFloat32)
        return Volume.from_sitk(reader.Execute())
    except (RuntimeError, OSError, EOFError, zlib.error) as error:
        raise DataError(f"{path.name} is cut off, or is not a NIfTI, MetaImage or NRRD image.") from error


def _nifti_voxels(path: Path) -> np.ndarray:
    """ITK would silently read a NaN, and all that a cut-off file lacks, as 0."""
    from nibabel.nifti1 import Nifti1Image

    return Nifti1Image.from_filename(path, mmap=False).get_fdata(dtype=np.float32).T


def read_mask(path: Path) -> Volume:
    """The voxels of an image that are above zero."""
    volume = read_volume(path)
    return volume.with_array(volume.array > 0)


def write_volume(volume: Volume, path: Path) -> None:
    """In the format that the suffix names."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        sitk.WriteImage(volume.to_sitk(), str(path), useCompression=True)
    except (OSError, RuntimeError) as error:
        raise CadError(f"{path.name} cannot be written: check its folder and the free space.") from error
