"""Series and objects beside the ones that count. Their pixels are wrong, so that any use of them shows."""

import numpy as np
from pydicom import uid

from prostate_cad.operators.domain.own_objects import MANUFACTURER

from .study import ADC, DWI, FIRST_PHASE, HIGH_B, PD, T2W, drop, pixels, set_pixels, siemens_b

ORIGINAL_DIFFUSION = ["ORIGINAL", "PRIMARY", "DIFFUSION", "NONE"]
DIRECTIONS = [(1, 0, 0), (0, 1, 0), (0, 0, 1), (0.6, 0.8, 0), (0, 0.6, 0.8), (0.8, 0, 0.6)]


def spoilt(images):
    for image in images:
        set_pixels(image, pixels(image)[::-1] // 2)
    return images


def at_b(study, b):
    return [image for image in study.series[DWI] if siemens_b(image) == b]


def weighted(study, images, b, **values):
    """Copies that have the b-value in the public element alone."""
    made = study.copies(images, DiffusionBValue=b, **values)
    for image in made:
        image.remove_private_tags()
        drop(image, "SequenceName")
    return made


def earlier_repeats(study):
    for number, source in enumerate((T2W, DWI, ADC, HIGH_B), 101):
        spoilt(study.add(number, study.series[source], later_s=-900))


def later_t2w_of_other_kinds(study):
    t2w = study.series[T2W]
    spoilt(study.add(101, t2w, later_s=900, ScanOptions="FS"))
    spoilt(study.add(102, t2w, later_s=900, PixelSpacing=[1, 1]))
    spoilt(study.add(103, t2w, later_s=900, EchoTime=11, RepetitionTime=600))
    spoilt(study.add(104, t2w[:3], later_s=900))
    spoilt(study.add(105, t2w, later_s=900, ImageType=["DERIVED", "SECONDARY", "MPR"]))


def later_tensor_acquisition_with_its_maps(study):
    images = weighted(study, at_b(study, 50), 0, ImageType=ORIGINAL_DIFFUSION)
    for direction in DIRECTIONS:
        values = {"ImageType": ORIGINAL_DIFFUSION, "DiffusionGradientOrientation": list(direction)}
        images += weighted(study, at_b(study, 800), 800, **values)
    spoilt(study.add(101, images, later_s=200))
    spoilt(study.add(102, study.series[ADC], later_s=200))
    spoilt(
        study.add(103, study.series[ADC], later_s=200, ImageType=["DERIVED", "PRIMARY", "DIFFUSION", "FA"])
    )


def later_dwi_at_a_very_high_b(study):
    images = weighted(study, at_b(study, 50), 0) + weighted(study, at_b(study, 800), 2000)
    spoilt(study.add(101, images, later_s=200))
    spoilt(study.add(102, study.series[ADC], later_s=200))


def later_dwi_of_the_abdomen(study):
    for number, source in ((101, DWI), (102, ADC)):
        for image in spoilt(study.add(number, study.series[source], later_s=200)):
            image.ImagePositionPatient[2] = round(image.ImagePositionPatient[2] + 200, 4)


def derived_volumes_appended_to_the_dwi(study):
    """The acquisition is three equal directions."""
    top, images = at_b(study, 800), []
    for b in (50, 400, 800):
        for direction in DIRECTIONS[:3]:
            values = {"ImageType": ORIGINAL_DIFFUSION, "DiffusionGradientOrientation": list(direction)}
            images += weighted(study, at_b(study, b), b, **values)
    images += spoilt(
        weighted(study, top, 800, ImageType=ORIGINAL_DIFFUSION, DiffusionGradientOrientation=[0, 0, 0])
    )
    images += spoilt(weighted(study, top, 1000, ImageType=["DERIVED", "PRIMARY", "DIFFUSION"]))
    study.series[DWI] = images


def a_series_for_each_b_value(study):
    shells = [at_b(study, b) for b in (50, 400, 800)]
    del study.series[DWI]
    for number, images in enumerate(shells, 101):
        study.add(number, images)


def phase_frames_among_the_magnitudes(study):
    for number in (T2W, *range(FIRST_PHASE, FIRST_PHASE + len(study.phases))):
        study.series[number] += spoilt(
            study.copies(study.series[number], ImageType=["ORIGINAL", "PRIMARY", "P"])
        )


def subtractions_and_a_late_image(study):
    for number, phase in enumerate(study.phases[:6], 101):
        spoilt(study.add(number, phase, ImageType=["DERIVED", "PRIMARY", "SUB"]))
    spoilt(study.add(110, study.series[PD], later_s=900, FlipAngle=25))


def phases_stored_twice(study):
    for number, phase in enumerate(study.phases[1:4], 101):
        study.add(number, phase)


def a_test_run_of_the_dce(study):
    spoilt(study.add(101, study.phases[0], later_s=-400, SeriesDescription="test"))


def objects_that_are_not_images(study):
    for number in (T2W, DWI, ADC):
        (raw,) = study.copies(study.series[number][:1], SOPClassUID=uid.RawDataStorage)
        drop(raw, "PixelData", "Rows", "Columns", "ImagePositionPatient")
        study.series[number].insert(0, raw)
    for picture in study.add(101, study.series[HIGH_B][:4], later_s=5, SamplesPerPixel=3):
        picture.PixelData = np.zeros((picture.Rows, picture.Columns, 3), "<u2").tobytes()


def our_own_results(study):
    spoilt(study.add(101, study.series[ADC], later_s=5, Manufacturer=MANUFACTURER))


REWRITES = {
    rewrite.__name__: rewrite
    for rewrite in (
        earlier_repeats,
        later_t2w_of_other_kinds,
        later_tensor_acquisition_with_its_maps,
        later_dwi_at_a_very_high_b,
        later_dwi_of_the_abdomen,
        derived_volumes_appended_to_the_dwi,
        a_series_for_each_b_value,
        phase_frames_among_the_magnitudes,
        subtractions_and_a_late_image,
        phases_stored_twice,
        a_test_run_of_the_dce,
        objects_that_are_not_images,
        our_own_results,
    )
}
