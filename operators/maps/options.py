"""The `maps` section of the settings."""

from ..domain.options import Options


class MapsOptions(Options):
    pass
