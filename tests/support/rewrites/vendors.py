"""The Siemens study as other scanners would have written it."""

import random
import struct

import numpy as np
from highdicom.legacy import LegacyConvertedEnhancedMRImage
from pydicom import Dataset, uid

from .study import (
    ADC,
    DWI,
    FIRST_PHASE,
    HIGH_B,
    T2W,
    drop,
    new_uid,
    pixels,
    seconds,
    set_pixels,
    set_seconds,
    siemens_b,
)


def _rebadged(study, manufacturer):
    """Without anything that only Siemens writes. Gives the diffusion images with their b-values."""
    weighted = [(image, siemens_b(image)) for image in study.series[DWI] + study.series[HIGH_B]]
    for image in study.images:
        image.remove_private_tags()
        image.Manufacturer, image.ImageType = manufacturer, ["ORIGINAL", "PRIMARY", "OTHER"]
        drop(image, "SequenceName")
    for image in study.series[ADC]:
        image.ImageType = ["DERIVED", "SECONDARY", "ADC"]
    return weighted


def _private(image, group, creator, element, vr, value):
    image.private_block(group, creator, create=True).add_new(element, vr, value)


def ge(study):
    for image, b in _rebadged(study, "GE MEDICAL SYSTEMS"):
        image.ScanningSequence, image.DiffusionBValue = ["EP", "SE"], 0
        _private(image, 0x43, "GEMS_PARM_01", 0x39, "UN", f"{10**9 + b}\\8\\0\\0".encode())
    for image in study.series[HIGH_B]:
        image.SeriesDescription = "DW_Synthetic: Ax DWI"
    for image in study.series[T2W]:
        _private(image, 0x43, "GEMS_PARM_01", 0x39, "IS", [600, 0, 0, 0])
    for image in study.series[ADC]:
        image.SeriesDescription = "ADC (10^-3 mm²/s)"
    exponential = study.add(651, study.series[ADC], ImageType=["DERIVED", "SECONDARY", "EADC"], later_s=1)
    for image in exponential:
        set_pixels(image, 1000 * np.exp(pixels(image) * -8e-4))
    phases = study.merge_phases()
    start = seconds(phases[0][0])
    for number, phase in enumerate(phases, 1):
        for image in phase:
            image.TriggerTime, image.TemporalPositionIdentifier = (
                round((seconds(image) - start) * 1000),
                number,
            )
            set_seconds(image, start)


def philips(study):
    """A gain for each image, random instance numbers, and the ADC in 10⁻³ mm²/s."""
    chance = random.Random(0)
    for image, b in _rebadged(study, "Philips Medical Systems"):
        image.ScanningSequence = "SE"
        _private(image, 0x2001, "Philips Imaging DD 001", 0x03, "UN", struct.pack("<f", b))
    phases = study.merge_phases()
    start = seconds(phases[0][0])
    for number, phase in enumerate(phases, 1):
        for image in phase:
            image.TemporalPositionIdentifier = number
            _private(image, 0x2005, "Philips MR Imaging DD 001", 0xA0, "FL", seconds(image) - start)
            set_seconds(image, start)
    for number, images in study.series.items():
        for image in images:
            gain = chance.choice([1, 2, 4])
            set_pixels(image, pixels(image) * gain)
            image.InstanceNumber, image.RescaleIntercept = chance.randrange(10_000), 0
            image.RescaleSlope = 1e-3 / gain if number == ADC else chance.choice([1.25, 1.75])
            _private(image, 0x2005, "Philips MR Imaging DD 001", 0x0E, "FL", gain)
            if number == ADC:
                image.ImageType = ["ORIGINAL", "PRIMARY", "ADC_UNSPECIFIED", "ADC", "UNSPECIFIED"]
                image.RescaleType = "10^-3 mm^2/s"


def canon(study):
    for image, b in _rebadged(study, "CANON_MEC"):
        image.ScanningSequence, image.DiffusionBValue = "SE", b


def uih(study):
    for image, b in _rebadged(study, "UIH"):
        _private(image, 0x65, "Image Private Header", 0x09, "FD", b)


def siemens_private_block_moved(study):
    """Another creator has taken the usual place, and keeps another number there."""
    for image, b in _rebadged(study, "SIEMENS"):
        _private(image, 0x19, "SOME ARCHIVE", 0x0C, "IS", 7)
        _private(image, 0x19, "SIEMENS MR HEADER", 0x0C, "IS", b)


