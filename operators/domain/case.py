"""One study on its way through the graph. Each stage takes a class here, and gives it or the next one."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from .inputs import Inputs
from .parameters import ParameterMap
from .result import Findings
from .study import Study, StudyFiles
from .volume import Volume


@dataclass(frozen=True, eq=False, kw_only=True)
class Request:
    """What the user asked for."""

    files: StudyFiles
    gland_mask: Path | None = None
    psa_ng_ml: float | None = None
    chosen_series: Mapping[str, str] = field(default_factory=dict)  # Role to series number or UID.
    replaces: tuple[str, ...] = ()  # SeriesInstanceUIDs of earlier results that these supersede.


@dataclass(frozen=True, eq=False, kw_only=True)
class Case:
    request: Request
    folder: Path  # Empty and private. Export fills it, and it becomes the study's output folder.
    recipe: str  # A digest of all in the key but the chosen images: mask, PSA, models, settings, version.
    versions: Mapping[str, str]  # Of the software and of each model.
    warnings: tuple[str, ...] = ()
    quality: Mapping[str, float] = field(default_factory=dict)  # Names carry their units.

    def noted(self, *warnings: str, **quality: float) -> Self:
        return replace(self, warnings=(*self.warnings, *warnings), quality={**self.quality, **quality})


@dataclass(frozen=True, eq=False, kw_only=True)
class Loaded(Case):
    study: Study


@dataclass(frozen=True, eq=False, kw_only=True)
class Selected(Loaded):
    inputs: Inputs
    key: str  # Identifies the job, and gives the output UIDs.


@dataclass(frozen=True, eq=False, kw_only=True)
class Outlined(Selected):
    gland: Volume  # Boolean, on the T2w's grid.


@dataclass(frozen=True, eq=False, kw_only=True)
class Mapped(Outlined):
    maps: Mapping[str, ParameterMap]
    anatomy: Mapping[str, Volume]  # For each acquisition, the image of it that best shows the anatomy.


@dataclass(frozen=True, eq=False, kw_only=True)
class Classified(Mapped):
    """Its volumes are on the T2w's grid."""

    probability: Volume  # NaN where tissue was not assessed, in the gland or outside it.
    zones: Volume  # Estimated: 1 peripheral, 2 central, 0 outside the gland.
    lesion_labels: Volume  # 1 is the most suspicious lesion, 2 the next, and 0 none.
    lesion_scores: tuple[float, ...]
    score: float
    parameters: tuple[str, ...]  # Those that the classifier used.


@dataclass(frozen=True, eq=False, kw_only=True)
class Measured(Classified):
    findings: Findings
