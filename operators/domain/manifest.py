"""Each model's folder has a model.json that gives its format version."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .errors import ModelError

MANIFEST = "model.json"


def read_manifest(folder: Path, format_version: int) -> dict[str, Any]:
    path = folder / MANIFEST
    try:
        manifest = json.loads(path.read_bytes())
        found = manifest["format_version"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ModelError(f"{path} is missing or damaged.") from error
    if found != format_version:
        raise ModelError(f"{path} has format version {found}, and this release reads {format_version}.")
    return manifest


def write_manifest(folder: Path, format_version: int, contents: Mapping[str, Any]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    text = json.dumps({"format_version": format_version, **contents}, indent=1)
    (folder / MANIFEST).write_text(text + "\n", encoding="utf-8")
