"""The `gland` section of the settings."""

from ..domain.options import Options


class GlandOptions(Options):
    pass
