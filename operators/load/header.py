"""A header's values by keyword. A value that is absent or makes no sense is empty."""

from functools import cache, lru_cache
from io import BytesIO
from struct import calcsize, unpack
from typing import Any, NamedTuple

from pydicom.charset import convert_encodings, decode_bytes, default_encoding
from pydicom.datadict import dictionary_VR, tag_for_keyword
from pydicom.dataelem import DataElement, RawDataElement
from pydicom.filereader import read_sequence
from pydicom.valuerep import TEXT_VR_DELIMS

BINARY_FORMATS = {"US": "H", "SS": "h", "UL": "L", "SL": "l", "FL": "f", "FD": "d"}
UNKNOWN_VRS = (None, "UN", "OB", "OW")
USUAL_BLOCK = 0x10
MAX_NUMBER = 1e15
MAX_VALUE_BYTES = 1024


class Private(NamedTuple):
    """A private element. Where its creator has been stripped, the manufacturer's name vouches for it."""

    manufacturer: str
    creator: bytes  # In capitals.
    group: int
    element: int
    vr: str


Name = str | Private


class Header:
    def __init__(self, elements: dict[int, RawDataElement | DataElement]) -> None:
        self.elements = elements  # pydicom has converted only the sequences of undefined length.
        self._blocks: dict[tuple[int, bytes], int] | None = None

    def raw(self, name: Name) -> bytes:
        element = self.elements.get(self._tag_and_vr(name)[0])
        return element.value if element is not None and isinstance(element.value, bytes) else b""

    def text(self, name: Name) -> str:
        value = self.raw(name)[:MAX_VALUE_BYTES]
        if value.isascii() and b"\x1b" not in value:
            return value.decode().strip(" \0")
        if name == "SpecificCharacterSet":
            return ""
        try:
            encodings = convert_encodings(self.text("SpecificCharacterSet").split("\\"))
            return decode_bytes(value, encodings, TEXT_VR_DELIMS).strip(" \0")
        except (LookupError, ValueError):
            return value.decode("latin-1").strip(" \0")

    def words(self, name: Name) -> frozenset[str]:
        return _words(self.text(name))

    def numbers(self, name: Name) -> tuple[float, ...]:
        tag, usual_vr = self._tag_and_vr(name)
        element = self.elements.get(tag)
        if not isinstance(element, RawDataElement) or not 0 < element.length <= MAX_VALUE_BYTES:
            return ()
        vr = usual_vr if element.VR in UNKNOWN_VRS else element.VR
        return _numbers(element.value, vr, "<" if element.is_little_endian else ">")

    def number(self, *names: Name) -> float | None:
        """The first value of the first of these elements that has one."""
        for name in names:
            if values := self.numbers(name):
                return values[0]
        return None

    def integer(self, name: Name) -> int | None:
        value = self.number(name)
        return None if value is None else int(value)

    def items(self, name: Name) -> list["Header"]:
        element = self.elements.get(self._tag_and_vr(name)[0])
        if element is None or not element.value:
            return []
        sequence: Any = element.value
        if isinstance(element, RawDataElement):
            encoding = element.is_implicit_VR, element.is_little_endian
            try:
                sequence = read_sequence(BytesIO(sequence), *encoding, len(sequence), default_encoding)
            except Exception:  # pydicom has many ways to say that bytes are not a sequence.
                return []
        return [Header({int(one.tag): one for one in item.values()}) for item in sequence]

    def _tag_and_vr(self, name: Name) -> tuple[int, str]:
        return _public(name) if isinstance(name, str) else (self._private_tag(name), name.vr)

    def _private_tag(self, name: Private) -> int:
        if self._blocks is None:
            self._blocks = {
                (tag >> 16, element.value.strip(b" \0").upper()): tag & 0xFF
                for tag, element in self.elements.items()
                if tag & 0x1FF00 == 0x10000 and isinstance(element.value, bytes)
            }
        group = name.group << 16
        if block := self._blocks.get((name.group, name.creator)):
            return group | block << 8 | name.element
        usual = group | USUAL_BLOCK << 8 | name.element
        unclaimed = usual in self.elements and group | USUAL_BLOCK not in self.elements
        return usual if unclaimed and self.text("Manufacturer").upper().startswith(name.manufacturer) else 0


@cache
def _public(keyword: str) -> tuple[int, str]:
    return tag_for_keyword(keyword) or 0, dictionary_VR(keyword)


@lru_cache(maxsize=256)
def _words(text: str) -> frozenset[str]:
    return frozenset(word.strip() for word in text.upper().split("\\")) - {""}


@lru_cache(maxsize=4096)
def _numbers(value: bytes, vr: str, order: str) -> tuple[float, ...]:
    if code := BINARY_FORMATS.get(vr):
        count, rest = divmod(len(value), calcsize(order + code))
        numbers = () if rest else unpack(f"{order}{count}{code}", value)
    else:
        try:
            numbers = tuple(map(float, value.strip(b" \0").replace(b",", b".").split(b"\\")))
        except ValueError:
            return ()
    return numbers if all(abs(n) < MAX_NUMBER for n in numbers) else ()
