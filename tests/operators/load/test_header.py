from io import BytesIO

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydicom import Dataset, dcmwrite, uid

from prostate_cad.operators.load.part10 import parse

SYNTAXES = [
    uid.ImplicitVRLittleEndian,
    uid.ExplicitVRLittleEndian,
    uid.ExplicitVRBigEndian,
    uid.DeflatedExplicitVRLittleEndian,
]
VALUES = st.fixed_dictionaries(
    {},
    optional={
        "SeriesDescription": st.text(st.characters(categories=["L", "N"]), max_size=15),
        "EchoTime": st.floats(-1e4, 1e4).map(lambda value: round(value, 3)),
        "EffectiveEchoTime": st.floats(-1e9, 1e9),
        "Rows": st.integers(0, 65535),
        "TemporalPositionIndex": st.integers(0, 2**32 - 1),
    },
)


@st.composite
def datasets(draw, depth=2):
    dataset = Dataset()
    dataset.update(draw(VALUES))
    dataset.SpecificCharacterSet = "ISO_IR 192"
    dataset.is_undefined_length_sequence_item = draw(st.booleans())
    if depth:
        dataset.MREchoSequence = draw(st.lists(datasets(depth - 1), max_size=2))
        dataset["MREchoSequence"].is_undefined_length = draw(st.booleans())
    return dataset


def encoded(dataset, syntax):
    dataset.ensure_file_meta()
    dataset.file_meta.TransferSyntaxUID, dataset.preamble = syntax, bytes(128)
    stream = BytesIO()
    dcmwrite(stream, dataset)
    return stream.getvalue()


def assert_same(header, dataset):
    assert header.text("SeriesDescription") == dataset.get("SeriesDescription", "")
    for keyword in ("EchoTime", "EffectiveEchoTime", "Rows", "TemporalPositionIndex"):
        assert header.number(keyword) == dataset.get(keyword)
    for item, expected in zip(header.items("MREchoSequence"), dataset.get("MREchoSequence", []), strict=True):
        assert_same(item, expected)


@given(datasets(), st.sampled_from(SYNTAXES))
def test_what_pydicom_writes_is_read_back(dataset, syntax):
    parsed = parse(encoded(dataset, syntax))
    assert not parsed.damaged
    assert_same(parsed.header, dataset)


@pytest.mark.parametrize("syntax", SYNTAXES[:3])
def test_a_cut_off_header_never_gives_part_of_a_value(image, syntax):
    whole = encoded(image(), syntax)
    for size in range(132, len(whole) - 8):
        parsed = parse(whole[:size])
        assert parsed.ran_out
        assert parsed.header.text("SeriesInstanceUID") in ("", "1.2.3.4")


def test_an_encoding_other_than_the_declared_one_is_read(image):
    implicit = encoded(image(), uid.ImplicitVRLittleEndian)
    mislabelled = implicit.replace(b"\x12\x001.2.840.10008.1.2\0", b"\x14\x001.2.840.10008.1.2.1\0")
    parsed = parse(mislabelled)
    assert (parsed.syntax, parsed.header.integer("Rows")) == (uid.ExplicitVRLittleEndian, 2)


@pytest.mark.parametrize("inside_a_sequence", [False, True])
def test_a_file_that_ends_in_zeros_is_damaged(image, inside_a_sequence):
    dataset = image(MREchoSequence=[Dataset()])
    dataset["MREchoSequence"].is_undefined_length = True
    start, sequence, rest = encoded(dataset, uid.ExplicitVRLittleEndian).partition(b"\x18\x00\x14\x91")
    parsed = parse(start + (sequence + rest[:8]) * inside_a_sequence + bytes(50_000_000))
    assert (parsed.damaged, parsed.header.text("Modality")) == (True, "MR")


def test_a_compressed_icon_is_stepped_over(image):
    icon = (
        b"\x29\x00\x10\x10OB\0\0\xff\xff\xff\xff"
        + b"\xfe\xff\x00\xe0\x04\0\0\0\0\0\0\0"
        + b"\xfe\xff\xdd\xe0\0\0\0\0"
    )
    start, tag, end = encoded(image(), uid.ExplicitVRLittleEndian).partition(b"\xe0\x7f\x10\x00")
    parsed = parse(start + icon + tag + end)
    assert (parsed.damaged, parsed.length) == (False, 8)
