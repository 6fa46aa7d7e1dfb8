"""The `export` section of the settings."""

from typing import Self

from pydantic import Field, model_validator

from ..domain.options import Options


class ExportOptions(Options):
    segmentation: bool = Field(default=True, description="The SEG of the gland, its zones and the lesions.")
    probability_map: bool = Field(default=True, description="The Parametric Map of cancer probability.")
    parameter_maps: bool = Field(
        default=True, description="A Parametric Map of ADC, Ktrans and each other map."
    )
    structured_report: bool = Field(default=True, description="The measurements, as a TID 1500 report.")
    overlay: bool = Field(default=True, description="The colour overlay, as a Secondary Capture series.")
    structure_set: bool = Field(default=True, description="The RT Structure Set, in folder runs.")
    structure_set_to_pacs: bool = Field(default=False, description="The RT Structure Set, in a PACS.")
    report: bool = Field(default=True, description="The one-page report, as an Encapsulated PDF.")
    report_file: bool = Field(default=True, description="The same page as report.pdf, in folder runs.")
    html: bool = Field(default=True, description="A page that scrolls through the slices, in folder runs.")
    nifti: bool = Field(default=False, description="The masks and maps as NIfTI files, in folder runs.")
    overlay_threshold: float = Field(
        default=0.1, ge=0, lt=1, description="The probability below which pictures show no colour."
    )

    @model_validator(mode="after")
    def _measurements_have_their_segments(self) -> Self:
        if self.structured_report and not self.segmentation:
            raise ValueError("structured_report refers to the SEG, so turn it off too, or segmentation on")
        return self

    def for_pacs(self) -> Self:
        """DICOM objects alone, and a structure set only if the site has asked for one."""
        files = {"report_file": False, "html": False, "nifti": False}
        return self.model_copy(update=files | {"structure_set": self.structure_set_to_pacs})
