"""How the DICOM objects that this software wrote are told from a scanner's."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pydicom import Dataset

MANUFACTURER = "Prostate CAD project"


def is_ours(header: "Dataset | Mapping[str, Any]") -> bool:
    """Needs only Manufacturer, which archives index for each series and de-identification keeps."""
    return header.get("Manufacturer") == MANUFACTURER
