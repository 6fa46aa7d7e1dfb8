import nibabel
import numpy as np
import pytest
from nifti_mrs.create_nmrs import gen_nifti_mrs
from nifti_mrs.nifti_mrs import NIFTI_MRS
from nifti_mrs.validator import validate_nifti_mrs

from prostate_cad.operators.domain.errors import DataError
from prostate_cad.operators.grade.mrs_nifti import read_nifti_mrs, write_nifti_mrs
from prostate_cad.operators.grade.spectra import transformed
from support.spectroscopy import scan_and_amounts


def test_the_reference_library_validates_our_file_and_finds_the_peaks_where_we_do(tmp_path):
    scan = scan_and_amounts()[0]
    write_nifti_mrs(scan, tmp_path / "mrs.nii.gz")
    theirs = NIFTI_MRS(str(tmp_path / "mrs.nii.gz"))
    validate_nifti_mrs(theirs)
    ppm, spectrum = transformed(scan, scan.fid[2, 1, 4], 512, apodisation_hz=0)
    their_spectrum = np.fft.fftshift(np.fft.fft(theirs[4, 1, 2, :])) / scan.bandwidth_hz
    their_ppm = np.fft.fftshift(np.fft.fftfreq(512, theirs.dwelltime)) / 127.7 + theirs.SpecFreqChemShift
    assert np.interp(ppm[1:], their_ppm, np.abs(their_spectrum)) == pytest.approx(
        np.abs(spectrum[1:]), rel=1e-3
    )
    ras = theirs.getAffine("voxel", "world") @ (4, 1, 2, 1)
    assert ras[:3] * (-1, -1, 1) == pytest.approx(scan.grid.to_lps_mm([2, 1, 4]))

    again = read_nifti_mrs(tmp_path / "mrs.nii.gz")
    assert np.array_equal(again.fid, scan.fid)
    assert again.grid.matches(scan.grid)


def written_by_the_reference_library(folder, tag):
    decay = np.exp((2j * np.pi * (2.62 - 4.65) * 64 - 10) * np.arange(1024) / 1000)
    repeats = (decay[:, None] * (1, 3)).reshape(1, 1, 1, 1024, 2)
    gen_nifti_mrs(repeats, 0.001, 64.0, dim_tags=[tag, None, None]).save(folder / "mrs.nii.gz")
    return folder / "mrs.nii.gz"


def test_repeats_are_averaged_and_citrate_lies_at_its_ppm(tmp_path):
    scan = read_nifti_mrs(written_by_the_reference_library(tmp_path, "DIM_DYN"))
    ppm, spectrum = transformed(scan, scan.fid[0, 0, 0], 4096)
    assert ppm[np.abs(spectrum).argmax()] == pytest.approx(2.62, abs=0.005)
    assert scan.fid[0, 0, 0, 0] == pytest.approx(2)


def test_uncombined_coils_are_refused(tmp_path):
    with pytest.raises(DataError, match="combined"):
        read_nifti_mrs(written_by_the_reference_library(tmp_path, "DIM_COIL"))


@pytest.mark.parametrize(
    ("dtype", "cause"), [(np.float32, "no complex"), (np.complex64, "lacks the nucleus")]
)
def test_an_ordinary_nifti_file_is_refused(tmp_path, dtype, cause):
    nibabel.Nifti1Image(np.ones((2, 2, 2, 8), dtype), np.eye(4)).to_filename(tmp_path / "mrs.nii")
    with pytest.raises(DataError, match=cause):
        read_nifti_mrs(tmp_path / "mrs.nii")


@pytest.mark.parametrize("name", ["mrs.nii", "mrs.nii.gz"])
@pytest.mark.parametrize("kept", [0, 100, 560, 9000])
def test_a_cut_off_file_is_refused(tmp_path, name, kept):
    write_nifti_mrs(scan_and_amounts()[0], tmp_path / name)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:kept])
    with pytest.raises(DataError, match="NIfTI-MRS"):
        read_nifti_mrs(tmp_path / name)
