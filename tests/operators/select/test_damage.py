"""Damage gives a sound result that names what was left out, or a refusal that names the cause."""

import numpy as np
import pytest
from pydicom import uid

from prostate_cad.operators.domain.errors import DataError
from support.reading import assert_same_volume, read
from support.rewrites import vendors
from support.rewrites.study import (
    ADC,
    DWI,
    FIRST_PHASE,
    HIGH_B,
    T2W,
    pixels,
    seconds,
    set_pixels,
    set_seconds,
)


def cut(path, size):
    path.write_bytes(path.read_bytes()[:size])


def assert_only_missing(volume, whole, slices):
    assert volume.grid.matches(whole.grid)
    expected = whole.array.copy()
    expected[slices] = np.nan
    np.testing.assert_array_equal(volume.array, expected)


def test_a_cut_off_t2w_file_is_refused_wherever_it_is_cut(study, tmp_path):
    study.series = {number: study.series[number] for number in (T2W, ADC)}
    path = study.write(tmp_path) / str(T2W) / "8.dcm"  # The last slice, whose loss leaves no gap.
    whole = path.read_bytes()
    for size in (0, 100, 132, 200, 701, 1501, 2501, 3001, 5000, len(whole) - 1):
        path.write_bytes(whole[:size])
        with pytest.raises(
            DataError, match=r"The T2w \(series 4\) cannot be used: 1 of its files is cut off"
        ):
            read(tmp_path)


@pytest.mark.parametrize("syntax", [uid.RLELossless, uid.JPEGLSLossless, uid.JPEG2000Lossless])
def test_a_cut_off_compressed_t2w_file_is_refused(study, tmp_path, syntax):
    study.series[T2W][2].compress(syntax)
    study.series = {number: study.series[number] for number in (T2W, ADC)}
    cut(study.write(tmp_path) / str(T2W) / "2.dcm", -3000)
    with pytest.raises(DataError, match="slice 3 of 9 is cut off or damaged"):
        read(tmp_path)


def test_a_whole_copy_stands_in_for_a_cut_off_file(study, original, tmp_path):
    study.series[T2W] += study.series[T2W][:2]
    study.write(tmp_path)
    cut(tmp_path / str(T2W) / "0.dcm", 9000)
    cut(tmp_path / str(T2W) / "1.dcm", 1001)
    inputs, warnings = read(tmp_path)
    assert_same_volume(inputs.t2w, original.t2w)
    assert warnings == []


def lose_a_slice(images):
    del images[4]


def move_a_slice(images):
    images[4].ImagePositionPatient[0] = round(images[4].ImagePositionPatient[0] + 3, 3)


def lift_a_slice(images):
    along, down = np.reshape(images[4].ImageOrientationPatient, (2, 3))
    images[4].ImagePositionPatient = (
        (images[4].ImagePositionPatient + np.cross(along, down)).round(5).tolist()
    )


def widen_the_pixel_data(images):
    images[4].PixelData += bytes(768)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lose_a_slice, "it lacks slice 5 of 9"),
        (move_a_slice, "shifted against each other"),
        (lift_a_slice, "unevenly spaced"),
        (widen_the_pixel_data, "do not have the size that its header gives"),
    ],
)
def test_a_t2w_that_is_no_volume_is_refused(study, tmp_path, damage, cause):
    damage(study.series[T2W])
    with pytest.raises(DataError, match=cause):
        read(study.write(tmp_path))


def test_two_different_images_of_one_t2w_slice_are_refused(study, tmp_path):
    (other,) = study.copies([study.series[T2W][4]])
    set_pixels(other, pixels(other) + 1)
    study.series[T2W].append(other)
    with pytest.raises(DataError, match="slice 5 of 9 is stored more than once, with different pixels"):
        read(study.write(tmp_path))


@pytest.mark.parametrize("keyword", ["SOPClassUID", "SOPInstanceUID"])
def test_a_t2w_needs_its_uids_in_the_header_or_the_meta_information(study, tmp_path, keyword):
    study.series = {number: study.series[number] for number in (T2W, ADC)}
    image = study.series[T2W][0]
    expected = image.get(keyword)
    del image[keyword]
    assert read(study.write(tmp_path / "meta"))[0].t2w_images[0].get(keyword) == expected
    del image.file_meta[f"MediaStorage{keyword}"]
    with pytest.raises(DataError, match="lacks the SOPClassUID or SOPInstanceUID"):
        read(study.write(tmp_path / "neither"))


def test_a_lost_interleaved_pass_is_not_taken_for_thick_slices(study, original, tmp_path):
    del study.series[ADC][1::2]
    inputs, warnings = read(study.write(tmp_path))
    assert_only_missing(inputs.ready_maps["adc"].volume, original.ready_maps["adc"].volume, [1, 3, 5, 7])
    assert warnings == [
        "The ADC map (series 7) has no data in slices 2, 4, 6 and 8 of 9: the image is missing."
    ]


