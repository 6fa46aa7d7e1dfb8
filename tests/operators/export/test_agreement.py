"""Every output, read by an outside program where there is one, puts the same lesion on the patient's left."""

import json
import re
import subprocess

import nibabel
import numpy as np
import pydicom
import pytest

from prostate_cad.operators.domain.volume import Volume
from support.measured import (
    LEFT_LESION_LPS_MM,
    POSTURES,
    centre_lps_mm,
    filled,
    hot,
    itk_volume,
    pdf_picture,
    pdf_text,
)

pytestmark = pytest.mark.parametrize("posture", POSTURES)
ON_THE_LEFT = pytest.approx(LEFT_LESION_LPS_MM, abs=0.5)


def assert_same_voxels_in_the_same_place(read, truth):
    read, truth = read.upright(), truth.upright()
    assert read.grid.matches(truth.grid)
    np.testing.assert_array_equal(read.array, truth.array)


def test_dcmqi_reads_the_segments_back(written, posture, program, tmp_path):
    case = written(posture)
    command = ["--inputDICOM", case.folder / "segmentation.dcm", "--outputDirectory", tmp_path, "-p", "seg"]
    subprocess.run([program("segimage2itkimage"), *command], check=True, capture_output=True)
    groups = json.loads((tmp_path / "seg-meta.json").read_text())["segmentAttributes"]
    truth = {
        "Prostate gland": case.gland.array,
        "Peripheral zone (estimated)": case.zones.array == 1,
        "Central gland (estimated)": case.zones.array == 2,
        "Lesion 1": case.lesion_labels.array == 1,
        "Not assessed": case.gland.array & np.isnan(case.probability.array),
    }
    read = {}
    for number, (segment,) in enumerate(groups, 1):
        labels = itk_volume(tmp_path / f"seg-{number}.nrrd")
        read[segment["SegmentLabel"]] = labels.with_array(labels.array > 0)
    assert list(read) == list(truth)
    for label, mask in read.items():
        assert_same_voxels_in_the_same_place(mask, case.gland.with_array(truth[label]))
    assert centre_lps_mm(read["Lesion 1"]) == ON_THE_LEFT
    assert read["Lesion 1"].volume_ml == pytest.approx(case.findings.lesions[0].volume_ml, abs=0.001)


def test_dcmqi_reads_the_maps_back(written, posture, program, tmp_path):
    case = written(posture)

    def read(name):
        command = ["--inputDICOM", case.folder / f"{name}.dcm", "--outputDirectory", tmp_path, "-n", name]
        subprocess.run([program("paramap2itkimage"), *command], check=True, capture_output=True)
        return itk_volume(tmp_path / f"{name}-pmap.nrrd")

    probability = read("probability")
    padded = np.where(np.isnan(case.probability.array), -1.0 * case.gland.array, case.probability.array)
    assert_same_voxels_in_the_same_place(probability, case.probability.with_array(padded))
    assert centre_lps_mm(probability.with_array(probability.array > 0.5)) == ON_THE_LEFT
    adc = read("adc")
    np.testing.assert_allclose(adc.array, case.maps["adc"].volume.resampled(adc.grid).array, atol=0.5)
    assert np.isfinite(adc.resampled(case.gland.grid).array[case.gland.array]).all()


def test_dcmqi_reads_the_measurements_back(written, posture, program, tmp_path):
    case = written(posture)
    command = ["--inputDICOM", case.folder / "measurements.dcm", "--outputMetadata", tmp_path / "sr.json"]
    subprocess.run([program("tid1500reader"), *command], check=True, capture_output=True)
    report = json.loads((tmp_path / "sr.json").read_text())
    seg = pydicom.dcmread(case.folder / "segmentation.dcm")
    groups, values = {}, {}
    for group in report["Measurements"]:
        segment = seg.SegmentSequence[group["ReferencedSegment"] - 1]
        assert group["segmentationSOPInstanceUID"] == seg.SOPInstanceUID
        assert group["TrackingIdentifier"] == segment.SegmentLabel
        assert group["TrackingUniqueIdentifier"] == segment.TrackingUID
        groups[segment.SegmentLabel] = group
        for entry in group["measurementItems"]:
            name = entry.get("derivationModifier", entry["quantity"])["CodeMeaning"]
            values[segment.SegmentLabel, name] = float(entry["value"]), entry["units"]["CodeValue"]
    findings, lesion = case.findings, case.findings.lesions[0]
    assert report["VerificationFlag"] == "UNVERIFIED"
    assert groups["Lesion 1"]["Laterality"]["CodeValue"] == "7771000"  # SNOMED CT's "Left".
    assert values["Prostate gland", "Volume"] == (pytest.approx(findings.gland_volume_ml, abs=0.006), "mL")
    assert values["Prostate gland", "Width"] == (findings.gland_diameters_mm.transverse, "mm")
    assert values["Not assessed", "Volume"] == (findings.not_assessed_ml, "mL")
    assert values["Lesion 1", "Volume"] == (lesion.volume_ml, "mL")
    assert values["Lesion 1", "Long axis"] == (lesion.longest_axial_mm, "mm")
    assert values["Lesion 1", "Score"] == (lesion.score, "1")
    assert values["Lesion 1", "Mean"] == (lesion.adc_mean_um2_s, "um2/s")
    assert values["Lesion 1", "10th percentile"] == (lesion.adc_p10_um2_s, "um2/s")


