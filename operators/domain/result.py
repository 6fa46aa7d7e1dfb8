"""result.json."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

FORMAT_VERSION = 1
NOTICE = "For research use only. Not for diagnosis."

Position = tuple[float, float, float]
Side = Literal["left", "right"]
Zone = Literal["peripheral", "central"]
Level = Literal["apex", "mid", "base"]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class SecondOpinion(Record):
    """SeSMiK-GE's probabilities for a lesion. One that cross-validation does not support is None."""

    significant: float | None = None
    high_grade: float | None = None
    channels: tuple[str, ...] = ()


class Lesion(Record):
    """Sides are the patient's. Zones, and so sectors, are estimated from the gland's shape."""

    center_lps_mm: Position
    volume_ml: float
    score: float
    longest_axial_mm: float
    longest_axial_ends_lps_mm: tuple[Position, Position]
    side: Side
    crosses_midline: bool
    zone: Zone
    level: Level
    sector: str  # PI-RADS v2.1's name for the one that holds most of the lesion, such as "L mid PZpl".
    sectors: tuple[str, ...]  # All that it takes a real part of, largest share first.
    adc_mean_um2_s: float | None  # µm²/s is 10⁻⁶ mm²/s.
    adc_p10_um2_s: float | None
    t2w_slice: int  # Where it is largest: an index from 0 along the normal of the image plane.
    t2w_image_number: int | None  # That image's InstanceNumber, or its frame number in a multi-frame object.
    second_opinion: SecondOpinion | None = None


class Diameters(Record):
    """The gland's extent in the T2w's axes."""

    transverse: float
    anteroposterior: float
    craniocaudal: float


class Findings(Record):
    """What was found and measured. Every output is made from this."""

    gland_volume_ml: float | None = None
    gland_diameters_mm: Diameters | None = None
    zone_volumes_ml: dict[Zone, float] = {}  # Estimated.
    not_assessed_ml: float | None = None
    psa_ng_ml: float | None = None
    psa_density_ng_ml2: float | None = None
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
    files: tuple[str, ...] = ()  # What was written beside result.json.
