"""Which patients train the gland network, and how it does on the others."""

from pathlib import Path

from ....operators.domain.volume import dice
from ....operators.domain.volume_files import read_mask, read_volume
from ....operators.gland.outline import outline_gland

LEFT_OUT = slice(3, None, 5)


def split(data: Path) -> tuple[list[Path], list[Path]]:
    """The folders of the training patients, and of those left out."""
    folders = sorted(path.parent for path in data.glob("*/t2w.nii.gz"))
    return [folder for folder in folders if folder not in folders[LEFT_OUT]], folders[LEFT_OUT]


def left_out_dice(data: Path, model_folder: Path) -> dict[str, float]:
    scores = {}
    for folder in split(data)[1]:
        found = outline_gland(read_volume(folder / "t2w.nii.gz"), model_folder).gland
        scores[folder.name] = dice(
            found.array, read_mask(folder / "gland.nii.gz").resampled(found.grid).array
        )
    return scores
