"""The studies that several groups measure on."""

import tarfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

JPEG_2000_LOSSLESS = "1.2.840.10008.1.2.4.90"
REAL_STUDY = "ProstateX-0000"
USUAL = {"t2w_pixels": 384, "dce_phases": 30}
SIZES = {
    "small": {"t2w_pixels": 128, "dce_phases": 0},
    "usual": USUAL,
    "tenfold": {"t2w_pixels": 1214, "dce_phases": 300},
}
UNTUNED = {
    "70 DCE phases": USUAL | {"dce_phases": 70},
    "1024-pixel T2w": USUAL | {"t2w_pixels": 1024},
    "200 mL gland": USUAL | {"gland_ml": 200},
    "JPEG 2000": USUAL | {"transfer_syntax": JPEG_2000_LOSSLESS},
}
STUDIES: dict[str, Mapping[str, Any]] = {**SIZES, **UNTUNED}


def write_phantom(folder: Path, fields: Mapping[str, Any]) -> None:
    from prostate_cad.app.research.phantom import Phantom, write_phantom_study

    write_phantom_study(folder, Phantom(**fields))


def unpack_study(data: Path, folder: Path) -> Path:
    with tarfile.open(data / "studies" / f"{REAL_STUDY}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder / REAL_STUDY


def files_in(study: Path) -> list[Path]:
    return [path for path in study.rglob("*") if path.is_file()]


def described(study: Path) -> str:
    files = files_in(study)
    return f"{len(files):,} files, {sum(path.stat().st_size for path in files) / 2**20:.0f} MB"
