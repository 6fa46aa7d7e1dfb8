"""Decodes a DICOM object once its series has been chosen."""

import logging
import warnings
from dataclasses import dataclass
from io import BytesIO
from typing import Any

import numpy as np
from pydicom import Dataset, dcmread
from pydicom.pixels.decoders.base import get_decoder
from pydicom.uid import UID, DeflatedExplicitVRLittleEndian

from ..domain.errors import DataError
from .files import File
from .limits import MAX_FILE_BYTES
from .part10 import PIXEL_KEYWORDS, UNDEFINED_LENGTH, Parsed, inflated

SLACK_BYTES = 1024**2  # Compression can enlarge an image.
SEQUENCE_END = b"\xfe\xff\xdd\xe0"

# pydicom quotes the values that it finds fault with, and one may be the patient's name.
warnings.filterwarnings("ignore", module="pydicom")
logging.getLogger("pydicom").propagate = False


@dataclass(frozen=True, slots=True)
class Stored:
    file: File
    syntax: str
    offset: int
    length: int
    layout: dict[str, Any]  # As pydicom's decoders take it.

    @classmethod
    def of(cls, file: File, parsed: Parsed) -> "Stored":
        header = parsed.header
        bits = header.integer("BitsAllocated")
        layout = {
            "rows": header.integer("Rows"),
            "columns": header.integer("Columns"),
            "number_of_frames": header.integer("NumberOfFrames") or 1,
            "samples_per_pixel": 1,
            "photometric_interpretation": "MONOCHROME2",
            "bits_allocated": bits,
            "bits_stored": header.integer("BitsStored") or bits,
            "pixel_representation": header.integer("PixelRepresentation"),
            "pixel_keyword": PIXEL_KEYWORDS.get(parsed.next_tag),
        }
        return cls(file, parsed.syntax, parsed.offset, parsed.length, layout)

    def pixels(self) -> np.ndarray:
        shape = self.layout["number_of_frames"], self.layout["rows"], self.layout["columns"]
        size = shape[0] * shape[1] * shape[2] * (self.layout["bits_allocated"] or 0) // 8
        if size > MAX_FILE_BYTES:
            raise DataError(f"larger, once decoded, than the limit of {MAX_FILE_BYTES >> 30} GiB")
        try:
            decoder = get_decoder(UID(self.syntax))
        except (NotImplementedError, ValueError) as error:
            raise DataError("in a transfer syntax that cannot be decoded") from error
        # Pixels of another size than the header says would be cut into the wrong rows.
        if decoder.is_native and self.length not in (size, size + size % 2):
            raise DataError("damaged: its pixels do not have the size that its header gives")
        try:
            data = inflated(self._read(self.offset + 2 * size + SLACK_BYTES), self.syntax, self.offset + size)
            end = None if self.length == UNDEFINED_LENGTH else self.offset + self.length
            if end is None and data.rfind(SEQUENCE_END, self.offset) < 0:
                raise EOFError
            source = memoryview(data)[self.offset : end] if decoder.is_native else data[self.offset : end]
            return decoder.as_array(source, **self.layout)[0].reshape(shape)
        except MemoryError:
            raise
        except Exception as error:  # Each codec has errors of its own.
            raise DataError("cut off or damaged") from error

    def _read(self, count: int) -> bytes:
        return self.file.read(min(count, self.file.size))

    def dataset(self, *, whole: bool = False) -> Dataset:
        deflated = self.syntax == DeflatedExplicitVRLittleEndian
        try:
            data = self._read(self.file.size if whole or deflated else self.offset)
            dataset = dcmread(BytesIO(data), stop_before_pixels=not whole, force=True)
            for keyword in ("SOPClassUID", "SOPInstanceUID"):  # The meta information has a copy.
                if not dataset.get(keyword):
                    setattr(dataset, keyword, dataset.file_meta.get(f"MediaStorage{keyword}", ""))
            return dataset
        except MemoryError:
            raise
        except Exception as error:
            raise DataError("cut off or damaged") from error
