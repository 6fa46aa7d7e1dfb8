"""The DICOM objects are valid, belong to their study, and say what they are."""

import logging
import warnings
from dataclasses import replace

import highdicom
import numpy as np
import pydicom
import pytest
from pydicom import DataElement, config

from prostate_cad.operators.domain.own_objects import is_ours
from prostate_cad.operators.domain.parameters import UNITS
from prostate_cad.operators.export.series import series_uids
from support.measured import (
    DOZEN,
    as_multiframe,
    classified,
    exported,
    only,
    partly_assessed,
    validator_errors,
)

CODES_AND_UNITS = {
    "probability": ("111047", "1"),
    "adc": ("113041", "um2/s"),
    "highb": ("113043", "[arb'U]"),
    "t2": ("113065", "ms"),
    "ktrans": ("126312", "/min"),
    "kep": ("126313", "/min"),
    "ve": ("126314", "1"),
    "augc90": ("126322", "mmol/l.s"),
}
TINY = {"t2w_pixels": 63, "gland_ml": 20}  # An odd size, so that the SEG's frames do not end on a byte.


def objects(case):
    return {path.stem: pydicom.dcmread(path) for path in sorted(case.folder.glob("*.dcm"))}


def assert_valid(case, program):
    """One overlay stands for all in dciodvfy, which takes a file at a time."""
    paths = sorted(case.folder.glob("*.dcm"))
    for path in paths:
        if not path.stem.startswith("overlay") or path.stem == "overlay-001":
            assert validator_errors(program("dciodvfy"), path) == [], path.name
    assert validator_errors(program("dcentvfy"), *paths) == []


def test_the_validators_accept_every_object_beside_its_source(written, program, tmp_path):
    case = written()
    assert_valid(case, program)
    case.inputs.t2w_images[0].save_as(tmp_path / "t2w.dcm")
    assert validator_errors(program("dcentvfy"), tmp_path / "t2w.dcm", *case.folder.glob("*.dcm")) == []


def test_the_validators_do_notice_a_fault(written, program, tmp_path):
    case = written()
    seg = pydicom.dcmread(case.folder / "segmentation.dcm")
    seg.PatientID = "another"
    del seg.SegmentationType
    seg.save_as(tmp_path / "bad.dcm")
    assert validator_errors(program("dciodvfy"), tmp_path / "bad.dcm")
    assert validator_errors(program("dcentvfy"), tmp_path / "bad.dcm", case.folder / "report.dcm")


@pytest.mark.parametrize("lesions", [(), DOZEN], ids=["none", "a dozen"])
def test_any_number_of_lesions_is_valid(lesions, program, tmp_path):
    case = exported(classified(lesions=lesions, t2w_pixels=63), tmp_path)
    assert_valid(case, program)
    seg = objects(case)["segmentation"]
    assert [s.SegmentLabel for s in seg.SegmentSequence[3:]] == [
        f"Lesion {n + 1}" for n in range(len(lesions))
    ]
    frames = seg.pixel_array.reshape(len(seg.SegmentSequence), -1)
    assert frames.sum(axis=1)[3:].tolist() == np.bincount(case.lesion_labels.array.ravel())[1:].tolist()


def test_every_object_is_marked_as_research_and_lies_in_the_study(written):
    case = written()
    source = case.inputs.t2w_images[0]
    assert not is_ours(source)
    found = objects(case).values()
    for dataset in found:
        assert is_ours(dataset)
        assert dataset.SeriesDescription.startswith("RESEARCH ")
        assert (dataset.StudyInstanceUID, dataset.PatientID) == (source.StudyInstanceUID, source.PatientID)
        assert dataset.get("FrameOfReferenceUID") in (None, source.FrameOfReferenceUID)
        assert dataset.file_meta.MediaStorageSOPInstanceUID == dataset.SOPInstanceUID
        assert dataset.SeriesInstanceUID in series_uids(case.key)
    assert len({dataset.SOPInstanceUID for dataset in found}) == len(found)


