"""`prepare`: DICOM studies and their masks become a cohort, through the graph's own stages."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ...operators.domain.case import Mapped, Request
from ...operators.domain.errors import DataError, NotApplicableError
from ...operators.domain.masks import read_mask_on
from ...operators.domain.study import StudyFiles
from ...operators.domain.volume import Volume
from ...operators.domain.volume_files import SUFFIXES, read_volume, write_volume
from ...operators.load.find import find_studies
from ..analyser import Analyser
from .cohort import some
from .folders import make_folder, visible
from .progress import progress, warn
from .sesmik.mrs_files import write_spectroscopy

MASK_SUFFIXES = (*SUFFIXES, ".dcm")
BORDER_MM = 20.0
MOST_CANCER = 0.8  # As a share of the gland.
LESION_SEGMENTS = "lesion|tumou?r|cancer|carcinoma|neoplas"


@dataclass(frozen=True)
class Source:
    name: str
    study: Path
    masks: dict[str, Path]  # Some of `lesion`, `gland` and `zones`.


def _mask_files(folder: Path) -> list[tuple[str, Path]]:
    """Each mask file's name without its suffix, in lower case."""
    named = [(path.name.casefold(), path) for path in visible(folder) if path.is_file()]
    return [
        (name.removesuffix(end), path) for name, path in named for end in MASK_SUFFIXES if name.endswith(end)
    ]


def _find_masks(folder: Path) -> dict[str, dict[str, Path]]:
    """By case: CASE.nii.gz is a lesion mask, and CASE/ may hold lesion, gland and zones."""
    files = [(case, "lesion", path) for case, path in _mask_files(folder)]
    for inner in filter(Path.is_dir, visible(folder)):
        files += [
            (inner.name.casefold(), kind, path)
            for kind, path in _mask_files(inner)
            if kind in ("lesion", "gland", "zones")
        ]
    found: dict[str, dict[str, Path]] = {}
    for case, kind, path in files:
        if found.setdefault(case, {}).setdefault(kind, path) != path:
            raise DataError(f"Case {case} has two {kind} masks: {found[case][kind].name} and {path.name}.")
    return found


def find_sources(studies: Path, masks: Path | None, output: Path, *, benign: bool) -> list[Source]:
    found = _find_masks(masks) if masks else {}
    own = {path.resolve() for path in (masks, output) if path}
    sources = []
    for path in visible(studies):
        if path.resolve() not in own and (path.is_dir() or path.suffix.lower() == ".zip"):
            name = path.name if path.is_dir() else path.stem
            sources.append(Source(name, path, found.get(name.casefold(), {})))
    if not sources:
        raise DataError(f"{studies} must hold one folder or zip a case, named after the case.")
    if unused := sorted(found.keys() - {source.name.casefold() for source in sources}):
        if benign:  # A misspelt name would make a cancer benign.
            raise DataError(f"The masks of {some(unused)} match no study's name.")
        warn(f"The masks of {some(unused)} match no study's name.")
    return sources


def prepare_cohort(sources: list[Source], output: Path, analyser: Analyser, *, benign: bool) -> int:
    """Gives the number of cases written. Those already there stay, and a bad one does not stop the others."""
    make_folder(output)
    owners: dict[str, str] = {}
    errors, written = [], 0
    for source in progress(sources, "Preparing"):
        if (output / source.name).exists():
            warn(f"Case {source.name} is already in the cohort, and stays as it is.")
            continue
        try:
            files = _only_study(source, owners)
            case = analyser.prepared(Request(files=files, gland_mask=source.masks.get("gland")))
            with TemporaryDirectory(prefix=".partial-", dir=output) as partial:
                folder = make_folder(Path(partial, "case"))
                _write_case(case, source, folder, benign=benign)
                folder.rename(output / source.name)
            written += 1
        except (DataError, NotApplicableError) as error:
            errors.append(f"Case {source.name}: {error}")
    if errors:
        raise DataError("\n".join(errors))
    return written


def _only_study(source: Source, owners: dict[str, str]) -> StudyFiles:
    studies = find_studies(source.study)
    if len(studies) != 1:
        raise DataError(f"it holds {len(studies)} studies, and a case needs exactly one.")
    if (first := owners.setdefault(studies[0].uid, source.name)) != source.name:
        raise DataError(f"it is the same study as case {first}.")
    return studies[0]


def _write_case(case: Mapped, source: Source, folder: Path, *, benign: bool) -> None:
    grid, box = case.gland.grid, case.gland.bounding_box(BORDER_MM)
    images = {"gland": case.gland, "t2w": case.inputs.t2w}
    if path := source.masks.get("lesion"):
        images["lesion"] = read_mask_on(path, grid, prefer=LESION_SEGMENTS)
        if images["lesion"].array.any() and not images["lesion"].array[box].any():
            raise DataError(f"its lesion mask lies more than {BORDER_MM:.0f} mm from the gland.")
        if images["lesion"].array[case.gland.array].mean() > MOST_CANCER:
            raise DataError("its lesion mask fills the gland, so it is probably the gland's own mask.")
    elif benign:
        images["lesion"] = Volume(np.zeros(grid.shape, bool), grid)
    else:
        warn(f"Case {source.name} has no lesion mask, so it suits `predict` and not `train`.")
    if path := source.masks.get("zones"):
        zones = read_volume(path)
        images["zones"] = zones.with_array(np.nan_to_num(zones.array).astype(np.uint8)).resampled(grid)
    for name, volume in images.items():
        write_volume(volume.cropped(box), folder / f"{name}.nii.gz")
    for name, made in case.maps.items():  # Every reader keeps a NaN in MetaImage.
        write_volume(made.volume, folder / f"{name}.mha")
    warnings = list(case.warnings)
    try:
        write_spectroscopy(case.inputs.spectroscopy, folder)
    except DataError as error:
        warnings.append(str(error))
    for warning in warnings:
        warn(f"Case {source.name}: {warning}")
