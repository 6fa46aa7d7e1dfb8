import highdicom as hd
import numpy as np
import pytest
import SimpleITK as sitk
from pydicom import dcmread
from pydicom.sr.coding import Code

from prostate_cad.operators.domain.errors import DataError, NotApplicableError, UsageError
from prostate_cad.operators.domain.volume import Volume
from prostate_cad.operators.select.choose import choose
from prostate_cad.operators.select.options import SelectOptions
from support.reading import assert_same_volume, load, read
from support.rewrites import extras, vendors
from support.rewrites.study import ADC, DWI, FIRST_PHASE, HIGH_B, PD, T2W, drop, new_uid, pixels, set_pixels


def numbers(selection):
    return {role: [one.first.series_number for one in c.series] for role, c in selection.choices.items()}


def unnamed(study, **values):
    for image in study.images:
        drop(image, "StudyDescription", "RequestedProcedureDescription", "PerformedProcedureStepDescription")
        image.update({"BodyPartExamined": "PELVIS"} | values)


@pytest.mark.parametrize(
    ("name", "t2w", "dwi", "reference", "high_b"),
    [
        ("ProstateX-0000", 4, 6, 9, 1000),
        ("ProstateX-0001", 10, 7, 11, 1000),
        ("ProstateX-0015", 4, 6, 9, 1400),
    ],
)
def test_real_studies(real_study, name, t2w, dwi, reference, high_b):
    folder = real_study(name)
    assert numbers(choose(load(folder))) == {
        "t2w": [t2w],
        "dwi": [dwi],
        "adc": [dwi + 1],
        "highb": [dwi + 2],
        "t1": [reference],
        "dce": list(range(reference + 1, reference + 46)),
    }
    inputs, warnings = read(folder)
    assert (list(inputs.dwi), inputs.high_b.b_s_mm2, warnings) == ([50, 400, 800], high_b, [])
    last_phase = Volume(inputs.dce.signal[-1], inputs.dce.grid)
    for number, volume in {
        t2w: inputs.t2w,
        dwi + 1: inputs.ready_maps["adc"].volume,
        reference + 45: last_phase,
    }.items():
        (series,) = folder.glob(f"{number}.*")
        expected = sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(series)))
        assert_same_volume(volume, Volume.from_sitk(expected))
    positions = [inputs.t2w_images[index].ImagePositionPatient for index, _ in inputs.t2w_frames]
    np.testing.assert_allclose(
        inputs.t2w.grid.to_lps_mm([(k, 0, 0) for k in range(19)]), positions, atol=0.01
    )


def test_frames_of_an_enhanced_t2w_are_traced_to_their_slices(study, tmp_path):
    vendors.enhanced_with_an_object_a_series(study)
    inputs, _ = read(study.write(tmp_path))
    (header,) = inputs.t2w_images
    groups = [header.PerFrameFunctionalGroupsSequence[frame] for _, frame in inputs.t2w_frames]
    positions = [group.PlanePositionSequence[0].ImagePositionPatient for group in groups]
    np.testing.assert_allclose(inputs.t2w.grid.to_lps_mm([(k, 0, 0) for k in range(9)]), positions, atol=0.01)


def test_the_choice_needs_no_pixels_and_only_the_chosen_are_decoded(study, tmp_path, monkeypatch):
    extras.earlier_repeats(study)
    loaded, decoded = load(study.write(tmp_path)), set()
    source = type(loaded.series[0].first.source)
    decode = source.pixels
    monkeypatch.setattr(source, "pixels", lambda self: decoded.add(self.file.container.name) or decode(self))
    selection = choose(loaded)
    assert not decoded
    read(tmp_path)
    assert decoded == {str(number) for own in numbers(selection).values() for number in own}
    assert decoded.isdisjoint({"101", "102", "103", "104"})


def test_the_user_and_the_settings_override_the_choice(study, tmp_path):
    extras.earlier_repeats(study)
    for image in study.series[101]:
        image.SeriesDescription = "T2 Propeller"
    loaded = load(study.write(tmp_path))

    def chosen(options=None, **series):
        return numbers(choose(loaded, options, series))

    assert chosen(t2w="101")["t2w"] == chosen(t2w=study.series[101][0].SeriesInstanceUID)["t2w"] == [101]
    assert chosen(SelectOptions(prefer=["propeller"]))["t2w"] == [101]
    assert chosen(SelectOptions(ignore=["T2_TSE"]))["t2w"] == [101]
    for override in ({"dwi": "102"}, {"adc": "103"}):  # The rest of that acquisition follows.
        assert [chosen(**override)[role] for role in ("dwi", "adc", "highb")] == [[102], [103], [104]]
    assert chosen(dce="11-15, 16")["dce"] == [11, 12, 13, 14, 15, 16]
    assert chosen(dce="none", adc="none").keys() == {"t2w", "dwi", "highb"}
    assert "fewer than 5 like phases" in str(choose(loaded, None, {"dce": "10-11"}).refusal)
    assert "do not give two b-values" in str(choose(loaded, None, {"dwi": "8"}).refusal)
    with pytest.raises(UsageError, match="t2w=77 names no series"):
        chosen(t2w="77")


