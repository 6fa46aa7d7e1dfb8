"""A header's values by keyword. A value that is absent or makes no sense is empty."""

from functools import cache, lru_cache
from struct import calcsize, unpack
from typing import NamedTuple

from pydicom.charset import convert_encodings, decode_bytes
from pydicom.datadict import dictionary_VR, tag_for_keyword
from pydicom.valuerep import TEXT_VR_DELIMS

from .elements import CutOffError, Elements, MalformedError, Walker

BINARY_FORMATS = {b"US": "H", b"SS": "h", b"UL": "L", b"SL": "l", b"FL": "f", b"FD": "d"}
UNKNOWN_VRS = (b"UN", b"OB", b"OW")
USUAL_BLOCK = 0x10
MAX_NUMBER = 1e15
MAX_VALUE_BYTES = 1024


class Private(NamedTuple):
    """A private element. Where its creator has been stripped, the manufacturer's name vouches for it."""

    manufacturer: str
    creator: bytes  # In capitals.
    group: int
    element: int
    vr: bytes


Name = str | Private


class Header:
    def __init__(self, elements: Elements, walker: Walker) -> None:
        self.elements, self.walker = elements, walker
        self._blocks: dict[tuple[int, bytes], int] | None = None

    def raw(self, name: Name) -> tuple[bytes, bytes | list[Elements]]:
        """The VR and the value."""
        tag, usual_vr = _public(name) if isinstance(name, str) else (self._private_tag(name), name.vr)
        vr, value = self.elements.get(tag, (b"UN", b""))
        return usual_vr if vr in UNKNOWN_VRS else vr, value

    def text(self, name: Name) -> str:
        _, value = self.raw(name)
        if not value or not isinstance(value, bytes):
            return ""
        value = value[:MAX_VALUE_BYTES]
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
        vr, value = self.raw(name)
        if not value or not isinstance(value, bytes) or len(value) > MAX_VALUE_BYTES:
            return ()
        return _numbers(value, vr, self.walker.order)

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
        _, value = self.raw(name)
        try:
            items = self.walker.items(value)[0] if value and isinstance(value, bytes) else value or []
        except (CutOffError, MalformedError):
            return []
        return [Header(item, self.walker) for item in items]

    def _private_tag(self, name: Private) -> int:
        if self._blocks is None:
            self._blocks = {
                (tag >> 16, value.strip(b" \0").upper()): tag & 0xFF
                for tag, (_, value) in self.elements.items()
                if tag & 0x1FF00 == 0x10000 and isinstance(value, bytes)
            }
        group = name.group << 16
        if block := self._blocks.get((name.group, name.creator)):
            return group | block << 8 | name.element
        usual = group | USUAL_BLOCK << 8 | name.element
        unclaimed = usual in self.elements and group | USUAL_BLOCK not in self.elements
        return usual if unclaimed and self.text("Manufacturer").upper().startswith(name.manufacturer) else 0


@cache
def _public(keyword: str) -> tuple[int, bytes]:
    return tag_for_keyword(keyword) or 0, dictionary_VR(keyword).encode()


@lru_cache(maxsize=256)
def _words(text: str) -> frozenset[str]:
    return frozenset(word.strip() for word in text.upper().split("\\")) - {""}


@lru_cache(maxsize=4096)
def _numbers(value: bytes, vr: bytes, order: str) -> tuple[float, ...]:
    if code := BINARY_FORMATS.get(vr):
        count, rest = divmod(len(value), calcsize(order + code))
        numbers = () if rest else unpack(f"{order}{count}{code}", value)
    else:
        try:
            numbers = tuple(map(float, value.strip(b" \0").replace(b",", b".").split(b"\\")))
        except ValueError:
            return ()
    return numbers if all(abs(n) < MAX_NUMBER for n in numbers) else ()
