"""The `classify` section of the settings."""

from ..domain.options import Options


class ClassifyOptions(Options):
    pass
