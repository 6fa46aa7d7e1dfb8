"""Reads and writes NIfTI-MRS."""

import json
import zlib
from pathlib import Path

import numpy as np
from nibabel.filebasedimages import ImageFileError
from nibabel.loadsave import load
from nibabel.nifti1 import Nifti1Extension, Nifti1Image
from nibabel.nifti2 import Nifti2Image
from nibabel.spatialimages import HeaderDataError

from ..domain.errors import DataError
from ..domain.volume import Grid
from .spectroscopy import WATER_PPM, Spectroscopy, check_kind

EXTENSION_CODE = 44
INTENT = b"mrs_v0_9"
RAS_TO_LPS = np.diag([-1.0, -1.0, 1.0, 1.0])
REVERSED_AXES = [2, 1, 0, 3]
SECONDS = {"msec": 1e-3, "usec": 1e-6}
DEFAULT_TAGS = ("DIM_COIL", "DIM_DYN", "DIM_INDIRECT_0")


def read_nifti_mrs(path: Path) -> Spectroscopy:
    """Repeats are averaged. Coils must have been combined."""
    try:
        image = load(path)
        if (
            not isinstance(image, Nifti1Image)
            or image.ndim < 4
            or np.dtype(image.get_data_dtype()).kind != "c"
        ):
            raise DataError(f"{path.name} is not NIfTI-MRS: it holds no complex decays.")
        header = image.header
        facts = next(part for part in header.extensions if part.get_code() == EXTENSION_CODE).json()
        check_kind(facts["ResonantNucleus"][0], image.shape)
        for axis, size in enumerate(image.shape[4:]):
            if size > 1 and facts.get(f"dim_{axis + 5}", DEFAULT_TAGS[axis]) != "DIM_DYN":
                raise DataError(f"{path.name} has coils or another dimension that must be combined first.")
        fid = np.asarray(image.dataobj).reshape(*image.shape[:4], -1).mean(axis=-1).transpose(REVERSED_AXES)
        return Spectroscopy(
            fid,
            Grid(fid.shape[:3], (RAS_TO_LPS @ header.get_best_affine())[:, REVERSED_AXES]),
            1 / (float(header["pixdim"][4]) * SECONDS.get(str(header.get_xyzt_units()[1]), 1)),
            float(facts["SpectrometerFrequency"][0]),
            float(facts.get("SpecFreqChemShift", WATER_PPM)) + float(facts.get("RxOffset", 0)),
        )
    except (ImageFileError, HeaderDataError, OSError, EOFError, zlib.error) as error:
        raise DataError(f"{path.name} cannot be read as NIfTI-MRS.") from error
    except (StopIteration, LookupError, TypeError, ValueError, ZeroDivisionError) as error:
        raise DataError(f"{path.name} lacks the nucleus, frequency or dwell time of NIfTI-MRS.") from error


def write_nifti_mrs(spectroscopy: Spectroscopy, path: Path) -> None:
    """With nothing that names the patient."""
    affine = RAS_TO_LPS @ spectroscopy.grid.affine[:, REVERSED_AXES]
    image = Nifti2Image(spectroscopy.fid.transpose(REVERSED_AXES).astype(np.complex64), affine)
    image.set_qform(affine, "scanner")
    image.header.set_xyzt_units("mm", "sec")
    image.header["pixdim"][4] = 1 / spectroscopy.bandwidth_hz
    image.header["intent_name"] = INTENT
    facts = {
        "SpectrometerFrequency": [spectroscopy.frequency_mhz],
        "ResonantNucleus": ["1H"],
        "SpecFreqChemShift": spectroscopy.centre_ppm,
    }
    image.header.extensions.append(Nifti1Extension(EXTENSION_CODE, json.dumps(facts).encode()))
    image.to_filename(path)
