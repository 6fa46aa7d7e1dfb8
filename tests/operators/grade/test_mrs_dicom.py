from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest
import suspect
from pydicom import dcmread
from pydicom.uid import ImplicitVRLittleEndian

from prostate_cad.operators.domain.errors import DataError
from prostate_cad.operators.grade.mrs_dicom import read_dicom_mrs
from prostate_cad.operators.grade.spectra import processed, transformed
from support.spectroscopy import as_dicom, scan_and_amounts


@pytest.fixture
def scan():
    return scan_and_amounts()[0]


def slices_of(scan):
    for index in range(scan.grid.shape[0]):
        box = np.s_[index : index + 1, :, :]
        yield as_dicom(replace(scan, fid=scan.fid[box], grid=scan.grid.cropped(box)))


def test_the_real_object_gives_the_spectrum_that_suspect_reads(data):
    path = data / "spectroscopy" / "siemens_3t_phantom.dcm"
    (ours,), theirs = read_dicom_mrs([dcmread(path)]), suspect.io.load_dicom(str(path))
    ppm, spectrum = transformed(ours, ours.fid[0, 0, 0], theirs.np, apodisation_hz=0)
    expected = np.asarray(theirs.spectrum()) * theirs.dt
    assert np.abs(spectrum - expected).max() < 1e-5 * np.abs(expected).max()
    assert ppm == pytest.approx(theirs.frequency_axis_ppm())
    slab = dcmread(path).VolumeLocalizationSequence[0]
    assert ours.grid.to_lps_mm([0, 0, 0]) == pytest.approx(list(slab.MidSlabPosition), abs=1e-3)
    assert ours.grid.voxel_ml == pytest.approx(27)


@pytest.mark.parametrize("implicit", [False, True])
def test_a_grid_is_read_as_suspect_reads_it(scan, tmp_path, implicit):
    dataset = as_dicom(scan)
    if implicit:
        dataset.file_meta.TransferSyntaxUID = ImplicitVRLittleEndian
    dataset.save_as(tmp_path / "mrs.dcm", enforce_file_format=True)
    (ours,) = read_dicom_mrs([dcmread(tmp_path / "mrs.dcm")])
    assert np.allclose(ours.fid, np.asarray(suspect.io.load_dicom(str(tmp_path / "mrs.dcm"))))
    assert ours.grid.matches(scan.grid)


def test_slices_in_objects_of_their_own_are_stacked_in_any_order(scan):
    (stacked,) = read_dicom_mrs(list(slices_of(scan))[::-1])
    assert np.array_equal(stacked.fid, scan.fid)
    assert stacked.grid.matches(scan.grid)


def test_slices_with_a_gap_keep_their_own_places(scan):
    first, last = read_dicom_mrs(list(slices_of(scan))[::2])
    assert first.grid.matches(scan.grid.cropped(np.s_[:1, :, :]))
    assert last.grid.matches(scan.grid.cropped(np.s_[2:, :, :]))


@pytest.mark.parametrize("stored", [np.asarray, np.conj, np.real])
def test_spectra_give_what_their_decays_give(scan, stored):
    voxels = np.arange(60)
    spectra = stored(transformed(scan, scan.fid, 1024, apodisation_hz=0)[1])
    dataset = as_dicom(scan)
    dataset.SignalDomainColumns, dataset.DataPointColumns = "FREQUENCY", 1024
    dataset.DataRepresentation = "REAL" if stored is np.real else "COMPLEX"
    dataset.SpectroscopyData = spectra.astype("<f4" if stored is np.real else "<c8").tobytes()
    found = processed(read_dicom_mrs([dataset])[0], voxels).real
    assert np.corrcoef(found.ravel(), processed(scan, voxels).real.ravel())[0, 1] > 0.9999


@pytest.mark.parametrize(
    ("keyword", "value", "cause"),
    [
        ("ResonantNucleus", "31P", "protons"),
        ("DataRepresentation", "MAGNITUDE", "complex"),
        ("SpectroscopyData", bytes(80), "its data"),
        ("SpectralWidth", None, "frequencies"),
        ("TransmitterFrequency", 127.7e6, "bandwidth"),
        ("SharedFunctionalGroupsSequence", [], "geometry"),
        ("NumberOfFrames", 10**8, "in all"),
    ],
)
def test_a_bad_object_is_refused_with_its_cause(scan, keyword, value, cause):
    dataset = as_dicom(scan)
    setattr(dataset, keyword, value)
    with pytest.raises(DataError, match=cause):
        read_dicom_mrs([dataset])


def test_two_spectra_of_one_place_are_not_guessed_between(scan):
    dataset = as_dicom(scan)
    with pytest.raises(DataError, match="one place"):
        read_dicom_mrs([dataset, deepcopy(dataset)])
