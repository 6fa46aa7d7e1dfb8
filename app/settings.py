"""The settings file: one section a stage."""

from pathlib import Path

import yaml
from pydantic import Field, ValidationError

from ..operators.classify.options import ClassifyOptions
from ..operators.domain.errors import UsageError
from ..operators.domain.options import Options
from ..operators.export.options import ExportOptions
from ..operators.findings.options import FindingsOptions
from ..operators.grade.options import GradeOptions
from ..operators.load.options import LoadOptions
from ..operators.maps.options import MapsOptions
from ..operators.register.options import RegisterOptions
from ..operators.select.options import SelectOptions


class Settings(Options):
    load: LoadOptions = Field(default_factory=LoadOptions)
    select: SelectOptions = Field(default_factory=SelectOptions)
    maps: MapsOptions = Field(default_factory=MapsOptions)
    classify: ClassifyOptions = Field(default_factory=ClassifyOptions)
    findings: FindingsOptions = Field(default_factory=FindingsOptions)
    grade: GradeOptions = Field(default_factory=GradeOptions)
    export: ExportOptions = Field(default_factory=ExportOptions)
    registration: RegisterOptions = Field(default_factory=RegisterOptions)


def read_settings(path: Path | None) -> Settings:
    """From YAML or JSON. With no file, the defaults."""
    if path is None:
        return Settings()
    try:
        return Settings.model_validate(yaml.safe_load(path.read_bytes()) or {})
    except (OSError, yaml.YAMLError, ValidationError) as error:
        raise UsageError(f"{path}: {error}") from error