@pytest.mark.parametrize(
    ("values", "error", "reason"),
    [
        ({"BodyPartExamined": "BRAIN"}, NotApplicableError, "its body part is brain"),
        ({"StudyDescription": "MR RECTUM staging"}, NotApplicableError, "described as 'rectum'"),
        ({"PatientSex": "F"}, NotApplicableError, "female"),
        ({"Modality": "CT"}, NotApplicableError, "no MR images"),
        ({"PixelSpacing": [1, 1]}, NotApplicableError, "no T2w with a small field of view"),
    ],
)
def test_another_examination_is_skipped(study, tmp_path, values, error, reason):
    study.series = {number: study.series[number] for number in (T2W, ADC)}
    unnamed(study, **values)
    with pytest.raises(error, match=reason):
        read(study.write(tmp_path))


def test_naming_the_t2w_vouches_for_the_organ(study, tmp_path):
    unnamed(study, BodyPartExamined="LIVER")
    assert "adc" in read(study.write(tmp_path), t2w="4")[0].series


@pytest.mark.parametrize(
    ("lost", "reason"),
    [([T2W], "has no axial T2w"), ([DWI, ADC], "neither an ADC map nor DWI at two b-values")],
)
def test_a_prostate_study_without_what_is_needed_fails(study, tmp_path, lost, reason):
    for number in lost:
        del study.series[number]
    with pytest.raises(DataError, match=reason):
        read(study.write(tmp_path))


def test_localisers_and_other_planes_never_stand_in_for_the_t2w(real_study):
    selection = choose(load(real_study("ProstateX-0001")), None, {"echoes": "6,10"})
    assert str(selection.refusal) == "The study has no axial T2w."


def test_images_taken_after_the_patient_was_moved_are_not_used(study, tmp_path):
    space = new_uid()
    for image in study.series[DWI] + study.series[ADC] + study.series[HIGH_B]:
        image.FrameOfReferenceUID = space
    with pytest.raises(DataError, match="another frame of reference than the T2w"):
        read(study.write(tmp_path / "without"))
    study.add(101, study.series[T2W], later_s=-100, FrameOfReferenceUID=space)
    assert numbers(choose(load(study.write(tmp_path / "with")))).keys() == {"t2w", "dwi", "adc", "highb"}


def test_b_values_as_scanners_give_them(study, original, tmp_path):
    """Absent at b = 0, small, and different for each direction. The directions give their geometric mean."""
    images = extras.weighted(study, extras.at_b(study, 50), None) + extras.weighted(
        study, extras.at_b(study, 50), 10
    )
    for b, direction, factor in zip((995, 1000, 1005), extras.DIRECTIONS, (1, 2, 4), strict=False):
        images += extras.weighted(
            study, extras.at_b(study, 800), b, DiffusionGradientOrientation=list(direction)
        )
        for image in images[-9:]:
            set_pixels(image, pixels(image) * factor)
    study.series[DWI] = images
    inputs, warnings = read(study.write(tmp_path))
    assert (list(inputs.dwi), warnings) == ([0, 10, 1000], [])
    np.testing.assert_allclose(inputs.dwi[1000].array, 2 * original.dwi[800].array, rtol=1e-5)


@pytest.mark.parametrize("one_series", [False, True])
def test_flip_angles(study, original, tmp_path, one_series):
    reference = study.series.pop(PD)
    for number, flip in enumerate((14, 2, 8), 101):
        values = {"SeriesInstanceUID": "1.2.3"} if one_series else {}
        for image in study.add(
            number, reference, FlipAngle=flip, RepetitionTime=36, later_s=number - 100, **values
        ):
            set_pixels(image, pixels(image) * flip)
    inputs, warnings = read(study.write(tmp_path))
    assert [(one.flip_deg, one.tr_ms) for one in inputs.t1_images] == [(2, 36), (8, 36), (14, 36)]
    np.testing.assert_array_equal(inputs.t1_images[1].volume.array, 8 * original.t1_images[0].volume.array)
    np.testing.assert_array_equal(inputs.dce.signal, original.dce.signal)
    assert warnings == []


def test_of_dixon_images_the_water_is_the_dce(study, original, tmp_path):
    phases = study.phases
    for number, phase in enumerate(phases):
        for first, word in ((101, "F"), (121, "IN_PHASE")):
            extras.spoilt(study.add(first + number, phase, ImageType=["ORIGINAL", "PRIMARY", word]))
        for image in phase:
            image.ImageType = ["DERIVED", "PRIMARY", "DIXON", "WATER"]
    np.testing.assert_array_equal(read(study.write(tmp_path))[0].dce.signal, original.dce.signal)


