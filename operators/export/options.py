"""The `export` section of the settings."""

from ..domain.options import Options


class ExportOptions(Options):
    pass
