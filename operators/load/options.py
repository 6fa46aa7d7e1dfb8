"""The `load` section of the settings."""

from ..domain.options import Options


class LoadOptions(Options):
    pass
