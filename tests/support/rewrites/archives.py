"""What archives, anonymisers and export tools do to a study."""

import random
import shutil
import subprocess

import numpy as np
from pydicom import Dataset, dcmread, dcmwrite, uid

from .study import ADC, DWI, FIRST_PHASE, HIGH_B, T2W, drop, new_uid, pixels, seconds, set_pixels, set_seconds


def _each_file(study, change):
    def after(folder):
        for path in folder.glob("*/*.dcm"):
            change(path)
        return folder

    study.after_writing = after


def _encoded(syntax):
    def rewrite(study):
        for image in study.images:
            if syntax.is_compressed:
                image.compress(syntax, generate_instance_uid=False)
            else:
                image.file_meta.TransferSyntaxUID = syntax

    return rewrite


def _by_dcmtk(*command):
    return lambda study: _each_file(study, lambda path: subprocess.run([*command, path, path], check=True))


def no_preamble_or_meta(study):
    def strip(path):
        dcmwrite(path, Dataset(dict(dcmread(path).items())), implicit_vr=True, little_endian=True)

    _each_file(study, strip)


def one_flat_folder_with_strays(study):
    def flatten(folder):
        paths = sorted(folder.glob("*/*.dcm"))
        directory = dcmread(paths[0])
        directory.clear()
        directory.file_meta.MediaStorageSOPClassUID = uid.MediaStorageDirectoryStorage
        directory.FileSetID, directory.DirectoryRecordSequence = "STUDY", []
        directory.save_as(folder / "DICOMDIR")
        random.Random(0).shuffle(paths)
        for number, path in enumerate(paths):
            path.rename(folder / f"IM{number:06}")
        (folder / "README.TXT").write_text("Not DICOM.\n" * 100)
        (folder / "._IM000001").write_bytes(b"\0\5\26\7" + bytes(4092))
        (folder / "empty").touch()
        (folder / "loop").symlink_to(folder)
        (folder / "dangling").symlink_to(folder / "nothing")
        return folder

    study.after_writing = flatten


def zipped(study):
    def pack(folder):
        return folder.with_name(shutil.make_archive(f"{folder} é", "zip", folder).rpartition("/")[2])

    study.after_writing = pack


def zipped_and_unpacked_side_by_side(study):
    def pack(folder):
        shutil.move(shutil.make_archive(f"{folder}-copy", "zip", folder), folder / "STUDY.ZIP")
        return folder

    study.after_writing = pack


def _named(character_set, name, description):
    def rewrite(study):
        for image in study.images:
            image.SpecificCharacterSet = character_set
            image.PatientName, image.StudyDescription, image.SeriesDescription = (
                name,
                description,
                description,
            )
            drop(image, "BodyPartExamined")

    return rewrite


def anonymised(study):
    for images in study.series.values():
        space = new_uid()
        for image in images:
            image.remove_private_tags()
            image.PatientName = image.PatientID = ""
            image.FrameOfReferenceUID = space
            drop(
                image,
                "PatientBirthDate",
                "PatientSex",
                "AccessionNumber",
                "StudyID",
                "StudyTime",
                "StudyDate",
            )
            drop(
                image,
                "SeriesDescription",
                "StudyDescription",
                "ProtocolName",
                "BodyPartExamined",
                "SeriesNumber",
            )
            drop(image, "RequestedProcedureDescription", "PerformedProcedureStepDescription", "Manufacturer")
            drop(image, "InstanceNumber", "AcquisitionNumber", "AcquisitionDate", "SpacingBetweenSlices")


def misleading_descriptions(study):
    wrong = {
        T2W: "ADC sag",
        DWI: "t2_tse_tra",
        ADC: "dyn Ktrans",
        HIGH_B: "ADC",
        FIRST_PHASE + 1: "t2_tse_tra",
    }
    for number, images in study.series.items():
        for image in images:
            image.SeriesDescription = image.ProtocolName = wrong.get(number, "t2_tse_tra")


