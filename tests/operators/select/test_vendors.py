"""Series of five vendors, against dcm2niix and SimpleITK."""

import subprocess
import tarfile

import nibabel
import numpy as np
import pytest
import SimpleITK as sitk

from prostate_cad.operators.domain.volume import Grid, Volume
from prostate_cad.operators.select.choose import choose
from prostate_cad.operators.select.diffusion import b_shells
from prostate_cad.operators.select.phases import timed_phases
from prostate_cad.operators.select.selection import Part
from prostate_cad.operators.select.stacks import stacks_of
from prostate_cad.operators.select.voxels import decode
from support.reading import assert_same_volume, load

SINGLE = [
    "uncompressed",
    "compressed_j2k",
    "compressed_jpeg",
    "compressed_jpegls",
    "compressed_rle",
    "hitachi",
    "non_square_pixels",
    "philips_rescaled",
    "siemens_enhanced",
    "toshiba_adc",
]
DIFFUSION = [
    "ge_dwi",
    "ge_dwi_implicit_vr",
    "ge_pioneer_dwi",
    "philips_dwi",
    "philips_dwi_implicit_vr",
    "philips_enhanced_dwi",
    "siemens_xa_enhanced_dwi",
]
DYNAMIC = "philips_enhanced_dynamic"


@pytest.fixture(scope="module")
def vendors(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("vendors")
    with tarfile.open(data / "vendors.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder / "vendors"


@pytest.fixture
def dcm2niix(program, tmp_path):
    def converted(folder):
        """The volumes, and their b-values. Derived series are left out."""
        subprocess.run(
            [program("dcm2niix"), "-f", "%s", "-o", tmp_path, folder], check=True, capture_output=True
        )
        path = max(tmp_path.glob("*.nii"), key=lambda path: path.stat().st_size)
        image = nibabel.load(path)
        arrays = image.get_fdata().reshape(*image.shape[:3], -1).T
        grid = Grid(arrays.shape[1:], (np.diag([-1, -1, 1, 1]) @ image.affine)[:, [2, 1, 0, 3]])
        b_values = np.loadtxt(path.with_suffix(".bval")) if path.with_suffix(".bval").exists() else None
        return [Volume(array, grid) for array in arrays], b_values

    return converted


def largest_stack(folder):
    stacks = [stack for own in stacks_of(load(folder)).values() for stack in own]
    return max(stacks, key=lambda stack: len(stack.images))


def decoded(parts):
    voxels = decode(parts, signal=True, repeats=True)
    assert (voxels.faults, parts[0].stack.lattice.fault) == ({}, None)
    return [Volume(array, parts[0].stack.grid) for array in voxels.array]


def test_every_series_is_compared(vendors):
    assert {path.name for path in vendors.iterdir() if path.is_dir()} == {*SINGLE, *DIFFUSION, DYNAMIC}


@pytest.mark.parametrize("name", SINGLE)
def test_a_single_volume(vendors, name):
    files = sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(vendors / name))
    image = sitk.ReadImage(files if len(files) > 1 else files[0], sitk.sitkFloat32)
    stack = largest_stack(vendors / name)
    assert_same_volume(decoded([Part(stack, stack.slots())])[0], Volume.from_sitk(image))
    assert stack.kind == ("adc" if name == "toshiba_adc" else "signal")
    assert not stack.diffusion


@pytest.mark.parametrize("name", DIFFUSION)
def test_diffusion(vendors, dcm2niix, name):
    expected, b_values = dcm2niix(vendors / name)
    stack = largest_stack(vendors / name)
    shells = b_shells(stack)
    assert stack.diffusion
    assert list(shells) == sorted(set(b_values))
    for b, volume in zip(
        shells, decoded([Part(stack, stack.slots(own)) for own in shells.values()]), strict=True
    ):
        directions = np.array([one.array for one, own in zip(expected, b_values, strict=True) if own == b])
        assert_same_volume(volume, expected[0].with_array(directions.prod(axis=0) ** (1 / len(directions))))


def test_siemens_own_image_type_is_read_from_each_frame(vendors):
    assert "ND" in largest_stack(vendors / "siemens_xa_enhanced_dwi").frame.image_type


def test_dynamic(vendors, dcm2niix):
    phases = timed_phases(largest_stack(vendors / DYNAMIC))
    assert [phase.value for phase in phases] == [0, 3, 6, 9]
    for volume, expected in zip(decoded(phases), dcm2niix(vendors / DYNAMIC)[0], strict=True):
        assert_same_volume(volume, expected)


@pytest.mark.parametrize("name", [*SINGLE, *DIFFUSION, DYNAMIC])
def test_none_is_taken_for_a_prostate_study(vendors, name):
    assert type(choose(load(vendors / name)).refusal).__name__ == "NotApplicableError"
