"""The ways in which scanners and archives deliver the same images. Each must give the same result."""

from . import archives, extras, vendors
from .study import EditableStudy

REWRITES = archives.REWRITES | vendors.REWRITES | extras.REWRITES

__all__ = ["REWRITES", "EditableStudy"]
