"""The `select` section of the settings."""

from ..domain.options import Options


class SelectOptions(Options):
    pass
