"""The `select` section of the settings."""

from pydantic import Field

from ..domain.options import Options


class SelectOptions(Options):
    ignore: tuple[str, ...] = Field(
        default=(),
        description="A series whose description holds one of these, in any letter case, is not used.",
    )
    prefer: tuple[str, ...] = Field(
        default=(),
        description="Among the series that fit a role, one whose description holds one of these wins.",
    )
    prostate_words: tuple[str, ...] = Field(
        default=(), description="More words that mark a prostate study, in its description or its body part."
    )
