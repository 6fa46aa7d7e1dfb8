"""Reads a file's header with pydicom, an element at a time and with the values left as bytes.

`dcmread` would give nothing of a file that is cut off, and would inflate one without limit.
"""

import zlib
from dataclasses import dataclass
from io import SEEK_CUR, BytesIO

from pydicom.dataelem import DataElement, RawDataElement
from pydicom.filereader import data_element_generator
from pydicom.uid import (
    DeflatedExplicitVRLittleEndian,
    ExplicitVRBigEndian,
    ExplicitVRLittleEndian,
    ImplicitVRLittleEndian,
)

from .files import READ_ERRORS, File
from .header import Header
from .limits import MAX_HEADER_BYTES

PREAMBLE_BYTES = 132
UNDEFINED_LENGTH = 0xFFFFFFFF
META_TAGS = range(0x00020000, 0x00030000)
IDENTITY_TAGS = range(0x00000001, 0x0020000E)  # Up to the StudyInstanceUID.
HEADER_TAGS = range(0x00000001, 0x7FE00008)  # Up to the pixels.
PIXEL_KEYWORDS = {0x7FE00008: "FloatPixelData", 0x7FE00009: "DoubleFloatPixelData", 0x7FE00010: "PixelData"}
SPECTRA_TAG = 0x56000020
FIRST_READ_BYTES = {IDENTITY_TAGS: 16 * 1024, HEADER_TAGS: 128 * 1024}
MOST_TRAILING_ZEROS = 64 * 1024  # A failed copy can leave any number, and pydicom reads them as elements.
DELIMITER_BYTES = 8

# Sequences that come again in every file of a study, and take a third of the time to read. Where the bytes
# are those that were last read, pydicom is taken straight to the delimiter that ends them.
UNUSED_SEQUENCES = frozenset(
    {0x00081032, 0x00081110, 0x00081111, 0x00081120, 0x00081140, 0x00120064, 0x00400275}
)
_last_seen: dict[int, bytes] = {}


@dataclass
class Parsed:
    header: Header
    syntax: str = ""
    damaged: bool = False
    ran_out: bool = False  # The bytes ended before the wanted tags did.
    next_tag: int = 0  # The first that was not wanted, with the place and the length of its value.
    offset: int = 0  # In the bytes that `inflated` gives.
    length: int = 0


def parse_file(file: File, wanted: range = HEADER_TAGS) -> Parsed | None:
    """A file that is not DICOM gives None."""
    count = FIRST_READ_BYTES[wanted]
    while True:
        try:
            data = file.read(count)
        except READ_ERRORS:
            return Parsed(Header({}), damaged=True)
        if _start(data) is None:
            cut_in_preamble = file.size < PREAMBLE_BYTES and not any(data[:128])
            named = file.name.lower().endswith((".dcm", ".ima"))
            return Parsed(Header({}), damaged=True) if cut_in_preamble and named else None
        parsed = parse(data, wanted)
        if not parsed.ran_out or len(data) < count:
            return parsed
        if count >= MAX_HEADER_BYTES:
            parsed.damaged = True
            return parsed
        count = min(count * 8, MAX_HEADER_BYTES)


def parse(data: bytes, wanted: range = HEADER_TAGS) -> Parsed:
    parsed = Parsed(Header({}))
    at = _read(parsed, data, _start(data) or 0, META_TAGS)
    if parsed.damaged or parsed.ran_out:
        parsed.damaged = True
        return parsed
    declared = parsed.header.text("TransferSyntaxUID")
    try:
        data = inflated(data, declared, MAX_HEADER_BYTES)
    except zlib.error:
        parsed.damaged = True
        return parsed
    implicit = not data[at + 4 : at + 6].isalpha()  # Not every file is encoded as it declares.
    parsed.syntax = declared or str(ImplicitVRLittleEndian if implicit else ExplicitVRLittleEndian)
    data = data[: len(data.rstrip(b"\0")) + MOST_TRAILING_ZEROS]
    _read(parsed, data, at, wanted, implicit=implicit, little_endian=declared != ExplicitVRBigEndian)
    return parsed


def inflated(data: bytes, syntax: str, most_bytes: int) -> bytes:
    if syntax != DeflatedExplicitVRLittleEndian:
        return data
    at = _read(Parsed(Header({})), data, _start(data) or 0, META_TAGS)
    return data[:at] + zlib.decompressobj(-zlib.MAX_WBITS).decompress(data[at:], most_bytes)


def _start(data: bytes) -> int | None:
    """Where the elements start. Old archives leave out the preamble, or the meta information too."""
    if data[128:PREAMBLE_BYTES] == b"DICM":
        return PREAMBLE_BYTES
    return 0 if data[:2] in (b"\x02\x00", b"\x08\x00") and data[3:4] == b"\x00" and data[2] < 0x20 else None


def _read(
    parsed: Parsed, data: bytes, at: int, wanted: range, *, implicit: bool = False, little_endian: bool = True
) -> int:
    """Adds the wanted elements from `at` on to `parsed`, and gives where the last whole one ends."""
    stream, elements = BytesIO(data), parsed.header.elements
    stream.seek(at)
    parsed.offset = 0

    def unwanted(tag: int, _vr: str | None, length: int) -> bool:
        tag = int(tag)
        if tag in wanted and tag != SPECTRA_TAG:
            known = length == UNDEFINED_LENGTH and _last_seen.get(tag)
            if known and data.startswith(known, stream.tell()):
                stream.seek(len(known) - DELIMITER_BYTES, SEEK_CUR)
            return False
        parsed.next_tag, parsed.offset, parsed.length = tag, stream.tell(), length
        return True

    try:
        for element in data_element_generator(stream, implicit, little_endian, unwanted):
            at = stream.tell()
            if at == len(data) and _is_short(element):
                raise EOFError
            elements[tag := int(element.tag)] = element
            if tag in UNUSED_SEQUENCES and isinstance(element, DataElement):
                _last_seen[tag] = data[element.file_tell : at]
        stopped_at_zeros = parsed.offset and not parsed.next_tag and wanted != META_TAGS
        parsed.damaged = bool(stopped_at_zeros) or (not parsed.offset and at < len(data))
    except MemoryError:
        raise
    except Exception:  # pydicom has many ways to say that bytes are not DICOM.
        parsed.damaged = True
    parsed.ran_out = not parsed.offset
    return at


def _is_short(element: object) -> bool:
    return (
        isinstance(element, RawDataElement) and len(element.value or b"") < element.length < UNDEFINED_LENGTH
    )