def test_the_contours_fill_to_the_segments(written, posture):
    case = written(posture)
    structures = pydicom.dcmread(case.folder / "structures.dcm")
    planes = {image.SOPInstanceUID: at for at, image in enumerate(case.inputs.t2w_images)}
    masks = {}
    for region, drawn in zip(structures.StructureSetROISequence, structures.ROIContourSequence, strict=True):
        polygons = [np.reshape(contour.ContourData, (-1, 3)) for contour in drawn.ContourSequence]
        named = [planes[c.ContourImageSequence[0].ReferencedSOPInstanceUID] for c in drawn.ContourSequence]
        assert named == [round(case.gland.grid.to_index(polygon[0])[0]) for polygon in polygons]
        masks[region.ROIName] = case.gland.with_array(filled(polygons, case.gland.grid))
        assert region.ROIVolume == pytest.approx(masks[region.ROIName].volume_ml, abs=0.001)
    assert structures.ApprovalStatus == "UNAPPROVED"
    assert np.array_equal(masks["Prostate gland"].array, case.gland.array)
    assert np.array_equal(masks["Lesion 1"].array, case.lesion_labels.array == 1)
    assert centre_lps_mm(masks["Lesion 1"]) == ON_THE_LEFT


def test_the_overlay_shows_it_on_the_right_of_the_picture_in_the_plane_of_the_t2w(written, posture):
    case = written(posture)
    sources = {image.SOPInstanceUID: image for image in case.inputs.t2w_images}
    coloured = []
    for path in case.folder.glob("overlay-*.dcm"):
        image = pydicom.dcmread(path)
        source = sources.pop(image.SourceImageSequence[0].ReferencedSOPInstanceUID)
        corner, axes = np.array(image.ImagePositionPatient), np.reshape(image.ImageOrientationPatient, (2, 3))
        assert (corner - source.ImagePositionPatient) @ np.cross(*axes) == pytest.approx(0, abs=1e-3)
        assert (image.InstanceNumber, image.FrameOfReferenceUID) == (
            source.InstanceNumber,
            source.FrameOfReferenceUID,
        )
        assert axes[0, 0] > 0.9 < axes[1, 1]
        rows, columns = np.nonzero(hot(image.pixel_array[100:450, :450]))  # Clear of the legend.
        assert (columns > 256).all()
        coloured += list(corner + np.column_stack([columns, rows + 100]) * image.PixelSpacing[::-1] @ axes)
    assert not sources
    assert np.mean(coloured, axis=0) == pytest.approx(case.findings.lesions[0].center_lps_mm, abs=0.25)


def test_the_report_says_left_and_shows_left(written, posture, program):
    case = written(posture)
    path, lesion = case.folder / "report.pdf", case.findings.lesions[0]
    text = pdf_text(program, path)
    assert re.search(rf"1 +0.90 +left +peripheral +L mid PZpl +{lesion.volume_ml:.2f} mL", text)
    assert f"{case.findings.gland_volume_ml:.1f} mL" in text

    points = pdf_picture(program, path, dpi=72)
    panel = hot(points[245:380, 432:563])  # The probability, last in the lesion's strip.
    assert panel.sum() > 200
    assert np.nonzero(panel)[1].min() > panel.shape[1] / 2
    red, _, blue = np.moveaxis(points[110:205, 369:473], -1, 0)  # The diagram of the mid-gland.
    assert np.nonzero(red - blue > 90)[1].min() > 52

    wrapped = pydicom.dcmread(case.folder / "report.dcm")
    assert wrapped.EncapsulatedDocument[: wrapped.EncapsulatedDocumentLength] == path.read_bytes()


def test_the_nifti_files_put_it_at_negative_x_since_they_are_ras(written, posture):
    case = written(posture)
    lesions = nibabel.load(case.folder / "lesions.nii.gz")
    ras_mm = nibabel.affines.apply_affine(lesions.affine, np.argwhere(lesions.get_fdata() == 1).mean(axis=0))
    assert ras_mm * [-1, -1, 1] == ON_THE_LEFT
    probability = nibabel.load(case.folder / "probability.nii.gz").get_fdata(dtype=np.float32).T
    assessed = itk_volume(case.folder / "assessed.nii.gz")
    assert_same_voxels_in_the_same_place(Volume(probability, assessed.grid), case.probability)
    assert np.array_equal(assessed.array, np.isfinite(probability))
