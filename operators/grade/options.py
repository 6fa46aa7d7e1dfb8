"""The `grade` section of the settings."""

from ..domain.options import Options


class GradeOptions(Options):
    pass
