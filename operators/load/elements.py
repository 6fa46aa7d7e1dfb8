"""Steps through a DICOM header without converting its values.

A study has a thousand headers, of which selection needs a few values each. Building pydicom's datasets for
them would take longer than the rest of the stage is allowed, and would not show where a file is cut off.
"""

from struct import Struct
from struct import error as StructError

from pydicom.valuerep import EXPLICIT_VR_LENGTH_16, EXPLICIT_VR_LENGTH_32

UNDEFINED_LENGTH = 0xFFFFFFFF
ITEM, ITEM_END, SEQUENCE_END = 0xFFFEE000, 0xFFFEE00D, 0xFFFEE0DD
NO_STOP = 1 << 32
MAX_DEPTH = 32
SHORT_VRS = frozenset(vr.encode() for vr in EXPLICIT_VR_LENGTH_16)
LONG_VRS = frozenset(vr.encode() for vr in EXPLICIT_VR_LENGTH_32)

# By tag: the VR as written, and the value. Only a sequence of undefined length is already split into items.
Elements = dict[int, tuple[bytes, "bytes | list[Elements]"]]


class CutOffError(Exception):
    """The bytes end inside an element."""


class MalformedError(Exception):
    """The bytes are not DICOM elements."""


class Walker:
    """For one encoding. `order` is `<` or `>`, as in `struct`."""

    def __init__(self, order: str, *, explicit: bool) -> None:
        self.order, self.explicit = order, explicit
        self._start = Struct(f"{order}HH2sH").unpack_from
        self._length = Struct(f"{order}L").unpack_from

    def walk(
        self, data: bytes, at: int, into: Elements, stop: int = NO_STOP, depth: int = 0
    ) -> tuple[int, int, int]:
        """Fills `into` up to the first tag from `stop` on. Gives that tag, and its value's offset and length.

        At the end of `data` the tag is 0.
        """
        start, long_length, explicit, end = self._start, self._length, self.explicit, len(data)
        try:
            while at < end:
                group, element, vr, length = start(data, at)
                tag = group << 16 | element
                if explicit and vr in SHORT_VRS:
                    at += 8
                elif explicit and vr in LONG_VRS:
                    (length,) = long_length(data, at + 8)
                    at += 12
                else:  # Also a delimiter, and the content of a sequence whose VR is UN.
                    (length,) = long_length(data, at + 4)
                    vr = b"UN"
                    at += 8
                if tag >= stop:
                    return tag, at, length
                if not tag:
                    raise MalformedError
                if length == UNDEFINED_LENGTH:
                    items, at = self.items(data, at, depth + 1, fragments=vr in (b"OB", b"OW"))
                    into[tag] = vr, items
                    continue
                if at + length > end:
                    raise CutOffError
                into[tag] = vr, data[at : at + length]
                at += length
        except StructError as error:
            raise CutOffError from error
        return 0, at, 0

    def items(
        self, data: bytes, at: int = 0, depth: int = 0, *, fragments: bool = False
    ) -> tuple[list[Elements], int]:
        """A sequence's items, and where it ends. At depth 0, `data` is the sequence's value and no more."""
        if depth > MAX_DEPTH:
            raise MalformedError
        items: list[Elements] = []
        while depth or at < len(data):
            if at + 8 > len(data):
                raise CutOffError
            group, element, _, _ = self._start(data, at)
            (length,) = self._length(data, at + 4)
            tag, at = group << 16 | element, at + 8
            if tag == SEQUENCE_END:
                break
            if tag != ITEM:
                raise MalformedError
            items.append({})
            if length == UNDEFINED_LENGTH:
                _, at, _ = self.walk(data, at, items[-1], ITEM_END, depth)
                continue
            if not fragments:  # Those of a compressed icon hold no elements.
                self.walk(data[at : at + length], 0, items[-1], depth=depth)
            at += length
        return items, at


EXPLICIT = Walker("<", explicit=True)
IMPLICIT = Walker("<", explicit=False)
BIG_ENDIAN = Walker(">", explicit=True)
