"""Which trained models a run uses."""

import hashlib
from pathlib import Path

from ..model_artifacts import SHIPPED
from ..operators.domain.errors import ModelError
from ..operators.domain.manifest import MANIFEST

KINDS = ("gland", "classifier", "grade")


def model_folder(kind: str, own: Path | None = None) -> Path:
    """`own/kind` if the user's folder holds that kind, and the shipped model if it holds only others."""
    if own is None:
        return SHIPPED / kind
    if not any((own / name / MANIFEST).is_file() for name in KINDS):
        expected = ", ".join(f"{name}/{MANIFEST}" for name in KINDS)
        raise ModelError(f"{own} holds no model: expected one of {expected}, as `train` writes them.")
    return own / kind if (own / kind).is_dir() else SHIPPED / kind


def model_version(folder: Path) -> str:
    """A digest of a model's files, its card aside."""
    digest = hashlib.sha256()
    for path in sorted(folder.glob("*")):
        if path.is_file() and path.suffix != ".md":
            digest.update(path.read_bytes())
    return digest.hexdigest()[:12]
