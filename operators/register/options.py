"""The `register` section of the settings."""

from ..domain.options import Options


class RegisterOptions(Options):
    pass
