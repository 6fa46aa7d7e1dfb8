"""`manifests.py APP_YAML FOLDER` writes a MAP's app.json and pkg.json. The Dockerfile sets the paths."""

import json
import os
import sys
from importlib.metadata import version
from pathlib import Path

import yaml

API_VERSION = "1.0.0"


def write_manifests(app_yaml: Path, folder: Path) -> None:
    described = yaml.safe_load(app_yaml.read_bytes())
    application = described["application"]
    paths = {name: value for name, value in sorted(os.environ.items()) if name.startswith("HOLOSCAN_")}
    models = Path(paths["HOLOSCAN_MODEL_PATH"])
    common = {"apiVersion": API_VERSION, "version": application["version"]}
    app = {
        "type": "application",
        "command": f"python3 {paths['HOLOSCAN_APPLICATION']}",
        "environment": paths,
        "input": {"path": paths["HOLOSCAN_INPUT_PATH"], "formats": application["input-formats"]},
        "output": {"path": paths["HOLOSCAN_OUTPUT_PATH"], "format": application["output-formats"]},
        "sdk": "monai-deploy",
        "sdkVersion": version("monai-deploy-app-sdk"),
        "timeout": 0,
        "workingDirectory": paths["HOLOSCAN_WORKDIR"],
    }
    package = {
        "applicationRoot": paths["HOLOSCAN_APPLICATION"],
        "modelRoot": str(models),
        "models": [
            {"name": path.parent.name, "path": str(path.parent)}
            for path in sorted(models.glob("*/model.json"))
        ],
        "resources": described["resources"],
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, manifest in (("app.json", app), ("pkg.json", package)):
        (folder / name).write_text(json.dumps(common | manifest, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    write_manifests(*map(Path, sys.argv[1:]))