def test_lost_and_cut_off_diffusion_slices_are_missing_values(study, original, tmp_path):
    del study.series[DWI][9 + 3], study.series[HIGH_B][-1]
    cut(study.write(tmp_path) / str(ADC) / "5.dcm", 9000)
    inputs, warnings = read(tmp_path)
    assert_only_missing(inputs.dwi[400], original.dwi[400], [3])
    assert_only_missing(inputs.dwi[800], original.dwi[800], [])
    assert_only_missing(inputs.ready_maps["adc"].volume, original.ready_maps["adc"].volume, [5])
    assert warnings == [
        "The high-b image (series 8) has only 8 of the 9 slices of the other diffusion images.",
        "The DWI (series 6) has no data at b = 400 in slice 4 of 9: the image is missing.",
        "The ADC map (series 7) has no data in slice 6 of 9: the image is cut off or damaged.",
    ]


def test_an_unmarked_map_among_the_dwi_is_not_averaged_in(study, tmp_path):
    extra = study.copies(study.series[DWI][18:])
    for image, adc in zip(extra, study.series[ADC], strict=True):
        image.PixelData = adc.PixelData
    study.series[DWI] += extra
    inputs, (warning,) = read(study.write(tmp_path))
    assert np.isnan(inputs.dwi[800].array).all()
    assert "b = 800" in warning


def test_a_series_of_cut_off_files_is_named(study, tmp_path):
    for path in (study.write(tmp_path) / str(ADC)).iterdir():
        cut(path, 9000)
    inputs, warnings = read(tmp_path)
    assert "adc" not in inputs.series
    assert warnings == ["The ADC map in series 7 was left out: every slice is cut off or damaged."]


def a_series_a_phase(study):
    pass


def one_series_with_a_time_a_slice(study):
    for phase in study.merge_phases():
        for place, image in enumerate(phase):
            set_seconds(image, seconds(image) + 0.3 * place)


@pytest.mark.parametrize("layout", [a_series_a_phase, one_series_with_a_time_a_slice, vendors.ge])
@pytest.mark.parametrize(("phase", "lost"), [(6, slice(1, None)), (2, slice(0, 1)), (0, slice(3, 4))])
def test_a_phase_that_lacks_slices_is_left_out(study, original, tmp_path, layout, phase, lost):
    doomed = {id(image) for image in study.phases[phase][lost]}
    layout(study)
    study.series = {n: [one for one in images if id(one) not in doomed] for n, images in study.series.items()}
    inputs, (warning,) = read(study.write(tmp_path))
    times_s = np.delete(original.dce.times_s, phase)
    np.testing.assert_array_equal(inputs.dce.signal, np.delete(original.dce.signal, phase, axis=0))
    np.testing.assert_allclose(inputs.dce.times_s, times_s - times_s[0], atol=1e-3)
    assert f"is used without phase {phase + 1} of 7: a slice is missing" in warning


def test_a_lost_phase_keeps_the_true_times(study, original, tmp_path):
    del study.series[FIRST_PHASE + 3]
    inputs, (warning,) = read(study.write(tmp_path))
    np.testing.assert_array_equal(inputs.dce.times_s, np.delete(original.dce.times_s, 3))
    assert warning.endswith("a missing phase after phase 3.")


def test_a_slice_lost_in_every_phase_is_missing_in_each(study, original, tmp_path):
    for phase in study.phases:
        del phase[2]
    inputs, (warning,) = read(study.write(tmp_path))
    assert np.isnan(inputs.dce.signal[:, 2]).all()
    np.testing.assert_array_equal(inputs.dce.signal[:, 3:], original.dce.signal[:, 3:])
    assert "no data in slice 3" in warning


@pytest.mark.parametrize("merged", [False, True])
@pytest.mark.parametrize("time", ["000000", "", "115400"])
def test_flattened_times_leave_the_dce_out(study, tmp_path, merged, time):
    for phase in study.merge_phases() if merged else study.phases:
        for image in phase:
            image.AcquisitionTime = time
    inputs, (warning,) = read(study.write(tmp_path))
    assert (inputs.dce, inputs.t1_images) == (None, ())
    assert warning.endswith("was left out: its headers do not say when each phase was acquired.")


def test_an_aborted_repeat_loses_to_the_whole_series(study, original, tmp_path):
    study.add(101, study.series[DWI][:14], later_s=300)
    inputs, warnings = read(study.write(tmp_path))
    assert_same_volume(inputs.dwi[800], original.dwi[800])
    assert warnings == []