def siemens_csa_header_only(study):
    for image, b in _rebadged(study, "SIEMENS"):
        element = struct.pack("<64si4s3i", b"B_value", 1, b"IS", 6, 1, 77)
        item = struct.pack("<4i8s", 8, 8, 77, 8, str(b).encode().ljust(7))
        _private(
            image,
            0x29,
            "SIEMENS CSA HEADER",
            0x10,
            "OB",
            b"SV10\4\3\2\1" + struct.pack("<2I", 1, 77) + element + item,
        )


def adc_with_a_tiny_slope(study):
    for image in study.series[ADC]:
        image.RescaleSlope, image.RescaleIntercept, image.RescaleType = "1e-12", 0, "m2/s"


def item(**values):
    made = Dataset()
    made.update(values)
    return [made]


def _groups(image):
    groups = item(
        PlanePositionSequence=item(ImagePositionPatient=image.ImagePositionPatient),
        FrameContentSequence=item(FrameAcquisitionDateTime=image.AcquisitionDate + image.AcquisitionTime),
        MRImageFrameTypeSequence=item(FrameType=list(image.ImageType[:4]), ComplexImageComponent="MAGNITUDE"),
        MREchoSequence=item(EffectiveEchoTime=float(image.EchoTime)),
        PixelValueTransformationSequence=item(RescaleSlope=image.RescaleSlope, RescaleIntercept=0),
    )[0]
    if 0x0019100C in image:
        groups.MRDiffusionSequence = item(
            DiffusionBValue=siemens_b(image), DiffusionDirectionality="ISOTROPIC"
        )
    return groups


def multi_frame(images):
    """One enhanced object, its frames shuffled and each with a slope of its own."""
    images = random.Random(0).sample(images, len(images))
    for place, image in enumerate(images):
        set_pixels(image, pixels(image) * (1 + place % 2))
        image.RescaleSlope = 1 / (1 + place % 2)
    made = images[0]
    made.PerFrameFunctionalGroupsSequence = [_groups(image) for image in images]
    made.SharedFunctionalGroupsSequence = item(
        PlaneOrientationSequence=item(ImageOrientationPatient=made.ImageOrientationPatient),
        PixelMeasuresSequence=item(PixelSpacing=made.PixelSpacing, SliceThickness=made.SliceThickness),
        MRTimingAndRelatedParametersSequence=item(
            RepetitionTime=made.RepetitionTime, FlipAngle=made.FlipAngle
        ),
    )
    made.SOPClassUID = made.file_meta.MediaStorageSOPClassUID = uid.EnhancedMRImageStorage
    made.NumberOfFrames, made.PixelData = len(images), b"".join(image.PixelData for image in images)
    made.EchoPulseSequence = "GRADIENT" if made.ScanningSequence != "SE" else "SPIN"
    made.EchoPlanarPulseSequence = "YES" if made.ScanningSequence == "EP" else "NO"
    made.remove_private_tags()
    drop(
        made,
        "ImagePositionPatient",
        "ImageOrientationPatient",
        "PixelSpacing",
        "SliceThickness",
        "RescaleSlope",
    )
    drop(
        made, "RepetitionTime", "EchoTime", "FlipAngle", "AcquisitionTime", "ScanningSequence", "SequenceName"
    )
    return made


def enhanced_with_an_object_a_series(study):
    study.merge_phases()
    study.series = {number: [multi_frame(images)] for number, images in study.series.items()}


def enhanced_with_an_object_a_volume(study):
    phases, dwi = study.merge_phases(), study.series[DWI]
    volumes = {number: [images] for number, images in study.series.items()} | {
        FIRST_PHASE: phases,
        DWI: [[image for image in dwi if siemens_b(image) == b] for b in (800, 50, 400)],
    }
    study.series = {number: [multi_frame(images) for images in own] for number, own in volumes.items()}


def legacy_converted(study):
    study.merge_phases()
    for number, images in study.series.items():
        names = images[0].SeriesInstanceUID, number, new_uid(), 1
        study.series[number] = [LegacyConvertedEnhancedMRImage(images, *names)]


REWRITES = {
    rewrite.__name__: rewrite
    for rewrite in (
        ge,
        philips,
        canon,
        uih,
        siemens_private_block_moved,
        siemens_csa_header_only,
        adc_with_a_tiny_slope,
        enhanced_with_an_object_a_series,
        enhanced_with_an_object_a_volume,
        legacy_converted,
    )
}
