"""The `registration` section of the settings."""

from pydantic import Field

from ..domain.options import Options


class RegisterOptions(Options):
    enabled: bool = Field(
        default=True, description="Align each scan with the T2w. If not, trust the headers."
    )
    max_shift_mm: float = Field(default=15.0, gt=0, description="The gland's largest plausible shift.")
    max_turn_deg: float = Field(default=15.0, gt=0, description="The gland's largest plausible rotation.")