def _turned(position, *, flip_rows=False, flip_columns=False, transpose=False):
    """The same points of the patient, stored in another order."""

    def rewrite(study):
        for image in study.images:
            array, corner = pixels(image), np.array(image.ImagePositionPatient, float)
            along, down = np.reshape(np.array(image.ImageOrientationPatient, float), (2, 3))
            if flip_rows:
                array, corner, down = (
                    array[::-1],
                    corner + down * image.PixelSpacing[0] * (image.Rows - 1),
                    -down,
                )
            if flip_columns:
                corner = corner + along * image.PixelSpacing[1] * (image.Columns - 1)
                array, along = array[:, ::-1], -along
            if transpose:
                array, along, down = array.T, down, along
            set_pixels(image, array)
            image.ImagePositionPatient = corner.round(6).tolist()
            image.ImageOrientationPatient = np.append(along, down).round(9).tolist()
            image.PatientPosition = position

    return rewrite


def reversed_slice_order(study):
    for images in study.series.values():
        images.reverse()
        for number, image in enumerate(images, 1):
            image.InstanceNumber = number
            image.SliceLocation = -image.SliceLocation


def non_square_pixels(study):
    """Each row of the T2w becomes two."""
    for image in study.series[T2W]:
        row_mm, column_mm = image.PixelSpacing
        down = np.array(image.ImageOrientationPatient[3:], float)
        image.ImagePositionPatient = (
            (np.array(image.ImagePositionPatient) - down * row_mm / 4).round(6).tolist()
        )
        image.PixelSpacing = [row_mm / 2, column_mm]
        set_pixels(image, pixels(image).repeat(2, axis=0))


def slices_stored_twice(study):
    """Under the same UID, and under a new one."""
    for number in (T2W, DWI, ADC, FIRST_PHASE + 2):
        images = study.series[number]
        images += [images[1], *study.copies(images[2:4])]


def one_uid_for_every_image(study):
    for image in study.series[DWI] + study.series[ADC]:
        image.SOPInstanceUID = "1.2.3"


def dce_as_one_series_with_a_time_a_slice(study):
    for phase in study.merge_phases():
        for place, image in enumerate(phase):
            set_seconds(image, seconds(image) + 0.1 * (place * 7 % len(phase)))
            image.InstanceNumber = 1


def across_midnight(study):
    midnight = seconds(study.phases[3][0]) - 1
    for image in study.images:
        set_seconds(image, seconds(image) - midnight)


REWRITES = {
    "implicit_vr": _encoded(uid.ImplicitVRLittleEndian),
    "deflated": _encoded(uid.DeflatedExplicitVRLittleEndian),
    "rle": _encoded(uid.RLELossless),
    "jpeg_2000": _encoded(uid.JPEG2000Lossless),
    "jpeg_ls": _encoded(uid.JPEGLSLossless),
    "jpeg_lossless": _by_dcmtk("dcmcjpeg"),
    "big_endian": _by_dcmtk("dcmconv", "+tb"),
    "latin_1": _named("ISO_IR 100", "Müller^Jürgen", "RM de próstata"),
    "cyrillic": _named("ISO_IR 144", "Иванов^Пётр", "МРТ простаты"),
    "japanese": _named(["", "ISO 2022 IR 87"], "Yamada^Tarou=山田^太郎", "前立腺"),
    "feet_first": _turned("FFS", flip_columns=True),
    "prone": _turned("HFP", flip_rows=True, flip_columns=True),
    "transposed": _turned("HFDR", transpose=True),
} | {
    rewrite.__name__: rewrite
    for rewrite in (
        no_preamble_or_meta,
        one_flat_folder_with_strays,
        zipped,
        zipped_and_unpacked_side_by_side,
        anonymised,
        misleading_descriptions,
        reversed_slice_order,
        non_square_pixels,
        slices_stored_twice,
        one_uid_for_every_image,
        dce_as_one_series_with_a_time_a_slice,
        across_midnight,
    )
}
