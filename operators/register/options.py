"""The `registration` section of the settings."""

from pydantic import Field

from ..domain.options import Options


class RegisterOptions(Options):
    enabled: bool = Field(
        True, description="Align each acquisition with the T2w. If not, the headers are trusted."
    )
    max_shift_mm: float = Field(
        12.0, gt=0, description="A larger shift of the gland's centre is not believed."
    )
    max_turn_deg: float = Field(12.0, gt=0, description="A larger rotation is not believed.")
