"""result.json."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

FORMAT_VERSION = 1
NOTICE = "For research use only. Not for diagnosis."


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class SecondOpinion(Record):
    """SeSMiK-GE's probabilities for a lesion. One that its model's cross-validation does not support is None."""

    significant: float | None = None
    high_grade: float | None = None
    channels: tuple[str, ...] = ()


class Lesion(Record):
    center_lps_mm: tuple[float, float, float]
    volume_ml: float
    score: float
    second_opinion: SecondOpinion | None = None


class Findings(Record):
    """What was found and measured. Every output is made from this."""

    gland_volume_ml: float | None = None
    score: float | None = None
    lesions: tuple[Lesion, ...] = ()  # Most suspicious first.


class Result(Findings):
    format_version: int = FORMAT_VERSION
    notice: str = NOTICE
    status: Literal["ok", "skipped", "failed"]
    reason: str | None = None
    study_uid: str
    key: str | None = None
    versions: dict[str, str] = {}
    series: dict[str, tuple[str, ...]] = {}
    parameters: tuple[str, ...] = ()
    methods: dict[str, str] = {}
    quality: dict[str, float] = {}
    warnings: tuple[str, ...] = ()
    timings_s: dict[str, float] = {}
