"""Puts a newly trained model and its card in their folder."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from ...operators.domain.errors import DataError

CARD = "README.md"
MARK = "<!-- `prostate-cad train` writes what follows, and keeps what stands above. -->"


def write_with_card(folder: Path, write_model: Callable[[Path], None], title: str, text: str) -> None:
    """An earlier model stays until the new one is whole, and what the user wrote in its card is kept."""
    card = folder / CARD
    opening = f"# {title}\n\nFor research use only. Not for diagnosis.\n\n"
    try:
        kept = card.read_text("utf-8", "replace").partition(MARK)[0] if card.is_file() else opening
        with TemporaryDirectory(prefix=".partial-", dir=folder) as partial:
            write_model(Path(partial))
            Path(partial, CARD).write_text(f"{kept}{MARK}\n\n{text}", encoding="utf-8", errors="replace")
            for path in sorted(Path(partial).iterdir()):
                path.replace(folder / path.name)
    except OSError as error:
        raise DataError(f"The model cannot be written: {error.strerror}.") from error