@pytest.mark.parametrize("name", ["segmentation", "probability"])
def test_every_frame_has_the_geometry_of_the_image_that_it_names(written, name):
    case = written("transposed and tilted")
    sources = {image.SOPInstanceUID: image for image in case.inputs.t2w_images}
    dataset = objects(case)[name]
    shared = dataset.SharedFunctionalGroupsSequence[0]
    assert dataset.NumberOfFrames == len(sources) * len(dataset.get("SegmentSequence", [None]))
    for frame in dataset.PerFrameFunctionalGroupsSequence:
        source = sources[frame.DerivationImageSequence[0].SourceImageSequence[0].ReferencedSOPInstanceUID]
        for holder, keyword in (
            (frame.PlanePositionSequence, "ImagePositionPatient"),
            (shared.PlaneOrientationSequence, "ImageOrientationPatient"),
            (shared.PixelMeasuresSequence, "PixelSpacing"),
        ):
            np.testing.assert_allclose(holder[0][keyword].value, source[keyword].value, atol=1e-5)


def test_each_parameter_has_its_code_and_unit(program, tmp_path):
    case = classified(**TINY)
    adc = case.maps["adc"]
    failed = replace(adc, volume=adc.volume.with_array(adc.volume.array * np.nan))
    maps = dict.fromkeys(UNITS, adc) | {"kep": failed}
    case = exported(replace(case, maps=maps), tmp_path, **only("probability_map", "parameter_maps"))
    assert_valid(case, program)
    found = {}
    for name, dataset in objects(case).items():
        (mapping,) = dataset.SharedFunctionalGroupsSequence[0].RealWorldValueMappingSequence
        quantity = mapping.QuantityDefinitionSequence[0].ConceptCodeSequence[0]
        found[name] = (quantity.CodeValue, mapping.MeasurementUnitsCodeSequence[0].CodeValue)
        assert dataset.pixel_array.dtype == np.float32
        assert np.isfinite(dataset.pixel_array).all()
        assert (dataset.pixel_array == dataset.FloatPixelPaddingValue).all() == (name == "kep")
    assert found == CODES_AND_UNITS


def test_a_repeat_gives_the_same_uids_and_another_key_none_of_them(tmp_path):
    def uids(case, name):
        datasets = objects(exported(case, tmp_path / name)).values()
        return [e.value for d in datasets for e in d.iterall() if e.VR == "UI"], {
            d.SOPInstanceUID for d in datasets
        }

    case = classified(**TINY)
    first, instances = uids(case, "first")
    repeat = replace(case, request=replace(case.request, replaces=tuple(series_uids(case.key))))
    assert uids(repeat, "repeat")[0] == first
    assert not uids(replace(case, key="another"), "other")[1] & instances


def test_newer_results_name_those_that_they_replace(program, tmp_path):
    case = classified(**TINY)
    case = exported(replace(case, request=replace(case.request, replaces=("2.25.7", "2.25.8"))), tmp_path)
    assert_valid(case, program)
    for dataset in objects(case).values():
        assert [related.SeriesInstanceUID for related in dataset.RelatedSeriesSequence] == [
            "2.25.7",
            "2.25.8",
        ]
        assert dataset.SeriesDescription.endswith("(revised)")
    assert "replace the earlier" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("count", [1, 3])
def test_a_multiframe_source_is_named_frame_by_frame(count, program, tmp_path):
    case = exported(as_multiframe(classified(**TINY), count), tmp_path)
    assert_valid(case, program)
    for frame in objects(case)["segmentation"].PerFrameFunctionalGroupsSequence:
        index = round(case.gland.grid.to_index(frame.PlanePositionSequence[0].ImagePositionPatient)[0])
        at, number = case.inputs.t2w_frames[index]
        link = frame.DerivationImageSequence[0].SourceImageSequence[0]
        assert link.ReferencedSOPClassUID == pydicom.uid.EnhancedMRImageStorage
        assert link.ReferencedSOPInstanceUID == case.inputs.t2w_images[at].SOPInstanceUID
        assert link.ReferencedFrameNumber == number + 1


