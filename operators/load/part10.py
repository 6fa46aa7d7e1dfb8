"""The layout of a DICOM file: preamble, meta information, header and pixel data."""

import zlib
from dataclasses import dataclass

from pydicom.uid import (
    DeflatedExplicitVRLittleEndian,
    ExplicitVRBigEndian,
    ExplicitVRLittleEndian,
    ImplicitVRLittleEndian,
)

from .elements import (
    BIG_ENDIAN,
    EXPLICIT,
    IMPLICIT,
    LONG_VRS,
    SHORT_VRS,
    CutOffError,
    Elements,
    MalformedError,
)
from .files import READ_ERRORS, File
from .header import Header
from .limits import MAX_HEADER_BYTES

PREAMBLE_BYTES = 132
FIRST_READ_BYTES = 16 * 1024
AFTER_STUDY_UID = 0x0020000E
PIXELS = 0x7FE00008  # The first of the three elements that hold pixels.
PIXEL_KEYWORDS = {0x7FE00008: "FloatPixelData", 0x7FE00009: "DoubleFloatPixelData", 0x7FE00010: "PixelData"}


@dataclass
class Parsed:
    header: Header
    syntax: str = ""
    damaged: bool = False
    pixel_keyword: str | None = None
    pixel_offset: int = 0  # In the bytes that `inflated` gives.
    pixel_length: int = 0


def parse_file(file: File, stop: int = PIXELS) -> Parsed | None:
    """Reads no further than the tag `stop`. A file that is not DICOM gives None."""
    count = FIRST_READ_BYTES
    while True:
        try:
            data = file.read(count)
        except READ_ERRORS:
            return Parsed(Header({}, EXPLICIT), damaged=True)
        if _start(data) is None:
            cut_in_preamble = file.size < PREAMBLE_BYTES and not any(data[:128])
            named = file.name.lower().endswith((".dcm", ".ima"))
            return Parsed(Header({}, EXPLICIT), damaged=True) if cut_in_preamble and named else None
        parsed, wants_more = parse(data, stop)
        if not wants_more or len(data) < count:
            return parsed
        if count >= MAX_HEADER_BYTES:
            parsed.damaged = True
            return parsed
        count = min(count * 8, MAX_HEADER_BYTES)


def parse(data: bytes, stop: int = PIXELS) -> tuple[Parsed, bool]:
    """What the bytes hold, and whether they ran out before `stop`."""
    parsed = Parsed(Header({}, EXPLICIT))
    try:
        parsed.syntax, at = _meta(data, parsed.header.elements)
        data = inflated(data, parsed.syntax, MAX_HEADER_BYTES)
        # Files are met whose encoding is not the one that they declare.
        explicit = data[at + 4 : at + 6] in SHORT_VRS or data[at + 4 : at + 6] in LONG_VRS
        walker = BIG_ENDIAN if parsed.syntax == ExplicitVRBigEndian else EXPLICIT if explicit else IMPLICIT
        parsed.header.walker = walker
        parsed.syntax = parsed.syntax or str(ExplicitVRLittleEndian if explicit else ImplicitVRLittleEndian)
        tag, parsed.pixel_offset, parsed.pixel_length = walker.walk(data, at, parsed.header.elements, stop)
    except (CutOffError, MalformedError, zlib.error) as error:
        parsed.damaged = True
        return parsed, isinstance(error, CutOffError)
    parsed.pixel_keyword = PIXEL_KEYWORDS.get(tag)
    return parsed, not tag


def inflated(data: bytes, syntax: str, most_bytes: int) -> bytes:
    if syntax != DeflatedExplicitVRLittleEndian:
        return data
    _, at = _meta(data, {})
    return data[:at] + zlib.decompressobj(-zlib.MAX_WBITS).decompress(data[at:], most_bytes)


def _start(data: bytes) -> int | None:
    """Where the elements start. Old archives leave out the preamble, or the meta information too."""
    if data[128:PREAMBLE_BYTES] == b"DICM":
        return PREAMBLE_BYTES
    return 0 if data[:2] in (b"\x02\x00", b"\x08\x00") and data[3:4] == b"\x00" and data[2] < 0x20 else None


def _meta(data: bytes, into: Elements) -> tuple[str, int]:
    """The transfer syntax, and where the data set starts."""
    at = _start(data) or 0
    while data[at : at + 2] == b"\x02\x00":
        tag, at, length = EXPLICIT.walk(data, at, into, stop=0)
        if at + length > len(data):
            raise CutOffError
        into[tag] = b"UN", data[at : at + length]
        at += length
    if at + 8 > len(data):
        raise CutOffError
    return Header(into, EXPLICIT).text("TransferSyntaxUID"), at
