"""The `findings` section of the settings."""

from ..domain.options import Options


class FindingsOptions(Options):
    pass