ABSENT = (
    *("PatientName", "PatientID", "PatientBirthDate", "PatientSex", "StudyDate", "StudyTime", "StudyID"),
    *("AccessionNumber", "ReferringPhysicianName", "FrameOfReferenceUID", "InstanceNumber", "SliceThickness"),
)
MALFORMED = {
    "PatientName": "Secret Name",
    "PatientSex": "MALE",
    "PatientBirthDate": "1950-13-45",
    "StudyTime": "noon",
    "PatientAge": "63",
    "PatientIdentityRemoved": "YES",
    "LossyImageCompression": "01",
}


@pytest.mark.parametrize("changes", [dict.fromkeys(ABSENT), MALFORMED], ids=["absent", "malformed"])
def test_what_anonymisers_leave_gives_valid_objects_and_no_log(changes, program, tmp_path, caplog):
    case = classified(**TINY)
    for image in case.inputs.t2w_images:
        for keyword, value in changes.items():
            image.pop(keyword, None)
            if value:
                vr = pydicom.datadict.dictionary_VR(keyword)
                image.add(DataElement(keyword, vr, value, validation_mode=config.IGNORE))
    with caplog.at_level(logging.WARNING), warnings.catch_warnings(action="error"):
        case = exported(case, tmp_path)
    assert caplog.text == ""
    assert_valid(case, program)


@pytest.mark.parametrize(
    ("character_set", "name"),
    [
        ("ISO_IR 100", "Müller^Jörg"),
        ("ISO_IR 144", "Иванов^Пётр"),
        (["", "ISO 2022 IR 87"], "Yamada^Tarou=山田^太郎=やまだ^たろう"),
        ("GB18030", "Wang^XiaoDong=王^小东"),
    ],
)
def test_the_name_is_kept_byte_for_byte_in_the_character_set_of_the_study(character_set, name, tmp_path):
    case = classified(**TINY).noted("A warning about 10⁻³ mm²/s – and 5°.")
    image = case.inputs.t2w_images[0]
    image.SpecificCharacterSet, image.PatientName = character_set, name
    image.save_as(tmp_path / "t2w")
    stored = pydicom.dcmread(tmp_path / "t2w").get_item("PatientName").value
    images = (pydicom.dcmread(tmp_path / "t2w"), *case.inputs.t2w_images[1:])
    case = exported(replace(case, inputs=replace(case.inputs, t2w_images=images)), tmp_path)
    for dataset in objects(case).values():
        assert dataset.get_item("PatientName").value == stored
        assert dataset.PatientName == name
    texts = [e.value for e in objects(case)["measurements"].iterall() if e.keyword == "TextValue"]
    assert "A warning about 10^-3 mm2/s - and 5 deg." in texts


def test_the_declared_padding_is_just_what_was_not_assessed(tmp_path):
    case = partly_assessed(classified(**TINY))
    benign = case.probability.with_array(case.probability.array * 0)
    case = exported(replace(case, probability=benign), tmp_path, **only("probability_map"))
    dataset = objects(case)["probability"]
    values = dataset.pixel_array
    padding = (values >= dataset.FloatPixelPaddingValue) & (values <= dataset.FloatPixelPaddingRangeLimit)
    assert np.array_equal(padding, np.isnan(benign.array))
    assert np.array_equal(values == -1, padding & case.gland.array)


def test_highdicom_finds_each_segment_by_its_source_images(written):
    case = written("feet first")
    seg = highdicom.seg.segread(case.folder / "segmentation.dcm")
    uids = [image.SOPInstanceUID for image in case.inputs.t2w_images]
    masks = seg.get_pixels_by_source_instance(uids, segment_numbers=[4, 5]).astype(bool)
    assert np.array_equal(masks[..., 0], case.lesion_labels.array == 1)
    assert np.array_equal(masks[..., 1], case.gland.array & np.isnan(case.probability.array))
