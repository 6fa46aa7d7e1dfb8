"""Random changes to the headers of a study on disk."""

import warnings
from contextlib import contextmanager, suppress
from io import BytesIO

from hypothesis import strategies as st
from pydicom import dcmread
from pydicom.dataelem import RawDataElement
from pydicom.tag import Tag

KEYWORDS = """
    SpecificCharacterSet ImageType SOPClassUID SOPInstanceUID AcquisitionTime Modality Manufacturer
    PatientID SeriesDescription BodyPartExamined ScanningSequence SequenceName SliceThickness
    RepetitionTime EchoTime MagneticFieldStrength SpacingBetweenSlices TriggerTime FlipAngle
    DiffusionBValue SeriesInstanceUID SeriesNumber AcquisitionNumber InstanceNumber ImagePositionPatient
    ImageOrientationPatient PixelSpacing FrameOfReferenceUID TemporalPositionIdentifier SamplesPerPixel
    PhotometricInterpretation NumberOfFrames Rows Columns BitsAllocated BitsStored PixelRepresentation
    RescaleIntercept RescaleSlope RescaleType PerFrameFunctionalGroupsSequence
    SharedFunctionalGroupsSequence RealWorldValueMappingSequence PixelData
"""
TAGS = [*map(Tag, KEYWORDS.split()), Tag(0x0019100C), Tag(0x00190010), Tag(0x2005100E), Tag(0x200510A0)]
NUMBERS = st.sampled_from(
    [b"0", b"1", b"-1", b"3", b"800", b"1e-300", b"1e14", b"9999", b"nan", b"inf", b"0,5", b""]
)
VALUES = st.one_of(
    st.none(),
    st.sampled_from([1, 1, 2, 3, 6])
    .flatmap(lambda n: st.lists(NUMBERS, min_size=n, max_size=n))
    .map(b"\\".join),
    st.sampled_from(
        [b"ADC", b"GR", b"EP", b"\xff\xff", b"\0\0", b"\1\0", b"0\\1\\0\\0\\0\\-1", b"235959", b"../x"]
    ),
    st.binary(max_size=8),
)


def mutations():
    """Each is a series, one of its files or all, and either an element's value or bytes at an offset."""
    element = st.tuples(st.sampled_from(TAGS), VALUES)
    overwrite = st.tuples(st.floats(0, 1), st.binary(min_size=1, max_size=4))
    return st.lists(
        st.tuples(st.integers(0, 6), st.none() | st.integers(0, 30), st.one_of(element, element, overwrite)),
        min_size=1,
        max_size=3,
    )


def _changed(data, place, value):
    if isinstance(place, float):
        at = int(place * max(data.rfind(b"\xe0\x7f\x10\x00") + 12, 0))
        return data[:at] + value + data[at + len(value) :]
    dataset = dcmread(BytesIO(data))
    old = dataset.pop(place, None)
    if value is not None:
        value += b" " * (len(value) % 2)
        dataset[place] = RawDataElement(place, old.VR if old else "UN", len(value), value, 0, False, True)
    stream = BytesIO()
    dataset.save_as(stream)
    return stream.getvalue()


@contextmanager
def write_mutated(folder, changes):
    """The study is as it was afterwards."""
    originals = {}
    series = sorted(folder.iterdir(), key=lambda path: int(path.name))
    try:
        for number, which, (place, value) in changes:
            paths = sorted(series[number % len(series)].iterdir())
            for path in paths if which is None else [paths[which % len(paths)]]:
                originals.setdefault(path, path.read_bytes())
                with (
                    warnings.catch_warnings(action="ignore"),
                    suppress(Exception),
                ):  # pydicom won't write some.
                    path.write_bytes(_changed(path.read_bytes(), place, value))
        yield
    finally:
        for path, data in originals.items():
            path.write_bytes(data)
