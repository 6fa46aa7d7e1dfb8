"""The errors that users meet. Each message is one sentence that names the cause, and never the patient."""


class CadError(Exception):
    """Something the user can act on. The command line prints the message, with no traceback."""


class UsageError(CadError):
    """The call itself is wrong: a path, an option or a setting."""


class DataError(CadError):
    """An input is damaged, ambiguous or past a limit, so no sound result can be made from it."""


class NotApplicableError(CadError):
    """The study is not a prostate MRI, so it is skipped rather than failed."""


class ModelError(CadError):
    """A model file is missing, damaged or of an unknown format version."""
