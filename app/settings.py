"""The settings: one section a stage."""

from pydantic import Field

from ..operators.classify.options import ClassifyOptions
from ..operators.domain.options import Options
from ..operators.export.options import ExportOptions
from ..operators.maps.options import MapsOptions
from ..operators.register.options import RegisterOptions
from ..operators.select.options import SelectOptions


class Settings(Options):
    select: SelectOptions = Field(default_factory=SelectOptions)
    maps: MapsOptions = Field(default_factory=MapsOptions)
    classify: ClassifyOptions = Field(default_factory=ClassifyOptions)
    export: ExportOptions = Field(default_factory=ExportOptions)
    registration: RegisterOptions = Field(default_factory=RegisterOptions)
