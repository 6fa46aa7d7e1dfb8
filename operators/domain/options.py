"""The base of each stage's section in the settings file."""

from pydantic import BaseModel, ConfigDict


class Options(BaseModel):
    """Frozen, and strict about its keys, so that a misspelt one is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)