def test_a_wide_dce_is_cropped_to_the_t2w(study, original, tmp_path):
    for image in (image for phase in study.phases for image in phase):
        set_pixels(image, np.pad(pixels(image), ((0, 100), (0, 100))))
    dce = read(study.write(tmp_path))[0].dce
    assert max(dce.grid.shape) < 150
    np.testing.assert_array_equal(dce.signal[..., :128, :128], original.dce.signal)
    np.testing.assert_allclose(dce.grid.affine, original.dce.grid.affine)


@pytest.mark.parametrize("one_series", [False, True])
def test_multi_echo_images(study, original, tmp_path, one_series):
    for number, te_ms in enumerate((120, 30, 75), 101):
        values = {"EchoTime": te_ms, "SeriesDescription": f"se_mc echo {number}"}
        values |= {"SeriesInstanceUID": "1.2.3"} if one_series else {}
        for image in study.add(number, study.series[T2W], later_s=500, **values):
            set_pixels(image, pixels(image) + te_ms)
    inputs, _ = read(study.write(tmp_path))
    assert list(inputs.echoes) == [30, 75, 120]
    np.testing.assert_array_equal(inputs.echoes[75].array, original.t2w.array + 75)
    assert_same_volume(inputs.t2w, original.t2w)


@pytest.mark.parametrize(
    ("description", "role"),
    [
        ("tfl_dyn_Ktrans", "ktrans"),
        ("Kep (1/min)", "kep"),
        ("T2 Map", "t2"),
        ("curve type", None),
        ("eADC", None),
    ],
)
def test_a_vendors_derived_series(study, tmp_path, description, role):
    values = {
        "ImageType": ["DERIVED", "SECONDARY", "PROCESSED"],
        "RescaleSlope": 0.001,
        "RescaleIntercept": 0,
    }
    images = study.add(101, study.series[FIRST_PHASE], later_s=400, SeriesDescription=description, **values)
    inputs, warnings = read(study.write(tmp_path))
    assert (inputs.ready_maps.keys() - {"adc"}, warnings) == ({role} - {None}, [])
    if role:
        assert not inputs.ready_maps[role].unit_declared
        np.testing.assert_allclose(
            inputs.ready_maps[role].volume.array[0], pixels(images[0]) / 1000, rtol=1e-6
        )


@pytest.mark.parametrize(("dtype", "slope"), [(np.float32, 1.0), (np.uint16, 0.5)])
def test_a_parametric_map_comes_in_our_unit(study, original, tmp_path, dtype, slope):
    sources = study.series[ADC]
    stored = np.stack([pixels(image) for image in sources]).astype(dtype)
    mapping = hd.pm.RealWorldValueMapping(
        "map",
        "map",
        Code("/s", "UCUM", "/s"),
        (dtype(0).item(), dtype(4095).item()),
        slope=slope,
        intercept=0,
        quantity_definition=Code("126312", "DCM", "Ktrans"),
    )
    names = dict.fromkeys(
        ("manufacturer", "manufacturer_model_name", "software_versions", "device_serial_number"), "x"
    )
    study.series[101] = [
        hd.pm.ParametricMap(
            sources, stored, new_uid(), 101, new_uid(), 1, **names,
            contains_recognizable_visual_features=False, real_world_value_mappings=[mapping],
            voi_lut_transformations=[hd.VOILUTTransformation(1, 2)],
        )
    ]  # fmt: skip
    ready = read(study.write(tmp_path))[0].ready_maps["ktrans"]
    adc = original.ready_maps["adc"].volume
    assert ready.unit_declared
    assert_same_volume(ready.volume, adc.with_array(adc.array * 60 * slope))


def test_spectroscopy_is_handed_on_whole(study, data, tmp_path):
    spectrum, t2w = dcmread(data / "spectroscopy" / "siemens_3t_phantom.dcm"), study.series[T2W][0]
    spectrum.update({key: t2w[key].value for key in ("PatientID", "StudyInstanceUID", "FrameOfReferenceUID")})
    study.series[101] = [spectrum]
    inputs, _ = read(study.write(tmp_path))
    assert [one.SpectroscopyData for one in inputs.spectroscopy] == [spectrum.SpectroscopyData]
    assert inputs.series["spectroscopy"] == (spectrum.SeriesInstanceUID,)

    path = tmp_path / "101" / "0.dcm"
    path.write_bytes(path.read_bytes()[:-100])
    inputs, warnings = read(tmp_path)
    assert "spectroscopy" not in inputs.series
    assert "spectroscopy" in warnings[-1]
