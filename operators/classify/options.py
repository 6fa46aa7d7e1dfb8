"""The `classify` section of the settings."""

from typing import Literal

from pydantic import Field

from ..domain.options import Options


class ClassifyOptions(Options):
    min_coverage: float = Field(
        default=0.7,
        gt=0,
        le=1,
        description="A study fails if diffusion data cover less of the gland than this.",
    )
    lesion_threshold: float | None = Field(
        default=None, gt=0, lt=1, description="The least score of a lesion. By default, the model's own."
    )
    ignore: tuple[Literal["highb", "t2", "ktrans", "kep", "ve", "augc90"], ...] = Field(
        default=(), description="Parameters that the classifier treats as missing."
    )
