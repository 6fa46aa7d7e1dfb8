"""The series that can be written. Each has a fixed number, and UIDs that follow from the job's key."""

import hashlib
import uuid

SERIES = {  # Name to SeriesNumber and its word in SeriesDescription.
    "report": (9001, "report"),
    "overlay": (9002, "overlay"),
    "segmentation": (9003, "segmentation"),
    "probability": (9004, "probability"),
    "measurements": (9005, "measurements"),
    "structures": (9006, "structures"),
    "not-analysed": (9009, "NOT ANALYSED"),
    "adc": (9011, "ADC"),
    "highb": (9012, "b1400"),
    "t2": (9013, "T2"),
    "ktrans": (9014, "Ktrans"),
    "kep": (9015, "kep"),
    "ve": (9016, "ve"),
    "augc90": (9017, "AUGC90"),
}


def derived_uid(*parts: object) -> str:
    """The same for the same parts. It lies under 2.25, the root of UUIDs, so it needs no registered root."""
    digest = hashlib.sha256("/".join(map(str, parts)).encode()).digest()
    return f"2.25.{uuid.UUID(bytes=digest[:16], version=5).int}"


def series_uids(key: str) -> set[str]:
    """Every SeriesInstanceUID that a job with this key can give."""
    return {derived_uid(key, name) for name in SERIES}
